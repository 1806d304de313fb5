//! Preflights 1,000 and 10,000 objects on a real API server, and fails unless time is linear and memory bounded.
//!
//! It needs Linux, and `kube-apiserver`, `etcd` and `openssl` on PATH. `OLMKIT_BIN` names the binary to measure.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

#[path = "../tests/suites/services/mod.rs"]
#[allow(dead_code)]
mod services;
#[path = "../tests/support/mod.rs"]
mod support;

use std::fs::{self, File};
use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

use reqwest::Method;
use serde_json::json;

use services::cluster::Cluster;
use support::{Sandbox, kettle};

const SIZES: [usize; 2] = [1_000, 10_000];
const RUNS: usize = 5;
const WRITERS: usize = 8;
const MEMORY_LIMIT_MB: f64 = 200.0;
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
        let mut runs: Vec<_> = (0..RUNS).map(|_| measure(&cluster, &sandbox, &bundles[1], size)).collect();
        runs.sort_by_key(|run| run.0);
        let (seconds, peak) = (runs[RUNS / 2].0.as_secs_f64(), runs.iter().map(|run| run.1).fold(0.0, f64::max));
        println!("{size:>6} objects: {seconds:.2} s (median of {RUNS}), peak memory {peak:.0} MB");
        assert!(peak > 0.0 && peak < MEMORY_LIMIT_MB);
        costs.push(seconds / size as f64);
    }
    println!("time for each object, larger run to smaller: {:.2}", costs[1] / costs[0]);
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

/// The wall time, and the peak resident memory in MB.
fn measure(cluster: &Cluster, sandbox: &Sandbox, bundle: &str, size: usize) -> (Duration, f64) {
    let mut command = sandbox.command(&["preflight", bundle, "--kubeconfig", &cluster.kubeconfig("admin")]);
    let started = Instant::now();
    let mut child = command.stdout(File::create(sandbox.path("report")).unwrap()).spawn().unwrap();
    let mut peak = 0.0;
    while child.try_wait().unwrap().is_none() {
        peak = high_water_mark(child.id()).unwrap_or(peak);
        thread::sleep(Duration::from_millis(2));
    }
    let elapsed = started.elapsed();
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(sandbox.read("report").matches(&format!("{size} objects")).count(), 2);
    (elapsed, peak)
}

fn high_water_mark(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<f64>().ok()? * 1024.0 / 1e6)
}
