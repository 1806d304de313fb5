//! The plain objects that OLM makes of a bundle, written apart from the generator that they check.

use serde_json::{Value, json};

use crate::support::project::Written;
use crate::support::{items, text};

const RBAC: &str = "rbac.authorization.k8s.io";

fn object(api_version: &str, kind: &str, name: &str, mut fields: Value) -> Value {
    fields["apiVersion"] = api_version.into();
    fields["kind"] = kind.into();
    fields["metadata"]["name"] = name.into();
    fields
}

/// What an install in `namespace` creates, without the promotion of roles under AllNamespaces.
pub fn objects(bundle: &Written, namespace: &str) -> Vec<Value> {
    let mut objects = bundle.objects.clone();
    for (list, kind) in [("permissions", "Role"), ("clusterPermissions", "ClusterRole")] {
        for (index, entry) in bundle.install(list).iter().enumerate() {
            let account = text(&entry["serviceAccountName"]);
            if !objects.iter().any(|known| known["kind"] == "ServiceAccount" && known["metadata"]["name"] == account) {
                objects.push(object("v1", "ServiceAccount", account, json!({})));
            }
            let name = format!("{namespace}-from-csv-{index:02}");
            let binding = json!({
                "roleRef": {"apiGroup": RBAC, "kind": kind, "name": name},
                "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": namespace}],
            });
            objects.push(object(&format!("{RBAC}/v1"), kind, &name, json!({"rules": entry["rules"]})));
            objects.push(object(&format!("{RBAC}/v1"), &format!("{kind}Binding"), &name, binding));
        }
    }
    for entry in bundle.install("deployments") {
        let name = text(&entry["name"]);
        objects.push(object(
            "apps/v1",
            "Deployment",
            name,
            json!({"metadata": {"labels": entry["label"]}, "spec": entry["spec"]}),
        ));
        serve(bundle, entry, namespace, &mut objects);
    }
    objects
}

/// The Service, the webhook configurations, the conversions and the APIServices of one Deployment.
fn serve(bundle: &Written, deployment: &Value, namespace: &str, objects: &mut Vec<Value>) {
    let service = format!("{}-service", text(&deployment["name"]));
    let apis = items(&bundle.csv["spec"]["apiservicedefinitions"]["owned"]);
    let mut ports = Vec::new();
    for definition in
        bundle.webhooks().iter().chain(apis).filter(|definition| definition["deploymentName"] == deployment["name"])
    {
        let port = definition["containerPort"].as_i64().filter(|port| *port > 0).unwrap_or(443);
        let target = if definition["targetPort"].is_null() { port.into() } else { definition["targetPort"].clone() };
        if !ports.iter().any(|known: &Value| known["port"] == port) {
            ports.push(json!({"name": format!("p{port}"), "port": port, "targetPort": target}));
        }
        let reference =
            json!({"name": service, "namespace": namespace, "port": port, "path": definition["webhookPath"]});
        match text(&definition["type"]).strip_suffix("AdmissionWebhook") {
            Some(family) => {
                let mut webhook = definition.clone();
                let own = ["type", "generateName", "deploymentName", "containerPort", "targetPort", "webhookPath"];
                webhook.as_object_mut().unwrap().retain(|key, _| !own.contains(&key.as_str()));
                webhook["name"] = definition["generateName"].clone();
                webhook["clientConfig"] = json!({"service": reference});
                let kind = format!("{family}WebhookConfiguration");
                objects.push(object(
                    "admissionregistration.k8s.io/v1",
                    &kind,
                    text(&definition["generateName"]),
                    json!({"webhooks": [webhook]}),
                ));
            }
            None if definition["type"] == "ConversionWebhook" => {
                let converted =
                    |crd: &&mut Value| items(&definition["conversionCRDs"]).contains(&crd["metadata"]["name"]);
                for crd in objects.iter_mut().filter(converted) {
                    let webhook = json!({"clientConfig": {"service": reference}, "conversionReviewVersions": definition["admissionReviewVersions"]});
                    crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
                }
            }
            None => {
                let (group, version) = (text(&definition["group"]), text(&definition["version"]));
                let spec = json!({
                    "group": group, "version": version, "groupPriorityMinimum": 2000, "versionPriority": 15,
                    "service": {"name": service, "namespace": namespace, "port": port},
                });
                objects.push(object(
                    "apiregistration.k8s.io/v1",
                    "APIService",
                    &format!("{version}.{group}"),
                    json!({"spec": spec}),
                ));
            }
        }
    }
    if !ports.is_empty() {
        objects.retain(|known| known["kind"] != "Service" || known["metadata"]["name"] != service);
        let spec = json!({"selector": deployment["spec"]["selector"]["matchLabels"], "ports": ports});
        objects.push(object("v1", "Service", &service, json!({"spec": spec})));
    }
}
