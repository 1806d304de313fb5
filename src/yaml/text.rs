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

/// Refuses control characters, and rewrites the two that go-yaml reads in its own way: U+0085 is a line
/// break, and a byte order mark may start any document, as when files are concatenated.
pub(super) fn normalise(text: &str) -> Result<Cow<'_, str>, SyntaxError> {
    // Without a short circuit inside a chunk, the compiler vectorises this.
    let suspect =
        |b: u8| ((b < 0x20) & (b != b'\n') & (b != b'\r') & (b != b'\t')) | (b == 0x7F) | (b == 0xC2) | (b == 0xEF);
    if !text.as_bytes().chunks(256).any(|chunk| chunk.iter().fold(false, |found, &b| found | suspect(b))) {
        return Ok(Cow::Borrowed(text));
    }
    let forbidden = |c: char| {
        (c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')) || matches!(c, '\u{FFFE}' | '\u{FFFF}')
    };
    if let Some((at, c)) = text.char_indices().find(|&(_, c)| forbidden(c)) {
        let message = format!("control character U+{:04X} is not allowed in YAML", u32::from(c));
        return Err(SyntaxError::new(
            end_of(&text[..at]),
            message,
            "remove it, or escape it in a double-quoted string",
        ));
    }
    Ok(Cow::Owned(text.replace('\u{85}', "\n").replace("\n\u{FEFF}", "\n")))
}

/// The position just after `before`.
pub(super) fn end_of(before: &str) -> Span {
    let line = before.rsplit('\n').next().unwrap_or_default();
    Span {
        line: memchr::memchr_iter(b'\n', before.as_bytes()).count() as u32 + 1,
        column: line.chars().count() as u32 + 1,
        length: 1,
    }
}
