//! `init`.

mod versions;

use serde_json::json;

use crate::support::project::{MANIFESTS, Written};
use crate::support::{Run, Sandbox, documents, items, kettle, text, tree};

const JOB: &str = "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: setup}, spec: {template: {spec: {}}}}\n";

#[test]
fn it_infers_what_it_can_and_invents_no_metadata() {
    let sandbox = Sandbox::new();
    sandbox.write("my manifests/café.yaml", MANIFESTS);
    sandbox
        .olmkit(&["init", "bundles/kettle", "--from", "my manifests", "--package", "kettle"])
        .exits(0)
        .says("`maintainers`");
    let config = sandbox.yaml("bundles/kettle/olmkit.yaml");
    assert_eq!(
        (&config["namespace"], &config["source"]),
        (&json!("kettle-system"), &json!({"paths": ["../../my manifests"]}))
    );
    sandbox.olmkit(&["generate", "bundles/kettle", "1.0.0"]).exits(0);
    let written = Written::read(sandbox.path("bundles/kettle/1.0.0"));
    assert!(
        ["maintainers", "links", "provider", "icon", "description"]
            .iter()
            .all(|key| written.csv["spec"][key].is_null())
    );
    assert_eq!(written.examples()[0]["spec"], json!({"litres": 1}));
}

#[test]
fn a_draft_satisfies_patterns_and_cel_rules() {
    let rules = "required: [litres, blend]\n              x-kubernetes-validations: [{rule: 'has(self.celsius) && self.litres > 0 && has(self.lid)'}]";
    let fields = "blend: {type: string, pattern: '^[A-Z]{2}-[0-9]+$'}\n                lid: {type: string, enum: [open, shut]}\n                litres:";
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", MANIFESTS.replace("required: [litres]", rules).replace("litres:", fields));
    sandbox.olmkit(&["init", "pkg", "--from", "in.yaml", "--package", "kettle"]).exits(0);
    assert_eq!(sandbox.yaml("pkg/examples.yaml")["spec"], json!({"litres": 1, "blend": "AA-1", "lid": "open"}));
}

#[test]
fn losses_are_accepted_only_on_request_and_edits_survive_it() {
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", format!("{MANIFESTS}{JOB}"));
    let piped = std::fs::File::open(sandbox.path("in.yaml")).unwrap();
    let init = ["init", "pkg", "--from", "-", "--package", "kettle"];
    Run::of(sandbox.command(&init).stdin(piped)).exits(0).says("`generate` will stop: Job `setup`");
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(1).says("- target: {kind: Job, name: setup}");

    let edited =
        format!("exclude:\n- target: {{kind: Service}} # mine\n  reason: unused\n{}", sandbox.read("pkg/olmkit.yaml"));
    sandbox.write("pkg/olmkit.yaml", &edited);
    sandbox.olmkit(&["init", "pkg", "--from", "in.yaml", "--package", "kettle"]).exits(2).says("exists already");
    sandbox.olmkit(&["init", "pkg", "--accept-losses"]).exits(0);
    let added = "- target: {kind: Job, name: setup}\n  reason: \"OLM runs only Deployments, not a Job\"\n  \
        breaks: Job setup does not run\n";
    assert_eq!(sandbox.read("pkg/olmkit.yaml"), edited.replace("unused\n", &format!("unused\n{added}")));
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(0).says("Job `setup` is left out");
    sandbox.olmkit(&["release", "pkg", "1.0.1"]).exits(1).says("Job setup does not run");
}

#[test]
fn an_operator_in_a_stateful_set_is_shown_a_patch_that_is_never_written_for_it() {
    let stateful = |more: &str| {
        let mut objects = documents(MANIFESTS);
        let workload = objects.iter_mut().find(|object| object["kind"] == "Deployment").unwrap();
        workload["kind"] = json!("StatefulSet");
        workload["spec"]["serviceName"] = json!("kettle");
        workload["spec"]["volumeClaimTemplates"] = documents(more).remove(0);
        objects.iter().map(|object| format!("{object}\n")).collect::<String>()
    };
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", stateful("[]"));
    sandbox.olmkit(&["init", "pkg", "--from", "in.yaml", "--package", "kettle", "--accept-losses"]).exits(0);
    let config = sandbox.yaml("pkg/olmkit.yaml");
    assert!(config["exclude"].is_null() && config["patches"].is_null());

    let stopped = sandbox.olmkit(&["generate", "pkg", "1.0.0", "--format", "json"]).exits(1).json();
    let finding = items(&stopped["findings"]).iter().find(|finding| finding["rule"] == "input-no-deployment").unwrap();
    let (_, patch) = text(&finding["help"]).split_once('\n').unwrap();
    sandbox.write("pkg/olmkit.yaml", sandbox.read("pkg/olmkit.yaml") + patch);
    sandbox.olmkit(&["release", "pkg", "1.0.0"]).exits(0);
    assert!(Written::read(sandbox.path("pkg/1.0.0")).install("deployments")[0]["spec"]["serviceName"].is_null());

    sandbox.write("in.yaml", stateful("[{metadata: {name: data}}]"));
    let with_claims =
        sandbox.olmkit(&["init", "other", "--from", "in.yaml", "--package", "kettle"]).says("no Deployment");
    assert!(!with_claims.stdout.contains("patches:"));
}

#[test]
fn unreadable_input_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", "kind: {{ .Values.kind }}");
    sandbox.olmkit(&["init", "pkg", "--from", "in.yaml", "--package", "kettle"]).exits(1).says("unrendered template");
    assert!(!sandbox.path("pkg").exists());
}

#[test]
fn a_published_bundle_gives_its_metadata_and_its_successor_replaces_it() {
    let sandbox = Sandbox::new();
    let published = "{version: 0.3.0, annotations: {/operators.operatorframework.io.bundle.channels.v1: 'stable,fast', \
        /operators.operatorframework.io.bundle.channel.default.v1: ~remove}}";
    kettle::releases(&sandbox, &[published]);
    let before = tree(&sandbox.path("kettle/0.3.0"));
    sandbox.write("in.yaml", MANIFESTS);
    sandbox.olmkit(&["init", "kettle", "--from-bundle", "kettle/0.3.0", "--from", "in.yaml"]).exits(0);
    sandbox.olmkit(&["generate", "kettle", "0.4.0"]).exits(0);
    let (old, new) = (Written::read(sandbox.path("kettle/0.3.0")).csv, Written::read(sandbox.path("kettle/0.4.0")).csv);
    for key in [
        "displayName",
        "description",
        "icon",
        "links",
        "maintainers",
        "provider",
        "installModes",
        "customresourcedefinitions",
    ] {
        assert_eq!(new["spec"][key], old["spec"][key], "{key}");
    }
    assert_eq!(new["spec"]["replaces"], "kettle.v0.3.0");
    assert_eq!(new["metadata"]["annotations"]["containerImage"], "example.com/kettle/operator:0.4.0");
    assert_eq!(
        sandbox.yaml("kettle/0.4.0/metadata/annotations.yaml"),
        sandbox.yaml("kettle/0.3.0/metadata/annotations.yaml")
    );
    assert_eq!(tree(&sandbox.path("kettle/0.3.0")), before);
}
