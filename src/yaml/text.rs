//! Bytes to text: encodings, byte order marks and the characters that YAML forbids.

use std::borrow::Cow;

use super::{Span, SyntaxError};

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark is not part of the result.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, SyntaxError> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let (at, message) = if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        (at, "this NUL is not text; the file may be UTF-16 without a byte order mark".to_owned())
    } else if is_malformed {
        let message = format!("this is not {}; the file may be in Latin-1 or Windows-1252", encoding.name());
        (text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default(), message)
    } else {
        return Ok(text);
    };
    Err(SyntaxError::new(end_of(&text[..at]), message, "save the file as UTF-8"))
}

/// Refuses the control characters that YAML forbids.
pub(super) fn check_characters(text: &str, origin: Span) -> Result<(), SyntaxError> {
    // Without a short circuit inside a chunk, the compiler vectorises this.
    let suspect =
        |b: u8| ((b < 0x20) & (b != b'\n') & (b != b'\r') & (b != b'\t')) | (b == 0x7F) | (b == 0xC2) | (b == 0xEF);
    if !text.as_bytes().chunks(256).any(|chunk| chunk.iter().fold(false, |found, &b| found | suspect(b))) {
        return Ok(());
    }
    let forbidden = |c: char| {
        (c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')) || matches!(c, '\u{FFFE}' | '\u{FFFF}')
    };
    let Some((at, c)) = text.char_indices().find(|&(_, c)| forbidden(c)) else { return Ok(()) };
    let message = format!("control character U+{:04X} is not allowed in YAML", u32::from(c));
    Err(SyntaxError::new(after(origin, &text[..at]), message, "remove it, or escape it in a double-quoted string"))
}

/// Counts eight at a time, since indentation is half of a CRD.
#[inline]
pub fn leading_spaces(bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let others = u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return index * 8 + others.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + rest.iter().take_while(|&&byte| byte == b' ').count()
}

/// The position just after `before`, the start of a file.
pub(super) fn end_of(before: &str) -> Span {
    after(Span { line: 1, column: 1, length: 1 }, before)
}

/// The position just after `text`, which starts at `start`.
pub(super) fn after(start: Span, text: &str) -> Span {
    let (lines, column, last) = match memchr::memrchr(b'\n', text.as_bytes()) {
        Some(at) => (memchr::memchr_iter(b'\n', text.as_bytes()).count(), 1, &text[at + 1..]),
        None => (0, start.column, text),
    };
    Span { line: start.line + lines as u32, column: column + last.chars().count() as u32, length: 1 }
}
