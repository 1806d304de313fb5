//! `doctor`, `preflight`, `diff --live` and `migrate` on a real API server, under exactly the manual's roles.

mod connections;
mod doctor;
mod drift;
mod faults;
mod migrate;
mod olm;
mod olm_v1;
mod proxy;
mod published;
mod rendered;
mod webhook;

use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use reqwest::Method;
use serde_json::{Value, json};

use crate::services::cluster::Cluster;
use crate::services::objects::{define, delete, eventually, manifests, name, open_crd};
use crate::services::records;
use crate::support::{Run, Sandbox, documents, items, repository, text, tree};

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

#[test]
fn migrations_lose_nothing() {
    let cluster = Cluster::start();
    connections::all(&cluster);
    migrate::all(&cluster);
    webhook::all(&cluster);
}

#[test]
fn the_cluster_decides_what_offline_checks_leave_open() {
    let cluster = Cluster::start();
    faults::all(&cluster);
    rendered::all(&cluster);
    drift::without_olm(&cluster);
    // These add OLM's resources, which changes what every later run reads.
    olm::all(&cluster);
    drift::with_olm(&cluster);
}

#[test]
fn what_is_stuck_is_named_and_repaired() {
    let cluster = Cluster::start();
    records::define_kinds(&cluster);
    doctor::all(&cluster);
    olm_v1::all(&cluster);
}

fn yaml(source: &str) -> Value {
    documents(source).remove(0)
}

/// Gives `user` the documented role `name` and nothing else, with `crds` in the place of the example's CRD.
fn grant(cluster: &Cluster, user: &str, name: &str, crds: &[&str]) {
    let page = ["clusters.md", "doctor.md"]
        .map(|page| fs::read_to_string(repository().join("docs").join(page)).unwrap())
        .concat();
    let blocks = page.split("```yaml\n").skip(1).map(|rest| yaml(rest.split("```").next().unwrap()));
    let mut role = blocks.into_iter().find(|block| block["metadata"]["name"] == name).unwrap();
    let (plurals, groups): (Vec<_>, Vec<_>) = crds.iter().map(|crd| crd.split_once('.').unwrap()).unzip();
    role["metadata"]["name"] = json!(user);
    for rule in role["rules"].as_array_mut().unwrap() {
        if rule["apiGroups"] == json!(["kettle.example.com"]) {
            (rule["apiGroups"], rule["resources"]) = (json!(groups), json!(plurals));
        } else if !rule["resourceNames"].is_null() {
            rule["resourceNames"] = json!(crds);
        }
    }
    cluster.apply(&role, "").unwrap();
    let binding = json!({
        "apiVersion": role["apiVersion"], "kind": "ClusterRoleBinding", "metadata": {"name": user},
        "roleRef": {"kind": "ClusterRole", "name": user}, "subjects": [{"kind": "User", "name": user}],
    });
    cluster.apply(&binding, "").unwrap();
    let review = json!({"spec": {"namespace": "default"}});
    let client = reqwest::blocking::Client::builder().tls_danger_accept_invalid_certs(true).no_proxy().build().unwrap();
    eventually("the role is in force", || {
        let url = format!("{}/apis/authorization.k8s.io/v1/selfsubjectrulesreviews", cluster.url);
        let request = client.post(url).bearer_auth(user).header("Content-Type", "application/json");
        let answer = request.body(review.to_string()).send().unwrap().bytes().unwrap();
        let held = serde_json::from_slice::<Value>(&answer).unwrap()["status"]["resourceRules"].take();
        items(&role["rules"]).iter().all(|rule| items(&held).contains(rule))
    });
}

fn crds(bundle: impl AsRef<Path>) -> Vec<Value> {
    manifests(bundle).into_iter().filter(|object| object["kind"] == "CustomResourceDefinition").collect()
}

/// Applies what OLM would: the manifests, and the CSV's Deployments in the place of any others.
fn install(cluster: &Cluster, bundle: impl AsRef<Path>, namespace: &str) {
    for object in manifests(bundle) {
        match text(&object["kind"]) {
            "CustomResourceDefinition" => define(cluster, &object),
            "ClusterServiceVersion" => {
                let entries = items(&object["spec"]["install"]["spec"]["deployments"]);
                let collection = format!("/apis/apps/v1/namespaces/{namespace}/deployments");
                for old in items(&cluster.get(&collection)["items"]) {
                    if entries.iter().all(|entry| entry["name"] != name(old)) {
                        cluster.request(Method::DELETE, &format!("{collection}/{}", name(old)), &Value::Null);
                    }
                }
                for entry in entries {
                    let deployment = json!({
                        "apiVersion": "apps/v1", "kind": "Deployment",
                        "metadata": {"name": entry["name"]}, "spec": entry["spec"],
                    });
                    cluster.apply(&deployment, namespace).unwrap();
                }
            }
            _ => drop(cluster.apply(&object, namespace).unwrap()),
        }
    }
}

#[track_caller]
fn patch(cluster: &Cluster, path: &str, patch: &Value) {
    let (status, answer) = cluster.request(Method::PATCH, path, patch);
    assert_eq!(status, 200, "{answer}");
}

fn stored_versions(cluster: &Cluster, crd: &str) -> Value {
    cluster.get(&format!("{CRDS}/{crd}"))["status"]["storedVersions"].take()
}

/// A CRD's objects as etcd holds them, which no API shows.
fn in_etcd(cluster: &Cluster, crd: &str) -> Vec<Value> {
    let (plural, group) = crd.split_once('.').unwrap();
    let prefix = format!("/registry/{group}/{plural}/");
    let args =
        ["--endpoints", &cluster.etcd_url, "--command-timeout=60s", "get", "--prefix", "--print-value-only", &prefix];
    let run = Run::of(Sandbox::new().program("etcdctl").args(args)).exits(0);
    serde_json::Deserializer::from_str(&run.stdout).into_iter().map(Result::unwrap).collect()
}

fn preflight(sandbox: &Sandbox, bundle: &str, namespace: &str, kubeconfig: &str) -> Run {
    sandbox.json(&["preflight", bundle, "--namespace", namespace, "--kubeconfig", kubeconfig])
}

/// Asserts the exit code 1, and that each error is of `rule`, one with `message`.
#[track_caller]
fn fails_on(run: Run, rule: &str, message: &str) {
    let run = run.exits(1);
    let errors: Vec<_> = run.findings().into_iter().filter(|finding| finding["severity"] == "error").collect();
    assert!(errors.iter().all(|error| error["rule"] == rule), "{}", run.stdout);
    assert!(errors.iter().any(|error| text(&error["message"]).contains(message)), "{}", run.stdout);
}

/// Asserts that nothing is found but advice on what the operator may need, which no cluster changes.
#[track_caller]
fn is_clean(run: Run) -> Run {
    let mut findings = run.findings();
    findings.retain(|finding| !text(&finding["rule"]).starts_with("needs-"));
    assert_eq!(findings, [Value::Null; 0], "{}", run.stderr);
    run.exits(0)
}
