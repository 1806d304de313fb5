//! `--platform`, verdicts, and the severity that follows from them.

use serde_json::{Value, json};

use crate::support::manual::{checkout, shell};
use crate::support::{Run, Sandbox, items, kettle, repository, text};

const LOSES_A_FIELD: [&str; 2] = ["schema: {/properties/colour: {type: string}}", ""];

/// The install and the upgrade of the last bundle on one platform.
fn verdict(report: &Value, platform: &str) -> [String; 2] {
    let found = items(&report["verdicts"]).iter().rfind(|verdict| verdict["platform"] == platform).unwrap();
    ["install", "upgrade"].map(|key| text(&found[key]).to_owned())
}

fn package(edits: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, edits);
    sandbox
}

#[test]
fn one_finding_is_an_error_only_where_it_blocks() {
    let sandbox = package(&LOSES_A_FIELD);
    let run = sandbox.json(&["validate", "kettle"]).exits(0);
    let [finding] = &run.findings_of("upgrade-field-removed")[..] else { panic!("{}", run.stdout) };
    assert_eq!((&finding["severity"], &finding["blocks"]), (&json!("warning"), &json!(["olm-v1"])));

    let report = sandbox.json(&["validate", "kettle", "--platform", "olm-v0,olm-v1"]).exits(1).json();
    assert_eq!(items(&report["verdicts"]).len(), 4);
    assert_eq!(verdict(&report, "olm-v0"), ["ok", "depends"]);
    assert_eq!(verdict(&report, "olm-v1"), ["ok", "fails"]);
}

#[test]
fn what_holds_only_on_v0_is_left_out_for_v1_but_the_suite_means_both() {
    let sandbox = package(&["csv: {/spec/minKubeVersion: '1.27'}"]);
    assert_eq!(sandbox.json(&["validate", "kettle", "--platform", "olm-v1"]).exits(0).findings(), [Value::Null; 0]);
    let report = sandbox.json(&["validate", "kettle", "--suite", "olm-v1"]).exits(1).json();
    assert_eq!(verdict(&report, "olm-v0"), ["fails", "fails"]);
    assert_eq!(verdict(&report, "olm-v1"), ["ok", "ok"]);
}

#[test]
fn all_gives_each_release_its_verdict_and_folds_like_ones() {
    let sandbox = package(&[""]);
    let report = sandbox.json(&["validate", "kettle", "--platform", "all"]).exits(1).json();
    for (platform, install) in
        [("kubernetes-1.26", "fails"), ("kubernetes-1.27", "ok"), ("openshift-4.13", "fails"), ("openshift-5.0", "ok")]
    {
        assert_eq!(verdict(&report, platform)[0], install, "{platform}");
    }
    let table = sandbox.olmkit(&["validate", "kettle", "--platform", "all"]).stdout;
    let row = table.lines().find(|line| line.trim_start().starts_with("kubernetes-1.25 to 1.26")).expect(&table);
    assert!(row.contains("fails") && row.ends_with("csv-min-kube-version-too-high"), "{row}");
    sandbox.olmkit(&["validate", "kettle", "--platform", "all", "--format", "markdown"]).says("| olm-v1 | ok | ok |");
    assert!(!sandbox.olmkit(&["validate", "kettle"]).stdout.contains("Platform"));
}

#[test]
fn an_old_range_does_not_excuse_a_removed_api_on_v1() {
    let sandbox =
        package(&["{crd: {/apiVersion: apiextensions.k8s.io/v1beta1}, csv: {/spec/minKubeVersion: ~remove}, \
                             annotations: {/com.redhat.openshift.versions: v4.6-v4.8}}"]);
    let blocks = |platforms| {
        let run = sandbox.json(&["validate", "kettle", "--platform", platforms]);
        run.findings_of("api-removed-1-22")[0]["blocks"].clone()
    };
    assert_eq!(blocks("kubernetes-1.21,kubernetes-1.22"), json!(["kubernetes-1.22", "olm-v1"]));
}

#[test]
fn the_configuration_chooses_platforms_unless_the_flag_does() {
    let sandbox = package(&LOSES_A_FIELD);
    sandbox.write("kettle/olmkit.yaml", "package: kettle\nplatforms: [olm-v0, olm-v1]\n");
    sandbox.olmkit(&["validate", "kettle"]).exits(1);
    sandbox.olmkit(&["validate", "kettle", "--platform", "olm-v0"]).exits(0);
    sandbox.write("kettle/olmkit.yaml", "package: kettle\nplatforms:\n  - olm-v0\n  - openshift\n");
    sandbox.olmkit(&["validate", "kettle"]).exits(2).says("`openshift` is not a platform").says("olmkit.yaml:4");
}

#[test]
fn an_override_keeps_the_verdict_and_an_allow_entry_leaves_it_open() {
    let sandbox = package(&LOSES_A_FIELD);
    for (policy, upgrade) in [
        ("severity: {upgrade-field-removed: warning}", "fails"),
        ("allow: [{rule: upgrade-field-removed, reason: nobody set it}]", "depends"),
    ] {
        sandbox.write("kettle/olmkit.yaml", format!("package: kettle\n{policy}\n"));
        let report = sandbox.json(&["validate", "kettle", "--platform", "olm-v1"]).exits(0).json();
        assert_eq!(verdict(&report, "olm-v1"), ["ok", upgrade]);
    }
}

#[test]
fn an_upgrade_from_an_unknown_release_is_not_ok() {
    let sandbox = Sandbox::new();
    kettle::bundle(&sandbox, "bundle", "1.1.0", Some("1.0.0"), &Value::Null);
    assert_eq!(verdict(&sandbox.json(&["validate", "bundle"]).exits(0).json(), "olm-v0"), ["ok", "depends"]);
}

#[test]
fn bad_platforms_and_catalogs_are_refused() {
    let sandbox = package(&[""]);
    sandbox.write("empty/notes.yaml", "a: b\n");
    for (flags, said) in [
        (&["--platform", "olm-v2"][..], "`olm-v2` is not a platform"),
        (&["--platform", "olm-v1", "--openshift-version", "4.17"], "OpenShift 4.17 has no OLM v1"),
        (&["--catalog", "empty"], "holds no bundle"),
        (&["--catalog", "absent"], "cannot read absent"),
    ] {
        sandbox.olmkit(&[&["validate", "kettle"], flags].concat()).exits(2).says(said);
    }
}

#[test]
fn the_packages_of_one_run_meet_each_others_dependencies() {
    let requires =
        "csv: {/spec/customresourcedefinitions/required: [{name: taps.example.com, version: v1, kind: Tap}]}";
    let sandbox = package(&[requires]);
    assert_eq!(sandbox.json(&["validate", "kettle"]).findings_of("reference-dependency").len(), 1);
    let tap = json!({
        "annotations": {"/operators.operatorframework.io.bundle.package.v1": "tap"},
        "csv": {"/metadata/name": "tap.v1.0.0"},
        "deployment": {"/name": "tap"},
        "crd": {"/metadata/name": "taps.example.com", "/spec/group": "example.com", "/spec/names": {"kind": "Tap", "plural": "taps"}},
    });
    kettle::bundle(&sandbox, "tap/1.0.0", "1.0.0", None, &tap);
    let findings = sandbox.json(&["validate", "."]).findings();
    let in_kettle: Vec<_> = findings.iter().filter(|finding| text(&finding["bundle"]).contains("kettle")).collect();
    assert_eq!(in_kettle, [&Value::Null; 0]);
}

#[test]
fn olm_v1_takes_the_highest_successor_and_its_own_refusals_block_edges() {
    let jump = "csv: {/spec/replaces: ~remove, /metadata/annotations/olm.skipRange: '<1.2.0'}";
    let sandbox = package(&["", "", jump]);
    let route = sandbox.json(&["graph", "kettle", "--from", "1.0.0", "--platform", "olm-v1"]).exits(0).json();
    assert_eq!(items(&route["route"]["steps"]).iter().map(|step| text(&step["to"])).collect::<Vec<_>>(), ["1.2.0"]);

    let sandbox = package(&LOSES_A_FIELD);
    sandbox.olmkit(&["graph", "kettle"]).says("Every edge is open.");
    sandbox.olmkit(&["graph", "kettle", "--platform", "olm-v1"]).says("BLOCKED").says("upgrade-field-removed");
}

#[test]
fn the_manuals_commands_run() {
    let page = std::fs::read_to_string(repository().join("docs/platforms.md")).unwrap();
    let scripts: Vec<&str> = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!scripts.is_empty());
    Run::of(&mut shell(&checkout(), &scripts.concat())).exits(0);
}
