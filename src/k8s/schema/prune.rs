//! The fields that the API server drops from a value because its schema does not declare them.

use super::{EMBEDDED_RESOURCE, PRESERVE_UNKNOWN, Path, RESOURCE_FIELDS, field};
use crate::text::closest;
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub struct Pruned<'a> {
    /// Such as `spec.ports[0].nmae`.
    pub path: String,
    /// The value that is lost.
    pub node: Node<'a>,
    /// The declared field that it may be a misspelling of.
    pub suggestion: Option<String>,
}

/// The outermost fields of `value` that would be dropped. A resource keeps `apiVersion`, `kind` and `metadata`.
pub fn pruned<'a>(schema: Node<'_>, value: Node<'a>, is_resource: bool) -> Vec<Pruned<'a>> {
    let mut found = Vec::new();
    walk(schema, value, Keeps { resource_fields: is_resource, unknown: false }, &Path::Root, &mut found);
    found
}

/// What a value keeps for a reason outside its own schema.
#[derive(Clone, Copy, Default)]
struct Keeps {
    resource_fields: bool,
    unknown: bool,
}

fn walk<'a>(schema: Node<'_>, value: Node<'a>, keeps: Keeps, path: &Path<'_>, found: &mut Vec<Pruned<'a>>) {
    if !value.is_map() && !value.is_seq() {
        return;
    }
    let unknown = keeps.unknown || schema.get(PRESERVE_UNKNOWN).is_true();
    let is_resource = keeps.resource_fields || schema.get(EMBEDDED_RESOURCE).is_true();
    for (index, item) in value.items().enumerate() {
        walk(schema.get("items"), item, Keeps { resource_fields: false, unknown }, &path.index(index), found);
    }
    let others = schema.get("additionalProperties");
    for (key, child) in value.entries().filter(|(key, _)| !(is_resource && RESOURCE_FIELDS.contains(key))) {
        match field(schema, key).or(others.is_set().then_some(others)) {
            Some(declared) => walk(declared, child, Keeps::default(), &path.key(key), found),
            None if unknown => {}
            None => found.push(Pruned {
                path: path.key(key).to_string(),
                node: child,
                suggestion: closest(key, schema.get("properties").entries().map(|(name, _)| name)).map(str::to_owned),
            }),
        }
    }
}
