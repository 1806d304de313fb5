//! Who may do what once a bundle is installed: by its own roles and bindings, and by those that OLM makes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};

use super::Csv;
use super::render::{Created, Origin, Rendered};
use crate::k8s::rbac::{RuleIndex, Subject};
use crate::k8s::{Object, labels};
use crate::yaml::Node;

const AGGREGATE_TO: &str = "rbac.authorization.k8s.io/aggregate-to-";

/// Whoever has a grant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder<'a> {
    Account(&'a str),
    User(&'a str),
    Group(&'a str),
    /// Everyone who has a role that takes these rules in, such as `edit`.
    Aggregate(&'a str),
    /// Whoever an administrator binds to a role that the bundle ships and does not bind.
    Unbound {
        kind: &'a str,
        name: &'a str,
    },
}

/// Where a grant holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GrantScope {
    Namespace,
    Cluster,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rights<'a> {
    /// A `PolicyRule`.
    Rule(Node<'a>),
    /// The `roleRef` of a role that the bundle does not ship, whose rules are unknown.
    Role(Node<'a>),
}

/// A node, with the manifest or the CSV that it comes from and its JSON pointer there.
#[derive(Clone, Debug)]
pub struct SourcedNode<'a> {
    pub object: Object<'a>,
    pub pointer: String,
    pub node: Node<'a>,
}

#[derive(Clone, Debug)]
pub struct Grant<'a> {
    pub scope: GrantScope,
    pub rights: Rights<'a>,
    /// The namespace that a binding names for an account, unless that is known to be the install namespace.
    pub pinned: Option<&'a str>,
    /// The binding, or the role if nothing binds it.
    pub by: &'a Created,
    /// The rule, or the subject if the rules are unknown.
    pub source: SourcedNode<'a>,
    /// The subject that connects the holder to a shipped role.
    pub binding: Option<SourcedNode<'a>>,
}

/// Every grant of a release, by holder.
#[derive(Debug, Default)]
pub struct Grants<'a> {
    by_holder: BTreeMap<Holder<'a>, Vec<Grant<'a>>>,
    /// The install namespace; empty if it is not known.
    pub namespace: &'a str,
}

impl<'a> Grants<'a> {
    /// What an account in the install namespace has, in its own name or as a member of a group. Where that namespace
    /// is not known, a subject in any namespace counts.
    pub fn of_account<'g>(&'g self, account: &'g str) -> impl Iterator<Item = &'g Grant<'a>> + Clone {
        let own = self.by_holder.get(&Holder::Account(account)).into_iter().flatten();
        let groups = self.by_holder.range(Holder::Group("")..Holder::Aggregate("")).filter(move |(holder, _)| {
            matches!(holder, Holder::Group(group) if Subject::Group(group).includes(account, self.namespace))
        });
        own.filter(|grant| grant.pinned.is_none() || self.namespace.is_empty()).chain(groups.flat_map(|(_, held)| held))
    }
}

impl<'a> Deref for Grants<'a> {
    type Target = BTreeMap<Holder<'a>, Vec<Grant<'a>>>;

    fn deref(&self) -> &Self::Target {
        &self.by_holder
    }
}

impl DerefMut for Grants<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.by_holder
    }
}

/// The rules among `grants` that hold in `scope`. [`GrantScope::Namespace`] is the install namespace.
pub fn index<'g, 'a: 'g>(grants: impl IntoIterator<Item = &'g Grant<'a>>, scope: GrantScope) -> RuleIndex<'a> {
    let holding = grants.into_iter().filter(|grant| grant.scope >= scope && grant.by.elsewhere.is_none());
    holding.filter_map(|grant| if let Rights::Rule(rule) = grant.rights { Some(rule) } else { None }).collect()
}

/// Every grant that the rendered objects make, by binding or by aggregation. `namespace` is the install namespace,
/// or empty. OLM's roles for the OperatorCondition and for the users of an owned API are left out: every release has
/// them, and no bundle chooses them.
pub fn grants<'a>(rendered: &'a Rendered, namespace: &'a str) -> Grants<'a> {
    let mut grants = Grants { namespace, ..Grants::default() };
    let objects = rendered.objects.iter().filter(|it| !matches!(it.origin, Origin::Condition | Origin::UserRole));
    let roles = objects.clone().filter(|it| matches!(it.kind(), "Role" | "ClusterRole"));
    let roles: RolesByName<'a> = roles.map(|role| ((role.kind(), role.name()), role)).collect();
    let mut bound = BTreeSet::new();
    let (shipped, own): (Vec<_>, Vec<_>) = objects
        .filter(|it| matches!(it.kind(), "RoleBinding" | "ClusterRoleBinding"))
        .partition(|binding| binding.origin == Origin::Manifest);
    for binding in own.into_iter().chain(shipped) {
        bound.extend(add_binding(binding, &roles, &mut grants));
    }
    for (&(kind, name), &role) in &roles {
        let labels = role.object().labels().entries();
        let aggregates = labels.filter(|(_, value)| kind == "ClusterRole" && value.text() == "true");
        let mut holders: Vec<_> =
            aggregates.filter_map(|(key, _)| key.strip_prefix(AGGREGATE_TO)).map(Holder::Aggregate).collect();
        if holders.is_empty() && !bound.contains(&(kind, name)) {
            holders.push(Holder::Unbound { kind, name });
        }
        for holder in holders {
            grants.entry(holder).or_default().extend(rules_of(role, &roles).into_iter().map(|rule| grant(role, rule)));
        }
    }
    grants
}

/// By kind and name.
type RolesByName<'a> = BTreeMap<(&'a str, &'a str), &'a Created>;

fn grant<'a>(by: &'a Created, rule: SourcedNode<'a>) -> Grant<'a> {
    let scope = if by.is_namespaced() { GrantScope::Namespace } else { GrantScope::Cluster };
    Grant { scope, rights: Rights::Rule(rule.node), pinned: None, by, source: rule, binding: None }
}

/// The items of a rendered object's list. One that OLM added has the pointer of the CSV's entry.
fn items<'a>(created: &'a Created, key: &'a str) -> impl Iterator<Item = SourcedNode<'a>> {
    let list = created.object().get(key);
    let written = match (created.origin, key) {
        (Origin::Manifest, _) | (Origin::Permissions, "rules") => list.len(),
        (Origin::Promoted, "rules") => list.len().saturating_sub(1),
        _ => 0,
    };
    list.items().enumerate().map(move |(index, node)| {
        let pointer =
            if index < written { format!("{}/{key}/{index}", created.pointer) } else { created.pointer.clone() };
        SourcedNode { object: created.source(), pointer, node }
    })
}

/// The entries of `permissions` and `clusterPermissions`.
pub fn permission_entries(csv: Csv<'_>) -> impl Iterator<Item = (SourcedNode<'_>, GrantScope)> {
    let lists = [("permissions", GrantScope::Namespace), ("clusterPermissions", GrantScope::Cluster)];
    lists.into_iter().flat_map(move |(field, scope)| {
        csv.install().get(field).items().enumerate().map(move |(index, node)| {
            (SourcedNode { object: *csv, pointer: format!("/spec/install/spec/{field}/{index}"), node }, scope)
        })
    })
}

/// Returns the role that it gives to someone.
fn add_binding<'a>(
    binding: &'a Created,
    roles: &RolesByName<'a>,
    grants: &mut Grants<'a>,
) -> Option<(&'a str, &'a str)> {
    let reference = binding.object().get("roleRef");
    let role = (reference.get("kind").str(), reference.get("name").str());
    let rules = roles.get(&role).map(|&role| rules_of(role, roles));
    for subject in items(binding, "subjects") {
        let (holder, pinned) = match Subject::of(subject.node) {
            Subject::Account { name, namespace } => {
                (Holder::Account(name), namespace.filter(|it| *it != grants.namespace))
            }
            Subject::User(name) => (Holder::User(name), None),
            Subject::Group(name) => (Holder::Group(name), None),
        };
        let held = grants.entry(holder).or_default();
        let link = (binding.origin == Origin::Manifest).then_some(&subject);
        match &rules {
            Some(rules) => held.extend(rules.iter().map(|rule| Grant {
                pinned,
                binding: link.cloned(),
                ..grant(binding, rule.clone())
            })),
            None => held.push(Grant { rights: Rights::Role(reference), pinned, ..grant(binding, subject) }),
        }
    }
    (!binding.object().get("subjects").is_empty()).then_some(role)
}

/// A role's own rules, and those of the shipped roles that it aggregates at any depth.
fn rules_of<'a>(role: &'a Created, roles: &RolesByName<'a>) -> Vec<SourcedNode<'a>> {
    let mut seen = BTreeSet::from([role.name()]);
    let mut pending = vec![role];
    let mut rules = Vec::new();
    while let Some(role) = pending.pop() {
        rules.extend(items(role, "rules"));
        for selector in role.object().at("aggregationRule.clusterRoleSelectors").items() {
            let selected = |other: &&&'a Created| {
                other.kind() == "ClusterRole" && labels::selects(selector, other.object().labels())
            };
            pending.extend(roles.values().filter(selected).filter(|other| seen.insert(other.name())).copied());
        }
    }
    rules
}
