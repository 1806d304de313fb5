//! What pods refer to, checked again once objects have been left out.

use serde_json::{Value, json};

use super::pods::is_below;
use super::remedy::{Cost, Remedy};
use super::run::{Item, Run};
use super::serving::{Serving, authority_entry};
use super::{edit, hooks, workloads};
use crate::k8s::pod::{self, PodReference};
use crate::rules::generation::losses::REFERENCE_DROPPED;
use crate::rules::needs::settings::{Setting, settings};
use crate::yaml::Node;

/// Stops where a pod needs something whose source is in the input and not in the bundle. What the input never
/// had is the operator's own business, and the validator warns of it.
pub fn check<'a>(run: &mut Run<'a>, serving: &Serving<'a>) {
    for deployment in run.deployments() {
        let mut missing = pod::references(deployment.as_deployment().pod());
        missing.retain(|reference| {
            reference.is_needed()
                && !reference.volume.is_some_and(|(_, volume)| serving.replaces(deployment, volume))
                && run.kept("", reference.kind).iter().all(|kept| kept.name() != reference.name.str())
        });
        let mut is_first = true;
        for reference in &missing {
            let needs = format!("{} needs {} `{}`", deployment.object, reference.kind, reference.name.str());
            let source = lost_source(run, reference);
            let Some(maker) = source.or_else(|| likely_maker(run, reference, serving)) else { continue };
            let message = match (source, maker.kind()) {
                (None, _) => format!(
                    "{needs}, which nothing in the bundle holds; {}, which is left out, may create Secrets",
                    maker.object
                ),
                (_, "Certificate") => {
                    format!("{needs}, which cert-manager makes from {}, and a bundle has no cert-manager", maker.object)
                }
                (_, "PersistentVolumeClaim") => format!("{needs}, which is left out"),
                _ => format!("{needs}, whose source, {}, is left out", maker.object),
            };
            // A patch replaces a list that has no key, so a second one would undo the first.
            let volume = reference.volume.filter(|_| serving.replaces_work_of(maker));
            let remedies = match volume.and_then(|(_, volume)| authority_entry(deployment, volume, serving)) {
                Some(entry) => vec![entry],
                None if is_first => remedies(deployment, reference, maker, &message),
                None => Vec::new(),
            };
            is_first = false;
            if source.is_some() {
                run.stop_unless_accepted(&REFERENCE_DROPPED, deployment, reference.name, message, remedies);
            } else {
                run.stop_if_strict(&REFERENCE_DROPPED, deployment, reference.name, message, remedies);
            }
        }
        if is_first {
            check_certificate_flags(run, deployment, serving);
        }
    }
}

fn lost_source<'a>(run: &Run<'a>, reference: &PodReference<'_>) -> Option<Item<'a>> {
    let name = reference.name.str();
    let makes_it = |item: &Item<'_>| match item.is("cert-manager.io", "Certificate") {
        true => reference.kind == "Secret" && item.at("spec.secretName").str() == name,
        false => item.is("", reference.kind) && item.name() == name,
    };
    // Charts often have a Job that creates the Secret, and is told its name.
    let is_told =
        |job: &Item<'_>| reference.kind == "Secret" && job.kind() == "Job" && workloads::is_told_of(*job, name);
    let items = || run.items.iter().copied();
    items().find(makes_it).or_else(|| items().find(is_told))
}

/// A workload that may create Secrets: one that is left out and was told this one's name, or else a Job that runs at
/// the install, unless OLM has taken over its work.
fn likely_maker<'a>(run: &Run<'a>, reference: &PodReference<'_>, serving: &Serving<'_>) -> Option<Item<'a>> {
    if reference.kind != "Secret" || serving.issuer_of(reference.name.str()).is_some() {
        return None;
    }
    let items = || run.items.iter().copied();
    let told = items().filter(|item| run.is_dropped(*item) && workloads::is_told_of(*item, reference.name.str()));
    let jobs = items().filter(|it| it.kind() == "Job" && hooks::runs_at_install(*it) && !serving.replaces_work_of(*it));
    told.chain(jobs).find(|item| workloads::allow(&workloads::rules(run, *item), "create", "", "secrets"))
}

/// What lets the pod start. It finds things by name, so it holds when upstream reorders a list.
fn remedies(deployment: Item<'_>, reference: &PodReference<'_>, source: Item<'_>, why: &str) -> Vec<Remedy> {
    let pod = deployment.as_deployment().pod();
    let patch =
        |pod: Value| Remedy::patch(deployment.object, json!({"spec": {"template": {"spec": pod}}})).because(why);
    let lacks = format!("{} runs without {} {}", deployment.object, reference.kind, reference.name.str());
    match reference.volume {
        Some((_, volume)) if source.kind() == "Certificate" => {
            let mut changes = json!({"volumes": [{"name": volume, "$patch": "delete"}]});
            let of_volume = |mount: &Node<'_>| mount.get("name").str() == volume;
            for key in ["initContainers", "containers"] {
                let unmount = |container: Node<'_>| {
                    let mounts = container.get("volumeMounts").items().filter(of_volume);
                    let gone: Vec<Value> = mounts
                        .map(|mount| json!({"mountPath": mount.get("mountPath").str(), "$patch": "delete"}))
                        .collect();
                    (!gone.is_empty()).then(|| json!({"name": container.get("name").str(), "volumeMounts": gone}))
                };
                edit::set_list(&mut changes, &[], key, pod.get(key).items().filter_map(unmount).collect());
            }
            let reads_it = |setting: &Setting<'_>| {
                let mut mounts = setting.container.get("volumeMounts").items().filter(of_volume);
                setting.name.starts_with('-')
                    && mounts.any(|mount| is_below(setting.value, mount.get("mountPath").str()))
            };
            let flags = settings(pod)
                .into_iter()
                .filter(reads_it)
                .map(|flag| without_flag(deployment, flag).costing(Cost::Loss));
            std::iter::once(patch(changes).loses(&lacks)).chain(flags).collect()
        }
        Some((_, volume)) if reference.kind == "PersistentVolumeClaim" => {
            let scratch = json!({"volumes": [{"name": volume, "persistentVolumeClaim": null, "emptyDir": {}}]});
            vec![patch(scratch).loses(&format!("{} loses the data in `{volume}` with each pod", deployment.object))]
        }
        _ => vec![patch(made_optional(pod, &reference.pointer)).loses(&lacks)],
    }
}

/// The part of a strategic merge patch that sets `optional` in the map at a pointer into the pod.
fn made_optional(pod: Node<'_>, pointer: &str) -> Value {
    let mut whole = pod.to_json();
    if let Some(holder) = whole.pointer_mut(pointer) {
        edit::set(holder, &[], "optional", true);
    }
    let at = |steps: &[&str]| whole.pointer(&format!("/{}", steps.join("/"))).cloned().unwrap_or_default();
    match pointer.split('/').collect::<Vec<_>>()[..] {
        [_, "volumes", index, ..] => json!({"volumes": [at(&["volumes", index])]}),
        [_, list, index, "env", place, ..] => {
            json!({list: [{"name": at(&[list, index, "name"]), "env": [at(&[list, index, "env", place])]}]})
        }
        [_, list, index, ..] => {
            json!({list: [{"name": at(&[list, index, "name"]), "envFrom": at(&[list, index, "envFrom"])}]})
        }
        _ => Value::Null,
    }
}

fn without_flag(deployment: Item<'_>, flag: Setting<'_>) -> Remedy {
    Remedy::setting(deployment, flag, ("remove", json!([flag.name])))
}

/// kubebuilder's manifests for OLM remove the metrics certificate's volume and keep the flag that reads it.
fn check_certificate_flags(run: &mut Run<'_>, deployment: Item<'_>, serving: &Serving<'_>) {
    for flag in settings(deployment.as_deployment().pod()).into_iter().filter(|it| it.at.str().contains('=')) {
        let mounted = flag.container.get("volumeMounts").items().map(|mount| mount.get("mountPath").str());
        let added = serving.volumes_of(deployment).filter_map(|volume| volume.entry.path.as_deref());
        let is_mounted = mounted.chain(added).any(|folder| is_below(flag.value, folder));
        if !flag.is_variable
            && flag.name.contains("cert")
            && flag.value.starts_with("/tmp/k8s-metrics-server/")
            && !is_mounted
        {
            let message =
                format!("{} reads a certificate from {}, where nothing is mounted", deployment.object, flag.value);
            let remedy =
                without_flag(deployment, flag).because("Without it, the metrics server signs its own certificate.");
            run.stop_unless_accepted(&REFERENCE_DROPPED, deployment, flag.at, message, vec![remedy.proven()]);
        }
    }
}
