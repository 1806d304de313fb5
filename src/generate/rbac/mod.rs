//! Accounts, roles and bindings.
//!
//! OLM builds an account, a role and a binding in the real install namespace from each permissions entry of the
//! CSV, but applies a binding file with its subjects as written. So the decision is made for each subject: the
//! operator's own go into the CSV, and only the others stay in a file.

mod access;
mod roles;
mod subjects;
mod warnings;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::foreign::{Carried, binds_authentication_reader};
use super::remedy::Remedy;
use super::run::{Item, Run};
use super::serving::Serving;
use super::{edit, pods};
use crate::finding::fate::Fate;
use crate::finding::rule::Severity;
use crate::k8s::kinds::RBAC;
use crate::olm::Bundle;
use crate::rules::generation::access::{
    AUTHENTICATION_READER, BINDING_KEPT, CLUSTER_ADMIN, GRANT_OMITTED, ROLE_UNKNOWN,
};
use crate::text::quoted_list;
pub use access::Access;
use access::BoundRules;
use roles::Roles;
use subjects::Subjects;

pub use roles::built_in;
pub use warnings::roles_bound_by_name;

pub fn plan<'a>(run: &mut Run<'a>, serving: &Serving<'a>, foreign: &Carried, modes: &[&str]) -> Access<'a> {
    let defined = run.open("", "ServiceAccount");
    let of_deployments: BTreeSet<&str> = run.deployments().iter().map(|item| item.as_deployment().account()).collect();
    let mut own: BTreeSet<&str> =
        defined.iter().map(|account| account.name()).chain(of_deployments.iter().copied()).collect();
    own.extend(run.unsettled().iter().filter_map(|item| pods::pod_account(item.object)));

    let mut access = Access::default();
    let mut roles = Roles::new(run);
    for binding in [run.open(RBAC, "ClusterRoleBinding"), run.open(RBAC, "RoleBinding")].concat() {
        let subjects = Subjects::classify(run, binding, &own, &defined);
        if binds_authentication_reader(binding.object) {
            place_authentication_reader(run, binding, &subjects, serving, &mut access);
        } else {
            let cluster_wide = binding.kind() == "ClusterRoleBinding" || foreign.cluster_wide.contains(&binding.index);
            place_binding(run, binding, cluster_wide, subjects, &mut roles, &mut access);
        }
    }
    roles.settle(run);

    access.accounts.extend(of_deployments.into_iter().filter(|account| *account != "default"));
    access.accounts.extend(access.grants.iter().map(|grant| grant.account));
    keep_listed_accounts(run, &defined, &mut access);
    for account in defined {
        if access.accounts.contains(account.name()) || account.name() == "default" {
            run.settle(account, Fate::Inlined, "OLM creates it for the CSV's permissions");
            access.inlined_accounts.insert(account.name(), account);
        } else {
            run.ship(account, "no Deployment uses it, and the CSV grants it nothing");
        }
    }
    warnings::report(run, &access, modes);
    access
}

/// An account that left the permissions would be deleted with the old CSV, even if a file brings it.
fn keep_listed_accounts<'a>(run: &mut Run<'a>, defined: &[Item<'a>], access: &mut Access<'a>) {
    let request = run.request;
    let earlier = request.history.bundles.iter().filter(|it| it.version().is_some_and(|it| it < request.version));
    let entries = |name: &str| {
        let of_bundle = |bundle: &'a Bundle| {
            let mut all = bundle.csv().into_iter().flat_map(|csv| csv.all_permissions());
            all.find(|entry| entry.get("serviceAccountName").str() == name)
        };
        earlier.clone().filter_map(of_bundle).next_back()
    };
    for account in defined.iter().filter(|account| account.name() != "default") {
        let Some(last) = entries(account.name()) else { continue };
        if access.accounts.insert(account.name()) && !last.get("rules").is_empty() {
            let message = format!(
                "{} no longer has rights; it keeps an empty entry, or the upgrade would delete it",
                account.object
            );
            let draft = run.findings.add(&GRANT_OMITTED, account.object, message).related(last, "it had these");
            draft
                .severity(Severity::Warning)
                .help("check that upstream means this; if nothing runs as it, `exclude` it");
        }
    }
}

fn place_binding<'a>(
    run: &mut Run<'a>,
    binding: Item<'a>,
    cluster_wide: bool,
    subjects: Subjects<'a>,
    roles: &mut Roles<'a>,
    access: &mut Access<'a>,
) {
    let mut entries = run.settings.keep_bindings.iter().enumerate();
    let kept = entries.find(|(_, entry)| entry.target.matches(binding.object));
    let mut in_file = subjects.foreign;
    if let Some((index, _)) = kept {
        run.mark_used("keepBindings", index);
        in_file.splice(..0, pinned(run, binding, &[subjects.own.as_slice(), &subjects.undefined].concat()));
    } else if !subjects.undefined.is_empty() {
        let names = quoted_list(&subjects.undefined);
        let message = format!("{} no longer lists {names}, which the source neither defines nor uses", binding.object);
        run.findings.add(&GRANT_OMITTED, binding.get("subjects"), message);
    }
    if kept.is_none() && !subjects.own.is_empty() {
        let Some(rules) = rules_to_inline(run, binding, &subjects.own, roles) else {
            return run.block(binding);
        };
        let grant = |account: &&'a str| BoundRules { account, binding, cluster_wide, rules: rules.clone() };
        access.grants.extend(subjects.own.iter().map(grant));
    }

    let section = if cluster_wide { "clusterPermissions" } else { "permissions" };
    if in_file.is_empty() {
        return match subjects.own.as_slice() {
            [] => run.settle(binding, Fate::Dropped, "none of its subjects exists"),
            own => run.settle(binding, Fate::Inlined, format!("in `{section}` for {}", quoted_list(own))),
        };
    }
    let reason = match (kept, subjects.own.as_slice()) {
        (Some((_, entry)), _) => format!("kept: {}", entry.reason.0),
        (None, []) => "its subjects are not the operator's own".to_owned(),
        (None, own) => format!("for its other subjects; in `{section}` for {}", quoted_list(own)),
    };
    roles.need_file_for(binding);
    edit::set(run.ship(binding, reason), &[], "subjects", in_file);
}

/// Own accounts as subjects of a file. Only in a RoleBinding can they follow the install namespace.
fn pinned(run: &mut Run<'_>, binding: Item<'_>, accounts: &[&str]) -> Vec<Value> {
    let mut subjects: Vec<Value> =
        accounts.iter().map(|name| json!({"kind": "ServiceAccount", "name": name})).collect();
    if binding.kind() == "ClusterRoleBinding" && !accounts.is_empty() {
        let namespace = run.namespace.or(run.own_namespaces.names().first().copied()).unwrap_or("default");
        subjects.iter_mut().for_each(|subject| edit::set(subject, &[], "namespace", namespace));
        let message = format!(
            "{} stays a file, so it reaches {} only in the namespace `{namespace}`",
            binding.object,
            quoted_list(accounts)
        );
        run.findings.add(&BINDING_KEPT, binding.object, message);
    }
    subjects
}

fn rules_to_inline<'a>(
    run: &mut Run<'a>,
    binding: Item<'a>,
    accounts: &[&str],
    roles: &mut Roles<'a>,
) -> Option<Vec<Value>> {
    let (role, who) = (binding.at("roleRef.name"), quoted_list(accounts));
    let Some(mut rules) = roles.inline(run, binding) else {
        let named = format!("{} `{}`", binding.at("roleRef.kind").str(), role.str());
        let was_left_out =
            run.items.iter().any(|item| item.kind() == binding.at("roleRef.kind").str() && item.name() == role.str());
        let (state, remedy) = match was_left_out {
            true => (
                "is left out",
                Remedy::exclude(binding.object, "its role is left out")
                    .loses(&format!("{who} lacks the rights of {named}")),
            ),
            false => (
                "the source does not define",
                Remedy::keep_binding(binding.object, &format!("the rules of {} depend on the cluster", role.str()))
                    .marked(&format!(
                        "{who} lacks the rights of {named} unless the operator is installed in the suggested namespace"
                    )),
            ),
        };
        run.stop(
            &ROLE_UNKNOWN,
            role,
            format!("{} binds {who} to {named}, which {state}", binding.object),
            vec![remedy],
        );
        return None;
    };
    if role.str() == "cluster-admin" {
        run.findings.add(
            &CLUSTER_ADMIN,
            role,
            format!("{} gives the rules of `cluster-admin` to {who}", binding.object),
        );
    }
    let before = rules.len();
    if binding.kind() == "RoleBinding" {
        rules.retain(|rule| edit::items(&rule["nonResourceURLs"]).is_empty());
    }
    if rules.len() < before {
        let message = format!(
            "the non-resource URLs of `{}` are left out: through {} they grant nothing",
            role.str(),
            binding.object
        );
        run.findings.add(&GRANT_OMITTED, role, message);
    }
    Some(rules)
}

fn place_authentication_reader<'a>(
    run: &mut Run<'a>,
    binding: Item<'a>,
    subjects: &Subjects<'a>,
    serving: &Serving<'a>,
    access: &mut Access<'a>,
) {
    let unserved: Vec<&str> = subjects.own.iter().copied().filter(|account| !serving.runs_as(account)).collect();
    if unserved.is_empty() && subjects.foreign.is_empty() {
        return run.settle(binding, Fate::Replaced, "OLM binds this role for the account of a serving Deployment");
    }
    if !subjects.foreign.is_empty() {
        let remedy = Remedy::exclude(binding.object, "a bundle cannot create objects in kube-system")
            .loses("its subjects cannot read how the API server authenticates its requests");
        let message =
            format!("{} is for `kube-system` and has subjects that are not the operator's own", binding.object);
        run.stop(&AUTHENTICATION_READER, binding.object, message, vec![remedy]);
        return run.block(binding);
    }
    let message = format!(
        "{} lets {} read a ConfigMap in `kube-system`, where a bundle can create nothing",
        binding.object,
        quoted_list(&unserved)
    );
    let remedy = Remedy::accept(
        &AUTHENTICATION_READER,
        binding.object,
        "the right to read that one ConfigMap is granted in every namespace",
    )
    .proven();
    if !run.stop_unless_accepted(&AUTHENTICATION_READER, binding, binding.object, message, vec![remedy]) {
        return run.block(binding);
    }
    let rule = json!({
        "apiGroups": [""], "resources": ["configmaps"], "resourceNames": ["extension-apiserver-authentication"],
        "verbs": ["get", "list", "watch"],
    });
    access.grants.extend(unserved.iter().map(|account| BoundRules {
        account,
        binding,
        cluster_wide: true,
        rules: vec![rule.clone()],
    }));
    run.settle(binding, Fate::Inlined, "in `clusterPermissions`, for that one ConfigMap's name");
}
