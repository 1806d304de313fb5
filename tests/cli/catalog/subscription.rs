//! `subscription`.

use serde_json::{Value, json};

use crate::support::{Sandbox, documents, kettle, text};

fn objects(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    documents(&sandbox.olmkit(&[&["subscription", "kettle"], args].concat()).exits(0).stdout)
}

fn kinds(objects: &[Value]) -> Vec<&str> {
    objects.iter().map(|object| text(&object["kind"])).collect()
}

#[test]
fn the_namespace_gets_its_labels_and_what_the_bundle_left_out() {
    let sandbox = Sandbox::new();
    let edit = r#"
      csv:
        /metadata/annotations/operatorframework.io~1suggested-namespace-template:
          '{"metadata": {"name": "kitchen", "labels": {"hot": "no"}}}'
      files:
        extras.yaml: |
          {apiVersion: v1, kind: ResourceQuota, metadata: {name: pods}}
          ---
          {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: caddy}}"#;
    kettle::releases(&sandbox, &["", edit]);

    let all = objects(&sandbox, &[]);
    assert_eq!(kinds(&all), ["Namespace", "ResourceQuota", "StorageClass", "OperatorGroup", "Subscription"]);
    assert_eq!(all[0]["metadata"], json!({"name": "kitchen", "labels": {"hot": "no"}}));
    let namespaces: Vec<&str> = all.iter().map(|object| text(&object["metadata"]["namespace"])).collect();
    assert_eq!(namespaces, ["", "kitchen", "", "kitchen", "kitchen"]);
    let spec = json!({
        "name": "kettle", "channel": "stable", "installPlanApproval": "Automatic",
        "source": "operatorhubio-catalog", "sourceNamespace": "olm",
    });
    assert_eq!([&all[3]["spec"], &all[4]["spec"]], [&json!({}), &spec]);
    assert_eq!(objects(&sandbox, &["-n", "pantry"])[0]["metadata"], json!({"name": "pantry", "labels": {"hot": "no"}}));
}

#[test]
fn without_a_template_the_deployments_name_the_application() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["deployment: {/label: {app.kubernetes.io/part-of: tea, tier: top}}"]);
    let expected = json!({"name": "kettle", "labels": {"app.kubernetes.io/part-of": "tea"}});
    assert_eq!(objects(&sandbox, &[])[0]["metadata"], expected);
}

#[test]
fn a_version_and_a_catalog_image_are_subscribed_to() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", ""]);
    let all = objects(&sandbox, &["v1.0.0", "--manual", "--catalog-image", "example.com/catalog:1", "--scratch"]);
    assert_eq!(kinds(&all), ["Namespace", "CatalogSource", "OperatorGroup", "Subscription"]);
    assert_eq!(all[1]["spec"]["grpcPodConfig"]["extractContent"]["catalogDir"], "/configs");
    let spec = &all[3]["spec"];
    assert_eq!([&spec["source"], &spec["sourceNamespace"]], ["name", "namespace"].map(|key| &all[1]["metadata"][key]));
    assert_eq!([&spec["startingCSV"], &spec["installPlanApproval"]], ["kettle.v1.0.0", "Manual"]);
    sandbox.olmkit(&["subscription", "kettle", "1.0.0", "--channel", "fast"]).exits(2).says("it is in `stable`");
    sandbox.olmkit(&["subscription", "kettle", "3.0.0"]).exits(2).says("has no release 3.0.0");
}

#[test]
fn the_operator_group_fits_the_install_modes() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", "csv: {/spec/installModes: [{type: OwnNamespace, supported: true}]}"]);
    assert_eq!(objects(&sandbox, &[])[1]["spec"], json!({"targetNamespaces": ["kettle"]}));
    sandbox
        .olmkit(&["subscription", "kettle", "--target-namespace", "a"])
        .exits(2)
        .says("needs the mode SingleNamespace");
    sandbox.olmkit(&["subscription", "kettle", "-n", "operators"]).exits(2).says("needs the mode AllNamespaces");
    // A second group in OLM's own namespace would stop every operator there.
    assert_eq!(kinds(&objects(&sandbox, &["1.0.0", "-n", "operators"])), ["Namespace", "Subscription"]);
}

#[test]
fn a_binding_that_the_namespace_breaks_is_warned_of() {
    let sandbox = Sandbox::new();
    let pinned = "files: {manifests/binding.yaml: {kind: ClusterRoleBinding, metadata: {name: admin},
        subjects: [{kind: ServiceAccount, name: kettle, namespace: kitchen}]}}";
    kettle::releases(&sandbox, &[pinned]);
    assert_eq!(sandbox.olmkit(&["subscription", "kettle", "-n", "kitchen"]).exits(0).stderr, "");
    sandbox.olmkit(&["subscription", "kettle", "-n", "pantry"]).exits(0).says("but the install namespace is `pantry`");
}

#[test]
fn the_operator_group_can_be_left_out_and_says_why() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    sandbox.olmkit(&["subscription", "kettle"]).exits(0).says("TooManyOperatorGroups").says("--no-operator-group");
    assert_eq!(kinds(&objects(&sandbox, &["--no-operator-group"])), ["Namespace", "Subscription"]);
}

#[test]
fn olm_v1_gets_a_catalog_an_extension_and_an_account_to_install_as() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", ""]);
    let on_v1 = |more: &[&str]| objects(&sandbox, &[&["--platform", "olm-v1"], more].concat());
    let all = on_v1(&["--catalog-image", "example.com/catalog:1"]);
    assert_eq!(
        kinds(&all),
        ["Namespace", "ServiceAccount", "ClusterRoleBinding", "ClusterCatalog", "ClusterExtension"]
    );
    assert_eq!(all[3]["spec"]["source"]["image"], json!({"ref": "example.com/catalog:1", "pollIntervalMinutes": 10}));
    let selector = json!({"matchLabels": all[3]["metadata"]["labels"]});
    let catalog = json!({"packageName": "kettle", "channels": ["stable"], "selector": selector});
    let account = json!({"name": all[2]["subjects"][0]["name"]});
    let source = json!({"sourceType": "Catalog", "catalog": catalog});
    assert_eq!(all[4]["spec"], json!({"namespace": "kettle", "serviceAccount": account, "source": source}));
    sandbox.olmkit(&["subscription", "kettle", "--platform", "olm-v1"]).exits(0).says("cluster-admin");

    let by_digest = format!("example.com/catalog@sha256:{}", "a".repeat(64));
    assert_eq!(on_v1(&["--catalog-image", &by_digest])[3]["spec"]["source"]["image"], json!({"ref": by_digest}));
    let own = on_v1(&["1.0.0", "--service-account", "mine", "--source", "ours"]);
    assert_eq!(kinds(&own), ["Namespace", "ClusterExtension"]);
    assert_eq!(own[1]["spec"]["source"]["catalog"]["version"], "1.0.0");
    assert_eq!(on_v1(&["--manual"])[4]["spec"]["source"]["catalog"]["version"], "1.1.0");
    let openshift = sandbox.olmkit(&["subscription", "kettle", "--platform", "openshift-4.20-olm-v1"]);
    openshift.exits(0).says("openshift-community-operators");
}

#[test]
fn what_olm_v1_cannot_do_is_refused_or_warned_of() {
    let sandbox = Sandbox::new();
    let requires =
        "csv: {/spec/customresourcedefinitions/required: [{name: leaves.tea.example.com, version: v1, kind: Leaf}]}";
    kettle::releases(&sandbox, &["", requires, "csv: {/spec/installModes: [{type: OwnNamespace, supported: true}]}"]);
    let on_v1 = |more: &[&str]| sandbox.olmkit(&[&["subscription", "kettle", "--platform", "olm-v1"], more].concat());
    on_v1(&[]).exits(2).says("needs the mode AllNamespaces");
    on_v1(&["1.1.0"]).exits(0).says("Leaf");
    on_v1(&["1.0.0", "--target-namespace", "a"]).exits(2).says("watches all namespaces");
    on_v1(&["1.0.0", "--catalog-image", "example.com/catalog"]).exits(2).says("a tag or a digest");
    on_v1(&["1.0.0", "--service-account", "Mine"]).exits(2).says("cannot name the account `Mine`");
}
