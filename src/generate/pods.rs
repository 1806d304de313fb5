//! Reading the pods of workloads.

use crate::k8s::pod::containers;
use crate::k8s::{Deployment, Object};
use crate::yaml::Node;

/// The pod spec of any workload.
pub fn pod_spec(object: Object<'_>) -> Option<Node<'_>> {
    match (object.group(), object.kind()) {
        ("", "Pod") => Some(object.get("spec")),
        ("batch", "CronJob") => Some(object.at("spec.jobTemplate.spec.template.spec")),
        ("apps" | "extensions" | "batch" | "", _) => Some(object.at("spec.template.spec")).filter(|pod| pod.is_map()),
        _ => None,
    }
}

/// The account that a workload's pods name, if any.
pub fn pod_account(object: Object<'_>) -> Option<&str> {
    let pod = pod_spec(object)?;
    ["serviceAccountName", "serviceAccount"].iter().map(|key| pod.get(key).str()).find(|name| !name.is_empty())
}

pub fn is_below(path: &str, folder: &str) -> bool {
    !folder.is_empty() && std::path::Path::new(path).starts_with(folder)
}

/// Each mount of a volume.
pub fn mounts(pod: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    containers(pod).flat_map(|(_, container)| container.get("volumeMounts").items())
}

/// Where the pod fixes an ID that OpenShift wants to assign, with the field's name.
pub fn fixed_ids(deployment: Deployment<'_>) -> impl Iterator<Item = (&'static str, Node<'_>)> {
    let contexts = std::iter::once(deployment.pod()).chain(deployment.containers());
    contexts
        .flat_map(|holder| ["runAsUser", "fsGroup"].map(|key| (key, holder.get("securityContext").get(key))))
        .filter(|(_, id)| id.is_set())
}
