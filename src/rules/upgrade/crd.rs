//! A CRD's names, served versions and conversion across releases.

use foldhash::HashMap;

use super::track::Track;
use super::{Step, Upgrades, Verdict};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Crd;
use crate::k8s::change::schema::{self, Kind};
use crate::olm::Bundle;
use crate::rules::{Check, Group};
use crate::yaml::Node;

rules! {
    CRD_RENAMED: "upgrade-crd-renamed", Default, Error,
        "A new CRD takes over the kind, or another name, of one that an earlier release installed.",
        "OLM never deletes a CRD. In the same group the new one is never established, and the CSV stays `Pending`. \
         In another group it is a warning: the upgrade passes, and users' objects stay behind in the old CRD.",
        "keep the old CRD's name, or give the new one a kind and names of its own and ship both while objects are copied";
    STORAGE_VERSION_CHANGED: "upgrade-storage-version-changed", Default, Note,
        "A CRD's storage version moves.",
        "Existing objects keep their old encoding, and clusters record both versions as stored until they are migrated.",
        "keep the old version listed until it is migrated, by the operator or with `olmkit migrate`";
    SERVED_VERSION_DROPPED: "upgrade-served-version-dropped", Default, Warning,
        "A version that was served is removed or no longer served.",
        "Its clients, and manifests that users keep, get 404. It is a note if the version was marked deprecated.",
        "serve it with `deprecated: true` for a release first";
    CONVERSION_REMOVED: "upgrade-conversion-removed", Default, Warning,
        "A CRD loses its conversion webhook while its versions still differ.",
        "From then on only `apiVersion` is rewritten, and the fields that the other version lacks are pruned.",
        "keep the webhook until one version is left";
    CONVERSION_NOT_IN_CRD: "upgrade-conversion-not-in-crd", Default, Warning,
        "Only the CSV declares a CRD's conversion webhook.",
        "The upgrade resets the CRD's strategy to `None` until the new CSV is installed. Meanwhile objects are \
         converted wrongly, and one that fails the new schema stops the upgrade.",
        "set `spec.conversion.strategy: Webhook` in the CRD too";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// A name that only one CRD of a group can have. Kinds and resource names do not compete with each other.
#[derive(PartialEq, Eq, Hash)]
struct Claim<'a> {
    group: &'a str,
    is_kind: bool,
    name: String,
}

fn claims(crd: Crd<'_>) -> Vec<(Claim<'_>, Node<'_>)> {
    let names = crd.at("spec.names");
    let kind = names.get("kind");
    let or = |key: &str, default: String| match names.get(key) {
        node if node.is_empty() => (default, kind),
        node => (node.str().to_owned(), node),
    };
    let kinds = [or("kind", String::new()), or("listKind", format!("{}List", kind.str()))];
    let resources = [or("plural", String::new()), or("singular", kind.str().to_lowercase())];
    let short = names.get("shortNames").items().map(|node| (node.str().to_owned(), node));
    let all =
        kinds.into_iter().map(|name| (true, name)).chain(resources.into_iter().chain(short).map(|name| (false, name)));
    all.map(|(is_kind, (name, node))| (Claim { group: crd.api_group(), is_kind, name }, node)).collect()
}

/// A CRD that arrives while a CRD that the release no longer ships still holds one of its names.
pub(super) fn check_names(upgrades: &Upgrades<'_>, tracks: &[Track<'_>], verdict: &mut Verdict) {
    let tracks = || tracks.iter().filter(|track| track.is_crd());
    let mut holders: HashMap<Claim<'_>, Vec<(&Track<'_>, usize, Node<'_>)>> = HashMap::default();
    for track in tracks() {
        // A CRD is left behind as the last release before a gap shipped it.
        for member in track.members.iter().filter(|member| !track.shipped.contains(member.release + 1)) {
            for (claim, node) in member.crd().map(claims).unwrap_or_default() {
                holders.entry(claim).or_default().push((track, member.release, node));
            }
        }
    }
    for track in tracks() {
        for member in track.members.iter().filter(|member| upgrades.asked.contains(member.release)) {
            let arriving = upgrades.edges.predecessors(member.release);
            let Some(crd) = member.crd().filter(|_| !arriving.is_subset(&track.shipped)) else { continue };
            let clash = claims(crd).into_iter().find_map(|(claim, place)| {
                let others =
                    holders.get(&claim)?.iter().rev().filter(|(old, ..)| !old.shipped.contains(member.release));
                let stuck = others.map(|&(old, release, node)| {
                    let mut from = &old.shipped | old.left_behind();
                    from.intersect_with(arriving);
                    from.difference_with(&track.shipped);
                    (old.name, release, node, from)
                });
                Some((stuck.into_iter().find(|(.., from)| !from.is_clear())?, claim, place))
            });
            let Some(((old, release, node, from), claim, place)) = clash else { continue };
            let (what, label) = (if claim.is_kind { "kind" } else { "name" }, upgrades.label(release));
            let message =
                format!("{} takes the {what} `{}`, which CRD `{old}` from {label} still holds", *crd, claim.name);
            verdict
                .findings
                .add(&CRD_RENAMED, place, message)
                .related(node, format!("{label} installed this, and OLM never deletes it"))
                .note("the new CRD is never established, and the CSV stays `Pending`");
            verdict.block(upgrades, from, member.release);
        }
    }
}

pub(super) fn check_step(step: Step<'_>, findings: &mut Findings) {
    let olds: HashMap<&str, Crd<'_>> = step.old.crds().map(|crd| (crd.name(), crd)).collect();
    for (old, new) in step.new.crds().filter_map(|new| Some((*olds.get(new.name())?, new))) {
        check_versions(step, old, new, findings);
        check_conversion(step, old, new, findings);
    }
}

fn check_versions(step: Step<'_>, old: Crd<'_>, new: Crd<'_>, findings: &mut Findings) {
    if let Some((before, after)) = old.storage_version().zip(new.storage_version())
        && before.name != after.name
    {
        let message = format!("{} moves storage from `{}` to `{}`", *new, before.name.str(), after.name.str());
        step.before(findings.add(&STORAGE_VERSION_CHANGED, after.name, message), before.name, "stores this version");
    }
    for before in old.versions().filter(|version| version.served) {
        let after = new.find_version(before.name.str());
        if after.is_none_or(|after| !after.served) {
            let place = after.map_or(new.at("spec.versions"), |after| after.node.get("served"));
            let message = format!("{} no longer serves `{}`", *new, before.name.str());
            let was_announced = before.node.get("deprecated").is_true();
            step.before(findings.add(&SERVED_VERSION_DROPPED, place, message), before.name, "serves it")
                .severity(if was_announced { Severity::Note } else { Severity::Warning });
        }
    }
}

/// Where the bundle's CSV declares a conversion webhook for `crd`.
fn declared_conversion<'a>(bundle: &'a Bundle, crd: Crd<'_>) -> Option<Node<'a>> {
    let webhooks = bundle.csv()?.webhooks().items().filter(|hook| hook.get("type").str() == "ConversionWebhook");
    webhooks.flat_map(|hook| hook.get("conversionCRDs").items()).find(|name| name.str() == crd.name())
}

fn check_conversion(step: Step<'_>, old: Crd<'_>, new: Crd<'_>, findings: &mut Findings) {
    if new.has_conversion_webhook() || new.versions().nth(1).is_none() {
        return;
    }
    let in_old_crd = old.has_conversion_webhook().then(|| old.at("spec.conversion.strategy"));
    let before = in_old_crd.or_else(|| declared_conversion(step.old, old));
    let place = new.at("spec.conversion.strategy");
    if let Some(declared) = declared_conversion(step.new, new) {
        let message = format!("{} does not declare the conversion webhook that the CSV gives it", *new);
        findings.add(&CONVERSION_NOT_IN_CRD, place, message).related(declared, "the CSV declares it here");
    } else if let Some((before, storage)) = before.zip(new.storage_version()) {
        let stored_before = old.storage_version().map(|version| version.name);
        let mut in_use = new.versions().filter(|it| !it.storage && (it.served || Some(it.name) == stored_before));
        let differs = |other: Node<'_>| {
            schema::compare(other, storage.schema).iter().any(|change| change.kind != Kind::DescriptionChanged)
        };
        if let Some(other) = in_use.find(|version| differs(version.schema)) {
            let (other, storage) = (other.name.str(), storage.name.str());
            let message = format!("{} loses its conversion webhook while `{other}` and `{storage}` differ", *new);
            step.before(findings.add(&CONVERSION_REMOVED, place, message), before, "converts by webhook");
        }
    }
}
