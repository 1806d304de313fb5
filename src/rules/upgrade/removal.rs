//! What leaves the bundle, and what an upgrade writes over.

use std::collections::BTreeSet;

use super::crd::CRD_RENAMED;
use super::{UpgradeStep, some_of};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Lifetime};
use crate::olm::upgrade;
use crate::olm::{Bundle, Csv};
use crate::rules::needs::secrets::is_filled_by_cluster;
use crate::rules::{Check, Group};

rules! {
    #![V0, Upgrade]
    CRD_REMOVED: "upgrade-crd-removed", Default, Warning,
        "A CRD leaves the bundle.",
        "OLM v0 keeps it on the cluster, where nothing reconciles its objects. OLM v1 deletes it with its objects.",
        "keep shipping it until users have moved their objects";
    OWNED_API_DROPPED: "upgrade-owned-api-dropped", Default, Note,
        "The bundle no longer provides an API version.",
        "Where another operator in the namespace requires it, OLM withholds the upgrade without a message.",
        "keep the version listed in its CRD, served or not, while other operators require it";
    OBJECT_REMOVED: "upgrade-object-removed", Default, Note,
        "An object leaves the bundle.",
        "Most namespaced objects go with the old CSV. RBAC manifests, ServiceAccounts and cluster-scoped objects stay.",
        "have the operator delete what stays, or tell users to";
    CONFIG_DELETED: "upgrade-config-deleted", Default, Warning,
        "A ConfigMap or a Secret leaves the bundle.",
        "OLM deletes it with the old release, and the settings that users made in it are lost.",
        "keep shipping it, or have the operator copy what it needs and say so in the release notes", Both;
    DEPLOYMENT_RENAMED: "upgrade-deployment-renamed", Default, Note,
        "A Deployment leaves the CSV and another comes.",
        "OLM runs both until the new one is ready, so two operators may act at once.",
        "keep the same leader-election lock in both";
    CONFIG_OVERWRITTEN: "upgrade-config-overwritten", Default, Note,
        "An empty ConfigMap or Secret, which must be filled at run time, is shipped again.",
        "The upgrade patches it back to the manifest, and what was put in it is lost.",
        "let the operator create it";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

pub(super) fn check_step(step: UpgradeStep<'_>, findings: &mut Findings) {
    let Some((old, new)) = step.old.csv().zip(step.new.csv()) else { return };
    let mut others: Vec<&Created> = Vec::new();
    for gone in upgrade::dropped(step.old.rendered(Olm::V0), step.new.rendered(Olm::V0)) {
        let Some(gone) = gone.shipped().filter(|gone| !gone.has_generated_name) else { continue };
        if gone.object().as_crd().is_some() {
            check_crd(step, gone.object(), new, findings);
        } else if holds_settings(step, gone.object()) {
            let message = format!("the upgrade deletes {gone}, with whatever users have put in it");
            step.before(findings.add(&CONFIG_DELETED, *new, message), gone, "ships it");
        } else {
            others.push(gone);
        }
    }
    if let Some(&first) = others.first() {
        let message = format!("the bundle no longer ships {}", some_of(others.iter().map(ToString::to_string)));
        let draft = step.before(findings.add(&OBJECT_REMOVED, *new, message), first, "ships this");
        let staying = some_of(others.iter().filter(|it| it.lifetime == Lifetime::Lasting).map(ToString::to_string));
        if !staying.is_empty() {
            draft.note(format!("OLM leaves {staying} on the cluster"));
        }
    }
    check_apis(step, old, new, findings);
    check_deployments(step, old, new, findings);
    for object in step.new.objects().filter(|&object| is_placeholder(object)) {
        if let Some(before) = step.old.find(object.kind(), object.name()) {
            let message = format!("{object} is shipped empty again, which wipes what was put in it");
            step.before(findings.add(&CONFIG_OVERWRITTEN, object, message), before, "creates it");
        }
    }
}

/// Whether users may have edited it. One whose name ends in a hash of its content has a successor.
fn holds_settings(step: UpgradeStep<'_>, gone: Object<'_>) -> bool {
    let has_successor =
        step.new.of_kind(gone.kind()).any(|new| unhashed(gone).is_some_and(|stem| unhashed(new) == Some(stem)));
    matches!(gone.kind(), "ConfigMap" | "Secret")
        && !gone.get("immutable").is_true()
        && !has_successor
        && !is_filled_by_cluster(gone)
}

/// The name less the ten characters that kustomize appends.
fn unhashed(object: Object<'_>) -> Option<&str> {
    object.name().rsplit_once('-').filter(|(_, hash)| hash.len() == 10).map(|(stem, _)| stem)
}

fn is_placeholder(object: Object<'_>) -> bool {
    matches!(object.kind(), "ConfigMap" | "Secret")
        && ["data", "stringData", "binaryData"].iter().all(|key| object.get(key).is_empty())
        && !is_filled_by_cluster(object)
}

fn check_crd(step: UpgradeStep<'_>, gone: Object<'_>, csv: Csv<'_>, findings: &mut Findings) {
    let Some(old) = gone.as_crd() else { return };
    let mut arrived = step.new.crds().filter(|new| step.old.find(new.kind(), new.name()).is_none());
    match arrived.find(|new| new.api_kind() == old.api_kind()) {
        // Within one group the names clash, which is reported as an error.
        Some(new) if new.api_group() == old.api_group() => {}
        Some(new) => {
            let message = format!("{gone} becomes `{}`, and existing objects stay in the old one", new.name());
            step.before(findings.add(&CRD_RENAMED, *new, message), gone, "ships this").severity(Severity::Warning);
        }
        None => {
            let message = format!("the bundle no longer ships {gone}");
            step.before(findings.add(&CRD_REMOVED, csv.owned_crds(), message), gone, "ships it");
        }
    }
}

/// Group, version and kind of every version of every CRD, served or not, and of each owned APIService.
fn provided<'a>(bundle: &'a Bundle, csv: Csv<'a>) -> BTreeSet<[&'a str; 3]> {
    let of_crds =
        bundle.crds().flat_map(|crd| crd.versions().map(move |it| [crd.api_group(), it.name.str(), crd.api_kind()]));
    let services = csv.owned_api_services().items();
    of_crds.chain(services.map(|api| ["group", "version", "kind"].map(|key| api.get(key).str()))).collect()
}

fn check_apis(step: UpgradeStep<'_>, old: Csv<'_>, new: Csv<'_>, findings: &mut Findings) {
    let (before, after) = (provided(step.old, old), provided(step.new, new));
    let dropped =
        some_of(before.difference(&after).map(|[group, version, kind]| format!("`{group}/{version}` {kind}")));
    if !dropped.is_empty() {
        let draft =
            findings.add(&OWNED_API_DROPPED, new.owned_crds(), format!("the bundle no longer provides {dropped}"));
        step.before(draft, old.owned_crds(), "provides more");
    }
}

fn check_deployments<'a>(step: UpgradeStep<'_>, old: Csv<'a>, new: Csv<'a>, findings: &mut Findings) {
    let only_in = |csv: Csv<'a>, other: Csv<'a>| {
        csv.deployments().filter(move |own| other.deployments().all(|theirs| theirs.name() != own.name()))
    };
    for (before, after) in only_in(old, new).zip(only_in(new, old)) {
        let message = format!("Deployment `{}` takes the place of `{}`", after.name(), before.name());
        step.before(findings.add(&DEPLOYMENT_RENAMED, after.0.get("name"), message), before.0.get("name"), "runs this");
    }
}
