//! A project's single `bundle/` folder, and what a release remembers.

use crate::support::project::{MANIFESTS, Written};
use crate::support::{Run, Sandbox, tree};

const DOCKERFILE: &str = "FROM scratch\nARG COMMIT\nLABEL operators.operatorframework.io.bundle.channels.v1=old\n\
    LABEL operators.operatorframework.io.metrics.builder=other\nLABEL vcs-ref=$COMMIT\nCOPY bundle/manifests /manifests/\n";

fn project(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", MANIFESTS);
    sandbox.write("olmkit.yaml", format!("package: kettle\nsource: {{paths: [in.yaml]}}\n{more}"));
    sandbox
}

fn release(sandbox: &Sandbox, version: &str, more: &[&str]) -> Run {
    let image = format!("example.com/kettle:{version}");
    sandbox.olmkit(&[&["release", ".", version, "--image", &image], more].concat())
}

fn commit(sandbox: &Sandbox) {
    let script = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm next";
    Run::of(sandbox.program("sh").args(["-c", script])).exits(0);
}

fn replaces(sandbox: &Sandbox) -> serde_json::Value {
    Written::read(sandbox.path("bundle")).csv["spec"]["replaces"].clone()
}

#[test]
fn a_release_follows_what_the_folder_held_and_a_second_run_changes_nothing() {
    let sandbox = project("");
    sandbox.write("bundle.Dockerfile", DOCKERFILE);
    release(&sandbox, "1.0.0", &["--out", "bundle"]).exits(0);
    release(&sandbox, "1.1.0", &["--out", "bundle", "--channels", "fast"]).exits(0).says("replaces kettle.v1.0.0");
    let released = tree(&sandbox.path("."));
    sandbox.olmkit(&["release", ".", "1.1.0", "--out", "bundle"]).exits(0).says("nothing changed");
    for path in [".", "bundle"] {
        sandbox.olmkit(&["generate", path, "--check"]).exits(0).says("bundle is what the source gives");
    }
    release(&sandbox, "1.0.5", &["--out", "bundle"]).exits(1).says("holds 1.1.0");
    release(&sandbox, "1.1.0", &["--out", "bundle", "--channels", "slow"]).exits(1).says("release-version-differs");
    assert_eq!(tree(&sandbox.path(".")), released);
    assert_eq!(replaces(&sandbox), "kettle.v1.0.0");

    let dockerfile = sandbox.read("bundle.Dockerfile");
    assert!(dockerfile.starts_with("FROM scratch\nARG COMMIT\nLABEL operators.operatorframework.io.bundle.channels.v1=fast\nLABEL vcs-ref=$COMMIT\n"));
    sandbox.write("bundle.Dockerfile", dockerfile.replace("=fast", "=slow"));
    sandbox.olmkit(&["generate", ".", "--check"]).exits(1).says("bundle.Dockerfile does not have");
}

#[test]
fn a_version_that_only_git_or_a_hub_remembers_is_still_history() {
    let with_old_version = |sandbox: &Sandbox, out: &str| {
        let from = crate::support::repository().join("bundles/kettle/upstream/0.1.0.yaml");
        sandbox.olmkit(&["generate", ".", "0.1.0", "--from", from.to_str().unwrap(), "--out", out]).exits(0);
    };
    let dropped = MANIFESTS.replace("name: v1alpha1", "name: v1beta1");

    let sandbox = project("out: bundle\n");
    with_old_version(&sandbox, "bundle");
    commit(&sandbox);
    release(&sandbox, "0.4.0", &[]).exits(0);
    commit(&sandbox);
    sandbox.write("in.yaml", &dropped);
    release(&sandbox, "0.5.0", &[]).exits(1).says("upgrade-stored-version-removed");

    let sandbox = project("out: bundle\n");
    with_old_version(&sandbox, "hub/operators/kettle/0.1.0");
    sandbox.write("hub/operators/other/9.0.0/manifests/broken.yaml", "{");
    release(&sandbox, "0.4.0", &["--previous", "hub"]).exits(0);
    assert_eq!(replaces(&sandbox), "kettle.v0.1.0");
    sandbox.olmkit(&["generate", ".", "--check"]).exits(0);
}

#[test]
fn each_variant_has_its_folder_and_all_pass_or_none_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", MANIFESTS);
    sandbox.write("b.yaml", MANIFESTS);
    let targets = "package: kettle\ncsv: {displayName: Kettle, maturity: beta}\ntargets:\n  \
        a: {source: {paths: [a.yaml]}, out: bundle/a}\n  \
        b:\n    source: {paths: [b.yaml]}\n    out: bundle/b\n    csv: {displayName: Other}\n    \
        allow: [{rule: csv-min-kube-version-missing, reason: any will do}]\n";
    sandbox.write("olmkit.yaml", targets);
    release(&sandbox, "1.0.0", &[]).exits(0);
    let spec = &Written::read(sandbox.path("bundle/b")).csv["spec"];
    assert_eq!([&spec["displayName"], &spec["maturity"]], ["Other", "beta"]);
    let count = |path| sandbox.json(&["validate", path]).findings_of("csv-min-kube-version-missing").len();
    assert_eq!([count("bundle/a"), count("bundle/b")], [1, 0]);

    let before = tree(&sandbox.path("bundle"));
    sandbox.write("b.yaml", MANIFESTS.replace("scope: Namespaced", "scope: Cluster"));
    release(&sandbox, "1.1.0", &[]).exits(1).says("nothing was written");
    assert_eq!(tree(&sandbox.path("bundle")), before);
    sandbox.olmkit(&["generate", "bundle/a", "--check"]).exits(0);
    sandbox.olmkit(&["generate", "bundle", "--check"]).exits(1).says("bundle/b");
}

#[test]
fn a_file_is_kept_on_request_and_named_when_it_goes() {
    let sandbox = project("out: bundle\ndockerfile: bundle.Dockerfile\n");
    sandbox.olmkit(&["generate", ".", "1.0.0"]).exits(0);
    assert!(sandbox.read("bundle.Dockerfile").contains("COPY bundle/metadata /metadata/"));
    assert!(!sandbox.path("bundle/bundle.Dockerfile").exists());
    let kept = "# mine\n{apiVersion: v1, kind: ConfigMap, metadata: {name: mine}}\n";
    sandbox.write("bundle/manifests/mine.yaml", kept);
    sandbox.write("bundle/manifests/old.yaml", kept.replace("mine", "old"));
    sandbox.write(
        "olmkit.yaml",
        sandbox.read("olmkit.yaml").replace("[in.yaml]", "[in.yaml], keep: [bundle/manifests/mine.yaml]"),
    );
    sandbox.olmkit(&["generate", ".", "1.1.0"]).exits(0).says("Deleted").says("`manifests/old.yaml`");
    assert_eq!(sandbox.read("bundle/manifests/mine.yaml"), kept);
    sandbox.write("in.yaml", format!("{MANIFESTS}---\n{kept}"));
    sandbox.olmkit(&["generate", ".", "1.1.0"]).exits(2).says("the source gives it too");
}

#[test]
fn the_drift_check_takes_a_releases_flags_ignores_the_time_and_names_the_change() {
    let sandbox = project("targets: {big: {patches: [{target: {kind: Deployment}, patch: {spec: {replicas: 3}}}]}}");
    let args = ["release", ".", "1.0.0", "--target", "big", "--image", "example.com/other:1"];
    Run::of(sandbox.command(&args).env("SOURCE_DATE_EPOCH", "86400")).exits(0);
    sandbox.olmkit(&["generate", ".", "--check"]).exits(0);

    let rule = "rules:\n  - {apiGroups: [a.example.com], resources: [sprockets], verbs: [get]}\n";
    sandbox.write("in.yaml", MANIFESTS.replacen("rules:\n", rule, 1));
    let drifted = sandbox.json(&["generate", ".", "--check"]).exits(1).says("--target big --image example.com/other:1");
    assert!(drifted.json()["changes"].to_string().contains("gains get"), "{}", drifted.stdout);
    assert!(drifted.findings_of("generate-drift")[0].to_string().contains("sprockets"));
    sandbox.olmkit(&["generate", ".", "1.0.0"]).exits(0).says("remembers");
    assert_eq!(Written::read(sandbox.path("1.0.0")).install("deployments")[0]["spec"]["replicas"], 3);
}
