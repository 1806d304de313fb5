//! Reading the pods of workloads.

use crate::k8s::Object;
use crate::yaml::Node;

/// The pod spec of any workload.
pub fn pod_spec(object: Object<'_>) -> Option<Node<'_>> {
    match (object.group(), object.kind()) {
        ("", "Pod") => Some(object.get("spec")),
        ("batch", "CronJob") => Some(object.at("spec.jobTemplate.spec.template.spec")),
        ("apps" | "extensions" | "batch" | "", _) => Some(object.at("spec.template.spec")).filter(|pod| pod.is_map()),
        _ => None,
    }
}

/// The account that a workload's pods name, if any.
pub fn pod_account(object: Object<'_>) -> Option<&str> {
    let pod = pod_spec(object)?;
    ["serviceAccountName", "serviceAccount"].iter().map(|key| pod.get(key).str()).find(|name| !name.is_empty())
}

/// A pod's use of a Secret, a ConfigMap or a volume claim.
pub struct Reference<'a> {
    pub kind: &'static str,
    pub name: Node<'a>,
    /// The JSON pointer, from the pod spec, of the map that holds the name and may hold `optional`.
    pub pointer: String,
    pub is_required: bool,
    /// The volume's index and name, unless it is used through the environment.
    pub volume: Option<(usize, &'a str)>,
}

pub fn containers<'a>(pod: Node<'a>) -> impl Iterator<Item = (String, Node<'a>)> {
    let of_list = move |key| {
        pod.get(key).items().enumerate().map(move |(index, container)| (format!("/{key}/{index}"), container))
    };
    of_list("initContainers").chain(of_list("containers"))
}

pub fn references<'a>(pod: Node<'a>) -> Vec<Reference<'a>> {
    let mut found = Vec::new();
    let mut add = |kind, holder: Node<'a>, name_key: &str, pointer: String, volume| {
        if holder.is_map() {
            found.push(Reference {
                kind,
                name: holder.get(name_key),
                pointer,
                is_required: !holder.get("optional").is_true(),
                volume,
            });
        }
    };
    for (index, volume) in pod.get("volumes").items().enumerate() {
        let of = Some((index, volume.get("name").str()));
        let claim = ("PersistentVolumeClaim", "persistentVolumeClaim", "claimName");
        for (kind, key, name_key) in [("Secret", "secret", "secretName"), ("ConfigMap", "configMap", "name"), claim] {
            add(kind, volume.get(key), name_key, format!("/volumes/{index}/{key}"), of);
        }
        for (place, source) in volume.at("projected.sources").items().enumerate() {
            for (kind, key) in [("Secret", "secret"), ("ConfigMap", "configMap")] {
                add(kind, source.get(key), "name", format!("/volumes/{index}/projected/sources/{place}/{key}"), of);
            }
        }
    }
    for (pointer, container) in containers(pod) {
        for (kind, whole, one_key) in
            [("Secret", "secretRef", "secretKeyRef"), ("ConfigMap", "configMapRef", "configMapKeyRef")]
        {
            for (index, source) in container.get("envFrom").items().enumerate() {
                add(kind, source.get(whole), "name", format!("{pointer}/envFrom/{index}/{whole}"), None);
            }
            for (index, variable) in container.get("env").items().enumerate() {
                add(
                    kind,
                    variable.get("valueFrom").get(one_key),
                    "name",
                    format!("{pointer}/env/{index}/valueFrom/{one_key}"),
                    None,
                );
            }
        }
    }
    found
}

pub fn is_below(path: &str, folder: &str) -> bool {
    !folder.is_empty() && std::path::Path::new(path).starts_with(folder)
}
