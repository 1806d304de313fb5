//! OLM's own objects, written as OLM v0.46 and operator-controller v1.10 leave them. No controller acts on them here.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use reqwest::Method;
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::objects::{define, delete, manifests, name, open_crd};

pub const V0: &str = "operators.coreos.com";
pub const V1: &str = "olm.operatorframework.io";
pub const LONG_AGO: &str = "2020-01-01T00:00:00Z";

/// The timestamp of so many seconds from now.
pub fn time_in(seconds: u64) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    jiff::Timestamp::from_second((now + seconds).cast_signed()).unwrap().to_string()
}

/// CRDs that hold any content. Only that of the InstallPlan, whose status olmkit writes, has the subresource.
pub fn define_kinds(cluster: &Cluster) {
    let kinds = [
        (V0, "CatalogSource", "v1alpha1"),
        (V0, "ClusterServiceVersion", "v1alpha1"),
        (V0, "InstallPlan", "v1alpha1"),
        (V0, "OperatorCondition", "v2"),
        (V0, "OperatorGroup", "v1"),
        (V0, "Subscription", "v1alpha1"),
        (V1, "ClusterCatalog", "v1"),
        (V1, "ClusterExtension", "v1"),
    ];
    for (group, kind, version) in kinds {
        let mut crd = open_crd(group, kind, &[version]);
        if group == V1 {
            crd["spec"]["scope"] = json!("Cluster");
        } else if kind == "InstallPlan" {
            crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
        }
        define(cluster, &crd);
    }
}

/// Creates or replaces `object`, with its status.
pub fn put(cluster: &Cluster, object: &Value, namespace: &str) {
    let stored = cluster.apply(object, namespace).unwrap();
    if object["kind"] == "InstallPlan" {
        let path = format!("{}/{}/status", cluster.collection(object, namespace).unwrap(), name(object));
        let mut whole = stored;
        whole["status"] = object["status"].clone();
        assert_eq!(cluster.request(Method::PUT, &path, &whole).0, 200);
    }
}

/// What `run` gives while these objects exist in `namespace`.
pub fn with<T>(cluster: &Cluster, objects: &[Value], namespace: &str, run: impl FnOnce() -> T) -> T {
    objects.iter().for_each(|object| put(cluster, object, namespace));
    let outcome = run();
    objects.iter().for_each(|object| delete(cluster, object, namespace));
    outcome
}

pub fn object(api_version: &str, kind: &str, name: &str, mut rest: Value) -> Value {
    (rest["apiVersion"], rest["kind"]) = (json!(api_version), json!(kind));
    rest["metadata"]["name"] = json!(name);
    rest
}

fn of_v0(kind: &str, name: &str, rest: Value) -> Value {
    object(&format!("{V0}/v1alpha1"), kind, name, rest)
}

pub fn group(name: &str) -> Value {
    object(&format!("{V0}/v1"), "OperatorGroup", name, json!({"status": {"namespaces": [""]}}))
}

pub fn catalog(state: &str) -> Value {
    of_v0("CatalogSource", "shelf", json!({"status": {"connectionState": {"lastObservedState": state}}}))
}

/// To the package `kettle` in the catalog `default/shelf`. Empty names are left out.
pub fn subscription(installed: &str, current: &str, plan: &str) -> Value {
    let spec = json!({"name": "kettle", "channel": "stable", "source": "shelf", "sourceNamespace": "default"});
    let mut status = json!({"installedCSV": installed, "currentCSV": current, "installPlanRef": {"name": plan}});
    status.as_object_mut().unwrap().retain(|_, value| *value != "" && value["name"] != "");
    of_v0("Subscription", "kettle", json!({"spec": spec, "status": status}))
}

/// The CSV of `bundle`, which has had this phase and reason for a long time.
pub fn csv(bundle: impl AsRef<Path>, phase: &str, reason: &str, message: &str) -> Value {
    let mut csv = manifests(bundle).into_iter().find(|object| object["kind"] == "ClusterServiceVersion").unwrap();
    csv["status"] = json!({"phase": phase, "reason": reason, "message": message, "lastTransitionTime": LONG_AGO});
    csv["status"]["conditions"] = json!([csv["status"]]);
    csv
}

/// The plan that installs `bundle`. One that has a message has failed, after creating the CSV.
pub fn plan(bundle: impl AsRef<Path>, message: &str) -> Value {
    let mut objects = manifests(bundle);
    objects.sort_by_key(|object| object["kind"] != "ClusterServiceVersion");
    let release = name(&objects[0]).to_owned();
    let owner = json!({"kind": "ClusterServiceVersion", "name": release});
    objects.push(json!({"kind": "ServiceAccount", "metadata": {"name": "kettle", "ownerReferences": [owner]}}));
    let step = |(index, object): (usize, &Value)| {
        let resource = json!({"kind": object["kind"], "name": name(object), "manifest": object.to_string()});
        let status = if message.is_empty() || index == 0 { "Created" } else { "Unknown" };
        json!({"resolving": release, "resource": resource, "status": status})
    };
    let (phase, installed) = if message.is_empty() { ("Complete", "True") } else { ("Failed", "False") };
    let status = json!({
        "phase": phase, "message": message, "startTime": LONG_AGO,
        "conditions": [{"type": "Installed", "status": installed, "message": message, "lastTransitionTime": LONG_AGO}],
        "plan": objects.iter().enumerate().map(step).collect::<Vec<_>>(),
    });
    let spec = json!({"approved": true, "clusterServiceVersionNames": [release], "generation": 2});
    of_v0("InstallPlan", "install-next", json!({"spec": spec, "status": status}))
}

/// For the package `kettle`. With a message, OLM v1 keeps retrying it.
pub fn extension(namespace: &str, message: &str) -> Value {
    let reason = if message.is_empty() { "Succeeded" } else { "Retrying" };
    let progressing = json!({"type": "Progressing", "status": "True", "reason": reason, "message": message});
    let rest = json!({
        "spec": {"namespace": namespace, "source": {"catalog": {"packageName": "kettle"}}},
        "status": {"conditions": [progressing], "install": {"bundle": {"name": "kettle.v1.0.0"}}},
    });
    object(&format!("{V1}/v1"), "ClusterExtension", "kettle", rest)
}
