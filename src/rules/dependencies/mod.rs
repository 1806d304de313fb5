//! A bundle's dependencies, against the catalogs that are at hand.

mod catalog;
mod provider;

use std::sync::Arc;

use foldhash::HashSet;

pub use catalog::{check_catalog, offers_of_catalog};

use super::bundle::requirements::DEPENDENCY;
use super::upgrade::csv::DEPENDENCY_ADDED;
use super::{Check, Group};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::served;
use crate::olm::platform::Platforms;
use crate::olm::requirements::api_version;
use crate::olm::resolve::{Condition, Dependency, Index, Offer, Pick, Resolution};
use crate::text::quoted_list;

rules! {
    #![V0, Depends]
    OUT_OF_RANGE: "dependencies-out-of-range", Default, Error,
        "The catalog has a required package, but no version of it in the required range.",
        "The Subscription reports ResolutionFailed, and nothing is installed.",
        "correct the range, or publish a version that is in it";
    NOT_OFFERED: "dependencies-not-offered", Default, Error,
        "Each bundle that meets a dependency is skipped, or off its channel's chain of `replaces`.",
        "OLM never picks such a bundle, so the Subscription reports ResolutionFailed.",
        "widen the dependency to take in a release that its channel still offers";
    CONFLICT: "dependencies-conflict", Default, Error,
        "No set of bundles meets the dependencies together.",
        "OLM installs one bundle of each package and one provider of each API in a namespace. The Subscription \
         reports ResolutionFailed.",
        "ship no CRD that a dependency ships, and require versions that go together";
    INSTALL_MODE: "dependencies-install-mode", Default, Error,
        "The bundle that OLM picks for a dependency lacks an install mode that this one supports.",
        "The resolver does not look at modes. It installs both under one OperatorGroup, where the provider fails and \
         this CSV waits for it. That is a warning if the usual mode works, or if another package would.",
        "support only the modes that the provider supports, or require a provider that has them";
    CRD_MISMATCH: "dependencies-crd-mismatch", Default, Error,
        "A required CRD has another name in its provider, or is not served at the required version.",
        "The resolver goes by group, version and kind and is content, but the CSV waits for that name and version for ever.",
        "use the name of the provider's CRD, and a version that it serves";
    DEPLOYMENT_CLASH: "dependencies-deployment-clash", Default, Error,
        "The bundle and one that it depends on each have a Deployment of one name.",
        "Both are installed in one namespace, where each CSV keeps writing over the other's Deployment.",
        "put the package's name in the Deployment's";
    UPGRADE_WITHHELD: "dependencies-upgrade-withheld", Default, Warning,
        "The release needs a version of its provider that is not ahead in the channel that the last release brought in.",
        "OLM keeps the provider in its channel, so it withholds the upgrade and reports AtLatestKnown.",
        "publish the required version in that channel too, or tell users to switch the provider's channel", Upgrade;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// Resolves the dependencies of `offers`. What `findings` could only warn of without a catalog is taken out.
pub fn check<'a>(index: &Index<'a>, offers: impl Iterator<Item = &'a Offer>, findings: &mut Findings) {
    let (mut found, mut judged, mut decided) = (Findings::default(), HashSet::default(), HashSet::default());
    for offer in offers.filter(|offer| !offer.dependencies.is_empty()) {
        let start = found.list.len();
        check_offer(index, offer, &mut found);
        found.list[start..].iter_mut().for_each(|finding| finding.bundle = offer.dir.as_ref().map(Arc::clone));
        judged.extend(offer.dependencies.iter().map(|it| &it.at));
        decided.extend(offer.dependencies.iter().filter(|it| index.decides(&it.condition)).map(|it| &it.at));
    }
    findings.list.retain(|finding| !(*finding.rule == DEPENDENCY && judged.contains(&finding.location)));
    for added in findings.list.iter_mut().filter(|it| *it.rule == DEPENDENCY_ADDED && decided.contains(&it.location)) {
        added.claim.holds = added.claim.holds - Platforms::V0;
    }
    findings.append(found);
}

/// Whether a run, with a catalog or without one, can tell that an `allow` entry for this rule is no longer needed.
pub fn was_tried(rule: &Rule, is_resolved: bool) -> bool {
    if is_resolved { ![&DEPENDENCY, &DEPENDENCY_ADDED].contains(&rule) } else { !RULES.contains(&rule) }
}

fn check_offer<'a>(index: &Index<'a>, offer: &'a Offer, findings: &mut Findings) {
    let mut is_hopeless = false;
    for dependency in offer.dependencies.iter().filter(|it| is_for_others(offer, &it.condition)) {
        is_hopeless |= check_alone(index, offer, dependency, findings);
    }
    // Another rule refuses a bundle that needs another version of its own package.
    let needs_itself = |it: &Dependency| is_own_package(offer, &it.condition) && !it.condition.is_met_by(offer);
    if is_hopeless || offer.dependencies.iter().any(needs_itself) {
        return;
    }
    match index.resolve(offer, &offer.dependencies) {
        Resolution::Found(picks) => provider::check(index, offer, &picks, findings),
        Resolution::Impossible => report_conflict(index, offer, findings),
        Resolution::Unknown => {
            findings.not_checked(format!("the dependencies of {offer}"), "there are too many combinations to try");
        }
    }
}

fn is_own_package(offer: &Offer, condition: &Condition) -> bool {
    matches!(condition, Condition::Package { name, .. } if *name == offer.package)
}

/// Whether another bundle is needed, and could exist.
fn is_for_others(offer: &Offer, condition: &Condition) -> bool {
    let is_built_in = matches!(condition, Condition::Api { group, version, kind } if served::is_stable(&api_version(group, version), kind));
    !(is_built_in || is_own_package(offer, condition) || condition.is_met_by(offer))
}

/// Returns whether this dependency by itself cannot be met.
fn check_alone(index: &Index<'_>, offer: &Offer, dependency: &Dependency, findings: &mut Findings) -> bool {
    let Dependency { condition, at, .. } = dependency;
    let message = |why: &str| format!("{} requires {condition}, {why}", subject(offer));
    if !index.decides(condition) {
        let draft = findings.add(&DEPENDENCY, at, message("which no catalog at hand provides"));
        if let Condition::Api { group, kind, .. } = condition
            && let Some(near) = index.of_kind(group, kind).first()
        {
            draft.related(&near.at, format!("{near} has that kind at another version"));
        }
        return false;
    }
    let matching = index.matching(condition);
    match (matching.clone().next(), condition) {
        (None, Condition::Package { name, .. }) => {
            let known = || index.of_package(name).iter().filter_map(|it| it.version.as_ref());
            let has = match (known().min(), known().max()) {
                (Some(oldest), Some(newest)) if oldest != newest => format!("the versions from {oldest} to {newest}"),
                (_, newest) => format!("only {}", quoted_list(newest)),
            };
            findings
                .add(&OUT_OF_RANGE, at, message("but no version of it is in that range"))
                .note(format!("the catalog has {has}"));
        }
        (Some(first), _) if !matching.clone().any(Offer::is_offered) => {
            findings
                .add(&NOT_OFFERED, at, message("but no channel offers a bundle that meets that"))
                .related(&first.at, format!("{first} meets it, but is skipped or off the chain of `replaces`"));
        }
        _ => return false,
    }
    true
}

/// Blames the first dependency that cannot be met beside those before it.
fn report_conflict<'a>(index: &Index<'a>, offer: &'a Offer, findings: &mut Findings) {
    let is_impossible =
        |&last: &usize| matches!(index.resolve(offer, &offer.dependencies[..=last]), Resolution::Impossible);
    let Some(Dependency { condition, at, .. }) =
        (0..offer.dependencies.len()).find(is_impossible).map(|it| &offer.dependencies[it])
    else {
        return;
    };
    let Some(preferred) = index.matching(condition).find(|it| it.is_offered()) else { return };
    let why = match offer.shared_api(preferred) {
        _ if preferred.package == offer.package => "which only other releases of its own package provide".to_owned(),
        Some(api) => format!("but both it and {preferred} provide {api}"),
        None => format!("but {preferred} and its own dependencies cannot be installed beside the rest"),
    };
    let message = format!("{} requires {condition}, {why}", subject(offer));
    findings.add(&CONFLICT, at, message).related(&preferred.at, "this is OLM's first choice, and no other fits");
}

/// As messages name the bundle. One in a folder is not named, so that the findings of its releases fold into one.
fn subject(offer: &Offer) -> String {
    if offer.dir.is_some() { "the bundle".to_owned() } else { offer.to_string() }
}

/// The root's own dependency that brought a pick in, perhaps by way of others.
fn origin<'a>(picks: &[Pick<'a>], pick: Pick<'a>) -> &'a Dependency {
    let parent = |child: &Pick<'a>| picks.iter().copied().find(|it| std::ptr::eq(it.offer, child.wanted_by));
    std::iter::successors(Some(pick), parent).last().unwrap_or(pick).dependency
}
