//! Whether a catalog template gives a valid catalog, judged without pulling its images.

use std::collections::BTreeMap;
use std::path::Path;

use semver::Version;
use serde_json::json;

use crate::catalog::bundle::BundleFormat;
use crate::catalog::{BUNDLE, CHANNEL, field, name_of, package_of, template};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::olm::bundle::key;
use crate::olm::{Bundle, File, Package, Store, version};
use crate::rules::{self, Check, Group};
use crate::text::{closest, count};
use crate::yaml::{Document, Node};

rules! {
    INVALID: "diff-template-invalid", Diff, Error,
        "A catalog template cannot be rendered.",
        "opm refuses it, so no catalog is built from it.",
        "correct the template";
    MISSING: "diff-template-missing", Diff, Error,
        "`ci.yaml` maps a catalog to a template that the package does not have.",
        "That catalog cannot be built.",
        "name a file of `catalog-templates/`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// The templates that `ci.yaml` maps, each with the names of its catalogs.
pub fn mapping(package: &Package) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    let items = package.ci().into_iter().flat_map(|ci| ci.at("fbc.catalog_mapping").items());
    items.map(|item| (item.get("template_name"), item.get("catalog_names")))
}

pub fn check_mapping(package: &Package, findings: &mut Findings) {
    let names = package.catalog_templates().map(template::name);
    for (name, _) in mapping(package).filter(|(name, _)| names.clone().all(|known| known != name.str())) {
        let draft = findings.add(&MISSING, name, format!("there is no template `{}`", name.text()));
        if let Some(near) = closest(name.str(), names.clone()) {
            draft.help(format!("did you mean `{near}`?"));
        }
    }
}

/// The errors of the catalog that `file` gives. `releases` are the bundles that are at hand.
pub fn check(file: &File, releases: &[Bundle], findings: &mut Findings) {
    let (store, images) = (Store::default(), TemplateImages::new(file, releases));
    if images.guessed > 0 {
        let what = format!("{} in {}", count(images.guessed, "image"), file.path.display());
        findings.not_checked(what, "an image whose tag names no release here is taken to hold an entry that needs one");
    }
    let rendered = match template::render(file, &|image| Ok(images.stand_in(image, &store)), BundleFormat::CsvMetadata)
    {
        Ok(rendered) => rendered,
        Err(error) => {
            let at = error.location().cloned().unwrap_or_else(|| file.into());
            findings.add(&INVALID, at, error.message()).help(error.help().unwrap_or(INVALID.help));
            return;
        }
    };
    // Only a basic template has objects of its own, one for each that is rendered.
    let objects: Vec<Document> =
        template::objects(file).zip(&rendered).map(|(own, it)| Document::edited(it, own)).collect();
    let mut found = Findings::default();
    rules::catalog::check_objects(objects.iter().map(Document::root), &mut found);
    findings.list.extend(found.list.into_iter().filter(|finding| finding.severity == Severity::Error));
}

/// What a template's images hold, as far as that can be told offline.
struct TemplateImages<'a> {
    releases: &'a [Bundle],
    package: &'a str,
    /// The CSV names of the images that are no release at hand.
    names: BTreeMap<&'a str, &'a str>,
    guessed: usize,
}

impl<'a> TemplateImages<'a> {
    fn new(file: &'a File, releases: &'a [Bundle]) -> Self {
        let of_schema = |schema| template::objects(file).filter(move |&object| field(object, "schema").str() == schema);
        let declared = template::objects(file).map(package_of).find(|name| !name.is_empty());
        let package = declared.or(releases.last().map(Bundle::package)).unwrap_or("package");
        let mut images = Self { releases, package, names: BTreeMap::new(), guessed: 0 };
        let known = |bundle: Node<'a>| {
            let release = images.release(field(bundle, "image").str());
            release.map(Bundle::name).or(Some(name_of(bundle)).filter(|name| !name.is_empty()))
        };
        let mut open: Vec<&str> = of_schema(CHANNEL).flat_map(|it| field(it, "entries").items()).map(name_of).collect();
        open.sort_unstable();
        open.dedup();
        let listed: Vec<(&str, Option<&str>)> =
            of_schema(BUNDLE).map(|it| (field(it, "image").str(), known(it))).collect();
        open.retain(|&name| listed.iter().all(|&(_, known)| known != Some(name)));
        for (image, known) in listed {
            images.guessed += usize::from(known.is_none());
            images.names.extend(known.or_else(|| open.pop()).map(|name| (image, name)));
        }
        images
    }

    fn release(&self, image: &str) -> Option<&'a Bundle> {
        let wanted = tag_version(image)?;
        self.releases.iter().find(|bundle| bundle.version() == Some(&wanted) && !bundle.name().is_empty())
    }

    /// As much of the image's bundle as a catalog's checks read.
    fn stand_in(&self, image: &str, store: &Store) -> Bundle {
        let (package, name, version) = match self.release(image) {
            Some(release) => (release.package(), release.name(), release.label()),
            None => {
                // No two images may seem to have one version.
                let unique: String = image.bytes().map(|byte| format!("{byte:02x}")).collect();
                (self.package, self.names.get(image).copied().unwrap_or(image), format!("0.0.0-x{unique}"))
            }
        };
        let csv = json!({"kind": "ClusterServiceVersion", "metadata": {"name": name}, "spec": {"version": version}});
        let files = [
            ("manifests/csv.json", csv),
            ("metadata/annotations.yaml", json!({"annotations": {key::PACKAGE: package}})),
        ];
        store.bundle(Path::new(image), files.map(|(path, content)| (path.to_owned(), content.to_string().into_bytes())))
    }
}

/// A tag cannot hold `+`, and tools write `_` for it.
fn tag_version(image: &str) -> Option<Version> {
    version::tolerant(&image.split('@').next()?.rsplit_once(':')?.1.replace('_', "+"))
}
