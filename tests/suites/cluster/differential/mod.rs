//! olmkit's verdict on an object against the dry run of a real API server.
//!
//! `OLMKIT_MUTANTS` and `OLMKIT_SEED` widen the search; with `--nocapture` every disagreement is printed.

mod mutate;
mod published;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use rayon::prelude::*;
use reqwest::blocking::Client;
use serde_json::{Value, json};

use self::mutate::Mutator;
use crate::services::cluster::Cluster;
use crate::support::{Run, Sandbox, documents, kettle, text};

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

const SEEDS: [(&str, &str); 5] = [
    ("CRDs", include_str!("crds.yaml")),
    ("Deployments", include_str!("deployments.yaml")),
    ("RBAC", include_str!("rbac.yaml")),
    ("Services", include_str!("services.yaml")),
    ("other kinds", include_str!("others.yaml")),
];

/// The rules that speak for the API server about one object. The rest are about OLM, or the bundle as a whole.
const RULES: &str = "crd-api-approval crd-conversion crd-defaults-need-pruning crd-deprecation-warning crd-group \
    crd-metadata crd-name crd-names crd-preserve-unknown-fields crd-printer-column crd-scale-status-path \
    crd-scale-subresource crd-schema-cel crd-schema-default crd-schema-keyword crd-schema-list-type \
    crd-schema-missing crd-schema-structural crd-scope crd-selectable-fields crd-storage-version crd-unparsable \
    crd-version-duplicate crd-version-name csv-unparsable deployment-invalid object-invalid object-metadata-invalid \
    object-name-invalid object-name-missing object-unparsable rbac-binding-invalid rbac-role-invalid service-invalid";

/// The first refusal in each file, by its path.
fn refusals(run: &Run) -> BTreeMap<String, String> {
    assert!(run.code < 2, "{}", run.stderr);
    let refuses =
        |finding: &Value| finding["severity"] == "error" && RULES.split(' ').any(|rule| finding["rule"] == rule);
    let findings = run.findings().into_iter().rev().filter(refuses);
    findings.map(|finding| (text(&finding["file"]).to_owned(), text(&finding["message"]).to_owned())).collect()
}

struct Server {
    cluster: Cluster,
    client: Client,
}

impl Server {
    fn start() -> Self {
        let cluster = Cluster::start();
        let client =
            Client::builder().tls_danger_accept_invalid_certs(true).no_proxy().timeout(Duration::from_secs(300));
        Self { cluster, client: client.build().unwrap() }
    }

    /// Why it would not create the object, if it would not.
    fn refusal(&self, collection: &str, media_type: &str, body: Vec<u8>) -> Option<String> {
        let url = format!("{}{collection}?dryRun=All&fieldValidation=Ignore", self.cluster.url);
        let request = self.client.post(url).bearer_auth("admin").header("Content-Type", media_type);
        let Ok(response) = request.body(body).send() else {
            // Some malformed CRDs make the server's handler panic, and only that request is dropped.
            assert_eq!(self.cluster.get("/api/v1/namespaces/default")["kind"], "Namespace");
            return Some("the server dropped the request".to_owned());
        };
        let (status, answer) = (response.status().as_u16(), response.text().unwrap());
        // A name that is taken is no fault of the object.
        if matches!(status, 201 | 409) {
            return None;
        }
        assert!(matches!(status, 400 | 422 | 500), "{status}: {answer}");
        Some(text(&serde_json::from_str::<Value>(&answer).unwrap()["message"]).to_owned())
    }
}

#[derive(Debug, Default)]
struct Tally {
    accepted: usize,
    caught: usize,
    missed: usize,
    false_alarms: usize,
}

impl Tally {
    fn add(&mut self, what: &str, server: Option<&String>, ours: Option<&String>) {
        match (server, ours) {
            (None, None) => self.accepted += 1,
            (Some(_), Some(_)) => self.caught += 1,
            (Some(why), None) => {
                println!("MISSED {what}\n    {why:.700}");
                self.missed += 1;
            }
            (None, Some(why)) => {
                println!("FALSE ALARM {what}\n    {why}");
                self.false_alarms += 1;
            }
        }
    }
}

struct Mutant {
    family: &'static str,
    change: String,
    collection: String,
    object: Value,
    /// The file of its bundle that holds it.
    file: String,
}

/// Writes a bundle that holds `object`, and gives the file that it is in.
fn ship(sandbox: &Sandbox, dir: &str, object: &Value) -> String {
    let (file, edit) = if object["kind"] == "Deployment" {
        let metadata = &object["metadata"];
        let entry = json!({"name": metadata["name"], "label": metadata["labels"], "spec": object["spec"]});
        (kettle::CSV, json!({"deployment": {"": entry}}))
    } else {
        ("manifests/mutant.yaml", json!({"files": {"manifests/mutant.yaml": object}}))
    };
    kettle::bundle(sandbox, dir, "1.0.0", None, &edit);
    format!("{dir}/{file}")
}

/// Each seed as it is, and `count` distinct mutants. CRDs and Deployments, having most to break, get most.
fn mutants(server: &Server, sandbox: &Sandbox, count: usize, seed: u64) -> Vec<Mutant> {
    let mut all = Vec::new();
    for ((family, source), tenths) in SEEDS.into_iter().zip([4, 3, 1, 1, 1]) {
        // Documents without a kind are only a source of parts.
        let parts = documents(source);
        let seeds: Vec<&Value> = parts.iter().filter(|part| part["kind"].is_string()).collect();
        let collections: Vec<String> =
            seeds.iter().map(|seed| server.cluster.collection(seed, "default").unwrap()).collect();
        let (mut mutator, mut seen) = (Mutator::new(seed, &parts), BTreeSet::new());
        while seen.len() < seeds.len() + count * tenths / 10 {
            let index = if seen.len() < seeds.len() { seen.len() } else { mutator.weighted(&seeds) };
            let mut object = seeds[index].clone();
            let change = if seen.len() < seeds.len() { String::new() } else { mutator.mutate(&mut object) };
            if object["kind"] == "Deployment" {
                // A CSV's entry has no other metadata.
                let metadata = object["metadata"].take();
                object["metadata"] = json!({"name": metadata["name"], "labels": metadata["labels"]});
            }
            if seen.insert(object.to_string()) {
                let file = ship(sandbox, &format!("operators/mutant-{}/1.0.0", all.len()), &object);
                all.push(Mutant { family, change, collection: collections[index].clone(), object, file });
            }
        }
    }
    all
}

#[test]
fn mutants_get_the_servers_verdict() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (server, sandbox) = (Server::start(), Sandbox::new());
    let mutants = mutants(&server, &sandbox, setting("OLMKIT_MUTANTS", 4000), setting("OLMKIT_SEED", 1) as u64);
    let ask =
        |mutant: &Mutant| server.refusal(&mutant.collection, "application/json", mutant.object.to_string().into());
    let verdicts: Vec<Option<String>> = mutants.par_iter().map(ask).collect();
    let ours = refusals(&sandbox.json(&["validate", "operators"]));

    let mut tallies: BTreeMap<&str, Tally> = BTreeMap::new();
    for (mutant, verdict) in mutants.iter().zip(&verdicts) {
        assert!(!mutant.change.is_empty() || verdict.is_none(), "a seed is refused: {verdict:?}");
        let what = format!("{} {}", text(&mutant.object["kind"]), mutant.change);
        tallies.entry(mutant.family).or_default().add(&what, verdict.as_ref(), ours.get(&mutant.file));
    }
    tallies.iter().for_each(|(family, tally)| println!("{family}: {tally:?}"));
    for (family, tally) in &tallies {
        assert_eq!(tally.false_alarms, 0, "{family}");
        assert!(tally.caught * 100 >= (tally.caught + tally.missed) * 95, "{family}: {tally:?}");
        assert!(tally.accepted.min(tally.caught) * 5 >= tally.accepted.max(tally.caught), "{family} is one-sided");
    }
}
