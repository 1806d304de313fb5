//! Reading the pods of workloads.

use crate::k8s::pod::containers;
use crate::k8s::{Deployment, Object};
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

pub fn is_below(path: &str, folder: &str) -> bool {
    !folder.is_empty() && std::path::Path::new(path).starts_with(folder)
}

/// An argument with its flag, or an environment variable.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub container: Node<'a>,
    /// Empty for an argument that follows no flag.
    pub name: &'a str,
    pub value: &'a str,
    pub at: Node<'a>,
    pub is_variable: bool,
}

impl Setting<'_> {
    /// Whether its name has one of these words.
    pub fn says(&self, any: &[&str]) -> bool {
        has_word(self.name, any)
    }
}

pub fn settings(pod: Node<'_>) -> Vec<Setting<'_>> {
    let mut found = Vec::new();
    for (_, container) in containers(pod) {
        let mut flag = "";
        for at in container.get("command").items().chain(container.get("args").items()) {
            let (name, value) = at.str().split_once('=').unwrap_or((flag, at.str()));
            found.push(Setting { container, name, value, at, is_variable: false });
            flag = if at.str().starts_with('-') && !at.str().contains('=') { at.str() } else { "" };
        }
        found.extend(container.get("env").items().map(|variable| {
            let (name, at) = (variable.get("name").str(), variable.get("value"));
            Setting { container, name, value: at.str(), at, is_variable: true }
        }));
    }
    found
}

/// Whether one of the words of a name, in any of the usual spellings, is among `any`, which are in lower case.
pub fn has_word(name: &str, any: &[&str]) -> bool {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(c.to_ascii_lowercase());
        previous = c;
    }
    spaced.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| any.contains(&word))
}

/// Each mount of a volume.
pub fn mounts(pod: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    containers(pod).flat_map(|(_, container)| container.get("volumeMounts").items())
}

/// Where the pod fixes an ID that OpenShift wants to assign, with the field's name.
pub fn fixed_ids(deployment: Deployment<'_>) -> impl Iterator<Item = (&'static str, Node<'_>)> {
    let contexts = std::iter::once(deployment.pod()).chain(deployment.containers());
    contexts
        .flat_map(|holder| ["runAsUser", "fsGroup"].map(|key| (key, holder.get("securityContext").get(key))))
        .filter(|(_, id)| id.is_set())
}
