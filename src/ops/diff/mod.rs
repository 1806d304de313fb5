//! `diff`.

mod base;
mod catalogs;
mod channels;
mod checks;
mod dependencies;
mod extent;
pub(crate) mod known;
mod packages;
mod policy;
mod review;
mod roots;

use std::path::{Path, PathBuf};

pub use crate::config::diff::PathPattern;
pub use crate::diff::Class;
pub use checks::{GateCheck, GateOptions, gate};

use super::preflight::{self, ClusterChoice, PreflightResult};
use super::{history, validate};
use crate::config::Config;
use crate::config::diff::Ignore;
use crate::error::Result;
use crate::finding::rule::{Severity, Suite};
use crate::finding::{Findings, NotChecked};
use crate::load::{Store, assets, bundles, folder, git};
use crate::olm::platform::{Olm, Platforms};
use crate::olm::{Bundle, Package};
use crate::report::Report;
use crate::report::graph::UpgradeGraph;
use crate::rules::policy::Policy;
use crate::text::{count, list};
use crate::{cluster, diff, rules};

/// How to compare, and how to check what is new.
#[derive(Clone, Debug, Default)]
pub struct DiffOptions {
    /// Suites to run beside the default one.
    pub suites: Vec<Suite>,
    /// Where the bundles must work. The default is the configuration's, else `olm-v0`.
    pub platforms: Vec<String>,
    /// In the place of each package's own `olmkit.yaml`.
    pub config: Option<PathBuf>,
    /// Against a git base, whose exceptions count.
    pub policy: PolicySource,
    /// The install namespace.
    pub namespace: Option<String>,
    /// Earlier releases, beside those in the package's folder.
    pub previous: Vec<PathBuf>,
    /// Fields to ignore in every object, beside those of the configuration.
    pub ignore: Vec<PathPattern>,
    /// Whether the report lists the changes that it ignores.
    pub show_ignored: bool,
    /// Whether the report has the upgrade graph of each package that it judges.
    pub graphs: bool,
}

/// Whose `allow`, `diff.ignore` and `severity` entries a branch is judged with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum PolicySource {
    /// Its own.
    #[default]
    Branch,
    /// Only those that its base has too.
    Base,
}

/// Compares two bundles, each a folder or an image, and checks the new one if it differs.
pub fn between(old: &Path, new: &Path, options: &DiffOptions) -> Result<Report> {
    let store = Store::default();
    let help = "name one of them; to compare a whole package with its past, use `olmkit diff PATH --base REF`";
    let ((old, _), (new, found)) = (bundles::one(old, &store, help)?, bundles::one(new, &store, help)?);
    let config = options.with_ignores(match (&found, options.config.as_deref()) {
        (Some(found), named) => assets::config_of(found, named)?,
        (None, named) => named.map(|file| assets::config(file, named)).transpose()?.flatten().unwrap_or_default(),
    });
    let comparison = diff::compare(&old, &new, &config);
    let mut report = Report::default();
    if comparison.is_same() {
        report.changes = Some(vec![comparison]);
    } else {
        let mut package = match &found {
            Some(found) => folder::package(&found.dir, &found.bundles, &store),
            None => Package::new(new.dir.clone(), vec![new.clone()], Vec::new()),
        };
        history::add(&mut package, &config, &options.previous, &store)?;
        let package = after(&package, &new, vec![old.clone()]);
        let alone = Package::new(old.dir.clone(), vec![old.clone()], Vec::new());
        let is_old = |bundle: &Bundle| bundle.dir == old.dir;
        let with_old = if package.bundles.iter().any(is_old) { &package } else { &alone };
        let (ours, theirs) = rayon::join(
            || options.check(&package, |bundle| bundle.dir == new.dir, &config),
            || options.offline().check(with_old, is_old, &config),
        );
        report = Report { changes: Some(vec![comparison]), graphs: options.graphs_of(&package, &config)?, ..ours? };
        known::mark(&mut report, (&old, &theirs?.findings), &new, &new.dir);
    }
    if let Some(why) = git::defect(&old) {
        report.not_checked.push(NotChecked { what: format!("the changes from {}, in full", old.dir.display()), why });
    }
    Ok(options.finish(Report { bundles: 1, ..report }))
}

/// Compares what a cluster has with a bundle, and checks the bundle itself if it differs. It only reads.
pub fn live(path: &Path, target: &ClusterChoice, options: &DiffOptions) -> Result<PreflightResult> {
    let (bundle, config) = preflight::open(path, options.config.as_deref())?;
    let (config, chosen) = (options.with_ignores(config), options.chosen()?);
    let installed = cluster::installed(&bundle, &config, target)?;
    let comparison = diff::compare_with_cluster(&installed.objects, &installed.wanted, &bundle, &config);
    let mut report = Report::default();
    if !comparison.is_same() {
        let alone = Package::new(bundle.dir.clone(), vec![bundle], Vec::new());
        report =
            validate::check(&alone, &[true], &config, &rules::Options { without_history: true, ..chosen }, &|| {})?;
    }
    report.add(installed.findings);
    let report = options.finish(Report { bundles: 1, changes: Some(vec![comparison]), ..report });
    Ok(PreflightResult { report, is_complete: installed.is_complete })
}

/// Compares what is at `path` with the merge base of `reference` and `HEAD`, and checks what is new or changed.
pub fn since(path: &Path, reference: &str, options: &DiffOptions) -> Result<Report> {
    options.chosen()?;
    Ok(options.finish(base::gate(&path.components().collect::<PathBuf>(), reference, options)?))
}

/// Whether `report` has a change of `class` or a finding of `severity`, or worse. Its last line then says so. A run
/// that is not complete can fail, but is not said to pass.
pub fn conclude(report: &mut Report, class: Option<Class>, severity: Severity, is_complete: bool) -> bool {
    let severities = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter(|&it| it >= severity);
    let classes = Class::ALL.into_iter().filter(|&it| class.is_some_and(|class| it >= class));
    let counts = severities.map(|it| (report.count(it), it.to_string()));
    let counts = counts.chain(classes.map(|it| (report.count_changes(it), format!("{it} change"))));
    let causes: Vec<String> = counts.filter(|(total, _)| *total > 0).map(|(total, noun)| count(total, &noun)).collect();
    let fails = !causes.is_empty();
    report.outcome =
        if fails { Some(format!("Failed on {}.", list(causes))) } else { is_complete.then(|| "Passed.".to_owned()) };
    fails
}

/// `package` for clusters that may also have run any of `earlier` before `bundle`, which is one of it.
fn after(package: &Package, bundle: &Bundle, earlier: Vec<Bundle>) -> Package {
    let precedes = |release: &Bundle| release.package() == bundle.package() && release.version() < bundle.version();
    let mut longer = package.clone();
    longer.extend(earlier.into_iter().filter(|release| precedes(release) && git::defect(release).is_none()).collect());
    longer.is_partial |= longer.bundles.len() > package.bundles.len();
    longer
}

impl DiffOptions {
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
        let platforms = Platforms::parse_all(&self.platforms)?;
        Ok(rules::Options { suites: self.suites.clone(), platforms, namespace, ..rules::Options::default() })
    }

    /// One for each chosen OLM, if graphs are wanted.
    fn graphs_of(&self, package: &Package, config: &Config) -> Result<Vec<UpgradeGraph>> {
        let chosen = self.chosen()?.or_configured(config)?;
        let olms = [Olm::V0, Olm::V1].into_iter().filter(|&olm| self.graphs && chosen.uses(olm));
        Ok(olms.map(|olm| super::graph::describe(package, config, olm)).collect())
    }

    /// For what is checked only to be compared with.
    fn offline(&self) -> Self {
        Self { suites: known::offline(&self.suites), ..self.clone() }
    }

    /// Findings of the gate's own rules, after the configuration has had its say. They may be in `bundles`.
    fn apply(&self, mut findings: Findings, bundles: &[Bundle], config: &Config) -> Result<Report> {
        let allowed = Policy::new(config)?.with(&self.chosen()?.or_configured(config)?).apply(&mut findings, bundles);
        let mut report = Report { allowed, ..Report::default() };
        report.add(findings);
        Ok(report)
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
}
