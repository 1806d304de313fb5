//! Deciding by kind: what is left out, what stops the run, and what simply becomes a file.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::foreign::{self, Carried};
use super::pods::pod_spec;
use super::remedy::Remedy;
use super::run::{Item, Run};
use super::serving::Serving;
use super::{edit, hooks, workloads};
use crate::finding::fate::Fate;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::k8s::pod;
use crate::olm::kinds;
use crate::rules::generation::input::{CONFLICT, NO_DEPLOYMENT};
use crate::rules::generation::losses::{ACCEPTED, DROPPED, FOREIGN_NAMESPACE, SECRET_DATA, SECRET_WIPED, UNSUPPORTED};
use crate::rules::needs::settings::has_word;
use crate::text::list;
use crate::yaml::Location;

/// What a StatefulSet's spec has and a Deployment's lacks.
const STATEFUL_FIELDS: [&str; 6] = [
    "serviceName",
    "podManagementPolicy",
    "updateStrategy",
    "ordinals",
    "persistentVolumeClaimRetentionPolicy",
    "volumeClaimTemplates",
];

/// Settles what stays out whatever its kind, so that later steps never see it.
pub fn leave_out(run: &mut Run<'_>) {
    let mut excluded = Vec::new();
    for item in run.unsettled() {
        if let Some(reason) = run.exclusion(item, None) {
            run.settle(item, Fate::Dropped, format!("excluded: {reason}"));
            excluded.push((item, reason));
        } else if hooks::is_test(item) {
            run.settle(item, Fate::Dropped, "a Helm test, which is no part of an install");
        }
    }
    for (item, reason) in excluded {
        let cost = orphans(run, item).or_else(|| foreign::lost_rights(run, item));
        let cost = cost.map(|cost| format!("; {cost}")).unwrap_or_default();
        run.findings.add(&ACCEPTED, item.object, format!("{} is left out: {reason}{cost}", item.object));
    }
}

/// Reports what follows from putting everything that is left into the install namespace.
pub fn share_one_namespace(run: &mut Run<'_>, foreign: &Carried) {
    report_clashes(run, foreign);
    let usual = run.own_namespaces.names().first().copied().unwrap_or_default();
    for item in run.deployments().into_iter().filter(|item| !item.namespace().is_empty() && item.namespace() != usual) {
        let message = format!(
            "{} moves from `{}` into the one install namespace, and its objects with it",
            item.object,
            item.namespace()
        );
        let draft = run.findings.add(&FOREIGN_NAMESPACE, item.at("metadata.namespace"), message);
        draft.severity(Severity::Warning).help("check that it can share a namespace with the others");
    }
    if run.deployments().is_empty() {
        report_no_deployment(run);
    }
}

fn report_no_deployment(run: &mut Run<'_>) {
    let is_claimless =
        |item: &Item<'_>| item.is("apps", "StatefulSet") && item.at("spec.volumeClaimTemplates").is_empty();
    if let Some(set) = run.unsettled().into_iter().find(is_claimless) {
        let removals = STATEFUL_FIELDS.iter().filter(|field| set.get("spec").get(field).is_set());
        let removals = removals.map(|field| json!({"op": "remove", "path": format!("/spec/{field}")}));
        let operations =
            std::iter::once(json!({"op": "replace", "path": "/kind", "value": "Deployment"})).chain(removals);
        let patch = Remedy::patch(set.object, operations.collect()).because("its pods need no stable names");
        // Not a remedy that `--accept-losses` writes: the manifests do not show whether the operator survives it.
        let help = format!(
            "only you can decide whether its pods need no stable names and may overlap in an update. If so, add this to olmkit.yaml by hand:\n{}",
            patch.fix(&run.request.config.path()).snippet()
        );
        let message = format!("there is no Deployment to install; the operator runs as {}", set.object);
        run.findings.add(&NO_DEPLOYMENT, set.object, message).help(help);
        return;
    }
    let at = run.request.manifests.first().map_or_else(|| run.request.config.node().location(), Location::from);
    let old = run.items.iter().find(|item| item.kind() == "Deployment" && item.group() != "apps");
    let why = old.map(|old| format!("; {} is `{}`, not `apps/v1`", old.object, old.api_version())).unwrap_or_default();
    run.findings.add(&NO_DEPLOYMENT, at, format!("there is no Deployment to install{why}"));
}

/// Objects of one name in different namespaces would meet in the install namespace.
fn report_clashes(run: &mut Run<'_>, foreign: &Carried) {
    let mut first: BTreeMap<(&str, &str, &str), Item<'_>> = BTreeMap::new();
    for item in run.unsettled() {
        let is_carried = kinds::supported(item.kind()).is_some() || item.is("apps", "Deployment");
        let is_only_rules = foreign.local.contains(&item.index) || foreign.cluster_wide.contains(&item.index);
        if !is_carried || is_only_rules || foreign::binds_authentication_reader(item.object) {
            continue;
        }
        let other = *first.entry((item.group(), item.kind(), item.name())).or_insert(item);
        if other.index == item.index {
            continue;
        }
        if edit::portable(other.object) != edit::portable(item.object) {
            let message = format!("{} is defined differently for two namespaces, which become one", item.object);
            run.findings.add(&CONFLICT, item.object, message).related(other.object, "the other definition");
        }
        run.settle(item, Fate::Replaced, "its copy from another namespace stands for it");
    }
}

/// Settles every object that no other step has claimed.
pub fn place_the_rest<'a>(run: &mut Run<'a>, serving: &Serving<'a>) {
    for item in run.unsettled() {
        let is_supported = kinds::supported(item.kind()).is_some_and(|kind| kind.group == item.group());
        match dispensable(item.object).filter(|_| item.kind() != "NetworkPolicy" || !run.settings.network_policies) {
            Some(loss) => {
                run.findings.add(&DROPPED, item.object, format!("{} is left out: {loss}", item.object));
                run.settle(item, Fate::Dropped, loss);
                if run.own_namespaces.contains(item.namespace()) {
                    run.extras.insert(item.index, edit::portable(item.object));
                }
            }
            None if is_supported && (item.kind() != "Secret" || passes_as_secret(run, item, serving)) => {
                run.ship(item, "OLM installs this kind as it is");
            }
            None if is_supported => run.block(item),
            None => stop_at_kind(run, item, serving),
        }
    }
}

/// What is lost without it, if the operator still runs.
fn dispensable(object: Object<'_>) -> Option<&'static str> {
    Some(match (object.group(), object.kind()) {
        ("networking.k8s.io", "NetworkPolicy") => {
            "isolation is lost; `networkPolicies: true` ships it, for OLM 0.32 and later"
        }
        ("monitoring.coreos.com", "PodMonitor") => "OLM does not install a PodMonitor, so these pods are not scraped",
        ("", "ResourceQuota") => {
            "OLM does not install quotas; a cluster that limits priority classes may need this one"
        }
        ("", "LimitRange") => "OLM does not install limit ranges, so the namespace's own apply",
        ("autoscaling", "HorizontalPodAutoscaler") => {
            "OLM does not install autoscalers, so the number of replicas is fixed"
        }
        ("networking.k8s.io" | "extensions", "Ingress") | ("route.openshift.io", "Route") => {
            "OLM does not install this kind, so its Service is not exposed"
        }
        _ => return None,
    })
}

fn passes_as_secret<'a>(run: &mut Run<'a>, item: Item<'a>, serving: &Serving<'a>) -> bool {
    let has_data =
        ["data", "stringData"].iter().flat_map(|key| item.get(key).entries()).any(|(_, value)| !value.is_empty());
    if !has_data {
        check_authority(run, item);
        return true;
    }
    let message = format!("{} has data, which the bundle would publish", item.object);
    // Many charts make a serving certificate while they are rendered.
    let remedy = match serving.supersedes(item.name(), &run.deployments()) {
        true => Remedy::exclude(item.object, "OLM's certificate takes its place").proven(),
        false => Remedy::exclude(item.object, "a bundle is public, and this Secret has data")
            .loses(&format!("nothing creates {}", item.object)),
    };
    // Located at the name, so that the snippet does not print the data.
    run.stop_unless_accepted(&SECRET_DATA, item, item.object, message, vec![remedy])
}

/// A serving certificate is made anew without harm, but all that an authority has signed goes with it.
fn check_authority<'a>(run: &mut Run<'a>, secret: Item<'a>) {
    let deployments = run.deployments();
    let keeper = deployments.iter().find(|deployment| workloads::is_told_of(**deployment, secret.name()));
    let Some(&keeper) = keeper.filter(|_| has_word(secret.name(), &["ca"])) else { return };
    let mut references = deployments.iter().flat_map(|item| pod::references(item.as_deployment().pod()));
    let is_required = references.any(|it| it.kind == "Secret" && it.is_needed() && it.name.str() == secret.name());
    let remedy = match !is_required && workloads::allow(&workloads::rules(run, keeper), "create", "", "secrets") {
        true => Remedy::exclude(secret.object, "each upgrade would empty it").marked(&format!(
            "{} has no authority, unless it creates {} when that is missing",
            keeper.object, secret.object
        )),
        false => Remedy::accept(&SECRET_WIPED, secret.object, "the operator cannot start without it")
            .loses(&format!("each upgrade empties {}", secret.object)),
    };
    let message = format!(
        "{} seems to keep a certificate authority in {}, which each upgrade empties",
        keeper.object, secret.object
    );
    run.stop_if_strict(&SECRET_WIPED, secret, secret.object, message, vec![remedy]);
}

fn stop_at_kind<'a>(run: &mut Run<'a>, item: Item<'a>, serving: &Serving<'a>) {
    let (reason, loss) = match pod_spec(item.object) {
        Some(_) => (format!("OLM runs only Deployments, not a {}", item.kind()), "does not run"),
        None => (format!("OLM does not install the kind {} of {}", item.kind(), item.api_version()), "is not created"),
    };
    let remedies = if item.kind() == "Job" && serving.replaces_work_of(item) {
        let entries = workloads::maker_exclusions(run, item);
        entries.into_iter().map(Remedy::proven).collect()
    } else {
        vec![Remedy::exclude(item.object, &reason).loses(&format!("{} {loss}", item.object))]
    };
    let orphans = orphans(run, item).map(|orphans| format!("; {orphans}")).unwrap_or_default();
    run.stop(
        &UNSUPPORTED,
        item.object,
        format!("{} cannot go into a bundle: {reason}{orphans}", item.object),
        remedies,
    );
    run.block(item);
}

/// Names what only this workload uses.
fn orphans<'a>(run: &Run<'a>, workload: Item<'a>) -> Option<String> {
    pod_spec(workload.object)?;
    let orphans: BTreeSet<String> = workloads::only_for(run, &[workload]).iter().map(|item| item.to_string()).collect();
    (!orphans.is_empty()).then(|| format!("that leaves {} without a user", list(orphans)))
}
