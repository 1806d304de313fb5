//! Scalars with a tag such as `!!int`.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use regex::Regex;

use crate::yaml::scalar::{self, Plain};
use crate::yaml::{Span, SyntaxError};

/// A tag only checks the type that the text has anyway, but for `!!str`. Unknown ones mean a string.
#[cold]
pub fn resolve(tag: &str, text: &str, span: Span) -> Result<Plain, SyntaxError> {
    let is_integer = scalar::integer(text).is_some();
    match (tag, scalar::resolve(text)) {
        ("null", found @ Plain::Null) | ("bool", found @ Plain::Bool(_)) => Ok(found),
        ("int", found) if is_integer => Ok(found),
        ("float", Plain::Int(value)) => Ok(scalar::from_float(value as f64)),
        ("float", found @ (Plain::Float(_) | Plain::NotFinite)) if !is_integer => Ok(found),
        ("timestamp", _) if is_timestamp(text) => Ok(Plain::Str),
        ("null" | "bool" | "int" | "float" | "timestamp", _) => {
            Err(SyntaxError::new(span, format!("`{text}` is not a !!{tag}"), "remove the tag"))
        }
        _ => Ok(Plain::Str),
    }
}

fn is_timestamp(text: &str) -> bool {
    static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let time = r"([01]?\d|2[0-3])(:[0-5]?\d){2}([.,]\d+)?";
        Regex::new(&format!(r"(?-u)^(\d{{4}})-(\d\d?)-(\d\d?)([Tt]{time}(Z|[-+]\d\d:\d\d)| +{time})?$")).ok()
    });
    let date = || {
        let parts = FORM.as_ref()?.captures(text)?;
        jiff::civil::Date::new(parts[1].parse().ok()?, parts[2].parse().ok()?, parts[3].parse().ok()?).ok()
    };
    date().is_some()
}

/// Go writes U+FFFD for each byte that is not UTF-8.
#[cold]
pub fn binary(text: &str, span: Span) -> Result<String, SyntaxError> {
    let bytes = decode_base64(text).ok_or_else(|| {
        SyntaxError::new(span, "a !!binary value is not base64", "remove the tag, or encode the value")
    })?;
    Ok(bytes.utf8_chunks().map(|part| part.valid().to_owned() + &"\u{FFFD}".repeat(part.invalid().len())).collect())
}

/// As Go decodes it: line breaks and stray trailing bits pass, and padding is required.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    LENIENT.decode(text.replace(['\r', '\n'], "")).ok()
}
