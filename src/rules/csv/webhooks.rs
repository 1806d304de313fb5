//! OLM's own rules for webhooks and API services, and the Service that it makes for them.

use foldhash::HashMap;

use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Deployment;
use crate::k8s::names::Grammar;
use crate::olm::{Bundle, Csv};
use crate::rules::{BundleContext, Check, Group};
use crate::text::closest;
use crate::yaml::Node;

rules! {
    NAME_DUPLICATE: "webhook-name-duplicate", Default, Error,
        "Two webhooks share a `generateName`.",
        "OLM fails the CSV with InvalidWebhookDescription, even if they differ in type.",
        "give each webhook a name of its own";
    RULE_FORBIDDEN: "webhook-rule-forbidden", Default, Error,
        "A webhook's rule covers all API groups, OLM's own, or webhook configurations.",
        "Such a webhook could lock OLM out, so it fails the CSV with InvalidWebhookDescription.",
        "name the API groups and resources that the webhook needs";
    DEPLOYMENT_MISSING: "webhook-deployment-missing", Default, Error,
        "A webhook or an owned API service names a deployment that the CSV lacks.",
        "The CSV loops for ever without naming the cause.",
        "set `deploymentName` to the name of one of the CSV's deployments";
    SERVICE_INVALID: "webhook-service-invalid", Default, Error,
        "The Service that OLM makes for a deployment's webhooks would be refused, or would reach no pod.",
        "OLM names it `DEPLOYMENT-service`, selects the deployment's `matchLabels`, and gives it one port for each \
         `containerPort`.",
        "use a deployment name of at most 55 characters without dots, `matchLabels`, and one target for each port";
    SERVICE_SHIPPED: "webhook-service-overwritten", Default, Warning,
        "The bundle ships a Service with the name of the one that OLM makes for webhooks.",
        "OLM applies its own selector and ports over it.",
        "remove or rename the Service";
    CONVERSION_INVALID: "webhook-conversion-invalid", Default, Error,
        "A conversion webhook lists no CRD, or one that the CSV does not own or that keeps unknown fields.",
        "OLM fails the CSV. A CRD that two webhooks list converts through only one of them, which is a warning.",
        "list owned CRDs by name in `conversionCRDs`, each once, and leave their `preserveUnknownFields` false";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

pub fn is_conversion(hook: Node<'_>) -> bool {
    hook.get("type").str() == "ConversionWebhook"
}

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let Some(csv) = context.bundle.csv() else { return };
    let mut names = HashMap::default();
    for hook in csv.webhooks().items() {
        let name = hook.get("generateName");
        if let Some(earlier) = names.insert(name.str(), name) {
            findings
                .add(&NAME_DUPLICATE, name, format!("two webhooks are named `{}`", name.str()))
                .related(earlier, "this is the other");
        }
        for (at, what) in hook.get("rules").items().filter_map(forbidden) {
            findings.add(
                &RULE_FORBIDDEN,
                at,
                format!("webhook `{}` has a rule for {what}, which OLM forbids", name.str()),
            );
        }
    }
    check_conversions(context.bundle, csv, findings);
    let served = csv.webhooks().items().chain(csv.spec().at("apiservicedefinitions.owned").items());
    for name in served.clone().map(|entry| entry.get("deploymentName")) {
        let known = csv.deployments().map(Deployment::name);
        if known.clone().all(|known| known != name.str()) {
            let message = format!("`deploymentName` is `{}`, but the CSV has no such deployment", name.str());
            let draft = findings.add(&DEPLOYMENT_MISSING, name, message);
            if let Some(near) = closest(name.str(), known) {
                draft.help(format!("did you mean `{near}`?"));
            }
        }
    }
    for deployment in csv.deployments() {
        let own: Vec<_> =
            served.clone().filter(|entry| entry.get("deploymentName").str() == deployment.name()).collect();
        if !own.is_empty() {
            check_service(context.bundle, deployment, findings);
            check_ports(deployment, &own, findings);
        }
    }
}

/// The item of a rule that OLM v0 refuses, and what it stands for.
fn forbidden(rule: Node<'_>) -> Option<(Node<'_>, &'static str)> {
    const GUARDED: [&str; 3] = ["*", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
    rule.get("apiGroups").items().find_map(|group| match group.str() {
        "*" => Some((group, "all API groups (`*`)")),
        "operators.coreos.com" => Some((group, "the group `operators.coreos.com`")),
        "admissionregistration.k8s.io" if rule.get("resources").strings().any(|name| GUARDED.contains(&name)) => {
            Some((group, "webhook configurations"))
        }
        _ => None,
    })
}

fn check_conversions(bundle: &Bundle, csv: Csv<'_>, findings: &mut Findings) {
    let mut converted = HashMap::default();
    for hook in csv.webhooks().items().filter(|&hook| is_conversion(hook)) {
        let (hook_name, crds) = (hook.get("generateName").str(), hook.get("conversionCRDs"));
        if crds.is_empty() {
            findings.add(&CONVERSION_INVALID, crds, format!("conversion webhook `{hook_name}` lists no CRD"));
        }
        for crd in crds.items() {
            let message = |fault: &str| format!("conversion webhook `{hook_name}` lists `{}`, {fault}", crd.str());
            let shipped = bundle.find("CustomResourceDefinition", crd.str());
            if !csv.owned_crds().items().any(|owned| owned.get("name").str() == crd.str()) {
                findings.add(&CONVERSION_INVALID, crd, message("which the CSV does not own"));
            } else if shipped.is_some_and(|shipped| shipped.at("spec.preserveUnknownFields").is_true()) {
                findings.add(&CONVERSION_INVALID, crd, message("which has `preserveUnknownFields: true`"));
            } else if converted.insert(crd.str(), hook_name).is_some_and(|other| other != hook_name) {
                findings.add(&CONVERSION_INVALID, crd, message("as another does")).severity(Severity::Warning);
            }
        }
    }
}

fn check_service(bundle: &Bundle, deployment: Deployment<'_>, findings: &mut Findings) {
    let service = format!("{}-service", deployment.name());
    if !Grammar::Label1035.accepts(&service) {
        let message =
            format!("OLM names the webhooks' Service `{service}`, but that must be {}", Grammar::Label1035.rule());
        findings.add(&SERVICE_INVALID, deployment.0.get("name"), message);
    }
    let labels = deployment.spec().at("selector.matchLabels");
    if labels.is_empty() {
        let message =
            format!("Deployment `{}` has no `matchLabels`, so the webhooks' Service selects no pod", deployment.name());
        findings.add(&SERVICE_INVALID, labels, message);
    }
    if let Some(shipped) = bundle.find("Service", &service) {
        findings.add(&SERVICE_SHIPPED, shipped, format!("OLM makes a {shipped} of its own for the webhooks"));
    }
}

fn check_ports(deployment: Deployment<'_>, served: &[Node<'_>], findings: &mut Findings) {
    let mut targets = HashMap::default();
    for entry in served {
        let port = entry.get("containerPort").as_int().filter(|&port| port > 0).unwrap_or(443);
        let written = entry.get("targetPort");
        let target = if written.is_set() && written.as_int() != Some(0) {
            written.text().into_owned()
        } else {
            port.to_string()
        };
        if let Some(other) = targets.insert(port, target.clone()).filter(|other| *other != target) {
            let message = format!("the Service's port {port} would lead to both `{other}` and `{target}`");
            findings.add(&SERVICE_INVALID, written, message);
        }
        let mut ports = deployment.containers().flat_map(|container| container.get("ports").items());
        if !written.str().is_empty() && !ports.any(|port| port.get("name").str() == written.str()) {
            let message = format!("no container of Deployment `{}` has a port named `{target}`", deployment.name());
            findings.add(&SERVICE_INVALID, written, message).help("name the container's port, or give its number");
        }
    }
}
