//! What a Subscription's `spec.config` changes in each Deployment of its operator.
//!
//! Source: operator-lifecycle-manager v0.46, `pkg/controller/operators/olm/overrides/inject/inject.go`.

use serde_json::{Value, json};

/// OpenShift's OLM gives every container these, with the values of the cluster's proxy.
pub const PROXY_VARIABLES: [&str; 3] = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"];

/// Applies `config` to a Deployment's pod template.
pub fn apply(config: &Value, template: &mut Value) {
    if !template["spec"].is_object() {
        return;
    }
    // The template's own annotations win.
    let mut annotations = json!({"metadata": {"annotations": config["annotations"]}});
    if config["annotations"].is_object() {
        json_patch::merge(&mut annotations, template);
        *template = annotations;
    }
    let pod = &mut template["spec"];
    merge(pod, config, "volumes");
    merge(pod, config, "tolerations");
    if config["nodeSelector"].is_object() {
        pod["nodeSelector"] = config["nodeSelector"].clone();
    }
    override_affinity(pod, &config["affinity"]);
    for container in pod["containers"].as_array_mut().into_iter().flatten().filter(|it| it.is_object()) {
        ["env", "envFrom", "volumeMounts"].iter().for_each(|list| merge(container, config, list));
        if config["resources"].is_object() {
            container["resources"] = config["resources"].clone();
        }
    }
}

/// An entry takes the place of the one with its name. One without a name is added unless it is there.
fn merge(target: &mut Value, config: &Value, list: &str) {
    for entry in config[list].as_array().into_iter().flatten() {
        let mut entries = target[list].as_array().cloned().unwrap_or_default();
        match entries.iter_mut().find(|it| *it == entry || (entry["name"].is_string() && it["name"] == entry["name"])) {
            Some(known) => known.clone_from(entry),
            None => entries.push(entry.clone()),
        }
        target[list] = entries.into();
    }
}

/// Each of its three parts replaces the pod's, and an empty one removes it.
fn override_affinity(pod: &mut Value, affinity: &Value) {
    let Some(parts) = affinity.as_object() else { return };
    let mut result = pod["affinity"].as_object().filter(|_| !parts.is_empty()).cloned().unwrap_or_default();
    result.extend(parts.clone());
    result.retain(|_, part| *part != json!({}));
    pod["affinity"] = if result.is_empty() { Value::Null } else { result.into() };
}
