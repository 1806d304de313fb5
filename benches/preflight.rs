//! Preflights 1,000 and 10,000 objects on a real API server, and fails unless olmkit's CPU time is linear and its
//! memory bounded. The wall time is mostly the server's, so it is shown and not judged.
//!
//! It needs Linux, and `kube-apiserver`, `etcd` and `openssl` on PATH. `OLMKIT_BIN` names the binary to measure.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod measure;
#[path = "../tests/suites/services/mod.rs"]
#[allow(dead_code)]
mod services;
#[path = "../tests/support/mod.rs"]
mod support;

use std::ops::Range;
use std::thread;

use reqwest::Method;
use serde_json::json;

use services::cluster::Cluster;
use support::{Sandbox, kettle};

const SIZES: [usize; 2] = [1_000, 10_000];
const RUNS: usize = 5;
const WRITERS: usize = 8;
/// How much more an object may cost in the larger run. Quadratic work would make that ten times.
const LINEAR_SLACK: f64 = 1.5;

const SCHEMA: &str = "schema: {/properties/cups: {type: array, items: {type: object, required: [size], \
    properties: {size: {type: integer, minimum: 1}, owner: {type: string, pattern: '^[a-z0-9-]+$'}}}}";

fn main() {
    let (cluster, sandbox) = (Cluster::start(), Sandbox::new());
    // Every object breaks the new schema and loses a field, so that none is cheap and the count can be checked.
    let tighter = format!("{SCHEMA}, /properties/litres/maximum: 1, /properties/blend: ~remove}}");
    let bundles = kettle::releases(&sandbox, &[&format!("{SCHEMA}}}"), &tighter]);
    cluster.apply(&sandbox.yaml(format!("{}/{}", bundles[0], kettle::CRD)), "").unwrap();

    let (mut created, mut costs) = (0, Vec::new());
    for size in SIZES {
        create(&cluster, created..size);
        created = size;
        let args = ["preflight", &bundles[1], "--kubeconfig", &cluster.kubeconfig("admin")];
        let cost = measure::runs(&sandbox, &args, RUNS, |report| {
            assert_eq!(report.matches(&format!("{size} objects")).count(), 2);
        });
        println!("{size:>6} objects: {cost}");
        assert!(cost.peak_mb > 0.0 && cost.peak_mb < measure::MEMORY_LIMIT_MB);
        costs.push(cost.cpu_seconds / size as f64);
    }
    println!("CPU time for each object, larger run to smaller: {:.2}", costs[1] / costs[0]);
    assert!(costs[1] < costs[0] * LINEAR_SLACK);
}

fn create(cluster: &Cluster, numbers: Range<usize>) {
    let cups: Vec<_> = (1..=50).map(|size| json!({"size": size, "owner": format!("guest-number-{size}")})).collect();
    let example = json!({
        "apiVersion": "kettle.example.com/v1", "kind": "Kettle", "spec": {"litres": 2, "blend": "assam", "cups": cups},
    });
    let collection = cluster.collection(&example, "default").unwrap();
    let write = |first: usize| {
        for number in numbers.clone().skip(first).step_by(WRITERS) {
            let mut kettle = example.clone();
            kettle["metadata"] = json!({"name": format!("kettle-{number}")});
            assert_eq!(cluster.request(Method::POST, &collection, &kettle).0, 201);
        }
    };
    thread::scope(|scope| (0..WRITERS).for_each(|first| drop(scope.spawn(move || write(first)))));
}
