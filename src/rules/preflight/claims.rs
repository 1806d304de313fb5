//! What only one object of a cluster can have, and another has already.

use super::facts::{Address, ClusterFacts, known, objects};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::claims;
use crate::k8s::{Crd, Object};
use crate::olm::Bundle;
use crate::olm::render::{Created, Rendered};
use crate::rules::upgrade::coexistence::STILL_HELD;
use crate::rules::upgrade::crd::CRD_RENAMED;

fn claimants(rendered: &Rendered) -> impl Iterator<Item = &Created> {
    let is_listed = |created: &&Created| matches!(created.kind(), "Service" | "PriorityClass");
    rendered.objects.iter().filter(is_listed).filter(|created| !claims::of(created.object()).is_empty())
}

/// The kinds that have to be listed to see who holds what the bundle asks for.
pub fn kinds(rendered: &Rendered) -> std::collections::BTreeSet<&str> {
    claimants(rendered).map(Created::kind).collect()
}

pub fn check(bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    bundle.crds().for_each(|crd| check_names(crd, bundle, facts, findings));
    known(&facts.holders, "who has the node ports, cluster IPs or `globalDefault` that the bundle asks for", findings);
    let address = |live: Object<'_>| Address::new(live.kind(), live.namespace(), live.name());
    let is_rewritten =
        |live: Object<'_>| facts.rendered.objects.iter().any(|own| Address::of(own, &facts.namespace) == address(live));
    for created in claimants(&facts.rendered) {
        for (claim, at) in claims::of(created.object()) {
            let holds = |live: &Object<'_>| claims::of(*live).iter().any(|(held, _)| *held == claim);
            for holder in objects(&facts.holders).filter(holds).filter(|live| !is_rewritten(*live)) {
                findings
                    .add(&STILL_HELD, at, format!("{created} takes {claim}, which {} has", address(holder)))
                    .help("ask for another, or take it from that object first");
            }
        }
    }
    for created in facts.rendered.of_kind("APIService") {
        // The server keeps an APIService with no Service behind it for each version of a CRD.
        let is_local = facts.counterpart(created, findings).is_some_and(|live| !live.at("spec.service").is_set());
        for (claim, at) in claims::of(created.object()).into_iter().filter(|_| is_local) {
            findings.add(&STILL_HELD, at, format!("{created} takes {claim}, which the API server serves itself"));
        }
    }
}

/// A name that another resource of the group has taken is never accepted.
fn check_names(crd: Crd<'_>, bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    let served = facts.apis.resources(crd.api_group());
    let Some(served) = known(&served, format_args!("whether the names of {} are free", *crd), findings) else { return };
    let names = crd.at("spec.names");
    // The bundle's other CRDs give up their old names, and OLM v1 deletes those that the bundle drops.
    let is_rewritten = |plural: &str| {
        let name = format!("{plural}.{}", crd.api_group());
        bundle.crds().any(|own| own.name() == name) || objects(&facts.extension_crds).any(|old| old.name() == name)
    };
    let mut others = served.iter().filter(|other| other.plural != crd.plural() && !is_rewritten(&other.plural));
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
