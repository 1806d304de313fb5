//! Projects and charts, through the real kustomize, kubectl and Helm.

use serde_json::json;

use crate::support::manual::shell;
use crate::support::project::Written;
use crate::support::{Run, Sandbox, repository, tree};

const BASE: &str = "config/manifests/bases/timer.clusterserviceversion.yaml";

fn example(name: &str, to: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(repository().join("docs/examples").join(name), to);
    sandbox
}

fn edit(sandbox: &Sandbox, path: &str, from: &str, to: &str) {
    assert!(sandbox.read(path).contains(from), "{from} in {path}");
    sandbox.write(path, sandbox.read(path).replace(from, to));
}

#[test]
fn the_guide_shows_the_makefiles_that_it_runs_and_the_lines_that_init_prints() {
    let sandbox = example("kubebuilder", ".");
    let page = include_str!("../../../docs/from-operator-sdk.md");
    let rules = |file| sandbox.read(file).split_once("\n\n").unwrap().1.to_owned();
    assert!(page.contains(&rules("Makefile")) && page.contains(&rules("Makefile.after")));
    sandbox.olmkit(&["init", "."]).exits(0).says(&rules("Makefile.after"));
    assert!(page.contains(&sandbox.read("olmkit.yaml")), "{}", sandbox.read("olmkit.yaml"));
}

#[test]
fn a_project_gives_its_committed_bundle_and_each_edit_trips_the_gate() {
    let sandbox = example("kubebuilder", ".");
    let (mut before, config) = (Written::read(sandbox.path("bundle")), tree(&sandbox.path("config")));
    sandbox.olmkit(&["init", "."]).exits(0);
    sandbox.olmkit(&["generate", ".", "1.0.0"]).exits(0);
    let mut after = Written::read(sandbox.path("bundle"));
    assert_eq!(after.examples(), before.examples());
    for written in [&mut before, &mut after] {
        written.csv["metadata"]["annotations"]["alm-examples"].take();
        written.csv["metadata"].as_object_mut().unwrap().remove("namespace");
    }
    assert_eq!((after.csv, after.objects), (before.csv, before.objects));
    assert_eq!(tree(&sandbox.path("config")), config);

    sandbox.olmkit(&["release", ".", "1.1.0", "--image", "example.com/other:7"]).exits(0);
    for (path, from, to) in
        [(BASE, "the eggs", "the noodles"), ("config/default/rbac.yaml", "watch", "watch, escalate")]
    {
        sandbox.olmkit(&["generate", ".", "--check"]).exits(0);
        edit(&sandbox, path, from, to);
        sandbox.olmkit(&["generate", ".", "--check"]).exits(1);
        sandbox.olmkit(&["generate", ".", "1.1.0"]).exits(0);
    }
    let csv = Written::read(sandbox.path("bundle")).csv.to_string();
    assert!(["noodles", "escalate", "example.com/other:7", "timer.v1.0.0"].iter().all(|word| csv.contains(word)));
}

#[test]
fn init_asks_for_what_the_scaffolding_leaves_blank_and_for_the_range_that_fits() {
    let sandbox = example("kubebuilder", ".");
    edit(&sandbox, BASE, "spec:\n", "spec:\n  minKubeVersion: 1.30.0\n  icon: [{base64data: '', mediatype: ''}]\n");
    sandbox.olmkit(&["init", "."]).exits(0).says("the hubs want `icon`").says("`openshiftVersions: v4.17`");
}

#[test]
fn a_webhook_that_the_committed_bundle_has_without_its_selector_is_no_stop() {
    let sandbox = example("kubebuilder", ".");
    let service = "{apiVersion: v1, kind: Service, metadata: {name: hooks, namespace: system}, \
        spec: {selector: {control-plane: timer}, ports: [{port: 443}]}}";
    let webhooks = "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, \
        metadata: {name: guard}, webhooks: [{name: guard.example.com, sideEffects: None, admissionReviewVersions: [v1], \
        clientConfig: {service: {name: hooks, namespace: system}}, namespaceSelector: {matchLabels: {timed: a}}, \
        rules: [{apiGroups: [''], apiVersions: [v1], operations: [DELETE], resources: [namespaces]}]}]}";
    let operator = "config/default/operator.yaml";
    sandbox.write(operator, format!("{}---\n{service}\n---\n{webhooks}\n", sandbox.read(operator)));
    sandbox.olmkit(&["init", ".", "--config", "unpublished.yaml"]).exits(0).says("generate-webhook-scope-lost");

    let published = "\nspec:\n  webhookdefinitions: [{generateName: guard.example.com}]\n";
    edit(&sandbox, "bundle/manifests/timer.clusterserviceversion.yaml", "\nspec:\n", published);
    sandbox.olmkit(&["init", "."]).exits(0);
    sandbox.olmkit(&["generate", ".", "1.0.0"]).exits(0).says("accepted: as published in 1.0.0");
    assert_eq!(Written::read(sandbox.path("bundle")).webhooks()[0]["generateName"], "guard.example.com");
}

#[test]
fn markers_in_the_go_types_describe_the_owned_crds() {
    let sandbox = example("kubebuilder", ".");
    sandbox.write("PROJECT", sandbox.read("PROJECT") + "resources: [{group: kitchen, kind: Timer, version: v1}]\n");
    let types = "// +groupName=kitchen.example.com\npackage v1\n\ntype Timer struct {\n\tSpec TimerSpec `json:\"spec\"`\n}\n\n\
        type TimerSpec struct {\n\t// +operator-sdk:csv:customresourcedefinitions:type=spec,displayName=\"How long\"\n\
        \tMinutes int `json:\"minutes\"`\n}\n";
    sandbox.write("api/v1/timer_types.go", types);
    sandbox.olmkit(&["init", "."]).exits(0);
    sandbox.olmkit(&["generate", ".", "1.0.0"]).exits(0);
    let owned = &Written::read(sandbox.path("bundle")).csv["spec"]["customresourcedefinitions"]["owned"][0];
    assert_eq!(owned["specDescriptors"], json!([{"path": "minutes", "displayName": "How long"}]));
    edit(&sandbox, "api/v1/timer_types.go", "How long", "Duration");
    sandbox.olmkit(&["generate", ".", "--check"]).exits(1);
}

#[test]
fn each_bundle_becomes_a_target_with_the_base_csv_beside_its_kustomization() {
    let sandbox = example("kubebuilder", ".");
    for name in ["community", "openshift"] {
        let committed = format!("variants/{name}");
        sandbox.copy(sandbox.path("bundle"), &committed);
        sandbox
            .write(format!("config/manifests/{name}/kustomization.yaml"), "resources: [../../default, ../../samples]");
        let base = sandbox.read(BASE).replace("displayName: Timer", &format!("displayName: Timer for {name}"));
        sandbox.write(BASE.replace("bases", &format!("{name}/bases")), base);
    }
    Run::of(&mut shell(&sandbox, "rm -r bundle bundle.Dockerfile && mv variants bundle")).exits(0);
    sandbox.olmkit(&["init", "."]).exits(0);
    let config = sandbox.yaml("olmkit.yaml");
    assert_eq!(
        (&config["channels"], &config["targets"]["openshift"]["out"]),
        (&json!(["alpha"]), &json!("bundle/openshift"))
    );
    sandbox.olmkit(&["release", ".", "1.1.0"]).exits(0);
    assert_eq!(Written::read(sandbox.path("bundle/openshift")).csv["spec"]["displayName"], "Timer for openshift");
    sandbox.olmkit(&["generate", ".", "--check"]).exits(0);
}

#[test]
fn kubectl_stands_in_for_kustomize_and_neither_runs_a_plugin() {
    let sandbox = example("kubebuilder", ".");
    sandbox.olmkit(&["init", "."]).exits(0);
    sandbox.olmkit(&["generate", ".", "1.0.0"]).exits(0);
    let only_kubectl =
        "mkdir only && ln -s $(command -v kubectl olmkit) only/ && PATH=$PWD/only olmkit generate . --check";
    Run::of(&mut shell(&sandbox, only_kubectl)).exits(0);

    let function = json!({"config.kubernetes.io/function": "exec: {path: ./mark}"});
    let plugin =
        json!({"apiVersion": "example.com/v1", "kind": "Mark", "metadata": {"name": "a", "annotations": function}});
    sandbox.write("config/manifests/plugin.yaml", plugin.to_string());
    sandbox.write("config/manifests/mark", "#!/bin/sh\ntouch \"$HOME/ran\"\n");
    edit(&sandbox, "config/manifests/kustomization.yaml", "resources:", "generators: [plugin.yaml]\nresources:");
    Run::of(&mut shell(&sandbox, "chmod +x config/manifests/mark; olmkit generate . --check")).exits(2).says("plugins");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_chart_is_rendered_anew_with_its_values_and_fills_the_listing() {
    let sandbox = example("chart", "chart");
    sandbox.write("values.yaml", "image: example.com/mine");
    sandbox.olmkit(&["init", "pkg", "--from", "chart", "--values", "values.yaml", "--accept-losses"]).exits(0);
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(0);
    let csv = Written::read(sandbox.path("pkg/1.0.0")).csv;
    assert_eq!(csv["metadata"]["annotations"]["containerImage"], "example.com/mine:1.0.0");
    assert_eq!((&csv["metadata"]["name"], &csv["spec"]["keywords"]), (&json!("toaster.v1.0.0"), &json!(["bread"])));
    sandbox.olmkit(&["generate", "pkg", "--check"]).exits(0);
    edit(&sandbox, "pkg/olmkit.yaml", "source:\n", "source:\n  set: {image: 'example.com/v{{ major }}'}\n");
    sandbox.olmkit(&["generate", "pkg", "--check"]).exits(1).says("example.com/v1:1.0.0");
}
