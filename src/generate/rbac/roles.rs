//! The rules of roles, and which roles must also be files.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::finding::fate::Fate;
use crate::generate::remedy::Remedy;
use crate::generate::role_rules::{self, aggregates};
use crate::generate::run::{Item, Run};
use crate::generate::workloads;
use crate::k8s::kinds::RBAC;
use crate::olm::serving::AUTH_DELEGATOR;
use crate::rules::generation::access::AGGREGATION_FROZEN;
use crate::yaml::Node;

pub struct Roles<'a> {
    all: Vec<Item<'a>>,
    /// By item index.
    inlined: BTreeSet<usize>,
    bound_by_a_file: BTreeSet<usize>,
}

impl<'a> Roles<'a> {
    pub fn new(run: &Run<'a>) -> Self {
        let all = [run.open(RBAC, "ClusterRole"), run.open(RBAC, "Role")].concat();
        Self { all, inlined: BTreeSet::new(), bound_by_a_file: BTreeSet::new() }
    }

    pub fn need_file_for(&mut self, binding: Item<'_>) {
        self.bound_by_a_file.extend(role_rules::bound_by(binding, &self.all).map(|role| role.index));
    }

    /// The rules of the binding's role, if they can be known.
    pub fn inline(&mut self, run: &mut Run<'a>, binding: Item<'_>) -> Option<Vec<Value>> {
        let Some(role) = role_rules::bound_by(binding, &self.all) else {
            let name = binding.at("roleRef.name").str();
            let configured =
                run.settings.roles.get(name).map(|rules| rules.iter().cloned().map(Value::Object).collect());
            return configured.or_else(|| built_in(name).filter(|_| binding.at("roleRef.kind").str() == "ClusterRole"));
        };
        if self.inlined.insert(role.index) && role.get("aggregationRule").is_set() {
            let message =
                format!("{} is aggregated, and the CSV gets only the rules that the source adds to it", role.object);
            report_frozen(run, role, binding, message);
        }
        Some(role_rules::of(role, &self.all).into_iter().map(Node::to_json).collect())
    }

    pub fn settle(self, run: &mut Run<'a>) {
        let rules = || self.all.iter().flat_map(|role| role.get("rules").items());
        let may_bind = rules().filter(|rule| rule.get("verbs").strings().any(|verb| verb == "bind"));
        let bindable: BTreeSet<&str> = may_bind.flat_map(|rule| rule.get("resourceNames").strings()).collect();
        for &role in &self.all {
            let listed = run.settings.keep_roles.iter().flatten().position(|name| name == role.name());
            listed.inspect(|&index| run.mark_used("keepRoles", index));
            let is_aggregated = role.labels().entries().any(|(key, _)| key.contains("aggregate-to"))
                || self.all.iter().any(|whole| aggregates(*whole, role));
            let reasons = [
                (is_aggregated, "other roles aggregate it by its labels"),
                (self.bound_by_a_file.contains(&role.index), "a binding file refers to it"),
                (listed.is_some() || bindable.contains(role.name()), "the operator binds it by name"),
                (!self.inlined.contains(&role.index), "none of the operator's accounts is bound to it"),
            ];
            let Some((_, reason)) = reasons.iter().find(|(holds, _)| *holds) else {
                run.settle(role, Fate::Inlined, "its rules are in the CSV's permissions");
                continue;
            };
            let also = if self.inlined.contains(&role.index) { "; its rules are in the CSV too" } else { "" };
            run.ship(role, format!("{reason}{also}"));
        }
    }
}

/// An operator that may create ClusterRoles is likely to add to its own rights in that way.
fn report_frozen<'a>(run: &mut Run<'a>, role: Item<'a>, binding: Item<'_>, message: String) {
    let creates_roles =
        |item: &Item<'a>| workloads::allow(&workloads::rules(run, *item), "create", RBAC, "clusterroles");
    let Some(maker) = run.deployments().into_iter().find(creates_roles) else {
        run.findings.add(&AGGREGATION_FROZEN, role.get("aggregationRule"), message);
        return;
    };
    let remedy = Remedy::keep_binding(binding.object, "roles that are added at run time must reach the account")
        .marked(&format!(
            "the rights of {} are missing unless the operator is installed in the suggested namespace",
            role.object
        ));
    let message = format!("{message}, while {} may create more ClusterRoles at run time", maker.object);
    run.stop_if_strict(&AGGREGATION_FROZEN, role, role.get("aggregationRule"), message, vec![remedy]);
}

/// The ClusterRoles whose rules are the same on every cluster.
pub fn built_in(name: &str) -> Option<Vec<Value>> {
    let create =
        |group: &str, resource: &str| json!({"apiGroups": [group], "resources": [resource], "verbs": ["create"]});
    match name {
        "cluster-admin" => Some(vec![
            json!({"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}),
            json!({"nonResourceURLs": ["*"], "verbs": ["*"]}),
        ]),
        AUTH_DELEGATOR => Some(vec![
            create("authentication.k8s.io", "tokenreviews"),
            create("authorization.k8s.io", "subjectaccessreviews"),
        ]),
        _ => None,
    }
}
