//! The kinds that a bundle may hold.

/// A kind that OLM v0 installs from a manifest file.
#[derive(Debug)]
pub struct Supported {
    pub group: &'static str,
    pub kind: &'static str,
    pub namespaced: bool,
    /// The project that serves it, for a kind that plain Kubernetes lacks.
    pub provider: Option<&'static str>,
}

pub const RBAC: &str = "rbac.authorization.k8s.io";

const PROMETHEUS: Option<&str> = Some("the Prometheus operator");
const CONSOLE: Option<&str> = Some("the OpenShift console");

const fn kind(group: &'static str, kind: &'static str, namespaced: bool, provider: Option<&'static str>) -> Supported {
    Supported { group, kind, namespaced, provider }
}

/// PodMonitor is not here: validators list it, and OLM 0.46 fails on it.
pub const SUPPORTED: &[Supported] = &[
    kind("operators.coreos.com", "ClusterServiceVersion", true, None),
    kind("apiextensions.k8s.io", "CustomResourceDefinition", false, None),
    kind("", "ConfigMap", true, None),
    kind("", "Secret", true, None),
    kind("", "Service", true, None),
    kind("", "ServiceAccount", true, None),
    kind(RBAC, "Role", true, None),
    kind(RBAC, "RoleBinding", true, None),
    kind(RBAC, "ClusterRole", false, None),
    kind(RBAC, "ClusterRoleBinding", false, None),
    kind("networking.k8s.io", "NetworkPolicy", true, None),
    kind("policy", "PodDisruptionBudget", true, None),
    kind("scheduling.k8s.io", "PriorityClass", false, None),
    kind("monitoring.coreos.com", "PrometheusRule", true, PROMETHEUS),
    kind("monitoring.coreos.com", "ServiceMonitor", true, PROMETHEUS),
    kind("autoscaling.k8s.io", "VerticalPodAutoscaler", true, Some("the vertical pod autoscaler")),
    kind("console.openshift.io", "ConsoleCLIDownload", false, CONSOLE),
    kind("console.openshift.io", "ConsoleLink", false, CONSOLE),
    kind("console.openshift.io", "ConsolePlugin", false, CONSOLE),
    kind("console.openshift.io", "ConsoleQuickStart", false, CONSOLE),
    kind("console.openshift.io", "ConsoleYAMLSample", false, CONSOLE),
];

/// Kubernetes' and OpenShift's kinds that are in no namespace, beyond those that a bundle may hold.
const CLUSTER_KINDS: [&str; 16] = [
    "APIService",
    "CSIDriver",
    "ClusterIssuer",
    "FlowSchema",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "PersistentVolume",
    "PriorityLevelConfiguration",
    "RuntimeClass",
    "SecurityContextConstraints",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
];

/// By kind alone, as OLM matches.
pub fn supported(kind: &str) -> Option<&'static Supported> {
    SUPPORTED.iter().find(|supported| supported.kind == kind)
}

/// A kind that is not known counts as namespaced.
pub fn is_namespaced(kind: &str) -> bool {
    supported(kind).map_or_else(|| !CLUSTER_KINDS.contains(&kind), |supported| supported.namespaced)
}
