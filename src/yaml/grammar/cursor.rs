//! A position in a document, and the white space and comments between its tokens.

use std::borrow::Cow;

use super::KEY_LENGTH;
use crate::yaml::{Span, SyntaxError, text};

/// Stand for U+2028 and U+2029, which are line breaks that a scalar keeps. Neither byte is allowed in a file.
const LINE_SEPARATOR: u8 = 0x0B;
const PARAGRAPH_SEPARATOR: u8 = 0x0C;

/// What [`Cursor::byte`] gives at the end.
pub const END: u8 = 0;

/// Makes each line break one byte, and ends the last line, as Kubernetes does before it parses.
pub fn with_uniform_breaks(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let is_unusual = |at: usize| matches!(bytes[at..], [b'\r', ..] | [0xC2, 0x85, ..] | [0xE2, 0x80, 0xA8 | 0xA9, ..]);
    if text.ends_with('\n') && !memchr::memchr3_iter(b'\r', 0xC2, 0xE2, bytes).any(is_unusual) {
        return text.into();
    }
    // Kubernetes takes one CR off each line, and go-yaml reads what is left.
    let mut text = text.replace("\r\n", "\n");
    if !text.ends_with('\n') {
        text.push('\n');
    }
    let text = text.replace("\r\n", "\n").replace(['\r', '\u{85}'], "\n");
    text.replace('\u{2028}', "\x0B").replace('\u{2029}', "\x0C").into()
}

#[inline(always)]
pub fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | LINE_SEPARATOR | PARAGRAPH_SEPARATOR)
}

/// White space or the end. No other byte this low gets past the check for control characters.
#[inline(always)]
pub fn is_gap(byte: u8) -> bool {
    byte <= b' '
}

pub struct Cursor<'a> {
    pub text: &'a str,
    pub position: usize,
    line: u32,
    line_start: usize,
    /// A position on this line and its column, so that a long line's characters are counted once.
    counted: std::cell::Cell<(usize, u32)>,
    is_ascii: bool,
    /// Whether a key or a `-` may come next in a block. Where one may, a tab is not white space.
    pub may_start_entry: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, origin: Span) -> Self {
        let (line, counted) = (origin.line, (0, origin.column).into());
        Self { text, position: 0, line, line_start: 0, counted, is_ascii: text.is_ascii(), may_start_entry: true }
    }

    #[inline(always)]
    pub fn byte(&self) -> u8 {
        self.ahead(0)
    }

    #[inline(always)]
    pub fn ahead(&self, distance: usize) -> u8 {
        let bytes = self.text.as_bytes();
        if self.position + distance < bytes.len() { bytes[self.position + distance] } else { END }
    }

    #[inline(always)]
    pub fn advance(&mut self, bytes: usize) {
        self.position += bytes;
    }

    pub fn is_done(&self) -> bool {
        self.position >= self.text.len()
    }

    /// Only ASCII stands before a token whose indentation counts.
    #[inline(always)]
    pub fn indentation(&self) -> isize {
        (self.position - self.line_start) as isize
    }

    /// Passes a line break, and returns it.
    #[inline]
    pub fn next_line(&mut self) -> char {
        let byte = self.byte();
        self.position += 1;
        self.line_start = self.position;
        if byte == b'\n' {
            self.line += 1;
            self.counted.set((self.position, 1));
        }
        match byte {
            LINE_SEPARATOR => '\u{2028}',
            PARAGRAPH_SEPARATOR => '\u{2029}',
            _ => '\n',
        }
    }

    pub fn rest_of_line(&self) -> &'a str {
        let rest = &self.text[self.position..];
        &rest[..memchr::memchr3(b'\n', LINE_SEPARATOR, PARAGRAPH_SEPARATOR, rest.as_bytes()).unwrap_or(rest.len())]
    }

    #[inline]
    pub fn skip_spaces(&mut self) {
        self.position += text::leading_spaces(&self.text.as_bytes()[self.position..]);
    }

    #[inline]
    pub fn skip_blanks(&mut self) {
        while matches!(self.byte(), b' ' | b'\t') {
            self.position += 1;
        }
    }

    /// Goes to the next token. A comment needs no space before it.
    #[inline]
    pub fn skip_filler(&mut self, in_flow: bool) {
        loop {
            match self.byte() {
                b' ' => self.skip_spaces(),
                b'\t' if in_flow || !self.may_start_entry => self.position += 1,
                b'#' => self.position += self.rest_of_line().len(),
                byte if is_break(byte) => {
                    self.next_line();
                    self.may_start_entry = true;
                }
                _ => return,
            }
        }
    }

    /// Whether `sign` stands here with white space after it.
    #[inline(always)]
    pub fn is_indicator(&self, sign: u8) -> bool {
        self.byte() == sign && is_gap(self.ahead(1))
    }

    /// Whether this line starts with `---` or `...` here.
    pub fn is_marker(&self, marker: &str) -> bool {
        self.indentation() == 0 && self.text[self.position..].starts_with(marker) && is_gap(self.ahead(3))
    }

    pub fn pass_marker(&mut self) {
        self.advance(3);
        self.may_start_entry = false;
    }

    pub fn starts_directive(&self) -> bool {
        self.indentation() == 0 && self.byte() == b'%'
    }

    #[inline]
    pub fn is_any_marker(&self) -> bool {
        self.indentation() == 0 && (self.is_marker("---") || self.is_marker("..."))
    }

    #[inline]
    pub fn ends_document(&self) -> bool {
        self.is_done() || (self.indentation() == 0 && (self.starts_directive() || self.is_any_marker()))
    }

    /// Whether what began at the position `start` is short enough for a key, and on this line.
    #[inline]
    pub fn fits_a_key(&self, start: usize) -> bool {
        start >= self.line_start
            && (self.position - start <= KEY_LENGTH || self.text[start..self.position].chars().count() <= KEY_LENGTH)
    }

    /// The number of characters in `part` of the text.
    #[inline]
    pub fn width(&self, part: &str) -> u32 {
        (if self.is_ascii { part.len() } else { part.chars().count() }) as u32
    }

    #[inline]
    pub fn span(&self, length: u32) -> Span {
        let (from, column) = self.counted.get();
        let column = column + self.width(&self.text[from..self.position]);
        self.counted.set((self.position, column));
        Span { line: self.line, column, length }
    }

    /// From `start` to here, or to the end of its line.
    pub fn span_from(&self, start: Span) -> Span {
        Span { length: if self.line == start.line { self.span(0).column - start.column } else { 0 }, ..start }
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>, help: &'static str) -> SyntaxError {
        SyntaxError::new(self.span(1), message, help)
    }

    /// The error for what stands here, if it is wrong wherever a value has just ended or should start.
    #[cold]
    pub fn stray(&self) -> Option<SyntaxError> {
        Some(match self.byte() {
            b'\t' => self.error("Kubernetes takes no tab here", "replace it with spaces"),
            sign @ (b'@' | b'`' | b'%') => {
                self.error(format!("a bare value cannot start with `{}`", char::from(sign)), "quote the value")
            }
            b':' if is_gap(self.ahead(1)) => self.error(
                "this `:` follows no key; a key stands first on its line, and on one line",
                "quote a value that holds `: `, or correct the indentation",
            ),
            _ => return None,
        })
    }
}
