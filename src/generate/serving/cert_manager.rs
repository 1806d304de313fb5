//! cert-manager's objects, which a bundle cannot hold.

use super::certificates::{CERT_MANAGER, covers, serves_mutual_tls, volume_entry};
use super::endpoints::{Endpoint, Serving};
use super::signs;
use crate::finding::fate::Fate;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::k8s::labels;
use crate::rules::generation::losses::{DROPPED, UNSUPPORTED};
use crate::rules::needs::settings::{has_word, settings};

pub fn settle<'a>(run: &mut Run<'a>, serving: &Serving<'a>) {
    let endpoints: Vec<&Endpoint<'_>> = serving.endpoints.iter().collect();
    let mut any_replaced = false;
    for certificate in run.open(CERT_MANAGER, "Certificate").into_iter().filter(|item| !item.at("spec.isCA").is_true())
    {
        let secret = certificate.at("spec.secretName").str();
        let is_replaced = covers(certificate, &endpoints)
            || serving.replaced_secrets.contains(secret)
            || is_for_a_reader_of_olms(run, certificate, serving);
        let uses_it = |deployment: &Item<'_>| {
            let pod = deployment.as_deployment().pod();
            serving.still_needs(*deployment, secret)
                || (!is_replaced && settings(pod).iter().any(|setting| setting.value == secret))
        };
        if let Some(user) = run.deployments().into_iter().find(uses_it) {
            let message = format!(
                "{} cannot go into a bundle, and {} uses its Secret `{secret}`",
                certificate.object, user.object
            );
            let remedies = remedies(run, certificate, user, serving);
            run.stop(&UNSUPPORTED, certificate.object, message, remedies);
            run.block(certificate);
        } else if is_replaced {
            any_replaced = true;
            run.settle(certificate, Fate::Replaced, "OLM issues the serving certificate");
        }
    }
    let rest: Vec<_> =
        ["Certificate", "Issuer", "ClusterIssuer"].into_iter().flat_map(|kind| run.open(CERT_MANAGER, kind)).collect();
    for item in rest {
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

/// Whether it is for a Service of a Deployment whose volumes a patch has pointed at OLM's Secret.
fn is_for_a_reader_of_olms(run: &Run<'_>, certificate: Item<'_>, serving: &Serving<'_>) -> bool {
    let hosts: Vec<&str> =
        certificate.at("spec.dnsNames").strings().filter_map(|name| name.split('.').next()).collect();
    let services = run.kept("", "Service");
    run.deployments().into_iter().map(Item::as_deployment).any(|deployment| {
        let mut named = services.iter().filter(|service| hosts.contains(&service.name()));
        named.any(|service| labels::contains_all(deployment.pod_labels(), service.at("spec.selector")))
            && signs::secret_volumes(deployment).iter().any(|it| serving.issuer_of(it.secret.str()).is_some())
    })
}

fn remedies<'a>(run: &Run<'a>, certificate: Item<'a>, user: Item<'a>, serving: &Serving<'a>) -> Vec<Remedy> {
    let secret = certificate.at("spec.secretName").str();
    let of_secret = |deployment: Item<'a>| {
        signs::secret_volumes(deployment.as_deployment()).into_iter().filter(|volume| volume.secret.str() == secret)
    };
    let shares_it = |other: &Item<'a>| serving.serves(*other) && of_secret(*other).next().is_some();
    let issuer = std::iter::once(user).chain(run.deployments()).find(shares_it);
    let volumes: Vec<_> = of_secret(user).filter(|volume| !serving.replaces(user, volume.name)).collect();
    let takes_pem = !volumes.is_empty() && !volumes.iter().any(|volume| volume.holds_keystore());
    let Some(issuer) = issuer.filter(|_| takes_pem && !serves_mutual_tls(run, secret)) else {
        let reason = "OLM issues only serving certificates, for webhooks and APIServices";
        return vec![
            Remedy::exclude(certificate.object, reason).loses(&format!("nothing creates the Secret {secret}")),
        ];
    };
    // Clients of any other port would find that OLM's certificate lacks the name that they ask for.
    let is_known = covers(certificate, &serving.endpoints_of(issuer))
        || serving.waiting.iter().any(|waiting| waiting.index == issuer.index)
        || serving.replaced_secrets.contains(secret)
        || volumes.iter().flat_map(|volume| volume.names()).any(|name| has_word(name, &["metrics", "webhook"]));
    let entry = |volume| match is_known {
        true => volume_entry(volume, issuer).proven(),
        false => volume_entry(volume, issuer).marked(&format!(
            "clients that expect the names or the issuer of {} refuse OLM's certificate",
            certificate.object
        )),
    };
    volumes.into_iter().map(entry).collect()
}
