//! Webhooks, APIServices and their certificates.

use crate::rules::{Check, Group};

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

rules! {
    UNSERVABLE: "generate-webhook-unservable", Generate, Error,
        "OLM cannot serve a webhook or an APIService.",
        "OLM needs one Deployment behind it and a name that it can derive a Service from, and refuses webhooks on its \
         own objects. A webhook that nothing serves blocks every request that it covers.",
        "patch the cause away, or `exclude` the webhook";
    SCOPE_LOST: "generate-webhook-scope-lost", Generate, Error,
        "A webhook has a `namespaceSelector` or `matchConditions`, for which the CSV has no field.",
        "It would be called for requests that upstream spares it, which can block the cluster.",
        "`accept` this rule for the configuration if the wider reach is safe, or `exclude` the webhook";
    CERTIFICATE_PATH: "generate-certificate-path", Generate, Error,
        "A Deployment that serves a webhook or an APIService reads its certificate from a path other than OLM's.",
        "The API server trusts only the certificate that OLM makes, so every call would fail.",
        "patch the operator to read OLM's certificate, or `exclude` what it serves";
    CERTIFICATE_UNSURE: "generate-certificate-unsure", Generate, Warning,
        "A serving Deployment shows no sign of where it reads its certificate, or may manage its own.",
        "OLM gives webhook configurations generated names, so an operator that looks for its own by name, to put \
         in its own CA, does not find them.",
        "check that the operator reads `/tmp/k8s-webhook-server/serving-certs`, and turn off its own rotation with a patch";
    RENAMED: "generate-webhook-renamed", Generate, Note,
        "A webhook gets another name.",
        "OLM needs names of at most 63 characters that differ across validating and mutating webhooks.",
        "nothing needs doing";
    SERVICE_TAKEN: "generate-service-taken", Generate, Warning,
        "A Service has the name that OLM gives to the one that it makes for a Deployment.",
        "OLM applies its own over it, with other ports.",
        "rename the Service with a patch, or `exclude` it if it serves only the webhooks";
    API_UNNAMED: "generate-api-service-unnamed", Generate, Error,
        "The configuration does not say what an APIService serves.",
        "The CSV needs a resource and a kind, which the APIService does not hold, and is not ready until discovery lists them.",
        "add an entry under `apiServices`, or `exclude` the APIService";
    CONVERSION_MODES: "generate-conversion-install-modes", Generate, Error,
        "A CRD has a conversion webhook, and an install mode other than AllNamespaces is supported.",
        "OLM fails such a CSV in every mode.",
        "set `installModes: [AllNamespaces]`";
}
