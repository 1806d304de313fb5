//! Who may do what once a set of objects is installed, however the rules are spread over roles and the CSV.

use std::collections::{BTreeMap, BTreeSet};

use super::Csv;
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
pub enum Scope {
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

/// A node with its object and its JSON pointer in that object.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    pub object: Object<'a>,
    pub pointer: String,
    pub node: Node<'a>,
}

#[derive(Clone, Debug)]
pub struct Grant<'a> {
    pub scope: Scope,
    pub rights: Rights<'a>,
    /// The namespace that a binding names for an account. `None` is wherever the operator is installed.
    pub pinned: Option<&'a str>,
    /// The rule, or the subject if the rules are unknown.
    pub source: Source<'a>,
    /// The subject that connects the holder to a shipped role.
    pub binding: Option<Source<'a>>,
}

pub type Grants<'a> = BTreeMap<Holder<'a>, Vec<Grant<'a>>>;

/// One verb on one thing. Any part may be a wildcard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Permission<'a> {
    pub target: Target<'a>,
    pub verb: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target<'a> {
    Resource { group: &'a str, resource: &'a str, name: Option<&'a str> },
    Url(&'a str),
}

/// Every grant that `objects` make: through the CSV's permissions, bindings and aggregation.
pub fn grants<'a>(objects: &[Object<'a>]) -> Grants<'a> {
    let mut grants = Grants::new();
    for (entry, scope) in objects.iter().filter_map(|object| object.as_csv()).flat_map(permission_entries) {
        let rules = items(entry.object, format!("{}/rules", entry.pointer), entry.node.get("rules"));
        let holder = Holder::Account(entry.node.get("serviceAccountName").str());
        grants.entry(holder).or_default().extend(rules.map(|rule| grant(scope, rule)));
    }
    let roles = objects.iter().filter(|object| matches!(object.kind(), "Role" | "ClusterRole"));
    let roles: Roles<'a> = roles.map(|&role| ((role.kind(), role.name()), role)).collect();
    let mut bound = BTreeSet::new();
    for &binding in objects.iter().filter(|object| matches!(object.kind(), "RoleBinding" | "ClusterRoleBinding")) {
        bound.extend(add_binding(binding, &roles, &mut grants));
    }
    for (&(kind, name), &role) in &roles {
        let aggregates = role.labels().entries().filter(|(_, value)| kind == "ClusterRole" && value.text() == "true");
        let mut holders: Vec<_> =
            aggregates.filter_map(|(key, _)| key.strip_prefix(AGGREGATE_TO)).map(Holder::Aggregate).collect();
        if holders.is_empty() && !bound.contains(&(kind, name)) {
            holders.push(Holder::Unbound { kind, name });
        }
        let scope = if kind == "Role" { Scope::Namespace } else { Scope::Cluster };
        for holder in holders {
            grants.entry(holder).or_default().extend(rules_of(role, &roles).into_iter().map(|rule| grant(scope, rule)));
        }
    }
    grants
}

/// By kind and name.
type Roles<'a> = BTreeMap<(&'a str, &'a str), Object<'a>>;

fn grant(scope: Scope, rule: Source<'_>) -> Grant<'_> {
    Grant { scope, rights: Rights::Rule(rule.node), pinned: None, source: rule, binding: None }
}

fn items<'a>(object: Object<'a>, pointer: String, list: Node<'a>) -> impl Iterator<Item = Source<'a>> {
    list.items().enumerate().map(move |(index, node)| Source { object, pointer: format!("{pointer}/{index}"), node })
}

/// The entries of `permissions` and `clusterPermissions`.
pub fn permission_entries(csv: Csv<'_>) -> impl Iterator<Item = (Source<'_>, Scope)> {
    [("permissions", Scope::Namespace), ("clusterPermissions", Scope::Cluster)].into_iter().flat_map(
        move |(field, scope)| {
            items(*csv, format!("/spec/install/spec/{field}"), csv.install().get(field))
                .map(move |entry| (entry, scope))
        },
    )
}

/// Returns the role that it gives to someone.
fn add_binding<'a>(binding: Object<'a>, roles: &Roles<'a>, grants: &mut Grants<'a>) -> Option<(&'a str, &'a str)> {
    let reference = binding.get("roleRef");
    let role = (reference.get("kind").str(), reference.get("name").str());
    let rules = roles.get(&role).map(|&role| rules_of(role, roles));
    let scope = if binding.kind() == "RoleBinding" { Scope::Namespace } else { Scope::Cluster };
    for subject in items(binding, "/subjects".to_owned(), binding.get("subjects")) {
        let (holder, pinned) = holder_of(subject.node);
        let held = grants.entry(holder).or_default();
        match &rules {
            Some(rules) => held.extend(rules.iter().map(|rule| Grant {
                pinned,
                binding: Some(subject.clone()),
                ..grant(scope, rule.clone())
            })),
            None => held.push(Grant { rights: Rights::Role(reference), pinned, ..grant(scope, subject) }),
        }
    }
    (!binding.get("subjects").is_empty()).then_some(role)
}

fn holder_of(subject: Node<'_>) -> (Holder<'_>, Option<&str>) {
    let name = subject.get("name").str();
    let account = name.strip_prefix("system:serviceaccount:").and_then(|rest| rest.split_once(':'));
    match (subject.get("kind").str(), account) {
        ("Group", _) => (Holder::Group(name), None),
        ("User", Some((namespace, account))) => (Holder::Account(account), Some(namespace)),
        ("User", None) => (Holder::User(name), None),
        _ => (Holder::Account(name), subject.get("namespace").as_str().filter(|namespace| !namespace.is_empty())),
    }
}

/// A role's own rules, and those of the shipped roles that it aggregates at any depth.
fn rules_of<'a>(role: Object<'a>, roles: &Roles<'a>) -> Vec<Source<'a>> {
    let mut seen = BTreeSet::from([role.name()]);
    let mut pending = vec![role];
    let mut rules = Vec::new();
    while let Some(role) = pending.pop() {
        rules.extend(items(role, "/rules".to_owned(), role.get("rules")));
        for selector in role.at("aggregationRule.clusterRoleSelectors").items() {
            let selected =
                |other: &&Object<'a>| other.kind() == "ClusterRole" && labels::selects(selector, other.labels());
            pending.extend(roles.values().filter(selected).filter(|other| seen.insert(other.name())));
        }
    }
    rules
}

/// Each permission that a `PolicyRule` spells out.
pub fn permissions<'a>(rule: Node<'a>) -> impl Iterator<Item = Permission<'a>> {
    let names = rule.get("resourceNames");
    let names = names.strings().map(Some).chain(names.is_empty().then_some(None));
    // Go decodes a null in a list of strings as "", which is the core group.
    let resources = rule.get("apiGroups").items().map(Node::str).flat_map(move |group| {
        let names = names.clone();
        let named = move |resource| names.clone().map(move |name| Target::Resource { group, resource, name });
        rule.get("resources").strings().flat_map(named)
    });
    let targets = resources.chain(rule.get("nonResourceURLs").strings().map(Target::Url));
    targets.flat_map(move |target| rule.get("verbs").strings().map(move |verb| Permission { target, verb }))
}

/// Whether `rule` allows all that `permission` does, by the API server's matching.
pub fn allows(rule: Node<'_>, permission: Permission<'_>) -> bool {
    let lists = |field, wanted| rule.get(field).items().map(Node::str).any(|listed| listed == "*" || listed == wanted);
    lists("verbs", permission.verb)
        && match permission.target {
            Target::Url(url) => rule
                .get("nonResourceURLs")
                .strings()
                .any(|listed| listed == url || listed.strip_suffix('*').is_some_and(|prefix| url.starts_with(prefix))),
            Target::Resource { group, resource, name } => {
                let of_any = |sub| rule.get("resources").strings().any(|listed| listed.strip_prefix("*/") == Some(sub));
                let names = rule.get("resourceNames");
                lists("apiGroups", group)
                    && (lists("resources", resource) || resource.split_once('/').is_some_and(|(_, sub)| of_any(sub)))
                    && (names.is_empty() || names.strings().any(|listed| Some(listed) == name))
            }
        }
}
