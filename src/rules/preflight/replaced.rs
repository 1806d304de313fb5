//! The bundle's objects against those that they replace.

use super::existing::is_converted;
use super::facts::{Address, Facts, known};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::change::immutable;
use crate::k8s::{Crd, Deployment, Object};
use crate::olm::Bundle;
use crate::rules::upgrade::crd::{CONVERSION_REMOVED, CRD_RENAMED};
use crate::rules::upgrade::objects;
use crate::rules::upgrade::stored::STORED_VERSION_REMOVED;

/// The kinds of manifest that an update can fail on.
const GUARDED: &[&str] = &[
    "CustomResourceDefinition",
    "Service",
    "RoleBinding",
    "ClusterRoleBinding",
    "PriorityClass",
    "Secret",
    "ConfigMap",
];

const OLD_SIDE: &str = "the cluster";

fn guarded(bundle: &Bundle) -> impl Iterator<Item = Object<'_>> {
    bundle.objects().filter(|object| GUARDED.contains(&object.kind()))
}

fn deployments(bundle: &Bundle) -> impl Iterator<Item = Deployment<'_>> {
    bundle.csv().into_iter().flat_map(|csv| csv.deployments())
}

pub fn addresses(bundle: &Bundle, namespace: &str) -> impl Iterator<Item = Address> {
    let manifests = guarded(bundle).map(|object| Address::new(object.kind(), namespace, object.name()));
    manifests.chain(deployments(bundle).map(|deployment| Address::new("Deployment", namespace, deployment.name())))
}

pub fn check(bundle: &Bundle, facts: &Facts, findings: &mut Findings) {
    for new in guarded(bundle) {
        let Some(live) = facts.counterpart(new.kind(), new.name(), findings) else { continue };
        for refusal in immutable::changes(live, new) {
            // Offline it is open whether a cluster has the Service that would stay headless.
            objects::report(&refusal, &new.to_string(), OLD_SIDE, findings).severity(Severity::Error);
        }
        if let Some((live, new)) = live.as_crd().zip(new.as_crd()) {
            check_stored(live, new, findings);
            if live.has_conversion_webhook() && !is_converted(bundle, new) {
                check_unconverted(live, new, findings);
            }
        }
    }
    for new in deployments(bundle) {
        let live = facts.counterpart("Deployment", new.name(), findings);
        if let Some(refusal) = live.and_then(|live| immutable::selector(Deployment(live.node()), new)) {
            objects::report(&refusal, &format!("Deployment `{}`", new.name()), OLD_SIDE, findings);
        }
    }
    bundle.crds().for_each(|crd| check_names(crd, facts, findings));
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

/// A name that another resource of the group has taken is never accepted.
fn check_names(crd: Crd<'_>, facts: &Facts, findings: &mut Findings) {
    let served = facts.apis.resources(crd.api_group());
    let Some(served) = known(&served, format_args!("whether the names of {} are free", *crd), findings) else { return };
    let names = crd.at("spec.names");
    let mut others = served.iter().filter(|other| other.plural != crd.plural());
    let clash = others.find_map(|other| {
        let is_taken = |name: &str| other.plural == name || other.aliases.iter().any(|alias| alias == name);
        let mut aliases = names.get("shortNames").items().chain([names.get("plural"), names.get("singular")]);
        let kind = Some(names.get("kind")).filter(|kind| kind.str() == other.kind);
        Some((other, kind.or_else(|| aliases.find(|alias| !alias.is_empty() && is_taken(alias.str())))?))
    });
    if let Some((other, name)) = clash {
        let owner = format!("{}.{}", other.plural, crd.api_group());
        findings
            .add(
                &CRD_RENAMED,
                name,
                format!("{} takes the name `{}`, which `{owner}` has on the cluster", *crd, name.str()),
            )
            .severity(Severity::Error)
            .note("the server does not accept the name, so the CSV stays pending")
            .help(format!("choose another name, or delete `{owner}` once nothing needs its objects"));
    }
}
