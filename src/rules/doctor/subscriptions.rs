//! What stops OLM v0 before it has a plan to run: OperatorGroups, catalogs and resolution.

use std::collections::BTreeSet;

use super::cause::{Diagnosis, quote};
use super::state::{State, condition, phase, place};
use super::stuck::{self, INSTALL_SECONDS, Stuck};
use super::{CATALOG_UNAVAILABLE, CSV_UNSUBSCRIBED, STUCK, UNPACK_FAILED, WAITING, symptoms, way_out};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::olm::platform::Olm;
use crate::rules::preflight::operators::OPERATOR_GROUP;
use crate::rules::preflight::ownership::DEPLOYMENT_TAKEN;
use crate::rules::preflight::tally::{name_of, qualified};
use crate::text::quoted_list;

/// Reports each namespace whose operators wait for exactly one OperatorGroup, and gives those namespaces.
pub fn check_groups<'a>(state: &'a State, findings: &mut Findings) -> BTreeSet<&'a str> {
    let mut stopped = BTreeSet::new();
    for user in state.subscriptions.iter().chain(state.csvs.iter()).filter(|_| state.groups.is_known()) {
        let namespace = user.namespace();
        let mut groups: Vec<_> = state.groups.within(namespace).collect();
        let is_well = groups.is_empty() && state.csvs.within(namespace).any(stuck::is_settled);
        if groups.len() == 1 || is_well || !stopped.insert(namespace) {
            continue;
        }
        // The one that the operators were installed under is the one to keep.
        let mut marks = state.csvs.within(namespace).map(|csv| csv.annotations().get("olm.operatorGroup").str());
        let in_use = marks.find(|name| !name.is_empty());
        groups.sort_by_key(|group| (Some(group.name()) != in_use, group.at("metadata.creationTimestamp").str()));
        let [kept, spare @ ..] = groups.as_slice() else {
            findings
                .add(
                    &OPERATOR_GROUP,
                    place(user),
                    format!("the namespace `{namespace}` has no OperatorGroup, so OLM installs nothing there"),
                )
                .help("create one; `olmkit subscription` prints it, and OLM then goes on by itself");
            continue;
        };
        let names = quoted_list(groups.iter().map(|group| group.name()));
        let spare: Vec<_> = spare.iter().map(|group| group.name()).collect();
        findings
            .add(
                &OPERATOR_GROUP,
                place(*kept),
                format!(
                    "the namespace `{namespace}` has the OperatorGroups {names}, so OLM fails every operator there"
                ),
            )
            .note(format!("cost: every operator there then watches the targets of `{}`", kept.name()))
            .help(format!("keep one, as with `kubectl delete operatorgroup {} -n {namespace}`", spare.join(" ")));
    }
    stopped
}

/// OLM lets the second operator overwrite the first one's Deployment, and reports success for both.
pub fn check_deployments(state: &State, findings: &mut Findings) {
    let csvs: Vec<_> = state.csvs.iter().filter(|csv| phase(*csv) != "Replacing").filter_map(Object::as_csv).collect();
    for (index, csv) in csvs.iter().enumerate() {
        let is_rival = |other: &&crate::olm::Csv<'_>| {
            let replaces = |new: Object<'_>, old: Object<'_>| new.at("spec.replaces").str() == old.name();
            other.namespace() == csv.namespace()
                && phase(***other) != "Deleting"
                && !(replaces(**csv, ***other) || replaces(***other, **csv))
        };
        for other in csvs[..index].iter().filter(is_rival).filter(|_| phase(**csv) != "Deleting") {
            for shared in csv.deployments().filter(|own| other.deployments().any(|it| it.name() == own.name())) {
                let deployment = qualified(csv.namespace(), shared.name());
                let message =
                    format!("{} and {} both have the Deployment `{deployment}`, so only one runs", **other, **csv);
                findings.add(&DEPLOYMENT_TAKEN, place(**csv), message);
            }
        }
    }
}

/// `stopped` are the namespaces that [`check_groups`] reported.
pub fn check(state: &State, stuck: &[Stuck<'_>], stopped: &BTreeSet<&str>, findings: &mut Findings) {
    // OLM resolves a namespace as a whole, and gives each Subscription there the same message.
    let mut resolved = BTreeSet::new();
    let mut catalogs = BTreeSet::new();
    let mut plans = BTreeSet::new();
    for subscription in state.subscriptions.iter() {
        let namespace = subscription.namespace();
        let plan = state.plans.find(namespace, stuck::plan_name(subscription));
        let is_installed = subscription.at("status.installedCSV").is_set();
        let has_begun = is_installed || !stuck::plan_name(subscription).is_empty();
        let mut diagnosis = Diagnosis::default();
        let catalog_fault = catalog_fault(subscription, state);
        if let Some(fault) = catalog_fault.as_ref().filter(|fault| catalogs.insert(((*fault).clone(), has_begun))) {
            let (what, severity) =
                if has_begun { ("gets no upgrades", Severity::Warning) } else { ("installs nothing", Severity::Error) };
            let message = format!("Subscription `{}` {what}: {fault}", name_of(subscription));
            diagnosis.add(&CATALOG_UNAVAILABLE, subscription, message).severity(severity);
        }
        let failure = condition(subscription, "ResolutionFailed", "True").map(|it| it.get("message").str());
        if let Some(message) = failure.filter(|message| resolved.insert((namespace, *message))) {
            let is_told = catalog_fault.is_some() && symptoms::rule(Olm::V0, message) == Some(&CATALOG_UNAVAILABLE);
            if !is_told {
                check_resolution(subscription, message, stuck, state, &mut diagnosis);
            }
        }
        let lead = format!("Subscription `{}` is stuck", name_of(subscription));
        let unpack = condition(subscription, "BundleUnpackFailed", "True");
        if let Some(unpack) = unpack {
            diagnosis.add_symptom(&UNPACK_FAILED, subscription, &lead, unpack.get("message").str());
        }
        let is_waiting = |plan: &Object<'_>| phase(*plan) == "RequiresApproval" && !plan.at("spec.approved").is_true();
        if let Some(plan) = plan.filter(is_waiting).filter(|plan| plans.insert(name_of(*plan))) {
            let releases = quoted_list(stuck::releases(plan));
            let command = format!("kubectl patch installplan {} -n {namespace} --type merge", plan.name());
            diagnosis
                .findings
                .add(&WAITING, place(plan), format!("{plan} in `{namespace}` waits for approval to install {releases}"))
                .help(format!("approve it with `{command} -p '{{\"spec\":{{\"approved\":true}}}}'`"));
        }
        let is_explained =
            failure.is_some() || catalog_fault.is_some() || unpack.is_some() || stopped.contains(namespace);
        if !is_explained && plan.is_none() && state.plans.is_known() {
            check_planless(subscription, &lead, state, &mut diagnosis);
        }
        findings.append(diagnosis.finish(subscription).findings);
    }
}

fn catalog_fault(subscription: Object<'_>, state: &State) -> Option<String> {
    let (namespace, name) = (subscription.at("spec.sourceNamespace").str(), subscription.at("spec.source").str());
    let title = format!("CatalogSource `{}`", qualified(namespace, name));
    let Some(catalog) = state.catalog_sources.find(namespace, name) else {
        return state.catalog_sources.is_known().then(|| format!("there is no {title}"));
    };
    match (catalog.at("status.connectionState.lastObservedState").str(), catalog.at("status.message").str()) {
        ("TRANSIENT_FAILURE" | "SHUTDOWN", _) => Some(format!("OLM cannot connect to {title}")),
        ("", why) if !why.is_empty() => Some(format!("OLM cannot start {title}: {why}")),
        _ => None,
    }
}

/// The installed releases of one package that OLM could not put in order, as they all provide a required API. It
/// files those under the channel `""` (operator-lifecycle-manager v0.46, `sortChannel` in
/// `pkg/controller/registry/resolver/resolver.go`).
fn installed_rivals(message: &str) -> Vec<&str> {
    let rest = message.split_once(r#"replacement chains were found in channel "" of package"#);
    rest.and_then(|(_, rest)| rest.split_once(": ")).map_or_else(Vec::new, |(_, names)| names.split(", ").collect())
}

fn check_resolution(subscription: Object<'_>, message: &str, stuck: &[Stuck<'_>], state: &State, out: &mut Diagnosis) {
    let namespace = subscription.namespace();
    let lead = format!("OLM cannot resolve the Subscriptions of `{namespace}`");
    let claims = message.split("clusterserviceversion ").skip(1);
    let named = claims.filter_map(|rest| rest.split_once(" exists and is not referenced by a subscription"));
    let named: Vec<&str> = named.map(|(name, _)| name).collect();
    let present: Vec<_> = named.iter().filter_map(|name| state.csv(namespace, name)).collect();
    // While two releases overlap, the old one belongs to no Subscription. OLM may not look again for 15 minutes.
    let is_replaced = |name: &&str| {
        let is_previous = |it: &Stuck<'_>| it.plan.is_some() && it.previous.is_some_and(|old| old.name() == *name);
        let is_gone = state.csvs.is_known() && state.csv(namespace, name).is_none_or(|csv| phase(*csv) == "Deleting");
        is_gone || stuck.iter().any(|it| it.namespace == namespace && it.subscription.is_some() && is_previous(it))
    };
    let rivals = installed_rivals(message);
    if (!named.is_empty() && named.iter().all(is_replaced))
        || (!rivals.is_empty() && rivals.iter().filter(|name| !is_replaced(name)).count() <= 1)
    {
        return;
    }
    let Some(rule) = symptoms::rule(Olm::V0, message) else {
        out.add(&STUCK, subscription, lead).note(quote(message)).help("change what the message names");
        return;
    };
    let draft = out.add_symptom(rule, subscription, &lead, message);
    if *rule == CSV_UNSUBSCRIBED && !present.is_empty() {
        let is_kin = |csv: &Object<'_>| {
            present.iter().any(|it| {
                [csv.name(), csv.at("spec.replaces").str()].contains(&it.name())
                    || it.at("spec.replaces").str() == csv.name()
            })
        };
        let names: Vec<_> = state.csvs.within(namespace).filter(is_kin).map(Object::name).collect();
        draft.note(way_out::CSV_COST).help(format!(
            "migrate any old stored version in this report, then run `kubectl delete csv {} -n {namespace}`",
            names.join(" ")
        ));
    } else {
        let is_running = *rule == CATALOG_UNAVAILABLE && subscription.at("status.installedCSV").is_set();
        draft
            .severity(if is_running { Severity::Warning } else { Severity::Error })
            .help(way_out::on_the_cluster(rule).unwrap_or(way_out::PUBLISHER));
    }
}

/// A Subscription that has no plan is well only if its release is on the cluster.
fn check_planless(subscription: Object<'_>, lead: &str, state: &State, out: &mut Diagnosis) {
    let (namespace, wanted) = (subscription.namespace(), subscription.at("status.currentCSV").str());
    if !state.csvs.is_known() || state.csv(namespace, wanted).is_some() {
        return;
    }
    if !wanted.is_empty() && !stuck::plan_name(subscription).is_empty() {
        let installed = subscription.at("status.installedCSV").str();
        let csv = state.csv(namespace, installed).map(|_| format!(", and the CSV `{installed}`"));
        out.add(&STUCK, subscription, format!("{lead}: the InstallPlan for `{wanted}` has been deleted"))
            .note(way_out::CSV_COST)
            .help(format!("delete the Subscription{}, and subscribe again", csv.unwrap_or_default()));
    } else if state.age(subscription.at("metadata.creationTimestamp")) < INSTALL_SECONDS
        || condition(subscription, "BundleUnpacking", "True").is_some()
    {
        let message = format!("Subscription `{}` waits for its first InstallPlan", name_of(subscription));
        out.findings.add(&WAITING, place(subscription), message);
    } else {
        out.add(&STUCK, subscription, format!("{lead}: OLM has made no InstallPlan for it"))
            .help("see whether OLM's catalog operator runs, and read its log");
    }
}
