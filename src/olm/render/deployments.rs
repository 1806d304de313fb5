//! The Deployments that OLM makes of a CSV's install strategy.
//!
//! Sources: operator-lifecycle-manager v0.46, `pkg/controller/install/deployment.go` and `certresources.go`;
//! operator-controller v1.10, `internal/operator-controller/rukpak/render/registryv1/generators/generators.go`.

use super::{Created, Origin, Renderer};
use crate::k8s::Deployment;
use crate::k8s::decode::{DEPLOYMENT_SPEC, decoded, in_any_case};
use crate::olm::Csv;
use crate::olm::platform::Olm;
use crate::olm::serving::{self, API_SERVICE_MOUNT, CertificateMount, MOUNTS, TLS_KEYS, WEBHOOK_MOUNT};
use crate::yaml::{Node, Part, part};

/// The pod annotation with the namespaces to watch, joined by commas. It is empty for all.
pub const TARGET_NAMESPACES: &str = "olm.targetNamespaces";

pub(super) fn deployments(csv: Csv<'_>, out: &mut Renderer<'_>) {
    for (index, entry) in csv.deployments().enumerate().filter(|(_, entry)| entry.0.is_map()) {
        let mut spec = decoded(&DEPLOYMENT_SPEC, in_any_case(entry.0, "spec"));
        spec.set("revisionHistoryLimit", 1);
        annotate(spec.path("template.metadata.annotations"), csv, entry, out);
        let pod = spec.path("template.spec");
        if csv.served_by(out.olm(), entry.name()).next().is_some() {
            let secret = serving::secret_name(out.olm(), entry.name());
            match out.olm() {
                Olm::V0 => mount_as_v0(pod, entry, &secret),
                Olm::V1 => mount_as_v1(pod, entry, &secret),
            }
        }
        if out.olm() == Olm::V0 {
            let variable = part! {"name": "OPERATOR_CONDITION_NAME", "value": csv.name()};
            containers(pod).for_each(|container| replace_or_add(container.key("env"), variable.clone()));
        }
        let name = in_any_case(entry.0, "name");
        let body = part! {"metadata": part! {"labels": in_any_case(entry.0, "label")}, "spec": spec};
        let made = out.make(Origin::Deployment, ("apps/v1", "Deployment"), name.into(), body, name);
        out.add(Created { pointer: pointer(index), ..made });
    }
}

pub(super) fn pointer(index: usize) -> String {
    format!("/spec/install/spec/deployments/{index}")
}

/// Pods get the CSV's annotations. Where the template has one too, the CSV's wins on OLM v0, and loses on OLM v1.
fn annotate<'a>(annotations: &mut Part<'a>, csv: Csv<'a>, entry: Deployment<'a>, out: &Renderer<'a>) {
    let own = entry.spec().at("template.metadata.annotations");
    let is_replaced = |key: &str| out.olm() == Olm::V0 && csv.annotations().get(key).exists();
    annotations.entries().retain(|(key, _)| !is_replaced(key));
    let copied = csv.annotations().entries().filter(|(key, _)| out.olm() == Olm::V0 || !own.get(key).exists());
    annotations.entries().extend(copied.map(|(key, value)| (key.into(), value.into())));
    annotations.set(TARGET_NAMESPACES, out.placement.watched().join(","));
    if out.olm() == Olm::V0 {
        annotations.set("olm.operatorNamespace", out.namespace());
    }
}

/// A mount of the same name is left as it is, even at another path. One at the same path is replaced.
fn mount_as_v0<'a>(pod: &mut Part<'a>, entry: Deployment<'a>, secret: &str) {
    if pod.text_of("serviceAccountName").is_empty() {
        // The server then overwrites the old field `serviceAccount` with this one.
        pod.set("serviceAccountName", Part::from("default").at(entry.account_node()));
        pod.set("serviceAccount", Part::default());
    }
    for wanted in MOUNTS {
        replace_or_add(pod.key("volumes"), volume(wanted, secret));
        for container in containers(pod) {
            let mounts = container.key("volumeMounts").items();
            match mounts.iter_mut().find(|it| it.text_of("name") == wanted.volume || is_at(it, wanted)) {
                Some(known) if known.text_of("name") == wanted.volume => {}
                Some(known) => *known = mount(wanted),
                None => mounts.push(mount(wanted)),
            }
        }
    }
}

/// A volume that is mounted at either path goes, with all its mounts but those of the init containers.
fn mount_as_v1<'a>(pod: &mut Part<'a>, entry: Deployment<'a>, secret: &str) {
    let mounts = entry.pod().get("containers").items().flat_map(|container| container.get("volumeMounts").items());
    let displaced = mounts.filter(|&it| MOUNTS.iter().any(|wanted| is_at(&it.into(), wanted)));
    let removed: Vec<&str> =
        displaced.map(|it: Node<'a>| it.get("name").str()).chain(MOUNTS.map(|it| it.volume)).collect();
    let renew = |list: &mut Part<'a>, make: &dyn Fn(&'static CertificateMount) -> Part<'a>| {
        list.items().retain(|item| !removed.contains(&item.text_of("name")));
        list.items().extend([&WEBHOOK_MOUNT, &API_SERVICE_MOUNT].map(make));
    };
    renew(pod.key("volumes"), &|wanted| volume(wanted, secret));
    containers(pod).for_each(|container| renew(container.key("volumeMounts"), &mount));
}

fn containers<'p, 'a>(pod: &'p mut Part<'a>) -> impl Iterator<Item = &'p mut Part<'a>> {
    pod.key("containers").items().iter_mut()
}

fn is_at(mount: &Part<'_>, wanted: &CertificateMount) -> bool {
    mount.text_of("mountPath") == wanted.folder
}

fn replace_or_add<'a>(list: &mut Part<'a>, item: Part<'a>) {
    let items = list.items();
    match items.iter_mut().find(|known| known.text_of("name") == item.text_of("name")) {
        Some(known) => *known = item,
        None => items.push(item),
    }
}

fn volume<'a>(wanted: &CertificateMount, secret: &str) -> Part<'a> {
    let items = TLS_KEYS.into_iter().zip(wanted.files).map(|(key, file)| part! {"key": key, "path": file});
    part! {"name": wanted.volume, "secret": part! {"secretName": secret.to_owned(), "items": Part::list(items)}}
}

fn mount<'a>(wanted: &CertificateMount) -> Part<'a> {
    part! {"name": wanted.volume, "mountPath": wanted.folder}
}
