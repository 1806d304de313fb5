//! What `validate` takes as input, and the configuration's say over its findings.

use crate::support::{Sandbox, kettle};

const PINNED: &str = "files: {manifests/binding.yaml: {
    apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: admin},
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
    subjects: [{kind: ServiceAccount, name: kettle, namespace: kitchen}]}}";

#[test]
fn siblings_are_history_and_are_not_counted() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[PINNED, "", ""]);
    for (paths, bundles, pinned) in
        [(&["."][..], 3, 1), (&["kettle/"], 3, 1), (&["kettle/1.2.0", "kettle/1.1.0"], 2, 0)]
    {
        let run = sandbox.json(&[&["validate"], paths].concat());
        assert_eq!(run.json()["summary"]["bundles"], bundles);
        assert_eq!(run.findings_of("rbac-subject-pinned").len(), pinned);
    }
}

#[test]
fn a_path_without_a_bundle_is_never_green() {
    let sandbox = Sandbox::new();
    sandbox.write("empty/notes.txt", "");
    sandbox.olmkit(&["validate", "empty"]).exits(2).says("holds no bundle");
    sandbox.olmkit(&["validate", "absent"]).exits(2).says("absent");
}

#[test]
fn a_fault_shared_by_releases_is_shown_once_with_its_line() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[PINNED, PINNED]);
    let run = sandbox.olmkit(&["validate", "kettle", "--fail-on", "warning"]).exits(1);
    let run = run.says("kettle/1.1.0/manifests/binding.yaml:16:20").says("\"kitchen\"").says("also in 1.0.0");
    assert_eq!(run.stdout.matches("warning[rbac-subject-pinned]").count(), 1);
}

#[test]
fn the_configuration_allows_findings_and_overrides_severities() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[PINNED, PINNED]);
    let allow = "allow: [{rule: rbac-subject-pinned, version: <1.1.0, target: {name: admin}, reason: published}]";
    sandbox.write("kettle/olmkit.yaml", format!("severity: {{rbac-subject-pinned: error}}\n{allow}"));
    let run = sandbox.json(&["validate", "kettle"]).exits(1);
    assert_eq!(run.findings_of("rbac-subject-pinned").len(), 1);
    assert_eq!(run.json()["allowed"][0]["reason"], "published");
    sandbox.olmkit(&["validate", "kettle/1.0.0"]).exits(0);
}

#[test]
fn a_fault_in_the_configuration_points_at_its_line() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    for (second_line, cause) in [
        ("namspace: kitchen", "did you mean `namespace`?"),
        ("channels: [1.10]", "put it in quotes"),
        ("allow: [{rule: rbac-subject-pinned}]", "`reason` is missing"),
        ("allow: [{rule: rbac-subject-pined, reason: x}]", "did you mean `rbac-subject-pinned`?"),
        ("package: again", "already on line 1"),
    ] {
        sandbox.write("kettle/olmkit.yaml", format!("package: kettle\n{second_line}\n"));
        sandbox.olmkit(&["validate", "kettle"]).exits(2).says("kettle/olmkit.yaml:2:").says(cause);
    }
}
