//! One release for hubs whose graph modes differ, and faults that the hub charges to another release.

use serde_json::Value;

use super::hub::Hub;
use super::{BRANCH, hub_with};
use crate::support::{Sandbox, documents, kettle, text};

fn committed_spec(hub: &Hub<'_>) -> Value {
    let path = format!("{BRANCH}:operators/kettle/1.1.0/{}", kettle::CSV);
    documents(&hub.git(&["show", &path])).remove(0)["spec"].take()
}

#[test]
fn edges_are_left_out_for_a_hub_that_orders_by_version() {
    for ci in ["updateGraph: semver-mode\n", "reviewers: [kettle-project]\n"] {
        let sandbox = Sandbox::new();
        let hub = hub_with(&sandbox, "", &[("ci.yaml", ci)]);
        hub.submit("kettle", "1.1.0", &["--hub=operatorhub"]).exits(1).says("hub-semver-mode-edges");

        sandbox.write("kettle/olmkit.yaml", "package: kettle");
        hub.submit("kettle", "1.1.0", &["--hub=operatorhub"]).exits(0).says("has no `replaces`");
        let mut own = sandbox.yaml(format!("kettle/1.1.0/{}", kettle::CSV))["spec"].take();
        assert_eq!(own.as_object_mut().unwrap().remove("replaces").unwrap(), "kettle.v1.0.0");
        assert_eq!(committed_spec(&hub), own);

        hub.git(&["merge", BRANCH]);
        hub.submit("kettle", "1.1.0", &["--hub=operatorhub"]).exits(0).says("The hub has this release");
    }
}

#[test]
fn an_edge_is_added_for_a_hub_that_follows_edges() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "csv: {/spec/replaces: ~remove}", &[("ci.yaml", "reviewers: [kettle-project]\n")]);
    hub.submit("kettle", "1.1.0", &[]).exits(1).says("pipeline-dangling-bundle");
    sandbox.write("other.yaml", "publish: {fitEdges: true}");
    hub.submit("kettle", "1.1.0", &["--config=other.yaml"]).exits(0).says("replaces `kettle.v1.0.0`");
    assert_eq!(committed_spec(&hub)["replaces"], "kettle.v1.0.0");
}

#[test]
fn a_late_patch_or_a_hotfix_that_nothing_leads_on_from_is_refused_by_both_hubs() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    sandbox.copy(sandbox.path("kettle/1.1.0"), "hub/operators/kettle/1.1.0");
    hub.commit();
    let submit = |version: &str, replaces: &str, to: &str| {
        kettle::bundle(&sandbox, &format!("kettle/{version}"), version, Some(replaces), &Value::Null);
        hub.submit("kettle", version, &["--hub", to, "--dry-run", "--format=json"]).exits(1)
    };
    assert_eq!(submit("1.0.1", "1.0.0", "openshift").findings_of("pipeline-dangling-bundle").len(), 1);
    assert_eq!(submit("1.0.1", "1.0.0", "operatorhub").findings_of("graph-stranded")[0]["severity"], "error");
    let hotfix = submit("1.1.0-hotfix1", "1.1.0", "operatorhub").findings_of("graph-suffix-sorts-below").remove(0);
    assert_eq!([text(&hotfix["severity"]), text(&hotfix["help"])], ["error", "release it as 1.1.1"]);
}

#[test]
fn a_fault_of_a_published_release_fails_the_new_one_where_the_hub_reads_it() {
    for (edit, rule) in [
        ("csv: {/spec/skips: null}", "pipeline-graph-unreadable"),
        ("csv: {/metadata/annotations/olm.skipRange: <=1.0.0}", "pipeline-graph-loop"),
        ("csv: {/metadata/name: kettle}", "pipeline-graph-unreadable"),
    ] {
        let sandbox = Sandbox::new();
        let hub = hub_with(&sandbox, "", &[]);
        kettle::bundle(&sandbox, "hub/operators/kettle/1.0.0", "1.0.0", None, &documents(edit)[0]);
        hub.commit();
        let found = hub.submit("kettle", "1.1.0", &["--format=json"]).exits(1).findings_of(rule);
        assert!(text(&found[0]["file"]).starts_with("hub/operators/kettle/1.0.0"), "{found:?}");
    }
}

#[test]
fn only_what_the_release_brings_is_shown_in_full_and_the_next_step_comes_last() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "csv: {/spec/keywords: []}", &[]);
    let run = hub.submit("kettle", "1.1.0", &[]).exits(0).says("pipeline-keywords");
    assert!(!run.stdout.contains("does not use file-based catalogs"), "{}", run.stdout);
    assert!(run.stdout.lines().rev().take(3).any(|line| line.starts_with("Next: ")), "{}", run.stdout);
}
