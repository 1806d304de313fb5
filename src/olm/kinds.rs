//! The kinds that a bundle may hold.

use crate::k8s::kinds::RBAC;

/// A kind that OLM v0 installs from a manifest file.
#[derive(Debug)]
pub struct Supported {
    pub group: &'static str,
    pub kind: &'static str,
    /// The project that serves it, for a kind that plain Kubernetes lacks.
    pub provider: Option<&'static str>,
}

const PROMETHEUS: Option<&str> = Some("the Prometheus operator");
const CONSOLE: Option<&str> = Some("the OpenShift console");

const fn kind(group: &'static str, kind: &'static str, provider: Option<&'static str>) -> Supported {
    Supported { group, kind, provider }
}

/// PodMonitor is not here: validators list it, and OLM 0.46 fails on it.
pub const SUPPORTED: &[Supported] = &[
    kind("operators.coreos.com", "ClusterServiceVersion", None),
    kind("apiextensions.k8s.io", "CustomResourceDefinition", None),
    kind("", "ConfigMap", None),
    kind("", "Secret", None),
    kind("", "Service", None),
    kind("", "ServiceAccount", None),
    kind(RBAC, "Role", None),
    kind(RBAC, "RoleBinding", None),
    kind(RBAC, "ClusterRole", None),
    kind(RBAC, "ClusterRoleBinding", None),
    kind("networking.k8s.io", "NetworkPolicy", None),
    kind("policy", "PodDisruptionBudget", None),
    kind("scheduling.k8s.io", "PriorityClass", None),
    kind("monitoring.coreos.com", "PrometheusRule", PROMETHEUS),
    kind("monitoring.coreos.com", "ServiceMonitor", PROMETHEUS),
    kind("autoscaling.k8s.io", "VerticalPodAutoscaler", Some("the vertical pod autoscaler")),
    kind("console.openshift.io", "ConsoleCLIDownload", CONSOLE),
    kind("console.openshift.io", "ConsoleLink", CONSOLE),
    kind("console.openshift.io", "ConsolePlugin", CONSOLE),
    kind("console.openshift.io", "ConsoleQuickStart", CONSOLE),
    kind("console.openshift.io", "ConsoleYAMLSample", CONSOLE),
];

/// By kind alone, as OLM matches.
pub fn supported(kind: &str) -> Option<&'static Supported> {
    SUPPORTED.iter().find(|supported| supported.kind == kind)
}

/// What OLM v1 installs beside [`SUPPORTED`].
const ONLY_ON_V1: &[Supported] = &[kind("monitoring.coreos.com", "PodMonitor", PROMETHEUS)];

/// By kind alone: `IsSupported` in operator-registry, `pkg/lib/bundle/supported_resources.go`.
pub fn supported_on_v1(kind: &str) -> Option<&'static Supported> {
    SUPPORTED.iter().chain(ONLY_ON_V1).find(|supported| supported.kind == kind)
}

/// The project that serves a kind that either OLM installs, if plain Kubernetes lacks it.
pub fn provider(kind: &str) -> Option<&'static str> {
    supported_on_v1(kind)?.provider
}
