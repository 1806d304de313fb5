//! `validate`.

pub(crate) mod catalogs;
mod package;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashSet;
use rayon::prelude::*;
use semver::Version;

pub(crate) use package::check;

use self::package::Examined;
use super::Progress;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Suite;
use crate::k8s::names::Grammar;
use crate::load::discover::{self, Found};
use crate::load::{Store, assets, bundles, folder};
use crate::olm::platform::{Olm, Platform, Platforms};
use crate::olm::resolve::{Index, Offer};
use crate::olm::{Package, version};
use crate::report::Report;
use crate::rules::{Options, dependencies, policy};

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
    /// File-based catalogs or folders of packages that may meet dependencies. With one of these, or with several
    /// packages in `paths`, dependencies are resolved.
    pub catalogs: Vec<PathBuf>,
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
    let mut skipped = Findings::default();
    let packages = discover::survey(&folders, &mut skipped)?;
    let total = packages.iter().map(|found| found.asked.len()).sum();
    let done = AtomicUsize::new(0);
    let tick = || options.progress.report(done.fetch_add(1, Ordering::Relaxed) + 1, total);
    let further = catalogs::read(&options.catalogs)?;
    let resolves = packages.len() > 1 || !further.is_empty();
    let run = Validation { options, chosen, resolves, tick: &tick };
    let mut report = Report::default();
    report.add(skipped);
    let mut examined = images.iter().map(|reference| run.image(reference)).collect::<Result<Vec<_>>>()?;
    let mut load = 0;
    let batches = packages.chunk_by(|last, next| {
        load += last.bundles.len();
        let fits = load + next.bundles.len() <= BATCH_BUNDLES;
        load = if fits { load } else { 0 };
        fits
    });
    for batch in batches {
        for outcome in batch.par_iter().map(|found| run.folder(found)).collect::<Vec<_>>() {
            match outcome {
                Err(error) if packages.len() > 1 => report.add(as_finding(error)?),
                outcome => examined.push(outcome?),
            }
        }
    }
    if resolves {
        resolve(&mut examined, &further);
    }
    for (package, config) in examined {
        report.merge(package.conclude(&config)?);
    }
    Ok(report.finish())
}

/// What is the same for each package of one [`validate`].
struct Validation<'a> {
    options: &'a ValidateOptions,
    chosen: Options,
    resolves: bool,
    tick: &'a (dyn Fn() + Sync),
}

impl Validation<'_> {
    fn folder(&self, found: &Found) -> Result<(Examined, Config)> {
        let (mut package, config) = open(found, &self.options.previous, self.options.config.as_deref())?;
        let mut unread = Findings::default();
        super::history::add_from_git(&mut package, &Store::default(), &mut unread)?;
        let mut examined = self.examine(&package, |dir| found.asked.contains(dir), &config, self.tick)?;
        examined.report.add(unread);
        Ok((examined, config))
    }

    fn image(&self, reference: &Path) -> Result<(Examined, Config)> {
        let store = Store::default();
        let named = self.options.config.as_deref().map(|file| assets::config(Path::new("."), Some(file)));
        let config = named.transpose()?.flatten().unwrap_or_default();
        let (bundle, _) = bundles::newest(reference, &store)?;
        let own = bundle.dir.clone();
        let mut package = Package::new(own.clone(), vec![bundle], Vec::new());
        super::history::add(&mut package, &config, &self.options.previous, &store)?;
        Ok((self.examine(&package, |dir| *dir == *own, &config, &|| {})?, config))
    }

    fn examine(
        &self,
        package: &Package,
        is_asked: impl Fn(&Path) -> bool,
        config: &Config,
        done: &(dyn Fn() + Sync),
    ) -> Result<Examined> {
        let asked: Vec<bool> = package.bundles.iter().map(|bundle| is_asked(&bundle.dir)).collect();
        let mut examined = Examined::new(package, &asked, config, &self.chosen, done)?;
        if self.resolves {
            examined.offers = Offer::all_of(package);
        }
        for olm in [Olm::V0, Olm::V1] {
            if self.options.graphs && examined.options.uses(olm) {
                examined.report.graphs.push(super::graph::describe(package, config, olm));
            }
        }
        Ok(examined)
    }
}

/// The packages of the run make up one catalog, which is preferred to the `further` ones. Where one of those has a
/// package of the run too, the two are taken together.
fn resolve(examined: &mut [(Examined, Config)], further: &[Vec<Offer>]) {
    let (mut own, mut ranges) = (Vec::new(), Vec::new());
    for (package, _) in examined.iter_mut() {
        let start = own.len();
        own.append(&mut package.offers);
        ranges.push(start..own.len());
    }
    let index = Index::new(std::iter::once(&own).chain(further).map(Vec::as_slice));
    examined.par_iter_mut().zip(ranges).for_each(|((package, _), range)| {
        let asked: HashSet<&Path> = package.report.verdicts.iter().map(|verdict| &*verdict.bundle).collect();
        let offers = own[range].iter().filter(|offer| offer.dir.as_deref().is_some_and(|dir| asked.contains(dir)));
        dependencies::check(&index, offers, &mut package.findings);
        package.is_resolved = true;
    });
}

/// An error that lies in one package's files, which must not keep the others from being checked.
pub(crate) fn as_finding(error: Error) -> Result<Findings> {
    let Some(location) = error.location() else { return Err(error) };
    let mut findings = Findings::default();
    findings.add(&policy::UNUSABLE, location, error.message()).help(error.help().unwrap_or(policy::UNUSABLE.help));
    Ok(findings)
}

/// Loads a package with its configuration and all of its history.
/// `named` is the configuration that `--config` names.
pub(crate) fn open(found: &Found, previous: &[PathBuf], named: Option<&Path>) -> Result<(Package, Config)> {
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
