//! RBAC as what each holder gains and loses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::lists::fingerprint;
use crate::k8s::rbac::{self, MOST_PERMISSIONS, Permission, Protected, RuleIndex};
use crate::olm::render::Origin;
use crate::olm::rights::{Grant, GrantScope, Grants, Holder, Rights, SourcedNode};
use crate::text::list;

/// How many things one message names.
const NAMED: usize = 8;

/// Rights that one side has and the other lacks.
pub struct Surplus<'g, 'a> {
    pub holder: Holder<'a>,
    pub grant: &'g Grant<'a>,
    /// The rule, or the subject when the other side ships the same rule and does not give it to the holder.
    pub source: &'g SourcedNode<'a>,
    /// As in "gains …".
    pub words: String,
    /// The part of the rule that the other side lacks.
    pub value: Value,
}

/// Which side is searched for rights that the other lacks.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Gained,
    Lost,
}

/// What `ours` grants and `theirs` does not.
pub fn surplus<'g, 'a>(ours: &'g Grants<'a>, theirs: &Grants<'a>, direction: Direction) -> Vec<Surplus<'g, 'a>> {
    let identity = |source: &SourcedNode<'a>| (source.object.kind(), source.object.name(), fingerprint(source.node));
    let shipped: BTreeSet<_> = theirs.values().flatten().map(|grant| identity(&grant.source)).collect();
    let mut found = Vec::new();
    for (&holder, held) in ours.iter() {
        // A role that nobody has yet, or that the other side binds, gives and takes nothing by being unbound.
        if matches!(holder, Holder::Unbound { .. }) && !theirs.contains_key(&holder) {
            continue;
        }
        for (grant, words, mut value) in beyond(held, held_by(theirs, holder), ours.namespace, direction) {
            let rule_is_shared = shipped.contains(&identity(&grant.source));
            let source = grant.binding.as_ref().filter(|_| rule_is_shared).unwrap_or(&grant.source);
            value["subject"] = name_of(holder, grant.pinned).replace('`', "").into();
            value["scope"] = if grant.scope == GrantScope::Cluster { "cluster" } else { "namespace" }.into();
            found.push(Surplus { holder, grant, source, words, value });
        }
    }
    found
}

/// Whether a pod that goes from the account `old` to `new` may then do more.
pub fn is_wider<'a>((before, after): (&Grants<'a>, &Grants<'a>), old: &'a str, new: &'a str) -> bool {
    let (old, new) = (Holder::Account(old), Holder::Account(new));
    old != new && !beyond(held_by(after, new), held_by(before, old), after.namespace, Direction::Gained).is_empty()
}

fn held_by<'g, 'a>(grants: &'g Grants<'a>, holder: Holder<'a>) -> &'g [Grant<'a>] {
    grants.get(&holder).map_or(&[], Vec::as_slice)
}

impl Surplus<'_, '_> {
    pub fn message(&self, verb: &str) -> String {
        let place = match (self.holder, self.grant.scope) {
            (Holder::Aggregate(_) | Holder::Unbound { .. }, _) => "",
            _ if self.grant.by.elsewhere.is_some() => {
                &format!(", in `{}`", self.grant.by.elsewhere.as_deref().unwrap_or_default())
            }
            (_, GrantScope::Cluster) if self.grant.by.origin == Origin::Promoted => {
                ", cluster-wide in the mode AllNamespaces"
            }
            (_, GrantScope::Cluster) => ", cluster-wide",
            (_, GrantScope::Namespace) => ", in the operator's namespaces",
        };
        format!("{} {verb} {}{place}", name_of(self.holder, self.grant.pinned), self.words)
    }
}

fn name_of(holder: Holder<'_>, pinned: Option<&str>) -> String {
    match (holder, pinned) {
        (Holder::Account(name), None) => name.to_owned(),
        (Holder::Account(name), Some(namespace)) => format!("{namespace}/{name}"),
        (Holder::User(name), _) => format!("the user `{name}`"),
        (Holder::Group(name), _) => format!("the group `{name}`"),
        (Holder::Aggregate(name), _) => format!("everyone with the role `{name}`"),
        (Holder::Unbound { kind, name }, _) => format!("whoever is bound to {kind} `{name}`"),
    }
}

/// What a holder has on the other side that reaches as far as one of its grants on this side.
#[derive(Default)]
struct Rivals<'a> {
    rules: RuleIndex<'a>,
    /// The kind and name of each role whose rules are unknown.
    roles: BTreeSet<(&'a str, &'a str)>,
}

impl<'a> Rivals<'a> {
    /// Where the install namespace is not known, an account in a fixed one may be the operator's own. So a move
    /// between the two gains nothing, but what held in any namespace and now holds in one is lost.
    fn new(grant: &Grant<'_>, theirs: &[Grant<'a>], namespace: &str, direction: Direction) -> Self {
        let may_be_same = |other: &Grant<'_>| {
            namespace.is_empty()
                && (other.pinned.is_none() || (grant.pinned.is_none() && direction == Direction::Gained))
        };
        let reaches =
            |other: &&Grant<'_>| other.scope >= grant.scope && (other.pinned == grant.pinned || may_be_same(other));
        let (mut rules, mut roles) = (Vec::new(), BTreeSet::new());
        for other in theirs.iter().filter(reaches) {
            match other.rights {
                Rights::Rule(rule) => rules.push(rule),
                Rights::Role(role) => drop(roles.insert((role.get("kind").str(), role.get("name").str()))),
            }
        }
        Self { rules: rules.into_iter().collect(), roles }
    }
}

/// The parts of one holder's grants that `theirs` does not cover, in words and as rules.
fn beyond<'g, 'a>(
    ours: &'g [Grant<'a>],
    theirs: &[Grant<'a>],
    namespace: &str,
    direction: Direction,
) -> Vec<(&'g Grant<'a>, String, Value)> {
    let keeps_admin = ours.iter().any(is_cluster_admin);
    let mut rivals_of = BTreeMap::new();
    let mut told = BTreeSet::new();
    let mut found = Vec::new();
    // A right that is gained in the whole cluster is not told again for the operator's namespaces.
    let (wide, narrow): (Vec<_>, Vec<_>) = ours.iter().partition(|grant| grant.scope == GrantScope::Cluster);
    for grant in wide.into_iter().chain(narrow) {
        let rivals = rivals_of
            .entry((grant.scope, grant.pinned))
            .or_insert_with(|| Rivals::new(grant, theirs, namespace, direction));
        // A right that is spelt out beside cluster-admin is still told: that binding may work in one namespace only.
        if !keeps_admin && rivals.roles.contains(&CLUSTER_ADMIN) {
            continue;
        }
        match grant.rights {
            Rights::Role(role) if rivals.roles.contains(&(role.get("kind").str(), role.get("name").str())) => {}
            Rights::Role(role) => {
                let words = format!("the {} `{}`", role.get("kind").str(), role.get("name").str());
                found.push((grant, words, json!({"roleRef": role.to_json()})));
            }
            Rights::Rule(rule) if rivals.rules.covers(rule) => {}
            Rights::Rule(rule) if rbac::is_vast(rule) => {
                found.push((grant, format!("a rule of over {MOST_PERMISSIONS} permissions"), rule.to_json()));
            }
            Rights::Rule(rule) => {
                let extra =
                    rbac::permissions(rule).filter(|&it| !rivals.rules.allows(it) && told.insert((grant.pinned, it)));
                found.extend(as_rules(extra).into_iter().map(|(words, value)| (grant, words, value)));
            }
        }
    }
    found
}

const CLUSTER_ADMIN: (&str, &str) = ("ClusterRole", "cluster-admin");

fn is_cluster_admin(grant: &Grant<'_>) -> bool {
    matches!(grant.rights, Rights::Role(role)
        if (role.get("kind").str(), role.get("name").str()) == CLUSTER_ADMIN)
}

/// Gathers permissions into one rule for each set of verbs.
fn as_rules<'a>(permissions: impl Iterator<Item = Permission<'a>>) -> Vec<(String, Value)> {
    let mut verbs_of: BTreeMap<Protected<'a>, BTreeSet<&str>> = BTreeMap::new();
    for permission in permissions {
        verbs_of.entry(permission.target).or_default().insert(permission.verb);
    }
    let mut targets_of: BTreeMap<BTreeSet<&str>, Vec<Protected<'a>>> = BTreeMap::new();
    for (target, verbs) in verbs_of {
        targets_of.entry(verbs).or_default().push(target);
    }
    let describe = |(verbs, targets): (BTreeSet<&str>, Vec<Protected<'a>>)| {
        let verb_words = if verbs.contains("*") { "every verb".to_owned() } else { list(&verbs) };
        let more = (targets.len() > NAMED).then(|| format!("{} more", targets.len() - NAMED));
        let words = format!("{verb_words} on {}", list(targets.iter().take(NAMED).map(target_words).chain(more)));
        (words, rule_json(verbs, &targets))
    };
    targets_of.into_iter().map(describe).collect()
}

fn target_words(target: &Protected<'_>) -> String {
    let (group, resource, name) = match *target {
        Protected::Url(url) => return format!("the URL `{url}`"),
        Protected::Resource { group, resource, name } => (group, resource, name),
    };
    let what = match (group, resource) {
        ("*", "*") => "everything".to_owned(),
        ("", "*") => "every core resource".to_owned(),
        (_, "*") => format!("everything in {group}"),
        ("", _) => resource.to_owned(),
        ("*", _) => format!("{resource} of any group"),
        _ => format!("{resource} ({group})"),
    };
    name.map_or_else(|| what.clone(), |name| format!("{what} named `{name}`"))
}

fn rule_json<'a>(verbs: BTreeSet<&'a str>, targets: &[Protected<'a>]) -> Value {
    let mut fields = BTreeMap::from([("verbs", verbs)]);
    let mut add = |field, value: Option<&'a str>| {
        if let Some(value) = value {
            fields.entry(field).or_default().insert(value);
        }
    };
    for &target in targets {
        match target {
            Protected::Url(url) => add("nonResourceURLs", Some(url)),
            Protected::Resource { group, resource, name } => {
                add("apiGroups", Some(group));
                add("resources", Some(resource));
                add("resourceNames", name);
            }
        }
    }
    json!(fields)
}
