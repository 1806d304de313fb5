//! Checking a hub's settings against a JSON Schema, with each fault at its own line.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::yaml::types;
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::text::{closest, quoted_list};
use crate::yaml::Node;

pub struct FileSchema {
    file_name: &'static str,
    schema: Value,
    /// `None` if the schema is not sound, which every case of its rule would show.
    validator: Option<Validator>,
}

impl FileSchema {
    pub fn new(file_name: &'static str, json: &str) -> Self {
        let schema = serde_json::from_str(json).unwrap_or_default();
        Self { file_name, validator: jsonschema::validator_for(&schema).ok(), schema }
    }

    pub fn check(&self, root: Node<'_>, rule: &'static Rule, findings: &mut Findings) {
        let value = types::to_json(root);
        for error in self.validator.iter().flat_map(|validator| validator.iter_errors(&value)) {
            let (node, path) = follow(root, error.instance_path().as_str());
            let subject = if path.is_empty() {
                format!("`{}`", self.file_name)
            } else {
                format!("`{path}` in `{}`", self.file_name)
            };
            if let ValidationErrorKind::AdditionalProperties { unexpected } = error.kind() {
                let known = self.known_keys(&error);
                for key in unexpected {
                    let at = node.get(key).key_location();
                    findings.add(rule, at, format!("{subject} cannot have the key `{key}`")).help(hint(key, &known));
                }
                continue;
            }
            match error.kind() {
                ValidationErrorKind::Enum { options } => {
                    let known: Vec<&str> = options.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
                    findings.add(rule, node, format!("{subject} cannot be {node}")).help(hint(node.str(), &known))
                }
                ValidationErrorKind::Required { property } => {
                    let key = property.as_str().unwrap_or_default();
                    findings.add(rule, node, format!("{subject} lacks `{key}`, which is required"))
                }
                ValidationErrorKind::Type { .. } => {
                    let wanted = match self.schema.pointer(error.schema_path().as_str()).and_then(Value::as_str) {
                        Some("array") => "list",
                        Some("object") => "map",
                        other => other.unwrap_or_default(),
                    };
                    findings.add(rule, node, format!("{subject} is {}, not a {wanted}", types::name(node)))
                }
                ValidationErrorKind::MinItems { .. } => findings.add(rule, node, format!("{subject} cannot be empty")),
                ValidationErrorKind::UniqueItems => findings.add(rule, node, format!("{subject} has an item twice")),
                _ => findings.add(rule, node, format!("{subject} is invalid: {error}")),
            };
        }
    }

    /// The properties beside the `additionalProperties` that refused a key.
    fn known_keys(&self, error: &ValidationError<'_>) -> Vec<&str> {
        let holder = error.schema_path().as_str().rsplit_once('/').map_or("", |(holder, _)| holder);
        let properties = self.schema.pointer(&format!("{holder}/properties")).and_then(Value::as_object);
        properties.into_iter().flat_map(|properties| properties.keys()).map(String::as_str).collect()
    }
}

fn hint(found: &str, known: &[&str]) -> String {
    closest(found, known.iter().copied())
        .map_or_else(|| format!("the choices are {}", quoted_list(known)), |near| format!("did you mean `{near}`?"))
}

/// The node at a JSON pointer, and the keys that lead to it. The schemas name no key that a pointer would escape.
fn follow<'a>(root: Node<'a>, pointer: &str) -> (Node<'a>, String) {
    let mut keys = Vec::new();
    let node = pointer.split('/').skip(1).fold(root, |node, step| match step.parse() {
        Ok(index) if node.is_seq() => node.item(index),
        _ => node.get(keys.push_mut(step)),
    });
    (node, keys.join("."))
}
