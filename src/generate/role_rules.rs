//! From a binding of the input to its role, and from a role to its rules.

use std::collections::BTreeSet;

use super::input::Item;
use crate::k8s::kinds::RBAC;
use crate::k8s::labels;
use crate::yaml::Node;

/// The role that a binding names, if it is among `items`. One in the binding's own namespace comes first.
pub fn bound_by<'a>(binding: Item<'_>, items: &[Item<'a>]) -> Option<Item<'a>> {
    let (kind, name) = (binding.at("roleRef.kind").str(), binding.at("roleRef.name").str());
    let named = items.iter().copied().filter(|role| role.is(RBAC, kind) && role.name() == name);
    named.min_by_key(|role| role.namespace() != binding.namespace())
}

/// The aggregation controller overwrites an aggregated role's own rules with those of the roles that it selects.
pub fn of<'a>(role: Item<'a>, items: &[Item<'a>]) -> Vec<Node<'a>> {
    let (mut rules, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![role]);
    while let Some(role) = pending.pop() {
        if !seen.insert(role.index) {
            continue;
        }
        if role.get("aggregationRule").is_set() {
            pending.extend(items.iter().rev().filter(|part| aggregates(role, **part)));
        } else {
            rules.extend(role.get("rules").items());
        }
    }
    rules
}

pub fn aggregates(whole: Item<'_>, part: Item<'_>) -> bool {
    let mut selectors = whole.get("aggregationRule").get("clusterRoleSelectors").items();
    part.index != whole.index
        && part.kind() == "ClusterRole"
        && selectors.any(|selector| labels::selects(selector, part.labels()))
}
