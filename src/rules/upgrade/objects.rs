//! Immutable fields. OLM updates an object in place by its kind and name, and fails where the server refuses.

use super::track::Track;
use super::{Upgrades, Verdict};
use crate::finding::rule::{Rule, Severity};
use crate::finding::{Draft, Findings};
use crate::k8s::change::immutable::{self, Field, Refusal};
use crate::k8s::{Deployment, Object};
use crate::olm::graph::Releases;
use crate::rules::{Check, Group};

rules! {
    DEPLOYMENT_SELECTOR_CHANGED: "upgrade-deployment-selector-changed", Default, Error,
        "A Deployment keeps its name and changes its selector.",
        "The selector is immutable. The new CSV cycles through `Failed` while the old pods run on.",
        "restore the selector, or give the Deployment a new name";
    SERVICE_IMMUTABLE: "upgrade-service-immutable", Default, Error,
        "A Service changes its cluster IP, primary IP family, load balancer class or health check port.",
        "The API server refuses the change and the InstallPlan fails. Merely leaving out `clusterIP: None` is a \
         warning: the upgrade passes, and the Service stays headless, unlike on a fresh install.",
        "restore the field, or give the Service a new name";
    ROLE_REF_CHANGED: "upgrade-role-ref-changed", Default, Error,
        "A binding manifest keeps its name and changes its `roleRef`.",
        "The field is immutable, so the InstallPlan fails. A binding stays on the cluster after it leaves the bundle.",
        "give the binding a new name";
    PRIORITY_CLASS_IMMUTABLE: "upgrade-priority-class-immutable", Default, Error,
        "A PriorityClass changes its `value` or `preemptionPolicy`.",
        "Both are immutable, so the InstallPlan fails.",
        "give the PriorityClass a new name";
    SECRET_TYPE_CHANGED: "upgrade-secret-type-changed", Default, Error,
        "A Secret keeps its name and changes its `type`.",
        "The type is immutable, so the InstallPlan fails.",
        "give the Secret a new name";
    IMMUTABLE_DATA_CHANGED: "upgrade-immutable-data-changed", Default, Error,
        "A ConfigMap or Secret that was `immutable` changes its data or loses that flag.",
        "The API server refuses the change, so the InstallPlan fails.",
        "put a version in its name, so that new data makes a new object";
    CRD_SCOPE_CHANGED: "upgrade-crd-scope-changed", Default, Error,
        "A CRD changes between `Namespaced` and `Cluster`.",
        "The scope of an established CRD is immutable, so the InstallPlan fails.",
        "restore the scope, and ship a new CRD with the other one";
    CRD_KIND_CHANGED: "upgrade-crd-kind-changed", Default, Error,
        "A CRD keeps its name and changes its kind.",
        "The kind of an established CRD is immutable, so the InstallPlan fails.",
        "restore the kind, and ship a new CRD with the other one";
    CRD_PRESERVE_UNKNOWN: "upgrade-crd-preserve-unknown", Default, Error,
        "A CRD turns `spec.preserveUnknownFields` on.",
        "The API server lets the field stay true, but never become so, and the InstallPlan fails.",
        "use `x-kubernetes-preserve-unknown-fields` in the schema instead";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

pub fn rule_for(field: Field) -> &'static Rule {
    match field {
        Field::Selector => &DEPLOYMENT_SELECTOR_CHANGED,
        Field::Service => &SERVICE_IMMUTABLE,
        Field::RoleRef => &ROLE_REF_CHANGED,
        Field::PriorityClass => &PRIORITY_CLASS_IMMUTABLE,
        Field::SecretType => &SECRET_TYPE_CHANGED,
        Field::Data => &IMMUTABLE_DATA_CHANGED,
        Field::CrdScope => &CRD_SCOPE_CHANGED,
        Field::CrdKind => &CRD_KIND_CHANGED,
        Field::CrdPreserveUnknown => &CRD_PRESERVE_UNKNOWN,
    }
}

/// `subject` names the object, and `old_side` the release or cluster that it is compared with.
pub fn report<'f>(refusal: &Refusal<'_>, subject: &str, old_side: &str, findings: &'f mut Findings) -> Draft<'f> {
    let draft =
        findings.add(rule_for(refusal.field), refusal.new, format!("{subject} {refusal}, compared with {old_side}"));
    if refusal.refused { draft } else { draft.severity(Severity::Warning) }
}

pub(super) fn check(upgrades: &Upgrades<'_>, track: &Track<'_>, verdict: &mut Verdict) {
    let classes = track.classes(|member| immutable::fingerprint(track.kind, member.node));
    for (new, earlier) in track.upgrades(&upgrades.asked) {
        // Each refusal, with the newest release that meets it and all that do.
        let mut found: Vec<(Refusal<'_>, usize, Releases)> = Vec::new();
        for old in classes.distinct(&earlier).filter(|&old| !classes.of(old).contains(new.release)) {
            let refusals = match track.kind {
                "Deployment" => {
                    Vec::from_iter(immutable::selector(Deployment(track.at(old).node), Deployment(new.node)))
                }
                _ => immutable::changes(Object::of(track.at(old).node), Object::of(new.node)),
            };
            for refusal in refusals {
                let is_same =
                    |known: &Refusal<'_>| (known.pointer, known.refused) == (refusal.pointer, refusal.refused);
                match found.iter_mut().find(|(known, ..)| is_same(known)) {
                    Some((.., sources)) => sources.union_with(classes.of(old)),
                    None => found.push((refusal, old, classes.of(old).clone())),
                }
            }
        }
        for (refusal, old, mut sources) in found {
            let subject = format!("{} `{}`", if track.is_crd() { "CRD" } else { track.kind }, track.name);
            let label = upgrades.label(old);
            report(&refusal, &subject, &label, &mut verdict.findings)
                .related(refusal.old, format!("as {label} has it"));
            if refusal.refused {
                sources.intersect_with(&earlier);
                verdict.block(upgrades, track.edges_from(sources, new.release), new.release);
            }
        }
    }
}
