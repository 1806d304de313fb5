//! Webhooks and APIServices.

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
        "carry it with a wider reach, by a recipe under `adapt` or by `accept`, or `exclude` it";
    CERTIFICATE_PATH: "generate-certificate-path", Generate, Error,
        "A Deployment that serves a webhook or an APIService reads its certificate from a path other than OLM's.",
        "The API server trusts only the certificate that OLM makes, so every call would fail.",
        "give it OLM's certificate under `certificates`, or point it at OLM's path under `flags`";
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
    CONVERSION_SERVICE: "generate-conversion-service", Generate, Note,
        "A CRD's conversion still names upstream's Service.",
        "An upgrade writes the CRD as the bundle has it, and OLM then puts in its own Service and CA. For the seconds \
         between, reads of another version fail.",
        "nothing needs doing";
}
