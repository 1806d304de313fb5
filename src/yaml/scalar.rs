//! What a bare scalar means to Kubernetes: the rules of go-yaml v2, then a trip through JSON.
//!
//! Source: go.yaml.in/yaml/v2 v2.4.4, resolve.go, and sigs.k8s.io/yaml v1.6.0, yaml.go.

/// The type and value of a plain scalar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Plain {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// `.inf` or `.nan`, which JSON cannot hold.
    NotFinite,
    Str,
}

#[inline]
pub(super) fn resolve(text: &str) -> Plain {
    match text.as_bytes().first() {
        None => Plain::Null,
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => number(text),
        Some(_) if text.len() > 5 => Plain::Str,
        Some(_) => match text {
            "~" | "null" | "Null" | "NULL" => Plain::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => Plain::Bool(true),
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => Plain::Bool(false),
            _ => Plain::Str,
        },
    }
}

fn number(text: &str) -> Plain {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return Plain::NotFinite;
    }
    if !unsigned.bytes().all(|b| b.is_ascii_hexdigit() || b"xXoO_.+-".contains(&b)) {
        return Plain::Str;
    }
    if let Some(value) = integer(text) {
        return i64::try_from(value).map_or(Plain::Float(value as f64), Plain::Int);
    }
    float(text).map_or(Plain::Str, from_float)
}

/// What is left of Rust's float grammar without `inf` and `nan` is YAML's.
fn float(text: &str) -> Option<f64> {
    // After a leading dot the text goes to Go as it is, which takes `_` only between digits.
    let is_digit = |at: Option<usize>| at.and_then(|at| text.as_bytes().get(at)).is_some_and(u8::is_ascii_digit);
    let is_stray = |(at, _): (usize, _)| !is_digit(at.checked_sub(1)) || !is_digit(Some(at + 1));
    let is_refused = text.starts_with('.') && text.match_indices('_').any(is_stray);
    text.replace('_', "").parse().ok().filter(|value: &f64| value.is_finite() && !is_refused)
}

/// Go's `ParseInt` and `ParseUint` with base 0.
pub(super) fn integer(written: &str) -> Option<i128> {
    let text = Some(written.replace('_', "")).filter(|_| !written.starts_with('_'))?;
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'b', b'+' | b'-', ..] if unsigned == text => {
            return i64::from_str_radix(&text[2..], 2).ok().map(i128::from);
        }
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    (unsigned == text || i64::try_from(value).is_ok()).then_some(value)
}

/// The string that a key becomes in JSON, or why it has none.
pub(super) fn key(text: &str, meaning: Plain) -> Result<String, &'static str> {
    Ok(match meaning {
        Plain::Str => text.to_owned(),
        Plain::Null => return Err("a key is null"),
        Plain::Bool(value) => value.to_string(),
        Plain::NotFinite => text.trim_start_matches('+').to_lowercase(),
        Plain::Int(value) if integer(text).is_some() => value.to_string(),
        Plain::Float(_) if integer(text).is_some() => return Err("a key is too large a number"),
        Plain::Int(_) | Plain::Float(_) => float_key(float(text).unwrap_or_default() as f32),
    })
}

/// Go's `FormatFloat(value, 'g', -1, 32)`.
fn float_key(value: f32) -> String {
    let scientific = format!("{value:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((_, -4..6)) => value.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None => scientific.replace("inf", ".inf"),
    }
}

/// JSON writes a whole float without a fraction, so it is read back as an integer.
pub(super) fn from_float(value: f64) -> Plain {
    const RANGE: f64 = 9_223_372_036_854_775_808.0;
    if value.fract() != 0.0 || value.abs() >= RANGE {
        return Plain::Float(value);
    }
    // Through the shortest decimal form, as Go writes it; past 2^53 a cast gives other digits.
    value.to_string().parse().map_or(Plain::Float(value), Plain::Int)
}
