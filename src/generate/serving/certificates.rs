//! OLM's serving certificate in the place of upstream's.

use serde_json::json;

use super::endpoints::{Endpoint, Serving};
use super::olm_volume::OlmVolume;
use super::signs::{self, SecretVolume, names_a_file};
use crate::config::adapt::{Certificate, CertificatePart};
use crate::generate::named;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::rules::needs::settings::Setting;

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
