//! `catalog render`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;

use super::{BundleFormat, Syntax, images};
use crate::catalog::package::{self, Choices, Outline};
use crate::catalog::{self, Identity, METADATA_PROPERTY, Members, bundle, merge, name_of, template};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::load::discover::{self, Found};
use crate::load::{self, Store, folder, image};
use crate::olm::graph::Graph;
use crate::olm::{Bundle, File, Package};
use crate::publish::atomic;
use crate::report::Report;
use crate::rules;
use crate::text::{count, list};
use crate::yaml::Document;

/// What to render, and how.
#[derive(Clone, Debug, Default)]
pub struct RenderOptions {
    /// A bundle, a package, a folder of packages, a catalog template or a bundle image.
    pub path: PathBuf,
    /// The default is the configuration's. Without either, the catalog holds the manifests and no images.
    pub image_template: Option<String>,
    /// The default is that of the catalog that is added to, else `Object`.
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
    /// To [`Rendered::text`].
    #[default]
    Text,
    /// To `PACKAGE/catalog.yaml` in this folder.
    Folder(PathBuf),
    /// Into this catalog, which keeps all that it has.
    Catalog(PathBuf),
}

/// The outcome of [`render`].
#[derive(Debug)]
pub struct Rendered {
    /// The objects, unless they went to files.
    pub text: String,
    /// The faults of the catalog, and what was written.
    pub report: Report,
}

/// Renders catalog objects, and checks the catalog that they make.
pub fn render(options: &RenderOptions) -> Result<Rendered> {
    let mut report = Report::default();
    let mut objects = match &options.destination {
        Destination::Catalog(root) => return Ok(Rendered { text: String::new(), report: add_to(root, options)? }),
        Destination::Text if let Some(entry) = lone_entry(options)? => {
            return Ok(Rendered { text: options.syntax.write(&entry), report });
        }
        _ if options.path.is_file() => from_template(options)?,
        _ => from_folders(options, &mut report)?,
    };
    objects.sort_by_cached_key(Identity::of);
    let documents: Vec<Document> = objects.par_iter().map(|it| Document::from_json(it, &options.path)).collect();
    let mut findings = Findings::default();
    report.bundles = rules::catalog::check_objects(documents.iter().map(Document::root), &mut findings);
    report.add(findings);
    let write = |objects: &[Value]| objects.par_iter().map(|object| options.syntax.write(object)).collect::<String>();
    let Destination::Folder(root) = &options.destination else {
        return Ok(Rendered { text: write(&objects), report: report.finish() });
    };
    // Objects of an unknown schema may name no package, or one that is no name for a folder.
    let declared = catalog::by_package(documents.iter().map(Document::root));
    let home = |object: &Value| Some(Identity::of(object).package).filter(|name| declared.contains_key(name.as_str()));
    let homes: BTreeSet<_> = objects.iter().map(home).filter(|_| !report.fails(Severity::Error)).collect();
    for name in homes {
        let own: Vec<Value> = objects.iter().filter(|object| home(object) == name).cloned().collect();
        let path = root.join(options.syntax.file_of(name.as_deref().unwrap_or("_other")));
        atomic::write_file(&path, write(&own).as_bytes())?;
        report.actions.push(format!("Wrote {}.", path.display()));
    }
    Ok(Rendered { text: String::new(), report: report.finish() })
}

/// The `olm.bundle` object, if the path is one bundle.
fn lone_entry(options: &RenderOptions) -> Result<Option<Value>> {
    let (path, format) = (&options.path, options.bundle_format.unwrap_or_default());
    if let Some(reference) = path.to_str().filter(|text| image::looks_like_reference(text)) {
        let bundle = image::bundle(reference, &Store::default())?;
        let image = match (&options.image_template, path.exists()) {
            (None, false) => reference.trim_start_matches("docker://").to_owned(),
            (template, _) => images::reference(template.as_deref(), &bundle)?,
        };
        return bundle::render(&bundle, &image, format).map(Some);
    }
    if !is_one_bundle(path) {
        return Ok(None);
    }
    let config = folder::config(&discover::around(path).dir)?.unwrap_or_default();
    entry(&folder::bundle(path, &Store::default()), &config, format, options).map(Some)
}

fn is_one_bundle(path: &Path) -> bool {
    discover::is_bundle(path) && discover::releases(path).is_empty()
}

fn entry(bundle: &Bundle, config: &Config, format: BundleFormat, options: &RenderOptions) -> Result<Value> {
    let template = options.image_template.as_ref().or(config.settings.publish.image_template.as_ref());
    if template.is_none() && format == BundleFormat::CsvMetadata {
        return Err(Error::new("the format `csv-metadata` needs the bundles' images")
            .with_help("pass `--image-template`, or set `publish.imageTemplate` in olmkit.yaml"));
    }
    bundle::render(bundle, &images::reference(template.map(String::as_str), bundle)?, format)
}

fn from_template(options: &RenderOptions) -> Result<Vec<Value>> {
    let (path, store) = (&options.path, Store::default());
    let bytes = folder::read_file(path).map_err(Error::io("read", path))?;
    let file = File { path: path.as_path().into(), relative: String::new(), entry: store.entry(bytes) };
    let beside = path.parent().unwrap_or(path);
    let package_dir = if discover::releases(beside).is_empty() { &beside.join("..") } else { beside };
    let resolve = |reference: &str| images::resolve(reference, package_dir, &store);
    template::render(&file, &resolve, options.bundle_format.unwrap_or_default())
}

fn open(found: &Found) -> Result<(Package, Config)> {
    let config = folder::config(&found.dir)?.unwrap_or_default();
    Ok((folder::package(&found.dir, &found.bundles, &Store::default()), config))
}

fn from_folders(options: &RenderOptions, report: &mut Report) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    for found in discover::packages(std::slice::from_ref(&options.path))? {
        let (package, config) = open(&found)?;
        objects.extend(whole_package(&Graph::new(&package), &config, options, report)?);
    }
    Ok(objects)
}

fn whole_package(
    graph: &Graph<'_>,
    config: &Config,
    options: &RenderOptions,
    report: &mut Report,
) -> Result<Vec<Value>> {
    let bundles = &graph.package.bundles;
    // A release that is too broken to be in a channel must stop the run, not drop out of the catalog.
    for broken in bundles.iter().filter(|bundle| bundle.csv().is_none() || bundle.package().is_empty()) {
        bundle::render(broken, "", BundleFormat::Object)?;
    }
    let template = package::choose_template(graph, options.template.as_deref())?;
    let choices = Choices {
        default_channel: config.settings.default_channel.as_deref(),
        deprecations: Some(config.node().at("publish.deprecations")),
    };
    let Outline { objects, releases } = Outline::new(graph, template, choices)?;
    let left_out: Vec<String> =
        (0..bundles.len()).filter(|release| !releases.contains(release)).map(|it| bundles[it].label()).collect();
    if let Some(template) = template {
        report.actions.push(format!("Took the channels from {}.", template.path.display()));
    }
    if !left_out.is_empty() {
        report.actions.push(format!("Left out {}, which no channel reaches.", list(left_out)));
    }
    let format = options.bundle_format.unwrap_or_default();
    let entries = releases.into_par_iter().map(|release| entry(&bundles[release], config, format, options));
    Ok([objects, entries.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?].concat())
}

/// Adds the releases at `options.path` that the catalog at `root` lacks.
fn add_to(root: &Path, options: &RenderOptions) -> Result<Report> {
    let mut files = load::catalog::read(root)?;
    let (mut changed, mut actions) = (BTreeSet::new(), Report::default());
    for found in discover::packages(std::slice::from_ref(&options.path))? {
        let (package, config) = open(&found)?;
        let (graph, name) = (Graph::new(&package), package.newest().map_or("", Bundle::package));
        let objects = match catalog::by_package(files.iter().flat_map(File::documents)).get(name) {
            Some(members) => additions(members, &graph, &found, &config, options, &mut actions)?,
            None => {
                let mut objects = whole_package(&graph, &config, options, &mut actions)?;
                objects.sort_by_cached_key(Identity::of);
                objects
            }
        };
        let new_file = if root.is_dir() { &root.join(options.syntax.file_of(name)) } else { root };
        for (path, text) in merge::apply(&files, &objects, new_file, options.syntax)? {
            files.retain(|file| file.path != path);
            changed.insert(path.clone());
            files.push(File {
                relative: path.display().to_string(),
                path,
                entry: load::catalog::entry(Ok(text.into_bytes())),
            });
        }
    }
    let mut report = super::check(&files);
    if !report.fails(Severity::Error) {
        report.merge(actions);
        for file in files.iter().filter(|file| changed.contains(&file.path)) {
            atomic::write_file(&file.path, file.bytes().unwrap_or_default())?;
            report.actions.push(format!("Wrote {}.", file.path.display()));
        }
    }
    Ok(report.finish())
}

/// The new bundles of a package that the catalog has, and its channels with them.
fn additions(
    members: &Members<'_>,
    graph: &Graph<'_>,
    found: &Found,
    config: &Config,
    options: &RenderOptions,
    report: &mut Report,
) -> Result<Vec<Value>> {
    let has_metadata = members.bundles.iter().any(|&it| catalog::properties(it, METADATA_PROPERTY).next().is_some());
    let usual = if has_metadata { BundleFormat::CsvMetadata } else { BundleFormat::Object };
    let format = options.bundle_format.unwrap_or(usual);
    let known = package::channels_in(graph, package::choose_template(graph, options.template.as_deref())?);
    let mut channels = merge::Channels::new(members);
    let mut objects = Vec::new();
    for (release, bundle) in graph.package.bundles.iter().enumerate().filter(|(_, it)| found.asked.contains(&*it.dir)) {
        match members.bundles.iter().find(|&&listed| name_of(listed) == bundle.name()) {
            None => {
                objects.push(entry(bundle, config, format, options)?);
                channels.add(graph, &known, release);
            }
            Some(listed)
                if is_one_bundle(&options.path) && listed.to_json() != entry(bundle, config, format, options)? =>
            {
                return Err(Error::new(format!("the catalog already has `{}`, and it differs", bundle.name()))
                    .at(listed.get("name"))
                    .with_help("clusters never take new content under an installed name; release a new version"));
            }
            Some(_) => {}
        }
    }
    report.actions.push(format!("Added {} of {}.", count(objects.len(), "release"), found.dir.display()));
    Ok(objects.into_iter().chain(channels.into_objects()).collect())
}
