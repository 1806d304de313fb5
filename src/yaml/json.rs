//! Between trees and `serde_json::Value`, in which values are edited and built.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value as Json;

use super::scalar::{self, Plain};
use super::tree::{Data, Slot};
use super::{Document, Node, Span, Tree, Value};

impl Node<'_> {
    pub fn to_json(self) -> Json {
        match self.value() {
            Value::Null => Json::Null,
            Value::Bool(value) => value.into(),
            Value::Int(value) => value.into(),
            Value::Float(value) => value.into(),
            Value::Str(value) => value.into(),
            Value::Seq => self.items().map(Self::to_json).collect(),
            Value::Map => self.entries().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }
}

impl Document {
    /// A value that was read from no file; `path` names where it came from.
    pub fn from_json(value: &Json, path: impl AsRef<Path>) -> Self {
        Self::build(value, path.as_ref().into(), None)
    }

    /// An edited copy of `original`, which keeps the position of every field that is still there.
    pub fn edited(value: &Json, original: Node<'_>) -> Self {
        Self::build(value, original.location().path, Some(original))
    }

    fn build(value: &Json, path: Arc<Path>, original: Option<Node<'_>>) -> Self {
        let mut tree = Tree::default();
        let root = add(&mut tree, value, original);
        Self::from_parts(path, tree, root)
    }
}

fn add(tree: &mut Tree, value: &Json, original: Option<Node<'_>>) -> Slot {
    let data = match value {
        Json::Null => Data::Null,
        Json::Bool(value) => Data::Bool(*value),
        Json::Number(number) => {
            let float = number.as_f64().unwrap_or_default();
            match number.as_i64().map_or_else(|| scalar::from_float(float), Plain::Int) {
                Plain::Int(value) => Data::Int(value.to_ne_bytes()),
                _ => Data::Float(float.to_ne_bytes()),
            }
        }
        Json::String(text) => tree.push_str(text),
        Json::Array(items) => {
            let children: Vec<_> = items
                .iter()
                .enumerate()
                .map(|(index, item)| add(tree, item, original.map(|node| node.item(index))))
                .collect();
            Data::Seq(tree.push_children(&children))
        }
        Json::Object(entries) => {
            let mut children = Vec::with_capacity(entries.len() * 2);
            for (key, value) in entries {
                let before = original.map(|node| node.get(key)).filter(|node| node.exists());
                let span = before.map_or(Span::UNKNOWN, |node| node.key_location().span);
                children.push(Slot { data: tree.push_str(key), span });
                children.push(add(tree, value, before));
            }
            Data::Map(tree.push_children(&children))
        }
    };
    Slot { data, span: original.map_or(Span::UNKNOWN, Node::own_span) }
}
