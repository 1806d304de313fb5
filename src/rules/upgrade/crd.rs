//! A CRD's names, served versions and conversion across releases.

use foldhash::HashMap;

use super::UpgradeStep;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Crd;
use crate::k8s::change::schema::{self, Kind};
use crate::olm::Bundle;
use crate::rules::{Check, Group};
use crate::yaml::Node;

rules! {
    #![Upgrade]
    CRD_RENAMED: "upgrade-crd-renamed", Default, Error,
        "A new CRD takes over the kind, or another name, of one that an earlier release installed.",
        "OLM never deletes a CRD. In the same group the new one is never established, and the CSV stays `Pending`. \
         In another group it is a warning: the upgrade passes, and users' objects stay behind in the old CRD.",
        "keep the old CRD's name, or give the new one a kind and names of its own and ship both while objects are copied", V0;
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
        "keep the webhook until one version is left", Depends;
    CONVERSION_NOT_IN_CRD: "upgrade-conversion-not-in-crd", Default, Warning,
        "Only the CSV declares a CRD's conversion webhook.",
        "The upgrade resets the CRD's strategy to `None` until the new CSV is installed. Meanwhile objects are \
         converted wrongly, and one that fails the new schema stops the upgrade.",
        "set `spec.conversion.strategy: Webhook` in the CRD too", V0, Depends;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

pub(super) fn check_step(step: UpgradeStep<'_>, findings: &mut Findings) {
    let olds: HashMap<&str, Crd<'_>> = step.old.crds().map(|crd| (crd.name(), crd)).collect();
    for (old, new) in step.new.crds().filter_map(|new| Some((*olds.get(new.name())?, new))) {
        check_versions(step, old, new, findings);
        check_conversion(step, old, new, findings);
    }
}

fn check_versions(step: UpgradeStep<'_>, old: Crd<'_>, new: Crd<'_>, findings: &mut Findings) {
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
    Some(bundle.csv()?.conversion_of(crd.name())?.1)
}

fn check_conversion(step: UpgradeStep<'_>, old: Crd<'_>, new: Crd<'_>, findings: &mut Findings) {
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
