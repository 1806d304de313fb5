//! `catalog render`, `catalog validate` and `catalog build`.

mod images;
mod releases;
mod render;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::catalog::openshift::ReleaseFolder;
use crate::catalog::{by_package, field, template};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::load::image::ImageSource;
use crate::load::{self, assets, discover};
use crate::olm::File;
use crate::publish::image::Image;
use crate::report::Report;
use crate::rules::{catalog, dependencies};

pub use crate::catalog::Syntax;
pub use crate::catalog::bundle::BundleFormat;
pub use render::{CatalogOptions, Destination, RenderedCatalog, render};

/// The image that holds opm, which serves a catalog.
pub const OPM_IMAGE: &str = "quay.io/operator-framework/opm:latest";

/// Checks each path, a folder, one file or an image, as a catalog of its own. The catalogs
/// `beside` it may meet its dependencies.
pub fn validate(paths: &[PathBuf], beside: &[PathBuf]) -> Result<Report> {
    let offers = super::validate::catalogs::read(beside)?;
    let mut report = Report::default();
    for path in paths {
        let (files, mut unmet) = (non_empty(path)?, Findings::default());
        dependencies::check_catalog(&files, &offers, &mut unmet);
        report.merge(check(&files));
        report.add(unmet);
    }
    Ok(report.finish())
}

/// Where a catalog's image goes.
#[derive(Clone, Debug, Default)]
pub struct BuildOptions {
    /// The catalog: a folder, or one file.
    pub path: PathBuf,
    /// An image that holds `/bin/opm`, or `scratch`.
    pub base: String,
    /// A folder for an OCI layout.
    pub out: Option<PathBuf>,
    /// A reference to push to.
    pub push: Option<String>,
    /// Allow registries without TLS.
    pub plain_http: bool,
}

/// Checks a catalog and, unless it has an error, builds its image. Returns the image's digest.
pub fn build(options: &BuildOptions) -> Result<(Report, Option<String>)> {
    let files = non_empty(&options.path)?;
    let report = check(&files).finish();
    if report.fails(Severity::Error) {
        return Ok((report, None));
    }
    let base = (options.base != "scratch").then(|| ImageSource::open(&options.base, options.plain_http)).transpose()?;
    let content = files.iter().filter_map(|file| Some((file.relative.as_str(), file.bytes()?)));
    let image = Image::of_catalog(content, base.as_ref()).map_err(|error| {
        let more = "`--base` takes a mirror of opm's image, an OCI layout of it, or `scratch`";
        let help = error.help().map_or_else(|| more.to_owned(), |help| format!("{help}; {more}"));
        error.with_help(help)
    })?;
    if let Some(out) = &options.out {
        image.write_layout(out, "latest")?;
    }
    if let Some(reference) = &options.push {
        image.push(reference, options.plain_http)?;
    }
    Ok((report, Some(image.digest().to_owned())))
}

fn non_empty(path: &Path) -> Result<Vec<File>> {
    if path.is_dir() && discover::is_bundle(path) {
        return Err(Error::new(format!("{} is a bundle, not a catalog", path.display())).with_help(
            "`olmkit validate` checks a bundle, and `olmkit catalog render` makes a catalog of its package",
        ));
    }
    let files = load::catalog::open(path)?;
    // What is unreadable or has no schema is a finding. Only other schemas would pass with nothing checked.
    let schemas = || files.iter().flat_map(File::documents).map(|object| field(object, "schema").str());
    let is_clean = files.iter().all(|file| file.tree().is_some()) && schemas().all(|schema| !schema.is_empty());
    if is_clean && by_package(files.iter().flat_map(File::documents)).is_empty() {
        let help = match schemas().any(|schema| [template::BASIC, template::SEMVER].contains(&schema)) {
            true => "these are templates; `olmkit catalog render TEMPLATE` renders one and checks the result",
            false => "name the folder that `olmkit catalog render --out` wrote",
        };
        return Err(Error::new(format!("{} holds no catalog", path.display())).with_help(help));
    }
    Ok(files)
}

fn check(files: &[File]) -> Report {
    let mut findings = Findings::default();
    let mut report = Report { bundles: check_files(files, &mut findings), ..Report::default() };
    report.add(findings);
    report.sources.extend(files.iter().filter_map(|file| Some((Arc::clone(&file.path), Arc::clone(file.content()?)))));
    report
}

/// Runs every rule of `catalog validate`, and returns the number of bundles.
pub(crate) fn check_files(files: &[File], findings: &mut Findings) -> usize {
    check_for_openshift(files, findings);
    catalog::check(files, findings)
}

/// The checks that follow from where on disk the files are.
fn check_for_openshift(files: &[File], findings: &mut Findings) {
    let here = std::env::current_dir().unwrap_or_default();
    files.iter().for_each(|file| catalog::openshift::check_format(&here, file, findings));
    let place = files.first().map(|file| here.join(&file.path)).unwrap_or_default();
    let repository = ReleaseFolder::around(&place).and_then(|folder| folder.repository);
    let config = repository.and_then(|root| assets::optional(&root.join("config.yaml")).ok().flatten());
    if let Some(config) = config.as_ref().and_then(File::root) {
        catalog::openshift::check_registries(files, config, findings);
    }
}
