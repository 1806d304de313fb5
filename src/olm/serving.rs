//! What OLM provides for a deployment that the API server calls: one with a webhook or an owned API service.
//!
//! Sources: operator-lifecycle-manager v0.46, `pkg/controller/install/certresources.go` and `webhook.go`;
//! operator-controller v1.10, `internal/operator-controller/rukpak/render/certprovider.go`.

use super::Csv;
use super::platform::Olm;
use crate::yaml::Node;

/// A volume that OLM adds to the pod, and mounts in each container but the init containers.
pub struct CertificateMount {
    pub volume: &'static str,
    pub folder: &'static str,
    /// The names of the certificate and of its key in the folder.
    pub files: [&'static str; 2],
}

pub const API_SERVICE_MOUNT: CertificateMount = CertificateMount {
    volume: "apiservice-cert",
    folder: "/apiserver.local.config/certificates",
    files: ["apiserver.crt", "apiserver.key"],
};

pub const WEBHOOK_MOUNT: CertificateMount =
    CertificateMount { volume: "webhook-cert", folder: "/tmp/k8s-webhook-server/serving-certs", files: TLS_KEYS };

/// A serving deployment gets both, whatever it serves.
pub const MOUNTS: [&CertificateMount; 2] = [&API_SERVICE_MOUNT, &WEBHOOK_MOUNT];

/// The keys of the certificate and of its private key in the Secret.
pub const TLS_KEYS: [&str; 2] = ["tls.crt", "tls.key"];

/// The Role in `kube-system` that OLM v0 binds for the deployment's account.
pub const AUTHENTICATION_READER: &str = "extension-apiserver-authentication-reader";

/// The ClusterRole that OLM v0 binds for the deployment's account.
pub const AUTH_DELEGATOR: &str = "system:auth-delegator";

/// The port of a definition that names none.
pub const DEFAULT_PORT: i64 = 443;

/// The `groupPriorityMinimum` and `versionPriority` of every APIService that OLM v0 makes.
pub const API_SERVICE_PRIORITY: (i64, i64) = (2000, 15);

/// The key of the certificate's authority in the Secret. On OLM v1 that is cert-manager's.
pub const fn ca_key(olm: Olm) -> &'static str {
    match olm {
        Olm::V0 => "olmCAKey",
        Olm::V1 => "ca.crt",
    }
}

pub fn service_name(olm: Olm, deployment: &str) -> String {
    match olm {
        Olm::V0 => format!("{deployment}-service"),
        Olm::V1 => with_suffix(&deployment.replace('.', "-"), "service"),
    }
}

pub fn secret_name(olm: Olm, deployment: &str) -> String {
    match olm {
        Olm::V0 => format!("{}-cert", service_name(olm, deployment)),
        Olm::V1 => with_suffix(&service_name(olm, deployment), "cert"),
    }
}

/// `BASE-SUFFIX`, cut as both OLMs cut a name. They do not count the dash, so one length comes out at 64.
pub(super) fn with_suffix(base: &str, suffix: &str) -> String {
    const LONGEST: usize = 63;
    let kept = if base.len() + suffix.len() > LONGEST { LONGEST - suffix.len() - 1 } else { base.len() };
    format!("{}-{suffix}", &base[..base.floor_char_boundary(kept)])
}

pub fn is_conversion(hook: Node<'_>) -> bool {
    hook.get("type").str() == "ConversionWebhook"
}

/// The Service's port for a webhook or an API service.
pub fn port(definition: Node<'_>) -> i64 {
    definition.get("containerPort").as_int().filter(|&port| port > 0).unwrap_or(DEFAULT_PORT)
}

/// The item of a webhook's rule that OLM v0 refuses, and what it stands for.
pub fn forbidden_on_v0(rule: Node<'_>) -> Option<(Node<'_>, &'static str)> {
    // OLM compares resources with the names of the kinds, so the real plural names pass.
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

impl<'a> Csv<'a> {
    pub fn owned_api_services(self) -> Node<'a> {
        self.spec().at("apiservicedefinitions.owned")
    }

    /// The owned API services and the webhooks that a deployment serves. OLM v1 knows only the webhooks.
    pub fn served_by(self, olm: Olm, deployment: &'a str) -> impl Iterator<Item = Node<'a>> + Clone {
        let api_services = self.owned_api_services().items().filter(move |_| olm == Olm::V0);
        api_services.chain(self.webhooks().items()).filter(move |it| it.get("deploymentName").str() == deployment)
    }

    /// The conversion webhook that a CRD ends up with, and the item of its `conversionCRDs` that names the CRD.
    pub fn conversion_of(self, crd: &str) -> Option<(Node<'a>, Node<'a>)> {
        let mut hooks = self.webhooks().items().rev().filter(|&hook| is_conversion(hook));
        hooks.find_map(|hook| Some((hook, hook.get("conversionCRDs").items().find(|name| name.str() == crd)?)))
    }
}
