//! `init`.

use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::{Value, json};

use super::{build, validate};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::finding::rule::Severity;
use crate::generate::starter::{self, Seed, Starter};
use crate::generate::{self, Output, Request};
use crate::k8s::names::Grammar;
use crate::load::{Store, assets, discover, folder, image, source};
use crate::olm::{Bundle, File, Package};
use crate::publish::atomic;
use crate::report::Report;
use crate::rules::generation::input::NO_DEPLOYMENT;
use crate::yaml;

pub use crate::config::lock::Overrides;

/// Accepting one loss can bring the next to light, as a volume that needs a Secret which is now left out.
const ROUNDS: usize = 20;

/// Where manifests from standard input are kept, so that `generate` can read them again.
const PIPED_FILE: &str = "upstream.yaml";

/// What [`init`] starts a package from.
#[derive(Clone, Debug, Default)]
pub struct InitOptions {
    /// The package's folder.
    pub dir: PathBuf,
    /// The manifests: files, folders, URLs or `-`.
    pub from: Vec<PathBuf>,
    /// A published bundle to adopt.
    pub from_bundle: Option<PathBuf>,
    /// The default is the name in the adopted bundle, or in the folder's releases.
    pub package: Option<String>,
    /// The default is the manifests' own.
    pub namespace: Option<String>,
    /// Write the entries that get past each stop.
    pub accept_losses: bool,
}

/// Writes `olmkit.yaml`, and reports what stands between it and a bundle. An existing one only gains entries.
pub fn init(options: &InitOptions) -> Result<Report> {
    let dir: PathBuf = options.dir.components().collect();
    let path = dir.join(config::FILE_NAME);
    let history = folder::package(&dir, &discover::releases(&dir), &Store::default());
    let mut manifests = source::named(&options.from, &Config::default())?;
    let existing = assets::optional(&path)?;
    let mut starter = match &existing {
        None => start(options, &dir, &manifests, &history)?,
        Some(_) if !options.accept_losses || options.from_bundle.is_some() => {
            let help = "delete it to start anew; with `--accept-losses` alone, entries are added to it";
            return Err(Error::new(format!("{} exists already", path.display())).with_help(help));
        }
        Some(file) => {
            let text = yaml::decode(file.bytes().unwrap_or_default()).map_err(|error| error.in_file(&file.path))?;
            Starter { config: text.into_owned(), ..Starter::default() }
        }
    };
    let version = history.newest().and_then(Bundle::version).cloned().unwrap_or(Version::new(0, 0, 0));
    let parse = |text: &str| {
        Config::parse(&source::file(&path, text.as_bytes().to_vec()))?.for_run(&Default::default(), &version)
    };
    if existing.is_some() && options.from.is_empty() {
        manifests = source::configured(&parse(&starter.config)?, &version, false)?;
    }

    let mut output = Output::default();
    // With only a bundle to adopt, there is nothing to try yet.
    for round in (0..=ROUNDS).filter(|_| !manifests.is_empty() || !options.from.is_empty()) {
        output = trial(&dir, &parse(&starter.config)?, &starter, &manifests, &version)?;
        // With nothing to run, accepting the losses would exclude the operator itself.
        let lacks_operator = output.findings.list.iter().any(|finding| finding.rule.id == NO_DEPLOYMENT.id);
        if !options.accept_losses || output.remedies.is_empty() || lacks_operator || round == ROUNDS {
            break;
        }
        for remedy in &output.remedies {
            let flow_style = || {
                Error::new(format!("cannot add to `{}`", remedy.section))
                    .at(path.as_path())
                    .with_help("write that list with one `- ` a line")
            };
            starter.config = starter::with_entry(&starter.config, remedy).ok_or_else(flow_style)?;
        }
    }
    parse(&starter.config)?;

    // Unreadable input is no basis for a configuration. A StatefulSet is, as a patch there can make it a Deployment.
    let has_stateful_set = output.objects.iter().any(|object| object.kind == "StatefulSet");
    let is_unusable = |finding: &Finding| {
        finding.severity == Severity::Error
            && finding.rule.id.starts_with("input-")
            && !(has_stateful_set && finding.rule.id == NO_DEPLOYMENT.id)
    };
    let mut report = Report { bundles: 1, objects: Some(output.objects), ..Report::default() };
    build::keep_sources(&mut report, &manifests);
    if output.findings.list.iter().any(is_unusable) {
        report.add(output.findings);
        report.actions.push("Nothing was written.".to_owned());
        return Ok(report.finish());
    }
    write(&dir, &starter, &mut report)?;
    let mut stops = 0;
    for finding in output.findings.list.iter_mut().filter(|finding| finding.severity == Severity::Error) {
        finding.severity = Severity::Warning;
        finding.message.insert_str(0, "`generate` will stop: ");
        stops += 1;
    }
    report.actions.extend(starter.questions.iter().map(|question| format!("To decide: {question}.")));
    report.actions.push(match stops {
        0 => format!("Next: olmkit generate {} VERSION", dir.display()),
        _ => format!(
            "`generate` will stop at {}. Mend or accept each; `--accept-losses` writes the entries shown.",
            crate::text::count(stops, "thing")
        ),
    });
    report.add(output.findings);
    Ok(report.finish())
}

fn start(options: &InitOptions, dir: &Path, manifests: &[File], history: &Package) -> Result<Starter> {
    let adopted = options.from_bundle.as_deref().map(published).transpose()?;
    if adopted.is_none() && options.from.is_empty() {
        return Err(Error::new("there is nothing to start from")
            .with_help("pass `--from MANIFESTS`, `--from-bundle BUNDLE`, or both"));
    }
    let known = adopted.as_ref().or(history.newest()).map(Bundle::package).filter(|name| !name.is_empty());
    let package = options
        .package
        .as_deref()
        .or(known)
        .ok_or_else(|| Error::new("the package has no name").with_help("pass `--package NAME`"))?;
    if !Grammar::Label.accepts(package) {
        return Err(Error::new(format!("`{package}` cannot be a package name"))
            .with_help(format!("it must be {}", Grammar::Label.rule())));
    }
    let namespace = options.namespace.as_deref().map(validate::checked_namespace).transpose()?;
    let seed = Seed {
        package,
        namespace: namespace.as_deref(),
        source: source_section(dir, &options.from)?,
        manifests,
        adopted: adopted.as_ref(),
        newest: history.newest(),
    };
    let mut starter = starter::start(&seed)?;
    if let Some(piped) = manifests.iter().find(|file| file.relative == source::STDIN) {
        let text = yaml::decode(piped.bytes().unwrap_or_default()).unwrap_or_default();
        starter.files.insert(PIPED_FILE.to_owned(), text.into_owned());
    }
    Ok(starter)
}

/// A bundle, an image of one, or the newest of a package.
fn published(path: &Path) -> Result<Bundle> {
    let store = Store::default();
    if let Some(reference) = path.to_str().filter(|text| image::looks_like_reference(text)) {
        return image::bundle(reference, &store);
    }
    let dirs = discover::packages(&[path.to_owned()])?.into_iter().flat_map(|found| found.asked);
    let newest =
        dirs.max_by_key(|dir| crate::olm::version::tolerant(&dir.file_name().unwrap_or_default().to_string_lossy()));
    Ok(folder::bundle(newest.as_deref().unwrap_or(path), &store))
}

fn source_section(dir: &Path, from: &[PathBuf]) -> Result<Option<Value>> {
    let texts: Vec<_> = from.iter().map(|source| source.to_string_lossy()).collect();
    Ok(match texts.as_slice() {
        [] => None,
        [url] if source::is_url(url) => Some(json!({"url": url})),
        several if several.iter().any(|text| source::is_url(text)) => None,
        _ => {
            let recorded = |path: &PathBuf| {
                if path.as_os_str() == "-" { Ok(PIPED_FILE.to_owned()) } else { source::seen_from(dir, path) }
            };
            Some(json!({"paths": from.iter().map(recorded).collect::<Result<Vec<_>>>()?}))
        }
    })
}

/// Generates with no history, as the version is not known yet.
fn trial(dir: &Path, config: &Config, starter: &Starter, manifests: &[File], version: &Version) -> Result<Output> {
    let assets = assets::read(config, &starter.files)?;
    let (history, lock) = (Package::new(dir.into(), Vec::new(), Vec::new()), assets::lock(dir)?);
    let package = config.settings.package.as_deref().unwrap_or_default();
    generate::generate(&Request {
        config,
        package,
        version,
        manifests,
        assets: &assets,
        history: &history,
        lock: &lock,
        created_at: None,
    })
}

/// The configuration comes last, so that it never names a file that a kill kept from being written.
fn write(dir: &Path, starter: &Starter, report: &mut Report) -> Result<()> {
    for (relative, text) in &starter.files {
        if assets::optional(&dir.join(relative))?.is_some_and(|file| file.bytes() != Some(text.as_bytes())) {
            return Err(Error::new(format!("{} exists already, with other content", dir.join(relative).display()))
                .with_help("move it away, and run `init` again"));
        }
    }
    for (relative, text) in
        starter.files.iter().map(|(name, text)| (name.as_str(), text)).chain([(config::FILE_NAME, &starter.config)])
    {
        atomic::write_file(&dir.join(relative), text.as_bytes())?;
        report.actions.push(format!("Wrote {}.", dir.join(relative).display()));
    }
    Ok(())
}
