//! The places and values in JSON text, which allows escapes and characters that Kubernetes' YAML does not.

use std::borrow::Cow;

use super::build::Builder;
use super::scalar::{self, Plain};
use super::{Leniency, Span, SyntaxError, text};

/// Adds one value, which is known to be well-formed and starts at `origin`. Returns the place after it.
pub(super) fn read(source: &str, origin: Span, builder: &mut Builder) -> Result<Span, SyntaxError> {
    let (mut rest, mut place) = (source, origin);
    while let Some(&first) = rest.as_bytes().first() {
        let is_filler = |byte: u8| matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b',' | b':');
        let until = |stop: &dyn Fn(u8) -> bool| rest.bytes().position(stop).unwrap_or(rest.len());
        let (token, after) = rest.split_at(match first {
            b'"' => string_length(rest.as_bytes()),
            b'{' | b'[' | b'}' | b']' => 1,
            _ if is_filler(first) => until(&|byte| !is_filler(byte)),
            _ => until(&|byte| is_filler(byte) || matches!(byte, b'}' | b']')),
        });
        let next = text::after(place, token);
        let span = Span { length: next.column.saturating_sub(place.column), ..place };
        match first {
            b'"' => builder.scalar(&unescaped(token), false, None, 0, span)?,
            b'{' | b'[' => builder.start(first == b'{', 0, span)?,
            b'}' | b']' => builder.end()?,
            _ if is_filler(first) => {}
            _ if scalar::resolve(token) == Plain::Str => {
                return Err(SyntaxError::new(span, format!("`{token}` is too large a number"), "quote it"));
            }
            _ => builder.scalar(token, true, None, 0, span)?,
        }
        (rest, place) = (after, next);
    }
    if !builder.end_document(origin)? {
        builder.note(Leniency::EmptyDocument, place);
    }
    Ok(place)
}

/// With both quotes.
fn string_length(bytes: &[u8]) -> usize {
    let mut end = 1;
    while let Some(distance) = bytes.get(end..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        end += distance + 1;
        if bytes[end - 1] == b'"' {
            return end;
        }
        end += 1;
    }
    bytes.len()
}

/// As in Go, half a surrogate pair becomes U+FFFD.
fn unescaped(quoted: &str) -> Cow<'_, str> {
    if !quoted.contains('\\') {
        return quoted[1..quoted.len() - 1].into();
    }
    let lossy = || {
        // Read as bytes, each half comes out as three that are not UTF-8, of which the first is 0xED.
        let bytes = serde_json::from_str::<std::ffi::CString>(quoted).unwrap_or_default().into_bytes();
        let mend = |part: std::str::Utf8Chunk<'_>| {
            format!("{}{}", part.valid(), if part.invalid() == [0xED] { "\u{FFFD}" } else { "" })
        };
        bytes.utf8_chunks().map(mend).collect::<String>()
    };
    serde_json::from_str(quoted).unwrap_or_else(|_| lossy()).into()
}
