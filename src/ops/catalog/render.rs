//! `catalog render`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;

use super::releases::GivenReleases;
use super::{BundleFormat, Syntax, images, write};
use crate::catalog::openshift::ReleaseFolder;
use crate::catalog::{self, Identity, merge, template};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::load::{self, Store, bundles, discover, folder};
use crate::olm::File;
use crate::report::Report;
use crate::rules;
use crate::yaml::{Document, Node};

/// What to render, and how.
#[derive(Clone, Debug, Default)]
pub struct CatalogOptions {
    /// Bundles, packages, folders of packages and bundle images; or one catalog template.
    pub paths: Vec<PathBuf>,
    /// A catalog to start from, as an image or on disk. It is not changed.
    pub from: Option<PathBuf>,
    /// In place of each package's olmkit.yaml.
    pub config: Option<PathBuf>,
    /// The default is the configuration's. Without either, the catalog holds the manifests and no images.
    pub image_template: Option<String>,
    /// The default is that of the catalog that is added to, else that of the destination's OpenShift release.
    pub bundle_format: Option<BundleFormat>,
    /// One of the package's catalog templates. The default is the one for the newest catalog.
    pub template: Option<String>,
    /// For new files and for the result's text.
    pub syntax: Syntax,
    /// Where the objects go.
    pub destination: Destination,
}

/// Where rendered objects go. Nothing is written if the catalog would have an error.
#[derive(Clone, Debug, Default)]
pub enum Destination {
    /// To [`RenderedCatalog::text`].
    #[default]
    Text,
    /// To `PACKAGE/catalog.yaml` in this folder.
    Folder(PathBuf),
    /// Into this catalog, which keeps all that it has.
    Catalog(PathBuf),
}

impl Destination {
    pub(super) fn bundle_format(&self) -> BundleFormat {
        let (Self::Folder(path) | Self::Catalog(path)) = self else { return BundleFormat::Object };
        let path = std::path::absolute(path).unwrap_or_default();
        let is_recent = ReleaseFolder::around(&path).is_some_and(|folder| folder.wants_csv_metadata());
        if is_recent { BundleFormat::CsvMetadata } else { BundleFormat::Object }
    }
}

/// The outcome of [`render`].
#[derive(Debug)]
pub struct RenderedCatalog {
    /// The objects, unless they went to files.
    pub text: String,
    /// The faults of the catalog, and what was written.
    pub report: Report,
}

/// Renders catalog objects, and checks the catalog that they make.
pub fn render(options: &CatalogOptions) -> Result<RenderedCatalog> {
    let (text, report) = match (&options.destination, &options.from, options.paths.as_slice()) {
        (Destination::Catalog(root), ..) => (String::new(), add_in_place(root, options)?),
        (_, Some(from), _) => add_to_copy(from, options)?,
        (Destination::Text, _, [path]) if is_one_bundle(path) => {
            let entries =
                GivenReleases::open(options)?.iter().map(|it| it.entries(options)).collect::<Result<Vec<_>>>()?;
            (text_of(&entries.concat(), options.syntax), Report::default())
        }
        _ => anew(options)?,
    };
    Ok(RenderedCatalog { text, report: report.finish() })
}

fn is_one_bundle(path: &Path) -> bool {
    bundles::as_image(path).is_some() || (discover::is_bundle(path) && discover::releases(path).is_empty())
}

fn text_of(objects: &[Value], syntax: Syntax) -> String {
    objects.par_iter().map(|object| syntax.write(object)).collect()
}

/// A catalog of nothing but what is given.
fn anew(options: &CatalogOptions) -> Result<(String, Report)> {
    let (mut report, mut objects) = (Report::default(), Vec::new());
    match options.paths.as_slice() {
        [path] if path.is_file() => objects = from_template(path, options)?,
        _ => {
            for releases in GivenReleases::open(options)? {
                objects.extend(releases.whole_package(options, &mut report.actions)?);
            }
        }
    }
    objects.sort_by_cached_key(Identity::of);
    let place = options.paths.first().cloned().unwrap_or_default();
    let documents: Vec<Document> = objects.par_iter().map(|it| Document::from_json(it, &place)).collect();
    let mut findings = Findings::default();
    report.bundles = rules::catalog::check_objects(documents.iter().map(Document::root), &mut findings);
    report.add(findings);
    let Destination::Folder(root) = &options.destination else {
        return Ok((text_of(&objects, options.syntax), report));
    };
    if !report.fails(Severity::Error) {
        // Objects of an unknown schema may name no package, or one that is no name for a folder.
        let declared = catalog::by_package(documents.iter().map(Document::root));
        let mut by_file: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for object in objects {
            let package = Some(Identity::of(&object).package).filter(|name| declared.contains_key(name.as_str()));
            by_file.entry(options.syntax.file_of(package.as_deref().unwrap_or("_other"))).or_default().push(object);
        }
        let file = |(relative, objects): (String, Vec<Value>)| {
            File::new(root, relative, load::catalog::entry(Ok(text_of(&objects, options.syntax).into_bytes())))
        };
        write::folder(root, &by_file.into_iter().map(file).collect::<Vec<_>>(), &mut report)?;
    }
    Ok((String::new(), report))
}

fn from_template(path: &Path, options: &CatalogOptions) -> Result<Vec<Value>> {
    let store = Store::default();
    let bytes = folder::read_file(path).map_err(Error::io("read", path))?;
    let file = File { path: path.into(), relative: String::new(), entry: store.entry(bytes) };
    let beside = path.parent().unwrap_or(path);
    let package_dir = if discover::releases(beside).is_empty() { &beside.join("..") } else { beside };
    let resolve = |reference: &str| images::resolve(reference, package_dir, &store);
    template::render(&file, &resolve, options.bundle_format.unwrap_or_else(|| options.destination.bundle_format()))
}

/// `--into`.
fn add_in_place(root: &Path, options: &CatalogOptions) -> Result<Report> {
    if bundles::as_image(root).is_some() {
        return Err(Error::new(format!("{} is an image, which cannot be changed in place", root.display()))
            .with_help("start from it with `--from IMAGE --out DIR`, then run `olmkit catalog build DIR`"));
    }
    let (releases, mut done) = (GivenReleases::open(options)?, Report::default());
    let _turn = write::take_turn(root, &mut done)?;
    let before = load::catalog::read(root)?;
    let mut files = before.clone();
    let changed = add(root, &mut files, &releases, options, &mut done.actions)?;
    let mut report = super::check(&files);
    if !report.fails(Severity::Error) {
        files.retain(|file| changed.contains(&file.relative));
        write::changes(root, &before, &files, &mut done)?;
        report.merge(done);
    }
    Ok(report)
}

/// `--from`.
fn add_to_copy(from: &Path, options: &CatalogOptions) -> Result<(String, Report)> {
    let (mut files, mut done) = (super::non_empty(from)?, Report::default());
    add(from, &mut files, &GivenReleases::open(options)?, options, &mut done.actions)?;
    let mut report = super::check(&files);
    if report.fails(Severity::Error) {
        return Ok((String::new(), report));
    }
    report.merge(done);
    if let Destination::Folder(root) = &options.destination {
        let copies: Vec<File> = files.into_iter().map(|file| File::new(root, file.relative, file.entry)).collect();
        write::folder(root, &copies, &mut report)?;
        return Ok((String::new(), report));
    }
    let mut objects: Vec<Value> = files.iter().flat_map(File::documents).map(Node::to_json).collect();
    objects.sort_by_cached_key(Identity::of);
    Ok((text_of(&objects, options.syntax), report))
}

/// Adds to `files`, the catalog at `root`, the releases that it lacks. Returns the relative paths that changed.
fn add(
    root: &Path,
    files: &mut Vec<File>,
    all: &[GivenReleases],
    options: &CatalogOptions,
    actions: &mut Vec<String>,
) -> Result<BTreeSet<String>> {
    let mut changed = BTreeSet::new();
    for releases in all {
        let objects = match catalog::by_package(files.iter().flat_map(File::documents)).get(releases.name()) {
            Some(members) => releases.additions(members, options, actions)?,
            None => releases.whole_package(options, actions)?,
        };
        let usual = File::new(root, options.syntax.file_of(releases.name()), load::catalog::entry(Ok(Vec::new())));
        let new_file = files.first().filter(|_| root.is_file()).unwrap_or(&usual);
        for file in merge::apply(files, &objects, new_file, options.syntax)? {
            files.retain(|known| known.relative != file.relative);
            changed.insert(file.relative.clone());
            files.push(file);
        }
    }
    Ok(changed)
}
