//! Why one install or upgrade of OLM v0 is stuck.
//!
//! OLM reports only the first obstacle, and often only its symptom. The plan holds the release's manifests, so the
//! checks of `validate` and `preflight` can name every obstacle. OLM's words count where those find none.

use std::path::Path;

use super::state::{State, place};
use super::stored::{self, Dropped};
use super::stuck::{self, Stuck};
use super::{INSTALLER_FORBIDDEN, PLAN_FAILED, STUCK, WAITING, symptoms, way_out};
use crate::finding::rule::{Rule, Severity};
use crate::finding::{Draft, Finding, Findings};
use crate::k8s::Object;
use crate::olm::platform::Olm;
use crate::rules::bundle::references;
use crate::rules::bundle::requirements::DEPENDENCY;
use crate::rules::preflight::existing::{CR_LIST_FAILED, EXISTING_CR_INVALID};
use crate::rules::preflight::operators::OPERATOR_GROUP;
use crate::rules::subjects;
use crate::rules::upgrade::schema::FIELD_REMOVED;
use crate::rules::upgrade::stored::STORED_VERSION_REMOVED;
use crate::yaml::Document;

/// The longest quotation of OLM, in characters.
const QUOTED: usize = 600;

/// What the checks made of a stuck release.
#[derive(Default)]
pub struct Examination {
    /// The CRDs of the plan, as far as their manifests could be read.
    pub crds: Vec<Document>,
    /// Of the bundle's own checks, and of those against the cluster.
    pub findings: Vec<Finding>,
    /// The release's manifests cannot be had, so no run can see that a cause is gone.
    pub lacks_manifests: bool,
    /// The checks against the cluster ran, so a fault that they do not find is gone.
    pub saw_cluster: bool,
    /// Some objects could not be listed, so the new schemas may prune them unseen.
    pub missed_objects: bool,
    /// Why the release's Deployments have no pods.
    pub refusals: Vec<String>,
}

/// What `--repair` can do for one stuck release.
#[derive(Debug)]
pub struct SafeSteps {
    /// As in "the upgrade to `a.v2` in `b`".
    pub title: String,
    /// To be migrated.
    pub crds: Vec<String>,
    /// To be run again. OLM v1 has none, and retries by itself.
    pub plan: Option<PlanName>,
}

#[derive(Debug)]
pub struct PlanName {
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

/// The findings about one stuck release.
#[derive(Default)]
pub struct Diagnosis {
    pub findings: Findings,
    /// The CRDs whose stored versions they name.
    pub crds: Vec<String>,
    pub remedy: Option<SafeSteps>,
}

impl Diagnosis {
    /// An error about `subject`. Findings of one subject are shown together.
    pub fn add(&mut self, rule: &'static Rule, subject: Object<'_>, message: String) -> Draft<'_> {
        self.findings.add(rule, place(subject), message).severity(Severity::Error)
    }

    /// Reports a line of OLM's under the rule that names its cause.
    pub fn add_symptom(&mut self, rule: &'static Rule, subject: Object<'_>, lead: &str, line: &str) -> Draft<'_> {
        let (first, rest) = rule.summary.trim_end_matches('.').split_once(' ').unwrap_or_default();
        let first = if first.chars().skip(1).any(char::is_uppercase) { first.to_owned() } else { first.to_lowercase() };
        self.add(rule, subject, format!("{lead}: {first} {rest}")).note(quote(line))
    }

    pub fn finish(mut self, subject: Object<'_>) -> Self {
        let group: std::sync::Arc<Path> = place(subject).path().join(subject.name()).into();
        self.findings.list.iter_mut().for_each(|finding| finding.bundle = Some(group.clone()));
        self
    }
}

pub fn quote(line: &str) -> String {
    let more = if line.chars().count() > QUOTED { "…" } else { "" };
    format!("OLM says: {}{more}", line.chars().take(QUOTED).collect::<String>())
}

/// Whether OLM's words alone name a cause.
pub fn is_explained(stuck: &Stuck<'_>) -> bool {
    !symptoms::causes(Olm::V0, stuck.said.iter().map(String::as_str)).is_empty()
}

impl Examination {
    pub fn has_obstacle(&self, stuck: &Stuck<'_>) -> bool {
        self.findings.iter().any(|finding| is_obstacle(finding, stuck))
    }
}

/// Whether a finding is in OLM's way, or would lose data if OLM went on.
fn is_obstacle(finding: &Finding, stuck: &Stuck<'_>) -> bool {
    let rule = finding.rule;
    let is_of_bindings = [&references::ROLE_MISSING, &references::ACCOUNT_MISSING].contains(&rule);
    // The resolver has judged the requirements, and the other two are reported from the cluster's own lists.
    let is_elsewhere = [&DEPENDENCY, &OPERATOR_GROUP, &STORED_VERSION_REMOVED, &PLAN_FAILED].contains(&rule);
    let is_of_other_stage = if stuck.is_in_plan {
        references::GROUP.rules.contains(&rule)
    } else {
        [&EXISTING_CR_INVALID, &CR_LIST_FAILED, &FIELD_REMOVED].contains(&rule)
    };
    let is_tolerated = is_of_bindings || is_elsewhere || is_of_other_stage || subjects::GROUP.rules.contains(&rule);
    finding.severity == Severity::Error && !is_tolerated
}

pub fn diagnose(stuck: &Stuck<'_>, examination: &Examination, state: &State) -> Diagnosis {
    let (mut diagnosis, lead) = (Diagnosis::default(), stuck.lead());
    let said: Vec<&str> = stuck.said.iter().chain(&examination.refusals).map(String::as_str).collect();
    for found in examination.findings.iter().filter(|finding| is_obstacle(finding, stuck)) {
        let (help, commands) = way_out::of(found.rule, stuck);
        let draft = diagnosis.add(found.rule, stuck.subject, format!("{lead}: {}", found.message)).help(help);
        found.notes.iter().cloned().chain(commands).fold(draft, Draft::note);
    }
    if diagnosis.findings.list.is_empty() && !stuck.is_recent {
        add_symptoms(stuck, &said, examination, state, &mut diagnosis);
    }
    let dropped = dropped(stuck, examination, state);
    let lost_csv = lost_csv(stuck, state);
    let is_clear = diagnosis.findings.list.is_empty() && dropped.iter().all(Dropped::can_migrate);
    let can_repair = is_clear && lost_csv.is_none() && !examination.missed_objects && state.crds.is_known();
    for it in &dropped {
        let draft = diagnosis.add(&STORED_VERSION_REMOVED, stuck.subject, format!("{lead}: {}", it.describe()));
        let repair = way_out::repair_command(stuck.namespace);
        match (it.can_migrate(), can_repair) {
            (true, true) => draft.help(format!("run {repair}, which migrates the objects and has the plan run again")),
            (true, false) => draft.help(format!("see to the rest of this report, then run {repair}")),
            (false, _) => draft
                .note(way_out::reinstall(stuck))
                .help(format!("{} that still lists the version and stores another", way_out::PUBLISHER)),
        };
        diagnosis.crds.push(it.crd.name().to_owned());
    }
    if let Some(name) = lost_csv {
        let message = format!("{lead}: its InstallPlan has failed, and the CSV `{name}` that it made has been deleted");
        diagnosis.add(&PLAN_FAILED, stuck.subject, message).note(way_out::reinstall(stuck)).help("install it anew");
    }
    if diagnosis.findings.list.is_empty() {
        add_unexplained(stuck, &said, examination, &mut diagnosis);
    }
    let plan = stuck.plan.filter(|_| can_repair && (stuck.has_failed_plan() || !dropped.is_empty()));
    diagnosis.remedy = plan.map(|plan| SafeSteps {
        title: stuck.title(),
        crds: diagnosis.crds.clone(),
        plan: Some(PlanName {
            namespace: plan.namespace().to_owned(),
            name: plan.name().to_owned(),
            uid: plan.at("metadata.uid").str().to_owned(),
        }),
    });
    diagnosis.finish(stuck.subject)
}

/// A failed plan keeps its message after the cause is gone, so that counts only for what was not looked at anew.
fn add_symptoms(stuck: &Stuck<'_>, said: &[&str], seen: &Examination, state: &State, diagnosis: &mut Diagnosis) {
    for (rule, line) in symptoms::causes(Olm::V0, said.iter().copied()) {
        let is_rechecked = match stuck.has_failed_plan() {
            _ if *rule == STORED_VERSION_REMOVED => state.crds.is_known(),
            true => seen.saw_cluster && way_out::on_the_cluster(rule).is_some() && *rule != INSTALLER_FORBIDDEN,
            false => false,
        };
        if !is_rechecked {
            let (help, commands) = match *rule == STORED_VERSION_REMOVED {
                true => ("run this again with the right to list CRDs, to see the way out".to_owned(), None),
                false if seen.lacks_manifests => way_out::by_hand(rule, stuck),
                false => way_out::of(rule, stuck),
            };
            let draft = diagnosis.add_symptom(rule, stuck.subject, &stuck.lead(), line).help(help);
            way_out::deletion(rule, line, stuck.namespace).into_iter().chain(commands).fold(draft, Draft::note);
        }
    }
}

fn add_unexplained(stuck: &Stuck<'_>, said: &[&str], examination: &Examination, diagnosis: &mut Diagnosis) {
    let (lead, subject) = (stuck.lead(), stuck.subject);
    let draft = if stuck.is_recent {
        diagnosis.findings.add(&WAITING, place(subject), format!("{} is under way", stuck.title()))
    } else if stuck.has_failed_plan() {
        let now = if examination.saw_cluster { ", though no check finds an obstacle now" } else { "" };
        diagnosis
            .add(&PLAN_FAILED, subject, format!("{lead}: {subject} has failed, and OLM does not retry it{now}"))
            .help(format!("run {} to have it run again", way_out::repair_command(stuck.namespace)))
    } else {
        let namespace = stuck.namespace;
        diagnosis
            .add(&STUCK, subject, format!("{lead}: {subject} does not get past `{}`", super::state::phase(subject)))
            .help(format!("look for the reason in `kubectl get pods,events -n {namespace}`"))
    };
    said.iter().map(|line| quote(line)).fold(draft, Draft::note);
}

/// From the plan's manifests. Without those, from OLM's message, and then any other CRD of the plan may be next.
fn dropped<'a>(stuck: &Stuck<'_>, examination: &Examination, state: &'a State) -> Vec<Dropped<'a>> {
    let Some(plan) = stuck.plan.filter(|_| stuck.is_in_plan) else { return Vec::new() };
    let manifests = examination.crds.iter().filter_map(|document| Object::of(document.root()).as_crd());
    let mut dropped = stored::dropped_by(manifests.clone(), state);
    let is_unseen = |name: &str| manifests.clone().all(|crd| crd.name() != name);
    let said = stuck.said.join("\n");
    dropped.extend(stored::named_in(Olm::V0, &said, state).into_iter().filter(|it| is_unseen(it.crd.name())));
    if symptoms::rule(Olm::V0, &said) == Some(&STORED_VERSION_REMOVED) {
        let open = stuck::steps(plan).filter(|step| !stuck::is_done(*step)).map(|step| step.at("resource.name").str());
        for crd in open.filter(|name| is_unseen(name)).filter_map(|name| state.crd(name)) {
            let versions = stored::old_versions(crd);
            if !versions.is_empty() && dropped.iter().all(|it| it.crd.name() != crd.name()) {
                dropped.push(Dropped { crd, versions, is_certain: false });
            }
        }
    }
    dropped
}

/// A plan that runs again skips the steps that it has done, so it cannot bring back a CSV.
fn lost_csv<'a>(stuck: &Stuck<'a>, state: &State) -> Option<&'a str> {
    let done = stuck::steps(stuck.plan.filter(|_| stuck.has_failed_plan())?).filter(|step| stuck::is_done(*step));
    let csvs = done.filter(|step| step.at("resource.kind").str() == "ClusterServiceVersion");
    let is_lost = |name: &&str| state.csvs.is_known() && state.csv(stuck.namespace, name).is_none();
    csvs.map(|step| step.at("resource.name").str()).find(is_lost)
}
