//! A default must be a value that its own schema takes.

use kube_cel::ErrorKind;

use super::keyword::{Keyword, Schema};
use super::{DEFAULT, Inherited, SchemaWalk};
use crate::k8s::schema::{self, JudgedBy};
use crate::rules::crd::cel;
use crate::yaml::Node;

impl SchemaWalk<'_> {
    /// `has_rules` says that there are CEL rules at or below the schema, and that each [`can_run`].
    pub(super) fn default(&mut self, schema: Schema<'_>, place: Inherited<'_>, has_rules: bool) {
        let (default, path) = (schema.get(Keyword::Default), place.path);
        self.first_default.get_or_insert_with(|| default.key_location());
        if let Some(location) = place.no_defaults {
            return self.fault(&DEFAULT, default, path, format_args!("has a default, which is not allowed {location}"));
        }
        if place.in_map || !self.is_structural {
            return;
        }
        let is_embedded = schema.has(Keyword::Embedded);
        for lost in schema::pruned(schema.node, default, path.is_root()).iter().filter(|_| !place.in_metadata) {
            let complaint = format_args!("has a default with `{}`, which its schema does not declare", lost.path);
            self.fault(&DEFAULT, lost.node.key_location(), path, complaint);
        }
        for key in ["apiVersion", "kind"].into_iter().filter(|key| is_embedded && default.get(key).is_empty()) {
            self.fault(&DEFAULT, default, path, format_args!("has a default that is a resource without `{key}`"));
        }
        let violations = schema::validate(schema.node, default, JudgedBy::Default);
        for violation in &violations {
            self.fault(
                &DEFAULT,
                violation.node,
                path,
                format_args!("has a default that breaks its schema: {violation}"),
            );
        }
        if has_rules && violations.is_empty() && is_plain(default) {
            let value = default.to_json();
            let errors =
                cel::on_a_deep_stack(|| kube_cel::validate(&schema.node.to_json(), &value, Some(&value)).err())
                    .flatten();
            // Any other outcome may be a gap in the interpreter.
            let mut broken = errors.iter().flat_map(|errors| errors.as_slice());
            if let Some(error) = broken.find(|error| error.kind == ErrorKind::ValidationFailure) {
                self.fault(
                    &DEFAULT,
                    default,
                    path,
                    format_args!("has a default that breaks the rule `{}`", error.rule),
                );
            }
        }
    }
}

/// Whether the interpreter can be trusted with a rule. It reads doubled signs, raw strings, URLs and a field called
/// `namespace` differently from the server, and it does not bound a range.
pub(super) fn can_run(rule: &str) -> bool {
    const DOUBTFUL: [&str; 7] = ["!!", "--", "(r'", "(r\"", "url(", ".namespace", "range("];
    rule.len() <= 500 && !DOUBTFUL.iter().any(|text| rule.contains(text))
}

/// The interpreter also measures strings in bytes, and does not know that a set has no order.
fn is_plain(value: Node<'_>) -> bool {
    value.str().is_ascii()
        && value.items().len() < 2
        && value.items().chain(value.entries().map(|(_, child)| child)).all(is_plain)
}
