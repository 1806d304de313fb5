//! What a bare scalar means to Kubernetes: the rules of go-yaml v2, then a trip through JSON.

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
    let digits = text.replace('_', "");
    if let Some(value) = integer(&digits) {
        return i64::try_from(value).map_or(Plain::Float(value as f64), Plain::Int);
    }
    // What is left of Rust's float grammar without `inf` and `nan` is YAML's.
    match digits.parse::<f64>() {
        Ok(value) if value.is_finite() => from_float(value),
        _ => Plain::Str,
    }
}

/// Go's `ParseInt` and `ParseUint` with base 0.
fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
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
