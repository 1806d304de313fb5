//! Taking out of a live object what the API server and its controllers put there.
//!
//! Only a field that the bundle leaves unset is taken out, and only while it has the value that it was given, so
//! every edit still shows.

use serde_json::{Map, Value, json};

use super::quantity;
use crate::yaml::Document;

/// What the server fills a field with.
enum Filled {
    Text(&'static str),
    Number(i64),
    Flag(bool),
    /// `{}`, once the defaults inside it are gone.
    Empty,
    /// The value of a sibling.
    Like(&'static str),
    /// Anything: it is allocated or derived.
    Chosen,
}

use Filled::{Chosen, Empty, Flag, Like, Number, Text};

const CONTAINERS: &[&str] = &["containers", "initContainers"];
const PROBES: &[&str] = &["livenessProbe", "readinessProbe", "startupProbe"];
const SPEC: &[&str] = &["spec"];

/// The keys that lead to a map (the kind, for an object itself), a field of that map, and its default.
const DEFAULTS: &[(&[&str], &str, Filled)] = &[
    // Deployments
    (SPEC, "replicas", Number(1)),
    (SPEC, "revisionHistoryLimit", Number(10)),
    (SPEC, "progressDeadlineSeconds", Number(600)),
    (SPEC, "strategy", Empty),
    (&["strategy"], "type", Text("RollingUpdate")),
    (&["strategy"], "rollingUpdate", Empty),
    (&["rollingUpdate"], "maxSurge", Text("25%")),
    (&["rollingUpdate"], "maxUnavailable", Text("25%")),
    (SPEC, "dnsPolicy", Text("ClusterFirst")),
    (SPEC, "restartPolicy", Text("Always")),
    (SPEC, "schedulerName", Text("default-scheduler")),
    (SPEC, "securityContext", Empty),
    (SPEC, "serviceAccount", Like("serviceAccountName")),
    (SPEC, "serviceAccountName", Like("serviceAccount")),
    (SPEC, "terminationGracePeriodSeconds", Number(30)),
    (CONTAINERS, "resources", Empty),
    (CONTAINERS, "terminationMessagePath", Text("/dev/termination-log")),
    (CONTAINERS, "terminationMessagePolicy", Text("File")),
    (PROBES, "failureThreshold", Number(3)),
    (PROBES, "periodSeconds", Number(10)),
    (PROBES, "successThreshold", Number(1)),
    (PROBES, "timeoutSeconds", Number(1)),
    (&["httpGet"], "path", Text("/")),
    (&["httpGet"], "scheme", Text("HTTP")),
    (&["grpc"], "service", Text("")),
    (&["hostPath"], "type", Text("")),
    (&["fieldRef"], "apiVersion", Text("v1")),
    (&["resourceFieldRef"], "divisor", Text("0")),
    (&["configMap", "secret", "projected", "downwardAPI"], "defaultMode", Number(0o644)),
    (&["serviceAccountToken"], "expirationSeconds", Number(3600)),
    (&["volumes"], "emptyDir", Empty),
    (&["ports"], "protocol", Text("TCP")),
    (&["metadata"], "annotations", Empty),
    (&["metadata"], "labels", Empty),
    // Services
    (SPEC, "allocateLoadBalancerNodePorts", Flag(true)),
    (SPEC, "clusterIPs", Chosen),
    (SPEC, "externalTrafficPolicy", Text("Cluster")),
    (SPEC, "healthCheckNodePort", Chosen),
    (SPEC, "internalTrafficPolicy", Text("Cluster")),
    (SPEC, "ipFamilies", Chosen),
    (SPEC, "ipFamilyPolicy", Text("SingleStack")),
    (SPEC, "sessionAffinity", Text("None")),
    (SPEC, "sessionAffinityConfig", Empty),
    (&["sessionAffinityConfig"], "clientIP", Empty),
    (&["clientIP"], "timeoutSeconds", Number(10_800)),
    (SPEC, "type", Text("ClusterIP")),
    (&["ports"], "nodePort", Chosen),
    (&["ports"], "targetPort", Like("port")),
    // CRDs
    (SPEC, "conversion", Empty),
    (&["conversion"], "strategy", Text("None")),
    (&["clientConfig"], "caBundle", Chosen),
    (&["service"], "port", Number(443)),
    // CSVs, by their CRD and by how Go writes them
    (SPEC, "apiservicedefinitions", Empty),
    (SPEC, "cleanup", Empty),
    (&["cleanup"], "enabled", Flag(false)),
    (SPEC, "customresourcedefinitions", Empty),
    (SPEC, "provider", Empty),
    (&["webhookdefinitions"], "containerPort", Number(443)),
    // Other kinds
    (&["roleRef", "subjects"], "apiGroup", Text(crate::k8s::kinds::RBAC)),
    (&["PriorityClass"], "preemptionPolicy", Text("PreemptLowerPriority")),
    (&["Secret"], "type", Text("Opaque")),
    (&["ServiceAccount"], "secrets", Chosen),
    (SPEC, "podSelector", Empty),
    (&["relabelings", "metricRelabelings"], "action", Text("replace")),
];

/// The fields that the server leaves out when they are `false`, `0` or `{}`. In others, these mean something.
#[rustfmt::skip]
const OMITTED: &[&str] = &[
    "annotations", "data", "deprecated", "exclusiveMaximum", "exclusiveMinimum", "globalDefault", "hostIPC",
    "hostNetwork", "hostPID", "hostPort", "initialDelaySeconds", "labels", "limits", "matchLabels", "minReadySeconds",
    "nodePort", "nodeSelector", "nullable", "paused", "preserveUnknownFields", "priority", "properties",
    "publishNotReadyAddresses", "readOnly", "requests", "stdin", "stdinOnce", "targetPort", "tty", "uniqueItems",
    "x-kubernetes-embedded-resource", "x-kubernetes-int-or-string",
];

/// The starts of the labels and annotations that kubectl and OpenShift's controllers add.
const STAMPS: &[&str] = &[
    "kubectl.kubernetes.io/last-applied-configuration",
    "kubectl.kubernetes.io/restartedAt",
    "openshift.io/internal-registry-pull-secret-ref",
    "service.alpha.openshift.io/serving-cert-signed-by",
    "service.beta.openshift.io/serving-cert-signed-by",
];

/// Edits `live` until it differs from `wanted` only where somebody made it differ. `key` leads to both.
pub fn settle(key: &str, live: &mut Value, wanted: &Value) {
    match live {
        Value::Object(fields) => settle_map(key, fields, wanted),
        Value::Array(items) => settle_list(key, items, wanted.as_array().map_or(&[], Vec::as_slice)),
        _ => {}
    }
}

fn settle_list(key: &str, live: &mut [Value], wanted: &[Value]) {
    let namesake = |item: &Value| wanted.iter().find(|other| item["name"].is_string() && other["name"] == item["name"]);
    for (index, item) in live.iter_mut().enumerate() {
        // Names repeat in some lists, so the entry in the same place comes first.
        let in_place = wanted.get(index).filter(|other| other["name"] == item["name"]);
        settle(key, item, in_place.or_else(|| namesake(item)).unwrap_or(&Value::Null));
    }
}

fn settle_map(key: &str, live: &mut Map<String, Value>, wanted: &Value) {
    for (field, value) in live.iter_mut() {
        settle(field, value, &wanted[field]);
        let is_quantity = matches!(key, "limits" | "requests") || matches!(field.as_str(), "sizeLimit" | "divisor");
        if is_quantity && amount(value).is_some_and(|live| Some(live) == amount(&wanted[field])) {
            value.clone_from(&wanted[field]);
        }
    }
    let is_unset = |field: &str| wanted.get(field).is_none_or(|value| is_omitted(field, value));
    let added = live.iter().filter(|(field, value)| is_unset(field) && is_added(key, field, value, live));
    for field in added.map(|(field, _)| field.clone()).collect::<Vec<_>>() {
        live.remove(&field);
    }
    for (field, value) in wanted.as_object().into_iter().flatten().filter(|(field, value)| is_omitted(field, value)) {
        live.entry(field).or_insert_with(|| value.clone());
    }
}

fn amount(value: &Value) -> Option<f64> {
    quantity::millis(Document::from_json(value, "").root())
}

fn is_omitted(field: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty() && OMITTED.contains(&field),
        _ => (*value == false || *value == 0) && OMITTED.contains(&field),
    }
}

/// Whether `field` of `map`, which the bundle leaves unset, has the value that it was given on the cluster.
fn is_added(key: &str, field: &str, value: &Value, map: &Map<String, Value>) -> bool {
    let text = |field: &str| map.get(field).and_then(Value::as_str).unwrap_or_default();
    match (key, field) {
        ("labels" | "annotations", _) => STAMPS.iter().any(|stamp| field.starts_with(stamp)),
        _ if value.is_null() => true,
        (_, "env" | "volumeMounts" | "volumes") if *value == json!([]) => true,
        ("spec", "clusterIP") => value != "None",
        ("spec", "ipFamilyPolicy") if text("clusterIP") == "None" && !map.contains_key("selector") => true,
        ("spec", "policyTypes") => {
            *value == if map.contains_key("egress") { json!(["Ingress", "Egress"]) } else { json!(["Ingress"]) }
        }
        ("names", "listKind") => *value == format!("{}List", text("kind")),
        ("names", "singular") => *value == text("kind").to_lowercase(),
        ("containers" | "initContainers", "imagePullPolicy") => value == pull_policy(text("image")),
        ("ClusterRole", "rules") => map.contains_key("aggregationRule"),
        _ => DEFAULTS.iter().filter(|(keys, name, _)| *name == field && keys.contains(&key)).any(|(_, _, filled)| {
            match *filled {
                Text(default) => value == default,
                Number(default) => *value == default,
                Flag(default) => *value == default,
                Empty => value.as_object().is_some_and(Map::is_empty),
                Like(sibling) => map.get(sibling) == Some(value),
                Chosen => true,
            }
        }),
    }
}

fn pull_policy(image: &str) -> &'static str {
    let name = image.rsplit('/').next().unwrap_or_default();
    let tagged = name.split('@').next().unwrap_or_default();
    if tagged.ends_with(":latest") || !name.contains(':') { "Always" } else { "IfNotPresent" }
}
