//! The check of one package: first what the rules find, then what that comes to.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use semver::Version;

use crate::config::Config;
use crate::error::Result;
use crate::finding::Findings;
use crate::finding::rule::{Rule, Suite};
use crate::finding::verdict::{JudgedRelease, Outlook, Verdict};
use crate::olm::graph::Graph;
use crate::olm::range::Range;
use crate::olm::resolve::Offer;
use crate::olm::{Bundle, Package};
use crate::report::Report;
use crate::rules::policy::Policy;
use crate::rules::{Options, PackageContext, dependencies, engine};

/// Runs the rules on the bundles that are `asked` for, and applies the configuration's policy.
pub(crate) fn check(
    package: &Package,
    asked: &[bool],
    config: &Config,
    chosen: &Options,
    done: &(dyn Fn() + Sync),
) -> Result<Report> {
    Examined::new(package, asked, config, chosen, done)?.conclude(config)
}

/// What the rules found in a package. It outlives the package, so that findings can be added once all are read.
pub(super) struct Examined {
    pub findings: Findings,
    pub options: Options,
    pub report: Report,
    /// Its releases as the resolver sees them, if dependencies are to be resolved.
    pub offers: Vec<Offer>,
    /// Whether its dependencies were resolved against a catalog.
    pub is_resolved: bool,
    /// Only if there are `allow` entries to match against them.
    bundles: Vec<Bundle>,
    /// The versions of the releases that were only history.
    unchecked: Vec<Option<Version>>,
}

impl Examined {
    pub fn new(
        package: &Package,
        asked: &[bool],
        config: &Config,
        chosen: &Options,
        done: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let options = chosen.or_configured(config)?;
        // A fault in the configuration ends the run before any work is done.
        Policy::new(config)?;
        let mut findings = engine::check(&PackageContext { package, asked, config, options: &options }, done);
        let with_flag = |wanted| package.bundles.iter().zip(asked).filter(move |&(_, &it)| it == wanted).map(|it| it.0);
        let bundles: Vec<&Bundle> = with_flag(true).collect();
        if options.has(Suite::Multiarch) {
            findings.append(crate::ops::image::check_platforms(&bundles));
        }
        if options.has(Suite::Images) {
            findings.append(crate::ops::image::check_existence(&bundles));
        }
        crate::ops::fix::help::point_at_config(&mut findings.list, &package.bundles, config);
        let verdicts = before_findings(package, &bundles, &options);
        let mut report = Report { bundles: bundles.len(), verdicts, ..Report::default() };
        // Images and git leave no folder to quote from.
        if !findings.list.is_empty() {
            let elsewhere = package.bundles.iter().filter(|bundle| !bundle.dir.join("manifests").is_dir());
            elsewhere.for_each(|bundle| report.keep_sources(bundle));
        }
        Ok(Self {
            findings,
            options,
            report,
            offers: Vec::new(),
            is_resolved: false,
            bundles: if config.settings.allow.is_empty() { Vec::new() } else { package.bundles.clone() },
            unchecked: with_flag(false).map(|bundle| bundle.version().cloned()).collect(),
        })
    }

    /// Derives severities, takes out what is allowed, and gives the verdicts.
    pub fn conclude(self, config: &Config) -> Result<Report> {
        let Self { mut findings, options, mut report, bundles, unchecked, is_resolved, .. } = self;
        let mut policy = Policy::new(config)?.with(&options);
        report.allowed = policy.apply(&mut findings, &bundles);
        let was_tried = |rule: &Rule, versions: Option<&Range>| {
            let is_covered = |version: &Option<Version>| {
                versions.is_none_or(|range| version.as_ref().is_some_and(|it| range.contains(it)))
            };
            dependencies::was_tried(rule, is_resolved)
                && options.looks_for(rule)
                && !options.without_history
                && !unchecked.iter().any(is_covered)
        };
        policy.report_unused(was_tried, &mut findings);
        report.add(findings);
        weigh(&mut report);
        Ok(report)
    }
}

/// An upgrade is not `ok` if what it starts from is unknown.
fn before_findings(package: &Package, asked: &[&Bundle], options: &Options) -> Vec<Verdict> {
    let is_alone = options.without_history || package.bundles.len() == 1;
    let lacks_history = is_alone && Graph::new(package).declared.iter().any(|entry| entry.has_edges());
    let upgrade = if lacks_history { Outlook::Depends } else { Outlook::Ok };
    let of_bundle = |(index, bundle): (usize, &&Bundle)| {
        let (package, label) = (bundle.package().to_owned(), bundle.label());
        let release = JudgedRelease { package, label, is_newest: index + 1 == asked.len() };
        Verdict::before_findings(&bundle.dir, release, options.chosen(), upgrade)
    };
    asked.iter().enumerate().flat_map(of_bundle).collect()
}

/// A finding that is allowed may still be true, so it leaves the outcome open.
fn weigh(report: &mut Report) {
    let groups = report.verdicts.chunk_by_mut(|a, b| a.bundle == b.bundle);
    let mut by_bundle: HashMap<Arc<Path>, &mut [Verdict]> = groups.map(|it| (Arc::clone(&it[0].bundle), it)).collect();
    let standing = report.findings.iter().map(|finding| (finding, Outlook::Fails));
    for (finding, worst) in standing.chain(report.allowed.iter().map(|(finding, _)| (finding, Outlook::Depends))) {
        match &finding.bundle {
            Some(bundle) => by_bundle.get_mut(bundle).into_iter().for_each(|it| Verdict::weigh(it, finding, worst)),
            None => by_bundle.values_mut().for_each(|it| Verdict::weigh(it, finding, worst)),
        }
    }
}
