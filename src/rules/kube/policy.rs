//! PodDisruptionBudgets, PriorityClasses and NetworkPolicies.

use std::net::IpAddr;

use super::field::{Field, PORTS, PROTOCOLS};
use super::metadata;
use crate::k8s::schema::format;

pub fn disruption_budget(budget: Field<'_>) {
    let spec = budget.get("spec");
    let (least, most) = (spec.get("minAvailable"), spec.get("maxUnavailable"));
    least.count_or_percent(100);
    most.forbidden_if(least.is_set(), "beside `minAvailable`").count_or_percent(100);
    metadata::selector(spec.get("selector"));
    spec.get("unhealthyPodEvictionPolicy").not_blank().one_of(&["IfHealthyBudget", "AlwaysAllow"]);
}

pub fn priority_class(class: Field<'_>) {
    let name = class.at("metadata.name");
    if !matches!(name.str(), "system-node-critical" | "system-cluster-critical") {
        name.fault_if(name.str().starts_with("system-"), "may not start with `system-`");
        class.get("value").within(i32::MIN.into()..=1_000_000_000);
    }
    preemption_policy(class);
}

pub fn preemption_policy(holder: Field<'_>) {
    holder.get("preemptionPolicy").not_blank().one_of(&["PreemptLowerPriority", "Never"]);
}

pub fn network_policy(policy: Field<'_>) {
    let spec = policy.get("spec");
    metadata::selector(spec.get("podSelector"));
    for kind in spec.get("policyTypes").at_most_items(2).items() {
        kind.required().one_of(&["Ingress", "Egress"]);
    }
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.get(direction).items() {
            rule.get("ports").items().for_each(port_range);
            rule.get(peers).items().for_each(peer);
        }
    }
}

fn port_range(range: Field<'_>) {
    range.get("protocol").not_blank().one_of(PROTOCOLS);
    let first = range.get("port").given().and_then(|port| port.port().as_int());
    let last = range.get("endPort").forbidden_if(first.is_none(), "unless `port` is a number");
    last.within(first.unwrap_or(1)..=*PORTS.end());
}

fn peer(peer: Field<'_>) {
    let selectors = [peer.get("podSelector"), peer.get("namespaceSelector")];
    selectors.into_iter().for_each(metadata::selector);
    let selects = selectors.iter().any(|selector| selector.is_set());
    let Some(block) = peer.get("ipBlock").given() else {
        peer.fault_if(!selects, "needs `podSelector`, `namespaceSelector` or `ipBlock`");
        return;
    };
    block.forbidden_if(selects, "beside a selector");
    let whole = block.get("cidr").required();
    whole.satisfies(|text| format::cidr(text).is_some(), "a range such as `10.0.0.0/8`");
    let Some(whole) = format::cidr(whole.str()) else { return };
    for part in block.get("except").items() {
        let is_inside = |text: &str| format::cidr(text).is_some_and(|part| is_strictly_inside(part, whole));
        part.required().satisfies(is_inside, "a smaller range within `cidr`");
    }
}

fn is_strictly_inside((part, part_length): (IpAddr, u8), (whole, length): (IpAddr, u8)) -> bool {
    let bits = |address| match address {
        IpAddr::V4(address) => u128::from(address.to_bits()) << 96,
        IpAddr::V6(address) => address.to_bits(),
    };
    part.is_ipv4() == whole.is_ipv4()
        && part_length > length
        && (bits(part) ^ bits(whole)).leading_zeros() >= length.into()
}
