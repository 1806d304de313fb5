//! The Deployment that OLM makes of an entry in the CSV.

use super::field::{Field, unique, unique_by};
use super::{metadata, pod};
use crate::k8s::labels;
use crate::olm::Csv;
use crate::yaml::Node;

const DEFAULT_PROGRESS_DEADLINE: i64 = 600;

pub fn check(spec: Field<'_>, name: &str, csv: Csv<'_>) {
    spec.get("replicas").at_least(0);
    spec.get("revisionHistoryLimit").at_least(0);
    let ready = spec.get("minReadySeconds").at_least(0);
    let deadline = spec.get("progressDeadlineSeconds").at_least(0).as_int().unwrap_or(DEFAULT_PROGRESS_DEADLINE);
    if deadline <= ready.int() {
        spec.get("progressDeadlineSeconds").fault(format_args!("({deadline}) must be above `minReadySeconds`"));
    }
    strategy(spec.get("strategy"));
    let template = spec.get("template");
    selector(spec.get("selector"), template.at("metadata.labels"));
    metadata::labels(template.at("metadata.labels"));
    annotations(template.at("metadata.annotations"), csv.annotations());

    let pod = template.get("spec");
    pod.get("restartPolicy").one_of(&["Always"]);
    for key in ["activeDeadlineSeconds", "ephemeralContainers"] {
        pod.get(key).forbidden_if(true, "in a Deployment");
    }
    let api_services = csv.spec().at("apiservicedefinitions.owned").items();
    let gets_certificates =
        csv.webhooks().items().chain(api_services).any(|served| served.get("deploymentName").str() == name);
    pod::profile_annotations(template.at("metadata.annotations"), pod);
    pod::check(pod, gets_certificates);
}

fn selector(selector: Field<'_>, pod_labels: Field<'_>) {
    metadata::selector(selector);
    if selector.get("matchLabels").is_empty() && selector.get("matchExpressions").is_empty() {
        selector.fault("is required, with `matchLabels` or `matchExpressions`");
    } else if !labels::selects(*selector, *pod_labels) {
        selector.fault("does not match the labels of the pod template");
    }
}

/// OLM copies the CSV's annotations to the pod template.
fn annotations(own: Field<'_>, copied: Node<'_>) {
    metadata::annotations(own);
    let only_own = Node::entries(*own).filter(|(key, _)| !copied.get(key).exists());
    let sizes = [metadata::annotation_bytes(only_own), metadata::annotation_bytes(copied.entries())];
    let (size, most) = (sizes.iter().sum::<usize>(), metadata::ANNOTATION_BYTES);
    if size > most && sizes.iter().all(|&alone| alone <= most) {
        own.fault(format_args!("has {size} bytes once OLM adds the CSV's annotations, but may have at most {most}"));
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
