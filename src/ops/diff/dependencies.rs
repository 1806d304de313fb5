//! `diff --base` for what packages need of each other.

use super::base::MergeBase;
use super::known;
use crate::config::Config;
use crate::finding::rule::Severity;
use crate::finding::{Findings, NotChecked};
use crate::load::{Store, assets, discover, folder};
use crate::olm::Package;
use crate::olm::resolve::{Index, Offer};
use crate::report::Report;
use crate::rules::dependencies;

/// To resolve, every bundle has to be read, which for more than this takes longer than a gate should.
const MOST_BUNDLES: usize = 500;

/// A package at the base and now, with the configuration that judges it now.
pub struct States {
    pub before: Package,
    pub after: Package,
    pub config: Config,
}

/// Adds the errors that the `touched` packages bring to the dependencies of all that are at the path.
pub fn judge(base: &MergeBase<'_>, mut touched: Vec<States>, report: &mut Report) {
    if touched.is_empty() {
        return;
    }
    let mut others = discover::packages(&[base.path.to_owned()]).unwrap_or_default();
    let is_touched =
        |dir: &std::path::PathBuf| touched.iter().flat_map(|it| &it.after.bundles).any(|it| *it.dir == **dir);
    others.retain(|found| !found.asked.iter().any(is_touched));
    if others.iter().map(|found| found.bundles.len()).sum::<usize>() > MOST_BUNDLES {
        let why = format!("the path has over {MOST_BUNDLES} bundles; `olmkit validate` resolves them");
        report.not_checked.push(NotChecked { what: "the dependencies between packages".to_owned(), why });
        return;
    }
    for found in others {
        let package = folder::package(&found.dir, &found.bundles, &Store::default());
        let config = assets::config_of(&found, base.options.config.as_deref()).unwrap_or_default();
        touched.push(States { before: package.clone(), after: package, config });
    }
    if touched.len() > 1 {
        let (before, after) = (errors(base, &touched, |it| &it.before), errors(base, &touched, |it| &it.after));
        known::add_new(report, after, &before);
    }
}

fn errors(base: &MergeBase<'_>, packages: &[States], state: fn(&States) -> &Package) -> Report {
    let offers: Vec<Offer> = packages.iter().map(state).flat_map(Offer::all_of).collect();
    let (index, mut report) = (Index::new(std::iter::once(&offers[..])), Report::default());
    for package in packages {
        let (bundles, mut findings) = (&state(package).bundles, Findings::default());
        let own = offers.iter().filter(|offer| bundles.iter().any(|bundle| offer.dir.as_ref() == Some(&bundle.dir)));
        dependencies::check(&index, own, &mut findings);
        // A package whose configuration is broken at the base too is not this branch's fault.
        report
            .findings
            .extend(base.options.apply(findings, bundles, &package.config).into_iter().flat_map(|it| it.findings));
    }
    report.findings.retain(|finding| finding.severity == Severity::Error);
    report
}
