//! Writing YAML that Kubernetes, and YAML 1.2 readers too, read back as the same values.

use std::fmt::Write;

use serde_json::Value as Json;

use super::scalar::{self, Plain};

/// Readers refuse a longer key unless it is introduced by `? `.
const SIMPLE_KEY_BYTES: usize = 1000;

/// One document in block style: keys sorted, lists in order, LF, and no anchors or tags.
pub fn to_string(value: &Json) -> String {
    let mut out = String::new();
    match value {
        Json::String(text) => {
            inline_string(&mut out, text);
            out.push('\n');
        }
        _ => node(&mut out, value, 0),
    }
    out
}

/// One line in flow style, for short entries that people will edit.
pub fn to_flow(value: &Json) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    let string = |text: &str| {
        let mut out = String::new();
        if text.contains([',', '[', ']', '{', '}', '?']) {
            quoted(&mut out, text)
        } else {
            inline_string(&mut out, text)
        }
        out
    };
    match value {
        Json::Object(entries) => {
            format!(
                "{{{}}}",
                join(entries.iter().map(|(key, value)| format!("{}: {}", string(key), to_flow(value))).collect())
            )
        }
        Json::Array(items) => format!("[{}]", join(items.iter().map(to_flow).collect())),
        Json::String(text) => string(text),
        _ => to_string(value).trim_end().to_owned(),
    }
}

/// Writes `value` from the current column; its further lines get `indent` spaces.
fn node(out: &mut String, value: &Json, indent: usize) {
    match value {
        Json::Object(entries) if !entries.is_empty() => {
            for (index, (key, value)) in entries.iter().enumerate() {
                if index > 0 {
                    pad(out, indent);
                }
                entry(out, key, value, indent);
            }
        }
        Json::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    pad(out, indent);
                }
                out.push_str("- ");
                node(out, item, indent + 2);
            }
        }
        Json::String(text) if fits_a_block(text) => block(out, text, indent),
        _ => {
            match value {
                Json::String(text) => inline_string(out, text),
                Json::Number(number) if number.is_f64() => float(out, number.as_f64().unwrap_or_default()),
                _ => out.push_str(&value.to_string()),
            }
            out.push('\n');
        }
    }
}

fn entry(out: &mut String, key: &str, value: &Json, indent: usize) {
    let start = out.len();
    inline_string(out, key);
    let is_long = out.len() - start > SIMPLE_KEY_BYTES;
    if is_long {
        out.insert_str(start, "? ");
        out.push('\n');
        pad(out, indent);
    }
    out.push(':');
    let (own_line, inner) = match value {
        Json::Object(entries) if !entries.is_empty() => (true, indent + 2),
        Json::Array(items) if !items.is_empty() => (true, if is_long { indent + 2 } else { indent }),
        _ => (false, indent + 2),
    };
    if own_line {
        out.push('\n');
        pad(out, inner);
    } else {
        out.push(' ');
    }
    node(out, value, inner);
}

fn pad(out: &mut String, indent: usize) {
    out.extend(std::iter::repeat_n(' ', indent));
}

/// Never with an exponent, which YAML 1.1 and 1.2 spell differently.
fn float(out: &mut String, value: f64) {
    let fraction = if value.fract() == 0.0 { ".0" } else { "" };
    let _ = write!(out, "{value}{fraction}");
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

/// Only what needs no indentation or keep indicator, survives an editor that trims lines, and passes
/// yamllint, which allows two blank lines in a row.
fn fits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && !text.contains("\n\n\n\n")
        && !text.chars().any(|c| needs_escape(c) && c != '\n' && c != '\t')
        && !text.split('\n').any(|line| line.ends_with([' ', '\t']))
}

fn block(out: &mut String, text: &str, indent: usize) {
    out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
    for line in text.lines() {
        if !line.is_empty() {
            pad(out, indent);
            out.push_str(line);
        }
        out.push('\n');
    }
}

fn inline_string(out: &mut String, text: &str) {
    if can_be_bare(text) { out.push_str(text) } else { quoted(out, text) }
}

fn quoted(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            '\r' => out.push_str("\\r"),
            _ if needs_escape(c) => drop(write!(out, "\\u{:04X}", u32::from(c))),
            _ => out.push(c),
        }
    }
    out.push('"');
}

fn can_be_bare(text: &str) -> bool {
    let starts_well = match text.as_bytes() {
        [] | [b'-'] | [b'-', b' ', ..] | [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [first, ..] => !b" ?:,[]{}#&*!|<>'\"%@`".contains(first),
    };
    starts_well
        && !text.ends_with([' ', ':'])
        && text != "="
        && scalar::resolve(text) == Plain::Str
        && !is_numeric_elsewhere(text)
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.chars().any(needs_escape)
}

/// Dates, base-60 numbers and numbers too large for Go, which other readers do not take for strings.
fn is_numeric_elsewhere(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['+', '-']);
    let made_of = |extra: &[u8]| unsigned.bytes().all(|b| b.is_ascii_digit() || extra.contains(&b));
    let is_date = matches!(unsigned.as_bytes(), [b'0'..=b'9', _, _, b'0'..=b'9', b'-', b'0'..=b'9', ..]);
    is_date
        || unsigned.starts_with("0x")
        || unsigned.starts_with("0o")
        || unsigned.starts_with("0b")
        || (unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && made_of(b"_:.eE+-")
            && unsigned.matches('.').count() < 2)
}
