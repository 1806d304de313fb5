//! OLM's serving certificate in the place of upstream's.

use std::path::Path;

use serde_json::{Map, json};

use super::endpoints::{Endpoint, Serving, exclusions};
use super::host_names::{check_host_names, host_names};
use super::olm_volume::{API_DIR, OlmVolume, USUAL_FILES, WEBHOOK_DIR, key_of};
use super::signs::{self, Reads, SecretVolume};
use crate::config::adapt::{Certificate, CertificatePart};
use crate::generate::pods;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::generate::{named, workloads};
use crate::rules::generation::certificates::{CERTIFICATE_UNSURE, SELF_MADE};
use crate::rules::generation::serving::CERTIFICATE_PATH;
use crate::rules::needs::settings::{Setting, has_word, settings};
use crate::yaml::Node;

pub const CERT_MANAGER: &str = "cert-manager.io";

/// Finds what each entry of `certificates` names. One for a Deployment that serves nothing stays unused.
pub fn resolve_entries<'a>(run: &mut Run<'a>, serving: &mut Serving<'a>) {
    let places = run.request.config.entries("certificates");
    for (index, (entry, place)) in run.settings.certificates.iter().zip(places).enumerate() {
        match resolve(run, entry) {
            Ok((_, issuer)) if !serving.serves(issuer) => continue,
            Ok((deployment, _)) => serving.volumes.push(OlmVolume { deployment, entry }),
            Err(why) => named::fail(&mut run.findings, "certificates", place, &why),
        }
        run.mark_used("certificates", index);
    }
    for deployment in run.deployments() {
        let mut volumes = signs::secret_volumes(deployment.as_deployment());
        volumes.retain(|volume| serving.replaces(deployment, volume.name));
        serving.replaced_secrets.extend(volumes.iter().map(|volume| volume.secret.str()));
    }
}

/// The Deployment that gets the certificate, and the one that it is issued for.
fn resolve<'a>(run: &Run<'a>, entry: &Certificate) -> Result<(Item<'a>, Item<'a>), String> {
    let deployments = run.deployments();
    let find = |name: &String| {
        let missing = || named::missing(&format!("Deployment `{name}`"), deployments.iter().map(|item| item.name()));
        deployments.iter().copied().find(|item| item.name() == name).ok_or_else(missing)
    };
    let deployment = find(&entry.deployment)?;
    let volumes = || deployment.as_deployment().pod().get("volumes").items().map(|volume| volume.get("name").str());
    match (&entry.volume, &entry.path) {
        (Some(volume), None) if volumes().all(|name| name != volume) => {
            Err(named::missing(&format!("volume `{volume}`"), volumes()))
        }
        (None, Some(path)) if !path.starts_with('/') => Err(format!("`{path}` is not an absolute path")),
        (None, Some(path)) if signs::is_olm_path(path) => Err(format!("OLM mounts its own volume at {path}")),
        (Some(_), Some(_)) | (None, None) => Err("it needs exactly one of `volume` and `path`".to_owned()),
        _ => Ok((deployment, find(entry.from.as_ref().unwrap_or(&entry.deployment))?)),
    }
}

/// The entry that gives a volume the certificate which OLM issues for `issuer`.
pub fn volume_entry(volume: SecretVolume<'_>, issuer: Item<'_>) -> Remedy {
    let (deployment, files) = (volume.deployment.name(), volume.other_files());
    let fields = vec![
        ("deployment", deployment.into()),
        ("volume", volume.name.into()),
        ("from", (issuer.name() != deployment).then(|| issuer.name()).into()),
        ("files", json!((!files.is_empty()).then_some(files))),
    ];
    Remedy::item("certificates", fields)
        .because(&format!("OLM's certificate takes the place of the Secret {}.", volume.secret.str()))
}

/// The entry for a volume of a serving Deployment from which it reads only the authority of its own certificate.
pub fn authority_entry(deployment: Item<'_>, volume: &str, serving: &Serving<'_>) -> Option<Remedy> {
    let volume = signs::secret_volumes(deployment.as_deployment()).into_iter().find(|it| it.name == volume)?;
    let readers = volume.readers();
    let reads_the_ca = |it: &Setting<'_>| names_a_file(*it) && signs::part(it.name) == CertificatePart::Ca;
    let is_authority = !readers.is_empty() && readers.iter().all(reads_the_ca) && volume.mutual_tls().is_none();
    (is_authority && serving.serves(deployment)).then(|| {
        volume_entry(volume, deployment)
            .because(&format!("OLM's authority takes the place of the Secret {}.", volume.secret.str()))
    })
}

/// Whether a Certificate is for the Service of one of `endpoints`.
pub fn covers(certificate: Item<'_>, endpoints: &[&Endpoint<'_>]) -> bool {
    let mut hosts = certificate.at("spec.dnsNames").strings().filter_map(|name| name.split('.').next());
    certificate.is(CERT_MANAGER, "Certificate")
        && hosts.any(|host| endpoints.iter().any(|endpoint| endpoint.backend.service.name() == host))
}

/// Whether the manifests show that a Secret identifies clients too, which OLM's certificate cannot.
pub fn serves_mutual_tls(run: &Run<'_>, secret: &str) -> bool {
    let is_for_clients = |item: &Item<'_>| {
        item.at("spec.secretName").str() == secret
            && item.at("spec.usages").strings().any(|usage| usage == "client auth")
    };
    let mut volumes = run.deployments().into_iter().flat_map(|item| signs::secret_volumes(item.as_deployment()));
    run.items.iter().any(is_for_clients) || volumes.any(|it| it.secret.str() == secret && it.mutual_tls().is_some())
}

pub fn check_path<'a>(run: &mut Run<'a>, deployment: Item<'a>, serving: &Serving<'a>) {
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
        Reads::FromOlm => {
            check_file_names(run, deployment);
            return check_host_names(run, deployment, &endpoints);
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

fn report_self_made(run: &mut Run<'_>, deployment: Item<'_>, at: Node<'_>, sign: &str) {
    let message = format!("{sign}, {} makes its own serving certificate, which OLM does not trust", deployment.object);
    let remedy = Remedy::accept(&SELF_MADE, deployment.object, "it makes its own certificate")
        .loses(&format!("calls to the webhooks and APIServices of {} fail on an unknown authority", deployment.object));
    run.stop_if_strict(&SELF_MADE, deployment, at, message, vec![remedy]);
}

fn names_a_file(setting: Setting<'_>) -> bool {
    !setting.says(&["dir", "directory", "folder"])
        && (setting.says(&["file"]) || Path::new(setting.value).extension().is_some())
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
fn check_file_names(run: &mut Run<'_>, deployment: Item<'_>) {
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
        run.stop_if_strict(&CERTIFICATE_PATH, deployment, first.at, message, by_flags(deployment, &flags, WEBHOOK_DIR));
    }
}
