//! Putting objects on a test's API server, and taking them off.

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::{Value, json};

use super::cluster::Cluster;
use crate::support::{documents, items, text, tree};

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "it never came true that {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

pub fn manifests(bundle: impl AsRef<Path>) -> Vec<Value> {
    let files = tree(&bundle.as_ref().join("manifests"));
    files.iter().map(|(_, bytes)| documents(std::str::from_utf8(bytes).unwrap()).remove(0)).collect()
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

/// Applies a CRD, and waits until clients can discover it.
pub fn define(cluster: &Cluster, crd: &Value) {
    cluster.apply(crd, "").unwrap();
    let spec = &crd["spec"];
    for version in items(&spec["versions"]).iter().filter(|version| version["served"] == true) {
        let api_version = format!("{}/{}", text(&spec["group"]), text(&version["name"]));
        let example = json!({"apiVersion": api_version, "kind": spec["names"]["kind"]});
        eventually("the CRD is served", || cluster.collection(&example, "default").is_ok());
    }
}

/// A CRD whose versions keep any field.
pub fn open_crd(group: &str, kind: &str, versions: &[&str]) -> Value {
    let plural = format!("{}s", kind.to_lowercase());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version =
        |name: &&str| json!({"name": name, "served": true, "storage": *name == versions[0], "schema": schema});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group, "names": {"kind": kind, "plural": plural}, "scope": "Namespaced",
            "versions": versions.iter().map(version).collect::<Vec<_>>(),
        },
    })
}

#[track_caller]
pub fn delete(cluster: &Cluster, object: &Value, namespace: &str) {
    let path = format!("{}/{}", cluster.collection(object, namespace).unwrap(), name(object));
    assert!(cluster.request(Method::DELETE, &path, &Value::Null).0 < 300);
    eventually("it is deleted", || cluster.request(Method::GET, &path, &Value::Null).0 == 404);
}
