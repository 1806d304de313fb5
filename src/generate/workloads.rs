//! What a workload's account may do, and which objects exist only for it.

use super::pods::{pod_account, pod_spec};
use super::remedy::Remedy;
use super::role_rules;
use super::run::{Item, Run};
use crate::k8s::kinds::RBAC;
use crate::k8s::pod;
use crate::k8s::rbac::{self, Permission, Protected, Subject};
use crate::rules::needs::settings::settings;
use crate::yaml::Node;

/// The rules that upstream gives to the account of a workload, in any namespace.
pub fn rules<'a>(run: &Run<'a>, workload: Item<'a>) -> Vec<Node<'a>> {
    let account = pod_account(workload.object).unwrap_or("default");
    let is_for_it =
        |binding: &&Item<'_>| binding.get("subjects").items().any(|it| Subject::of(it).includes(account, ""));
    let bound = run.items.iter().filter(is_for_it).filter_map(|binding| role_rules::bound_by(*binding, run.items));
    bound.flat_map(|role| role_rules::of(role, run.items)).collect()
}

/// Whether one of the rules allows the verb on some object of the resource.
pub fn allow(rules: &[Node<'_>], verb: &str, group: &str, resource: &str) -> bool {
    rules.iter().any(|&rule| {
        let name = rule.get("resourceNames").strings().next();
        rbac::allows(rule, Permission { verb, target: Protected::Resource { group, resource, name } })
    })
}

/// Whether it may edit webhook configurations, as a program that makes its own certificate must.
pub fn edits_webhooks<'a>(run: &Run<'a>, deployment: Item<'a>) -> bool {
    let rules = rules(run, deployment);
    ["validatingwebhookconfigurations", "mutatingwebhookconfigurations"].iter().any(|resource| {
        ["update", "patch"].iter().any(|verb| allow(&rules, verb, "admissionregistration.k8s.io", resource))
    })
}

/// Whether a flag or a variable of the workload has the name of this Secret as its value.
pub fn is_told_of(workload: Item<'_>, secret: &str) -> bool {
    let mut settings = pod_spec(workload.object).into_iter().flat_map(settings);
    settings.any(|setting| setting.value == secret && setting.name.to_lowercase().contains("secret"))
}

/// The accounts, bindings, roles, ConfigMaps and Secrets that these workloads use, and no Deployment that stays.
pub fn only_for<'a>(run: &Run<'a>, workloads: &[Item<'a>]) -> Vec<Item<'a>> {
    let mut others = run.deployments();
    others.retain(|other| workloads.iter().all(|workload| workload.index != other.index));
    let runs_as = |set: &[Item<'_>], account: &str| set.iter().any(|item| pod_account(item.object) == Some(account));
    let is_their_account = |name: &str| runs_as(workloads, name) && !runs_as(&others, name);
    let is_their_binding = |binding: &Item<'_>| {
        let subjects = binding.get("subjects");
        !subjects.is_empty() && subjects.items().all(|subject| is_their_account(subject.get("name").str()))
    };
    let refers = |set: &[Item<'_>], item: &Item<'_>| {
        let mut references = set.iter().filter_map(|item| pod_spec(item.object)).flat_map(pod::references);
        references.any(|reference| reference.kind == item.kind() && reference.name.str() == item.name())
    };
    let is_theirs = |item: &Item<'_>| match (item.group(), item.kind()) {
        ("", "ServiceAccount") => is_their_account(item.name()),
        ("", "ConfigMap" | "Secret") => refers(workloads, item) && !refers(&others, item),
        (RBAC, "Role" | "ClusterRole") => {
            let binds_it = |binding: &&Item<'_>| {
                binding.at("roleRef.kind").str() == item.kind() && binding.at("roleRef.name").str() == item.name()
            };
            let mut bindings = run.items.iter().filter(binds_it).peekable();
            bindings.peek().is_some() && bindings.all(is_their_binding)
        }
        (RBAC, _) => is_their_binding(item),
        _ => false,
    };
    run.items.iter().copied().filter(|item| !run.is_dropped(*item) && is_theirs(item)).collect()
}

/// The entries that leave out a workload which only makes the certificate, with what only it uses. Two such workloads
/// that share an account get equal entries for it, which are written once.
pub fn maker_exclusions<'a>(run: &Run<'a>, workload: Item<'a>) -> Vec<Remedy> {
    let (reason, with_it) =
        ("it only makes the certificate, and OLM issues its own", "only the certificate's maker used it");
    let support = only_for(run, &[workload]).into_iter().map(|item| Remedy::exclude(item.object, with_it));
    std::iter::once(Remedy::exclude(workload.object, reason)).chain(support).collect()
}
