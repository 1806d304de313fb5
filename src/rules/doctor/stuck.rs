//! Finding the InstallPlans and CSVs of OLM v0 that have not finished.
//!
//! Source: operator-lifecycle-manager v0.46, `transitionInstallPlanState` in
//! `pkg/controller/operators/catalog/operator.go`.

use super::state::{State, condition, phase};
use crate::k8s::Object;
use crate::olm::Csv;
use crate::yaml::Node;

/// How long OLM gives a CSV to install, in seconds.
pub const INSTALL_SECONDS: i64 = 300;
/// How long OLM retries a step of a plan.
const RETRY_SECONDS: i64 = 60;
/// How long a CSV may lag behind the plan that has just met its requirements.
const LAG_SECONDS: i64 = 20;

/// The patch of its status that makes a failed plan run again. OLM does not document this; it was observed to work.
pub const RERUN: &str = r#"{"status":{"phase":"Installing","message":null,"startTime":null,"conditions":null}}"#;

/// One install or upgrade that has not finished.
pub struct Stuck<'a> {
    /// The plan that installs it, while the cluster has that.
    pub plan: Option<Object<'a>>,
    /// The plan has not run to its end. Otherwise it is the CSV that fails.
    pub is_in_plan: bool,
    pub namespace: &'a str,
    /// The CSV's name.
    pub release: &'a str,
    pub csv: Option<Csv<'a>>,
    /// The release that it is to replace.
    pub previous: Option<Csv<'a>>,
    pub subscription: Option<Object<'a>>,
    /// What the finding points at.
    pub subject: Object<'a>,
    /// OLM's own words, a line each.
    pub said: Vec<String>,
    /// OLM may yet finish it, as far as the time that has passed tells.
    pub is_recent: bool,
}

impl Stuck<'_> {
    pub fn title(&self) -> String {
        let what = if self.previous.is_some() { "the upgrade to" } else { "the install of" };
        format!("{what} `{}` in `{}`", self.release, self.namespace)
    }

    /// What each of its findings begins with.
    pub fn lead(&self) -> String {
        format!("{} is stuck", self.title())
    }

    pub fn has_failed_plan(&self) -> bool {
        self.plan.is_some_and(|plan| phase(plan) == "Failed")
    }
}

/// The name of the plan that a Subscription waits for, or had last.
pub fn plan_name<'a>(subscription: Object<'a>) -> &'a str {
    let [new, old] = ["status.installPlanRef.name", "status.installplan.name"].map(|at| subscription.at(at).str());
    if new.is_empty() { old } else { new }
}

pub fn steps<'a>(plan: Object<'a>) -> impl Iterator<Item = Node<'a>> + Clone {
    plan.at("status.plan").items()
}

pub fn is_done(step: Node<'_>) -> bool {
    matches!(step.get("status").str(), "Created" | "Present")
}

/// The CSVs that a plan installs.
pub fn releases<'a>(plan: Object<'a>) -> impl Iterator<Item = &'a str> + Clone {
    plan.at("spec.clusterServiceVersionNames").strings()
}

/// Whether OLM has nothing more to do for a CSV, or is only taking it away.
pub fn is_settled(csv: Object<'_>) -> bool {
    matches!(phase(csv), "Succeeded" | "Replacing" | "Deleting")
}

/// Whether a plan still matters. Earlier ones stay on the cluster as history, failed ones too.
pub fn is_current(plan: Object<'_>, state: &State) -> bool {
    let mut subscriptions = state.subscriptions.within(plan.namespace());
    if subscriptions.clone().any(|it| plan_name(it) == plan.name()) {
        return true;
    }
    let generation = |plan: Object<'_>| plan.at("spec.generation").as_int();
    let is_newest = state.plans.within(plan.namespace()).all(|other| generation(other) <= generation(plan));
    let is_open = |name| state.csv(plan.namespace(), name).is_some_and(|csv| !is_settled(*csv));
    let is_awaited = |it: Object<'_>| {
        plan_name(it).is_empty() && releases(plan).any(|name| it.at("status.currentCSV").str() == name)
    };
    is_newest && (releases(plan).any(is_open) || subscriptions.any(is_awaited) || !state.subscriptions.is_known())
}

pub fn all(state: &State) -> Vec<Stuck<'_>> {
    let is_running = |plan: &Object<'_>| matches!(phase(*plan), "Failed" | "Installing") && is_current(*plan, state);
    let plans: Vec<_> = state.plans.iter().filter(is_running).collect();
    let is_in_plan = |csv: Object<'_>| {
        plans.iter().any(|plan| plan.namespace() == csv.namespace() && releases(*plan).any(|name| name == csv.name()))
    };
    let csvs = state.csvs.iter().filter(|csv| !is_settled(*csv) && !is_in_plan(*csv)).filter_map(Object::as_csv);
    plans.iter().map(|plan| of_plan(*plan, state)).chain(csvs.map(|csv| of_csv(csv, state))).collect()
}

fn of_plan<'a>(plan: Object<'a>, state: &'a State) -> Stuck<'a> {
    let namespace = plan.namespace();
    let stopped_at = steps(plan).find(|step| !is_done(*step)).and_then(|step| step.get("resolving").as_str());
    let release = stopped_at.or_else(|| releases(plan).next()).unwrap_or(plan.name());
    let of_condition = condition(plan, "Installed", "False").map(|it| it.get("message"));
    let said = [plan.at("status.message")].into_iter().chain(of_condition).map(Node::str).find(|it| !it.is_empty());
    let waits = state.subscriptions.within(namespace).filter(|it| plan_name(*it) == plan.name());
    let subscription = waits.min_by_key(|it| it.at("status.currentCSV").str() != release);
    let csv = state.csv(namespace, release);
    let replaced = csv.map(|csv| csv.spec().get("replaces"));
    let installed = subscription.map(|it| it.at("status.installedCSV"));
    let previous = replaced.into_iter().chain(installed).map(Node::str).filter(|name| *name != release);
    // A plan that has been told to run again has no start until OLM takes it up.
    let started = plan.at("status.startTime");
    let patience = if said.is_some() { RETRY_SECONDS } else { INSTALL_SECONDS };
    let is_young = if started.is_set() { state.age(started) < patience } else { said.is_none() };
    Stuck {
        plan: Some(plan),
        is_in_plan: true,
        namespace,
        release,
        csv,
        previous: previous.filter_map(|name| state.csv(namespace, name)).next(),
        subscription,
        subject: plan,
        said: said.map(str::to_owned).into_iter().collect(),
        is_recent: phase(plan) != "Failed" && is_young,
    }
}

fn of_csv<'a>(csv: Csv<'a>, state: &'a State) -> Stuck<'a> {
    let plans = state.plans.within(csv.namespace()).filter(|plan| releases(*plan).any(|name| name == csv.name()));
    let plan = plans.max_by_key(|plan| plan.at("spec.generation").as_int());
    let status = csv.get("status");
    // OLM retries a failed CSV in a loop, so the cause is often in the history and not in the present phase.
    let history: Vec<_> =
        status.get("conditions").items().rev().take_while(|it| it.get("phase").str() != "Succeeded").collect();
    let failure = [status].into_iter().chain(history.iter().copied()).find(|it| it.get("phase").str() == "Failed");
    let words = |it: Node<'_>| format!("{}: {}", it.get("reason").str(), it.get("message").str());
    let is_unmet = status.get("reason").str() == "RequirementsNotMet";
    let mut said: Vec<_> = failure.map(words).into_iter().collect();
    if is_unmet {
        said.extend(unmet(status));
    }
    if said.is_empty() && status.get("reason").is_set() {
        said.push(words(status));
    }
    let began = history.last().map_or(status.get("lastTransitionTime"), |it| it.get("lastTransitionTime"));
    let began = if began.is_set() { began } else { csv.at("metadata.creationTimestamp") };
    let completed = plan.and_then(|plan| condition(plan, "Installed", "True")).map(|it| it.get("lastTransitionTime"));
    let since_plan = completed.map_or(i64::MAX, |time| state.age(time));
    let is_recent = match (failure, is_unmet) {
        (Some(_), _) => false,
        (None, true) => since_plan < LAG_SECONDS,
        (None, false) => state.age(began).min(since_plan) < INSTALL_SECONDS,
    };
    Stuck {
        plan,
        is_in_plan: false,
        namespace: csv.namespace(),
        release: csv.name(),
        csv: Some(csv),
        previous: state.csv(csv.namespace(), csv.spec().get("replaces").str()),
        subscription: state.subscription_of(*csv),
        subject: *csv,
        said,
        is_recent,
    }
}

/// OLM stops updating this list at the first requirement that stays unmet, so its accounts count only when alone.
fn unmet(status: Node<'_>) -> Vec<String> {
    let is_met = |it: &Node<'_>| matches!(it.get("status").str(), "Present" | "DeploymentFound");
    let unmet = status.get("requirementStatus").items().filter(|it| !is_met(it));
    let (accounts, others): (Vec<_>, Vec<_>) = unmet.partition(|it| it.get("kind").str() == "ServiceAccount");
    let words =
        |it: Node<'_>| format!("{} {}: {}", it.get("kind").str(), it.get("name").str(), it.get("message").str());
    if others.is_empty() { accounts } else { others }.into_iter().map(words).collect()
}
