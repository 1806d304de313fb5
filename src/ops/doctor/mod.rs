//! `doctor`: what is stuck on a cluster, why, and the way out.

mod examine;
mod repair;

use std::rc::Rc;

use super::preflight::PreflightResult;
use super::validate::checked_namespace;
use crate::cluster::{self, Client, ClusterChoice};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::k8s::Object;
use crate::report::Report;
use crate::rules::doctor::cause::{self, Diagnosis};
use crate::rules::doctor::state::phase;
use crate::rules::doctor::{State, extensions, outlook, stored, stuck, subscriptions};
use crate::text::{count, list, one_line};
use examine::Examiner;

pub use repair::{RepairOptions, RepairPlan};

/// So many stuck releases are checked against the cluster in one run, at about ten requests each. The others are
/// judged from the lists alone.
const EXAMINED: usize = 5;

/// A cluster that has been looked at, and not changed.
pub struct Checkup {
    client: Rc<Client>,
    target: ClusterChoice,
    /// One for each install or upgrade that has not finished.
    diagnoses: Vec<Diagnosis>,
    /// About everything else.
    findings: Findings,
    /// Every list was read.
    is_complete: bool,
    summary: Vec<String>,
}

impl Checkup {
    /// Looks at the namespace of `target`, or at all. For a repair, every stuck release is checked in full.
    pub fn new(target: ClusterChoice, is_for_repair: bool) -> Result<Self> {
        target.namespace.as_deref().map(checked_namespace).transpose()?;
        let namespace = target.namespace.clone().unwrap_or_default();
        let client = Rc::new(Client::connect(&target)?);
        let state = cluster::state::read(&client, &namespace);
        let is_empty = state.subscriptions.iter().chain(state.csvs.iter()).chain(state.extensions.iter()).count() == 0;
        if is_empty && !namespace.is_empty() && !cluster::state::may_have_namespace(&client, &namespace) {
            return Err(Error::new(format!("the cluster at {} has no namespace `{namespace}`", client.server()))
                .with_help("leave out `--namespace` to look at all of them"));
        }
        let mut findings = Findings::default();
        state.report_unread(&mut findings);
        let is_complete = findings.not_checked.is_empty();

        let stopped = subscriptions::check_groups(&state, &mut findings);
        let mut stuck = stuck::all(&state);
        subscriptions::check(&state, &stuck, &stopped, &mut findings);
        subscriptions::check_deployments(&state, &mut findings);
        extensions::check_catalogs(&state, &mut findings);
        // Whatever else fails there waits for its OperatorGroup.
        stuck.retain(|it| it.has_failed_plan() || !stopped.contains(it.namespace));
        let budget = if is_for_repair { usize::MAX } else { EXAMINED };
        let examinations = Examiner::new(&client, &state).examine_all(&stuck, budget, &mut findings)?;
        let diagnose = |(it, examination)| cause::diagnose(it, examination, &state);
        let mut diagnoses: Vec<_> = stuck.iter().zip(&examinations).map(diagnose).collect();
        diagnoses.extend(state.extensions.iter().map(|extension| extensions::diagnose(extension, &state)));

        let reported: Vec<_> = diagnoses.iter().flat_map(|it| it.crds.clone()).collect();
        stored::check(&state, &reported, &mut findings);
        let running = state.csvs.iter().filter(|csv| phase(*csv) == "Succeeded").filter_map(Object::as_csv);
        let judged = running.map(|csv| Ok((csv, examine::on_v1(csv, &state)?))).collect::<Result<Vec<_>>>()?;
        outlook::check(&judged, &state, &mut findings);

        let summary = vec![summary(&state, &client.server(), &namespace)];
        Ok(Self { client, target, diagnoses, findings, is_complete, summary })
    }

    /// What was found.
    pub fn into_verdict(mut self) -> PreflightResult {
        let mut report = Report { actions: self.summary, ..Report::default() };
        self.diagnoses.into_iter().for_each(|diagnosis| self.findings.append(diagnosis.findings));
        if self.findings.has_errors() && (self.target.context.is_some() || self.target.kubeconfig.is_some()) {
            report
                .actions
                .push("Give the commands above the same `--kubeconfig` or `--context` as this one.".to_owned());
        }
        report.add(self.findings);
        PreflightResult { report: report.finish(), is_complete: self.is_complete }
    }
}

fn summary(state: &State, server: &str, namespace: &str) -> String {
    let kinds = [(&state.subscriptions, "Subscription"), (&state.csvs, "CSV"), (&state.extensions, "ClusterExtension")];
    let served = kinds.iter().filter(|(listed, _)| listed.is_served);
    if served.clone().next().is_none() {
        return one_line(&format!("The cluster at {server} has neither OLM v0 nor OLM v1."));
    }
    let counts =
        served.filter(|(listed, _)| listed.is_known()).map(|(listed, noun)| count(listed.iter().count(), noun));
    let counts = Some(list(counts)).filter(|text| !text.is_empty()).unwrap_or_else(|| "nothing".to_owned());
    let place = if namespace.is_empty() { "all namespaces".to_owned() } else { format!("the namespace `{namespace}`") };
    one_line(&format!("Checked {counts} in {place} of {server}."))
}
