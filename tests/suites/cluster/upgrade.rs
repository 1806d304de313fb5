//! What the upgrade rules say, against what a real API server does.

use serde_json::json;

use crate::services::cluster::Cluster;
use crate::support::{Sandbox, documents, items, kettle, text};

/// For each kind its common part, and forms of the rest. Every form is updated to every other.
const FORMS: &str = r#"
- common: {apiVersion: v1, kind: Service}
  forms:
    - spec: {ports: &ports [{port: 80}]}
    - spec: {ports: *ports, clusterIP: None}
    - spec: {ports: *ports, type: NodePort}
    - spec: {ports: *ports, type: LoadBalancer}
    - spec: {ports: *ports, type: LoadBalancer, loadBalancerClass: example.com/a}
    - spec: {type: ExternalName, externalName: example.com}
- common: {apiVersion: v1, kind: Secret}
  forms:
    - {stringData: {a: b}}
    - {stringData: {a: b}, immutable: true}
    - {data: {a: Yg==}, immutable: true, type: Opaque}
    - {stringData: {a: c}, immutable: true}
    - {stringData: {a: b}, type: example.com/a}
- common: {apiVersion: v1, kind: ConfigMap}
  forms: [{data: {a: b}}, {immutable: true}, {immutable: true, data: {}}, {immutable: true, binaryData: {a: Yg==}}]
- common: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass}
  forms: [{value: 1}, {value: 2}, {value: 1, preemptionPolicy: PreemptLowerPriority}, {value: 1, preemptionPolicy: Never}]
- common: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding}
  forms:
    - roleRef: {kind: Role, name: a}
    - roleRef: {kind: Role, name: a, apiGroup: rbac.authorization.k8s.io}
    - roleRef: {kind: ClusterRole, name: a}
"#;

#[test]
fn an_update_is_an_error_exactly_when_the_server_refuses_it() {
    let mut pairs = Vec::new();
    for kind in items(&documents(FORMS)[0]) {
        let forms = items(&kind["forms"]);
        for (old, new) in forms.iter().flat_map(|old| forms.iter().map(move |new| (old, new))) {
            let name = format!("pair-{}", pairs.len());
            pairs.push([old, new].map(|form| {
                let mut object = json!({"metadata": {"name": name}});
                let parts = [&kind["common"], form].into_iter().flat_map(|part| part.as_object().unwrap().clone());
                object.as_object_mut().unwrap().extend(parts);
                object
            }));
        }
    }
    let sandbox = Sandbox::new();
    let edit = |side: usize| {
        let files =
            pairs.iter().enumerate().map(|(index, pair)| (format!("manifests/{index}.yaml"), pair[side].clone()));
        json!({"files": files.collect::<serde_json::Map<_, _>>()})
    };
    kettle::package(&sandbox, &[edit(0), edit(1)]);
    let mut errors = sandbox.json(&["validate", "kettle"]).findings();
    errors.retain(|finding| finding["severity"] == "error" && text(&finding["rule"]).starts_with("upgrade-"));

    let cluster = Cluster::start();
    let mut disagreements = Vec::new();
    for (index, [old, new]) in pairs.iter().enumerate() {
        cluster.apply(old, "default").unwrap_or_else(|error| panic!("{old}: {error}"));
        let refusal = cluster.apply(new, "default").err();
        if refusal.is_some() != errors.iter().any(|it| text(&it["file"]).ends_with(&format!("/{index}.yaml"))) {
            disagreements.push(format!("{old} to {new}: {refusal:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
