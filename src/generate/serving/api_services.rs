//! APIServices as `apiservicedefinitions.owned`.

use serde_json::{Value, json};

use super::backend::Backend;
use super::endpoints::{Endpoint, Serving};
use crate::finding::fate::Fate;
use crate::generate::edit;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::olm::serving::API_SERVICE_PRIORITY;
use crate::rules::generation::serving::{API_UNNAMED, UNSERVABLE};

pub fn define<'a>(run: &mut Run<'a>, serving: &mut Serving<'a>, base: &Value) {
    for item in run.open("apiregistration.k8s.io", "APIService") {
        run.block(item);
        let (group, version) = (item.at("spec.group").str(), item.at("spec.version").str());
        let unserved = format!("the API {group}/{version} is not served");
        let kinds = served_kinds(run, item, base);
        let backend = Backend::find(run, item.at("spec.service")).and_then(|backend| match backend.pod_port() {
            Some(port) => Ok((backend, port)),
            None => Err(format!("no container has a port named {}", backend.ports.target)),
        });
        match backend {
            Err(why) => {
                let remedy = Remedy::exclude(item.object, &why.replace('`', "")).loses(&unserved);
                run.stop(
                    &UNSERVABLE,
                    item.at("spec.service"),
                    format!("OLM cannot serve {}: {why}", item.object),
                    vec![remedy],
                );
            }
            Ok((backend, _)) if kinds.is_empty() => {
                serving.waiting.push(backend.deployment);
                let message = format!("the CSV needs the resource and the kind that {} serves", item.object);
                if let Some(remedy) = standard_entry(group) {
                    run.stop(&API_UNNAMED, item.object, message, vec![remedy]);
                    continue;
                }
                let reason = format!("to keep it, list {{group: {group}, name: PLURAL, kind: KIND}} under apiServices");
                let remedy = Remedy::exclude(item.object, &reason).loses(&unserved);
                run.stop(&API_UNNAMED, item.object, message, vec![remedy]).note(format!(
                    "no manifest holds them; `kubectl get --raw /apis/{group}/{version}` lists them where upstream is installed"
                ));
            }
            Ok((backend, port)) => {
                for mut entry in kinds {
                    // Here `containerPort` is the port of both OLM's Service and the pod.
                    let fields =
                        json!({"version": version, "deploymentName": backend.deployment.name(), "containerPort": port});
                    json_patch::merge(&mut entry, &fields);
                    serving.api_services.push(entry);
                }
                run.settle(
                    item,
                    Fate::Inlined,
                    format!(
                        "in `apiservicedefinitions`; OLM fixes its priorities at {} and {}",
                        API_SERVICE_PRIORITY.0, API_SERVICE_PRIORITY.1
                    ),
                );
                serving.endpoints.push(Endpoint { item, webhook: None, backend });
            }
        }
    }
}

/// Kubernetes defines the kinds of its metrics APIs, whichever program serves them.
fn standard_entry(group: &str) -> Option<Remedy> {
    let (name, kind) = match group {
        "metrics.k8s.io" => ("pods", "PodMetrics"),
        "custom.metrics.k8s.io" => ("custommetrics", "MetricValueList"),
        "external.metrics.k8s.io" => ("externalmetrics", "ExternalMetricValueList"),
        _ => return None,
    };
    Some(Remedy::item("apiServices", vec![("group", group.into()), ("name", name.into()), ("kind", kind.into())]))
}

/// From the configuration, else from the base CSV.
fn served_kinds(run: &mut Run<'_>, item: Item<'_>, base: &Value) -> Vec<Value> {
    let (group, version) = (item.at("spec.group").str(), item.at("spec.version").str());
    let mut kinds = Vec::new();
    for (index, entry) in run.settings.api_services.iter().enumerate().filter(|(_, entry)| entry.group == group) {
        run.mark_used("apiServices", index);
        kinds.push(json!(entry));
    }
    if kinds.is_empty() {
        let written = edit::items(&base["spec"]["apiservicedefinitions"]["owned"]).iter();
        kinds.extend(written.filter(|entry| entry["group"] == group && entry["version"] == version).cloned());
    }
    kinds
}
