//! `preflight` on what OLM itself writes, and on what only one object can have.

use super::records::with;
use super::*;
use crate::support::kettle;

/// An object on the cluster, the edit that it stops, the rule, and an edit that passes beside it.
const CASES: &str = r#"
- live: {apiVersion: v1, kind: Service, metadata: {name: other}, spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}}
  fails: {apiVersion: v1, kind: Service, metadata: {name: spout}, spec: &port {type: NodePort, selector: {app: kettle}, ports: [{port: 80, nodePort: 30080}]}}
  rule: upgrade-claim-still-held
  passes: {apiVersion: v1, kind: Service, metadata: {name: other}, spec: *port}
- live: &class {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 1, globalDefault: true}
  fails: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: renamed}, value: 1, globalDefault: true}
  rule: upgrade-claim-still-held
  passes: *class
- live: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}
  fails: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, uid: 11111111-2222-3333-4444-555555555555}, data: {a: b}}
  rule: upgrade-uid-set
  passes: *map
- live: &tcp {apiVersion: v1, kind: Service, metadata: {name: dns}, spec: {selector: {app: kettle}, ports: [{name: a, port: 53}]}}
  fails: &both {apiVersion: v1, kind: Service, metadata: {name: dns}, spec: {selector: {app: kettle}, ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}]}}
  rule: upgrade-service-port-lost
  passes: *tcp
- {live: *both, passes: *both}
"#;

const WEBHOOK: &str = "csv: {/spec/webhookdefinitions: [{type: ValidatingAdmissionWebhook, containerPort: 443, \
    generateName: v.kettle.example.com, deploymentName: kettle, sideEffects: None, admissionReviewVersions: [v1]}]}";

pub fn all(cluster: &Cluster) {
    grant(cluster, "reader", "olmkit-preflight", &["kettles.kettle.example.com"]);
    let run = |edit: &str| {
        let sandbox = Sandbox::new();
        kettle::releases(&sandbox, &[edit]);
        preflight(&sandbox, "kettle", "tea", &cluster.kubeconfig("reader"))
    };
    let shipping = |object: &Value| run(&json!({"files": {"manifests/object.yaml": object}}).to_string());
    for case in items(&yaml(CASES)) {
        with(cluster, std::slice::from_ref(&case["live"]), "tea", || {
            shipping(&case["passes"]).exits(0);
            if let Some(rule) = case["rule"].as_str() {
                fails_on(shipping(&case["fails"]), rule, name(&case["fails"]));
            }
        });
    }
    let beside = |port: &str| {
        let service =
            format!("{{apiVersion: v1, kind: Service, metadata: {{name: kettle-service}}, spec: {{ports: [{port}]}}}}");
        with(cluster, &[yaml(&service)], "tea", || run(WEBHOOK))
    };
    fails_on(beside("{port: 80}"), "upgrade-service-merge-invalid", "kettle-service");
    beside("{name: web, port: 80}").exits(0);
}
