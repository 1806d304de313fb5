//! `validate`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use semver::Version;

use super::Progress;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::load::discover::{self, Found};
use crate::load::{Store, folder};
use crate::model::names::Grammar;
use crate::model::rule::Suite;
use crate::model::{Bundle, Package, version};
use crate::report::Report;
use crate::rules::policy::Policy;
use crate::rules::{Options, PackageContext, engine};

/// Packages are held in memory until they are checked, so only this many bundles' worth run side by side.
const BATCH_BUNDLES: usize = 100;

/// What [`validate`] checks, and against what.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ValidateOptions {
    /// Bundles, packages or catalog repositories.
    pub paths: Vec<PathBuf>,
    /// Suites to run beside the default one.
    pub suites: Vec<Suite>,
    /// The install namespace. The default is the configuration's, else the CSV's suggested one.
    pub namespace: Option<String>,
    /// Earlier releases, beside those in the package's folder.
    pub previous: Vec<PathBuf>,
    /// The Kubernetes release to install on, such as `1.31`.
    pub kubernetes: Option<String>,
    /// The OpenShift release to install on, such as `4.18`.
    pub openshift: Option<String>,
    /// Counts bundles.
    pub progress: Progress,
}

/// Checks bundles, and the upgrades that lead to them.
///
/// A broken bundle is a finding, and never stops the others.
pub fn validate(options: &ValidateOptions) -> Result<Report> {
    let chosen = Options {
        suites: options.suites.clone(),
        namespace: options.namespace.as_deref().map(checked_namespace).transpose()?,
        kubernetes: target_version(options.kubernetes.as_deref(), "Kubernetes", 1)?,
        openshift: target_version(options.openshift.as_deref(), "OpenShift", 4)?,
    };
    let packages = discover::packages(&options.paths)?;
    let total = packages.iter().map(|found| found.asked.len()).sum();
    let done = AtomicUsize::new(0);
    let tick = || options.progress.report(done.fetch_add(1, Ordering::Relaxed) + 1, total);
    let mut report = Report::default();
    let mut load = 0;
    let batches = packages.chunk_by(|last, next| {
        load += last.bundles.len();
        let fits = load + next.bundles.len() <= BATCH_BUNDLES;
        load = if fits { load } else { 0 };
        fits
    });
    for batch in batches {
        let check_found = |found: &Found| {
            let (package, config) = open(found, &options.previous)?;
            let asked: Vec<bool> = package.bundles.iter().map(|bundle| found.asked.contains(&*bundle.dir)).collect();
            check(&package, &asked, &config, &chosen, &tick)
        };
        for checked in batch.par_iter().map(check_found).collect::<Vec<_>>() {
            report.merge(checked?);
        }
    }
    Ok(report.finish())
}

/// Loads a package with its configuration and all of its history.
pub(crate) fn open(found: &Found, previous: &[PathBuf]) -> Result<(Package, Config)> {
    let store = Store::default();
    let config = folder::config(&found.dir)?.unwrap_or_default();
    let mut package = folder::package(&found.dir, &found.bundles, &store);
    let configured = config.settings.previous.iter().map(|path| found.dir.join(path));
    for path in previous.iter().cloned().chain(configured) {
        for bundle in history(&path, &store)? {
            if package.bundles.iter().all(|known| known.version() != bundle.version()) {
                package.insert(bundle);
            }
        }
    }
    Ok((package, config))
}

fn history(path: &Path, store: &Store) -> Result<Vec<Bundle>> {
    let dirs: Vec<PathBuf> =
        discover::packages(&[path.to_owned()])?.into_iter().flat_map(|found| found.asked).collect();
    Ok(dirs.par_iter().map(|dir| folder::bundle(dir, store)).collect())
}

/// Runs the rules on the bundles that are `asked` for, and applies the configuration's policy.
pub(crate) fn check(
    package: &Package,
    asked: &[bool],
    config: &Config,
    chosen: &Options,
    done: &(dyn Fn() + Sync),
) -> Result<Report> {
    let mut policy = Policy::new(config)?;
    let options = &Options {
        namespace: chosen.namespace.clone().or_else(|| config.settings.namespace.clone()),
        ..chosen.clone()
    };
    let mut findings = engine::check(&PackageContext { package, asked, config, options }, done);
    let allowed = policy.apply(&mut findings, &package.bundles);
    let unchecked: Vec<&Bundle> =
        package.bundles.iter().zip(asked).filter_map(|(bundle, asked)| (!asked).then_some(bundle)).collect();
    policy.report_unused(|rule| options.has(rule.suite), &unchecked, &mut findings);
    let mut report = Report { bundles: package.bundles.len() - unchecked.len(), allowed, ..Report::default() };
    report.add(findings);
    Ok(report)
}

pub(crate) fn checked_namespace(name: &str) -> Result<String> {
    if Grammar::Label.accepts(name) {
        return Ok(name.to_owned());
    }
    Err(Error::new(format!("`{name}` cannot be a namespace"))
        .with_help(format!("it must be {}", Grammar::Label.rule())))
}

fn target_version(text: Option<&str>, product: &str, major: u64) -> Result<Option<Version>> {
    let parse = |text| {
        version::tolerant(text).filter(|version| version.major == major).ok_or_else(|| {
            Error::new(format!("`{text}` is not a {product} version")).with_help(format!("write it as `{major}.MINOR`"))
        })
    };
    text.map(parse).transpose()
}
