//! Objects that a bundle cannot carry.

use crate::rules::{Check, Group};

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

rules! {
    UNSUPPORTED: "generate-kind-unsupported", Generate, Error,
        "An object that the operator needs is of a kind that OLM does not install.",
        "OLM runs only Deployments, runs no Helm hooks, and takes a short list of other kinds. olmkit never converts \
         one kind into another.",
        "have the operator create it, and `exclude` it with a reason";
    DROPPED: "generate-object-dropped", Generate, Warning,
        "An object that the operator can run without is left out.",
        "Its protection or convenience is lost. It is kept in the bundle folder's `extras.yaml`, which OLM ignores.",
        "apply it beside the operator; `olmkit subscription` prints it";
    ACCEPTED: "generate-loss-accepted", Generate, Warning,
        "The configuration leaves an object or a webhook out.",
        "The loss is repeated on every run, so that it stays a decision and never becomes an oversight.",
        "check that the reason still holds";
    MARKED: "generate-loss-marked", Generate, Warning,
        "Entries of the configuration are marked with `breaks`.",
        "Each takes away something that the operator needs. The bundle is written for you to try, but not released.",
        "mend each cause and remove its entry; where the loss is meant, remove only the `breaks` line";
    UNREVIEWED: "release-loss-marked", Generate, Error,
        "An entry of the configuration is still marked with `breaks`.",
        "It takes away something that the operator needs, so the release would install and then not work.",
        "mend the cause and remove the entry, after which `olmkit generate` shows the ways forward; if the loss is \
         meant, remove only the `breaks` line";
    HOOKS: "generate-helm-hooks", Generate, Warning,
        "Helm's hook Jobs are left out, as `helmHooks` says.",
        "OLM runs no hooks. The loss is repeated on every run, as a new version of the chart may have more of them.",
        "check that the reason still holds";
    SECRET_WIPED: "generate-secret-wiped", Generate, Error,
        "An empty Secret is there for the operator to keep a certificate authority in. Without `strict`, this is a warning.",
        "Each upgrade replaces it with the empty one, and what the old authority signed is no longer trusted.",
        "`exclude` it if the operator creates it when it is missing";
    ADAPTED: "generate-adapted", Generate, Note,
        "A recipe under `adapt` changed the manifests.",
        "The bundle differs from upstream there, and the message says how.",
        "nothing needs doing";
    SECRET_DATA: "generate-secret-data", Generate, Error,
        "A Secret has data.",
        "Bundles are public, and a chart can render real keys.",
        "`exclude` it, or `accept` this rule for it if its data is no secret";
    FOREIGN_NAMESPACE: "generate-foreign-namespace", Generate, Error,
        "An object is meant for a namespace other than the operator's.",
        "OLM puts every namespaced object in the install namespace, where this one would not do its job.",
        "`exclude` it, or `accept` this rule for it if it works in the install namespace too";
    CRD_V1BETA1: "generate-crd-v1beta1", Generate, Error,
        "A CRD uses `apiextensions.k8s.io/v1beta1`.",
        "Kubernetes removed that API in 1.22.",
        "use upstream's v1 CRDs, or `accept` this rule for a bundle that targets only older clusters";
    REFERENCE_DROPPED: "generate-reference-dropped", Generate, Error,
        "A pod needs a Secret, ConfigMap, volume claim or certificate whose source is not in the bundle.",
        "The pod never starts, so the install times out.",
        "have the operator create it, take the reference out, or `accept` this rule for the Deployment if something else creates it";
    FIELD_LOST: "generate-field-lost", Generate, Warning,
        "The CSV has no field for part of a Deployment or a ServiceAccount.",
        "Annotations on an account often carry a cloud identity, without which the operator cannot sign in.",
        "tell users to set it after installing, or patch it out";
}
