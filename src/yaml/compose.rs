//! Building a document out of parts of others, so that each value still knows the line that it came from.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::tree::{Data, Slot};
use super::{Document, Location, Node, Span, Tree, Value};

/// A [`Part`] that is a map: `part!{"name": name, "rules": node}`. An entry whose value is absent is left out.
macro_rules! part {
    ($($key:tt: $value:expr),* $(,)?) => {
        $crate::yaml::Part::map([$(($key, $crate::yaml::Part::from($value))),*])
    };
}
pub(crate) use part;

/// About the size of a small object as text.
const USUAL_BYTES: usize = 1024;

/// A value under construction. A node stays a reference until something inside it is changed.
#[derive(Clone, Debug, Default)]
pub struct Part<'a> {
    content: PartContent<'a>,
    /// What it is located at.
    origin: Option<Node<'a>>,
}

#[derive(Clone, Debug, Default)]
enum PartContent<'a> {
    /// The origin as it is, or nothing if there is none.
    #[default]
    Unchanged,
    Bool(bool),
    Int(i64),
    Text(Cow<'a, str>),
    List(Vec<Part<'a>>),
    Map(Vec<(Cow<'a, str>, Part<'a>)>),
}

impl<'a> Part<'a> {
    pub fn map<K: Into<Cow<'a, str>>>(entries: impl IntoIterator<Item = (K, Self)>) -> Self {
        PartContent::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()).into()
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        PartContent::List(items.into_iter().map(Into::into).collect()).into()
    }

    /// Locates a new value at the node that it was derived from.
    pub fn at(mut self, origin: Node<'a>) -> Self {
        if !matches!(self.content, PartContent::Unchanged) {
            self.origin = Some(origin);
        }
        self
    }

    /// The entries, for editing. Anything but a map becomes an empty one.
    pub fn entries(&mut self) -> &mut Vec<(Cow<'a, str>, Self)> {
        if !matches!(self.content, PartContent::Map(_)) {
            let written = self.unchanged().into_iter().flat_map(Node::entries);
            self.content = PartContent::Map(written.map(|(key, value)| (key.into(), value.into())).collect());
        }
        let PartContent::Map(entries) = &mut self.content else { unreachable!("it was just made a map") };
        entries
    }

    /// The items, for editing. Anything but a list becomes an empty one.
    pub fn items(&mut self) -> &mut Vec<Self> {
        if !matches!(self.content, PartContent::List(_)) {
            let written = self.unchanged().into_iter().flat_map(Node::items);
            self.content = PartContent::List(written.map(Self::from).collect());
        }
        let PartContent::List(items) = &mut self.content else { unreachable!("it was just made a list") };
        items
    }

    /// The value of one key, for editing. It is added if it is missing.
    pub fn key(&mut self, key: &'a str) -> &mut Self {
        let entries = self.entries();
        match entries.iter().position(|(name, _)| name == key) {
            Some(index) => &mut entries[index].1,
            None => &mut entries.push_mut((key.into(), Self::default())).1,
        }
    }

    /// Like [`Self::key`], through keys joined by dots.
    pub fn path(&mut self, path: &'a str) -> &mut Self {
        path.split('.').fold(self, Self::key)
    }

    pub fn set(&mut self, key: &'a str, value: impl Into<Self>) {
        *self.key(key) = value.into();
    }

    /// The string under `key` of a map, or `""`.
    pub fn text_of(&self, key: &str) -> &str {
        match &self.content {
            PartContent::Map(entries) => {
                entries.iter().find(|(name, _)| name == key).map_or("", |(_, value)| value.text())
            }
            _ => self.unchanged().map_or("", |node| node.get(key).str()),
        }
    }

    fn text(&self) -> &str {
        if let PartContent::Text(text) = &self.content { text } else { self.unchanged().map_or("", Node::str) }
    }

    fn unchanged(&self) -> Option<Node<'a>> {
        self.origin.filter(|_| matches!(self.content, PartContent::Unchanged))
    }

    fn is_absent(&self) -> bool {
        matches!(self.content, PartContent::Unchanged) && !self.origin.is_some_and(Node::exists)
    }

    /// The document, in the file of `home` and located there. What came from another file has no place of its own.
    pub fn finish(&self, home: Node<'_>) -> Document {
        let Location { path, span } = home.location();
        let mut builder =
            Composer { tree: Tree::with_room_for(USUAL_BYTES), path: &path, pending: Vec::with_capacity(32) };
        let root = Slot { span, ..builder.part(self) };
        let tree = builder.tree;
        Document::from_parts(path, tree, root)
    }
}

struct Composer<'p> {
    tree: Tree,
    path: &'p Arc<Path>,
    /// The children of the lists and maps that are still open.
    pending: Vec<Slot>,
}

impl Composer<'_> {
    fn span(&self, location: Option<Location>) -> Span {
        let is_here = |it: &Location| Arc::ptr_eq(&it.path, self.path) || it.path == *self.path;
        location.filter(is_here).map_or(Span::UNKNOWN, |location| location.span)
    }

    fn part(&mut self, part: &Part<'_>) -> Slot {
        let span = self.span(part.origin.map(Node::location));
        let start = self.pending.len();
        let data = match (&part.content, part.origin) {
            (PartContent::Unchanged, Some(node)) => return self.copy(node, span.is_known()),
            (PartContent::Unchanged, None) => Data::Null,
            (PartContent::Bool(value), _) => Data::Bool(*value),
            (PartContent::Int(value), _) => Data::Int(value.to_ne_bytes()),
            (PartContent::Text(text), _) => self.tree.push_str(text),
            (PartContent::List(items), _) => {
                for item in items.iter().filter(|item| !item.is_absent()) {
                    let slot = self.part(item);
                    self.pending.push(slot);
                }
                self.close(start, false)
            }
            (PartContent::Map(entries), _) => {
                for (key, value) in entries.iter().filter(|(_, value)| !value.is_absent()) {
                    let span = self.span(value.origin.map(Node::key_location));
                    let pair = [Slot { data: self.tree.push_str(key), span }, self.part(value)];
                    self.pending.extend(pair);
                }
                self.close(start, true)
            }
        };
        Slot { data, span }
    }

    fn copy(&mut self, node: Node<'_>, is_here: bool) -> Slot {
        let kept = |span| if is_here { span } else { Span::UNKNOWN };
        let start = self.pending.len();
        let data = match node.value() {
            Value::Null => Data::Null,
            Value::Bool(value) => Data::Bool(value),
            Value::Int(value) => Data::Int(value.to_ne_bytes()),
            Value::Float(value) => Data::Float(value.to_ne_bytes()),
            Value::Str(text) => self.tree.push_str(text),
            Value::Seq => {
                for item in node.items() {
                    let slot = self.copy(item, is_here);
                    self.pending.push(slot);
                }
                self.close(start, false)
            }
            Value::Map => {
                for (key, value) in node.entries() {
                    let key = Slot { data: self.tree.push_str(key), span: kept(value.key_location().span) };
                    let pair = [key, self.copy(value, is_here)];
                    self.pending.extend(pair);
                }
                self.close(start, true)
            }
        };
        Slot { data, span: kept(node.own_span()) }
    }

    fn close(&mut self, start: usize, is_map: bool) -> Data {
        let children = self.tree.push_children(&self.pending[start..]);
        self.pending.truncate(start);
        if is_map { Data::Map(children) } else { Data::Seq(children) }
    }
}

impl<'a> From<PartContent<'a>> for Part<'a> {
    fn from(content: PartContent<'a>) -> Self {
        Self { content, origin: None }
    }
}

impl<'a> From<Node<'a>> for Part<'a> {
    fn from(node: Node<'a>) -> Self {
        Self { content: PartContent::Unchanged, origin: Some(node) }
    }
}

impl<'a> From<&'a str> for Part<'a> {
    fn from(text: &'a str) -> Self {
        PartContent::Text(text.into()).into()
    }
}

impl From<String> for Part<'_> {
    fn from(text: String) -> Self {
        PartContent::Text(text.into()).into()
    }
}

impl From<i64> for Part<'_> {
    fn from(number: i64) -> Self {
        PartContent::Int(number).into()
    }
}

impl From<bool> for Part<'_> {
    fn from(flag: bool) -> Self {
        PartContent::Bool(flag).into()
    }
}

impl<'a, T: Into<Part<'a>>> From<Option<T>> for Part<'a> {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

impl<'a, T: Into<Part<'a>>, const N: usize> From<[T; N]> for Part<'a> {
    fn from(items: [T; N]) -> Self {
        Self::list(items)
    }
}
