//! A container's environment, and the references to the pod's own fields that volumes share with it.

use crate::k8s::names::Grammar;
use crate::k8s::quantity;
use crate::rules::kube::data;
use crate::rules::kube::field::Field;

const SOURCES: &[&str] = &["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"];

const POD_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

pub fn check(container: Field<'_>) {
    for variable in container.get("env").items() {
        variable_name(variable.get("name").required());
        if let Some(source) = variable.get("valueFrom").given() {
            source.forbidden_if(!variable.get("value").is_empty(), "beside `value`");
            value_source(source.exactly_one(SOURCES));
        }
    }
    // The server checks these names as it does a prefix, which may end in a dash.
    let is_name = |name: &str| Grammar::Subdomain.accepts(name) || (name.len() > 1 && name.ends_with('-'));
    for source in container.get("envFrom").items() {
        variable_name(source.get("prefix"));
        let kinds = ["configMapRef", "secretRef"];
        for reference in kinds.into_iter().filter_map(|kind| source.get(kind).given()) {
            reference.get("name").required().satisfies(is_name, Grammar::Subdomain.rule());
        }
        source.exactly_one(&kinds);
    }
}

fn variable_name(name: Field<'_>) {
    name.satisfies(|name| name.bytes().all(|b| (b' '..=b'~').contains(&b) && b != b'='), "printable ASCII without `=`");
}

fn value_source(source: Field<'_>) {
    // `spec.host` is an old name of `spec.nodeName`.
    if source.at("fieldRef.fieldPath").str() != "spec.host" {
        field_reference(source.get("fieldRef"), POD_FIELDS);
    }
    resource_reference(source.get("resourceFieldRef"));
    for reference in ["configMapKeyRef", "secretKeyRef"].into_iter().filter_map(|kind| source.get(kind).given()) {
        reference.get("name").required().named(Grammar::Subdomain);
        reference.get("key").required().satisfies(data::is_key, data::KEY_RULE);
    }
}

/// A `fieldRef`, which may name one of `allowed`, or a single label or annotation.
pub fn field_reference(reference: Field<'_>, allowed: &[&str]) {
    let Some(reference) = reference.given() else { return };
    reference.get("apiVersion").one_of(&["v1"]);
    let path = reference.get("fieldPath").required();
    let key = match path.str().strip_suffix("']").and_then(|rest| rest.split_once("['")) {
        Some(("metadata.labels", key)) => key.to_owned(),
        Some(("metadata.annotations", key)) => key.to_lowercase(),
        _ => {
            path.one_of(allowed);
            return;
        }
    };
    path.satisfies(|_| Grammar::Qualified.accepts(&key), "a valid key in its brackets");
}

pub fn resource_reference(reference: Field<'_>) {
    let Some(reference) = reference.given() else { return };
    let resource = reference.get("resource").required();
    let name = resource.str().strip_prefix("limits.").or(resource.str().strip_prefix("requests.")).unwrap_or_default();
    let is_known = matches!(name, "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-");
    resource
        .satisfies(|_| is_known, "`limits.` or `requests.`, then `cpu`, `memory`, `ephemeral-storage` or a page size");
    let divisor = reference.get("divisor");
    let Some(millis) = quantity::millis(*divisor).filter(|&millis| millis != 0.0) else { return };
    let is_power = |base: f64| (0..=6).any(|power| (base.powi(power) * 1000.0 / millis - 1.0).abs() < 1e-9);
    if name == "cpu" && millis != 1.0 && millis != 1000.0 {
        divisor.must_be("`1m` or `1`");
    } else if name != "cpu" && !is_power(1000.0) && !is_power(1024.0) {
        divisor.must_be("1 of some unit, such as `1Mi`");
    }
}
