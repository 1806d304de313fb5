//! `diff --live`.

use super::*;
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

pub fn diff(cluster: &Cluster, sandbox: &Sandbox, bundle: &str, namespace: &str, user: &str) -> Run {
    sandbox.json(&["diff", bundle, "--live", "--namespace", namespace, "--kubeconfig", &cluster.kubeconfig(user)])
}

/// The kind and path of each change.
pub fn changes(run: &Run) -> Vec<String> {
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
    what_olm_and_the_subscription_change_is_no_drift(cluster);
}

/// kubebuilder's scaffold mounts its own certificate where OLM mounts one.
const SCAFFOLD: &str = r#"
csv:
  /spec/webhookdefinitions: [{type: ValidatingAdmissionWebhook, generateName: v.kettle.example.com, deploymentName: kettle,
    containerPort: 443, targetPort: 9443, sideEffects: None, admissionReviewVersions: [v1]}]
container:
  /env: [{name: LEVEL, value: info}]
  /volumeMounts: [{name: cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}]
pod: {/volumes: [{name: cert, secret: {secretName: webhook-server-cert, optional: true}}]}
"#;

const CONFIG: &str = "{env: [{name: LEVEL, value: debug}, {name: EXTRA, value: '1'}], nodeSelector: {pool: infra},
    resources: {limits: {cpu: '0.5'}}, tolerations: [{key: infra, operator: Exists}], annotations: {team: tea}}";

/// The pod as OLM v0.46 wrote it for these two.
const SCAFFOLD_POD: &str = r#"
serviceAccountName: kettle
nodeSelector: {pool: infra}
tolerations: [{key: infra, operator: Exists}]
containers:
  - name: manager
    image: example.com/kettle/operator:1.0.0
    resources: {limits: {cpu: 500m}}
    env: [{name: LEVEL, value: debug}, {name: EXTRA, value: "1"}, {name: OPERATOR_CONDITION_NAME, value: kettle.v1.0.0}]
    volumeMounts:
      - {name: webhook-cert, mountPath: /tmp/k8s-webhook-server/serving-certs}
      - {name: apiservice-cert, mountPath: /apiserver.local.config/certificates}
volumes:
  - {name: cert, secret: {secretName: webhook-server-cert, optional: true}}
  - name: apiservice-cert
    secret: {secretName: kettle-service-cert, items: [{key: tls.crt, path: apiserver.crt}, {key: tls.key, path: apiserver.key}]}
  - name: webhook-cert
    secret: {secretName: kettle-service-cert, items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]}
"#;

fn what_olm_and_the_subscription_change_is_no_drift(cluster: &Cluster) {
    let sandbox = Sandbox::new();
    let bundle = kettle::releases(&sandbox, &[SCAFFOLD]).remove(0);
    install(cluster, sandbox.path(&bundle), "drift");
    let csv = sandbox.yaml(format!("{bundle}/{}", kettle::CSV));
    let mut subscription = records::subscription(name(&csv), name(&csv), "");
    subscription["spec"]["config"] = yaml(CONFIG);
    [&csv, &subscription].iter().for_each(|object| records::put(cluster, object, "drift"));
    let mut annotations = csv["metadata"]["annotations"].clone();
    annotations["team"] = json!("tea");
    let write = |pod: &Value| {
        let template = json!({"metadata": {"annotations": annotations}, "spec": pod});
        patch(cluster, DEPLOYMENT, &json!({"spec": {"revisionHistoryLimit": 1, "template": template}}));
        diff(cluster, &sandbox, &bundle, "drift", "migrator")
    };
    let mut pod = yaml(SCAFFOLD_POD);
    has_no_drift(write(&pod));
    pod["containers"][0]["env"][1]["value"] = json!("2");
    let edited = changes(&write(&pod));
    assert!(edited.len() == 1 && edited[0].contains("/containers/0/env"), "{edited:?}");
}
