//! The recipes that answer no stop, and so are written only into a new configuration.

use serde_json::{Value, json};

use super::pods;
use crate::config::adapt::Adaptation;
use crate::k8s::{Deployment, Object};
use crate::olm::serving::AUTH_DELEGATOR;

/// Top-level keys, each with its value and a comment.
pub fn for_new_package(objects: &[Object<'_>]) -> Vec<(&'static str, Value, &'static str)> {
    let mut keys = vec![("strict", json!(true), "Stop where the manifests suggest that the operator will not work.")];
    if is_for_one_namespace(objects) {
        keys.push(("installModes", json!(["OwnNamespace"]), "The manifests give it rights only in its own namespace."));
    }
    let deployments = objects.iter().filter(|object| object.is("apps", "Deployment"));
    if deployments.flat_map(|object| pods::fixed_ids(Deployment(object.node()))).next().is_some() {
        let targets = json!({"openshift": {"adapt": [Adaptation::RemoveFixedIds]}});
        keys.push(("targets", targets, "`--target openshift` removes the user and group IDs that OpenShift refuses."));
    }
    keys
}

/// Whether it has only namespaced rights, and nothing that needs AllNamespaces or names its own modes.
fn is_for_one_namespace(objects: &[Object<'_>]) -> bool {
    let has = |kind: &str| objects.iter().any(|object| object.kind() == kind);
    // A scaffold binds this cluster-wide for its metrics endpoint, whatever the operator watches.
    let only_reviews = |binding: &Object<'_>| {
        let name = binding.at("roleRef.name").str();
        let is_review = |resource| matches!(resource, "tokenreviews" | "subjectaccessreviews");
        let role = objects.iter().find(|role| role.kind() == "ClusterRole" && role.name() == name);
        role.map_or(name == AUTH_DELEGATOR, |role| {
            !role.get("aggregationRule").is_set()
                && role.get("rules").items().all(|rule| rule.get("resources").strings().all(is_review))
        })
    };
    has("RoleBinding")
        && !has("ClusterServiceVersion")
        && objects.iter().filter(|object| object.kind() == "ClusterRoleBinding").all(only_reviews)
        && objects.iter().filter_map(|object| object.as_crd()).all(|crd| !crd.has_conversion_webhook())
}
