//! The Deployment that OLM makes of an entry in the CSV.

use super::field::{Field, unique, unique_by};
use super::{metadata, pod};
use crate::k8s::labels;
use crate::yaml::Node;

const DEFAULT_PROGRESS_DEADLINE: i64 = 600;

/// `judged` are annotations that OLM copied to the pods, and whose faults are reported where they come from.
pub fn check(spec: Field<'_>, judged: Option<Node<'_>>) {
    spec.get("replicas").at_least(0);
    let ready = spec.get("minReadySeconds").at_least(0);
    let deadline = spec.get("progressDeadlineSeconds").at_least(0).as_int().unwrap_or(DEFAULT_PROGRESS_DEADLINE);
    if deadline <= ready.int() {
        spec.get("progressDeadlineSeconds").fault(format_args!("({deadline}) must be above `minReadySeconds`"));
    }
    strategy(spec.get("strategy"));
    let template = spec.get("template");
    selector(spec.get("selector"), template.at("metadata.labels"));
    metadata::labels(template.at("metadata.labels"));
    annotations(template.at("metadata.annotations"), judged);

    let pod = template.get("spec");
    pod.get("restartPolicy").one_of(&["Always"]);
    for key in ["activeDeadlineSeconds", "ephemeralContainers"] {
        pod.get(key).forbidden_if(true, "in a Deployment");
    }
    pod::profile_annotations(template.at("metadata.annotations"), pod);
    pod::check(pod);
}

fn selector(selector: Field<'_>, pod_labels: Field<'_>) {
    metadata::selector(selector);
    if selector.get("matchLabels").is_empty() && selector.get("matchExpressions").is_empty() {
        selector.fault("is required, with `matchLabels` or `matchExpressions`");
    } else if !labels::selects(*selector, *pod_labels) {
        selector.fault("does not match the labels of the pod template");
    }
}

fn annotations(all: Field<'_>, judged: Option<Node<'_>>) {
    let own = all.entries().filter(|(key, _)| judged.is_none_or(|judged| !judged.get(key).exists()));
    own.for_each(|(key, value)| metadata::annotation_key(key, value));
    let (size, most) = (metadata::annotation_bytes(Node::entries(*all)), metadata::ANNOTATION_BYTES);
    if size > most && judged.is_none_or(|judged| metadata::annotation_bytes(judged.entries()) <= most) {
        all.fault(format_args!("has {size} bytes once OLM adds the CSV's annotations, but may have at most {most}"));
    }
}

fn strategy(strategy: Field<'_>) {
    let kind = strategy.get("type").one_of(&["RollingUpdate", "Recreate"]).str();
    let rolling = strategy.get("rollingUpdate").forbidden_if(kind == "Recreate", "with the type `Recreate`");
    let unavailable = rolling.get("maxUnavailable");
    let limits = [unavailable.count_or_percent(100), rolling.get("maxSurge").count_or_percent(i64::MAX)];
    unavailable.fault_if(limits == [Some(0); 2], "may not be 0 when `maxSurge` is 0");
}

pub fn obstacles(spec: Field<'_>) {
    let paused = spec.get("paused");
    paused.fault_if(paused.is_true() && spec.get("replicas").as_int() != Some(0), "is true, so no pod is made");
    pod::obstacles(spec.at("template.spec"));
}

/// Repeats that a Deployment may have, in lists that the CSV's own schema keys.
pub fn repeated_keys(spec: Field<'_>) {
    let pod = spec.at("template.spec");
    unique(pod.get("imagePullSecrets").items().map(|secret| secret.get("name")));
    unique(pod.get("hostAliases").items().map(|alias| alias.get("ip")));
    for container in pod::containers(pod) {
        unique(container.get("env").items().map(|variable| variable.get("name")));
        let ports = container.get("ports").items().map(|port| (port.get("containerPort"), port.get("protocol")));
        unique_by(ports.map(|(number, protocol)| (number, (number.int(), protocol.or("TCP")))));
    }
}
