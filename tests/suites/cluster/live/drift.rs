//! `diff --live`.

use super::*;
use crate::services::corpus;
use crate::support::kettle;

const DEPLOYMENT: &str = "/apis/apps/v1/namespaces/drift/deployments/kettle";

/// Much for the server to fill in, drop or spell another way.
const EDIT: &str = r#"
container:
  /resources: {requests: {cpu: 0.5, memory: 1024Mi}}
  /ports: [{name: metrics, containerPort: 8080}]
  /env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: BLANK, value: ""}]
  /livenessProbe: {httpGet: {port: 8080}, initialDelaySeconds: 0}
  /volumeMounts: [{name: brew, mountPath: /brew, readOnly: false}]
pod: {/hostNetwork: false, /volumes: [{name: brew, secret: {secretName: brew}}]}
files:
  manifests/service.yaml: {apiVersion: v1, kind: Service, metadata: {name: kettle}, spec: {type: NodePort, selector: {app: kettle}, ports: [{port: 80}]}}
  manifests/secret.yaml: {apiVersion: v1, kind: Secret, metadata: {name: brew}, stringData: {blend: assam}}
  manifests/map.yaml: {apiVersion: v1, kind: ConfigMap, metadata: {name: brew, creationTimestamp: null}, data: {minutes: "4"}}
  manifests/class.yaml: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: kettle}, value: 7, globalDefault: false}
  manifests/policy.yaml: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: kettle}, spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}}
"#;

fn diff(cluster: &Cluster, sandbox: &Sandbox, bundle: &str, namespace: &str, user: &str) -> Run {
    sandbox.json(&["diff", bundle, "--live", "--namespace", namespace, "--kubeconfig", &cluster.kubeconfig(user)])
}

/// The kind and path of each change.
fn changes(run: &Run) -> Vec<String> {
    let place = |change: &Value| format!("{} {}", text(&change["kind"]), text(&change["path"]));
    items(&run.json()["changes"]).iter().map(place).collect()
}

#[track_caller]
fn has_no_drift(run: Run) -> Run {
    assert_eq!(run.json()["changes"], json!([]));
    run.exits(0)
}

pub fn without_olm(cluster: &Cluster) {
    let sandbox = Sandbox::new();
    let bundle = kettle::releases(&sandbox, &[EDIT]).remove(0);
    grant(cluster, "migrator", "olmkit-diff", &[]);
    cluster.create_namespace("drift");
    install(cluster, sandbox.path(&bundle), "drift");
    let run = || diff(cluster, &sandbox, &bundle, "drift", "migrator");
    let stamps = json!({"metadata": {"labels": {"olm.managed": "true", "operators.coreos.com/kettle.drift": ""}}});
    patch(cluster, "/api/v1/namespaces/drift/services/kettle", &stamps);
    patch(cluster, &format!("{CRDS}/kettles.kettle.example.com"), &stamps);
    has_no_drift(run()).says("has no CSV");
    diff(cluster, &sandbox, &bundle, "drift", "nobody").exits(2).says("403");

    patch(cluster, DEPLOYMENT, &json!({"spec": {"template": {"spec": {"dnsPolicy": "Default"}}}}));
    patch(cluster, "/api/v1/namespaces/drift/configmaps/brew", &json!({"data": {"minutes": "9"}}));
    patch(cluster, "/api/v1/namespaces/drift/secrets/brew", &json!({"stringData": {"blend": "private"}}));
    let drifted = run();
    let mut found = changes(&drifted);
    found.sort();
    let policy = "ClusterServiceVersion /spec/install/spec/deployments/0/spec/template/spec/dnsPolicy";
    assert_eq!(found, [policy, "ConfigMap /data/minutes", "Secret /stringData/blend"]);
    assert!(!drifted.stdout.contains("private") && !drifted.stdout.contains("cHJpdmF0ZQ"));
    sandbox.write("kettle/olmkit.yaml", "diff: {ignore: [{target: {kind: ConfigMap}, paths: [/data/minutes]}]}");
    assert_eq!(changes(&run()).len(), 2);

    let flux = corpus("operators/flux/2.3.0");
    cluster.create_namespace("flux-system");
    install(cluster, &flux, "flux-system");
    assert_eq!(changes(&diff(cluster, &sandbox, &flux, "flux-system", "migrator")), [""; 0]);
}

pub fn with_olm(cluster: &Cluster) {
    let sandbox = Sandbox::new();
    let webhook = "csv: {/spec/webhookdefinitions: [{type: ConversionWebhook, generateName: c.kettle.example.com, \
        deploymentName: kettle, sideEffects: None, admissionReviewVersions: [v1], conversionCRDs: [kettles.kettle.example.com]}]}";
    let bundles = kettle::releases(&sandbox, &[webhook, &format!("{webhook}\ncontainer: {{/args: [--boil]}}")]);
    install(cluster, sandbox.path(&bundles[0]), "drift");
    let mut csv = sandbox.yaml(format!("{}/{}", bundles[0], kettle::CSV));
    let mut pod = csv["spec"]["install"]["spec"]["deployments"][0]["spec"]["template"].clone();
    for (pointer, value) in [
        ("/metadata/annotations/olm.operatorGroup", json!("all")),
        ("/metadata/annotations/olm.targetNamespaces", json!("")),
        ("/metadata/labels/operators.coreos.com~1kettle.drift", json!("")),
        ("/spec/cleanup/enabled", json!(false)),
        ("/spec/replaces", json!("kettle.v0.9.0")),
        ("/spec/webhookdefinitions/0/containerPort", json!(443)),
        ("/status/phase", json!("Succeeded")),
    ] {
        kettle::set(&mut csv, pointer, value);
    }
    cluster.apply(&csv, "drift").unwrap();
    pod["metadata"]["annotations"] = csv["metadata"]["annotations"].clone();
    for (pointer, value) in [
        ("/metadata/annotations/olmcahash", json!("0a1b")),
        ("/spec/containers/0/env/-", json!({"name": "OPERATOR_CONDITION_NAME", "value": name(&csv)})),
        ("/spec/containers/0/volumeMounts/-", json!({"name": "webhook-cert", "mountPath": "/certs"})),
        ("/spec/volumes/-", json!({"name": "webhook-cert", "secret": {"secretName": "kettle-service-cert"}})),
    ] {
        kettle::set(&mut pod, pointer, value);
    }
    patch(cluster, DEPLOYMENT, &json!({"spec": {"revisionHistoryLimit": 1, "template": pod}}));
    let client = json!({"service": {"namespace": "drift", "name": "kettle-service"}});
    let conversion =
        json!({"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": client}});
    patch(cluster, &format!("{CRDS}/kettles.kettle.example.com"), &json!({"spec": {"conversion": conversion}}));

    assert_eq!(has_no_drift(diff(cluster, &sandbox, &bundles[0], "drift", "migrator")).json()["notChecked"], json!([]));
    let upgrade = changes(&diff(cluster, &sandbox, &bundles[1], "drift", "migrator"));
    assert!(upgrade.iter().any(|change| change.ends_with("/containers/0/args/0")), "{upgrade:?}");
}
