//! A CRD's identity, and the check that runs all others on it.

use std::sync::LazyLock;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::{conversion, openapi, versions};
use crate::finding::Findings;
use crate::k8s::names::Grammar;
use crate::k8s::schema::Path;
use crate::k8s::shape::Shape;
use crate::k8s::{Crd, Object};
use crate::rules::kube::decode::Decoder;
use crate::rules::kube::field::{Field, Judge};
use crate::rules::kube::metadata;
use crate::rules::{Check, Group, Options};

rules! {
    UNPARSABLE: "crd-unparsable", Default, Error,
        "A field of a CRD has the wrong type.",
        "OLM cannot decode the CRD. In a schema, the usual cause is `required: true` on a property, or wrong indentation.",
        "give the field a value of its type";
    API_VERSION: "crd-api-version-unsupported", Default, Error,
        "A CRD's `apiVersion` is neither `apiextensions.k8s.io/v1` nor `apiextensions.k8s.io/v1beta1`.",
        "OLM cannot decode the CRD.",
        "write `apiVersion: apiextensions.k8s.io/v1`";
    NAME: "crd-name", Default, Error,
        "A CRD is not named for its plural and its group.",
        "The API server refuses the CRD.",
        "set `metadata.name` to `<plural>.<group>`";
    METADATA: "crd-metadata", Default, Error,
        "A CRD's metadata breaks the rules for metadata, or has a namespace.",
        "The API server refuses bad labels and annotations. It clears a namespace, but the hubs' validator refuses one.",
        "correct or remove the entry";
    API_APPROVAL: "crd-api-approval", Default, Error,
        "A CRD in a group of the Kubernetes project lacks the annotation `api-approved.kubernetes.io`.",
        "The API server protects `k8s.io`, `kubernetes.io` and their subdomains, and refuses such a v1 CRD.",
        "move to a group of your own, or set the annotation to the URL of the approval or to text that starts with `unapproved`";
    GROUP_INVALID: "crd-group", Default, Error,
        "A CRD's group is not a DNS name with a dot.",
        "The API server refuses the CRD.",
        "use a domain that you own, such as `widgets.example.com`";
    SCOPE: "crd-scope", Default, Error,
        "A CRD's scope is neither `Namespaced` nor `Cluster`.",
        "The API server refuses the CRD.",
        "set `spec.scope` to `Namespaced` or `Cluster`";
    NAMES: "crd-names", Default, Error,
        "A CRD's kind, plural, singular, short name or category is missing or malformed.",
        "The API server refuses the CRD.",
        "correct the name under `spec.names`";
    PRESERVE_UNKNOWN_FIELDS: "crd-preserve-unknown-fields", Default, Error,
        "A CRD has `spec.preserveUnknownFields: true`, which is the default in v1beta1.",
        "The API server refuses it in a new v1 CRD. Servers that had v1beta1 took it there, but the hubs' validator does not.",
        "set it to false, and put `x-kubernetes-preserve-unknown-fields: true` where the schema needs it";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Object(check) };

fn check(object: Object<'_>, _: &Options, findings: &mut Findings) {
    static SHAPE: LazyLock<Shape> = LazyLock::new(Shape::of::<CustomResourceDefinition>);
    let Some(crd) = object.as_crd() else { return };
    if crd.api_version() != "apiextensions.k8s.io/v1" && !crd.is_v1beta1() {
        let message = format!("{object} has the `apiVersion` `{}`, which OLM cannot read", crd.api_version());
        findings.add(&API_VERSION, crd.get("apiVersion"), message);
        return;
    }
    let judge = &mut Judge { subject: &object, findings };
    let mut decoder = Decoder { judge, unparsable: &UNPARSABLE, knows_all_fields: !crd.is_v1beta1() };
    let respelt = decoder.decode(&SHAPE, crd.node(), &Path::Root);
    let crd = respelt.as_ref().and_then(|copy| Object::of(copy.root()).as_crd()).unwrap_or(crd);
    identity(crd, judge);
    approval(crd, judge.findings);
    pruning(crd, judge.findings);
    versions::check(crd, judge);
    conversion::check(crd, judge);
    openapi::check(crd, judge.findings);
}

fn identity(crd: Crd<'_>, judge: &mut Judge<'_>) {
    judge.run(&NAME, crd.node(), |root| {
        let name = root.at("metadata.name").required().named(Grammar::Subdomain);
        let wanted = format!("{}.{}", crd.plural(), crd.api_group());
        if !name.str().is_empty() && name.str() != wanted {
            name.must_be(format_args!("`{wanted}`"));
        }
    });
    judge.run(&METADATA, crd.node(), |root| metadata::check(root.get("metadata")));
    metadata::check_exported(&METADATA, crd.node(), judge);
    if !crd.namespace().is_empty() {
        let message = format!("{} has a namespace, but CRDs belong to the cluster", *crd);
        judge.findings.add(&METADATA, crd.at("metadata.namespace"), message).hub_only();
    }
    judge.run(&GROUP_INVALID, crd.node(), |root| {
        let group = root.at("spec.group").required().named(Grammar::Subdomain);
        group.satisfies(|group| group.contains('.'), "a domain with at least one dot");
    });
    judge.run(&SCOPE, crd.node(), |root| {
        let scope = root.at("spec.scope").one_of(&["Namespaced", "Cluster"]);
        scope.fault_if(scope.is_empty() && !crd.is_v1beta1(), "is required");
    });
    judge.run(&NAMES, crd.node(), |root| names(root.at("spec.names")));
}

fn names(names: Field<'_>) {
    const KIND: &str = "at most 63 letters, digits and `-`, starting with a letter and not ending in `-`";
    let is_kind = |kind: &str| Grammar::Label1035.accepts(&kind.to_lowercase());
    let kind = names.get("kind").required().satisfies(is_kind, KIND);
    let list_kind = names.get("listKind").satisfies(is_kind, KIND);
    list_kind.satisfies(|list_kind| list_kind != kind.str(), "different from `kind`");
    kind.fault_if(list_kind.is_empty() && (60..=63).contains(&kind.str().len()), "is too long to have `List` added");
    names.get("singular").named(Grammar::Label1035);
    for name in names.get("shortNames").items().chain(names.get("categories").items()).chain([names.get("plural")]) {
        name.required().named(Grammar::Label1035);
    }
}

fn approval(crd: Crd<'_>, findings: &mut Findings) {
    let is_within =
        |domain| crd.api_group().strip_suffix(domain).is_some_and(|sub| sub.is_empty() || sub.ends_with('.'));
    let annotation = crd.annotations().get("api-approved.kubernetes.io");
    let is_url = conversion::split_url(annotation.str()).is_some_and(|(_, host)| !host.is_empty());
    if (is_within("k8s.io") || is_within("kubernetes.io")) && !is_url && !annotation.str().starts_with("unapproved") {
        let message = format!("{} is in a protected group, without a valid `api-approved.kubernetes.io`", *crd);
        let draft =
            findings.add(&API_APPROVAL, if annotation.exists() { annotation } else { crd.at("spec.group") }, message);
        if crd.is_v1beta1() {
            draft.hub_only();
        }
    }
}

/// Whether the server keeps every field of the CRD's resources, whatever the schema says.
pub fn preserves_unknown_fields(crd: Crd<'_>) -> bool {
    crd.at("spec.preserveUnknownFields").as_bool().unwrap_or(crd.is_v1beta1())
}

fn pruning(crd: Crd<'_>, findings: &mut Findings) {
    if preserves_unknown_fields(crd) {
        let field = crd.at("spec.preserveUnknownFields");
        let how =
            if field.is_set() { "has `preserveUnknownFields: true`" } else { "preserves unknown fields by default" };
        let draft = findings.add(&PRESERVE_UNKNOWN_FIELDS, field, format!("{} {how}", *crd));
        if crd.is_v1beta1() {
            draft.hub_only();
        }
    }
}
