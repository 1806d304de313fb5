//! Parser events to a tree: scalar types, keys, aliases and merges.
//!
//! Source: go.yaml.in/yaml/v2 v2.4.4, decode.go, and sigs.k8s.io/yaml v1.6.0, yaml.go.

mod aliases;
mod keys;
mod tags;

use foldhash::HashMap;

use super::scalar::{self, Plain};
use super::tree::{Data, Slot};
use super::{KeyProblem, Leniency, Span, SyntaxError, Tree};
use crate::limits;
use aliases::Anchored;
pub use tags::decode_base64;

/// What `!!` stands for.
pub const CORE_TAGS: &str = "tag:yaml.org,2002:";
pub const FIX: &str = "correct the YAML at this place";
const NOT_A_KEY: &str = "a key is a list or a map";
const NODE_BYTES: u64 = 16;

/// Stands for an unquoted `<<` until its mapping ends.
const MERGE_KEY: Data = Data::Absent;

/// A collection that has started and not yet ended.
struct Open {
    is_map: bool,
    has_merge: bool,
    /// Where its children start in [`Builder::pending`].
    first_child: usize,
    anchor: usize,
    span: Span,
    weight_before: u64,
    visits_before: u64,
    /// The levels of nesting below it.
    height: usize,
}

#[derive(Default)]
pub(super) struct Builder {
    tree: Tree,
    pending: Vec<Slot>,
    open: Vec<Open>,
    anchors: HashMap<usize, Anchored>,
    /// An alias shares its anchor's slots, so this counts what a reader that walks them will meet.
    aliased: u64,
    /// The nodes of this document with aliases expanded, and how many of them are behind an alias.
    visits: u64,
    aliased_visits: u64,
    /// Empty ones included.
    documents: usize,
    anchors_seen: usize,
}

impl Builder {
    pub fn new(source_len: usize) -> Self {
        Self { tree: Tree::with_room_for(source_len), ..Self::default() }
    }

    pub fn finish(mut self) -> Tree {
        self.tree.slots.shrink_to_fit();
        self.tree.text.shrink_to_fit();
        self.tree
    }

    /// Returns whether the document has content.
    pub fn end_document(&mut self, span: Span) -> Result<bool, SyntaxError> {
        self.anchors.clear();
        (self.visits, self.aliased_visits) = (0, 0);
        self.documents += 1;
        for (what, found) in [("documents", self.documents), ("repeated keys", self.tree.key_problems.len())] {
            if found > limits::ITEMS {
                return Err(too_many(what, limits::ITEMS, span));
            }
        }
        let root = self.pending.pop().filter(|root| !matches!(root.data, Data::Null));
        self.tree.roots.extend(root);
        Ok(root.is_some())
    }

    /// The number of documents with content so far.
    pub fn roots(&self) -> usize {
        self.tree.roots.len()
    }

    pub fn note(&mut self, leniency: Leniency, span: Span) {
        self.tree.leniencies.push((leniency, span));
    }

    #[inline]
    fn at_key(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_map && (self.pending.len() - open.first_child).is_multiple_of(2))
    }

    fn nodes(&self) -> usize {
        self.tree.slots.len() + self.pending.len()
    }

    fn weight(&self) -> u64 {
        self.nodes() as u64 * NODE_BYTES + self.tree.text.len() as u64 + self.aliased
    }

    /// `anchor` is a number that its aliases will give too, or 0.
    #[inline]
    pub fn scalar(
        &mut self,
        text: &str,
        plain: bool,
        tag: Option<&str>,
        anchor: usize,
        span: Span,
    ) -> Result<(), SyntaxError> {
        let meaning = match tag.map(|tag| tag.strip_prefix(CORE_TAGS)) {
            None if plain => scalar::resolve(text),
            None | Some(None) => Plain::Str,
            Some(Some("binary")) => return self.scalar(&tags::binary(text, span)?, false, None, anchor, span),
            Some(Some(name)) => tags::resolve(name, text, span)?,
        };
        if (meaning != Plain::Str || text == "<<") && self.at_key() {
            let may_merge = tag.map_or(plain, |tag| tag == "!" || tag.strip_prefix(CORE_TAGS) == Some("merge"));
            return self.unusual_key(text, meaning, may_merge, anchor, span);
        }
        let slot = Slot { data: self.data(text, meaning, span)?, span };
        if anchor != 0 {
            self.anchor_scalar(anchor, slot, text, meaning)?;
        }
        self.push(slot)
    }

    #[inline]
    fn data(&mut self, text: &str, meaning: Plain, span: Span) -> Result<Data, SyntaxError> {
        Ok(match meaning {
            Plain::Str => self.tree.push_str(text),
            Plain::Null => Data::Null,
            Plain::Bool(value) => Data::Bool(value),
            Plain::Int(value) => Data::Int(value.to_ne_bytes()),
            Plain::Float(value) => Data::Float(value.to_ne_bytes()),
            Plain::NotFinite => {
                return Err(SyntaxError::new(span, format!("`{text}` is a number that JSON cannot hold"), "quote it"));
            }
        })
    }

    #[inline]
    fn push(&mut self, slot: Slot) -> Result<(), SyntaxError> {
        self.pending.push(slot);
        self.visits += 1;
        if self.nodes() > limits::NODES { Err(too_many("nodes", limits::NODES, slot.span)) } else { Ok(()) }
    }

    /// A key that is no string as written, or is `<<`. `is_bare` says that it has neither quotes nor a type.
    #[cold]
    fn unusual_key(
        &mut self,
        text: &str,
        meaning: Plain,
        is_bare: bool,
        anchor: usize,
        span: Span,
    ) -> Result<(), SyntaxError> {
        if anchor != 0 {
            let slot = Slot { data: self.data(text, meaning, span)?, span };
            self.anchor_scalar(anchor, slot, text, meaning)?;
        }
        if let Some(open) = self.open.last_mut().filter(|_| is_bare && text == "<<") {
            open.has_merge = true;
            return self.push(Slot { data: MERGE_KEY, span });
        }
        let read =
            scalar::key(text, meaning).map_err(|why| SyntaxError::new(span, why, "name the key, or quote it"))?;
        let data = self.tree.push_str(&read);
        if is_bare && text != read {
            self.tree.key_problems.push(KeyProblem::CoercedKey { written: text.to_owned(), read, span });
        }
        self.push(Slot { data, span })
    }

    pub fn start(&mut self, is_map: bool, anchor: usize, span: Span) -> Result<(), SyntaxError> {
        if self.at_key() {
            return Err(SyntaxError::new(span, NOT_A_KEY, FIX));
        }
        self.check_depth(1, span)?;
        let (first_child, weight_before, visits_before) = (self.pending.len(), self.weight(), self.visits);
        let span = Span { length: 0, ..span };
        self.open.push(Open {
            is_map,
            has_merge: false,
            first_child,
            anchor,
            span,
            weight_before,
            visits_before,
            height: 0,
        });
        Ok(())
    }

    fn check_depth(&self, height: usize, span: Span) -> Result<(), SyntaxError> {
        if self.open.len() + height > limits::NESTING { Err(too_deep(span)) } else { Ok(()) }
    }

    fn raise_parent(&mut self, height: usize) {
        if let Some(parent) = self.open.last_mut() {
            parent.height = parent.height.max(height);
        }
    }

    pub fn end(&mut self) -> Result<(), SyntaxError> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        if open.is_map && (open.has_merge || self.repeats_a_key(open.first_child)) {
            self.settle_entries(open.first_child)?;
        }
        let extent = self.tree.push_children(&self.pending[open.first_child..]);
        self.pending.truncate(open.first_child);
        let slot = Slot { data: if open.is_map { Data::Map(extent) } else { Data::Seq(extent) }, span: open.span };
        let height = open.height + 1;
        if open.anchor != 0 {
            let weight = self.weight().saturating_sub(open.weight_before) + NODE_BYTES;
            let visits = self.visits - open.visits_before + 1;
            self.anchor(open.anchor, Anchored { slot, weight, visits, height, key: Err(NOT_A_KEY) })?;
        }
        self.raise_parent(height);
        self.push(slot)
    }
}

#[cold]
fn too_many(what: &str, limit: usize, span: Span) -> SyntaxError {
    SyntaxError::new(span, format!("the file has more than {limit} {what}"), "split it into several files")
}

pub fn too_deep(span: Span) -> SyntaxError {
    SyntaxError::new(span, format!("the nesting is deeper than {} levels", limits::NESTING), "flatten the structure")
}
