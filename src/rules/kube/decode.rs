//! Reading an object into its Go structure, as OLM does before the API server sees it: a wrong type fails, an
//! unknown field is dropped, and the case of a key does not count.

use serde_json::Value as Json;

use super::UNKNOWN_FIELD;
use super::field::Judge;
use super::shape::Shape;
use crate::finding::rule::Rule;
use crate::k8s::quantity;
use crate::k8s::schema::{Path, format};
use crate::text::closest;
use crate::yaml::{Document, Node, Value};

pub struct Decoder<'a, 'j> {
    pub judge: &'a mut Judge<'j>,
    /// The rule for a wrong type.
    pub unparsable: &'static Rule,
    /// False where the shape is that of another version of the API.
    pub knows_all_fields: bool,
}

impl Decoder<'_, '_> {
    /// Reports wrong types and unknown fields. If some key is in the wrong case, gives a copy with that put right.
    pub fn decode(&mut self, shape: &Shape, node: Node<'_>, path: &Path<'_>) -> Option<Document> {
        self.walk(shape, node, path).then(|| Document::edited(&respelt(shape, node), node))
    }

    /// Whether a key is in the wrong case.
    fn walk(&mut self, shape: &Shape, node: Node<'_>, path: &Path<'_>) -> bool {
        let mut is_miscased = false;
        match (shape, node.value()) {
            (Shape::List(item), Value::Seq) => {
                for (index, child) in node.items().enumerate() {
                    is_miscased |= self.walk(item, child, &path.index(index));
                }
            }
            (Shape::Map(value), Value::Map) => {
                for (key, child) in node.entries() {
                    is_miscased |= self.walk(value, child, &path.key(key));
                }
            }
            // The server discards the status of a new object.
            (Shape::Struct(fields), Value::Map) => {
                for (key, child) in node.entries().filter(|(key, _)| !(path.is_root() && *key == "status")) {
                    let known = find(fields, key);
                    if known.is_none_or(|(name, _)| *name != key) {
                        self.unknown(key, child, fields.iter().map(|(name, _)| *name), &path.key(key));
                    }
                    if let Some((name, shape)) = known {
                        is_miscased |= self.walk(shape, child, &path.key(key)) | (*name != key);
                    }
                }
            }
            _ => {
                if let Some(wanted) = unmet(shape, node) {
                    self.wrong_type(node, wanted, path);
                }
            }
        }
        is_miscased
    }

    pub fn wrong_type(&mut self, node: Node<'_>, wanted: &str, path: &Path<'_>) {
        let found = if node.is_map() || node.is_seq() { String::new() } else { format!(" (`{:.40}`)", node.text()) };
        let message = format!("{}: `{path}` must be {wanted}, but is {}{found}", self.judge.subject, node.type_name());
        let draft = self.judge.findings.add(self.unparsable, node, message);
        if wanted == "a string" && !found.is_empty() {
            draft.help("put the value in quotes");
        }
    }

    pub fn unknown<'k>(&mut self, key: &str, node: Node<'_>, known: impl Iterator<Item = &'k str>, path: &Path<'_>) {
        if !self.knows_all_fields {
            return;
        }
        let near = closest(key, known);
        let fate = match near {
            Some(near) if near.eq_ignore_ascii_case(key) => format!("is spelt `{near}`; only OLM v0 overlooks that"),
            Some(near) => format!("is not a known field and is dropped; did you mean `{near}`?"),
            None => "is not a known field and is dropped".to_owned(),
        };
        let message = format!("{}: `{path}` {fate}", self.judge.subject);
        let draft = self.judge.findings.add(&UNKNOWN_FIELD, node.key_location(), message);
        if let Some(near) = near {
            draft.help(format!("write `{near}`"));
        }
    }
}

fn find<'a>(fields: &'a [(&'static str, Shape)], key: &str) -> Option<&'a (&'static str, Shape)> {
    fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))
}

/// What a value of this shape must be, unless `node` is one. Null fits everything.
pub fn unmet(shape: &Shape, node: Node<'_>) -> Option<&'static str> {
    let is_int32 = || node.as_int().is_some_and(|number| i32::try_from(number).is_ok());
    let (fits, wanted) = match shape {
        Shape::Any => return None,
        Shape::Bool => (node.as_bool().is_some(), "a boolean"),
        Shape::Int32 => (is_int32(), "a 32-bit integer"),
        Shape::Int64 => (node.as_int().is_some(), "an integer"),
        Shape::String => (node.as_str().is_some(), "a string"),
        // Go also reads bytes from a list of numbers.
        Shape::Base64 => (node.as_str().and_then(format::base64).is_some() || is_bytes(node), "base64 text"),
        Shape::IntOrString => (node.as_str().is_some() || is_int32(), "a 32-bit integer or a string"),
        Shape::Quantity => (quantity::millis(node).is_some(), "a quantity such as `500m`, `64M` or `64Mi`"),
        Shape::Time => (format::is_date_time(node.str()), "a time such as `2030-01-31T12:00:00Z`"),
        Shape::List(_) => (node.is_seq(), "a list"),
        Shape::Map(_) | Shape::Struct(_) => (node.is_map(), "a map"),
    };
    (node.is_set() && !fits).then_some(wanted)
}

fn is_bytes(node: Node<'_>) -> bool {
    node.is_seq() && node.items().all(|item| !item.is_set() || item.as_int().is_some_and(|n| u8::try_from(n).is_ok()))
}

fn respelt(shape: &Shape, node: Node<'_>) -> Json {
    match (shape, node.value()) {
        (Shape::List(item), Value::Seq) => node.items().map(|child| respelt(item, child)).collect(),
        (Shape::Struct(fields), Value::Map) => node
            .entries()
            .map(|(key, child)| match find(fields, key) {
                Some((name, shape)) if *name == key || !node.get(name).exists() => (*name, respelt(shape, child)),
                _ => (key, child.to_json()),
            })
            .collect(),
        _ => node.to_json(),
    }
}
