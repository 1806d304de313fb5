//! What leaves the bundle, and what an upgrade writes over.

use std::collections::BTreeSet;

use super::crd::CRD_RENAMED;
use super::track::outlives_its_release;
use super::{Step, some_of};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::olm::{Bundle, Csv};
use crate::rules::{Check, Group};

rules! {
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

pub(super) fn check_step(step: Step<'_>, findings: &mut Findings) {
    let Some((old, new)) = step.old.csv().zip(step.new.csv()) else { return };
    let shipped: BTreeSet<(&str, &str)> = step.new.objects().map(|object| (object.kind(), object.name())).collect();
    let gone = step.old.objects().filter(|it| it.as_csv().is_none() && !shipped.contains(&(it.kind(), it.name())));
    let (crds, others): (Vec<Object<'_>>, Vec<Object<'_>>) = gone.partition(|object| object.as_crd().is_some());
    crds.into_iter().for_each(|crd| check_crd(step, crd, new, findings));
    if let Some(&first) = others.first() {
        let message = format!("the bundle no longer ships {}", some_of(others.iter().map(Object::to_string)));
        let draft = step.before(findings.add(&OBJECT_REMOVED, *new, message), first, "ships this");
        let staying = some_of(others.iter().filter(|it| outlives_its_release(it.kind())).map(Object::to_string));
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

fn is_placeholder(object: Object<'_>) -> bool {
    matches!(object.kind(), "ConfigMap" | "Secret")
        && ["data", "stringData", "binaryData"].iter().all(|key| object.get(key).is_empty())
        // The cluster's own controllers fill these again.
        && object.get("type").str() != "kubernetes.io/service-account-token"
        && !object.labels().entries().chain(object.annotations().entries()).any(|(key, _)| key.contains("inject"))
}

fn check_crd(step: Step<'_>, gone: Object<'_>, csv: Csv<'_>, findings: &mut Findings) {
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
    let services = csv.spec().at("apiservicedefinitions.owned").items();
    of_crds.chain(services.map(|api| ["group", "version", "kind"].map(|key| api.get(key).str()))).collect()
}

fn check_apis(step: Step<'_>, old: Csv<'_>, new: Csv<'_>, findings: &mut Findings) {
    let (before, after) = (provided(step.old, old), provided(step.new, new));
    let dropped =
        some_of(before.difference(&after).map(|[group, version, kind]| format!("`{group}/{version}` {kind}")));
    if !dropped.is_empty() {
        let draft =
            findings.add(&OWNED_API_DROPPED, new.owned_crds(), format!("the bundle no longer provides {dropped}"));
        step.before(draft, old.owned_crds(), "provides more");
    }
}

fn check_deployments<'a>(step: Step<'_>, old: Csv<'a>, new: Csv<'a>, findings: &mut Findings) {
    let only_in = |csv: Csv<'a>, other: Csv<'a>| {
        csv.deployments().filter(move |own| other.deployments().all(|theirs| theirs.name() != own.name()))
    };
    for (before, after) in only_in(old, new).zip(only_in(new, old)) {
        let message = format!("Deployment `{}` takes the place of `{}`", after.name(), before.name());
        step.before(findings.add(&DEPLOYMENT_RENAMED, after.0.get("name"), message), before.0.get("name"), "runs this");
    }
}
