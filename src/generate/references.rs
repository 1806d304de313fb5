//! What pods refer to, checked again once objects have been left out.

use serde_json::{Value, json};

use super::pods::{self, Reference, containers, is_below};
use super::remedy::Remedy;
use super::run::{Item, Run};
use super::serving::Serving;
use crate::rules::generation::losses::REFERENCE_DROPPED;
use crate::yaml::Node;

/// Stops where a pod needs something whose source is in the input and not in the bundle. What the input never
/// had is the operator's own business, and the validator warns of it.
pub fn check(run: &mut Run<'_>, serving: &Serving<'_>) {
    for deployment in run.deployments() {
        let pod = deployment.as_deployment().pod();
        let removed = serving.replaced_volumes(deployment);
        let lost = pods::references(pod)
            .into_iter()
            .filter(|reference| !reference.volume.is_some_and(|(_, name)| removed.contains(&name)));
        let lost: Vec<_> =
            lost.filter_map(|reference| lost_source(run, &reference).map(|source| (reference, source))).collect();
        for (place, (reference, source)) in lost.iter().enumerate() {
            let needs = format!("{} needs {} `{}`", deployment.object, reference.kind, reference.name.str());
            let (message, operations) = match reference.volume {
                Some(volume) if source.kind() == "Certificate" => (
                    format!(
                        "{needs}, which cert-manager makes from {}, and a bundle has no cert-manager",
                        source.object
                    ),
                    without_volume(pod, volume),
                ),
                Some((index, name)) if reference.kind == "PersistentVolumeClaim" => {
                    let scratch = json!({"name": name, "emptyDir": {}});
                    (
                        format!("{needs}, which is left out"),
                        vec![operation("replace", &format!("/volumes/{index}"), scratch)],
                    )
                }
                _ => (
                    format!("{needs}, whose source, {}, is left out", source.object),
                    vec![operation("add", &format!("{}/optional", reference.pointer), true.into())],
                ),
            };
            // Indexes shift when a patch removes something, so only one is offered at a time.
            let remedies = if place == 0 {
                vec![Remedy::patch(deployment.object, operations, format!("{message}."))]
            } else {
                Vec::new()
            };
            run.stop_unless_accepted(&REFERENCE_DROPPED, deployment, reference.name, message, remedies);
        }
        if lost.is_empty() {
            check_certificate_flags(run, deployment);
        }
    }
}

fn lost_source<'a>(run: &Run<'a>, reference: &Reference<'_>) -> Option<Item<'a>> {
    let name = reference.name.str();
    if !reference.is_required || run.kept("", reference.kind).iter().any(|kept| kept.name() == name) {
        return None;
    }
    let makes_it = |item: &Item<'_>| match item.is("cert-manager.io", "Certificate") {
        true => reference.kind == "Secret" && item.at("spec.secretName").str() == name,
        false => item.is("", reference.kind) && item.name() == name,
    };
    // Charts often have a Job that creates the Secret, and are told its name.
    let is_told_its_name = |job: &Item<'_>| {
        let containers = pods::pod_spec(job.object).into_iter().flat_map(|pod| pod.get("containers").items());
        let mut args = containers.flat_map(|container| container.get("args").strings());
        let mentions =
            |arg: &str| arg.split_once('=').is_some_and(|(flag, value)| flag.contains("secret") && value == name);
        reference.kind == "Secret" && job.kind() == "Job" && args.any(mentions)
    };
    let items = || run.items.iter().copied();
    items().find(makes_it).or_else(|| items().find(is_told_its_name))
}

/// kubebuilder's manifests for OLM remove the metrics certificate's volume and keep the flag that reads it.
fn check_certificate_flags(run: &mut Run<'_>, deployment: Item<'_>) {
    for (pointer, container) in containers(deployment.as_deployment().pod()) {
        let is_mounted = |path: &str| {
            container.get("volumeMounts").items().any(|mount| is_below(path, mount.get("mountPath").str()))
        };
        for (index, arg) in container.get("args").items().enumerate() {
            let Some((flag, path)) = arg.str().split_once('=') else { continue };
            if flag.contains("cert") && path.starts_with("/tmp/k8s-metrics-server/") && !is_mounted(path) {
                let message =
                    format!("{} reads a certificate from {path}, where nothing is mounted", deployment.object);
                let remedy = Remedy::patch(
                    deployment.object,
                    removal(&format!("{pointer}/args/{index}"), "", arg).into(),
                    format!("{message}."),
                );
                run.stop_unless_accepted(&REFERENCE_DROPPED, deployment, arg, message, vec![remedy]);
            }
        }
    }
}

/// Removes a volume, its mounts, and the flags that point into them.
fn without_volume(pod: Node<'_>, (index, name): (usize, &str)) -> Vec<Value> {
    let mut operations =
        Vec::from(removal(&format!("/volumes/{index}"), "/name", pod.get("volumes").item(index).get("name")));
    for (pointer, container) in containers(pod) {
        let mounts = || {
            container.get("volumeMounts").items().enumerate().rev().filter(|(_, mount)| mount.get("name").str() == name)
        };
        for (index, mount) in mounts() {
            operations.extend(removal(&format!("{pointer}/volumeMounts/{index}"), "/name", mount.get("name")));
        }
        for (index, arg) in container.get("args").items().enumerate().rev() {
            let path = arg.str().split_once('=').map_or("", |(_, path)| path);
            if mounts().any(|(_, mount)| is_below(path, mount.get("mountPath").str())) {
                operations.extend(removal(&format!("{pointer}/args/{index}"), "", arg));
            }
        }
    }
    operations
}

/// A removal by index, guarded so that it fails if upstream reorders the list.
fn removal(pointer: &str, guard: &str, expected: Node<'_>) -> [Value; 2] {
    [
        operation("test", &format!("{pointer}{guard}"), expected.to_json()),
        json!({"op": "remove", "path": format!("/spec/template/spec{pointer}")}),
    ]
}

fn operation(op: &str, pointer: &str, value: Value) -> Value {
    json!({"op": op, "path": format!("/spec/template/spec{pointer}"), "value": value})
}
