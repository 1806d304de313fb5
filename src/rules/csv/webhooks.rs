//! OLM's own rules for webhooks and API services, and the Service that it makes for them.

use foldhash::HashMap;

use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Deployment;
use crate::k8s::Object;
use crate::k8s::names::Grammar;
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Origin, Rendered};
use crate::olm::serving::is_conversion;
use crate::olm::serving::{self, forbidden_on_v0};
use crate::olm::{Bundle, Csv};
use crate::rules::kube::each_olm::on_rendered;
use crate::rules::kube::field::{Field, Judge};
use crate::rules::kube::service;
use crate::rules::{BundleContext, Check, Group};
use crate::text::closest;

rules! {
    #![V0]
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
        "use a deployment name of at most 55 characters without dots, `matchLabels`, and one target for each port", Both;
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
        for (at, what) in hook.get("rules").items().filter_map(forbidden_on_v0) {
            findings.add(
                &RULE_FORBIDDEN,
                at,
                format!("webhook `{}` has a rule for {what}, which OLM forbids", name.str()),
            );
        }
    }
    check_conversions(context.bundle, csv, findings);
    let served = csv.webhooks().items().chain(csv.owned_api_services().items());
    for name in served.map(|entry| entry.get("deploymentName")) {
        let known = csv.deployments().map(Deployment::name);
        if known.clone().all(|known| known != name.str()) {
            let message = format!("`deploymentName` is `{}`, but the CSV has no such deployment", name.str());
            let draft = findings.add(&DEPLOYMENT_MISSING, name, message);
            if let Some(near) = closest(name.str(), known) {
                draft.help(format!("did you mean `{near}`?"));
            }
        }
    }
    on_rendered(context, findings, check_services);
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

fn check_services(rendered: &Rendered, findings: &mut Findings) {
    for deployment in rendered.objects.iter().filter_map(Created::as_deployment) {
        let name = serving::service_name(rendered.olm(), deployment.name());
        let Some(made) = rendered.find("Service", &name).filter(|it| it.origin == Origin::Serving) else { continue };
        let at = deployment.0.at("metadata.name");
        if !Grammar::Label1035.accepts(&name) {
            let message =
                format!("OLM names the webhooks' Service `{name}`, but that must be {}", Grammar::Label1035.rule());
            findings.add(&SERVICE_INVALID, at, message);
        }
        let labels = deployment.spec().at("selector.matchLabels");
        if labels.is_empty() {
            let message = format!(
                "Deployment `{}` has no `matchLabels`, so the webhooks' Service selects no pod",
                deployment.name()
            );
            findings.add(&SERVICE_INVALID, labels, message);
        }
        check_targets(deployment, made.object(), findings);
        if let Some(shipped) = made.shipped() {
            let subject = format_args!("{shipped}, once OLM has added the webhooks' port");
            check_merged(&mut Judge { subject: &subject, findings }, &SERVICE_INVALID, shipped.object(), made.object());
            if rendered.olm() == Olm::V0 {
                findings.add(&SERVICE_SHIPPED, shipped, format!("OLM makes a {shipped} of its own for the webhooks"));
            }
        }
    }
}

/// Reports what the API server refuses of a Service that OLM has merged its port into, if it took the one before.
pub fn check_merged(
    judge: &mut Judge<'_>,
    rule: &'static crate::finding::rule::Rule,
    before: Object<'_>,
    merged: Object<'_>,
) {
    if Field::passes(*before, service::check) {
        judge.run(rule, *merged, service::check);
        // Without a selector it was given both IP families, which a cluster with one refuses once it has a selector.
        let unset = |key| before.get("spec").get(key).is_empty();
        judge.run(rule, *merged, |service| {
            let address = service.at("spec.clusterIP");
            let is_stuck = address.str() == "None" && unset("selector") && unset("ipFamilyPolicy");
            address.fault_if(is_stuck, "is `None` without a selector, and a single-stack cluster refuses to add one");
        });
    }
}

fn check_targets(deployment: Deployment<'_>, service: Object<'_>, findings: &mut Findings) {
    let mut targets = HashMap::default();
    for port in service.at("spec.ports").items().filter(|port| port.get("name").str() == port.get("port").text()) {
        let (number, target) = (port.get("port").text(), port.get("targetPort"));
        if let Some(other) = targets.insert(number.clone(), target) {
            let message =
                format!("the Service's port {number} would lead to both `{}` and `{}`", other.text(), target.text());
            findings.add(&SERVICE_INVALID, target, message);
        }
        let mut ports = deployment.containers().flat_map(|container| container.get("ports").items());
        if let Some(name) =
            target.as_str().filter(|&name| !name.is_empty() && !ports.any(|port| port.get("name").str() == name))
        {
            let message = format!("no container of Deployment `{}` has a port named `{name}`", deployment.name());
            findings.add(&SERVICE_INVALID, target, message).help("name the container's port, or give its number");
        }
    }
}
