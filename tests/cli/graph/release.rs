//! The edges and the stored versions that `release` takes from history.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, documents, items, text};

/// A package whose upstream has one Deployment and one CRD.
struct Project(Sandbox);

impl Project {
    fn new(ci: Option<&str>) -> Self {
        let sandbox = Sandbox::new();
        ci.into_iter().for_each(|mode| sandbox.write("urn/ci.yaml", format!("updateGraph: {mode}")));
        Self(sandbox)
    }

    /// `settings` are more keys of olmkit.yaml. Of `versions`, the first is the stored one.
    fn run(&self, command: &str, version: &str, settings: &str, versions: &[&str]) -> Run {
        let entry = |name: &&str| {
            let schema = json!({"openAPIV3Schema": {"type": "object", "description": format!("As of {version}.")}});
            json!({"name": name, "served": true, "storage": *name == versions[0], "schema": schema})
        };
        let mut crd = documents(include_str!("../../fixtures/crd.yaml")).remove(0);
        crd["spec"]["versions"] = versions.iter().map(entry).collect();
        let deployment = json!({
            "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "urn"},
            "spec": {"selector": {"matchLabels": {"app": "urn"}}, "template": {
                "metadata": {"labels": {"app": "urn"}},
                "spec": {"containers": [{"name": "manager", "image": "example.com/urn:1"}]},
            }},
        });
        self.0.write("upstream.yaml", format!("{crd}\n---\n{deployment}\n"));
        self.0.write("urn/olmkit.yaml", format!("package: urn\n{settings}"));
        self.0.json(&[command, "urn", version, "--from", "upstream.yaml"])
    }

    /// Releases it, and returns its `replaces`, `skips` and `skipRange`.
    fn release(&self, version: &str, settings: &str) -> Value {
        self.run("release", version, settings, &["v1"]).exits(0);
        let csv = self.0.yaml(format!("urn/{version}/manifests/urn.clusterserviceversion.yaml"));
        json!([csv["spec"]["replaces"], csv["spec"]["skips"], csv["metadata"]["annotations"]["olm.skipRange"]])
    }

    fn api_versions(&self, version: &str) -> Vec<Value> {
        items(&self.0.yaml(format!("urn/{version}/manifests/kettle.example.com_kettles.yaml"))["spec"]["versions"])
            .to_vec()
    }

    fn is_sound(&self) {
        let findings = self.0.json(&["validate", "urn"]).exits(0).findings();
        let is_broken = |it: &&Value| text(&it["rule"]).starts_with("graph-");
        assert_eq!(findings.iter().find(is_broken), None);
    }
}

const MIGRATION: &str = "migrations: [{release: 1.1.0, crd: kettles.kettle.example.com, versions: [v1beta1]}]";

#[test]
fn a_release_replaces_the_head_of_its_own_channel() {
    let project = Project::new(Some("replaces-mode"));
    assert_eq!(project.release("1.0.0", ""), json!([null, null, null]));
    assert_eq!(project.release("1.1.0", "channels: [fast]"), json!(["urn.v1.0.0", null, null]));
    assert_eq!(project.release("1.2.0", "upgrade: {skipRange: true}"), json!(["urn.v1.0.0", null, ">=1.0.0 <1.2.0"]));
    assert_eq!(project.release("1.3.0", "channels: [stable, fast]"), json!(["urn.v1.2.0", ["urn.v1.1.0"], null]));
    // Later releases do not change it.
    assert_eq!(project.release("1.1.0", "channels: [fast]"), json!(["urn.v1.0.0", null, null]));
    project.is_sound();
}

#[test]
fn channels_that_meet_again_keep_one_head_each_in_a_file_based_catalog() {
    let project = Project::new(None);
    for (version, channels) in [("1.0.0", "stable, fast"), ("1.1.0", "stable, fast"), ("1.2.0", "fast")] {
        project.release(version, &format!("channels: [{channels}]"));
    }
    let edges = project.release("1.3.0", "channels: [stable, fast]");
    assert_eq!(edges, json!(["urn.v1.2.0", ["urn.v1.0.0", "urn.v1.1.0"], null]));
    project.is_sound();
}

#[test]
fn a_history_without_edges_keeps_its_order_by_version() {
    let project = Project::new(None);
    project.release("1.0.0", "");
    project.release("1.1.0", "upgrade: {edges: [{release: 1.1.0, replaces: ''}]}");
    assert_eq!(project.release("1.2.0", ""), json!([null, null, null]));
    project.is_sound();
    project.release("1.3.0", "upgrade: {skipRange: true}");
    project.is_sound();
}

#[test]
fn explicit_edges_take_the_place_of_derived_ones() {
    let project = Project::new(Some("replaces-mode"));
    project.release("1.0.0", "");
    project.release("1.1.0", "");
    let skipping = "upgrade: {edges: [{release: 1.1.1, skips: [1.1.0]}]}";
    assert_eq!(project.release("1.1.1", skipping), json!(["urn.v1.0.0", ["urn.v1.1.0"], null]));
    assert_eq!(project.release("1.2.0", skipping), json!(["urn.v1.1.1", null, null]));
    let invalid = "upgrade:\n  edges:\n    - {release: 1.3.0, skipRange: ^1.0}";
    project.run("release", "1.3.0", invalid, &["v1"]).exits(2).says("olmkit.yaml:4").says("not a range that OLM reads");
}

#[test]
fn no_edge_jumps_over_a_migrating_release() {
    let project = Project::new(None);
    let settings = format!("upgrade: {{skipRange: true, {MIGRATION}}}");
    project.run("release", "1.0.0", "channels: [stable, slow]", &["v1beta1"]).exits(0);
    project.run("release", "1.1.0", &settings, &["v1", "v1beta1"]).exits(0);
    let explicit = format!("upgrade: {{edges: [{{release: 1.2.0, skips: [1.0.0]}}], {MIGRATION}}}");
    for jumping in [explicit, format!("channels: [slow]\n{settings}")] {
        let run = project.run("generate", "1.2.0", &jumping, &["v1", "v1beta1"]).exits(1);
        run.says("upgrade-migration-skipped").says("from 1.0.0 to 1.2.0 jumps over 1.1.0");
    }
    assert_eq!(project.release("1.2.0", &settings), json!(["urn.v1.1.0", null, ">=1.1.0 <1.2.0"]));
}

#[test]
fn a_late_patch_answers_for_the_upgrade_that_leads_on_from_it() {
    let project = Project::new(Some("semver-mode"));
    project.release("1.0.0", "");
    project.release("1.1.0", "");
    project.run("release", "1.0.1", "", &["v2", "v1"]).exits(1).says("drops the version `v2`, which 1.0.1 stored");
    project.release("1.0.1", "");
}

#[test]
fn a_stored_version_is_kept_on_request_until_it_is_migrated() {
    let project = Project::new(Some("replaces-mode"));
    project.run("release", "1.0.0", "", &["v1beta1"]).exits(0);
    project.run("release", "1.1.0", "", &["v1", "v1beta1", "v1beta2"]).exits(0);
    project.run("release", "1.2.0", "", &["v1"]).exits(1).says("keepStoredVersions");
    project.run("release", "1.2.0", "upgrade: {keepStoredVersions: true}", &["v1"]).exits(0).says("keeps `v1beta1`");
    let schema = json!({"openAPIV3Schema": {"type": "object", "description": "As of 1.1.0."}});
    let kept = json!({"name": "v1beta1", "served": false, "storage": false, "schema": schema});
    assert_eq!(project.api_versions("1.2.0")[1..], [kept]);

    project.run("release", "1.3.0", &format!("upgrade: {{keepStoredVersions: true, {MIGRATION}}}"), &["v1"]).exits(0);
    assert_eq!(project.api_versions("1.3.0").len(), 1);
}
