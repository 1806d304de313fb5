//! The upgrade step, with the cluster's objects as the old side.

use super::existing::is_converted;
use super::facts::{Address, ClusterFacts};
use super::referenced::goes_with_installed;
use crate::finding::rule::{Rule, Severity};
use crate::finding::{Draft, Findings};
use crate::k8s::defaults::settle;
use crate::k8s::{Crd, Object};
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Lifetime, Origin, Rendered};
use crate::olm::{Bundle, upgrade};
use crate::rules::csv::webhooks::check_merged;
use crate::rules::kube::field::Judge;
use crate::rules::upgrade::crd::CONVERSION_REMOVED;
use crate::rules::upgrade::objects::{self, ACCOUNT_LOST, PORT_MANGLED, SERVICE_MERGE, UID_SET};
use crate::rules::upgrade::stored::STORED_VERSION_REMOVED;
use crate::yaml::Document;

/// The kinds of manifest for which it matters to OLM v0 what the cluster has.
const GUARDED: &[&str] = &[
    "ClusterRoleBinding",
    "ConfigMap",
    "CustomResourceDefinition",
    "PriorityClass",
    "RoleBinding",
    "Secret",
    "Service",
    "ServiceAccount",
];

const OLD_SIDE: &str = "the cluster";

/// The objects whose counterparts on the cluster are read. OLM v1 minds every one.
pub fn written(rendered: &Rendered) -> impl Iterator<Item = &Created> {
    let matters_on_v0 = |created: &Created| match created.shipped() {
        Some(manifest) => GUARDED.contains(&created.kind()) || manifest.object().at("metadata.uid").is_set(),
        None => matches!(created.kind(), "Deployment" | "Service" | "APIService"),
    };
    let has_name = |created: &&Created| !created.has_generated_name && created.lifetime != Lifetime::Never;
    rendered.objects.iter().filter(has_name).filter(move |it| rendered.olm() == Olm::V1 || matters_on_v0(it))
}

pub fn check(bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    for created in written(&facts.rendered) {
        let Some(live) = facts.counterpart(created, findings) else { continue };
        let new = created.shipped().unwrap_or(created);
        for refusal in upgrade::refusals(facts.olm(), live, new) {
            // Offline it is open whether a cluster has the Service that would stay headless.
            let draft = objects::report(&refusal, &new.to_string(), OLD_SIDE, findings).severity(Severity::Error);
            deletion(objects::rule_for(refusal.field), &Address::of(new, &facts.namespace))
                .into_iter()
                .fold(draft, Draft::note);
        }
        let uid = new.object().at("metadata.uid");
        if !uid.is_empty() && uid != live.at("metadata.uid") {
            let draft = findings.add(&UID_SET, uid, format!("{new} has another `metadata.uid` than on the cluster"));
            deletion(&UID_SET, &Address::of(new, &facts.namespace)).into_iter().fold(draft, Draft::note);
        }
        let has_no_owner = created.kind() == "ServiceAccount" && created.lifetime == Lifetime::Lasting;
        if has_no_owner && goes_with_installed(live, bundle, facts) {
            findings.add(
                &ACCOUNT_LOST,
                new,
                format!("{new} is deleted with the installed CSV, which is its only owner"),
            );
        }
        if new.kind() == "Service" {
            check_service(facts.olm(), live, new, findings);
        }
        if let Some((live, new)) = live.as_crd().zip(new.object().as_crd()) {
            check_stored(live, new, findings);
            if live.has_conversion_webhook() && !is_converted(bundle, new) {
                check_unconverted(live, new, findings);
            }
        }
    }
}

/// What is lost by deleting the object that a finding of this rule says cannot be updated, if that is a way out.
pub fn cost_of_deleting(rule: &Rule) -> Option<&'static str> {
    let costs = [
        (&objects::DEPLOYMENT_SELECTOR_CHANGED, "the operator stops until OLM has made the Deployment again"),
        (&objects::SERVICE_IMMUTABLE, "the Service is unreachable until OLM has made it again, with a new address"),
        (&objects::ROLE_REF_CHANGED, "its subjects lose those rights until OLM has made it again"),
        (&objects::PRIORITY_CLASS_IMMUTABLE, "no new pod of that class starts until OLM has made it again"),
        (&objects::SECRET_TYPE_CHANGED, "whatever was put in the Secret is lost"),
        (&objects::IMMUTABLE_DATA_CHANGED, "its present data is lost"),
        (&UID_SET, "whatever was changed in the object is lost"),
    ];
    costs.into_iter().find(|(known, _)| *known == rule).map(|(_, cost)| cost)
}

/// A note with the command that deletes the object at `address`, and its cost.
pub fn deletion(rule: &Rule, address: &Address) -> Option<String> {
    let cost = cost_of_deleting(rule)?;
    // The name of a role or a binding may hold any character.
    let is_plain = address.name.chars().all(|c| c.is_ascii_alphanumeric() || "-.:_".contains(c));
    let name = if is_plain { address.name.clone() } else { format!("'{}'", address.name.replace('\'', r"'\''")) };
    let place = if address.namespace.is_empty() { String::new() } else { format!(" -n {}", address.namespace) };
    let kind = address.kind.to_lowercase();
    Some(format!("OLM can go on once the old object is gone:\n  kubectl delete {kind} {name}{place}\ncost: {cost}"))
}

fn check_service(olm: Olm, live: Object<'_>, new: &Created, findings: &mut Findings) {
    if new.origin == Origin::Manifest {
        let mut before = live.to_json();
        settle("Service", &mut before, &new.object().to_json());
        let before = Document::from_json(&before, OLD_SIDE);
        for port in upgrade::mangled_ports(Object::of(before.root()), new.object()) {
            let message = format!("{new} changes its ports numbered {}, which an update cannot do", port.get("port"));
            findings.add(&PORT_MANGLED, port, message).severity(Severity::Error);
        }
    } else if let Some(merged) = upgrade::merged(olm, live, new) {
        let (start, subject) =
            (findings.list.len(), format!("the cluster's {live}, once OLM has added the webhooks' port"));
        check_merged(&mut Judge { subject: &subject, findings }, &SERVICE_MERGE, live, Object::of(merged.root()));
        findings.list[start..].iter_mut().for_each(|finding| finding.location = new.into());
    }
}

fn check_stored(live: Crd<'_>, new: Crd<'_>, findings: &mut Findings) {
    for stored in live.at("status.storedVersions").strings().filter(|stored| new.find_version(stored).is_none()) {
        let help = if live.storage_version().is_some_and(|storage| storage.name.str() == stored) {
            format!(
                "keep `{stored}` listed, or first install a release that stores another version and run `olmkit migrate`"
            )
        } else {
            format!("run `olmkit migrate {}` first, or keep `{stored}` listed with `served: false`", live.name())
        };
        let message = format!("{} drops `{stored}`, which the cluster lists in `status.storedVersions`", *new);
        findings
            .add(&STORED_VERSION_REMOVED, new.at("spec.versions"), message)
            .label(format!("`{stored}` is missing from this list"))
            .note("OLM and the API server both refuse the update, whether or not any object is stored in it")
            .help(help);
    }
}

/// It stays a warning, since no read shows which version an object is stored in.
fn check_unconverted(live: Crd<'_>, new: Crd<'_>, findings: &mut Findings) {
    let Some(storage) = new.storage_version() else { return };
    let stored = live.at("status.storedVersions").strings().filter_map(|name| new.find_version(name));
    for version in stored.filter(|version| version.schema != storage.schema) {
        let message = format!(
            "{} loses its conversion webhook while objects may be stored in `{}`, whose schema is not that of `{}`",
            *new,
            version.name.str(),
            storage.name.str()
        );
        findings.add(&CONVERSION_REMOVED, new.at("spec.conversion"), message);
    }
}
