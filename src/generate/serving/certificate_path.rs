//! Programs that would not find OLM's serving certificate where OLM mounts it, and the entry that mends each.

use std::path::Path;

use serde_json::Map;

use super::certificates::{covers, serves_mutual_tls, volume_entry};
use super::endpoints::{Endpoint, Serving, exclusions};
use super::host_names::{check_host_names, host_names};
use super::olm_volume::{API_DIR, OlmVolume, USUAL_FILES, WEBHOOK_DIR, key_of};
use super::rotation;
use super::signs::{self, Reads, SecretVolume, names_a_file};
use crate::config::adapt::CertificatePart;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::generate::{pods, workloads};
use crate::rules::generation::certificates::{CERTIFICATE_UNSURE, SELF_MADE};
use crate::rules::generation::serving::CERTIFICATE_PATH;
use crate::rules::needs::settings::{Setting, has_word, settings};
use crate::yaml::Node;

pub fn check<'a>(run: &mut Run<'a>, deployment: Item<'a>, serving: &Serving<'a>) {
    let endpoints = serving.endpoints_of(deployment);
    if serving.volumes_of(deployment).any(|volume| !is_for_something_else(volume)) {
        return check_host_names(run, deployment, &endpoints);
    }
    let scratch = signs::scratch_folder(deployment.as_deployment());
    if let Some(path) = scratch.filter(|_| run.settings.strict && workloads::edits_webhooks(run, deployment)) {
        return report_self_made(run, deployment, path, &format!("in the scratch folder {}", path.str()));
    }
    let certificates = run.items.iter().filter(|item| covers(**item, &endpoints));
    let issued: Vec<&str> = certificates.map(|item| item.at("spec.secretName").str()).collect();
    let (path, at, remedies) = match signs::reads(deployment.as_deployment(), &issued) {
        Reads::Volume(volume, path) if volume.holds_keystore() && !serving.replaces(deployment, volume.name) => {
            return report_keystore(run, deployment, path, &endpoints);
        }
        Reads::Flag(flag) if signs::is_keystore(flag.value) => {
            return report_keystore(run, deployment, flag.at, &endpoints);
        }
        Reads::FromOlm => {
            check_file_names(run, deployment, &endpoints);
            return check_host_names(run, deployment, &endpoints);
        }
        Reads::Unknown if must_make_its_own(run, deployment) => {
            let sign = "since it mounts none";
            return report_self_made(run, deployment, deployment.name_node(), sign);
        }
        Reads::Unknown => {
            let message = format!(
                "nothing shows where {} reads its serving certificate; OLM mounts it at {WEBHOOK_DIR}",
                deployment.object
            );
            run.findings.add(&CERTIFICATE_UNSURE, deployment.object, message);
            return;
        }
        Reads::Volume(volume, _) if serving.replaces(deployment, volume.name) => {
            return check_host_names(run, deployment, &endpoints);
        }
        Reads::ItsOwn(flag) => return report_self_made(run, deployment, flag.at, &format!("by `{}`", flag.name)),
        Reads::Volume(volume, path) => (path.str(), path, by_volume(run, deployment, volume, &issued, &endpoints)),
        Reads::Flag(flag) => {
            let folder = Path::new(flag.value).parent().filter(|_| names_a_file(flag)).unwrap_or(Path::new(flag.value));
            // Kubernetes' library for API servers looks in its folder for `apiserver.crt`.
            let olms_folder = if endpoints.iter().all(|it| it.webhook.is_none()) { API_DIR } else { WEBHOOK_DIR };
            let mut flags = settings(deployment.as_deployment().pod());
            flags.retain(|it| Path::new(it.value).starts_with(folder) && is_for_serving(*it));
            (flag.value, flag.at, by_flags(deployment, &flags, olms_folder))
        }
    };
    let message = format!(
        "{} reads its serving certificate from {path}, but OLM's is {WEBHOOK_DIR}/tls.crt, and also {API_DIR}/apiserver.crt",
        deployment.object
    );
    let reason = format!("{} reads its certificate from {path}, not from OLM's path", deployment.name());
    let remedies = if remedies.is_empty() { exclusions(&endpoints, &reason) } else { remedies };
    run.stop_unless_accepted(&CERTIFICATE_PATH, deployment, at, message, remedies);
}

/// Whether an entry is for the metrics port, or holds only the authority, and so says nothing of what webhooks serve with.
fn is_for_something_else(given: &OlmVolume<'_>) -> bool {
    let volumes = signs::secret_volumes(given.deployment.as_deployment());
    let replaced = volumes.into_iter().filter(|volume| given.entry.volume.as_deref() == Some(volume.name));
    let mut names = replaced.flat_map(SecretVolume::names).chain(given.entry.path.as_deref());
    given.entry.files.get(key_of(CertificatePart::Certificate)) == Some(&CertificatePart::Ca)
        || names.any(|name| has_word(name, &["metrics"]))
}

fn report_keystore<'a>(run: &mut Run<'a>, deployment: Item<'a>, at: Node<'a>, endpoints: &[&Endpoint<'_>]) {
    let message = format!(
        "{} reads its serving certificate from a keystore, which an init container would have to make of OLM's PEM files",
        deployment.object
    );
    run.stop_unless_accepted(&CERTIFICATE_PATH, deployment, at, message, without_keystore(deployment, endpoints));
}

fn without_keystore(deployment: Item<'_>, endpoints: &[&Endpoint<'_>]) -> Vec<Remedy> {
    exclusions(endpoints, &format!("{} wants a keystore, and OLM gives none", deployment.name()))
}

/// For a Deployment that mounts no certificate. Manifests with a CSV are written for OLM, and leave that mount to it.
fn must_make_its_own<'a>(run: &Run<'a>, deployment: Item<'a>) -> bool {
    let is_for_olm = run.items.iter().any(|item| item.as_csv().is_some());
    run.settings.strict
        && !is_for_olm
        && rotation::switch(run, deployment).unwrap_or_else(|| workloads::edits_webhooks(run, deployment))
}

fn report_self_made(run: &mut Run<'_>, deployment: Item<'_>, at: Node<'_>, sign: &str) {
    let message = format!("{sign}, {} makes its own serving certificate, which OLM does not trust", deployment.object);
    let remedy = Remedy::accept(&SELF_MADE, deployment.object, "it makes its own certificate")
        .loses(&format!("calls to the webhooks and APIServices of {} fail on an unknown authority", deployment.object));
    run.stop_if_strict(&SELF_MADE, deployment, at, message, vec![remedy]);
}

fn is_for_serving(setting: Setting<'_>) -> bool {
    let is_named = setting.is_variable || setting.name.starts_with('-');
    let is_a_pair = signs::is_about_serving(&[setting.name]) || (setting.says(&["key"]) && !setting.says(&["client"]));
    is_named && is_a_pair && signs::part(setting.name) != CertificatePart::Ca
}

/// Points each flag or variable at OLM's own mount. One that names a folder gets `folder`.
fn by_flags(deployment: Item<'_>, settings: &[Setting<'_>], folder: &str) -> Vec<Remedy> {
    let entry = |same: &[Setting<'_>]| {
        let value = |setting: &Setting<'_>| match (names_a_file(*setting), setting.value.contains('/')) {
            (true, true) => format!("{WEBHOOK_DIR}/{}", key_of(signs::part(setting.name))),
            (true, false) => key_of(signs::part(setting.name)).to_owned(),
            (false, _) => folder.to_owned(),
        };
        let set: Map<_, _> = same.iter().map(|setting| (setting.name.to_owned(), value(setting).into())).collect();
        Remedy::setting(deployment, same[0], ("set", set.into())).because("It serves with OLM's certificate.").proven()
    };
    settings.chunk_by(|a, b| a.container == b.container && a.is_variable == b.is_variable).map(entry).collect()
}

/// Nothing, if no recipe is known.
fn by_volume(
    run: &Run<'_>,
    deployment: Item<'_>,
    volume: SecretVolume<'_>,
    issued: &[&str],
    endpoints: &[&Endpoint<'_>],
) -> Vec<Remedy> {
    let secret = volume.secret.str();
    let is_mutual = serves_mutual_tls(run, secret);
    let mut files = volume.readers();
    files.retain(|setting| is_for_serving(*setting) && names_a_file(*setting));
    if is_mutual && !files.is_empty() {
        return by_flags(deployment, &files, WEBHOOK_DIR);
    } else if volume.mutual_tls().is_some() {
        return Vec::new();
    }
    let is_told = |job: &Item<'_>| job.kind() == "Job" && workloads::is_told_of(*job, secret);
    // The program may serve more than OLM knows of with this certificate, under names that OLM's lacks.
    let has_other_ports = endpoints.iter().any(|endpoint| {
        let mut ports = endpoint.backend.service.at("spec.ports").items();
        ports.any(|port| {
            let is_served = endpoints.iter().any(|it| port.get("port").as_int() == Some(it.backend.ports.service));
            !is_served && !has_word(port.get("name").str(), &["metrics", "http", "health", "healthz", "probe"])
        })
    });
    let is_for_this = !has_other_ports
        || issued.contains(&secret)
        || run.items.iter().any(is_told)
        || volume.names().iter().any(|name| has_word(name, &["webhook", "webhooks", "admission"]));
    let entry = volume_entry(volume, deployment);
    // A pod that starts without the Secret makes it itself, and may insist on finding that one in the folder.
    let is_in_source = issued.contains(&secret)
        || run.items.iter().any(|it| is_told(it) || (it.kind() == "Secret" && it.name() == secret));
    let entry = match is_for_this && !is_mutual {
        true if volume.is_required || is_in_source => entry.proven(),
        true => entry.marked(&format!(
            "{} seems to make the Secret {secret} itself, and may not start with another certificate until that is turned off",
            deployment.object
        )),
        false => entry.marked(&format!(
            "the Secret {secret} may serve mutual TLS too; if {} uses it for more than the API server's calls, that fails",
            deployment.object
        )),
    };
    let cost = entry.cost;
    let hosts = host_names(deployment, endpoints).into_iter().map(|(_, entry)| entry.costing(cost));
    std::iter::once(entry).chain(hosts).collect()
}

/// OLM's folder has only its own two names, whatever upstream's volume there had.
fn check_file_names(run: &mut Run<'_>, deployment: Item<'_>, endpoints: &[&Endpoint<'_>]) {
    let mut flags = settings(deployment.as_deployment().pod());
    flags.retain(|flag| pods::is_below(flag.value, WEBHOOK_DIR) && names_a_file(*flag));
    if pods::mounts(deployment.as_deployment().pod())
        .any(|mount| pods::is_below(mount.get("mountPath").str(), WEBHOOK_DIR))
    {
        flags.extend(signs::file_names(deployment.as_deployment()));
    }
    flags.retain(|flag| {
        is_for_serving(*flag) && USUAL_FILES.iter().all(|(name, _)| !Path::new(flag.value).ends_with(name))
    });
    if let Some(first) = flags.first() {
        let message =
            format!("{} reads `{}`, but OLM's folder has only `tls.crt` and `tls.key`", deployment.object, first.value);
        let remedies = match flags.iter().any(|flag| signs::is_keystore(flag.value)) {
            true => without_keystore(deployment, endpoints),
            false => by_flags(deployment, &flags, WEBHOOK_DIR),
        };
        run.stop_if_strict(&CERTIFICATE_PATH, deployment, first.at, message, remedies);
    }
}
