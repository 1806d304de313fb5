//! Webhooks that keep their own server from starting, and selectors that reach other operators' pods.

use serde_json::json;

use super::{Operator, covers};
use crate::finding::Findings;
use crate::finding::fix::{Fix, Place};
use crate::finding::rule::{Rule, Severity};
use crate::k8s::{Deployment, labels};
use crate::olm::platform::Olm;
use crate::olm::serving::is_conversion;
use crate::yaml::Node;

rules! {
    BLOCKS_OWN_POD: "needs-webhook-blocks-own-pod", Default, Error,
        "A webhook that fails closed covers the creation of the pod that serves it.",
        "While no pod answers, none is admitted: the install hangs, or the operator never comes back after a crash. \
         Every other pod that the webhook covers is refused too. A CSV has no `namespaceSelector` to spare the \
         operator's namespace.",
        "give the webhook an `objectSelector` with `NotIn` on a label of the operator's pod, or `failurePolicy: Ignore`";
    STOCK_SELECTOR: "needs-selector-stock", Default, Warning,
        "A Deployment or a Service selects pods by the scaffold's label `control-plane: controller-manager` alone.",
        "Operators for all namespaces share one namespace, and many have that label. OLM copies a Deployment's selector \
         into its webhook Service, so calls reach other operators' pods and fail. For a Service of the bundle's own, \
         usually for metrics, and for an operator that does not support AllNamespaces, it is a note.",
        "add a label with the operator's name to the selector and the pods. If the Deployment is released already, \
         rename it too, as a selector cannot change", Depends;
}

pub const ALL: &[&Rule] = RULES;

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    // In the other modes, OLM calls a webhook only for namespaces that the operator is not in.
    let covers_itself = ["AllNamespaces", "OwnNamespace"].iter().any(|mode| operator.csv.supports(mode));
    for deployment in operator.csv.deployments() {
        let mut served = operator.csv.served_by(Olm::V0, deployment.name());
        let selector = deployment.spec().at("selector.matchLabels");
        if served.next().is_some() && is_stock(selector) {
            let message = format!(
                "calls to Deployment `{}` go to every pod with `control-plane: controller-manager`",
                deployment.name()
            );
            let draft = findings.add(&STOCK_SELECTOR, selector, message);
            if !operator.csv.supports("AllNamespaces") {
                draft.severity(Severity::Note);
            }
        }
        let hooks =
            operator.csv.webhooks().items().filter(|hook| hook.get("deploymentName").str() == deployment.name());
        for hook in hooks.filter(|&hook| covers_itself && !is_conversion(hook)) {
            check_own_pod(operator, hook, deployment, findings);
        }
    }
    // Nothing calls upstream's webhook Service once OLM has made its own.
    let services = operator.bundle.of_kind("Service").filter(|service| !service.name().contains("webhook"));
    for service in services.filter(|it| is_stock(it.at("spec.selector")) && operator.csv.supports("AllNamespaces")) {
        findings
            .add(&STOCK_SELECTOR, service.at("spec.selector"), format!("{service} selects other operators' pods too"))
            .severity(Severity::Note)
            .help("add a label with the operator's name to the Service's selector and to the pods");
    }
}

fn is_stock(selector: Node<'_>) -> bool {
    selector.len() == 1 && selector.get("control-plane").str() == "controller-manager"
}

fn check_own_pod(operator: &Operator<'_>, hook: Node<'_>, server: Deployment<'_>, findings: &mut Findings) {
    // A ReplicaSet has the labels of its pods.
    let creation = |rule: Node<'_>| {
        let is_covered =
            |(group, resource): &(&str, &str)| covers(rule, "apiGroups", group) && covers(rule, "resources", resource);
        let applies = covers(rule, "operations", "CREATE")
            && covers(rule, "apiVersions", "v1")
            && rule.get("scope").str() != "Cluster";
        [("", "pods"), ("apps", "replicasets")].into_iter().find(is_covered).filter(|_| applies)
    };
    let Some((rule, (_, resource))) = hook.get("rules").items().find_map(|rule| Some((rule, creation(rule)?))) else {
        return;
    };
    if hook.get("failurePolicy").str() == "Ignore" || !labels::selects(hook.get("objectSelector"), server.pod_labels())
    {
        return;
    }
    let name = hook.get("generateName");
    let fix = sparing_label(server, operator.bundle.package()).map(|(key, value)| {
        Fix::choice(format!("spare pods with `{key}: {value}` from the webhook `{}`", name.str())).append(
            Place::of(hook).at("objectSelector.matchExpressions"),
            json!({"key": key, "operator": "NotIn", "values": [value]}),
        )
    });
    let message = format!(
        "the webhook `{}` fails closed on {resource}, and so blocks the pod of its own Deployment `{}`",
        name.str(),
        server.name()
    );
    findings.add(&BLOCKS_OWN_POD, name, message).related(rule, "this rule covers it").fix(fix);
}

/// The label that best tells a Deployment's pods from others, of those that no later version can change.
pub fn sparing_label<'a>(server: Deployment<'a>, package: &str) -> Option<(&'a str, &'a str)> {
    let candidates = server.spec().at("selector.matchLabels").entries().map(|(key, value)| (key, value.str()));
    candidates.min_by_key(|(key, value)| {
        (!value.contains(package), !matches!(*key, "app.kubernetes.io/name" | "app"), *key == "control-plane", *key)
    })
}
