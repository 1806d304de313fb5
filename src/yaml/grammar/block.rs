//! Maps and lists that are laid out by indentation.

use super::cursor::is_break;
use super::{AnchorAndTag, Leaf, Parsed, Reader};
use crate::yaml::{Span, SyntaxError};

const ALIGN: &str = "line it up with the entries that it belongs with";

/// A node up to where it shows whether it is a key.
struct Head<'a> {
    properties: AnchorAndTag<'a>,
    leaf: Option<Leaf<'a>>,
    is_key: bool,
}

impl<'a> Reader<'a, '_> {
    /// A value inside a block whose entries are indented by `parent`. It may be empty.
    pub(super) fn block_node(&mut self, parent: isize) -> Parsed {
        self.node(parent, false)
    }

    /// Under a key, a list may be indented no further than the key.
    fn node(&mut self, parent: isize, is_in_map: bool) -> Parsed {
        let (mut properties, place) = (AnchorAndTag::default(), self.at.span(0));
        loop {
            self.at.skip_filler(false);
            let (indent, span) = (self.at.indentation(), self.at.span(0));
            if indent < parent || self.at.ends_document() {
                return self.add(None, &properties, place);
            }
            if matches!(self.at.byte(), b'|' | b'>') {
                let (text, span) = self.at.block_scalar(parent)?;
                return self.add(Some(Leaf::Scalar { text: text.into(), is_plain: false, span }), &properties, span);
            }
            if self.at.is_indicator(b'-') && (indent > parent || is_in_map) {
                self.open(false, &properties, span)?;
                return self.items(indent, indent == parent);
            }
            if indent == parent {
                return self.add(None, &properties, place);
            }
            if self.at.is_indicator(b'?') {
                self.open(true, &properties, span)?;
                return self.entries(indent, None);
            }
            let head = self.head(parent)?;
            if head.is_key {
                self.open(true, &properties, span)?;
                return self.entries(indent, Some(head));
            }
            let has_properties = !head.properties.is_empty();
            properties.join(head.properties, span)?;
            match self.at.byte() {
                _ if head.leaf.is_some() => return self.add(head.leaf, &properties, span),
                b'[' | b'{' => return self.flow_collection(parent, &properties),
                next if has_properties && (is_break(next) || matches!(next, b'#' | b'|' | b'>')) => {}
                _ => return Err(self.misplaced("a value cannot start like this", "quote the value")),
            }
        }
    }

    fn head(&mut self, parent: isize) -> Parsed<Head<'a>> {
        let (start, may_be_key) = (self.at.position, self.at.may_start_entry);
        self.at.may_start_entry = false;
        let properties = self.at.properties(false)?;
        let leaf = self.leaf(parent, false)?;
        if self.at.position > start && !self.at.may_start_entry {
            self.at.skip_blanks();
        }
        let is_key = may_be_key && self.at.position > start && self.at.is_indicator(b':') && self.at.fits_a_key(start);
        Ok(Head { properties, leaf, is_key })
    }

    fn items(&mut self, indent: isize, is_level_with_key: bool) -> Parsed {
        loop {
            self.pass_indicator("a list cannot start on the line of its key")?;
            self.node(indent, false)?;
            if !self.has_more(indent)? {
                return self.builder.end();
            }
            if !self.at.is_indicator(b'-') {
                let stray = || Err(self.misplaced("this stands among a list's items, and has no `- `", ALIGN));
                return if is_level_with_key { self.builder.end() } else { stray() };
            }
        }
    }

    fn entries(&mut self, indent: isize, mut first: Option<Head<'a>>) -> Parsed {
        loop {
            if first.is_none() && self.at.is_indicator(b'?') {
                self.explicit_entry(indent)?;
            } else {
                let start = self.at.span(1);
                let head = first.take().map_or_else(|| self.head(indent), Ok)?;
                if !head.is_key {
                    return Err(self.no_key(&head, start));
                }
                self.add(head.leaf, &head.properties, start)?;
                self.at.advance(1);
                self.node(indent, true)?;
            }
            if !self.has_more(indent)? {
                return self.builder.end();
            }
        }
    }

    /// `? KEY`, and perhaps `: VALUE` on a later line.
    fn explicit_entry(&mut self, indent: isize) -> Parsed {
        let place = self.at.span(1);
        self.pass_indicator("a value cannot start with `? `")?;
        self.node(indent, true)?;
        if self.has_more(indent)? && self.at.is_indicator(b':') {
            self.at.advance(1);
            return self.node(indent, true);
        }
        self.add_null(place)
    }

    fn pass_indicator(&mut self, otherwise: &str) -> Parsed {
        if !self.at.may_start_entry {
            return Err(self.at.error(otherwise, "start it on the next line, or quote the value"));
        }
        self.at.advance(1);
        Ok(())
    }

    /// Goes to the next token, and says whether it belongs to the block at `indent`.
    fn has_more(&mut self, indent: isize) -> Parsed<bool> {
        self.at.skip_filler(false);
        if !self.at.may_start_entry && !self.at.is_done() {
            return Err(self.misplaced("this follows a value that has ended", "quote the whole value, or remove this"));
        }
        if self.at.indentation() > indent {
            return Err(self.misplaced("this line is indented like no entry above it", ALIGN));
        }
        Ok(self.at.indentation() == indent && !self.at.ends_document())
    }

    #[cold]
    fn no_key(&self, head: &Head<'a>, start: Span) -> SyntaxError {
        let plain = |message| SyntaxError::new(start, message, "write `KEY: VALUE` with a space, or indent the line");
        match self.at.byte() {
            _ if head.leaf.is_some() => plain("this line has no `: ` after its key"),
            b'-' => self.at.error("this item of a list stands among the keys of a map", ALIGN),
            _ => self.at.stray().unwrap_or_else(|| plain("a key belongs here")),
        }
    }

    #[cold]
    fn misplaced(&self, message: &str, help: &'static str) -> SyntaxError {
        self.at.stray().unwrap_or_else(|| self.at.error(message, help))
    }
}
