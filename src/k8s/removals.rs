//! The API versions that Kubernetes has stopped serving.

/// The newest Kubernetes minor that this table, and the rules, know of.
pub const NEWEST_KNOWN: u64 = 36;

/// Kinds that left one API version in one release.
#[derive(Debug, PartialEq, Eq)]
pub struct Removal {
    /// The minor of the first release without them.
    pub release: u64,
    pub api_version: &'static str,
    pub kinds: &'static [&'static str],
    /// The `apiVersion` to use instead, unless the kind is gone altogether.
    pub successor: Option<&'static str>,
}

const fn moved(release: u64, api_version: &'static str, kinds: &'static [&'static str], to: &'static str) -> Removal {
    Removal { release, api_version, kinds, successor: Some(to) }
}

const fn gone(release: u64, api_version: &'static str, kinds: &'static [&'static str]) -> Removal {
    Removal { release, api_version, kinds, successor: None }
}

const WORKLOADS: &[&str] = &["ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"];
const FLOW_CONTROL: &[&str] = &["FlowSchema", "PriorityLevelConfiguration"];
const WEBHOOKS: &[&str] = &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
const REVIEWS: &[&str] =
    &["LocalSubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"];
const RBAC: &[&str] = &["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"];
const STORAGE: &[&str] = &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"];

/// From Kubernetes' deprecated API migration guide, oldest first.
pub const REMOVALS: &[Removal] = &[
    moved(16, "apps/v1beta1", WORKLOADS, "apps/v1"),
    moved(16, "apps/v1beta2", WORKLOADS, "apps/v1"),
    moved(16, "extensions/v1beta1", &["DaemonSet", "Deployment", "ReplicaSet"], "apps/v1"),
    moved(16, "extensions/v1beta1", &["NetworkPolicy"], "networking.k8s.io/v1"),
    gone(16, "extensions/v1beta1", &["PodSecurityPolicy"]),
    moved(22, "admissionregistration.k8s.io/v1beta1", WEBHOOKS, "admissionregistration.k8s.io/v1"),
    moved(22, "apiextensions.k8s.io/v1beta1", &["CustomResourceDefinition"], "apiextensions.k8s.io/v1"),
    moved(22, "apiregistration.k8s.io/v1beta1", &["APIService"], "apiregistration.k8s.io/v1"),
    moved(22, "authentication.k8s.io/v1beta1", &["TokenReview"], "authentication.k8s.io/v1"),
    moved(22, "authorization.k8s.io/v1beta1", REVIEWS, "authorization.k8s.io/v1"),
    moved(22, "certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], "certificates.k8s.io/v1"),
    moved(22, "coordination.k8s.io/v1beta1", &["Lease"], "coordination.k8s.io/v1"),
    moved(22, "extensions/v1beta1", &["Ingress"], "networking.k8s.io/v1"),
    moved(22, "networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], "networking.k8s.io/v1"),
    moved(22, "rbac.authorization.k8s.io/v1beta1", RBAC, "rbac.authorization.k8s.io/v1"),
    moved(22, "scheduling.k8s.io/v1beta1", &["PriorityClass"], "scheduling.k8s.io/v1"),
    moved(22, "storage.k8s.io/v1beta1", STORAGE, "storage.k8s.io/v1"),
    moved(25, "autoscaling/v2beta1", &["HorizontalPodAutoscaler"], "autoscaling/v2"),
    moved(25, "batch/v1beta1", &["CronJob"], "batch/v1"),
    moved(25, "discovery.k8s.io/v1beta1", &["EndpointSlice"], "discovery.k8s.io/v1"),
    moved(25, "events.k8s.io/v1beta1", &["Event"], "events.k8s.io/v1"),
    moved(25, "node.k8s.io/v1beta1", &["RuntimeClass"], "node.k8s.io/v1"),
    moved(25, "policy/v1beta1", &["PodDisruptionBudget"], "policy/v1"),
    gone(25, "policy/v1beta1", &["PodSecurityPolicy"]),
    moved(26, "autoscaling/v2beta2", &["HorizontalPodAutoscaler"], "autoscaling/v2"),
    moved(26, "flowcontrol.apiserver.k8s.io/v1beta1", FLOW_CONTROL, "flowcontrol.apiserver.k8s.io/v1"),
    moved(27, "storage.k8s.io/v1beta1", &["CSIStorageCapacity"], "storage.k8s.io/v1"),
    moved(29, "flowcontrol.apiserver.k8s.io/v1beta2", FLOW_CONTROL, "flowcontrol.apiserver.k8s.io/v1"),
    moved(32, "flowcontrol.apiserver.k8s.io/v1beta3", FLOW_CONTROL, "flowcontrol.apiserver.k8s.io/v1"),
];

/// The removal of `kind` from `api_version`, if there was one.
pub fn find(api_version: &str, kind: &str) -> Option<&'static Removal> {
    REMOVALS.iter().find(|removal| removal.api_version == api_version && removal.kinds.contains(&kind))
}
