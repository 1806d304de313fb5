//! What a branch does to published releases and catalogs, and the exceptions that it makes for itself.

pub mod exceptions;
pub mod templates;

use super::{Check, Group};
use crate::diff::catalog::Loss;
use crate::diff::{Change, Comparison};
use crate::finding::Findings;
use crate::olm::Bundle;
use crate::text::count;
use crate::yaml::Location;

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
    VERSION_LOWERED: "diff-version-lowered", Diff, Error,
        "A project's single bundle has a lower version than at the base.",
        "Clusters that run the higher version are not upgraded to it. A Makefile's default version often does this.",
        "generate it again with the version that is meant";
    STRANDED: "diff-release-stranded", Diff, Error,
        "A release that was the head of a channel, or had an upgrade in it, is now neither.",
        "Clusters that run it stay there, with no message. It happens when two branches each add a release that \
         replaces the same one.",
        "let the channel's head replace or skip it";
    CHANNEL_REMOVED: "diff-channel-removed", Diff, Error,
        "A channel that the base has is gone.",
        "Resolution fails for those who subscribe to it.",
        "keep the channel, and deprecate it with `olm.deprecations`";
    PACKAGE_REMOVED: "diff-package-removed", Diff, Error,
        "A package is gone from a catalog that has it at the base.",
        "Resolution fails for those who subscribe to it.",
        "keep the package, and deprecate it with `olm.deprecations`";
}

pub const GROUPS: &[Group] = &[Group { rules: RULES, check: Check::Elsewhere }, exceptions::GROUP, templates::GROUP];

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

/// `old` is what the folder of `new` holds at `base`.
pub fn check_version(old: &Bundle, new: &Bundle, base: &str, findings: &mut Findings) {
    let is_lower = new.version().zip(old.version()).is_some_and(|(new, old)| new.cmp_precedence(old).is_lt());
    if is_lower && old.package() == new.package() {
        let at = new.csv().map_or_else(|| Location::from(new), |csv| csv.spec().get("version").location());
        let message = format!("the version goes down from {} on `{base}` to {}", old.label(), new.label());
        findings.add(&VERSION_LOWERED, at, message).bundle(new);
    }
}

/// The finding for a change to a catalog. A stranded release among `bundles` becomes its bundle, so that an `allow`
/// entry can name its version.
pub fn report_loss(change: &Change, loss: &Loss, bundles: &[Bundle], findings: &mut Findings) {
    let (rule, newest) = match loss {
        Loss::Package => (&PACKAGE_REMOVED, None),
        Loss::Channel => (&CHANNEL_REMOVED, None),
        Loss::Upgrade(releases) => (&STRANDED, releases.last()),
    };
    let draft = findings.add(rule, &change.location, &change.message);
    if let Some(bundle) = bundles.iter().find(|bundle| newest.is_some_and(|name| bundle.name() == name)) {
        draft.bundle(bundle);
    }
}
