//! A node's anchor and tag.

use super::Parsed;
use super::cursor::{Cursor, is_gap};
use crate::yaml::build::CORE_TAGS;
use crate::yaml::{Span, SyntaxError};

const QUOTE: &str = "if it is meant as text, quote the value";

#[derive(Default)]
pub struct AnchorAndTag<'a> {
    pub anchor: Option<&'a str>,
    /// In full, with `!!` expanded.
    pub tag: Option<String>,
}

impl AnchorAndTag<'_> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.anchor.is_none() && self.tag.is_none()
    }

    #[inline]
    pub fn join(&mut self, other: Self, span: Span) -> Parsed {
        if (self.anchor.is_some() && other.anchor.is_some()) || (self.tag.is_some() && other.tag.is_some()) {
            return Err(SyntaxError::new(span, "a value has two anchors or two tags", "remove one"));
        }
        self.anchor = self.anchor.or(other.anchor);
        self.tag = self.tag.take().or(other.tag);
        Ok(())
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

impl<'a> Cursor<'a> {
    /// Those that start here. In a block they end with the line, as the next may start a key with its own.
    #[inline]
    pub fn properties(&mut self, in_flow: bool) -> Parsed<AnchorAndTag<'a>> {
        let mut properties = AnchorAndTag::default();
        while matches!(self.byte(), b'&' | b'!') {
            let span = self.span(1);
            let (anchor, tag) =
                if self.byte() == b'&' { (Some(self.anchor_name()?), None) } else { (None, Some(self.tag()?)) };
            properties.join(AnchorAndTag { anchor, tag }, span)?;
            if in_flow { self.skip_filler(true) } else { self.skip_blanks() }
        }
        Ok(properties)
    }

    /// What follows the `&` or `*` here.
    pub fn anchor_name(&mut self) -> Parsed<&'a str> {
        self.advance(1);
        let name = self.take_while(is_word);
        if name.is_empty() || !(is_gap(self.byte()) || b"?:,]}%@`".contains(&self.byte())) {
            return Err(self.error("after `&` or `*` comes a name of letters, digits, `-` and `_`", QUOTE));
        }
        Ok(name)
    }

    fn tag(&mut self) -> Parsed<String> {
        let span = self.span(1);
        let malformed = || SyntaxError::new(span, "this `!` starts a tag that Kubernetes does not read", QUOTE);
        let is_verbatim = self.ahead(1) == b'<';
        self.advance(if is_verbatim { 2 } else { 1 });
        let written = self.take_while(|byte| is_word(byte) || b";/?:@&=+$,.!~*'()[]%".contains(&byte));
        let uri = unescaped(written).ok_or_else(malformed)?;
        let tag = match written.split_once('!') {
            _ if is_verbatim => Some(uri).filter(|uri| !uri.is_empty() && self.byte() == b'>'),
            Some(("", name)) => (!name.is_empty()).then(|| format!("{CORE_TAGS}{}", &uri[1..])),
            // A handle such as `!e!` needs a directive.
            Some((handle, _)) if handle.bytes().all(is_word) => None,
            _ => Some(format!("!{uri}")),
        };
        let tag = tag.ok_or_else(malformed)?;
        self.advance(usize::from(is_verbatim));
        if is_gap(self.byte()) { Ok(tag) } else { Err(malformed()) }
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.position;
        while wanted(self.byte()) {
            self.advance(1);
        }
        &self.text[start..self.position]
    }
}

/// Decodes `%XX`.
fn unescaped(uri: &str) -> Option<String> {
    let mut parts = uri.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2).filter(|(digits, _)| !digits.starts_with('+'))?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
