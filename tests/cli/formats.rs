//! One report in every format, and what each does with long reports and with text that looks like markup.

use serde_json::{Value, json};

use crate::support::{Sandbox, documents, items, kettle, text};

/// A release with an error, a warning and a change of each class.
const SECOND: &str = "
deployment: {/spec/selector/matchLabels/tier: hot, /spec/template/metadata/labels/tier: hot}
csv: {/spec/displayName: Urn, /metadata/annotations/createdAt: '2026-03-04T05:06:07Z'}
files: {manifests/binding.yaml: {
    apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: admin},
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin},
    subjects: [{kind: ServiceAccount, name: kettle, namespace: kitchen}]}}";

const DIFF: [&str; 3] = ["diff", "kettle/1.0.0", "kettle/1.1.0"];

fn diff(sandbox: &Sandbox, format: &str) -> String {
    sandbox.olmkit(&[&DIFF[..], &["--show-ignored", "--format", format]].concat()).stdout
}

fn upgrade_to(edit: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::package(&sandbox, &[Value::Null, edit]);
    sandbox
}

#[test]
fn one_report_in_every_format() {
    let sandbox = upgrade_to(documents(SECOND).remove(0));
    for format in ["text", "json", "sarif", "github", "markdown"] {
        let version = format!("\"semanticVersion\": \"{}\"", env!("CARGO_PKG_VERSION"));
        let report = diff(&sandbox, format).replace(&version, "\"semanticVersion\": \"…\"");
        insta::assert_snapshot!(format, report);
    }
}

#[test]
fn one_run_can_write_several_formats() {
    let sandbox = upgrade_to(documents(SECOND).remove(0));
    let also = ["--show-ignored", "--also-write", "markdown=a.md", "--also-write", "text=a.txt"];
    sandbox.json(&[&DIFF[..], &also].concat()).exits(1).json();
    assert_eq!([sandbox.read("a.md"), sandbox.read("a.txt")], [diff(&sandbox, "markdown"), diff(&sandbox, "text")]);
    sandbox.olmkit(&["validate", "kettle/1.0.0", "--also-write", "sarif=absent/a"]).exits(2).says("absent/a");
}

#[test]
fn text_from_a_bundle_stays_text() {
    let name = "a`\n::error::b\r<img src=x> [c](d) @e \u{1b}[2J 100%";
    let sandbox = upgrade_to(json!({
        "csv": {"/spec/install/spec/permissions/0/serviceAccountName": name},
        "files": {"manifests/a,b c.yaml": "["},
    }));
    let github = diff(&sandbox, "github");
    assert!(
        github.contains("%0A::error::b") && github.contains("100%25") && github.contains("a%2Cb c.yaml"),
        "{github}"
    );
    assert!(!github.contains('\r') && !github.lines().any(|line| line.starts_with("::error::")), "{github}");

    let markdown = diff(&sandbox, "markdown");
    let outside_code: String = markdown.lines().flat_map(|line| line.split('`').step_by(2)).collect();
    assert!(
        markdown.contains("img src") && !["<img", "[c]", "@e"].iter().any(|it| outside_code.contains(it)),
        "{markdown}"
    );

    let coloured = sandbox.command(&DIFF).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output().unwrap().stdout;
    let coloured = String::from_utf8(coloured).unwrap();
    assert!(coloured.contains("\u{1b}[0m") && !coloured.contains("\u{1b}[2J"), "{coloured}");

    let sarif: Value = serde_json::from_str(&diff(&sandbox, "sarif")).unwrap();
    let uri = |result: &Value| text(&result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]).to_owned();
    assert!(items(&sarif["runs"][0]["results"]).iter().any(|result| uri(result).ends_with("/a%2Cb%20c.yaml")));
}

#[test]
fn a_long_report_is_cut_and_keeps_the_gravest() {
    let labels: Value = (0..3000).map(|n| (format!("label-{n}"), json!("é".repeat(40)))).collect();
    let sandbox = upgrade_to(json!({"csv": {"/metadata/labels": labels}, "schema": {"/properties/blend": "~remove"}}));
    let markdown = diff(&sandbox, "markdown");
    assert!(markdown.len() < 65_536 && markdown.contains("more that do not fit"), "{}", markdown.len());
    assert!(markdown.contains("`.spec.blend` is removed"));
    assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());

    let terminal = diff(&sandbox, "text");
    assert!(terminal.lines().count() < 700 && terminal.contains("`.spec.blend` is removed"), "{terminal}");
    assert!(sandbox.olmkit(&[&DIFF[..], &["--verbose"]].concat()).stdout.lines().count() > 3000);
}

#[test]
fn a_flood_of_one_rule_hides_no_other_and_is_counted() {
    let mut files: Value = (0..1500).map(|n| (format!("manifests/a{n}.yaml"), json!("["))).collect();
    files["manifests/z.yaml"] = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "pantry"}});
    let sandbox = upgrade_to(json!({"files": files}));
    let terminal =
        sandbox.olmkit(&["validate", "kettle"]).exits(1).says("pantry").says("not shown").says("and 1479 more");
    assert!(terminal.stdout.lines().count() < 500, "{}", terminal.stdout);
    let markdown = sandbox.olmkit(&["validate", "kettle", "--format", "markdown"]).says(": 1500 errors").stdout;
    assert!(markdown.len() < 65_536, "{}", markdown.len());
}
