//! `validate`.

mod package;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use semver::Version;

pub(crate) use package::check;

use super::Progress;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Suite;
use crate::k8s::names::Grammar;
use crate::load::discover::{self, Found};
use crate::load::{Store, assets, bundles, folder};
use crate::olm::platform::{Olm, Platform, Platforms};
use crate::olm::{Package, version};
use crate::report::Report;
use crate::rules::{Options, policy};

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
    /// Where the bundles must work, such as `olm-v1`, `openshift-4.20` or `all`. The default is the configuration's
    /// `platforms`, else `olm-v0`.
    pub platforms: Vec<String>,
    /// In the place of each package's own `olmkit.yaml`.
    pub config: Option<PathBuf>,
    /// The install namespace. The default is the configuration's, else the CSV's suggested one.
    pub namespace: Option<String>,
    /// Earlier releases, beside those in the package's folder.
    pub previous: Vec<PathBuf>,
    /// The Kubernetes release to install on, such as `1.31`.
    pub kubernetes: Option<String>,
    /// The OpenShift release to install on, such as `4.18`.
    pub openshift: Option<String>,
    /// Also works out each package's upgrade graph, for a report that draws it.
    pub graphs: bool,
    /// Counts bundles.
    pub progress: Progress,
}

/// Checks bundles, and the upgrades that lead to them.
///
/// A broken bundle is a finding, and never stops the others.
pub fn validate(options: &ValidateOptions) -> Result<Report> {
    let chosen = Options {
        suites: options.suites.clone(),
        platforms: Platforms::parse_all(&options.platforms)?,
        namespace: options.namespace.as_deref().map(checked_namespace).transpose()?,
        kubernetes: target_version(options.kubernetes.as_deref(), "Kubernetes", 1..=1)?,
        openshift: target_version(options.openshift.as_deref(), "OpenShift", 4..=5)?,
        ..Options::default()
    };
    chosen.chosen().iter().try_for_each(|platform| Platform::new(platform.olm, platform.on).map(drop))?;
    let (images, folders): (Vec<_>, Vec<_>) =
        options.paths.iter().cloned().partition(|path| bundles::as_image(path).is_some());
    let packages = discover::packages(&folders)?;
    let total = packages.iter().map(|found| found.asked.len()).sum();
    let done = AtomicUsize::new(0);
    let tick = || options.progress.report(done.fetch_add(1, Ordering::Relaxed) + 1, total);
    let mut report = Report::default();
    for reference in images {
        report.merge(check_image(&reference, options, &chosen)?);
    }
    let mut load = 0;
    let batches = packages.chunk_by(|last, next| {
        load += last.bundles.len();
        let fits = load + next.bundles.len() <= BATCH_BUNDLES;
        load = if fits { load } else { 0 };
        fits
    });
    for batch in batches {
        let check_found = |found: &Found| {
            let (mut package, config) = open_with(found, &options.previous, options.config.as_deref())?;
            let mut unread = Findings::default();
            super::history::add_from_git(&mut package, &Store::default(), &mut unread)?;
            let asked: Vec<bool> = package.bundles.iter().map(|bundle| found.asked.contains(&*bundle.dir)).collect();
            let mut report = check(&package, &asked, &config, &chosen, &tick)?;
            report.add(unread);
            if options.graphs {
                let chosen = chosen.or_configured(&config)?;
                let olms = [Olm::V0, Olm::V1].into_iter().filter(|&olm| chosen.uses(olm));
                report.graphs.extend(olms.map(|olm| super::graph::describe(&package, &config, olm)));
            }
            Ok::<_, Error>(report)
        };
        for checked in batch.par_iter().map(check_found).collect::<Vec<_>>() {
            match checked {
                Err(error) if packages.len() > 1 => report.add(as_finding(error)?),
                checked => report.merge(checked?),
            }
        }
    }
    Ok(report.finish())
}

/// An error that lies in one package's files, which must not keep the others from being checked.
pub(crate) fn as_finding(error: Error) -> Result<Findings> {
    let Some(location) = error.location() else { return Err(error) };
    let mut findings = Findings::default();
    findings.add(&policy::UNUSABLE, location, error.message()).help(error.help().unwrap_or(policy::UNUSABLE.help));
    Ok(findings)
}

fn check_image(reference: &Path, options: &ValidateOptions, chosen: &Options) -> Result<Report> {
    let store = Store::default();
    let named = options.config.as_deref().map(|file| assets::config(Path::new("."), Some(file)));
    let config = named.transpose()?.flatten().unwrap_or_default();
    let (bundle, _) = bundles::newest(reference, &store)?;
    let dir = bundle.dir.clone();
    let mut package = Package::new(dir.clone(), vec![bundle], Vec::new());
    super::history::add(&mut package, &config, &options.previous, &store)?;
    let asked: Vec<bool> = package.bundles.iter().map(|bundle| bundle.dir == dir).collect();
    check(&package, &asked, &config, chosen, &|| {})
}

/// Loads a package with its configuration and all of its history.
pub(crate) fn open(found: &Found, previous: &[PathBuf]) -> Result<(Package, Config)> {
    open_with(found, previous, None)
}

/// As [`open`], with the configuration that `--config` names.
pub(crate) fn open_with(found: &Found, previous: &[PathBuf], named: Option<&Path>) -> Result<(Package, Config)> {
    let store = Store::default();
    let config = assets::config_of(found, named)?;
    let mut package = folder::package(&found.dir, &found.bundles, &store);
    super::history::add(&mut package, &config, previous, &store)?;
    Ok((package, config))
}

pub(crate) fn checked_namespace(name: &str) -> Result<String> {
    if Grammar::Label.accepts(name) {
        return Ok(name.to_owned());
    }
    Err(Error::new(format!("`{name}` cannot be a namespace"))
        .with_help(format!("it must be {}", Grammar::Label.rule())))
}

fn target_version(text: Option<&str>, product: &str, majors: RangeInclusive<u64>) -> Result<Option<Version>> {
    let parse = |text| {
        version::tolerant(text).filter(|version| majors.contains(&version.major)).ok_or_else(|| {
            let forms: Vec<_> = majors.clone().map(|major| format!("`{major}.MINOR`")).collect();
            Error::new(format!("`{text}` is not a version of {product}"))
                .with_help(format!("write it as {}", forms.join(" or ")))
        })
    };
    text.map(parse).transpose()
}
