//! The Secret that OLM issues, and Secrets that are shipped empty.

use super::Operator;
use super::settings::has_word;
use crate::finding::Findings;
use crate::finding::fix::Fix;
use crate::finding::rule::Rule;
use crate::k8s::{Object, pod};
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Rendered};
use crate::olm::serving::{TLS_KEYS, ca_key, secret_name};
use crate::rules::kube::each_olm::on_rendered;

rules! {
    KEY_MISSING: "needs-certificate-key-missing", Default, Error,
        "A pod needs a key that the Secret with OLM's certificate does not have.",
        "The kubelet cannot mount the volume, so the pod never starts. The Secret has `tls.crt`, `tls.key` and the CA, \
         which is `olmCAKey` on OLM v0 and `ca.crt` on OLM v1.",
        "name one of those keys; the item's `path` gives the file any name";
    WIPED: "needs-secret-wiped", Default, Warning,
        "The bundle ships an empty Secret for someone to fill.",
        "Each upgrade replaces it with the empty one, and a release that drops it deletes it. A serving certificate is \
         simply issued again and is not reported, but a CA, a key or a password is lost.",
        "leave it out before its first release, and have the operator or the user create it; if a pod needs it, \
         `allow` `reference-secret-missing`. Once it is released, no upgrade keeps its data: drop it, and tell users to \
         save the data first", V0, Upgrade, Depends;
}

pub const ALL: &[&Rule] = RULES;

/// Whether a controller of the cluster puts the data in.
pub fn is_filled_by_cluster(object: Object<'_>) -> bool {
    object.get("type").str() == "kubernetes.io/service-account-token"
        || object.labels().entries().chain(object.annotations().entries()).any(|(key, _)| key.contains("inject"))
}

pub(super) fn is_left_to_fill(secret: Object<'_>) -> bool {
    let mut values = ["data", "stringData"].into_iter().flat_map(|field| secret.get(field).entries());
    secret.group().is_empty() && values.all(|(_, value)| value.is_empty()) && !is_filled_by_cluster(secret)
}

pub(super) fn is_for_a_certificate(secret: Object<'_>) -> bool {
    has_word(secret.name(), &["cert", "certs", "certificate", "tls", "webhook"])
}

pub(super) fn check(operator: &Operator<'_>, findings: &mut Findings) {
    if !operator.csv.webhooks().is_empty() || !operator.csv.owned_api_services().is_empty() {
        let is_for_both = operator.context.options.uses(Olm::V1);
        on_rendered(operator.context, findings, |rendered, findings| check_keys(rendered, is_for_both, findings));
    }
    for secret in operator.bundle.of_kind("Secret").filter(|&secret| is_left_to_fill(secret)) {
        if !is_for_a_certificate(secret) || has_word(secret.name(), &["ca", "root"]) {
            findings.add(
                &WIPED,
                secret,
                format!("{secret} is shipped empty, so each upgrade wipes what was put in it"),
            );
        }
    }
}

fn check_keys(rendered: &Rendered, is_for_both: bool, findings: &mut Findings) {
    let (olm, deployments) = (rendered.olm(), rendered.objects.iter().filter_map(Created::as_deployment));
    let serves = |name| rendered.csv().is_some_and(|csv| csv.served_by(olm, name).next().is_some());
    let issued: Vec<String> =
        deployments.clone().filter(|it| serves(it.name())).map(|it| secret_name(olm, it.name())).collect();
    for deployment in deployments {
        let references = pod::references(deployment.pod());
        let of_olms = references
            .iter()
            .filter(|it| it.kind == "Secret" && it.is_needed() && issued.iter().any(|name| name == it.name.str()));
        for (secret, key) in of_olms.flat_map(|it| it.keys().map(move |key| (it.name.str(), key))) {
            if TLS_KEYS.contains(&key.str()) || key.str() == ca_key(olm) {
                continue;
            }
            let message = format!(
                "Deployment `{}` needs the key `{}`, which OLM's Secret `{secret}` lacks",
                deployment.name(),
                key.str()
            );
            // No one key gives the CA on both OLMs.
            let is_the_ca = olm == Olm::V0 && !is_for_both && key.str() == ca_key(Olm::V1);
            let fix = is_the_ca
                .then(|| Fix::safe(format!("read the CA from the key `{}`", ca_key(olm))).set(key, ca_key(olm)));
            findings.add(&KEY_MISSING, key, message).fix(fix).help(format!(
                "name `tls.crt`, `tls.key` or, for the CA, `{}`; the item's `path` gives the file any name",
                ca_key(olm)
            ));
        }
    }
}
