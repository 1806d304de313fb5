//! Recipes and marks, from `init` to `release`.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::project::{MANIFESTS, Written};

fn init(manifests: &str, flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", manifests);
    sandbox.olmkit(&[&["init", "pkg", "--from", "in.yaml", "--package", "kettle"], flags].concat()).exits(0);
    sandbox
}

#[test]
fn a_marked_loss_generates_and_is_released_only_without_its_mark() {
    let agent = "---\n{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {template: {spec: {}}}}\n";
    let sandbox = init(&format!("{MANIFESTS}{agent}"), &["--accept-losses"]);
    sandbox.olmkit(&["generate", "pkg", "0.4.0", "--out", "try"]).exits(0);
    let marked = sandbox.read("pkg/olmkit.yaml");
    sandbox.write("pkg/olmkit.yaml", format!("{marked}allow: [{{rule: release-loss-marked, reason: in a hurry}}]\n"));
    let refused = sandbox.olmkit(&["release", "pkg", "0.4.0"]).exits(1).says("DaemonSet agent does not run");
    assert!(!refused.stdout.contains("generate-loss-marked"));
    assert!(!sandbox.path("pkg/0.4.0").exists());

    let reviewed: String = marked.split_inclusive('\n').filter(|line| !line.contains("breaks:")).collect();
    sandbox.write("pkg/olmkit.yaml", reviewed);
    sandbox.olmkit(&["release", "pkg", "0.4.0"]).exits(0);
}

#[test]
fn init_writes_a_recipe_unasked() {
    let hooked = MANIFESTS.replace(
        "  name: kettles.kettle.example.com\n",
        "  name: kettles.kettle.example.com\n  annotations: {helm.sh/hook: crd-install}\n",
    );
    let sandbox = init(&hooked, &[]);
    assert!(sandbox.yaml("pkg/olmkit.yaml")["helmHooks"]["reason"].is_string());
    sandbox.olmkit(&["release", "pkg", "0.4.0"]).exits(0);
}

#[test]
fn a_source_with_only_roles_is_for_its_own_namespace() {
    let modes = |manifests: &str| init(manifests, &[]).yaml("pkg/olmkit.yaml")["installModes"].clone();
    assert_eq!(modes(&MANIFESTS.replace("ClusterRole", "Role")), json!(["OwnNamespace"]));
    assert_eq!(modes(MANIFESTS), json!(null));
}

#[test]
fn the_openshift_target_removes_fixed_ids() {
    let sandbox =
        init(&MANIFESTS.replace("      containers:", "      securityContext: {runAsUser: 7}\n      containers:"), &[]);
    let context = |flags: &[&str]| {
        sandbox.olmkit(&[&["generate", "pkg", "0.4.0", "--out", "try"], flags].concat()).exits(0);
        Written::read(sandbox.path("try")).pod("kettle")["securityContext"].clone()
    };
    assert_eq!(context(&[]), json!({"runAsUser": 7}));
    assert_eq!(context(&["--target", "openshift"]), json!(null));
}

#[test]
fn an_account_that_loses_its_binding_stays_in_the_permissions() {
    let account = "---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: agent}}\n";
    let bound = MANIFESTS
        .replace("subjects:\n", "subjects:\n  - {kind: ServiceAccount, name: agent, namespace: kettle-system}\n");
    let sandbox = init(&format!("{bound}{account}"), &[]);
    sandbox.olmkit(&["release", "pkg", "0.4.0"]).exits(0);
    sandbox.write("in.yaml", format!("{}{account}", MANIFESTS.replace(":0.4.0", ":0.5.0")));
    sandbox.olmkit(&["release", "pkg", "0.5.0"]).exits(0);
    let written = Written::read(sandbox.path("pkg/0.5.0"));
    assert_eq!(written.install("permissions"), [json!({"serviceAccountName": "agent", "rules": []})]);
    assert!(written.objects.iter().all(|object| object["kind"] != "ServiceAccount"));
}
