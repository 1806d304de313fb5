//! Parser events to a tree: scalar types, keys, aliases and merges.

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::{HashMap, HashMapExt};
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, Tag};

use super::scalar::{self, Plain};
use super::tree::{Data, Slot};
use super::{KeyProblem, Span, SyntaxError, Tree};
use crate::limits;

const FIX: &str = "correct the YAML at this place";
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
    /// The levels of nesting below it.
    height: usize,
}

#[derive(Clone, Copy)]
struct Anchored {
    slot: Slot,
    weight: u64,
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
    /// Empty ones included.
    documents: usize,
    anchors_seen: usize,
}

impl Builder {
    pub fn new(source_len: usize) -> Self {
        let tree = Tree {
            slots: Vec::with_capacity(source_len / 32),
            text: String::with_capacity(source_len / 2),
            ..Tree::default()
        };
        Self { tree, ..Self::default() }
    }

    pub fn finish(mut self) -> Tree {
        self.tree.slots.shrink_to_fit();
        self.tree.text.shrink_to_fit();
        self.tree
    }

    /// Adds the documents of `source`, which starts at `origin` in its file.
    pub fn read(&mut self, source: &str, origin: Span) -> Result<(), SyntaxError> {
        let position = |start: granit_parser::Marker, length: usize| Span {
            line: start.line() as u32 + origin.line - 1,
            column: start.col() as u32 + if start.line() == 1 { origin.column } else { 1 },
            length: length as u32,
        };
        // Both as in libyaml, which Kubernetes' reader is a port of.
        let options = granit_parser::options! {
            block_scalar_eof_without_line_feed: true,
            bom_inside_document_as_content: true,
        };
        for event in Parser::new_from_str_with_options(source, options) {
            let (event, range) = event.map_err(|error| match (error.kind(), position(*error.marker(), 1)) {
                (ErrorKind::RecursionLimitExceeded, span) => too_deep(span),
                (kind, span) => SyntaxError::new(span, kind.to_string(), FIX),
            })?;
            let one_line = range.start.line() == range.end.line();
            let span =
                position(range.start, if one_line { range.end.col().saturating_sub(range.start.col()) } else { 0 });
            match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    self.scalar(&value, matches!(style, ScalarStyle::Plain { .. }), tag.as_deref(), anchor_id, span)?;
                }
                Event::SequenceStart { anchor_id, .. } => self.start(false, anchor_id, span)?,
                Event::MappingStart { anchor_id, .. } => self.start(true, anchor_id, span)?,
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end()?,
                Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
                Event::DocumentEnd { .. } => {
                    self.anchors.clear();
                    self.tree.roots.extend(self.pending.pop().filter(|root| !matches!(root.data, Data::Null)));
                    self.documents += 1;
                    for (what, found) in
                        [("documents", self.documents), ("repeated keys", self.tree.key_problems.len())]
                    {
                        if found > limits::ITEMS {
                            return Err(too_many(what, limits::ITEMS, span));
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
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

    #[inline]
    fn scalar(
        &mut self,
        text: &str,
        plain: bool,
        tag: Option<&Tag>,
        anchor: usize,
        span: Span,
    ) -> Result<(), SyntaxError> {
        let meaning = match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")) {
            None if plain => scalar::resolve(text),
            None | Some(None) => Plain::Str,
            Some(Some(name)) if name == "binary" => {
                return self.scalar(&binary(text, span)?, false, None, anchor, span);
            }
            Some(Some(name)) => tagged(&name, text, span)?,
        };
        let data = match meaning {
            Plain::Str => self.tree.push_str(text),
            Plain::Null => Data::Null,
            Plain::Bool(value) => Data::Bool(value),
            Plain::Int(value) => Data::Int(value.to_ne_bytes()),
            Plain::Float(value) => Data::Float(value.to_ne_bytes()),
            Plain::NotFinite => {
                return Err(SyntaxError::new(span, format!("`{text}` is a number that JSON cannot hold"), "quote it"));
            }
        };
        let mut slot = Slot { data, span };
        if anchor != 0 {
            self.anchor(anchor, Anchored { slot, weight: NODE_BYTES + text.len() as u64, height: 0 })?;
        }
        if (meaning != Plain::Str || text == "<<") && self.at_key() {
            slot.data = self.key(slot, Some(text).filter(|_| plain))?;
        }
        self.push(slot)
    }

    #[inline]
    fn push(&mut self, slot: Slot) -> Result<(), SyntaxError> {
        self.pending.push(slot);
        if self.nodes() > limits::NODES { Err(too_many("nodes", limits::NODES, slot.span)) } else { Ok(()) }
    }

    /// The string that a key becomes in JSON. `bare` is its text, if it was written without quotes.
    #[cold]
    fn key(&mut self, slot: Slot, bare: Option<&str>) -> Result<Data, SyntaxError> {
        let read = match slot.data {
            Data::Str(_) if bare == Some("<<") => {
                if let Some(open) = self.open.last_mut() {
                    open.has_merge = true;
                }
                return Ok(MERGE_KEY);
            }
            Data::Str(_) => return Ok(slot.data),
            Data::Bool(value) => value.to_string(),
            Data::Int(bytes) => i64::from_ne_bytes(bytes).to_string(),
            Data::Float(bytes) => f64::from_ne_bytes(bytes).to_string(),
            Data::Null | Data::Absent => {
                return Err(SyntaxError::new(slot.span, "a key is null", "name the key, or quote it"));
            }
            Data::Seq(_) | Data::Map(_) => return Err(SyntaxError::new(slot.span, "a key is a list or a map", FIX)),
        };
        let data = self.tree.push_str(&read);
        if let Some(written) = bare.filter(|written| *written != read) {
            self.tree.key_problems.push(KeyProblem::CoercedKey { written: written.to_owned(), read, span: slot.span });
        }
        Ok(data)
    }

    fn start(&mut self, is_map: bool, anchor: usize, span: Span) -> Result<(), SyntaxError> {
        if self.at_key() {
            return Err(SyntaxError::new(span, "a key is a list or a map", FIX));
        }
        self.check_depth(1, span)?;
        let (first_child, weight_before) = (self.pending.len(), self.weight());
        let span = Span { length: 0, ..span };
        self.open.push(Open { is_map, has_merge: false, first_child, anchor, span, weight_before, height: 0 });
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

    fn end(&mut self) -> Result<(), SyntaxError> {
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
            self.anchor(open.anchor, Anchored { slot, weight, height })?;
        }
        self.raise_parent(height);
        self.push(slot)
    }

    #[cold]
    fn anchor(&mut self, id: usize, value: Anchored) -> Result<(), SyntaxError> {
        self.anchors.insert(id, value);
        self.anchors_seen += 1;
        if self.anchors_seen > limits::ITEMS {
            Err(too_many("anchors", limits::ITEMS, value.slot.span))
        } else {
            Ok(())
        }
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<(), SyntaxError> {
        let Some(&Anchored { slot, weight, height }) = self.anchors.get(&anchor) else {
            return Err(SyntaxError::new(span, "this alias refers to a value that contains it", FIX));
        };
        self.aliased += weight;
        if self.aliased > limits::ALIAS_BYTES {
            let message = format!("aliases expand to more than {} MiB", limits::ALIAS_BYTES >> 20);
            return Err(SyntaxError::new(span, message, "use fewer nested aliases"));
        }
        self.check_depth(height, span)?;
        self.raise_parent(height);
        let mut slot = Slot { span, ..slot };
        if self.at_key() {
            slot.data = self.key(slot, None)?;
        }
        self.push(slot)
    }

    fn repeats_a_key(&self, first_child: usize) -> bool {
        let (entries, _) = self.pending[first_child..].as_chunks::<2>();
        if entries.len() > 24 {
            let mut seen = HashMap::with_capacity(entries.len());
            return entries.iter().any(|[key, _]| seen.insert(self.tree.key(key), ()).is_some());
        }
        (1..entries.len()).any(|later| {
            let key = self.tree.key(&entries[later][0]);
            entries[..later].iter().any(|[earlier, _]| self.tree.key_is(earlier, key))
        })
    }

    /// Applies merges and repeated keys in the order written, as go-yaml v2 does: the last assignment wins.
    #[cold]
    fn settle_entries(&mut self, first_child: usize) -> Result<(), SyntaxError> {
        let written = self.pending.split_off(first_child);
        let mut assignments = Vec::new();
        for &[key, value] in written.as_chunks::<2>().0 {
            if !matches!(key.data, Data::Absent) {
                assignments.push((key, value, true));
                continue;
            }
            let sources = match value.data {
                Data::Seq(extent) => self.tree.children(extent),
                _ => std::slice::from_ref(&value),
            };
            // In a list of maps the first wins, so it is assigned last.
            for source in sources.iter().rev() {
                let Data::Map(extent) = source.data else {
                    return Err(SyntaxError::new(
                        key.span,
                        "`<<` needs a map or a list of maps",
                        "quote `<<` to use it as a key",
                    ));
                };
                assignments.extend(self.tree.children(extent).as_chunks::<2>().0.iter().map(|&[k, v]| (k, v, false)));
            }
        }
        let mut places: HashMap<&str, (usize, Option<Span>)> = HashMap::new();
        let mut key_problems = Vec::new();
        for (key, value, is_written) in assignments {
            let name = self.tree.key(&key);
            let (place, written_at) = places.entry(name).or_insert_with(|| {
                self.pending.extend([key, value]);
                (self.pending.len() - 2, None)
            });
            self.pending[*place..*place + 2].copy_from_slice(&[key, value]);
            if is_written && let Some(first) = written_at.replace(key.span) {
                let top_level = self.open.is_empty();
                key_problems.push(KeyProblem::DuplicateKey {
                    key: name.to_owned(),
                    first,
                    second: key.span,
                    top_level,
                });
            }
        }
        self.tree.key_problems.append(&mut key_problems);
        Ok(())
    }
}

#[cold]
fn too_many(what: &str, limit: usize, span: Span) -> SyntaxError {
    SyntaxError::new(span, format!("the file has more than {limit} {what}"), "split it into several files")
}

fn too_deep(span: Span) -> SyntaxError {
    SyntaxError::new(span, format!("the nesting is deeper than {} levels", limits::NESTING), "flatten the structure")
}

#[cold]
fn tagged(tag: &str, text: &str, span: Span) -> Result<Plain, SyntaxError> {
    match (tag, scalar::resolve(text)) {
        ("null", found @ Plain::Null)
        | ("bool", found @ Plain::Bool(_))
        | ("int" | "float", found @ (Plain::Int(_) | Plain::Float(_) | Plain::NotFinite)) => Ok(found),
        ("null" | "bool" | "int" | "float", _) => {
            Err(SyntaxError::new(span, format!("`{text}` is not a !!{tag}"), "remove the tag"))
        }
        _ => Ok(Plain::Str),
    }
}

#[cold]
fn binary(text: &str, span: Span) -> Result<String, SyntaxError> {
    let bytes = BASE64_STANDARD
        .decode(text.replace(['\n', '\r'], ""))
        .map_err(|_| SyntaxError::new(span, "a !!binary value is not base64", "remove the tag, or encode the value"))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
