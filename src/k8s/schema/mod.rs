//! A CRD's OpenAPI schema, applied to a value as Kubernetes applies it.
//!
//! Nothing here fails on a malformed schema: a keyword that makes no sense is ignored, and `rules::crd` reports it.

pub mod format;
mod path;
pub mod pattern;
mod prune;
mod validate;

pub use path::Path;
pub use prune::pruned;
pub use validate::{JudgedBy, validate};

use crate::yaml::Node;

pub const EMBEDDED_RESOURCE: &str = "x-kubernetes-embedded-resource";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const LIST_MAP_KEYS: &str = "x-kubernetes-list-map-keys";
pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const PRESERVE_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";
pub const VALIDATIONS: &str = "x-kubernetes-validations";

/// The fields that every resource has, whatever its schema says.
pub const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The schema of one field of an object: its property, else that of every value of a map.
pub fn field<'a>(schema: Node<'a>, name: &str) -> Option<Node<'a>> {
    let property = schema.get("properties").get(name);
    if property.exists() { Some(property) } else { Some(schema.get("additionalProperties")).filter(|all| all.is_map()) }
}

#[cfg(test)]
mod tests;
