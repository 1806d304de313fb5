//! `diff`.

mod base;
mod extent;
pub(crate) mod known;
mod review;

use std::path::{Path, PathBuf};

pub use crate::config::diff::PathPattern;
pub use crate::diff::Class;

use super::preflight::{self, Target, Verdict};
use super::{history, validate};
use crate::config::Config;
use crate::config::diff::Ignore;
use crate::error::{Error, Result};
use crate::finding::NotChecked;
use crate::finding::rule::Suite;
use crate::k8s::Object;
use crate::load::discover::{self, Found};
use crate::load::{Store, folder, git, image};
use crate::olm::{Bundle, Package};
use crate::report::Report;
use crate::{cluster, diff, rules};

/// How to compare, and how to check what is new.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Suites to run beside the default one.
    pub suites: Vec<Suite>,
    /// The install namespace.
    pub namespace: Option<String>,
    /// Earlier releases, beside those in the package's folder.
    pub previous: Vec<PathBuf>,
    /// Fields to ignore in every object, beside those of the configuration.
    pub ignore: Vec<PathPattern>,
    /// Whether the report lists the changes that it ignores.
    pub show_ignored: bool,
}

/// Compares two bundles, each a folder or an image, and checks the new one if it differs.
pub fn between(old: &Path, new: &Path, options: &Options) -> Result<Report> {
    let store = Store::default();
    let ((old, _), (new, found)) = (one_bundle(old, &store)?, one_bundle(new, &store)?);
    let config = found.as_ref().map(|found| folder::config(&found.dir)).transpose()?.flatten().unwrap_or_default();
    let config = options.with_ignores(config);
    let comparison = diff::compare(&old, &new, &config);
    let mut report = Report::default();
    if !comparison.is_same() {
        let mut package = match &found {
            Some(found) => folder::package(&found.dir, &found.bundles, &store),
            None => Package::new(new.dir.clone(), vec![new.clone()], Vec::new()),
        };
        history::add(&mut package, &config, &options.previous, &store)?;
        report = options.check_after(&package, &new, vec![old.clone()], &config)?;
    }
    if let Some(why) = git::defect(&old) {
        report.not_checked.push(NotChecked { what: format!("the changes from {}, in full", old.dir.display()), why });
    }
    Ok(options.finish(Report { bundles: 1, changes: Some(vec![comparison]), ..report }))
}

/// Compares what a cluster has with a bundle, and checks the bundle itself if it differs. It only reads.
pub fn live(path: &Path, target: &Target, options: &Options) -> Result<Verdict> {
    let (bundle, config) = preflight::open(path)?;
    let (config, chosen) = (options.with_ignores(config), options.chosen()?);
    let installed = cluster::installed(&bundle, &config, target)?;
    let objects: Vec<_> = installed.objects.iter().map(|document| Object::of(document.root())).collect();
    let comparison = diff::compare_objects(&objects, Some("the cluster"), &bundle, &config);
    let mut report = Report::default();
    if !comparison.is_same() {
        let alone = Package::new(bundle.dir.clone(), vec![bundle], Vec::new());
        report =
            validate::check(&alone, &[true], &config, &rules::Options { without_history: true, ..chosen }, &|| {})?;
    }
    report.add(installed.findings);
    let report = options.finish(Report { bundles: 1, changes: Some(vec![comparison]), ..report });
    Ok(Verdict { report, is_complete: installed.is_complete })
}

/// Compares what is at `path` with the merge base of `reference` and `HEAD`, and checks what is new or changed.
pub fn since(path: &Path, reference: &str, options: &Options) -> Result<Report> {
    Ok(options.finish(base::gate(&path.components().collect::<PathBuf>(), reference, options)?))
}

/// The one bundle at `path`, with its package if it is a folder.
fn one_bundle(path: &Path, store: &Store) -> Result<(Bundle, Option<Found>)> {
    if let Some(reference) = path.to_str().filter(|text| image::looks_like_reference(text)) {
        return Ok((image::bundle(reference, store)?, None));
    }
    let packages = discover::packages(&[path.to_owned()])?;
    let bundles: Vec<_> = packages.iter().flat_map(|found| found.asked.iter().map(move |dir| (found, dir))).collect();
    match bundles[..] {
        [(found, dir)] => Ok((folder::bundle(dir, store), Some(found.clone()))),
        _ => Err(Error::new(format!("{} holds {} bundles, not one", path.display(), bundles.len())).with_help(
            "name one of them; to compare a whole package with its past, use `olmkit diff PATH --base REF`",
        )),
    }
}

impl Options {
    fn with_ignores(&self, mut config: Config) -> Config {
        if !self.ignore.is_empty() {
            config.settings.diff.ignore.push(Ignore {
                target: None,
                paths: self.ignore.clone(),
                version: None,
                reason: None,
            });
        }
        config
    }

    fn finish(&self, mut report: Report) -> Report {
        report.changes.get_or_insert_default();
        report.shows_ignored = self.show_ignored;
        report.finish()
    }

    fn chosen(&self) -> Result<rules::Options> {
        let namespace = self.namespace.as_deref().map(validate::checked_namespace).transpose()?;
        Ok(rules::Options { suites: self.suites.clone(), namespace, ..rules::Options::default() })
    }

    /// The findings of the bundles of `package` that are `asked` for.
    fn check(&self, package: &Package, asked: impl Fn(&Bundle) -> bool, config: &Config) -> Result<Report> {
        validate::check(
            package,
            &package.bundles.iter().map(asked).collect::<Vec<_>>(),
            config,
            &self.chosen()?,
            &|| {},
        )
    }

    /// The findings of `bundle`, one of `package`, on clusters that may also have run any of `earlier`.
    fn check_after(&self, package: &Package, bundle: &Bundle, earlier: Vec<Bundle>, config: &Config) -> Result<Report> {
        let precedes = |release: &Bundle| release.package() == bundle.package() && release.version() < bundle.version();
        let mut longer = package.clone();
        longer.extend(
            earlier.into_iter().filter(|release| precedes(release) && git::defect(release).is_none()).collect(),
        );
        longer.is_partial |= longer.bundles.len() > package.bundles.len();
        self.check(&longer, |other| other.dir == bundle.dir, config)
    }
}
