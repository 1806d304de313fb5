//! Lists in `[]` and maps in `{}`.

use super::{AnchorAndTag, Leaf, Parsed, Reader};
use crate::yaml::{Span, SyntaxError};

impl<'a> Reader<'a, '_> {
    /// `parent` is the indentation of the block around it.
    pub(super) fn flow_collection(&mut self, parent: isize, properties: &AnchorAndTag<'a>) -> Parsed {
        let (is_map, start) = (self.at.byte() == b'{', self.at.span(1));
        let closer = if is_map { b'}' } else { b']' };
        self.open(is_map, properties, start)?;
        self.at.advance(1);
        while self.next_in_flow(start)? != closer {
            self.flow_entry(parent, is_map, start)?;
            match self.next_in_flow(start)? {
                b',' => self.at.advance(1),
                next if next == closer => {}
                _ => return Err(self.unexpected(start)),
            }
        }
        self.at.advance(1);
        self.at.may_start_entry = false;
        self.builder.end()
    }

    fn next_in_flow(&mut self, start: Span) -> Parsed<u8> {
        self.at.skip_filler(true);
        if self.at.ends_document() {
            return Err(SyntaxError::new(start, "this bracket is never closed", "close it, or quote the value"));
        }
        Ok(self.at.byte())
    }

    /// In a list, `KEY: VALUE` is a map of one entry.
    fn flow_entry(&mut self, parent: isize, is_in_map: bool, start: Span) -> Parsed {
        let (position, place, is_explicit) = (self.at.position, self.at.span(0), self.at.byte() == b'?');
        self.at.advance(usize::from(is_explicit));
        let (properties, leaf) = self.flow_head(parent, start)?;
        let has_value = self.at.byte() == b':' && (is_explicit || self.at.fits_a_key(position));
        if self.at.position == position && !matches!(self.at.byte(), b'[' | b'{') {
            return Err(self.unexpected(start));
        }
        let is_lone_pair = !is_in_map && (has_value || is_explicit);
        if is_lone_pair {
            self.builder.start(true, 0, place)?;
        }
        self.finish_flow_node(parent, &properties, leaf)?;
        if has_value {
            self.at.advance(1);
            let (properties, leaf) = self.flow_head(parent, start)?;
            self.finish_flow_node(parent, &properties, leaf)?;
        } else if is_in_map || is_lone_pair {
            self.add_null(place)?;
        }
        if is_lone_pair { self.builder.end() } else { Ok(()) }
    }

    fn flow_head(&mut self, parent: isize, start: Span) -> Parsed<(AnchorAndTag<'a>, Option<Leaf<'a>>)> {
        self.next_in_flow(start)?;
        let properties = self.at.properties(true)?;
        self.next_in_flow(start)?;
        let leaf = self.leaf(parent, true)?;
        self.next_in_flow(start)?;
        Ok((properties, leaf))
    }

    fn finish_flow_node(&mut self, parent: isize, properties: &AnchorAndTag<'a>, leaf: Option<Leaf<'a>>) -> Parsed {
        if leaf.is_none() && matches!(self.at.byte(), b'[' | b'{') {
            return self.flow_collection(parent, properties);
        }
        self.add(leaf, properties, self.at.span(0))
    }

    #[cold]
    fn unexpected(&self, start: Span) -> SyntaxError {
        let sign = self.at.rest_of_line().chars().next().unwrap_or(' ');
        let message =
            format!("Kubernetes takes no `{sign}` here, inside the brackets that open on line {}", start.line);
        self.at.error(message, "quote the value, or add the missing comma or bracket")
    }
}
