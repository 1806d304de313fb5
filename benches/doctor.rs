//! Runs `doctor` on 50 and on 200 Subscriptions on a real API server, and fails unless its requests grow only by
//! pages and its memory is bounded. Every tenth upgrade is stuck.
//!
//! It needs Linux, and `kube-apiserver`, `etcd` and `openssl` on PATH. `OLMKIT_BIN` names the binary to measure.

#![allow(clippy::unwrap_used, clippy::print_stdout)]

mod measure;
#[path = "../tests/suites/cluster/live/proxy.rs"]
#[allow(dead_code)]
mod proxy;
#[path = "../tests/suites/services/mod.rs"]
#[allow(dead_code)]
mod services;
#[path = "../tests/support/mod.rs"]
mod support;

use serde_json::{Value, json};

use proxy::Proxy;
use services::cluster::Cluster;
use services::records;
use support::{Sandbox, kettle};

const SIZES: [usize; 2] = [50, 200];
const RUNS: usize = 3;
/// The further pages of CSVs and InstallPlans.
const MORE_REQUESTS: usize = 4;
/// About the size of a published CSV with its icon and examples. Each plan holds it too.
const CSV_BYTES: usize = 100_000;

fn main() {
    let (cluster, sandbox) = (Cluster::start(), Sandbox::new());
    let large = json!({"csv": {"/spec/description": kettle::noise(CSV_BYTES), "/spec/installModes/0/supported": true}});
    let mut broken = large.clone();
    broken["files"] =
        json!({"manifests/steam.yaml": {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "steam"}}});
    let bundles = kettle::package(&sandbox, &[large, broken]);
    let [old, new] = [0, 1].map(|index| sandbox.path(&bundles[index]));
    records::define_kinds(&cluster);
    records::put(&cluster, &records::catalog("READY"), "default");
    cluster.apply(&sandbox.yaml(old.join(kettle::CRD)), "").unwrap();
    let healthy = [
        records::csv(&old, "Succeeded", "InstallSucceeded", ""),
        records::subscription("kettle.v1.0.0", "kettle.v1.0.0", "install-next"),
        records::plan(&old, ""),
    ];
    let stuck = [
        records::csv(&old, "Replacing", "BeingReplaced", ""),
        records::csv(&new, "Pending", "RequirementsNotMet", ""),
        records::subscription("kettle.v1.0.0", "kettle.v1.1.0", "install-next"),
        records::plan(&new, "the InstallPlan contains invalid data"),
    ];

    let (mut created, mut requests) = (0, Vec::new());
    for size in SIZES {
        for number in created..size {
            install(&cluster, &format!("team-{number}"), if number % 10 == 0 { &stuck } else { &healthy });
        }
        created = size;
        let args = ["doctor", "--format", "json", "--kubeconfig", &cluster.kubeconfig("admin")];
        let cost = measure::runs(&sandbox, &args, RUNS, |report| {
            let report: Value = serde_json::from_str(report).unwrap();
            let errors = support::items(&report["findings"]).iter().filter(|it| it["severity"] == "error");
            assert_eq!(errors.map(|it| &it["rule"]).collect::<Vec<_>>(), vec!["bundle-unsupported-kind"; size / 10]);
        });
        let counter = Proxy::start(&cluster, "admin", |request, forward| Some(forward(&request)));
        sandbox.olmkit(&["doctor", "--kubeconfig", &counter.kubeconfig]).exits(1);
        requests.push(counter.seen().len());
        println!("{size:>4} Subscriptions: {} requests, {cost}", counter.seen().len());
        assert!(cost.peak_mb > 0.0 && cost.peak_mb < measure::MEMORY_LIMIT_MB);
    }
    assert!(requests[1] <= requests[0] + MORE_REQUESTS);
}

fn install(cluster: &Cluster, namespace: &str, objects: &[Value]) {
    cluster.create_namespace(namespace);
    let mut group = records::group("own");
    group["spec"] = json!({"targetNamespaces": [namespace]});
    objects.iter().chain([&group]).for_each(|object| records::put(cluster, object, namespace));
}
