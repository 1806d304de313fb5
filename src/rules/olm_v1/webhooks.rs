//! What OLM v1 demands of webhooks.

use foldhash::HashSet;

use crate::finding::Findings;
use crate::k8s::names::Grammar;
use crate::olm::serving::is_conversion;
use crate::olm::{Bundle, Csv};
use crate::rules::{BundleContext, Check, Group};
use crate::yaml::Node;

rules! {
    NEED_CERTIFICATES: "v1-webhooks-disabled", OlmV1, Note,
        "The CSV has webhooks, which OLM v1 installs only with a certificate provider.",
        "One is on by default. Where both cert-manager and OpenShift's service CA are turned off, it refuses the bundle.",
        "leave one of OLM v1's webhook providers on";
    DEPLOYMENT: "v1-webhook-deployment", OlmV1, Error,
        "A webhook names a deployment that the CSV lacks.",
        "OLM v1 refuses the bundle.",
        "set `deploymentName` to the name of one of the CSV's deployments";
    DUPLICATE: "v1-webhook-duplicate", OlmV1, Error,
        "Two webhooks of one type share a `generateName`.",
        "OLM v1 refuses the bundle.",
        "give each webhook a name of its own";
    NAME: "v1-webhook-name", OlmV1, Error,
        "A webhook's `generateName` is not a DNS name.",
        "OLM v1 refuses the bundle.",
        "use a name such as `validate.widgets.example.com`";
    RULE: "v1-webhook-rule", OlmV1, Error,
        "A webhook's rule covers all API groups, OLM v1's own, or webhook configurations.",
        "Such a webhook could lock OLM v1 out, so it refuses the bundle.",
        "name the API groups and resources that the webhook needs";
    CONVERSION_MODE: "v1-conversion-install-mode", OlmV1, Error,
        "A CSV with a conversion webhook does not support exactly AllNamespaces.",
        "OLM v1 refuses the bundle.",
        "support `AllNamespaces` and no other mode";
    CONVERSION_NOT_OWNED: "v1-conversion-crd-not-owned", OlmV1, Error,
        "A conversion webhook lists a CRD that the CSV does not own.",
        "OLM v1 refuses the bundle.",
        "own the CRD, or take it off the list";
    CONVERSION_SHARED: "v1-conversion-crd-shared", OlmV1, Error,
        "Conversion webhooks list a CRD more than once.",
        "OLM v1 refuses the bundle.",
        "list each CRD once";
    CONVERSION_PRESERVES: "v1-conversion-preserve-unknown-fields", OlmV1, Error,
        "A conversion webhook lists a CRD that has `preserveUnknownFields: true`.",
        "OLM v1 refuses the bundle.",
        "remove `spec.preserveUnknownFields` from the CRD";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let Some(csv) = context.bundle.csv().filter(|csv| !csv.webhooks().is_empty()) else { return };
    findings.add(&NEED_CERTIFICATES, csv.webhooks(), "OLM v1 installs these webhooks only with a certificate provider");
    let mut seen = HashSet::default();
    for hook in csv.webhooks().items() {
        let (at, deployment) = (hook.get("generateName"), hook.get("deploymentName"));
        let name = at.str();
        if csv.deployments().all(|known| known.name() != deployment.str()) {
            findings.add(
                &DEPLOYMENT,
                deployment,
                format!("webhook `{name}` names the unknown deployment `{}`", deployment.str()),
            );
        }
        if !seen.insert((hook.get("type").str(), name)) {
            findings.add(&DUPLICATE, at, format!("two webhooks of one type are named `{name}`"));
        } else if !Grammar::Subdomain.accepts(name) {
            findings.add(&NAME, at, format!("`{name}` cannot be the name of a webhook"));
        }
        for rule in hook.get("rules").items().filter(|&rule| !is_conversion(hook) && is_forbidden(rule)) {
            findings.add(&RULE, rule, format!("webhook `{name}` has a rule that OLM v1 forbids"));
        }
    }
    check_conversions(context.bundle, csv, findings);
}

fn is_forbidden(rule: Node<'_>) -> bool {
    let is_guarded = |resource: &str| {
        let lower = resource.to_lowercase();
        matches!(
            lower.strip_suffix('s').unwrap_or(&lower),
            "*" | "mutatingwebhookconfiguration" | "validatingwebhookconfiguration"
        )
    };
    rule.get("apiGroups").strings().any(|group| match group {
        "*" | "olm.operatorframework.io" => true,
        "admissionregistration.k8s.io" => rule.get("resources").strings().any(is_guarded),
        _ => false,
    })
}

fn check_conversions(bundle: &Bundle, csv: Csv<'_>, findings: &mut Findings) {
    let hooks = csv.webhooks().items().filter(|&hook| is_conversion(hook));
    if let Some(hook) = hooks.clone().next().filter(|_| !csv.supported_modes().eq(["AllNamespaces"])) {
        findings.add(
            &CONVERSION_MODE,
            hook.get("type"),
            "a conversion webhook needs AllNamespaces as the only install mode",
        );
    }
    let mut seen = HashSet::default();
    for crd in hooks.flat_map(|hook| hook.get("conversionCRDs").items()) {
        let name = crd.str();
        if !csv.owned_crds().items().any(|owned| owned.get("name").str() == name) {
            findings.add(&CONVERSION_NOT_OWNED, crd, format!("the CSV does not own the converted CRD `{name}`"));
        }
        if !seen.insert(name) {
            findings.add(&CONVERSION_SHARED, crd, format!("the CRD `{name}` is listed for conversion twice"));
        }
        if bundle.find("CustomResourceDefinition", name).is_some_and(|it| it.at("spec.preserveUnknownFields").is_true())
        {
            findings.add(
                &CONVERSION_PRESERVES,
                crd,
                format!("the converted CRD `{name}` has `preserveUnknownFields: true`"),
            );
        }
    }
}
