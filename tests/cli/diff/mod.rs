//! `diff OLD NEW`.

#[cfg(unix)]
mod action;
mod base;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::Value;

use crate::support::git::{branch, commit, git};
use crate::support::{Run, Sandbox, documents, items, kettle, repository, text};

const NEW_IMAGE: &str = "container: {/image: 'example.com/kettle/operator:2'}";
const NEW_VERB: &str = "csv: {/spec/install/spec/clusterPermissions/0/rules/0/verbs/-: delete}";
const FIELD_GONE: &str = "schema: {/properties/blend: ~remove}";

fn edit(yaml: &str) -> Value {
    documents(yaml).pop().unwrap_or_default()
}

/// `old` and `new`, two states of one release.
fn pair(old: &Value, new: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::bundle(&sandbox, "old", "1.0.0", None, old);
    kettle::bundle(&sandbox, "new", "1.0.0", None, new);
    sandbox
}

fn changes(run: &Run) -> Vec<Value> {
    run.json()["changes"].as_array().unwrap().clone()
}

/// What is wrong with the outcome of a case of `cases.yaml`, if anything.
fn fault(name: &str, case: &Value) -> Option<String> {
    let expand = |line: &Value| {
        let line =
            text(line).replace("$container", "$pod/containers/0").replace("$pod", "$deployment/spec/template/spec");
        line.replace("$deployment", "/spec/install/spec/deployments/0")
            .replace("$schema", "/spec/versions/0/schema/openAPIV3Schema/properties/spec")
    };
    let told =
        |change: &Value| format!("{} {} {}", text(&change["class"]), text(&change["path"]), text(&change["message"]));
    let sandbox = pair(&case["old"], &case["new"]);
    if !case["ignore"].is_null() {
        sandbox.write("olmkit.yaml", format!("diff: {{ignore: {}}}", case["ignore"]));
    }
    let run = sandbox.json(&["diff", "old", "new"]);
    let found: Vec<String> = changes(&run).iter().map(told).collect();
    let is_found = |expected: String| {
        let (start, part) = expected.split_once(" | ").unwrap_or((&expected, ""));
        found.iter().any(|line| line.starts_with(&format!("{start} ")) && line.contains(part))
    };
    let (expected, ignored) = (items(&case["changes"]), run.json()["summary"]["ignored"].clone());
    let is_right = found.len() == expected.len()
        && expected.iter().map(expand).all(is_found)
        && ignored == case["ignored"].as_u64().unwrap_or(0);
    (!is_right).then(|| format!("{name}: {ignored} ignored, and\n    {}", found.join("\n    ")))
}

#[test]
fn each_case_gives_exactly_its_changes() {
    let source = std::fs::read_to_string(repository().join("tests/cli/diff/cases.yaml")).unwrap();
    let cases: BTreeMap<String, Value> = serde_json::from_value(edit(&source)).unwrap();
    let faults: Vec<String> = cases.par_iter().filter_map(|(name, case)| fault(name, case)).collect();
    assert!(!cases.is_empty() && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn file_names_and_formatting_are_no_change() {
    let sandbox = pair(&Value::Null, &edit("files: {manifests: null}"));
    sandbox.write("new/manifests/a.yml", include_str!("../../fixtures/crd.yaml").replace('\n', "\r\n"));
    sandbox.write("new/manifests/b.yaml", format!("---\n# A comment.\n{}", include_str!("../../fixtures/csv.yaml")));
    sandbox.olmkit(&["diff", "old", "new", "--fail-on", "cosmetic"]).exits(0).says("No changes");
}

#[test]
fn a_change_has_its_object_and_both_values() {
    let run = pair(&Value::Null, &edit(NEW_IMAGE)).json(&["diff", "old", "new"]).exits(0);
    let [change] = &changes(&run)[..] else { panic!("{run:?}") };
    let fields = ["kind", "name", "old", "new"].map(|key| text(&change[key]));
    let images = ["example.com/kettle/operator:1.0.0", "example.com/kettle/operator:2"];
    assert_eq!(fields, ["ClusterServiceVersion", "kettle.v1.0.0", images[0], images[1]]);
}

#[test]
fn what_every_release_changes_reads_as_one_line() {
    let sandbox = Sandbox::new();
    let release = |version: &str| {
        let (image, labels) = (format!("'example.com/kettle:{version}'"), format!("{{version: v{version}}}"));
        format!(
            "{{container: {{/image: {image}}}, csv: {{/spec/relatedImages/0/image: {image}}}, crd: {{/metadata/labels: {labels}}}}}"
        )
    };
    kettle::releases(&sandbox, &[&release("1.0.0"), &release("1.1.0")]);
    let args = ["diff", "kettle/1.0.0", "kettle/1.1.0"];
    let run = sandbox.olmkit(&args).says("with 4 other fields").says("`containers[manager].image` changes");
    assert_eq!((run.stdout.matches("  notable").count(), changes(&sandbox.json(&args)).len()), (2, 6));
}

#[test]
fn the_threshold_sets_the_exit_code() {
    let levels = ["error", "breaking", "privilege", "notable", "cosmetic"];
    let renamed = "csv: {/spec/displayName: Urn}";
    for (change, lowest_clean) in [(FIELD_GONE, 0), (NEW_VERB, 1), (NEW_IMAGE, 2), (renamed, 3)] {
        let sandbox = pair(&Value::Null, &edit(change));
        sandbox.olmkit(&["diff", "old", "new"]).exits(i32::from(lowest_clean == 0));
        for (index, level) in levels.iter().enumerate() {
            sandbox.olmkit(&["diff", "old", "new", "--fail-on", level]).exits(i32::from(index > lowest_clean));
        }
    }
}

#[test]
fn the_new_bundle_is_checked_as_an_upgrade_from_the_old_one() {
    let sandbox = Sandbox::new();
    kettle::bundle(&sandbox, "a/bundle", "1.0.0", None, &edit("crd: {/spec/versions/0/name: v1beta1}"));
    kettle::bundle(&sandbox, "b/bundle", "1.1.0", Some("1.0.0"), &Value::Null);
    let run = sandbox.json(&["diff", "a/bundle", "b/bundle", "--fail-on", "error"]).exits(1);
    assert_eq!(run.findings_of("upgrade-stored-version-removed").len(), 1);
}

#[test]
fn ignored_changes_are_counted_and_can_be_shown() {
    let sandbox = pair(&Value::Null, &edit(NEW_IMAGE));
    let args = ["diff", "old", "new", "--fail-on", "notable", "--ignore", "/**/image"];
    assert!(!sandbox.olmkit(&args).exits(0).says("1 ignored").stdout.contains("operator:2"));
    sandbox.olmkit(&[&args[..], &["--show-ignored"]].concat()).exits(0).says("operator:2");
    sandbox.write("olmkit.yaml", "diff:\n  ignore: [{paths: [spec.replicas]}]\n");
    sandbox.olmkit(&args).exits(2).says("olmkit.yaml:2:").says("start it with `/`");
}

#[test]
fn the_data_of_a_secret_is_never_shown() {
    let secret = |name: &str, word: &str| {
        edit(&format!(
            "files: {{manifests/s.yaml: {{apiVersion: v1, kind: Secret, metadata: {{name: {name}}}, stringData: {{a: {word}}}}}}}"
        ))
    };
    for name in ["same", "other"] {
        let run = pair(&secret("same", "oolong"), &secret(name, "sencha")).json(&["diff", "old", "new"]);
        assert!(!changes(&run).is_empty() && !run.stdout.contains("oolong") && !run.stdout.contains("sencha"));
    }
}

#[test]
fn either_side_may_be_an_image() {
    let sandbox = pair(&Value::Null, &edit(NEW_VERB));
    sandbox.olmkit(&["image", "build", "new", "--out", "layout"]).exits(0);
    sandbox.olmkit(&["diff", "layout", "new"]).exits(0).says("No changes");
    sandbox.olmkit(&["diff", "old", "layout"]).exits(0).says("kettle gains delete");
}

#[test]
fn a_side_that_is_not_one_bundle_cannot_be_compared() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", ""]);
    sandbox.olmkit(&["diff", "kettle", "kettle/1.0.0"]).exits(2).says("holds 2 bundles");
    sandbox.olmkit(&["diff", "kettle/1.0.0", "absent"]).exits(2).says("absent");
    sandbox.olmkit(&["diff", "kettle/1.0.0"]).exits(2).says("--base");
    sandbox.olmkit(&["diff", "kettle", "--base", "main", "--context", "a"]).exits(2).says("cannot be used with");
}
