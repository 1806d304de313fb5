//! Deciding by kind: what is left out, what stops the run, and what simply becomes a file.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::edit;
use super::pods::{self, pod_account, pod_spec};
use super::remedy::{self, Remedy};
use super::run::{Item, Run};
use crate::finding::fate::Fate;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::k8s::kinds::RBAC;
use crate::olm::kinds;
use crate::rules::generation::input::{CONFLICT, NO_DEPLOYMENT};
use crate::rules::generation::losses::{ACCEPTED, DROPPED, FOREIGN_NAMESPACE, SECRET_DATA, UNSUPPORTED};
use crate::text::list;
use crate::yaml::{Location, Node};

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
    for item in run.unsettled() {
        let hooks = item.annotations().get("helm.sh/hook");
        if let Some(reason) = run.exclusion(item, None) {
            let orphans = orphans(run, item.object).map(|orphans| format!("; {orphans}")).unwrap_or_default();
            run.findings.add(&ACCEPTED, item.object, format!("{} is left out: {reason}{orphans}", item.object));
            run.settle(item, Fate::Dropped, format!("excluded: {reason}"));
        } else if hooks.is_set() && hooks.str().split(',').all(|hook| hook.trim().starts_with("test")) {
            run.settle(item, Fate::Dropped, "a Helm test, which is no part of an install");
        } else if (hooks.is_set() && !passes_as_hook(run, item, hooks)) || !passes_namespace(run, item) {
            run.block(item);
        }
    }
    report_clashes(run);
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
        let patch = Remedy::patch(set.object, operations.collect(), "its pods need no stable names".to_owned());
        // Not a remedy that `--accept-losses` writes: the manifests do not show whether the operator survives it.
        let help = format!(
            "if its pods need no stable names and may overlap in an update, add this to olmkit.yaml by hand:\n{}",
            remedy::snippet(&[patch])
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

fn passes_as_hook(run: &mut Run<'_>, item: Item<'_>, hooks: Node<'_>) -> bool {
    let message = format!("{} is a Helm `{}` hook, and OLM runs no hooks", item.object, hooks.str());
    if kinds::supported(item.kind()).is_none() {
        run.stop(&UNSUPPORTED, hooks, message, vec![Remedy::exclude(item.object, "OLM runs no Helm hooks")]);
        return false;
    }
    // Charts mark CRDs as hooks only to have them created first, as OLM does anyway.
    let remedy = match item.as_crd() {
        Some(_) => Remedy::accept(&UNSUPPORTED, item.object, "OLM creates CRDs before everything else"),
        None => Remedy::exclude(item.object, "OLM runs no Helm hooks"),
    };
    run.stop_unless_accepted(&UNSUPPORTED, item, hooks, message, vec![remedy])
}

/// Whether it may go into the install namespace.
fn passes_namespace(run: &mut Run<'_>, item: Item<'_>) -> bool {
    let lands_there = kinds::supported(item.kind())
        .is_some_and(|kind| crate::k8s::kinds::is_namespaced(kind.kind) && kind.group == item.group());
    let has_its_own_rule = item.as_csv().is_some() || super::rbac::binds_authentication_reader(item.object);
    let is_left_out = item.kind() == "NetworkPolicy" && !run.settings.network_policies;
    if !lands_there || has_its_own_rule || is_left_out || run.own_namespaces.contains(item.namespace()) {
        return true;
    }
    let namespace = item.namespace();
    let message =
        format!("{} is meant for the namespace `{namespace}`, but OLM would put it beside the operator", item.object);
    let remedy =
        Remedy::exclude(item.object, &format!("a bundle cannot create objects in {namespace}")).in_namespace(namespace);
    run.stop_unless_accepted(&FOREIGN_NAMESPACE, item, item.at("metadata.namespace"), message, vec![remedy])
}

/// Objects of one name in different namespaces would meet in the install namespace.
fn report_clashes(run: &mut Run<'_>) {
    let mut first: BTreeMap<(&str, &str, &str), Item<'_>> = BTreeMap::new();
    for item in run.unsettled() {
        let is_carried = kinds::supported(item.kind()).is_some() || item.is("apps", "Deployment");
        if !is_carried || super::rbac::binds_authentication_reader(item.object) {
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
pub fn place_the_rest(run: &mut Run<'_>) {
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
            None if is_supported && (item.kind() != "Secret" || passes_as_secret(run, item)) => {
                run.ship(item, "OLM installs this kind as it is");
            }
            None if is_supported => run.block(item),
            None => stop_at_kind(run, item),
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

fn passes_as_secret(run: &mut Run<'_>, item: Item<'_>) -> bool {
    let has_data =
        ["data", "stringData"].iter().flat_map(|key| item.get(key).entries()).any(|(_, value)| !value.is_empty());
    let message = format!("{} has data, which the bundle would publish", item.object);
    let remedy = Remedy::exclude(item.object, "a bundle is public, and this Secret has data");
    // Located at the name, so that the snippet does not print the data.
    !has_data || run.stop_unless_accepted(&SECRET_DATA, item, item.object, message, vec![remedy])
}

fn stop_at_kind(run: &mut Run<'_>, item: Item<'_>) {
    let reason = match pod_spec(item.object) {
        Some(_) => format!("OLM runs only Deployments, not a {}", item.kind()),
        None => format!("OLM does not install the kind {} of {}", item.kind(), item.api_version()),
    };
    let orphans = orphans(run, item.object).map(|orphans| format!("; {orphans}")).unwrap_or_default();
    let message = format!("{} cannot go into a bundle: {reason}{orphans}", item.object);
    run.stop(&UNSUPPORTED, item.object, message, vec![Remedy::exclude(item.object, &reason)]);
    run.block(item);
}

/// The RBAC and ConfigMaps that only this workload uses.
fn orphans(run: &Run<'_>, workload: Object<'_>) -> Option<String> {
    let pod = pod_spec(workload)?;
    let others: Vec<_> =
        run.deployments().into_iter().filter(|other| other.object != workload).map(Item::as_deployment).collect();
    let mut orphans = BTreeSet::new();
    if let Some(account) =
        pod_account(workload).filter(|account| others.iter().all(|other| other.account() != *account))
    {
        orphans.insert(format!("ServiceAccount `{account}`"));
        for binding in run.items.iter().filter(|item| item.group() == RBAC) {
            let subjects = || binding.get("subjects").items().map(|subject| subject.get("name").str());
            if subjects().any(|name| name == account)
                && !subjects().any(|name| others.iter().any(|other| other.account() == name))
            {
                orphans.insert(binding.to_string());
                orphans.insert(format!("{} `{}`", binding.at("roleRef.kind").str(), binding.at("roleRef.name").str()));
            }
        }
    }
    let shared: Vec<_> = others.iter().flat_map(|other| pods::references(other.pod())).collect();
    for used in pods::references(pod).iter().filter(|used| used.kind == "ConfigMap") {
        if !shared.iter().any(|other| other.kind == used.kind && other.name.str() == used.name.str()) {
            orphans.insert(format!("ConfigMap `{}`", used.name.str()));
        }
    }
    (!orphans.is_empty()).then(|| format!("that leaves {} without a user", list(orphans)))
}
