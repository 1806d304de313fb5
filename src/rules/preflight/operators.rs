//! The bundle against OLM v0's records: the OperatorGroup, the installed release and the other operators.

use super::facts::{Address, ClusterFacts, known, objects};
use super::records::{InstalledCsv, Records, listed_apis, needed_modes, targets};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::olm::platform::Olm;
use crate::olm::{Bundle, Csv};
use crate::rules::bundle::owned;
use crate::rules::doctor::{PLAN_FAILED, stuck};
use crate::rules::upgrade::csv::INSTALL_MODE_DROPPED;
use crate::rules::upgrade::removal::OWNED_API_DROPPED;
use crate::rules::{Check, Group};
use crate::text::quoted_list;

rules! {
    OPERATOR_GROUP: "preflight-operator-group", Preflight, Error,
        "The install namespace does not have exactly one OperatorGroup.",
        "With several, OLM installs nothing there. With none the InstallPlan waits; that is a warning until the \
         package is subscribed to, as the group is usually created together with the Subscription.",
        "keep one OperatorGroup in the namespace; `olmkit subscription` writes one";
    OWNED_API_CONFLICT: "upgrade-owned-api-conflict", Preflight, Error,
        "Another operator owns one of the bundle's APIs, in this namespace or in an overlapping OperatorGroup.",
        "OLM allows one owner of an API for any namespace. It withholds the release, or fails its CSV with \
         `InterOperatorGroupOwnerConflict`.",
        "uninstall the other operator, narrow the OperatorGroups, or require the API instead of owning it";
    NOT_UPGRADEABLE: "upgrade-not-upgradeable", Preflight, Error,
        "The installed operator says that it must not be upgraded.",
        "While its OperatorCondition has `Upgradeable` false or out of date, OLM keeps the new CSV pending.",
        "let the operator finish what it is doing, or override the condition in the OperatorCondition's `spec.overrides`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// Where the installed release says whether it may be upgraded.
pub fn condition(bundle: &Bundle, records: &Records, namespace: &str) -> Option<Address> {
    let installed = records.installed(bundle, namespace).filter(|installed| installed.name != bundle.name())?;
    Some(Address::new("OperatorCondition", namespace, &installed.name))
}

pub fn check(bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    let Some(csv) = bundle.csv().filter(|_| facts.olm() == Olm::V0) else { return };
    check_plans(bundle, csv, facts, findings);
    known(&facts.records.operators, "the installed release and other owners of its APIs", findings);
    known(&facts.records.subscriptions, "the Subscriptions", findings);
    if facts.records.groups.as_ref().is_some_and(|groups| known(groups, "the OperatorGroup", findings).is_some()) {
        check_group(bundle, csv, facts, findings);
    }
    for other in facts.records.others(bundle, &facts.namespace) {
        check_ownership(csv, other, facts, findings);
        check_dependant(bundle, other, facts, findings);
    }
    let address = condition(bundle, &facts.records, &facts.namespace);
    let condition = address.and_then(|address| facts.lookup(&address, findings)?);
    if let Some((condition, why)) = condition.and_then(|condition| Some((condition, veto(condition)?))) {
        findings.add(
            &NOT_UPGRADEABLE,
            *csv,
            format!("the installed `{}` holds upgrades back: {why}", condition.name()),
        );
    }
}

/// A failed plan holds its Subscription for good, even once its cause is gone.
fn check_plans(bundle: &Bundle, csv: Csv<'_>, facts: &ClusterFacts, findings: &mut Findings) {
    let namespace = facts.namespace.as_str();
    let releases = facts.records.releases_in(bundle, namespace);
    if releases.is_empty() || releases.iter().any(|release| !release.has_succeeded) {
        known(&facts.failed_plans, "whether an InstallPlan has failed", findings);
    }
    let subscriptions = facts.records.subscriptions_to(bundle.package()).filter(|it| it.namespace() == namespace);
    let awaited: Vec<_> = subscriptions.map(stuck::plan_name).filter(|name| !name.is_empty()).collect();
    let is_open = |name: &str| match releases.iter().find(|release| release.name == name) {
        Some(release) => !release.has_succeeded,
        None => name == bundle.name(),
    };
    let is_current = |plan: &Object<'_>| {
        if awaited.is_empty() { stuck::releases(*plan).any(is_open) } else { awaited.contains(&plan.name()) }
    };
    for plan in objects(&facts.failed_plans).filter(is_current) {
        let releases = quoted_list(stuck::releases(plan));
        findings
            .add(&PLAN_FAILED, *csv, format!("{plan} for {releases} has failed, and OLM does not retry it"))
            .note(crate::rules::doctor::cause::quote(plan.at("status.message").str()))
            .help(format!("`olmkit doctor --namespace {namespace}` gives the cause and the way out"));
    }
}

fn check_group(bundle: &Bundle, csv: Csv<'_>, facts: &ClusterFacts, findings: &mut Findings) {
    let (namespace, modes) = (facts.namespace.as_str(), csv.spec().get("installModes"));
    let group = match facts.records.groups_in(namespace).as_slice() {
        [group] => *group,
        [] => {
            let is_subscribed =
                facts.records.subscriptions_to(bundle.package()).any(|found| found.namespace() == namespace);
            findings
                .add(&OPERATOR_GROUP, modes, format!("the namespace `{namespace}` has no OperatorGroup"))
                .severity(if is_subscribed { Severity::Error } else { Severity::Warning });
            return;
        }
        several => {
            let names = quoted_list(several.iter().map(|group| group.name()));
            findings.add(&OPERATOR_GROUP, modes, format!("the namespace `{namespace}` has the OperatorGroups {names}"));
            return;
        }
    };
    let account = group.at("spec.serviceAccountName").str();
    if !account.is_empty() {
        let what = format!("whether the account `{account}` may create the bundle's objects and grant its permissions");
        findings.not_checked(what, format!("{group} installs as that account, whose rights are not evaluated"));
    }
    let Some(targets) = targets(group) else {
        return findings.not_checked("the install mode", format!("OLM has resolved no namespace for {group}"));
    };
    for mode in needed_modes(namespace, &targets).iter().filter(|mode| !csv.supports(mode.name())) {
        let message =
            format!("{group} in `{namespace}` needs the install mode `{mode}`, which the CSV does not support");
        findings
            .add(&INSTALL_MODE_DROPPED, modes, message)
            .note("OLM updates the CRDs first, and then fails the CSV with `UnsupportedOperatorGroup`")
            .help("support the mode, or install under an OperatorGroup with other targets");
    }
}

fn check_ownership(csv: Csv<'_>, other: &InstalledCsv, facts: &ClusterFacts, findings: &mut Findings) {
    let mut shared = listed_apis(csv.spec(), "owned").filter(|(api, _)| other.owned.contains(api)).peekable();
    if shared.peek().is_none() {
        return;
    }
    let (ours, theirs) = (facts.records.reach(&facts.namespace), facts.records.reach(&other.namespace));
    if ours.contains("") || theirs.contains("") || !ours.is_disjoint(&theirs) {
        for (api, entry) in shared {
            findings.add(&OWNED_API_CONFLICT, entry, format!("{} already owns {api}", other.title()));
        }
    }
}

/// CRDs are shared by the whole cluster, so an operator in any namespace can lose a version that it needs.
fn check_dependant(bundle: &Bundle, other: &InstalledCsv, facts: &ClusterFacts, findings: &mut Findings) {
    let installed = facts.records.installed(bundle, &facts.namespace).filter(|_| other.namespace == facts.namespace);
    for api in other.required.union(&other.owned) {
        let crd = bundle.crds().find(|crd| crd.api_group() == api.group && crd.api_kind() == api.kind);
        let version = crd.and_then(|crd| crd.find_version(&api.version));
        let is_provided = version.is_some()
            || bundle.csv().is_some_and(|csv| listed_apis(csv.spec(), "owned").any(|(owned, _)| owned == *api));
        if !is_provided && other.required.contains(api) && installed.is_some_and(|old| old.owned.contains(api)) {
            findings
                .add(&OWNED_API_DROPPED, bundle, format!("{} requires {api}, which this release drops", other.title()))
                .severity(Severity::Error)
                .note("OLM withholds the upgrade, and reports no error");
        } else if let Some(crd) = crd.filter(|_| !version.is_some_and(|version| version.served)) {
            let message = format!("{} needs {api}, which this release does not serve", other.title());
            findings
                .add(&owned::NOT_SERVED, crd.at("spec.versions"), message)
                .note("that CSV fails once the CRD is updated")
                .help("keep serving the version, or upgrade the other operator first");
        }
    }
}

/// Why an OperatorCondition forbids an upgrade.
fn veto(condition: Object<'_>) -> Option<String> {
    let upgradeable = |at: &str| condition.at(at).items().find(|item| item.get("type").str() == "Upgradeable");
    if let Some(forced) = upgradeable("spec.overrides") {
        return (forced.get("status").str() != "True").then(|| "`Upgradeable` is overridden to false".to_owned());
    }
    let reported = upgradeable("status.conditions")?;
    if reported.get("status").str() == "False" {
        return Some(format!("`Upgradeable` is false ({})", reported.get("message").str()));
    }
    let is_outdated = reported.get("observedGeneration") != condition.at("metadata.generation");
    is_outdated.then(|| "`Upgradeable` is out of date".to_owned())
}
