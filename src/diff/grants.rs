//! RBAC as what each holder gains and loses.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::olm::rbac::{self, Grant, Grants, Holder, Permission, Rights, Scope, Source, Target};
use crate::text::list;
use crate::yaml::Node;

/// A rule that spells out more permissions than this is not taken apart: it is equal to another or it is new.
const MOST_PERMISSIONS: usize = 50_000;

/// How many things one message names.
const NAMED: usize = 8;

/// Rights that one side has and the other lacks.
pub struct Surplus<'g, 'a> {
    pub holder: Holder<'a>,
    pub grant: &'g Grant<'a>,
    /// The rule, or the subject when the other side ships the same rule and does not give it to the holder.
    pub source: &'g Source<'a>,
    /// As in "gains …".
    pub words: String,
    /// The part of the rule that the other side lacks.
    pub value: Value,
}

/// What `ours` grants and `theirs` does not.
pub fn surplus<'g, 'a>(ours: &'g Grants<'a>, theirs: &Grants<'a>) -> Vec<Surplus<'g, 'a>> {
    let mut shipped: BTreeMap<(&str, &str), Vec<Node<'a>>> = BTreeMap::new();
    for source in theirs.values().flatten().map(|grant| &grant.source) {
        shipped.entry((source.object.kind(), source.object.name())).or_default().push(source.node);
    }
    let mut found = Vec::new();
    for (&holder, held) in ours {
        // A role that nobody has yet, or that the other side binds, gives and takes nothing by being unbound.
        if matches!(holder, Holder::Unbound { .. }) && !theirs.contains_key(&holder) {
            continue;
        }
        for (grant, words, mut value) in beyond(held, held_by(theirs, holder)) {
            let role = shipped.get(&(grant.source.object.kind(), grant.source.object.name()));
            let rule_is_shared = role.is_some_and(|rules| rules.contains(&grant.source.node));
            let source = grant.binding.as_ref().filter(|_| rule_is_shared).unwrap_or(&grant.source);
            value["subject"] = name_of(holder, grant.pinned).replace('`', "").into();
            value["scope"] = if grant.scope == Scope::Cluster { "cluster" } else { "namespace" }.into();
            found.push(Surplus { holder, grant, source, words, value });
        }
    }
    found
}

/// Whether a pod that goes from the account `old` to `new` may then do more.
pub fn is_wider<'a>((before, after): (&Grants<'a>, &Grants<'a>), old: &'a str, new: &'a str) -> bool {
    let (old, new) = (Holder::Account(old), Holder::Account(new));
    old != new && !beyond(held_by(after, new), held_by(before, old)).is_empty()
}

fn held_by<'g, 'a>(grants: &'g Grants<'a>, holder: Holder<'a>) -> &'g [Grant<'a>] {
    grants.get(&holder).map_or(&[], Vec::as_slice)
}

impl Surplus<'_, '_> {
    pub fn message(&self, verb: &str) -> String {
        let place = match (self.holder, self.grant.scope) {
            (Holder::Aggregate(_) | Holder::Unbound { .. }, _) => "",
            (_, Scope::Cluster) => ", cluster-wide",
            (_, Scope::Namespace) => ", in the operator's namespaces",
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

/// The parts of one holder's grants that `theirs` does not cover, in words and as rules.
fn beyond<'g, 'a>(ours: &'g [Grant<'a>], theirs: &[Grant<'_>]) -> Vec<(&'g Grant<'a>, String, Value)> {
    let keeps_admin = ours.iter().any(is_cluster_admin);
    let mut told = BTreeSet::new();
    let mut found = Vec::new();
    for grant in ours {
        let reaches = |other: &&Grant<'_>| {
            other.scope >= grant.scope && other.pinned.zip(grant.pinned).is_none_or(|(theirs, ours)| theirs == ours)
        };
        let rivals: Vec<&Grant<'_>> = theirs.iter().filter(reaches).collect();
        // A right that is spelt out beside cluster-admin is still told: that binding may work in one namespace only.
        if rivals.iter().any(|other| same_rights(other, grant) || (!keeps_admin && is_cluster_admin(other))) {
            continue;
        }
        match grant.rights {
            Rights::Role(role) => {
                let words = format!("the {} `{}`", role.get("kind").str(), role.get("name").str());
                found.push((grant, words, json!({"roleRef": role.to_json()})));
            }
            Rights::Rule(rule) if rbac::permissions(rule).nth(MOST_PERMISSIONS).is_some() => {
                found.push((grant, format!("a rule of over {MOST_PERMISSIONS} permissions"), rule.to_json()));
            }
            Rights::Rule(rule) => {
                let is_covered = |permission| {
                    rivals
                        .iter()
                        .any(|other| matches!(other.rights, Rights::Rule(rule) if rbac::allows(rule, permission)))
                };
                let extra = rbac::permissions(rule).filter(|&permission| !is_covered(permission));
                let extra = extra.filter(|&permission| told.insert((grant.scope, grant.pinned, permission)));
                found.extend(as_rules(extra).into_iter().map(|(words, value)| (grant, words, value)));
            }
        }
    }
    found
}

fn same_rights(a: &Grant<'_>, b: &Grant<'_>) -> bool {
    match (a.rights, b.rights) {
        (Rights::Role(a), Rights::Role(b)) => a.get("kind") == b.get("kind") && a.get("name") == b.get("name"),
        (Rights::Rule(a), Rights::Rule(b)) => a == b,
        _ => false,
    }
}

fn is_cluster_admin(grant: &Grant<'_>) -> bool {
    matches!(grant.rights, Rights::Role(role)
        if role.get("kind").str() == "ClusterRole" && role.get("name").str() == "cluster-admin")
}

/// Gathers permissions into one rule for each set of verbs.
fn as_rules<'a>(permissions: impl Iterator<Item = Permission<'a>>) -> Vec<(String, Value)> {
    let mut verbs_of: BTreeMap<Target<'a>, BTreeSet<&str>> = BTreeMap::new();
    for permission in permissions {
        verbs_of.entry(permission.target).or_default().insert(permission.verb);
    }
    let mut targets_of: BTreeMap<BTreeSet<&str>, Vec<Target<'a>>> = BTreeMap::new();
    for (target, verbs) in verbs_of {
        targets_of.entry(verbs).or_default().push(target);
    }
    let describe = |(verbs, targets): (BTreeSet<&str>, Vec<Target<'a>>)| {
        let verb_words = if verbs.contains("*") { "every verb".to_owned() } else { list(&verbs) };
        let more = (targets.len() > NAMED).then(|| format!("{} more", targets.len() - NAMED));
        let words = format!("{verb_words} on {}", list(targets.iter().take(NAMED).map(target_words).chain(more)));
        (words, rule_json(verbs, &targets))
    };
    targets_of.into_iter().map(describe).collect()
}

fn target_words(target: &Target<'_>) -> String {
    let (group, resource, name) = match *target {
        Target::Url(url) => return format!("the URL `{url}`"),
        Target::Resource { group, resource, name } => (group, resource, name),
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

fn rule_json<'a>(verbs: BTreeSet<&'a str>, targets: &[Target<'a>]) -> Value {
    let mut fields = BTreeMap::from([("verbs", verbs)]);
    let mut add = |field, value: Option<&'a str>| {
        if let Some(value) = value {
            fields.entry(field).or_default().insert(value);
        }
    };
    for &target in targets {
        match target {
            Target::Url(url) => add("nonResourceURLs", Some(url)),
            Target::Resource { group, resource, name } => {
                add("apiGroups", Some(group));
                add("resources", Some(resource));
                add("resourceNames", name);
            }
        }
    }
    json!(fields)
}
