//! Bytes to text: encodings, byte order marks and the characters that YAML forbids.

use std::borrow::Cow;

use super::{Span, SyntaxError};

const RESAVE: &str = "save the file as UTF-8";

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark is not part of the result.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, SyntaxError> {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes).map(Cow::Owned),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes).map(Cow::Owned),
        [0, 1..=127, 0, ..] | [1..=127, 0, _, 0, ..] => {
            Err(SyntaxError::new(end_of(""), "the file is UTF-16 without a byte order mark", RESAVE))
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(rest).map(Cow::Borrowed),
        _ => utf8(bytes).map(Cow::Borrowed),
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, SyntaxError> {
    str::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        let message = format!("byte 0x{:02X} is not UTF-8; the file may be in Latin-1 or Windows-1252", rest[0]);
        SyntaxError::new(end_of(&String::from_utf8_lossy(valid)), message, RESAVE)
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, SyntaxError> {
    let (pairs, odd) = bytes.as_chunks();
    let broken = |text: &str| SyntaxError::new(end_of(text), "the file is not valid UTF-16", RESAVE);
    let mut text = String::with_capacity(pairs.len());
    for c in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(c.map_err(|_| broken(&text))?);
    }
    if odd.is_empty() { Ok(text) } else { Err(broken(&text)) }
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
