//! `olmkit render`. The values are those that OLM v0.46 and operator-controller v1.10 gave on a real API server.

use serde_json::{Value, json};

use crate::support::{Sandbox, documents, items, kettle, text};

const SERVING: &str = "
csv:
  /spec/webhookdefinitions/-:
    {type: ValidatingAdmissionWebhook, generateName: check.kettle.example.com, deploymentName: kettle, targetPort: 9443,
     containerPort: 443, sideEffects: None, admissionReviewVersions: [v1]}
container: {/volumeMounts: [{name: own, mountPath: /tmp/k8s-webhook-server/serving-certs}]}
pod: {/volumes: [{name: own, secret: {secretName: upstream}}]}";

const EVERY_MODE: &str = "csv: {/spec/installModes/0/supported: true, /spec/installModes/1/supported: true, /spec/installModes/2/supported: true}";

fn render(edit: &str, args: &[&str]) -> Vec<Value> {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[edit]);
    let list = sandbox.json(&[&["render", "kettle", "--namespace", "tea"], args].concat()).exits(0).json();
    assert_eq!(list["kind"], "List");
    items(&list["items"]).to_vec()
}

fn names(objects: &[Value]) -> Vec<String> {
    let name = |it: &Value| {
        format!("{} {}/{}", text(&it["kind"]), text(&it["metadata"]["namespace"]), text(&it["metadata"]["name"]))
    };
    objects.iter().map(name).collect()
}

fn only<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    let mut found = objects.iter().filter(|object| object["kind"] == kind);
    found.next().filter(|_| found.next().is_none()).unwrap()
}

#[test]
fn olm_v0_makes_these_objects_for_a_webhook() {
    let objects = render(SERVING, &[]);
    let expected = "CustomResourceDefinition /kettles.kettle.example.com, ServiceAccount tea/kettle, \
        Role tea/kettle.v1.0.0-kettle-generated-1, RoleBinding tea/kettle.v1.0.0-kettle-generated-1, \
        ClusterRole /kettle.v1.0.0-generated-2, ClusterRoleBinding /kettle.v1.0.0-generated-2, \
        ClusterRole /kettle.v1.0.0-kettle-generated-1, ClusterRoleBinding /kettle.v1.0.0-kettle-generated-1, \
        Role tea/kettle.v1.0.0, RoleBinding tea/kettle.v1.0.0, Service tea/kettle-service, Secret tea/kettle-service-cert, \
        Role tea/kettle-service-cert, RoleBinding tea/kettle-service-cert, \
        ClusterRoleBinding /kettle-service-system:auth-delegator, RoleBinding kube-system/kettle-service-auth-reader, \
        Deployment tea/kettle, ValidatingWebhookConfiguration /check.kettle.example.com-generated-1, \
        ClusterRole /kettles.kettle.example.com-v1-admin, ClusterRole /kettles.kettle.example.com-v1-edit, \
        ClusterRole /kettles.kettle.example.com-v1-view, ClusterRole /kettles.kettle.example.com-v1-crdview";
    assert_eq!(names(&objects).join(", "), expected);
    let pod = &only(&objects, "Deployment")["spec"]["template"];
    assert_eq!(pod["metadata"]["annotations"]["olm.targetNamespaces"], "");
    assert_eq!(
        pod["spec"]["containers"][0]["env"],
        json!([{"name": "OPERATOR_CONDITION_NAME", "value": "kettle.v1.0.0"}])
    );
    let volumes: Vec<_> = items(&pod["spec"]["volumes"]).iter().map(|volume| text(&volume["name"])).collect();
    assert_eq!(volumes, ["own", "apiservice-cert", "webhook-cert"]);
    assert_eq!(pod["spec"]["containers"][0]["volumeMounts"][0]["name"], "webhook-cert");
    assert_eq!(only(&objects, "Service")["spec"]["ports"], json!([{"name": "443", "port": 443, "targetPort": 9443}]));
}

#[test]
fn what_only_a_cluster_has_is_marked_and_not_invented() {
    let objects = render(SERVING, &[]);
    let marks = |kind| &only(&objects, kind)["metadata"]["annotations"]["olmkit/filled-by-cluster"];
    assert_eq!(only(&objects, "Secret")["data"], json!({"tls.crt": "", "tls.key": "", "olmCAKey": ""}));
    assert_eq!(marks("Secret"), "data, metadata.annotations[olmcahash]");
    assert_eq!(marks("ValidatingWebhookConfiguration"), "metadata.name, webhooks[0].clientConfig.caBundle");
    assert_eq!(marks("Service"), &Value::Null);
}

#[test]
fn olm_v1_has_no_role_and_asks_cert_manager() {
    let objects = render(SERVING, &["--platform", "olm-v1"]);
    assert!(objects.iter().all(|object| object["kind"] != "Role" && object["kind"] != "Secret"));
    assert_eq!(only(&objects, "Certificate")["spec"]["commonName"], "kettle-service.tea");
    let hook = &only(&objects, "ValidatingWebhookConfiguration")["metadata"];
    assert_eq!(hook["name"], "check.kettle.example.com");
    assert_eq!(hook["annotations"]["cert-manager.io/inject-ca-from"], "tea/kettle-service-cert");
    let volumes = &only(&objects, "Deployment")["spec"]["template"]["spec"]["volumes"];
    assert_eq!(
        items(volumes).iter().map(|volume| text(&volume["name"])).collect::<Vec<_>>(),
        ["webhook-cert", "apiservice-cert"]
    );
}

#[test]
fn permissions_follow_the_watched_namespaces() {
    let roles = |edit, args: &[&str]| -> Vec<String> {
        let all = names(&render(edit, args));
        all.into_iter()
            .filter_map(|name| Some(name.strip_suffix("/kettle.v1.0.0-kettle-generated-1")?.to_owned()))
            .filter(|name| !name.contains("Binding"))
            .collect()
    };
    assert_eq!(roles(EVERY_MODE, &[]), ["Role tea", "ClusterRole "]);
    assert_eq!(roles(EVERY_MODE, &["--install-mode", "OwnNamespace"]), ["Role tea"]);
    assert_eq!(roles(EVERY_MODE, &["--target-namespace", "b,a"]), ["Role tea", "Role a", "Role b"]);
    assert_eq!(roles(EVERY_MODE, &["--target-namespace", "a", "--platform", "olm-v1"]), ["Role a"]);
    let held =
        "csv: {/spec/install/spec/clusterPermissions/0/rules/-: {apiGroups: [''], resources: ['*'], verbs: [create]}}";
    assert_eq!(roles(held, &[]), ["Role tea"]);
    assert_eq!(roles(held, &["--platform", "olm-v1"]), ["ClusterRole "]);
}

#[test]
fn yaml_and_json_hold_the_same_objects() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[SERVING]);
    let yaml = sandbox.olmkit(&["render", "kettle/1.0.0", "-n", "tea"]).exits(0);
    assert_eq!((documents(&yaml.stdout), yaml.stderr.as_str()), (render(SERVING, &[]), ""));
}

#[test]
fn an_install_that_cannot_be_is_refused_or_warned_of() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["pod: {/serviceAccountName: nobody}", "files: {manifests/b.yaml: 'a: ['}"]);
    sandbox.olmkit(&["render", "kettle/1.0.0"]).exits(0).says("the install would not work");
    sandbox
        .olmkit(&["render", "kettle/1.0.0", "--install-mode", "OwnNamespace"])
        .exits(2)
        .says("it supports `AllNamespaces`");
    sandbox
        .olmkit(&["render", "kettle/1.0.0", "--install-mode", "AllNamespaces", "--target-namespace", "a"])
        .exits(2)
        .says("is the mode SingleNamespace");
    sandbox.olmkit(&["render", "kettle/1.0.0", "--namespace", "Tea"]).exits(2).says("cannot be a namespace");
    sandbox.olmkit(&["render", "kettle/1.1.0"]).exits(2).says("b.yaml");
}
