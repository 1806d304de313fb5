//! The text of bare, quoted and block scalars.

use std::borrow::Cow;

use super::Parsed;
use super::cursor::{Cursor, END, is_break, is_gap};
use crate::yaml::{Span, SyntaxError};

/// Flags in [`STOPS`] for the bytes at which a bare scalar may end, in a block and inside brackets.
const IN_BLOCK: u8 = 1;
const IN_FLOW: u8 = 2;

static STOPS: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 128 {
        table[byte as usize] = match byte {
            0..b' ' | b':' | b'#' => IN_BLOCK | IN_FLOW,
            b',' | b'?' | b'[' | b']' | b'{' | b'}' => IN_FLOW,
            _ => 0,
        };
        byte += 1;
    }
    table
};

/// The line breaks between two lines of a scalar.
#[derive(Default)]
struct Breaks {
    first: Option<char>,
    /// Those of empty lines.
    more: String,
}

impl Breaks {
    #[inline]
    fn push(&mut self, found: char) {
        if self.first.is_some() { self.more.push(found) } else { self.first = Some(found) }
    }

    /// One line feed becomes a space, and of several the first goes.
    fn fold_into(&self, text: &mut String) {
        match self.first {
            Some('\n') if self.more.is_empty() => text.push(' '),
            Some('\n') => text.push_str(&self.more),
            _ => self.keep_in(text),
        }
    }

    fn keep_in(&self, text: &mut String) {
        text.extend(self.first);
        text.push_str(&self.more);
    }
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn starts_plain(&self, in_flow: bool) -> bool {
        match self.byte() {
            b'-' => !is_gap(self.ahead(1)),
            b'?' | b':' => !in_flow && !is_gap(self.ahead(1)),
            b',' | b'[' | b']' | b'{' | b'}' | b'#' | b'&' | b'*' | b'!' | b'|' | b'>' | b'%' | b'@' | b'`' => false,
            byte => !is_gap(byte),
        }
    }

    /// A bare scalar and the white space after it. Also returns its length, or 0 if it has several lines.
    #[inline]
    pub fn plain(&mut self, parent: isize, in_flow: bool) -> Parsed<(Cow<'a, str>, u32)> {
        let first = self.plain_line(in_flow);
        let (mut text, mut length) = (Cow::Borrowed(first), self.width(first));
        while is_break(self.byte()) {
            let breaks = self.line_breaks(parent)?;
            self.may_start_entry = true;
            if (!in_flow && self.indentation() <= parent) || self.is_any_marker() || self.byte() == b'#' {
                break;
            }
            let line = self.plain_line(in_flow);
            if !line.is_empty() {
                breaks.fold_into(text.to_mut());
                text.to_mut().push_str(line);
                (length, self.may_start_entry) = (0, false);
            }
        }
        Ok((text, length))
    }

    #[inline]
    fn plain_line(&mut self, in_flow: bool) -> &'a str {
        let (bytes, start, flag) = (self.text.as_bytes(), self.position, if in_flow { IN_FLOW } else { IN_BLOCK });
        let mut end = start;
        loop {
            while end < bytes.len() && STOPS[bytes[end] as usize] & flag == 0 {
                end += 1;
            }
            self.position = end;
            match self.byte() {
                b'\t' => {}
                b':' if !is_gap(self.ahead(1)) => {}
                b'#' if end > start && !is_gap(bytes[end - 1]) => {}
                _ => return self.text[start..end].trim_ascii_end(),
            }
            end += 1;
        }
    }

    /// Passes white space from a line break on. A tab must be indented further than `parent`.
    #[inline]
    fn line_breaks(&mut self, parent: isize) -> Parsed<Breaks> {
        let mut breaks = Breaks::default();
        loop {
            match self.byte() {
                b' ' => self.skip_spaces(),
                b'\t' if self.indentation() <= parent => return Err(self.tab()),
                b'\t' => self.advance(1),
                byte if is_break(byte) => breaks.push(self.next_line()),
                _ => return Ok(breaks),
            }
        }
    }

    #[cold]
    fn tab(&self) -> SyntaxError {
        self.error("a tab indents this line", "indent with spaces")
    }

    pub fn quoted(&mut self) -> Parsed<Cow<'a, str>> {
        let (quote, start) = (self.byte(), self.span(1));
        let escape = if quote == b'"' { b'\\' } else { quote };
        let unclosed = || SyntaxError::new(start, "this quote is never closed", "close it");
        let mut text = String::new();
        self.advance(1);
        loop {
            let (bytes, from, mut end) = (self.text.as_bytes(), self.position, self.position);
            while end < bytes.len() && bytes[end] != quote && bytes[end] != escape && !is_break(bytes[end]) {
                end += 1;
            }
            let run = &self.text[from..end];
            self.position = end;
            match (self.byte(), self.ahead(1)) {
                (END, _) => return Err(unclosed()),
                (b'\'', b'\'') => {
                    text.push_str(&self.text[from..=end]);
                    self.advance(2);
                }
                (b'"' | b'\'', _) => {
                    self.advance(1);
                    return Ok(if text.is_empty() { run.into() } else { (text + run).into() });
                }
                (b'\\', next) if is_break(next) => {
                    self.advance(1);
                    text.extend([run, &self.line_breaks(-1)?.more]);
                }
                (b'\\', _) => {
                    text.push_str(run);
                    text.push(self.escape()?);
                }
                _ => {
                    text.push_str(run.trim_ascii_end());
                    self.line_breaks(-1)?.fold_into(&mut text);
                }
            }
            if self.is_any_marker() {
                return Err(unclosed());
            }
        }
    }

    /// The character that the backslash here stands for. `\/` is none, and `\'` is one.
    fn escape(&mut self) -> Parsed<char> {
        const NAMES: &[u8] = b"0abt\tnvfre \"'\\N_LP";
        const MEANINGS: &str = "\0\x07\x08\t\t\n\x0B\x0C\r\x1B \"'\\\u{85}\u{A0}\u{2028}\u{2029}";
        let digits = match self.ahead(1) {
            b'x' => 2,
            b'u' => 4,
            b'U' => 8,
            _ => 0,
        };
        let code = self.text.get(self.position + 2..self.position + 2 + digits).filter(|it| !it.starts_with('+'));
        let coded = || char::from_u32(u32::from_str_radix(code?, 16).ok()?);
        let named = NAMES.iter().position(|&name| name == self.ahead(1)).and_then(|at| MEANINGS.chars().nth(at));
        let Some(meaning) = named.or_else(coded) else {
            let written: String = self.rest_of_line().chars().take(2 + digits).collect();
            let help = "write the character itself, double the backslash, or use single quotes";
            return Err(self.error(format!("Kubernetes does not know the escape `{written}`"), help));
        };
        self.advance(2 + digits);
        Ok(meaning)
    }

    /// The scalar whose `|` or `>` is here, and the place of its first line.
    pub fn block_scalar(&mut self, parent: isize) -> Parsed<(String, Span)> {
        let (is_folded, header) = (self.byte() == b'>', self.span(0));
        let (chomping, step) = self.block_header()?;
        let mut breaks = Breaks::default();
        let given = step.map(|step| parent.max(0) + step);
        let indent = self.empty_lines(given, &mut breaks.more)?.max(parent + 1).max(1);
        let span = if self.indentation() == indent && !self.is_done() { self.span(0) } else { header };
        let (mut text, mut was_indented) = (String::new(), false);
        while self.indentation() == indent && !self.is_done() {
            let is_indented = matches!(self.byte(), b' ' | b'\t');
            if is_folded && !is_indented && !was_indented {
                breaks.fold_into(&mut text)
            } else {
                breaks.keep_in(&mut text)
            }
            was_indented = is_indented;
            let line = self.rest_of_line();
            text.push_str(line);
            self.advance(line.len());
            breaks.first = Some(self.next_line());
            breaks.more.clear();
            self.empty_lines(Some(indent), &mut breaks.more)?;
        }
        match chomping {
            Some(b'+') => breaks.keep_in(&mut text),
            Some(_) => {}
            None => text.extend(breaks.first),
        }
        self.may_start_entry = true;
        Ok((text, span))
    }

    /// Its `+` or `-` and its digit, in either order.
    fn block_header(&mut self) -> Parsed<(Option<u8>, Option<isize>)> {
        let (mut chomping, mut step) = (None, None);
        loop {
            self.advance(1);
            match self.byte() {
                sign @ (b'+' | b'-') if chomping.is_none() => chomping = Some(sign),
                digit @ b'1'..=b'9' if step.is_none() => step = Some(isize::from(digit - b'0')),
                _ => break,
            }
        }
        self.skip_blanks();
        if self.byte() != b'#' && !is_break(self.byte()) {
            let help = "start the text on the next line; if the sign is part of the value, quote it";
            return Err(self.error("only a comment may follow `|` or `>` on its line", help));
        }
        self.advance(self.rest_of_line().len());
        self.next_line();
        Ok((chomping, step))
    }

    /// Passes empty lines and the next line's indentation. Returns `indent`, or without one the deepest seen.
    #[inline]
    fn empty_lines(&mut self, indent: Option<isize>, breaks: &mut String) -> Parsed<isize> {
        let (limit, mut deepest) = (indent.unwrap_or(isize::MAX), 0);
        loop {
            self.skip_spaces();
            self.position -= (self.indentation() - limit).max(0) as usize;
            deepest = deepest.max(self.indentation());
            match self.byte() {
                b'\t' if self.indentation() < limit => return Err(self.tab()),
                byte if is_break(byte) => breaks.push(self.next_line()),
                _ => return Ok(indent.unwrap_or(deepest)),
            }
        }
    }
}
