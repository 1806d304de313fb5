//! The storage behind a parsed file: three flat buffers, so that a node costs no allocation.

use super::Span;

/// A range of [`Tree::text`] or [`Tree::slots`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    start: u32,
    len: u32,
}

impl Extent {
    // The limits on file size and node count keep both numbers inside 32 bits.
    fn new(start: usize, len: usize) -> Self {
        Self { start: start as u32, len: len as u32 }
    }

    pub fn len(self) -> usize {
        self.len as usize
    }

    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len()
    }
}

/// Numbers are kept as bytes so that a slot needs no 8-byte alignment.
#[derive(Clone, Copy, Debug)]
pub(super) enum Data {
    Absent,
    Null,
    Bool(bool),
    Int([u8; 8]),
    Float([u8; 8]),
    Str(Extent),
    Seq(Extent),
    /// Keys and values alternate. Keys are distinct strings.
    Map(Extent),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub data: Data,
    pub span: Span,
}

/// A key that Kubernetes reads without complaint, but not as its author meant.
#[derive(Clone, Debug, PartialEq)]
pub enum KeyProblem {
    /// The later value wins and the earlier one is lost.
    DuplicateKey { key: String, first: Span, second: Span, top_level: bool },
    /// A bare key such as `on` or `010` that becomes another string.
    CoercedKey { written: String, read: String, span: Span },
}

/// A form that is read here, but that opm and OLM refuse or misread in a bundle or a catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leniency {
    /// They look for line ends byte by byte. kubectl decodes a file first.
    Utf16,
    /// A byte order mark hides this `---`, as when files are concatenated.
    MarkBeforeSeparator,
    /// This document follows the end of another without a `---` line, so they drop it.
    AfterEnd,
    /// A document of nothing, or of comments, which they take for an object without fields.
    EmptyDocument,
}

impl Leniency {
    /// What opm makes of it, and what to do about that.
    pub fn explain(self) -> (&'static str, &'static str) {
        match self {
            Self::Utf16 => ("opm does not read UTF-16", "save the file as UTF-8"),
            Self::MarkBeforeSeparator => (
                "a byte order mark before this `---` keeps opm from seeing it",
                "remove the invisible character at the start of the line",
            ),
            Self::AfterEnd => (
                "opm stops at the end of the document before this one, and drops the rest",
                "part documents with a `---` line, and save JSON without a byte order mark",
            ),
            Self::EmptyDocument => (
                "opm takes an empty document, or one of only comments, for an object without fields",
                "remove the spare `---`; if the file has no object, remove it or list it in `.indexignore`",
            ),
        }
    }
}

/// The documents of one file. Empty and null documents are left out.
#[derive(Debug, Default)]
pub struct Tree {
    pub(super) slots: Vec<Slot>,
    pub(super) text: String,
    pub(super) roots: Vec<Slot>,
    pub(super) key_problems: Vec<KeyProblem>,
    pub(super) leniencies: Vec<(Leniency, Span)>,
}

impl Tree {
    /// With the room that a manifest of this length usually needs.
    pub(super) fn with_room_for(bytes: usize) -> Self {
        Self { slots: Vec::with_capacity(bytes / 32), text: String::with_capacity(bytes / 2), ..Self::default() }
    }

    pub fn key_problems(&self) -> &[KeyProblem] {
        &self.key_problems
    }

    pub fn leniencies(&self) -> &[(Leniency, Span)] {
        &self.leniencies
    }

    #[inline]
    pub(super) fn str(&self, extent: Extent) -> &str {
        &self.text[extent.range()]
    }

    #[inline]
    pub(super) fn children(&self, extent: Extent) -> &[Slot] {
        &self.slots[extent.range()]
    }

    #[inline]
    pub(super) fn key(&self, slot: &Slot) -> &str {
        match slot.data {
            Data::Str(extent) => self.str(extent),
            _ => "",
        }
    }

    /// Compares lengths first, so that a miss seldom touches the text.
    #[inline]
    pub(super) fn key_is(&self, slot: &Slot, key: &str) -> bool {
        matches!(slot.data, Data::Str(extent)
            if extent.len() == key.len() && &self.text.as_bytes()[extent.range()] == key.as_bytes())
    }

    #[inline]
    pub(super) fn push_str(&mut self, text: &str) -> Data {
        let extent = Extent::new(self.text.len(), text.len());
        self.text.push_str(text);
        Data::Str(extent)
    }

    #[inline]
    pub(super) fn push_children(&mut self, children: &[Slot]) -> Extent {
        let extent = Extent::new(self.slots.len(), children.len());
        self.slots.extend_from_slice(children);
        extent
    }
}
