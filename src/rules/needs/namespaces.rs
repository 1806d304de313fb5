//! Namespaces that are written into the bundle, although users choose where it is installed and what it watches.

use serde_json::json;

use super::Operator;
use super::settings::has_word;
use crate::finding::Findings;
use crate::finding::fix::{Fix, Place};
use crate::finding::rule::{Rule, Severity};
use crate::k8s::names::Grammar;
use crate::k8s::{Crd, Deployment, Object, labels};
use crate::olm::render::TARGET_NAMESPACES;

rules! {
    MONITOR: "needs-monitor-namespace-fixed", Default, Warning,
        "A ServiceMonitor looks for one of the bundle's Services in a namespace other than the install namespace.",
        "OLM installs the object as it is written, so the operator's metrics are not scraped.",
        "remove `namespaceSelector`, whose default is the monitor's own namespace. A `serverName` has no such default: \
         suggest that namespace in the CSV, or have the operator create the monitor";
    LABEL: "needs-label-namespace-fixed", Default, Warning,
        "A label of a Deployment names the operator's namespace.",
        "Whatever reads the label looks in that namespace, wherever the operator is installed. Where it names the \
         namespace that `--namespace` gives, it is a note; a suggested namespace binds no user.",
        "remove the label if nothing reads it, or tell users to install in that namespace";
    WATCH: "needs-watch-namespace-fixed", Default, Warning,
        "`WATCH_NAMESPACE` is a fixed namespace, or the pod's own although the CSV supports other install modes.",
        "OLM tells an operator what to watch only through the annotation `olm.targetNamespaces`. The CSV succeeds, and \
         objects in the namespaces that the user chose are ignored.",
        "take the value from the field `metadata.annotations['olm.targetNamespaces']`, or support only OwnNamespace", Depends;
}

pub const ALL: &[&Rule] = RULES;

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    for monitor in operator.bundle.of_kind("ServiceMonitor") {
        check_monitor(operator, monitor, findings);
    }
    for deployment in operator.csv.deployments() {
        check_labels(operator, deployment, findings);
        check_watch(operator, deployment, findings);
    }
}

fn check_monitor(operator: &Operator<'_>, monitor: Object<'_>, findings: &mut Findings) {
    let is_elsewhere = |namespace: &str| operator.namespace.as_deref() != Some(namespace);
    let (services, selector) = (operator.bundle.of_kind("Service"), monitor.at("spec.namespaceSelector"));
    let wanted = monitor.at("spec.selector");
    let is_for_own = services.clone().any(|service| labels::selects(wanted, service.labels()))
        || operator.csv.deployments().any(|it| !wanted.is_empty() && labels::selects(wanted, it.pod_labels()));
    let names = selector.get("matchNames");
    if is_for_own && !selector.get("any").is_true() && !names.is_empty() && names.strings().all(is_elsewhere) {
        findings
            .add(
                &MONITOR,
                names.item(0),
                format!("{monitor} looks for the bundle's Service only in `{}`", names.item(0).str()),
            )
            .help("remove `namespaceSelector`; the default is the monitor's own namespace")
            .fix(Fix::choice(format!("have {monitor} look in its own namespace")).remove(selector));
    }
    for tls in monitor
        .at("spec.endpoints")
        .items()
        .map(|it| it.get("tlsConfig"))
        .filter(|it| !it.get("insecureSkipVerify").is_true())
    {
        let host = tls.get("serverName");
        if let [service, namespace, "svc", ..] = host.str().split('.').collect::<Vec<_>>()[..]
            && is_elsewhere(namespace)
            && services.clone().any(|own| own.name() == service)
        {
            findings
                .add(
                    &MONITOR,
                    host,
                    format!(
                        "{monitor} expects the certificate of Service `{service}` to name the namespace `{namespace}`"
                    ),
                )
                .help(
                    "suggest that namespace and tell users to install there, or have the operator create the monitor",
                );
        }
    }
}

/// Whether a label of this key seems to say where the operator runs.
pub fn names_namespace(key: &str) -> bool {
    key.to_lowercase().ends_with("namespace") && !has_word(key, &["watch", "target"])
}

fn check_labels(operator: &Operator<'_>, deployment: Deployment<'_>, findings: &mut Findings) {
    let mut labels = deployment.0.get("label").entries().chain(deployment.pod_labels().entries());
    let is_namespace = |value: &str| Grammar::Label.accepts(value) && !matches!(value, "true" | "false");
    if let Some((key, value)) = labels.find(|(key, value)| names_namespace(key) && is_namespace(value.str())) {
        let message = format!(
            "the label `{key}` of Deployment `{}` is right only if it is installed in `{}`",
            deployment.name(),
            value.str()
        );
        let draft = findings.add(&LABEL, value, message);
        if operator.context.options.namespace.as_deref() == Some(value.str()) {
            draft.severity(Severity::Note);
        }
    }
}

fn check_watch(operator: &Operator<'_>, deployment: Deployment<'_>, findings: &mut Findings) {
    // The variable does not narrow what is in no namespace.
    let is_moot = || {
        let may_watch = |crd: &Crd<'_>| operator.may(deployment.account(), "watch", crd.api_group(), crd.plural());
        let mut watched = operator.bundle.crds().filter(may_watch).peekable();
        watched.peek().is_some() && watched.all(|crd| crd.scope() == "Cluster")
    };
    let other_mode = operator.csv.supported_modes().find(|mode| *mode != "OwnNamespace");
    let variables = deployment.pod().get("containers").items().flat_map(|container| container.get("env").items());
    for variable in variables.filter(|it| matches!(it.get("name").str(), "WATCH_NAMESPACE" | "WATCH_NAMESPACES")) {
        let (name, fixed) = (variable.get("name"), variable.get("value").str());
        let is_own = variable.at("valueFrom.fieldRef.fieldPath").str() == "metadata.namespace";
        let what = match other_mode {
            Some(mode) if is_own && !is_moot() => format!("its own namespace, although the CSV supports {mode}"),
            None if operator.namespace.as_deref() == Some(fixed) => continue,
            _ if Grammar::Label.accepts(fixed) && fixed != "all" => format!("`{fixed}`, whatever the user chooses"),
            _ => continue,
        };
        let source = json!({"fieldRef": {"fieldPath": format!("metadata.annotations['{TARGET_NAMESPACES}']")}});
        let fix = Fix::choice(format!("have `{}` watch OLM's target namespaces", deployment.name()))
            .set(Place::of(variable).key("valueFrom"), source)
            .remove(Place::of(variable).key("value"));
        findings
            .add(&WATCH, name, format!("by `{}`, Deployment `{}` watches only {what}", name.str(), deployment.name()))
            .fix(fix);
    }
}
