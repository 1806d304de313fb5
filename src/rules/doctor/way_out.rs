//! What the cluster's administrator can do about each cause. A rule's own help speaks to the bundle's maintainer.

use super::stuck::{RERUN, Stuck};
use super::{GROUP, symptoms};
use crate::finding::rule::Rule;
use crate::rules::bundle::references;
use crate::rules::bundle::requirements::DEPENDENCY;
use crate::rules::preflight::existing::{CR_LIST_FAILED, EXISTING_CR_INVALID};
use crate::rules::preflight::facts::Address;
use crate::rules::preflight::operators::{NOT_UPGRADEABLE, OPERATOR_GROUP, OWNED_API_CONFLICT};
use crate::rules::preflight::ownership::{DEPLOYMENT_TAKEN, OBJECT_EXISTS};
use crate::rules::preflight::replaced;
use crate::rules::preflight::requirements::{KIND_NOT_SERVED, NATIVE_API_MISSING};
use crate::rules::upgrade::coexistence::STILL_HELD;
use crate::rules::upgrade::crd::CRD_RENAMED;
use crate::rules::upgrade::csv::{INSTALL_MODE_DROPPED, MIN_KUBE_VERSION_RAISED};
use crate::rules::upgrade::schema::FIELD_REMOVED;

pub const PUBLISHER: &str = "only the publisher can mend this, with a new release";

const ON_THE_CLUSTER: &[(&Rule, &str)] = &[
    (&EXISTING_CR_INVALID, "correct the objects so that they fit the new schema"),
    (&CR_LIST_FAILED, "get the CRD's conversion webhook to answer"),
    (&FIELD_REMOVED, "save the values, and take the field out of the objects"),
    (&KIND_NOT_SERVED, "install what serves the kind; if Kubernetes has removed it, only the publisher can mend this"),
    (&NATIVE_API_MISSING, "install what serves the API; if nothing does, only the publisher can mend this"),
    (&MIN_KUBE_VERSION_RAISED, "upgrade the cluster"),
    (&INSTALL_MODE_DROPPED, "give the OperatorGroup targets that the release supports"),
    (&OPERATOR_GROUP, "keep exactly one OperatorGroup in the namespace"),
    (&OWNED_API_CONFLICT, "uninstall the other owner of the API, or give the two OperatorGroups separate targets"),
    (&NOT_UPGRADEABLE, "let the operator finish its work, or override `Upgradeable` in its OperatorCondition"),
    (&DEPENDENCY, "add a catalog that has what is required, or install it in this namespace"),
    (&DEPLOYMENT_TAKEN, "install one of the two operators in another namespace"),
    (&STILL_HELD, "take it from the object that has it, or ask the publisher for a release that does not need it"),
    (&OBJECT_EXISTS, OBJECT_EXISTS.help),
    (&CRD_RENAMED, "only the publisher can mend this, unless you delete the other CRD, and with it all its objects"),
];

/// What mends a fault of this rule without a new release, if anything does.
pub fn on_the_cluster(rule: &Rule) -> Option<&'static str> {
    if let Some(own) = GROUP.rules.iter().find(|own| **own == rule) {
        return Some(own.help);
    }
    if references::GROUP.rules.contains(&rule) {
        return Some("create the object that is missing");
    }
    if replaced::cost_of_deleting(rule).is_some() {
        return Some("delete the old object, if you accept the cost");
    }
    ON_THE_CLUSTER.iter().find(|(known, _)| *known == rule).map(|(_, help)| *help)
}

/// The command that deletes the object which a line of OLM's says cannot be changed, and its cost.
pub fn deletion(rule: &Rule, line: &str, namespace: &str) -> Option<String> {
    let (kind, name) = symptoms::refused_object(line)?;
    replaced::deletion(rule, &Address::new(kind, namespace, name))
}

pub fn repair_command(namespace: &str) -> String {
    format!("`olmkit doctor --namespace {namespace} --repair`")
}

/// The help for a cause of `stuck`, and a note with the commands that only a person should run.
pub fn of(rule: &Rule, stuck: &Stuck<'_>) -> (String, Option<String>) {
    match on_the_cluster(rule) {
        Some(step) if stuck.has_failed_plan() => {
            (format!("{step}; then run {}", repair_command(stuck.namespace)), None)
        }
        Some(step) => (format!("{step}; OLM then goes on by itself"), None),
        None => (format!("{PUBLISHER}; tell them: {}", rule.help), Some(reinstall(stuck))),
    }
}

/// Like [`of`], where `--repair` cannot see that the cause is gone.
pub fn by_hand(rule: &Rule, stuck: &Stuck<'_>) -> (String, Option<String>) {
    let Some((step, plan)) = on_the_cluster(rule).zip(stuck.plan.filter(|_| stuck.has_failed_plan())) else {
        return of(rule, stuck);
    };
    let command = format!("kubectl patch installplan {} -n {}", plan.name(), stuck.namespace);
    let note = format!("this has the plan run again:\n  {command} --subresource status --type merge -p '{RERUN}'");
    (format!("{step}; then have the plan run again"), Some(note))
}

/// OLM never leaves a stuck release for a later one.
pub fn reinstall(stuck: &Stuck<'_>) -> String {
    let namespace = stuck.namespace;
    let mut commands = Vec::new();
    if let Some(name) = stuck.subscription.map(|it| it.name()) {
        commands.push(format!("kubectl delete subscriptions.operators.coreos.com {name} -n {namespace}"));
    }
    let csvs: Vec<_> = stuck.csv.iter().chain(&stuck.previous).map(|csv| csv.name()).collect();
    if !csvs.is_empty() {
        commands.push(format!("kubectl delete csv {} -n {namespace}", csvs.join(" ")));
    }
    if commands.is_empty() {
        commands.push(format!("kubectl delete installplan {} -n {namespace}", stuck.subject.name()));
    }
    format!(
        "OLM does not move on to that release by itself. Once it is out, run this and subscribe again:\n  {}\n{CSV_COST}",
        commands.join("\n  ")
    )
}

pub const CSV_COST: &str = "cost: the operator stops until it is installed again, and loses the Secrets and ConfigMaps \
                            that its CSV owns; its CRDs and their objects stay";
