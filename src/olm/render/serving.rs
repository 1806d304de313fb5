//! The Service and the certificate of each deployment that the API server calls.
//!
//! Sources: operator-lifecycle-manager v0.46, `pkg/controller/install/certresources.go`; operator-controller v1.10,
//! `internal/operator-controller/rukpak/render/certproviders/certmanager.go`.

use std::collections::BTreeSet;

use super::permissions::{CLUSTER_ROLE, CLUSTER_ROLE_BINDING, ROLE, ROLE_BINDING, binding, rule, subject};
use super::{Created, Lifetime, Origin, Renderer};
use crate::k8s::Deployment;
use crate::olm::Csv;
use crate::olm::platform::Olm;
use crate::olm::serving::{self, AUTH_DELEGATOR, AUTHENTICATION_READER, TLS_KEYS, secret_name, service_name};
use crate::yaml::{Part, part};

fn serving_deployments(csv: Csv<'_>, olm: Olm) -> impl Iterator<Item = Deployment<'_>> {
    let mut seen = BTreeSet::new();
    csv.deployments().filter(move |it| csv.served_by(olm, it.name()).next().is_some() && seen.insert(it.name()))
}

pub(super) fn services(csv: Csv<'_>, out: &mut Renderer<'_>) {
    for deployment in serving_deployments(csv, out.olm()) {
        let mut seen = BTreeSet::new();
        let mut ports = Vec::new();
        for definition in csv.served_by(out.olm(), deployment.name()) {
            let (number, written) = (serving::port(definition), definition.get("targetPort"));
            // An API service has no such field.
            let names_target = !definition.get("group").exists() && written.is_set();
            let target = if names_target { written.to_json() } else { number.into() };
            if seen.insert((number, target.to_string())) {
                let at = if names_target { written } else { definition.get("containerPort") };
                let port = part! {
                    "name": Part::from(number.to_string()).at(at),
                    "port": Part::from(number).at(at),
                    "targetPort": if names_target { written.into() } else { Part::from(number).at(at) },
                };
                ports.push((number, port.at(definition)));
            }
        }
        if out.olm() == Olm::V1 {
            ports.sort_by_key(|(number, _)| *number);
        }
        let ports = Part::list(ports.into_iter().map(|(_, port)| port));
        let body = part! {"spec": part! {"ports": ports, "selector": deployment.spec().at("selector.matchLabels")}};
        let name = service_name(out.olm(), deployment.name());
        out.add(out.make(Origin::Serving, ("v1", "Service"), name.into(), body, deployment.0.get("name")));
    }
}

/// OLM v0 issues the certificate itself. The account may read it, and may have the API server check its callers.
pub(super) fn secrets(csv: Csv<'_>, out: &mut Renderer<'_>) {
    for deployment in serving_deployments(csv, Olm::V0) {
        let (service, secret) = (service_name(Olm::V0, deployment.name()), secret_name(Olm::V0, deployment.name()));
        let at = deployment.0.get("name");
        let account = Some(deployment.pod().get("serviceAccountName").str()).filter(|name| !name.is_empty());
        let namespace = out.namespace();
        let bind =
            |kind, role: &str| binding(kind, role.to_owned(), [subject(account.unwrap_or("default"), namespace)]);
        let keys = TLS_KEYS.into_iter().chain([serving::ca_key(Olm::V0)]).map(|key| (key, Part::from("")));
        let component = "Operator Framework / operator-lifecycle-manager";
        let metadata = part! {"annotations": part! {"openshift.io/owning-component": component}};
        let objects = [
            (
                ("v1", "Secret"),
                secret.clone(),
                part! {"metadata": metadata, "type": "kubernetes.io/tls", "data": Part::map(keys)},
            ),
            (ROLE, secret.clone(), part! {"rules": [rule("", "secrets", &["get"], Some(secret.clone()))]}),
            (ROLE_BINDING, secret.clone(), bind(ROLE, &secret)),
            (CLUSTER_ROLE_BINDING, format!("{service}-{AUTH_DELEGATOR}"), bind(CLUSTER_ROLE, AUTH_DELEGATOR)),
        ];
        let index = csv.deployments().position(|it| it.name() == deployment.name()).unwrap_or_default();
        let pointer = super::deployments::pointer(index);
        for (kind, name, body) in objects {
            out.add(Created { pointer: pointer.clone(), ..out.make(Origin::Serving, kind, name.into(), body, at) });
        }
        let name = format!("{service}-auth-reader");
        let reader = out.make(Origin::Serving, ROLE_BINDING, name.into(), bind(ROLE, AUTHENTICATION_READER), at);
        let elsewhere = (namespace != "kube-system").then(|| "kube-system".to_owned());
        out.add(Created { elsewhere, pointer, lifetime: Lifetime::Lasting, ..reader });
    }
}

/// OLM v1 asks cert-manager for the certificate.
pub(super) fn certificates(csv: Csv<'_>, out: &mut Renderer<'_>) {
    for deployment in serving_deployments(csv, Olm::V1) {
        let name = secret_name(Olm::V1, deployment.name());
        let issuer = serving::with_suffix(&name, "selfsigned-issuer");
        let at = deployment.0.get("name");
        let host = format!("{}.{}", service_name(Olm::V1, deployment.name()), out.namespace());
        let certificate = part! {
            "commonName": Part::from(host.clone()).at(at),
            "dnsNames": [host.clone(), format!("{host}.svc"), format!("{host}.svc.cluster.local")],
            "duration": "17520h0m0s",
            "renewBefore": "24h0m0s",
            "issuerRef": part! {"name": issuer.clone()},
            "secretName": name.clone(),
            "usages": ["server auth"],
        };
        let self_signed = part! {"selfSigned": Part::map::<&str>([])};
        for (kind, name, spec) in [("Issuer", issuer, self_signed), ("Certificate", name, certificate)] {
            out.add(out.make(Origin::Serving, ("cert-manager.io/v1", kind), name.into(), part! {"spec": spec}, at));
        }
    }
}
