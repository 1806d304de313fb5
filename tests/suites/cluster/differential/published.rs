//! The same comparison for the CRDs of the corpus's newest bundles.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;
use regex::bytes::Regex;
use serde_json::Value;

use super::{CRDS, Server, Tally, refusals};
use crate::services::newest_bundles;
use crate::support::{Sandbox, kettle};

/// One file for each distinct content.
fn distinct_v1_crds(bundles: &[PathBuf]) -> BTreeMap<Vec<u8>, PathBuf> {
    let at_top =
        |key: &str, value: &str| Regex::new(&format!(r#"(?m)^({key}| {{2,4}}"{key}"): *["']?{value}\b"#)).unwrap();
    let signs = [at_top("kind", "CustomResourceDefinition"), at_top("apiVersion", "apiextensions.k8s.io/v1")];
    let files = bundles.iter().flat_map(|bundle| fs::read_dir(bundle.join("manifests")).unwrap());
    let contents = files.map(|entry| entry.unwrap().path()).filter_map(|path| Some((fs::read(&path).ok()?, path)));
    contents.filter(|(bytes, _)| signs.iter().all(|sign| sign.is_match(bytes))).collect()
}

#[test]
fn crds_get_the_servers_verdict() {
    let (server, bundles) = (Server::start(), newest_bundles());
    let crds = distinct_v1_crds(&bundles);
    let verdicts: Vec<_> =
        crds.par_iter().map(|(bytes, path)| (path, server.refusal(CRDS, "application/yaml", bytes.clone()))).collect();

    // Copies have no earlier releases beside them to be read.
    let sandbox = Sandbox::new();
    let copy = |index: usize| format!("operators/crd-{index}/1.0.0");
    for (index, bytes) in crds.keys().enumerate() {
        kettle::bundle(&sandbox, &copy(index), "1.0.0", None, &Value::Null);
        sandbox.write(format!("{}/manifests/published.yaml", copy(index)), bytes);
    }
    let ours = refusals(&sandbox.json(&["validate", "operators"]));
    let mut tally = Tally::default();
    for (index, (path, verdict)) in verdicts.iter().enumerate() {
        let file = format!("{}/manifests/published.yaml", copy(index));
        tally.add(&path.display().to_string(), verdict.as_ref(), ours.get(&file));
    }
    println!("{} CRDs: {tally:?}", crds.len());
    assert_eq!((crds.len(), tally.false_alarms, tally.missed), (813, 0, 0));
}
