//! What makes the API server call the operator: webhook configurations, APIServices and CRD conversions.
//!
//! Sources: operator-lifecycle-manager v0.46, `pkg/controller/install/webhook.go` and `apiservice.go`;
//! operator-controller v1.10, `internal/operator-controller/rukpak/render/registryv1/generators/generators.go`.

use super::{Created, Origin, Renderer};
use crate::olm::Csv;
use crate::olm::install::Placement;
use crate::olm::platform::Olm;
use crate::olm::serving::{self, API_SERVICE_PRIORITY, DEFAULT_PORT};
use crate::yaml::{Node, Part, part};

/// The fields that pass from a definition to its webhook unchanged.
const COPIED: [&str; 7] = [
    "admissionReviewVersions",
    "failurePolicy",
    "matchPolicy",
    "objectSelector",
    "rules",
    "sideEffects",
    "timeoutSeconds",
];

/// Each admission webhook gets a configuration of its own.
pub(super) fn configurations(csv: Csv<'_>, out: &mut Renderer<'_>) {
    for (number, hook) in csv.webhooks().items().enumerate() {
        let mut webhook = Part::map(COPIED.map(|key| (key, hook.get(key).into()))).at(hook);
        let kind = match hook.get("type").str() {
            "ValidatingAdmissionWebhook" => "ValidatingWebhookConfiguration",
            "MutatingAdmissionWebhook" => {
                webhook.set("reinvocationPolicy", hook.get("reinvocationPolicy"));
                "MutatingWebhookConfiguration"
            }
            _ => continue,
        };
        let at = hook.get("generateName");
        let (own, name) = match (out.olm(), at.str().strip_suffix('-').unwrap_or(at.str())) {
            (Olm::V0, _) => (at.str(), format!("{}-generated-{}", at.str(), number + 1)),
            (Olm::V1, trimmed) => (trimmed, trimmed.to_owned()),
        };
        webhook.set("name", Part::from(own).at(at));
        webhook.set("clientConfig", client(hook, out.placement, None));
        webhook.set("namespaceSelector", namespace_selector(out.placement));
        let mut body = part! {"webhooks": [webhook]};
        match out.olm() {
            Olm::V0 => body.path("metadata.labels").set("olm.webhook-description-generate-name", at),
            Olm::V1 => body.path("metadata.annotations").set(INJECT_CA, certificate_of(hook, out.placement)),
        }
        let made = out.make(Origin::Webhook, ("admissionregistration.k8s.io/v1", kind), name.into(), body, at);
        out.add(Created { has_generated_name: out.olm() == Olm::V0, ..made });
    }
}

/// The annotation by which OLM v1 has cert-manager fill in a `caBundle`.
pub(super) const INJECT_CA: &str = "cert-manager.io/inject-ca-from";

pub(super) fn certificate_of(hook: Node<'_>, placement: &Placement) -> String {
    format!("{}/{}", placement.namespace, serving::secret_name(Olm::V1, hook.get("deploymentName").str()))
}

/// OLM v0 selects the same namespaces by a label with the OperatorGroup's uid, which only the cluster knows.
fn namespace_selector(placement: &Placement) -> Option<Part<'_>> {
    let names = Part::list(placement.watched().iter().map(String::as_str));
    let term = part! {"key": "kubernetes.io/metadata.name", "operator": "In", "values": names};
    (!placement.watched().is_empty()).then(|| part! {"matchExpressions": [term]})
}

fn client<'a>(hook: Node<'a>, placement: &'a Placement, default_path: Option<&'a str>) -> Part<'a> {
    let (deployment, path, port) = (hook.get("deploymentName"), hook.get("webhookPath"), hook.get("containerPort"));
    // The default port is in the CSV's own CRD, which OLM v1 does not have.
    let default_port = if placement.olm == Olm::V0 { DEFAULT_PORT } else { 0 };
    let service = part! {
        "name": Part::from(serving::service_name(placement.olm, &deployment.str().replace('.', "-"))).at(deployment),
        "namespace": placement.namespace.as_str(),
        "path": if path.is_set() { path.into() } else { Part::from(default_path) },
        "port": Part::from(port.as_int().filter(|&port| port != 0).unwrap_or(default_port)).at(port),
    };
    part! {"service": service}
}

/// What OLM writes over the `spec.conversion` of a CRD that `hook` converts.
pub(super) fn conversion<'a>(hook: Node<'a>, placement: &'a Placement) -> Part<'a> {
    let webhook = part! {
        "clientConfig": client(hook, placement, Some("/")),
        "conversionReviewVersions": hook.get("admissionReviewVersions"),
    };
    part! {"strategy": "Webhook", "webhook": webhook}
}

/// One for each group and version. Where several kinds share them, the last one's Service counts.
pub(super) fn api_services(csv: Csv<'_>, out: &mut Renderer<'_>) {
    let name_of = |api: Node<'_>| format!("{}.{}", api.get("version").str(), api.get("group").str());
    let mut seen = std::collections::BTreeSet::new();
    let distinct: Vec<_> = csv.owned_api_services().items().rev().filter(|&api| seen.insert(name_of(api))).collect();
    for api in distinct.into_iter().rev() {
        let service = part! {
            "name": serving::service_name(Olm::V0, api.get("deploymentName").str()),
            "namespace": out.namespace(),
            "port": Part::from(serving::port(api)).at(api.get("containerPort")),
        };
        let spec = part! {
            "group": api.get("group"),
            "version": api.get("version"),
            "groupPriorityMinimum": API_SERVICE_PRIORITY.0,
            "versionPriority": API_SERVICE_PRIORITY.1,
            "service": service,
        };
        let kind = ("apiregistration.k8s.io/v1", "APIService");
        out.add(out.make(Origin::Webhook, kind, name_of(api).into(), part! {"spec": spec}, api.get("version")));
    }
}
