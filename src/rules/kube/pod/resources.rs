//! Requests, limits and claims.

use crate::k8s::names::Grammar;
use crate::k8s::quantity;
use crate::rules::kube::field::{Field, unique};
use crate::rules::kube::metadata;

pub fn check(container: Field<'_>, pod: Field<'_>) {
    let resources = container.get("resources");
    let (limits, requests) = (resources.get("limits"), resources.get("requests"));
    let all = limits.entries().chain(requests.entries());
    all.clone().for_each(|(name, amount)| resource(name, amount));
    requests.entries().for_each(|(name, request)| against_limit(name, request, limits.get(name)));
    let has = |test: fn(&str) -> bool| all.clone().any(|(name, _)| test(name));
    let has_only_pages = has(is_huge_pages) && !has(|name| matches!(name, "cpu" | "memory"));
    resources.fault_if(has_only_pages, "has huge pages, so it needs `cpu` or `memory` too");

    let is_declared = |name: &str| pod.get("resourceClaims").items().any(|claim| claim.get("name").str() == name);
    for claim in resources.get("claims").items() {
        claim.get("name").required().satisfies(is_declared, "the name of one of the pod's `resourceClaims`");
    }
    let policies = container.get("resizePolicy");
    for policy in policies.items() {
        policy.get("resourceName").required().one_of(&["cpu", "memory"]);
        policy.get("restartPolicy").required().one_of(&["NotRequired", "RestartContainer"]);
    }
    unique(policies.items().map(|policy| policy.get("resourceName")));
}

fn is_huge_pages(name: &str) -> bool {
    name.starts_with("hugepages-")
}

/// Such as `example.com/gpu`.
fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

fn resource(name: &str, amount: Field<'_>) {
    if name.contains('/') {
        metadata::qualified_key(name, amount);
    } else if !matches!(name, "cpu" | "memory" | "ephemeral-storage") && !is_huge_pages(name) {
        amount.key_fault("which must be `cpu`, `memory`, `ephemeral-storage`, a page size, or a name with a domain");
    }
    match quantity::millis(*amount) {
        Some(millis) if millis < 0.0 => amount.must_be("at least 0"),
        Some(millis) if is_extended(name) && millis < 1e12 && millis % 1000.0 != 0.0 => {
            amount.must_be("a whole number")
        }
        _ => {}
    }
}

fn against_limit(name: &str, request: Field<'_>, limit: Field<'_>) {
    let is_exact = is_extended(name) || is_huge_pages(name);
    limit.fault_if(is_exact && !limit.exists(), "is required, because this resource cannot be overcommitted");
    let millis = |amount: Field<'_>| if amount.is_set() { quantity::millis(*amount) } else { Some(0.0) };
    let Some((asked, most)) = millis(request).zip(millis(limit)).filter(|_| limit.exists()) else { return };
    let excess = (asked - most) / most.abs().max(1.0);
    if excess > 1e-12 {
        request.must_be(format_args!("at most its limit, `{}`", limit.text()));
    } else if is_exact && excess < -1e-12 {
        request.must_be(format_args!("equal to its limit, `{}`", limit.text()));
    }
}

pub fn claims(pod: Field<'_>) {
    let claims = pod.get("resourceClaims");
    for claim in claims.items() {
        claim.get("name").required().named(Grammar::Label);
        let sources = ["resourceClaimName", "resourceClaimTemplateName"];
        for source in sources {
            claim.get(source).not_blank().named(Grammar::Subdomain);
        }
        claim.exactly_one(&sources);
    }
    unique(claims.items().map(|claim| claim.get("name")));
}
