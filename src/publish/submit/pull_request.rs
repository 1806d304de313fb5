//! The text of the pull request, and opening it.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use serde::Serialize;
use tera::{Context, Tera};

use super::hub::Hub;
use crate::error::{Error, Result};
use crate::load::folder::read_file;
use crate::load::offline;
use crate::olm::Csv;
use crate::olm::csv::EXAMPLES;
use crate::yaml::{self, Location};

const TEMPLATE_NAME: &str = "pull-request.md.tera";
const TEMPLATE: &str = include_str!("../../../templates/pull-request.md.tera");

/// What the template may use. Only `changes` holds free text from a bundle, and it is escaped already.
#[derive(Serialize)]
pub struct TemplateValues<'a> {
    pub package: &'a str,
    pub version: &'a str,
    pub hub: Hub,
    pub is_first: bool,
    pub is_file_based: bool,
    /// The version that the changes are counted from.
    pub previous: Option<String>,
    /// Markdown.
    pub changes: String,
    pub checked: Confirmed,
}

/// What olmkit found to be so. The rest of a hub's checklist is left for a person.
#[derive(Serialize)]
pub struct Confirmed {
    /// No upgrade or graph error was silenced by the configuration.
    pub upgrades: bool,
    pub graph_mode: bool,
    pub icon: bool,
    pub summary: bool,
    pub links: bool,
    pub examples: bool,
}

impl Confirmed {
    pub fn new(csv: Option<Csv<'_>>, upgrades: bool, graph_mode: bool) -> Self {
        let has = |paths: &[&str]| csv.is_some_and(|csv| paths.iter().all(|path| !csv.at(path).is_empty()));
        Self {
            upgrades,
            graph_mode,
            icon: csv.is_some_and(|csv| !csv.at("spec.icon").item(0).get("base64data").is_empty()),
            summary: has(&["spec.displayName", "metadata.annotations.description"]),
            links: has(&["spec.maintainers", "spec.links", "metadata.annotations.repository"]),
            examples: csv.is_some_and(has_every_example),
        }
    }
}

fn has_every_example(csv: Csv<'_>) -> bool {
    let examples: Vec<serde_json::Value> =
        serde_json::from_str(csv.annotations().get(EXAMPLES).str()).unwrap_or_default();
    csv.owned_crds().items().all(|owned| examples.iter().any(|example| example["kind"] == owned.get("kind").str()))
}

/// The title, which is the template's first line, and the body. A file in `package_dir/templates` overrides it.
pub fn text(package_dir: &Path, facts: &TemplateValues<'_>) -> Result<(String, String)> {
    let path = package_dir.join("templates").join(TEMPLATE_NAME);
    let source = match read_file(&path) {
        Ok(bytes) => yaml::decode(&bytes).map_err(|error| error.in_file(&path.as_path().into()))?.into_owned(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => TEMPLATE.to_owned(),
        Err(error) => return Err(Error::io("read", path)(error)),
    };
    let faulty = |why: String| {
        Error::new(format!("the template {TEMPLATE_NAME} {why}"))
            .at(Location::from(path.as_path()))
            .with_help("correct it, or delete it to use the built-in one")
    };
    let rendered = Context::from_serialize(facts).and_then(|context| Tera::one_off(&source, &context, false));
    let rendered = rendered.map_err(|error| faulty(format!("does not render\n{error}")))?;
    let (title, body) = rendered.trim_start().split_once('\n').unwrap_or((rendered.trim(), ""));
    if title.is_empty() {
        return Err(faulty("gives no title".to_owned()));
    }
    Ok((title.trim().to_owned(), format!("{}\n", body.trim())))
}

/// Opens the pull request from `head`, which is `[OWNER:]BRANCH`, and returns its address. One that is open stays.
pub fn open(checkout: &Path, hub: Hub, head: &str, title: &str, body: &str) -> Result<String> {
    offline::check("https://github.com", "opening the pull request")?;
    let write = || {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(body.as_bytes()).map(|()| file)
    };
    let body_file = write().map_err(Error::io("write in", std::env::temp_dir()))?;
    let mut command = Command::new("gh");
    command.current_dir(checkout).args(["pr", "create", "--repo", hub.repository(), "--head", head]);
    command.arg(format!("--title={title}")).arg("--body-file").arg(body_file.path());
    let help = "the branch is pushed; install GitHub's `gh`, run `gh auth login`, and run this again";
    let output = command.output().map_err(|error| Error::new(format!("cannot run gh: {error}")).with_help(help))?;
    let (printed, said) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let address = |text: &str| text.split_whitespace().last().unwrap_or_default().to_owned();
    match output.status.success() {
        true => Ok(address(&printed)),
        false if said.contains("already exists") => Ok(address(&said)),
        false => Err(Error::new(format!("`gh pr create` failed\n{}", said.trim())).with_help(help)),
    }
}
