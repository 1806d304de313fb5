//! What is submitted, and what is stopped.

use serde_json::{Value, json};

use super::hub::Hub;
use super::{BRANCH, added, hub_with};
use crate::support::{Sandbox, documents, kettle, text};

const POLICY: &str = "files: {manifests/policy.yaml:
    {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: none}, spec: {podSelector: {}}}}";

const FILE_BASED: &[(&str, &str)] = &[
    (
        "ci.yaml",
        "fbc: {enabled: true, catalog_mapping: [
            {template_name: old.yaml, type: olm.template.basic, catalog_names: [v4.12]},
            {template_name: basic.yaml, type: olm.template.basic, catalog_names: [v4.19]},
            {template_name: semver.yaml, type: olm.semver, catalog_names: [v4.20]}]}",
    ),
    (
        "catalog-templates/basic.yaml",
        "{schema: olm.template.basic, entries: [
            {schema: olm.channel, package: kettle, name: stable, entries: [{name: kettle.v1.0.0}]}]}",
    ),
    ("catalog-templates/semver.yaml", "{Schema: olm.semver, Stable: {Bundles: [{Image: 'example.com/kettle:1.0.0'}]}}"),
];

fn committed(hub: &Hub<'_>, branch: &str, path: &str) -> Value {
    documents(&hub.git(&["show", &format!("{branch}:operators/kettle/{path}")])).remove(0)
}

/// Asserts that the release is refused under `rule`, and that the clone is as it was.
#[track_caller]
fn refused(hub: &Hub<'_>, version: &str, rule: &str) -> Value {
    let before = hub.state();
    let run = hub.submit("kettle", version, &["--pr", "--format=json"]).exits(1);
    assert!(hub.state() == before && hub.opened().is_none() && run.json()["submission"].is_null());
    let finding = run.findings_of(rule).into_iter().find(|finding| finding["severity"] == "error");
    finding.unwrap_or_else(|| panic!("no {rule} in {}", run.stdout))
}

#[test]
fn each_hub_refuses_by_its_own_rules_whatever_the_configuration_allows() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, POLICY, &[]);
    sandbox.write("kettle/olmkit.yaml", "allow: [{rule: pipeline-network-policy, reason: We like it.}]");
    assert_eq!(refused(&hub, "1.1.0", "pipeline-network-policy")["file"], "kettle/1.1.0/manifests/policy.yaml");
    hub.git(&["mv", "catalogs/v4.20", "catalogs/latest"]);
    hub.commit();
    hub.submit("kettle", "1.1.0", &[]).exits(0).says("for OperatorHub.io");
}

#[test]
fn the_history_is_the_hubs_and_not_the_packages() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    let renamed = "{crd: {/spec/versions/0/name: v2}, csv: {/spec/customresourcedefinitions/owned/0/version: v2}}";
    kettle::releases(&sandbox, &[renamed, renamed, renamed]);
    refused(&hub, "1.1.0", "upgrade-stored-version-removed");
    refused(&hub, "1.2.0", "pipeline-replaces-missing");
    refused(&hub, "1.0.0", "submit-version-published");
}

#[test]
fn what_the_pipeline_demands_beyond_the_bundle_is_checked() {
    let range = "annotations: {/com.redhat.openshift.versions: v4.8-v4.11}";
    let unlinked =
        "files: {release-config.yaml: {catalog_templates: [{template_name: basic.yaml, channels: [stable]}]}}";
    for (edit, files, rule) in [
        (range, &[][..], "submit-no-catalog"),
        ("csv: {/spec/replaces: ~remove}", &[], "pipeline-dangling-bundle"),
        (unlinked, FILE_BASED, "submit-second-head"),
    ] {
        refused(&hub_with(&Sandbox::new(), edit, files), "1.1.0", rule);
    }
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    let release = sandbox.path("kettle/1.1.0");
    std::fs::rename(release.join(kettle::CSV), release.join("manifests/csv.yaml")).unwrap();
    refused(&hub, "1.1.0", "submit-csv-file-name");
}

#[test]
fn a_first_submission_brings_a_ci_yaml() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    let hub = Hub::new(&sandbox, "community-operators");
    sandbox.write("kettle/olmkit.yaml", "publish: {reviewers: [kettle-project]}");
    let run = hub.submit("kettle", "1.0.0", &[]).exits(0).says("the new package `kettle`").says("for OperatorHub.io");
    assert!(!run.stdout.contains("Changes since"));
    assert_eq!(hub.changes("kettle-1.0.0"), added("1.0.0", &["ci.yaml"]));
    let expected = json!({"updateGraph": "replaces-mode", "reviewers": ["kettle-project"]});
    assert_eq!(committed(&hub, "kettle-1.0.0", "ci.yaml"), expected);

    sandbox.write("kettle/ci.yaml", "updateGraph: semver-mode");
    hub.submit("kettle", "1.0.0", &[]).exits(0);
    assert_eq!(committed(&hub, "kettle-1.0.0", "ci.yaml"), json!({"updateGraph": "semver-mode"}));
    for ci in ["reviewers: []", "{updateGraph: semver-mode, fbc: {enabled: true}}", "fbc: {catalogs: []}"] {
        sandbox.write("kettle/ci.yaml", ci);
        assert_eq!(refused(&hub, "1.0.0", "submit-ci-invalid")["file"], "kettle/ci.yaml");
    }
}

#[test]
fn a_file_based_package_gets_a_release_config_for_the_catalogs_that_it_targets() {
    for edit in ["", "csv: {/spec/replaces: ~remove}"] {
        let sandbox = Sandbox::new();
        let hub = hub_with(&sandbox, edit, FILE_BASED);
        hub.submit("kettle", "1.1.0", &[]).exits(0);
        assert_eq!(hub.changes(BRANCH), added("1.1.0", &["1.1.0/release-config.yaml"]));
        let expected = json!({"catalog_templates": [
            {"template_name": "basic.yaml", "channels": ["stable"], "replaces": "kettle.v1.0.0"},
            {"template_name": "semver.yaml", "channels": ["Stable"]},
        ]});
        assert_eq!(committed(&hub, BRANCH, "1.1.0/release-config.yaml"), expected);
    }
}

#[test]
fn the_text_ticks_only_what_was_checked_and_may_be_overridden() {
    let sandbox = Sandbox::new();
    let edit = "{csv: {/metadata/annotations/alm-examples: ~remove}, container: {/args: ['--at=@all {{ 1 }} <b>']}}";
    let hub = hub_with(&sandbox, edit, &[]);
    let submission =
        || hub.submit("kettle", "1.1.0", &["--dry-run", "--format=json"]).exits(0).json()["submission"].take();

    let body = text(&submission()["body"]).to_owned();
    for line in ["- [x] It has an icon", "- [ ] Each owned CRD has an example", "- [ ] I have tried the upgrade"] {
        assert!(body.contains(line), "{body}");
    }
    let prose: String = body.split('`').step_by(2).collect();
    assert!(body.contains("{{ 1 }}") && !prose.contains("@all") && !prose.contains("<b>"), "{body}");
    assert!(!body.contains("hub/operators"), "{body}");

    sandbox.write("kettle/templates/pull-request.md.tera", "Brew {{ version }}\n\nAfter {{ previous }}.");
    assert_eq!([&submission()["title"], &submission()["body"]], ["Brew 1.1.0", "After 1.0.0.\n"]);
    sandbox.write("kettle/templates/pull-request.md.tera", "{{ flavour }}");
    hub.submit("kettle", "1.1.0", &[]).exits(2).says("kettle/templates/pull-request.md.tera");
}

#[test]
fn a_package_in_a_folder_of_another_name_stays_there() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    hub.git(&["mv", "operators/kettle", "operators/boiler"]);
    hub.commit();
    hub.submit("kettle", "1.1.0", &[]).exits(0).says("Changes since 1.0.0");
    let expected: Vec<String> = added("1.1.0", &[]).iter().map(|it| it.replace("/kettle/", "/boiler/")).collect();
    assert_eq!(hub.changes(BRANCH), expected);
}

#[test]
fn a_release_follows_the_one_before_into_channels_that_its_annotations_do_not_name() {
    let sandbox = Sandbox::new();
    let renamed =
        FILE_BASED.iter().map(|(path, text)| (*path, text.replace("stable", "lts").replace("Stable", "Fast")));
    let renamed: Vec<_> = renamed.collect();
    let hub = hub_with(&sandbox, "", &renamed.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>());
    hub.submit("kettle", "1.1.0", &[]).exits(0);
    let templates = &committed(&hub, BRANCH, "1.1.0/release-config.yaml")["catalog_templates"];
    assert_eq!([&templates[0]["channels"], &templates[1]["channels"]], [&json!(["lts"]), &json!(["Fast"])]);
}

#[test]
fn a_loss_that_is_still_marked_is_refused() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    sandbox.write(
        "kettle/olmkit.yaml",
        "exclude: [{target: {kind: Job}, reason: Unwanted., breaks: It makes the Secret.}]",
    );
    refused(&hub, "1.1.0", "release-loss-marked");
}
