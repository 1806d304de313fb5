//! `graph`, and which release an upgrade fault is put down to.

mod paths;
mod release;

use serde_json::{Value, json};

use crate::support::{Sandbox, items, kettle, text};

const STORES_BETA: &str = "crd: {/spec/versions/0/name: v1beta1}";
const LISTS_BETA: &str = "crd: {/spec/versions/-: {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}}";

fn package(edits: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, edits);
    sandbox
}

/// 1.2.0 drops what 1.0.0 stored.
fn with_a_dropped_version() -> Sandbox {
    package(&[STORES_BETA, LISTS_BETA, "", ""])
}

fn edges(sandbox: &Sandbox) -> Vec<String> {
    let graph = sandbox.json(&["graph", "kettle"]).exits(0).json();
    items(&graph["edges"]).iter().map(|edge| ["from", "to", "via"].map(|key| text(&edge[key])).join(" ")).collect()
}

/// The bundle and rule of each graph or upgrade error.
fn errors(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let findings = sandbox.json(&[&["validate"], args].concat()).findings();
    let ours = |finding: &&Value| {
        finding["severity"] == "error" && ["graph-", "upgrade-"].iter().any(|it| text(&finding["rule"]).starts_with(it))
    };
    findings.iter().filter(ours).map(|it| format!("{} {}", text(&it["bundle"]), text(&it["rule"]))).collect()
}

#[test]
fn every_format_marks_the_blocked_edge() {
    let sandbox = with_a_dropped_version();
    let draw = |format| sandbox.olmkit(&["graph", "kettle", "--format", format]).exits(0);
    draw("text").says("channel stable: 4 releases, head 1.3.0").says(
        "  1.0.0 -> 1.1.0  (replaces)\n  1.1.0 -> 1.2.0  (replaces)  BLOCKED\n      upgrade-stored-version-removed: ",
    );
    draw("mermaid")
        .says("r1 -->|\"replaces, blocked: upgrade-stored-version-removed\"| r2")
        .says("linkStyle 1 stroke:red");
    draw("dot").says("r1 -> r2 [label=\"replaces, blocked: upgrade-stored-version-removed\", color=red");
    let blocked: Vec<_> = items(&draw("json").json()["edges"]).iter().map(|edge| edge["blocked"] == true).collect();
    assert_eq!(blocked, [false, true, false]);
}

#[test]
fn where_a_cluster_sticks_depends_on_where_it_began() {
    let sandbox = with_a_dropped_version();
    let from = |version| sandbox.olmkit(&["graph", "kettle", "--from", version]).exits(0);
    from("1.0.0").says("It is stuck at 1.1.0: the upgrade to 1.2.0 fails.");
    from("v1.1.0").says("fails on a cluster that began earlier").says("It reaches the head, 1.3.0.");
}

#[test]
fn a_route_takes_the_successor_nearest_the_head() {
    let sandbox = package(&["", "", "", "csv: {/metadata/annotations/olm.skipRange: '>=1.1.0 <1.3.0'}"]);
    let route = sandbox.json(&["graph", "kettle", "--from", "1.0.0"]).exits(0).json()["route"].take();
    assert_eq!(items(&route["steps"]).iter().map(|hop| text(&hop["to"])).collect::<Vec<_>>(), ["1.1.0", "1.3.0"]);
    assert_eq!(route["stuck"], Value::Null);
}

#[test]
fn a_route_does_not_go_through_a_skipped_release() {
    let sandbox = package(&["", "", "csv: {/spec/replaces: ~remove, /spec/skips: [kettle.v1.1.0]}"]);
    sandbox.olmkit(&["graph", "kettle", "--from", "1.0.0"]).says("stuck at 1.0.0: the channel offers no successor");
}

#[test]
fn an_unknown_release_or_channel_cannot_run() {
    let sandbox = package(&["", ""]);
    sandbox.olmkit(&["graph", "kettle", "--from", "7.0.0"]).exits(2).says("it has 1.0.0 and 1.1.0");
    sandbox.olmkit(&["graph", "kettle", "--from", "1.0.0", "--channel", "fast"]).exits(2).says("has `stable`");
}

#[test]
fn names_stay_text_in_pictures() {
    let sandbox = package(&[r#"annotations: {/operators.operatorframework.io.bundle.channels.v1: "a\"]<b>\\\e"}"#]);
    sandbox.olmkit(&["graph", "kettle", "--format", "mermaid"]).says("head of a#34;#93;#60;b#62;#92;#65533;)\"]");
    sandbox.olmkit(&["graph", "kettle", "--format", "dot"]).says("head of a\\\"]<b>\\\\\u{FFFD})\"];");
    assert!(!sandbox.olmkit(&["graph", "kettle"]).stdout.contains('\u{1b}'));
}

#[test]
fn each_source_of_edges_gives_its_own_graph() {
    let sandbox =
        package(&["", "version: 1.0.1", "version: 1.1.0", "{version: 1.1.1, csv: {/spec/replaces: kettle.v1.0.0}}"]);
    assert_eq!(edges(&sandbox)[2], "1.0.0 1.1.1 replaces");
    sandbox.write("kettle/ci.yaml", "updateGraph: semver-mode");
    assert_eq!(edges(&sandbox), ["1.0.0 1.0.1 replaces", "1.0.1 1.1.0 replaces", "1.1.0 1.1.1 replaces"]);
    sandbox.write("kettle/ci.yaml", "updateGraph: semver-skippatch");
    assert_eq!(
        edges(&sandbox),
        ["1.0.0 1.0.1 skips", "1.0.1 1.1.0 replaces", "1.0.1 1.1.1 replaces", "1.1.0 1.1.1 skips"]
    );
    let images =
        ["1.0.0", "1.0.1", "1.1.0", "1.1.1"].map(|tag| json!({"Image": format!("example.com:5000/kettle:{tag}")}));
    sandbox.write(
        "kettle/catalog-templates/t.yaml",
        json!({"Schema": "olm.semver", "Fast": {"Bundles": images}}).to_string(),
    );
    assert_eq!(
        edges(&sandbox),
        ["1.0.0 1.0.1 skips", "1.0.0 1.1.1 skips", "1.0.1 1.1.1 replaces", "1.1.0 1.1.1 skips"]
    );
}

#[test]
fn an_image_that_names_no_release_is_not_checked() {
    let sandbox = package(&[""]);
    sandbox.write("kettle/catalog-templates/t.yaml", "{Schema: olm.semver, Fast: {Bundles: [{Image: k@sha256:ab}]}}");
    sandbox.json(&["validate", "kettle"]).exits(0).says("names no release of this package");
}

#[test]
fn an_old_fault_does_not_block_a_later_release() {
    let sandbox = with_a_dropped_version();
    assert_eq!(errors(&sandbox, &["kettle"]), ["kettle/1.2.0 upgrade-stored-version-removed"]);
    assert_eq!(errors(&sandbox, &["kettle/1.3.0"]), [""; 0]);

    let sandbox = package(&["", "", "", ""]);
    let entries = json!([
        {"name": "kettle.v1.0.0"},
        {"name": "kettle.v1.1.0", "skipRange": "^1"},
        {"name": "kettle.v1.2.0", "replaces": "kettle.v1.1.0"},
    ]);
    let template = json!({"schema": "olm.template.basic", "entries": [{"schema": "olm.channel", "name": "stable", "entries": entries}]});
    sandbox.write("kettle/catalog-templates/t.yaml", template.to_string());
    let mut found = errors(&sandbox, &["kettle"]);
    found.sort();
    assert_eq!(found, ["kettle/1.1.0 graph-multiple-heads", "kettle/1.1.0 graph-skip-range-invalid"]);
    assert_eq!(errors(&sandbox, &["kettle/1.2.0", "kettle/1.3.0"]), [""; 0]);
}

#[test]
fn a_late_patch_that_forks_the_channel_is_at_fault() {
    let sandbox = package(&["", "", "{version: 1.0.1, csv: {/spec/replaces: kettle.v1.0.0}}"]);
    assert_eq!(errors(&sandbox, &["kettle/1.0.1"]), ["kettle/1.0.1 graph-multiple-heads"]);
}

#[test]
fn a_release_outside_the_templates_takes_the_edges_that_it_announces() {
    let announced = "files: {release-config.yaml: {catalog_templates: [{replaces: kettle.v1.0.0}]}}";
    let sandbox = package(&["", "", announced]);
    sandbox.write("kettle/catalog-templates/t.yaml", "{schema: olm.template.basic, entries: []}");
    assert_eq!(edges(&sandbox), ["1.0.0 1.1.0 replaces", "1.0.0 1.2.0 replaces"]);
}

#[test]
fn history_from_elsewhere_leads_to_the_bundle() {
    let sandbox = package(&[STORES_BETA, LISTS_BETA]);
    kettle::bundle(&sandbox, "project/bundle", "2.0.0", None, &Value::Null);
    let found = errors(&sandbox, &["project/bundle", "--previous", "kettle"]);
    assert!(found.contains(&"project/bundle upgrade-stored-version-removed".to_owned()), "{found:?}");
}

#[test]
fn a_much_older_release_is_checked_and_the_gap_is_no_fault() {
    let sandbox = package(&[STORES_BETA]);
    kettle::bundle(&sandbox, "project/bundle", "2.0.0", Some("1.9.0"), &Value::Null);
    let args = ["project/bundle", "--previous", "kettle/1.0.0"];
    assert_eq!(errors(&sandbox, &args), ["project/bundle upgrade-stored-version-removed"]);
    sandbox.json(&[&["validate"], &args[..]].concat()).says("releases may be missing");
}

#[test]
fn an_upgrade_without_history_is_not_checked() {
    package(&["csv: {/spec/replaces: kettle.v0.9.0}"])
        .json(&["validate", "kettle"])
        .exits(0)
        .says("no earlier release is known");
}

#[test]
fn many_predecessors_make_one_finding_and_one_arrow() {
    let selector =
        "{deployment: {/spec/selector/matchLabels/tier: hot}, csv: {/metadata/annotations/olm.skipRange: <1.30.0}}";
    let sandbox = package(&[[""; 30].as_slice(), &[selector]].concat());
    let run = sandbox.json(&["validate", "kettle"]).says("from 30 releases between 1.0.0 and 1.29.0");
    assert_eq!(run.findings_of("upgrade-deployment-selector-changed").len(), 1);
    sandbox.olmkit(&["graph", "kettle"]).says("1.0.0 .. 1.28.0 -> 1.30.0  (skipRange)  BLOCKED");
}

#[test]
fn a_schema_finding_is_in_its_own_release_when_files_are_identical() {
    let lacking = "schema: {/properties/blend: ~remove}";
    let sandbox = package(&["", lacking, "", lacking]);
    let found = sandbox.json(&["validate", "kettle"]).findings_of("upgrade-field-removed");
    let places: Vec<_> =
        found.iter().map(|it| [&it["file"], &it["related"][0]["file"]].map(|file| &text(file)[7..12])).collect();
    assert_eq!(places, [["1.1.0", "1.0.0"], ["1.3.0", "1.2.0"]]);
}
