//! Objects that are meant for a namespace other than the operator's.

use std::collections::BTreeSet;

use super::own_namespaces::is_scaffold;
use super::remedy::Remedy;
use super::role_rules;
use super::run::{Item, Run};
use crate::config::adapt::Adaptation;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::k8s::kinds::{RBAC, is_namespaced};
use crate::olm::kinds;
use crate::olm::serving::AUTHENTICATION_READER;
use crate::rules::generation::losses::{ADAPTED, FOREIGN_NAMESPACE};
use crate::rules::needs::settings::{Setting, has_word, settings};
use crate::text::{list, quoted_list};

pub fn binds_authentication_reader(object: Object<'_>) -> bool {
    object.is(RBAC, "RoleBinding")
        && object.namespace() == "kube-system"
        && object.at("roleRef.name").str() == AUTHENTICATION_READER
}

/// Whether a flag or a variable says in which namespace to hold the election.
pub fn names_election_namespace(name: &str) -> bool {
    has_word(name, &["leader", "lease", "election"]) && has_word(name, &["namespace", "ns"])
}

/// A RoleBinding of another namespace that is only for the operator's accounts.
#[derive(Clone, Copy)]
struct ForeignBinding<'a> {
    binding: Item<'a>,
    role: Option<Item<'a>>,
    /// The recipe that keeps these rights.
    recipe: Adaptation,
}

/// The roles and bindings of other namespaces that a recipe carries, by item index.
#[derive(Default)]
pub struct Carried {
    /// Its rules hold in the install namespace.
    pub local: BTreeSet<usize>,
    pub cluster_wide: BTreeSet<usize>,
}

pub fn place<'a>(run: &mut Run<'a>) -> Carried {
    let mut foreign = run.unsettled();
    foreign.retain(|item| is_foreign(run, *item));
    let grants: Vec<ForeignBinding<'a>> = foreign.iter().filter_map(|item| grant(run, *item, &foreign)).collect();
    let mut carried = Carried::default();
    for item in foreign {
        let is_part = |grant: &&ForeignBinding<'_>| {
            [Some(grant.binding), grant.role].iter().flatten().any(|part| part.index == item.index)
        };
        let grant = grants.iter().find(is_part);
        let chosen = grant.and_then(|grant| {
            [grant.recipe, Adaptation::ForeignRoles].into_iter().find(|recipe| run.settings.adapts(*recipe))
        });
        match (grant, chosen) {
            (_, Some(Adaptation::LeaderElection)) => drop(carried.local.insert(item.index)),
            (Some(grant), Some(_)) => {
                carried.cluster_wide.insert(item.index);
                if grant.binding.index == item.index {
                    let message = format!(
                        "the rights that {} gives in `{}` hold in every namespace",
                        item.object,
                        item.namespace()
                    );
                    let draft = run.findings.add(&ADAPTED, item.object, message);
                    draft.severity(Severity::Warning).help("check that the wider rights are acceptable");
                }
            }
            _ => stop(run, item, grant.map(|grant| grant.recipe)),
        }
    }
    carried
}

fn is_foreign(run: &Run<'_>, item: Item<'_>) -> bool {
    let lands_there =
        kinds::supported(item.kind()).is_some_and(|kind| is_namespaced(kind.kind) && kind.group == item.group());
    let has_its_own_rule = item.as_csv().is_some() || binds_authentication_reader(item.object);
    let is_left_out = item.kind() == "NetworkPolicy" && !run.settings.network_policies;
    lands_there && !has_its_own_rule && !is_left_out && !run.own_namespaces.contains(item.namespace())
}

fn grant<'a>(run: &Run<'a>, binding: Item<'a>, foreign: &[Item<'a>]) -> Option<ForeignBinding<'a>> {
    let (deployments, accounts) = (run.deployments(), run.kept("", "ServiceAccount"));
    let subjects = binding.get("subjects");
    let names = |account: &str| subjects.items().any(|subject| subject.get("name").str() == account);
    let is_for_the_operator = subjects.items().all(|subject| {
        let (name, namespace) = (subject.get("name").str(), subject.get("namespace").str());
        let exists = accounts.iter().any(|account| account.name() == name)
            || deployments.iter().any(|item| item.as_deployment().account() == name);
        subject.get("kind").str() == "ServiceAccount" && exists && run.own_namespaces.contains(namespace)
    });
    if !binding.is(RBAC, "RoleBinding") || subjects.is_empty() || !is_for_the_operator {
        return None;
    }
    let role = role_rules::bound_by(binding, foreign).filter(|role| role.namespace() == binding.namespace());
    let is_a_lock = |resource| matches!(resource, "leases" | "configmaps" | "endpoints" | "events");
    let only_locks =
        role.is_some_and(|role| role.get("rules").items().all(|rule| rule.get("resources").strings().all(is_a_lock)));
    let has_leases = role.is_some_and(|role| {
        role.get("rules").items().any(|rule| rule.get("resources").strings().any(|it| it == "leases"))
    });
    // The lease can move only if each program that takes it is told where.
    let is_told = |setting: Setting<'_>| names_election_namespace(setting.name) && setting.value == binding.namespace();
    let mut holders = deployments.iter().map(|item| item.as_deployment()).filter(|it| names(it.account())).peekable();
    let can_move = holders.peek().is_some() && holders.all(|holder| settings(holder.pod()).into_iter().any(is_told));
    let recipe =
        if only_locks && has_leases && can_move { Adaptation::LeaderElection } else { Adaptation::ForeignRoles };
    Some(ForeignBinding { binding, role, recipe })
}

fn stop(run: &mut Run<'_>, item: Item<'_>, recipe: Option<Adaptation>) {
    let namespace = item.namespace();
    let message =
        format!("{} is meant for the namespace `{namespace}`, but OLM would put it beside the operator", item.object);
    let runs_as_it = run.deployments().iter().any(|deployment| deployment.as_deployment().account() == item.name());
    let accept = |reason| Remedy::accept(&FOREIGN_NAMESPACE, item.object, reason).in_namespace(namespace);
    let remedy = match recipe {
        _ if is_scaffold(namespace) => Remedy::adapt(Adaptation::PlaceholderNamespaces),
        Some(recipe) => Remedy::adapt(recipe),
        None if item.kind() == "ServiceAccount" && runs_as_it => {
            accept("a Deployment of the bundle runs as it").proven()
        }
        None if item.group() == "monitoring.coreos.com" => accept("Prometheus can find it in the install namespace"),
        None => Remedy::exclude(item.object, &format!("a bundle cannot create objects in {namespace}"))
            .in_namespace(namespace)
            .loses(&format!("{} is not created in {namespace}", item.object)),
    };
    if !run.stop_unless_accepted(&FOREIGN_NAMESPACE, item, item.at("metadata.namespace"), message, vec![remedy]) {
        run.block(item);
    }
}

/// What the operator's accounts lose with a binding that is left out.
pub fn lost_rights(run: &Run<'_>, binding: Item<'_>) -> Option<String> {
    let deployments = run.deployments();
    let accounts: BTreeSet<&str> = (binding.get("subjects").items().map(|subject| subject.get("name").str()))
        .filter(|name| deployments.iter().any(|item| item.as_deployment().account() == *name))
        .collect();
    let role = role_rules::bound_by(binding, run.items)?;
    let resources: BTreeSet<&str> =
        role.get("rules").items().flat_map(|rule| rule.get("resources").strings()).collect();
    (!accounts.is_empty() && !resources.is_empty())
        .then(|| format!("that takes from {} the rights on {}", quoted_list(accounts), list(resources)))
}
