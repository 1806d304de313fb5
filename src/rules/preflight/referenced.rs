//! The objects that bindings, pods and conversions name, and that the bundle does not create.

use super::facts::{Address, ApiKind, ClusterFacts};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::{Object, pod};
use crate::olm::Bundle;
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Rendered};
use crate::rules::bundle::references::{self, Reference, is_from_service_ca};
use crate::rules::olm_v1::objects::NAMESPACE_KEPT;

/// The API group of the controller that makes certificates for Services on OpenShift.
pub const SERVICE_CA_GROUP: &str = "operator.openshift.io";

pub fn addresses(bundle: &Bundle, olm: Olm, namespace: &str) -> Vec<Address> {
    outside(bundle, olm, namespace).iter().map(|reference| address(reference, namespace)).collect()
}

/// Each manifest that OLM v1 leaves in the namespace that it names, with that namespace.
pub fn other_namespaces(rendered: &Rendered) -> impl Iterator<Item = (&Created, Address)> {
    let kept = rendered.objects.iter().filter(|_| rendered.olm() == Olm::V1);
    kept.filter_map(|created| Some((created, Address::new("Namespace", "", created.elsewhere.as_deref()?))))
}

fn address(reference: &Reference<'_>, namespace: &str) -> Address {
    Address::new(reference.kind, reference.namespace.unwrap_or(namespace), reference.name)
}

/// The offline list, and what that takes on trust from the platform.
fn outside<'a>(bundle: &'a Bundle, olm: Olm, namespace: &str) -> Vec<Reference<'a>> {
    let mut all = references::unshipped(olm, bundle, Some(namespace));
    for more in system_roles(bundle).chain(certificates(bundle, olm)) {
        let is_listed = all.iter().any(|known| (known.kind, known.name) == (more.kind, more.name));
        if !is_listed && bundle.find(more.kind, more.name).is_none() {
            all.push(more);
        }
    }
    all
}

/// OpenShift's own are left out, since a binding to one is harmless on other clusters.
fn system_roles(bundle: &Bundle) -> impl Iterator<Item = Reference<'_>> {
    bundle.objects().filter_map(|binding| {
        let (rule, kind, node) = (&references::ROLE_MISSING, "ClusterRole", binding.at("roleRef.name"));
        let name = node.str();
        let is_system = name.starts_with("system:") && !name.starts_with("system:openshift:");
        (is_system && binding.at("roleRef.kind").str() == kind).then(|| Reference {
            rule,
            kind,
            name,
            namespace: None,
            node,
            referrer: binding.to_string(),
        })
    })
}

/// What pods need that only OpenShift makes.
fn certificates(bundle: &Bundle, olm: Olm) -> impl Iterator<Item = Reference<'_>> {
    bundle.rendered(olm).objects.iter().filter_map(Created::as_deployment).flat_map(move |deployment| {
        let sources = pod::references(deployment.pod()).into_iter().filter(|source| source.is_needed());
        sources.filter(move |source| is_from_service_ca(bundle, source.kind, source.name.str())).map(move |source| {
            let rule =
                if source.kind == "Secret" { &references::SECRET_MISSING } else { &references::CONFIG_MAP_MISSING };
            let (node, referrer) = (source.name, format!("Deployment `{}`", deployment.name()));
            Reference { rule, kind: source.kind, name: node.str(), namespace: None, node, referrer }
        })
    })
}

pub fn has_service_ca(facts: &ClusterFacts) -> bool {
    facts.apis.serves(&ApiKind::new(SERVICE_CA_GROUP, "v1", "ServiceCA")) == Ok(true)
}

/// Whether the CSV that the bundle replaces is the only owner of `live`.
pub fn goes_with_installed(live: Object<'_>, bundle: &Bundle, facts: &ClusterFacts) -> bool {
    let installed = facts.records.installed(bundle, &facts.namespace).filter(|old| old.name != bundle.name());
    let owners = live.at("metadata.ownerReferences");
    installed.is_some_and(|old| !owners.is_empty() && owners.items().all(|owner| owner.get("name").str() == old.name))
}

pub fn check(bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    for (created, namespace) in other_namespaces(&facts.rendered) {
        if let Some(None) = facts.lookup(&namespace, findings) {
            let message = format!("OLM v1 puts {created} in the {namespace}, which the cluster lacks");
            findings.add(&NAMESPACE_KEPT, created.object().at("metadata.namespace"), message).severity(Severity::Error);
        }
    }
    let has_service_ca = has_service_ca(facts);
    for reference in outside(bundle, facts.olm(), &facts.namespace) {
        if has_service_ca && is_from_service_ca(bundle, reference.kind, reference.name) {
            continue;
        }
        let address = address(&reference, &facts.namespace);
        let fate = match facts.lookup(&address, findings) {
            Some(None) => "neither the bundle nor the cluster has",
            Some(Some(object)) if goes_with_installed(object, bundle, facts) => {
                "is deleted together with the installed release"
            }
            _ => continue,
        };
        findings
            .add(reference.rule, reference.node, format!("{} refers to {address}, which {fate}", reference.referrer))
            .severity(Severity::Error);
    }
}
