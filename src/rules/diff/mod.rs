//! Changes to published releases.

use super::{Check, Group};
use crate::diff::Comparison;
use crate::finding::Findings;
use crate::olm::Bundle;
use crate::text::count;

rules! {
    PUBLISHED_CHANGED: "diff-published-version-changed", Diff, Error,
        "A version that the base already has changes in meaning.",
        "OLM never applies new content under a name that a cluster has installed, and catalogs that hold the old \
         image keep it. One version then stands for two things.",
        "restore it, and release the change as a new version";
    PUBLISHED_REMOVED: "diff-published-version-removed", Diff, Error,
        "A version that the base has is gone.",
        "Clusters still run it. Without it they may have no upgrade, and nothing checks the upgrades that start there.",
        "restore it; to retire a release, list it under `skips` of a later one";
}

pub const GROUPS: &[Group] = &[Group { rules: RULES, check: Check::Elsewhere }];

/// `comparison` is of `bundle` with the same release at `base`.
pub fn check_published(bundle: &Bundle, comparison: &Comparison, base: &str, findings: &mut Findings) {
    let Some(first) = comparison.changes.first() else { return };
    let changes = count(comparison.changes.len(), "change");
    let message = format!("version {} is published on `{base}`, and has {changes} since", bundle.label());
    findings.add(&PUBLISHED_CHANGED, &first.location, message).note(&first.message).bundle(bundle);
}

/// `bundle` is the release as it was at `base`.
pub fn report_removed(bundle: &Bundle, base: &str, findings: &mut Findings) {
    let message =
        format!("version {} of `{}` is published on `{base}`, and is removed", bundle.label(), bundle.package());
    findings.add(&PUBLISHED_REMOVED, bundle, message).bundle(bundle);
}
