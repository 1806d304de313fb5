//! Fixes and help for a bundle that is generated.

use crate::support::project::{MANIFESTS, project};
use crate::support::{text, tree};

#[test]
fn fixes_go_into_the_configuration_and_no_release_is_touched() {
    let sandbox = project("# Ours.\ncsv:\n  minKubeVersion: v1.30  # tested\n");
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(0);
    let released = tree(&sandbox.path("pkg/1.0.0"));
    sandbox.olmkit(&["fix", "pkg/1.0.0"]).exits(0).says("Fixed csv-min-kube-version-invalid");
    assert!(sandbox.read("pkg/olmkit.yaml").ends_with("# Ours.\ncsv:\n  minKubeVersion: 1.30.0  # tested\n"));
    assert_eq!(tree(&sandbox.path("pkg/1.0.0")), released);
    sandbox.olmkit(&["fix", "pkg", "--unsafe"]).exits(0).says("Nothing was changed");
}

#[test]
fn the_named_configuration_is_the_one_that_is_fixed() {
    let sandbox = project("csv: {minKubeVersion: v1.30.0}\n");
    let own = sandbox.read("pkg/olmkit.yaml");
    sandbox.write("pkg/other.yaml", &own);
    sandbox.olmkit(&["fix", "pkg", "1.0.0", "--config", "pkg/other.yaml"]).exits(0);
    assert_eq!(sandbox.read("pkg/other.yaml"), own.replace("v1.30.0", "1.30.0"));
    assert_eq!(sandbox.read("pkg/olmkit.yaml"), own);
}

#[test]
fn help_names_the_key_and_never_a_generated_file() {
    let run = project("csv: {minKubeVersion: 1.30.0}\n").json(&["release", "pkg", "1.0.0", "--suite", "all"]).exits(1);
    for (rule, key) in [
        ("pipeline-openshift-versions-missing", "`openshiftVersions"),
        ("hub-provider-missing", "`csv.provider"),
        ("pipeline-support", "`csv.annotations.support`"),
        ("pipeline-links", "`csv.links`"),
    ] {
        let help = run.findings_of(rule)[0]["help"].clone();
        assert!(text(&help).contains(key) && text(&help).contains("olmkit.yaml"), "{rule}: {help}");
    }
    for help in run.findings().iter().map(|finding| text(&finding["help"])) {
        assert!(!help.contains("metadata/") && !help.contains("manifests/"), "{help}");
    }
}

#[test]
fn a_fix_to_a_deployment_becomes_a_patch_that_names_what_it_changes() {
    let sandbox = project("");
    let image = MANIFESTS.lines().find_map(|line| line.trim().strip_prefix("image: ")).unwrap();
    sandbox.write("in.yaml", MANIFESTS.replace(image, "gcr.io/kubebuilder/kube-rbac-proxy:v0.13.1"));
    sandbox.olmkit(&["release", "pkg", "1.0.0"]).exits(1).says("needs-image-registry-closed");
    sandbox.olmkit(&["fix", "pkg", "1.0.0"]).exits(1).says("Nothing was changed");
    sandbox.olmkit(&["fix", "pkg", "1.0.0", "--unsafe"]).exits(0);
    let patch = &sandbox.yaml("pkg/olmkit.yaml")["patches"][0]["patch"]["spec"]["template"]["spec"]["containers"][0];
    assert!(patch["name"].is_string() && patch["image"] == "quay.io/brancz/kube-rbac-proxy:v0.13.1", "{patch}");
    sandbox.olmkit(&["release", "pkg", "1.0.0"]).exits(0);
}
