//! Reading a tree: a cursor that knows its file and line, and is safe to follow into fields that are absent.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use super::tree::{Data, Slot};
use super::{Location, Span, Tree};

static ABSENT: Slot = Slot { data: Data::Absent, span: Span::UNKNOWN };

/// What a node holds. An absent node is `Null`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(&'a str),
    Seq,
    Map,
}

/// A value in a file, or the place where one is missing.
///
/// Looking up what is not there gives an absent node, which is located at its nearest ancestor. So
/// `csv.at("spec.provider.name")` is always a fit place for a finding.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    path: &'a Arc<Path>,
    slot: &'a Slot,
    /// The key that led here, or the nearest known place.
    heading: Span,
}

/// One value of a tree, with its file, that borrows nothing.
#[derive(Clone, Debug)]
pub struct Document {
    path: Arc<Path>,
    tree: Arc<Tree>,
    slot: Slot,
}

impl Document {
    /// Keeps `node`, which must be part of `tree`.
    pub fn new(tree: &Arc<Tree>, node: Node<'_>) -> Self {
        debug_assert!(std::ptr::eq(&**tree, node.tree));
        Self { path: Arc::clone(node.path), tree: Arc::clone(tree), slot: *node.slot }
    }

    pub(super) fn from_parts(path: Arc<Path>, tree: Tree, slot: Slot) -> Self {
        Self { path, tree: Arc::new(tree), slot }
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: &self.tree, path: &self.path, slot: &self.slot, heading: self.slot.span }
    }
}

impl Tree {
    /// The root of each document, as found in the file at `path`.
    pub fn documents<'a>(&'a self, path: &'a Arc<Path>) -> impl ExactSizeIterator<Item = Node<'a>> + Clone {
        self.roots.iter().map(move |slot| Node { tree: self, path, slot, heading: slot.span })
    }
}

impl<'a> Node<'a> {
    #[inline]
    pub fn value(self) -> Value<'a> {
        match self.slot.data {
            Data::Absent | Data::Null => Value::Null,
            Data::Bool(value) => Value::Bool(value),
            Data::Int(bytes) => Value::Int(i64::from_ne_bytes(bytes)),
            Data::Float(bytes) => Value::Float(f64::from_ne_bytes(bytes)),
            Data::Str(extent) => Value::Str(self.tree.str(extent)),
            Data::Seq(_) => Value::Seq,
            Data::Map(_) => Value::Map,
        }
    }

    /// Whether it is written at all, even as `null`.
    pub fn exists(self) -> bool {
        !matches!(self.slot.data, Data::Absent)
    }

    /// Whether it is written and not `null`, which is how Kubernetes decides that a field is set.
    pub fn is_set(self) -> bool {
        !matches!(self.slot.data, Data::Absent | Data::Null)
    }

    pub fn is_map(self) -> bool {
        matches!(self.slot.data, Data::Map(_))
    }

    pub fn is_seq(self) -> bool {
        matches!(self.slot.data, Data::Seq(_))
    }

    pub fn is_true(self) -> bool {
        matches!(self.slot.data, Data::Bool(true))
    }

    pub fn as_bool(self) -> Option<bool> {
        if let Data::Bool(value) = self.slot.data { Some(value) } else { None }
    }

    pub fn as_int(self) -> Option<i64> {
        if let Value::Int(value) = self.value() { Some(value) } else { None }
    }

    /// An integer or a float.
    pub fn as_number(self) -> Option<f64> {
        match self.value() {
            Value::Int(value) => Some(value as f64),
            Value::Float(value) => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        if let Data::Str(extent) = self.slot.data { Some(self.tree.str(extent)) } else { None }
    }

    /// The string, or `""` for anything else, as Go sees an unset field.
    pub fn str(self) -> &'a str {
        self.as_str().unwrap_or_default()
    }

    /// Any scalar as text, as a lenient decoder fills a string field; `""` for anything else.
    pub fn text(self) -> Cow<'a, str> {
        match self.value() {
            Value::Bool(value) => value.to_string().into(),
            Value::Int(value) => value.to_string().into(),
            Value::Float(value) => value.to_string().into(),
            _ => self.str().into(),
        }
    }

    /// The type with its article, for messages.
    pub fn type_name(self) -> &'static str {
        match self.value() {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Float(_) => "a number",
            Value::Str(_) => "a string",
            Value::Seq => "a list",
            Value::Map => "a map",
        }
    }

    /// The number of items or entries; 0 for a scalar.
    pub fn len(self) -> usize {
        match self.slot.data {
            Data::Seq(extent) => extent.len(),
            Data::Map(extent) => extent.len() / 2,
            _ => 0,
        }
    }

    /// Whether it is a list or a map with something in it.
    pub fn has_children(self) -> bool {
        matches!(self.slot.data, Data::Seq(extent) | Data::Map(extent) if extent.len() > 0)
    }

    /// Whether it is absent, null, `""`, `[]` or `{}`.
    pub fn is_empty(self) -> bool {
        match self.slot.data {
            Data::Absent | Data::Null => true,
            Data::Str(extent) | Data::Seq(extent) | Data::Map(extent) => extent.len() == 0,
            _ => false,
        }
    }

    #[inline]
    fn child(self, slot: &'a Slot, heading: Span) -> Self {
        Self { slot, heading: if heading.is_known() { heading } else { self.heading }, ..self }
    }

    #[inline]
    fn pairs(self) -> &'a [[Slot; 2]] {
        if let Data::Map(extent) = self.slot.data { self.tree.children(extent).as_chunks().0 } else { &[] }
    }

    #[inline]
    fn elements(self) -> &'a [Slot] {
        if let Data::Seq(extent) = self.slot.data { self.tree.children(extent) } else { &[] }
    }

    /// The value of one key.
    #[inline]
    pub fn get(self, key: &str) -> Self {
        match self.pairs().iter().find(|[name, _]| self.tree.key_is(name, key)) {
            Some([name, value]) => self.child(value, name.span),
            None => Self { slot: &ABSENT, ..self },
        }
    }

    /// Follows keys joined by dots.
    pub fn at(self, path: &str) -> Self {
        path.split('.').fold(self, Self::get)
    }

    pub fn item(self, index: usize) -> Self {
        let slot = self.elements().get(index).unwrap_or(&ABSENT);
        self.child(slot, slot.span)
    }

    /// The items of a list; none for anything else.
    pub fn items(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        self.elements().iter().map(move |slot| self.child(slot, slot.span))
    }

    /// The items of a list that are strings.
    pub fn strings(self) -> impl Iterator<Item = &'a str> + Clone {
        self.items().filter_map(Self::as_str)
    }

    /// The entries of a map in the order written; none for anything else.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (&'a str, Self)> + Clone {
        self.pairs().iter().map(move |[key, value]| (self.tree.key(key), self.child(value, key.span)))
    }

    /// A scalar's own text; for anything else, the key that leads to it.
    pub fn location(self) -> Location {
        let own =
            self.is_set() && !self.is_map() && !self.is_seq() && self.slot.span.is_known() && self.slot.span.length > 0;
        Location::new(self.path, if own { self.slot.span } else { self.heading })
    }

    /// The key that leads to it.
    pub fn key_location(self) -> Location {
        Location::new(self.path, self.heading)
    }

    pub(super) fn own_span(self) -> Span {
        self.slot.span
    }

    /// Feeds its content to `state`. Key order counts and positions do not, so it suits a cache of work done.
    pub fn hash_content(self, state: &mut impl Hasher) {
        match self.value() {
            Value::Null => state.write_u8(0),
            Value::Bool(value) => (1u8, value).hash(state),
            Value::Int(value) => (2u8, value).hash(state),
            Value::Float(value) => (3u8, value.to_bits()).hash(state),
            Value::Str(value) => (4u8, value).hash(state),
            Value::Seq => {
                (5u8, self.len()).hash(state);
                self.items().for_each(|item| item.hash_content(state));
            }
            Value::Map => {
                (6u8, self.len()).hash(state);
                for (key, value) in self.entries() {
                    key.hash(state);
                    value.hash_content(state);
                }
            }
        }
    }
}

/// Equal in meaning: key order, positions and files do not count, and absent equals null.
impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        if std::ptr::eq(self.slot, other.slot) {
            return true;
        }
        match (self.value(), other.value()) {
            (Value::Seq, Value::Seq) => self.len() == other.len() && self.items().eq(other.items()),
            (Value::Map, Value::Map) => {
                self.len() == other.len()
                    && self.entries().zip(other.entries()).all(|((key, ours), (other_key, theirs))| {
                        let theirs = if key == other_key { theirs } else { other.get(key) };
                        theirs.exists() && ours == theirs
                    })
            }
            (ours, theirs) => ours == theirs,
        }
    }
}

impl From<Node<'_>> for Location {
    fn from(node: Node<'_>) -> Self {
        node.location()
    }
}

/// Compact JSON.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_json().fmt(f)
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} at {}", self.location())
    }
}
