//! Roles and their bindings.

use super::field::Field;
use super::metadata;
use crate::k8s::kinds::RBAC;
use crate::k8s::names::Grammar;
use crate::olm::rights::GrantScope;

/// The name of a role or binding may be anything that fits in a URL's path.
pub fn name(name: Field<'_>) {
    let fits = |name: &str| !matches!(name, "." | "..") && !name.contains(['/', '%']);
    name.satisfies(fits, "free of `/` and `%`, and neither `.` nor `..`");
}

pub fn role(role: Field<'_>, scope: GrantScope) {
    rules(role.get("rules"), scope);
    if let Some(aggregation) = role.get("aggregationRule").given().filter(|_| scope == GrantScope::Cluster) {
        aggregation.get("clusterRoleSelectors").required().items().for_each(metadata::selector);
    }
}

pub fn rules(rules: Field<'_>, scope: GrantScope) {
    for rule in rules.items() {
        rule.get("verbs").required();
        let urls = rule.get("nonResourceURLs");
        if urls.is_empty() {
            rule.get("apiGroups").fault_if(rule.get("apiGroups").is_empty(), "is required; the core group is `\"\"`");
            rule.get("resources").required();
        } else {
            urls.forbidden_if(scope == GrantScope::Namespace, "in a Role; only a ClusterRole can grant it");
            for key in ["apiGroups", "resources", "resourceNames"] {
                rule.get(key).forbidden_if(true, "beside `nonResourceURLs`");
            }
        }
    }
}

pub fn binding(binding: Field<'_>, scope: GrantScope) {
    let role = binding.get("roleRef");
    role.get("apiGroup").one_of(&[RBAC]);
    role.get("kind").required().one_of(if scope == GrantScope::Cluster {
        &["ClusterRole"]
    } else {
        &["Role", "ClusterRole"]
    });
    name(role.get("name").required());
    for subject in binding.get("subjects").items() {
        let name = subject.get("name").required();
        if subject.get("kind").required().one_of(&["ServiceAccount", "User", "Group"]).str() == "ServiceAccount" {
            name.named(Grammar::Subdomain);
            subject.get("apiGroup").forbidden_if(true, "for a ServiceAccount");
            let namespace = subject.get("namespace");
            let is_missing = scope == GrantScope::Cluster && namespace.is_empty();
            namespace.fault_if(is_missing, "is required in a ClusterRoleBinding, and OLM does not fill it in");
        } else {
            subject.get("apiGroup").one_of(&[RBAC]);
        }
    }
}
