//! `doctor`.

mod causes;
mod repair;
mod surroundings;

use super::records::{self, put, with};
use super::*;
use crate::support::kettle;

const KETTLES: &str = "kettles.kettle.example.com";
const PLAN: &str = "/apis/operators.coreos.com/v1alpha1/namespaces/tea/installplans/install-next";
const OLD: &str = "kettle.v1.0.0";
const NEW: &str = "kettle.v1.1.0";

/// Two releases of Kettle, and the namespace `tea`. `reader` may look, and `migrator` may repair.
struct Scene<'a> {
    cluster: &'a Cluster,
    sandbox: Sandbox,
}

pub fn all(cluster: &Cluster) {
    cluster.create_namespace("tea");
    put(cluster, &records::group("all"), "tea");
    put(cluster, &records::catalog("READY"), "default");
    grant(cluster, "reader", "olmkit-doctor", &[KETTLES]);
    grant(cluster, "nobody", "olmkit-preflight", &[KETTLES]);
    grant(cluster, "migrator", "olmkit-repair", &[KETTLES]);
    let both = json!({
        "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding", "metadata": {"name": "both"},
        "roleRef": {"kind": "ClusterRole", "name": "reader"}, "subjects": [{"kind": "User", "name": "migrator"}],
    });
    cluster.apply(&both, "").unwrap();
    causes::all(cluster);
    surroundings::all(cluster);
    repair::all(cluster);
}

impl<'a> Scene<'a> {
    /// Installs the first release.
    fn new(cluster: &'a Cluster, old: &str, new: &str) -> Self {
        let sandbox = Sandbox::new();
        kettle::releases(&sandbox, &[old, new]);
        install(cluster, sandbox.path("kettle/1.0.0"), "tea");
        Self { cluster, sandbox }
    }

    fn healthy(&self) -> Vec<Value> {
        let csv = records::csv(self.sandbox.path("kettle/1.0.0"), "Succeeded", "InstallSucceeded", "");
        vec![csv, records::subscription(OLD, OLD, "")]
    }

    /// The old CSV, the new one, the Subscription and the plan, which has failed if it has a message.
    fn upgrading(&self, plan_says: &str, [phase, reason, message]: [&str; 3]) -> Vec<Value> {
        let (old, new) = (self.sandbox.path("kettle/1.0.0"), self.sandbox.path("kettle/1.1.0"));
        vec![
            records::csv(old, "Replacing", "BeingReplaced", ""),
            records::csv(&new, phase, reason, message),
            records::subscription(OLD, NEW, "install-next"),
            records::plan(&new, plan_says),
        ]
    }

    fn failed_plan(&self, message: &str) -> Vec<Value> {
        self.upgrading(message, ["Pending", "RequirementsNotMet", "one or more requirements couldn't be found"])
    }

    fn doctor(&self, kubeconfig: &str, more: &[&str]) -> Run {
        self.sandbox.json(&[&["doctor", "--kubeconfig", kubeconfig], more].concat())
    }

    fn look(&self) -> Run {
        self.doctor(&self.cluster.kubeconfig("reader"), &[])
    }

    fn look_with(&self, objects: &[Value]) -> Run {
        with(self.cluster, objects, "tea", || self.look())
    }

    fn repair(&self) -> Run {
        self.doctor(&self.cluster.kubeconfig("migrator"), &["--repair", "--yes", "--settle=0", "--wait=0"])
    }

    fn preflight(&self) -> Run {
        preflight(&self.sandbox, "kettle/1.1.0", "tea", &self.cluster.kubeconfig("nobody"))
    }

    fn phase(&self) -> Value {
        self.cluster.get(PLAN)["status"]["phase"].take()
    }
}

/// Asserts the exit code 0, and gives the rules of the warnings.
#[track_caller]
fn warnings(run: Run) -> Vec<String> {
    let findings = run.exits(0).findings();
    findings.iter().filter(|it| it["severity"] == "warning").map(|it| text(&it["rule"]).to_owned()).collect()
}
