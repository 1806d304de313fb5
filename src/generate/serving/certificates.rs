//! OLM's serving certificate in the place of upstream's.

use super::endpoints::{Endpoint, Serving, exclusions};
use crate::finding::fate::Fate;
use crate::generate::pods::{self, is_below};
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::k8s::Deployment;
use crate::rules::generation::losses::{DROPPED, UNSUPPORTED};
use crate::rules::generation::serving::{CERTIFICATE_PATH, CERTIFICATE_UNSURE};
use crate::yaml::Node;

/// Where OLM mounts `tls.crt` and `tls.key`, in every container.
const WEBHOOK_DIR: &str = "/tmp/k8s-webhook-server/serving-certs";
/// Where it mounts the same pair as `apiserver.crt` and `apiserver.key`.
const API_DIR: &str = "/apiserver.local.config/certificates";

const CERT_MANAGER: &str = "cert-manager.io";

fn is_olm_path(path: &str) -> bool {
    is_below(path, WEBHOOK_DIR) || is_below(path, API_DIR)
}

fn mounts(deployment: Deployment<'_>) -> impl Iterator<Item = Node<'_>> {
    deployment.containers().flat_map(|container| container.get("volumeMounts").items())
}

/// Each argument and each variable's value, with its flag or name.
fn settings(deployment: Deployment<'_>) -> Vec<(&str, &str, Node<'_>)> {
    let mut found = Vec::new();
    for container in deployment.containers() {
        let mut flag = "";
        for arg in container.get("command").items().chain(container.get("args").items()) {
            let (name, value) = arg.str().split_once('=').unwrap_or((flag, arg.str()));
            found.push((name, value, arg));
            flag = if arg.str().starts_with('-') && !arg.str().contains('=') { arg.str() } else { "" };
        }
        found.extend(
            container
                .get("env")
                .items()
                .map(|variable| (variable.get("name").str(), variable.get("value").str(), variable.get("value"))),
        );
    }
    found
}

/// The volumes that are mounted at OLM's paths and nowhere else. OLM replaces such a mount and leaves its volume.
pub fn at_olm_paths(deployment: Deployment<'_>) -> Vec<&str> {
    let names = |inside: bool| {
        mounts(deployment)
            .filter(move |mount| is_olm_path(mount.get("mountPath").str()) == inside)
            .map(|mount| mount.get("name").str())
    };
    names(true).filter(|name| names(false).all(|other| other != *name)).collect()
}

/// Where a Deployment reads its serving certificate, as far as its manifest shows.
enum Reads<'a> {
    FromOlm,
    /// The path, and where the manifest says so.
    From(&'a str, Node<'a>),
    Unknown,
}

/// `issued` are the Secrets that are known to hold a certificate for its Service.
fn reads<'a>(deployment: Deployment<'a>, issued: &[&str]) -> Reads<'a> {
    let settings = settings(deployment);
    let secrets: Vec<_> =
        pods::references(deployment.pod()).into_iter().filter(|reference| reference.kind == "Secret").collect();
    let olm_secret = format!("{}-service-cert", deployment.name());
    if mounts(deployment).any(|mount| is_olm_path(mount.get("mountPath").str()))
        || settings.iter().any(|(_, value, _)| value.contains(WEBHOOK_DIR) || value.contains(API_DIR))
        || secrets.iter().any(|secret| secret.volume.is_some() && secret.name.str() == olm_secret)
    {
        return Reads::FromOlm;
    }
    let is_about_serving = |words: &[&str]| {
        let text = words.join(" ").to_lowercase();
        let is_for_something_else =
            ["metrics-", "metrics_", "client", "ca-bundle", "trust", "ssl_cert"].iter().any(|word| text.contains(word));
        ["cert", "tls", "webhook"].iter().any(|word| text.contains(word)) && !is_for_something_else
    };
    let mounted = mounts(deployment).find(|mount| {
        let name = mount.get("name").str();
        let mut sources = secrets
            .iter()
            .filter(|secret| secret.volume.is_some_and(|(_, volume)| volume == name))
            .map(|secret| secret.name.str());
        sources
            .any(|secret| issued.contains(&secret) || is_about_serving(&[name, secret, mount.get("mountPath").str()]))
    });
    let flagged = settings.iter().find(|(name, value, _)| {
        value.starts_with('/') && name.to_lowercase().contains("cert") && is_about_serving(&[name])
    });
    match (mounted.map(|mount| mount.get("mountPath")), flagged) {
        (Some(path), _) => Reads::From(path.str(), path),
        (None, Some((_, path, at))) => Reads::From(path, *at),
        (None, None) => Reads::Unknown,
    }
}

/// Whether generation would stop at the path of this Deployment's certificate.
pub fn reads_elsewhere(deployment: Deployment<'_>) -> bool {
    matches!(reads(deployment, &[]), Reads::From(..))
}

pub(super) fn check_path(run: &mut Run<'_>, deployment: Item<'_>, endpoints: &[&Endpoint<'_>]) {
    let issued: Vec<&str> = run
        .items
        .iter()
        .filter(|item| covers(**item, endpoints))
        .map(|item| item.at("spec.secretName").str())
        .collect();
    match reads(deployment.as_deployment(), &issued) {
        Reads::FromOlm => {}
        Reads::Unknown => {
            let message = format!(
                "nothing shows where {} reads its serving certificate; OLM mounts it at {WEBHOOK_DIR}",
                deployment.object
            );
            run.findings.add(&CERTIFICATE_UNSURE, deployment.object, message);
        }
        Reads::From(path, at) => {
            let message = format!(
                "{} reads its serving certificate from {path}, but OLM's is {WEBHOOK_DIR}/tls.crt, and also {API_DIR}/apiserver.crt",
                deployment.object
            );
            let reason = format!("{} reads its certificate from {path}, not from OLM's path", deployment.name());
            run.stop_unless_accepted(&CERTIFICATE_PATH, deployment, at, message, exclusions(endpoints, &reason));
        }
    }
}

/// Whether a Certificate is for the Service of one of `endpoints`.
fn covers(certificate: Item<'_>, endpoints: &[&Endpoint<'_>]) -> bool {
    let mut hosts = certificate.at("spec.dnsNames").strings().filter_map(|name| name.split('.').next());
    certificate.is(CERT_MANAGER, "Certificate")
        && hosts.any(|host| endpoints.iter().any(|endpoint| endpoint.backend.service.name() == host))
}

pub(super) fn settle_cert_manager(run: &mut Run<'_>, serving: &Serving<'_>) {
    let endpoints: Vec<&Endpoint<'_>> = serving.endpoints.iter().collect();
    let mut any_replaced = false;
    for certificate in run.open(CERT_MANAGER, "Certificate").into_iter().filter(|item| !item.at("spec.isCA").is_true())
    {
        let secret = certificate.at("spec.secretName").str();
        let (mut is_replaced, mut user) = (covers(certificate, &endpoints), None);
        for deployment in run.deployments() {
            for reference in pods::references(deployment.as_deployment().pod())
                .iter()
                .filter(|reference| reference.name.str() == secret)
            {
                match reference.volume.is_some_and(|(_, volume)| serving.replaced_volumes(deployment).contains(&volume))
                {
                    true => is_replaced = true,
                    false => user = Some(deployment),
                }
            }
            if !is_replaced && settings(deployment.as_deployment()).iter().any(|(_, value, _)| *value == secret) {
                user = Some(deployment);
            }
        }
        if let Some(user) = user {
            let message = format!(
                "{} cannot go into a bundle, and {} uses its Secret `{secret}`",
                certificate.object, user.object
            );
            let remedy = Remedy::exclude(
                certificate.object,
                "OLM issues certificates only for webhooks and APIServices, at its own paths",
            );
            run.stop(&UNSUPPORTED, certificate.object, message, vec![remedy]);
            run.block(certificate);
        } else if is_replaced {
            any_replaced = true;
            run.settle(certificate, Fate::Replaced, "OLM issues the serving certificate");
        }
    }
    for item in ["Certificate", "Issuer", "ClusterIssuer"]
        .into_iter()
        .flat_map(|kind| run.open(CERT_MANAGER, kind))
        .collect::<Vec<_>>()
    {
        if any_replaced && (item.kind() != "Certificate" || item.at("spec.isCA").is_true()) {
            run.settle(item, Fate::Replaced, "OLM is its own issuer");
        } else {
            let loss = "OLM does not install cert-manager's kinds, and no pod of the bundle needs it";
            run.findings
                .add(&DROPPED, item.object, format!("{} is left out: {loss}", item.object))
                .help("nothing needs doing, unless the operator reads its Secret through the API");
            run.settle(item, Fate::Dropped, loss);
        }
    }
}
