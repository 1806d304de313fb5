//! Helm's hooks, which OLM does not run, as one decision.

use serde_json::Value;

use super::pods::pod_spec;
use super::remedy::Remedy;
use super::run::{Item, Run};
use super::serving::Serving;
use super::{edit, workloads};
use crate::finding::fate::Fate;
use crate::finding::rule::Severity;
use crate::olm::kinds;
use crate::olm::render::HELM_HOOK;
use crate::rules::generation::losses::{HOOKS, UNSUPPORTED};
use crate::rules::needs::settings::has_word;
use crate::text::list;

fn events<'a>(item: Item<'a>) -> impl Iterator<Item = &'a str> {
    item.annotations().get(HELM_HOOK).str().split(',').map(str::trim)
}

pub fn is_test(item: Item<'_>) -> bool {
    events(item).all(|event| event.starts_with("test"))
}

/// Whether it runs when the operator is installed or upgraded, as a Job that is no hook does too.
pub fn runs_at_install(item: Item<'_>) -> bool {
    !events(item).all(|event| event.ends_with("-delete") || event.ends_with("-rollback") || event.starts_with("test"))
}

/// The hooks that the configuration does not name one by one.
pub struct Hooks<'a> {
    all: Vec<Item<'a>>,
    /// Those that run, and therefore stay out.
    jobs: Vec<Item<'a>>,
}

/// Takes the Jobs, and the hooks that only they use, away from the later steps.
pub fn set_aside<'a>(run: &mut Run<'a>) -> Hooks<'a> {
    let mut all = run.unsettled();
    all.retain(|item| item.annotations().get(HELM_HOOK).is_set());
    all.retain(|&item| {
        let reason = kinds::supported(item.kind()).and_then(|_| run.acceptance(&UNSUPPORTED, item));
        reason
            .inspect(|reason| {
                run.accepted(&UNSUPPORTED, item.annotations().get(HELM_HOOK), &headline(item), reason);
            })
            .is_none()
    });
    let is_job = |item: &Item<'_>| pod_spec(item.object).is_some() && !item.is("apps", "Deployment");
    let jobs: Vec<Item<'a>> = all.iter().copied().filter(is_job).collect();
    let support = workloads::only_for(run, &jobs);
    for &item in &all {
        if is_job(&item) || !runs_at_install(item) || support.iter().any(|theirs| theirs.index == item.index) {
            match &run.settings.helm_hooks {
                Some(decision) => run.settle(item, Fate::Dropped, format!("a Helm hook: {}", decision.reason.0)),
                None => run.block(item),
            }
        }
    }
    Hooks { all, jobs }
}

fn headline(item: Item<'_>) -> String {
    format!("{} is a Helm `{}` hook, and OLM runs no hooks", item.object, item.annotations().get(HELM_HOOK).str())
}

pub fn report(run: &mut Run<'_>, hooks: &Hooks<'_>, serving: &Serving<'_>) {
    let Some(&first) = hooks.jobs.first().or(hooks.all.first()) else { return };
    let at = first.annotations().get(HELM_HOOK);
    let unreplaced: Vec<Item<'_>> = hooks.jobs.iter().copied().filter(|job| !serving.replaces_work_of(*job)).collect();
    if let Some(decision) = &run.settings.helm_hooks {
        if !hooks.jobs.is_empty() {
            let jobs = list(hooks.jobs.iter().map(|job| job.object));
            let draft = run.findings.add(&HOOKS, at, format!("OLM does not run {jobs}: {}", decision.reason.0));
            if unreplaced.is_empty() {
                draft.severity(Severity::Note);
            }
        }
        return;
    }
    let only_checks =
        |job: &Item<'_>| job.name().ends_with("check") || has_word(job.name(), &["check", "wait", "verify"]);
    // Helm does not upgrade a chart's CRDs, so many charts have a Job for that.
    let applies_crds = |job: &Item<'_>| {
        has_word(job.name(), &["crd", "crds"])
            && !job.name().contains("migrat")
            && run.items.iter().any(|item| item.as_crd().is_some())
    };
    let needed: Vec<_> =
        unreplaced.iter().filter(|job| runs_at_install(**job) && !only_checks(job) && !applies_crds(job)).collect();
    let entry = |reason: &str| Remedy::whole("helmHooks", vec![("reason", reason.into())]);
    let remedy = match (hooks.jobs.as_slice(), unreplaced.as_slice(), needed.as_slice()) {
        ([], ..) => entry("no hook runs anything, and OLM orders the objects itself").proven(),
        (_, [], _) => entry("the hooks only make the certificate, and OLM issues its own").proven(),
        (.., []) if unreplaced.iter().any(applies_crds) => entry("the hooks apply the CRDs, which OLM does itself"),
        (.., []) => entry("the hooks only check the install or clean up after it"),
        _ => entry("OLM runs no Helm hooks").loses(&format!(
            "nothing does the work of {} at an install or an upgrade",
            list(needed.iter().map(|job| job.object))
        )),
    };
    let draft = run.stop(&UNSUPPORTED, at, headline(first), vec![remedy]);
    if hooks.all.len() > 1 {
        let others = hooks.all.iter().filter(|item| item.index != first.index);
        draft.note(format!("the one entry also decides on {}", list(others.map(|item| item.object))));
    }
}

/// OLM v1 takes an object with these annotations for a hook, and never creates it.
pub fn remove_annotations(object: &mut Value) {
    if let Some(metadata) = object.get_mut("metadata") {
        edit::retain(metadata, "annotations", |key, _| !key.starts_with(HELM_HOOK));
    }
}
