//! Labels, annotations, selectors and the rest of an object's metadata.

use super::each_olm;
use super::field::{Field, Judge};
use crate::finding::rule::Rule;
use crate::k8s::names::Grammar;
use crate::k8s::object::split_api_version;
use crate::olm::platform::Olm;
use crate::yaml::Node;

/// The most that the keys and values of an object's annotations may add up to.
pub const ANNOTATION_BYTES: usize = 256 << 10;

/// All but the name and the namespace.
pub fn check(metadata: Field<'_>) {
    labels(metadata.get("labels"));
    annotations(metadata.get("annotations"));
    metadata.get("generation").at_least(0);
    let finalizers = metadata.get("finalizers");
    for finalizer in finalizers.items() {
        finalizer.required().named(Grammar::Qualified);
    }
    let has = |name| finalizers.strings().any(|finalizer| finalizer == name);
    finalizers.fault_if(has("orphan") && has("foregroundDeletion"), "has both `orphan` and `foregroundDeletion`");
    let owners = metadata.get("ownerReferences");
    for owner in owners.items() {
        let api_version = owner.get("apiVersion").required();
        api_version
            .satisfies(|text| !split_api_version(text).1.is_empty() && text.matches('/').count() < 2, "a version");
        owner
            .get("kind")
            .required()
            .fault_if(api_version.str() == "v1" && owner.get("kind").str() == "Event", "may not be an Event");
        owner.get("name").required();
        // OLM v0 fills in the uid of a CSV.
        if owner.get("kind").str() != "ClusterServiceVersion" {
            owner.get("uid").required();
        }
    }
    // The server merges equal references first.
    let mut controllers = owners.items().filter(|owner| owner.get("controller").is_true());
    let first = controllers.next();
    owners.fault_if(controllers.any(|other| first.is_some_and(|first| *first != *other)), "has two controllers");
}

/// The `resourceVersion` of an object that was exported from a cluster. OLM v1 installs it all the same.
pub fn check_exported(rule: &'static Rule, object: Node<'_>, judge: &mut Judge<'_>) {
    let start = judge.findings.list.len();
    judge.run(rule, object, |object| {
        let version = object.at("metadata.resourceVersion");
        let is_set = version.str().parse().is_ok_and(|number: u64| number != 0);
        version.forbidden_if(is_set, "in an object that is to be created");
    });
    each_olm::only_on(Olm::V0, judge.findings, start);
}

/// What most built-in kinds demand beyond [`check`].
pub fn finalizer_domains(metadata: Field<'_>) {
    let is_placed = |name: &str| name.contains('/') || matches!(name, "kubernetes" | "orphan" | "foregroundDeletion");
    for finalizer in metadata.get("finalizers").items() {
        finalizer.satisfies(is_placed, "a name with a domain, such as `example.com/cleanup`");
    }
}

pub fn labels(labels: Field<'_>) {
    for (key, value) in labels.entries() {
        qualified_key(key, value);
        value.named(Grammar::LabelValue);
    }
}

pub fn annotations(annotations: Field<'_>) {
    annotations.entries().for_each(|(key, value)| annotation_key(key, value));
    let size = annotation_bytes(Node::entries(*annotations));
    if size > ANNOTATION_BYTES {
        annotations.fault(format_args!("has {size} bytes, but may have at most {ANNOTATION_BYTES}"));
    }
}

pub fn annotation_key(key: &str, value: Field<'_>) {
    if !Grammar::Qualified.accepts(key) {
        qualified_key(&key.to_lowercase(), value);
    }
}

pub fn annotation_bytes<'a>(entries: impl Iterator<Item = (&'a str, Node<'a>)>) -> usize {
    entries.map(|(key, value)| key.len() + value.str().len()).sum()
}

pub fn qualified_key(key: &str, value: Field<'_>) {
    if !Grammar::Qualified.accepts(key) {
        value.key_fault(format_args!("which must be {}", Grammar::Qualified.rule()));
    }
}

/// A `LabelSelector`.
pub fn selector(selector: Field<'_>) {
    labels(selector.get("matchLabels"));
    for expression in selector.get("matchExpressions").items() {
        requirement(expression, &["In", "NotIn", "Exists", "DoesNotExist"]);
        label_values(expression);
    }
}

/// One `key`, `operator` and `values` of a selector of labels or of nodes.
pub fn requirement(expression: Field<'_>, operators: &[&str]) {
    expression.get("key").required().named(Grammar::Qualified);
    let values = expression.get("values");
    match expression.get("operator").required().one_of(operators).str() {
        "In" | "NotIn" => values.required(),
        "Gt" | "Lt" => values.fault_if(values.len() != 1, "must have exactly one item with this operator"),
        operator => values.forbidden_if(operators.contains(&operator), "with this operator"),
    };
}

pub fn label_values(expression: Field<'_>) {
    for value in expression.get("values").items() {
        value.named(Grammar::LabelValue);
    }
}
