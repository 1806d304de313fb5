//! `diff`.

mod base;
mod review;

use std::path::{Path, PathBuf};

pub use crate::config::diff::PathPattern;
pub use crate::diff::Class;

use super::validate;
use crate::config::Config;
use crate::config::diff::Ignore;
use crate::diff;
use crate::error::{Error, Result};
use crate::load::discover::{self, Found};
use crate::load::{Store, folder, git, image};
use crate::model::finding::Findings;
use crate::model::rule::Suite;
use crate::model::{Bundle, Package};
use crate::report::Report;
use crate::rules;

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
    let old = match as_image(old) {
        Some(reference) => image::bundle(reference, &store)?,
        None => folder::bundle(&only_bundle(old)?.1, &store),
    };
    let (new, found) = match as_image(new) {
        Some(reference) => (image::bundle(reference, &store)?, None),
        None => only_bundle(new).map(|(found, dir)| (folder::bundle(&dir, &store), Some(found)))?,
    };
    let config = found.as_ref().map(|found| folder::config(&found.dir)).transpose()?.flatten().unwrap_or_default();
    let config = options.with_ignores(config);
    let comparison = diff::compare(&old, &new, &config);
    let mut report = Report::default();
    if !comparison.is_same() {
        let package = match &found {
            Some(found) => validate::open(found, &options.previous)?.0,
            None => Package::new(new.dir.clone(), vec![new.clone()], Vec::new()),
        };
        report = options.check_after(&package, &new, vec![old.clone()], &config)?;
        report.keep_sources(&new);
    }
    if let Some(why) = git::defect(&old) {
        let mut findings = Findings::default();
        findings.not_checked(format!("the changes from {}, in full", old.dir.display()), why);
        report.add(findings);
    }
    report.bundles = 1;
    report.changes = Some(vec![comparison]);
    Ok(options.finish(report))
}

/// Compares what is at `path` with the merge base of `reference` and `HEAD`, and checks what is new or changed.
pub fn since(path: &Path, reference: &str, options: &Options) -> Result<Report> {
    Ok(options.finish(base::gate(&path.components().collect::<PathBuf>(), reference, options)?))
}

fn as_image(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| image::looks_like_reference(text))
}

/// The one bundle at `path`, with its package.
fn only_bundle(path: &Path) -> Result<(Found, PathBuf)> {
    let packages = discover::packages(&[path.to_owned()])?;
    let bundles: Vec<_> = packages.iter().flat_map(|found| found.asked.iter().map(move |dir| (found, dir))).collect();
    match bundles[..] {
        [(found, dir)] => Ok((found.clone(), dir.clone())),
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

    /// The findings of the bundles of `package` that are `asked` for.
    fn check(&self, package: &Package, asked: impl Fn(&Bundle) -> bool, config: &Config) -> Result<Report> {
        let namespace = self.namespace.as_deref().map(validate::checked_namespace).transpose()?;
        let chosen = rules::Options { suites: self.suites.clone(), namespace, ..rules::Options::default() };
        validate::check(package, &package.bundles.iter().map(asked).collect::<Vec<_>>(), config, &chosen, &|| {})
    }

    /// The findings of `bundle`, one of `package`, on clusters that may also have run any of `earlier`.
    fn check_after(&self, package: &Package, bundle: &Bundle, earlier: Vec<Bundle>, config: &Config) -> Result<Report> {
        let is_asked = |other: &Bundle| other.dir == bundle.dir;
        let mut report = self.check(package, is_asked, config)?;
        let mut longer = package.clone();
        for release in earlier {
            let is_known = longer.bundles.iter().any(|known| known.version() == release.version());
            let precedes = release.package() == bundle.package() && release.version() < bundle.version();
            if precedes && !is_known && git::defect(&release).is_none() {
                report.keep_sources(&release);
                longer.insert(release);
            }
        }
        if longer.bundles.len() > package.bundles.len() {
            // These releases were never put in one catalog, so the shape of their graph is nobody's fault.
            let mut upgrades = self.check(&longer, is_asked, config)?;
            upgrades.findings.retain(|finding| !finding.rule.id.starts_with("graph-"));
            report.findings.retain(|own| upgrades.findings.iter().all(|it| it.rule.id != own.rule.id));
            report.findings.append(&mut upgrades.findings);
            (report.not_checked, report.allowed) = (upgrades.not_checked, upgrades.allowed);
        }
        Ok(report)
    }
}
