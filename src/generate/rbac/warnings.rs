//! Where the CSV's permissions differ in effect from upstream's.

use std::collections::BTreeSet;

use serde_json::Value;

use super::access::Access;
use crate::generate::edit;
use crate::generate::run::Run;
use crate::k8s::Object;
use crate::k8s::kinds::RBAC;
use crate::rules::generation::access::{BOUND_BY_NAME, DEFAULT_ACCOUNT, PROMOTED};
use crate::text::{list, quoted_list};

pub(super) fn report(run: &mut Run<'_>, access: &Access<'_>, modes: &[&str]) {
    for grant in access.grants.iter().filter(|grant| grant.account == "default") {
        let message = format!("{} gives rules to the `default` account, which other pods share", grant.binding.object);
        run.findings.add(&DEFAULT_ACCOUNT, grant.binding.object, message);
    }
    for account in access.accounts.iter().filter(|_| modes.contains(&"AllNamespaces")) {
        let cluster_wide = access.rules(account, true);
        let promoted: Vec<&Value> =
            access.rules(account, false).into_iter().filter(|rule| !cluster_wide.contains(rule)).collect();
        let first = access.grants.iter().find(|grant| grant.account == *account && !grant.cluster_wide);
        let Some(first) = first.filter(|_| !promoted.is_empty()) else { continue };
        let resources: BTreeSet<&str> =
            promoted.iter().flat_map(|rule| edit::items(&rule["resources"])).map(edit::text).collect();
        let message = format!(
            "under AllNamespaces, the namespaced rights of `{account}` on {} hold in every namespace",
            list(resources)
        );
        let rules: Vec<String> = promoted.into_iter().map(describe).collect();
        run.findings.add(&PROMOTED, first.binding.object, message).note(rules.join("\n"));
    }
    if run.settings.keep_roles.is_none() {
        let objects: Vec<Object<'_>> =
            run.items.iter().filter(|item| !run.is_dropped(**item)).map(|item| item.object).collect();
        let names = roles_bound_by_name(&objects);
        let nameless = run
            .kept(RBAC, "ClusterRole")
            .into_iter()
            .filter(|role| names.contains(role.name()) && !run.files.contains_key(&role.index));
        let nameless: Vec<_> = nameless.collect();
        if let Some(first) = nameless.first() {
            let message =
                format!("the operator may bind {} by name", quoted_list(nameless.iter().map(|role| role.name())));
            run.findings.add(&BOUND_BY_NAME, first.object, message);
        }
    }
}

fn describe(rule: &Value) -> String {
    let joined = |key: &str| edit::items(&rule[key]).iter().map(edit::text).collect::<Vec<_>>().join(", ");
    let named = Some(joined("resourceNames")).filter(|names| !names.is_empty()).map(|names| format!(" named {names}"));
    format!("{} on {}{}", joined("verbs"), joined("resources"), named.unwrap_or_default())
}

/// The ClusterRoles that an operator might bind by name. An account can grant only what it holds, so these are
/// the roles of an account that creates bindings, other than the one that lets it do so and the usual metrics one.
pub fn roles_bound_by_name<'a>(objects: &[Object<'a>]) -> BTreeSet<&'a str> {
    let role = |binding: Object<'a>| {
        let mut roles = objects.iter().copied().filter(|role| role.is(RBAC, "ClusterRole"));
        roles.find(|role| {
            binding.at("roleRef.kind").str() == "ClusterRole" && role.name() == binding.at("roleRef.name").str()
        })
    };
    let creates = |role: Object<'_>, resources: [&str; 2]| {
        role.get("rules").items().any(|rule| {
            rule.get("resources").strings().any(|resource| resources.contains(&resource))
                && rule.get("verbs").strings().any(|verb| verb == "create" || verb == "*")
        })
    };
    let creates_bindings = |role: Object<'_>| creates(role, ["rolebindings", "clusterrolebindings"]);
    let mut names = BTreeSet::new();
    for account in objects.iter().filter(|object| object.is("", "ServiceAccount")) {
        let names_it = |binding: &Object<'_>| {
            binding.get("subjects").items().any(|subject| subject.get("name").str() == account.name())
        };
        let held: Vec<Object<'a>> = objects.iter().copied().filter(names_it).filter_map(role).collect();
        if held.iter().any(|role| creates_bindings(*role)) {
            let others = held
                .into_iter()
                .filter(|role| !creates_bindings(*role) && !creates(*role, ["tokenreviews", "subjectaccessreviews"]));
            names.extend(others.map(Object::name));
        }
    }
    names
}
