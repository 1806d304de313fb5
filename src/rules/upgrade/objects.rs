//! Objects that two releases share. OLM updates each in place by its kind and name, and fails where the server refuses.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use super::track::{Occurrence, Track};
use super::{UpgradeFindings, Upgrades};
use crate::finding::fix::Fix;
use crate::finding::rule::{Rule, Severity};
use crate::finding::{Draft, Finding, Findings};
use crate::k8s::Object;
use crate::k8s::change::immutable::{self, FixedField, Refusal};
use crate::olm::graph::ReleaseSet;
use crate::olm::platform::Olm;
use crate::olm::render::Origin;
use crate::olm::upgrade;
use crate::rules::csv::webhooks::check_merged;
use crate::rules::kube::field::Judge;
use crate::rules::{Check, Group};

rules! {
    #![Upgrade]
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
    UID_SET: "upgrade-uid-set", Default, Error,
        "A manifest has a `metadata.uid`, as one that was exported from a cluster does, and the object exists already.",
        "The API server gave the object a uid of its own, which is immutable, so the InstallPlan fails.",
        "remove `metadata.uid`";
    ACCOUNT_LOST: "upgrade-account-lost", Default, Error,
        "An account moves from the CSV's permissions to a manifest.",
        "The old CSV stays its only owner. OLM reports success, and the account is then deleted with that CSV.",
        "keep the account in the CSV's `permissions`; `rules: []` is enough", V0;
    SERVICE_MERGE: "upgrade-service-merge-invalid", Default, Error,
        "OLM merges a webhook's port into the Service that the last release shipped, and the result is refused.",
        "A Service named `DEPLOYMENT-service` is still there during the upgrade. With two ports, each needs a name, so \
         the CSV fails.",
        "keep shipping the Service, with a name for each port", V0;
    PORT_MANGLED: "upgrade-service-port-lost", Default, Warning,
        "A Service adds or changes one of two ports that differ only in their protocol.",
        "The update is a patch that tells ports apart by number alone. It passes, and the Service on the cluster does \
         not get the ports of the manifest.",
        "give the Service a new name, or put each protocol in a Service of its own", Depends;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

pub fn rule_for(field: FixedField) -> &'static Rule {
    match field {
        FixedField::Selector => &DEPLOYMENT_SELECTOR_CHANGED,
        FixedField::Service => &SERVICE_IMMUTABLE,
        FixedField::RoleRef => &ROLE_REF_CHANGED,
        FixedField::PriorityClass => &PRIORITY_CLASS_IMMUTABLE,
        FixedField::SecretType => &SECRET_TYPE_CHANGED,
        FixedField::Data => &IMMUTABLE_DATA_CHANGED,
        FixedField::CrdScope => &CRD_SCOPE_CHANGED,
        FixedField::CrdKind => &CRD_KIND_CHANGED,
        FixedField::CrdPreserveUnknown => &CRD_PRESERVE_UNKNOWN,
    }
}

/// `subject` names the object, and `old_side` the release or cluster that it is compared with.
pub fn report<'f>(refusal: &Refusal<'_>, subject: &str, old_side: &str, findings: &'f mut Findings) -> Draft<'f> {
    let draft =
        findings.add(rule_for(refusal.field), refusal.new, format!("{subject} {refusal}, compared with {old_side}"));
    if refusal.refused { draft } else { draft.severity(Severity::Warning) }
}

pub(super) fn check(upgrades: &Upgrades<'_>, track: &Track<'_>, verdict: &mut UpgradeFindings) {
    let has_uid = |member: &Occurrence<'_>| !member.node.at("metadata.uid").is_empty();
    if !track.varies() && !has_uid(&track.members[0]) {
        return;
    }
    let classes = track.classes(fingerprint);
    for (new, earlier) in track.upgrades(&upgrades.asked) {
        if has_uid(&new) {
            let (uid, message) =
                (new.node.at("metadata.uid"), format!("{} has a `metadata.uid`", Object::of(new.node)));
            verdict.findings.add(&UID_SET, uid, message).fix(Fix::safe("remove `metadata.uid`").remove(uid));
            verdict.block(upgrades, track.edges_from(earlier.clone(), new.release), new.release);
        }
        // Each fault, as the newest release that meets it shows it, with all that do.
        let mut found: Vec<(Finding, ReleaseSet)> = Vec::new();
        for old in classes.distinct(&earlier).filter(|&old| !classes.of(old).contains(new.release)) {
            for finding in check_update(track.olm, (track.at(old), &upgrades.label(old)), new).list {
                let is_same = |known: &Finding| {
                    (known.rule, known.severity, &known.location) == (finding.rule, finding.severity, &finding.location)
                };
                match found.iter_mut().find(|(known, _)| is_same(known)) {
                    Some((_, sources)) => sources.union_with(classes.of(old)),
                    None => found.push((finding, classes.of(old).clone())),
                }
            }
        }
        for (finding, mut sources) in found {
            if verdict.findings.list.push_mut(finding).severity == Severity::Error {
                sources.intersect_with(&earlier);
                verdict.block(upgrades, track.edges_from(sources, new.release), new.release);
            }
        }
    }
}

/// Equal for two releases' forms of an object that [`check_update`] cannot tell apart.
fn fingerprint(member: Occurrence<'_>) -> u64 {
    let mut state = FixedState::default().build_hasher();
    let created = member.created;
    (immutable::fingerprint(created.kind(), member.node), created.lifetime as u8, created.origin as u8)
        .hash(&mut state);
    if created.kind() == "Service" {
        [member.node, *created.object()].iter().for_each(|service| service.at("spec.ports").hash_content(&mut state));
    }
    state.finish()
}

fn check_update(olm: Olm, (old, label): (Occurrence<'_>, &str), new: Occurrence<'_>) -> Findings {
    let mut findings = Findings::default();
    let (existing, first) = (Object::of(old.node), new.created.shipped().unwrap_or(new.created));
    let subject = first.object().to_string();
    for refusal in upgrade::refusals(olm, existing, first) {
        report(&refusal, &subject, label, &mut findings).related(refusal.old, format!("as {label} has it"));
    }
    if upgrade::keeps_only_its_old_owner(olm, old.created, new.created) {
        let message = format!("{subject} is deleted with the CSV of {label}, whose permissions made it");
        findings.add(&ACCOUNT_LOST, first, message).related(old.created, format!("{label} names it here"));
    }
    if first.kind() == "Service" && first.origin == Origin::Manifest {
        for port in upgrade::mangled_ports(old.created.object(), first.object()) {
            let message = format!(
                "{subject} changes its ports numbered {}, which an update from {label} cannot do",
                port.get("port")
            );
            findings
                .add(&PORT_MANGLED, port, message)
                .related(existing.at("spec.ports"), format!("as {label} has them"));
        }
    } else if let Some(merged) =
        upgrade::merged(olm, existing, first).filter(|_| first.kind() == "Service" && old.created.shipped().is_some())
    {
        let subject = format_args!("{subject} of {label}, once OLM has added the webhooks' port");
        check_merged(
            &mut Judge { subject: &subject, findings: &mut findings },
            &SERVICE_MERGE,
            existing,
            Object::of(merged.root()),
        );
        // What is wrong is written in the old release, but only the new one can be edited.
        for finding in &mut findings.list {
            let evidence = std::mem::replace(&mut finding.location, first.into());
            finding.related.push((evidence, format!("as {label} has it")));
        }
    }
    findings
}
