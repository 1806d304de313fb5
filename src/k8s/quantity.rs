//! Kubernetes' quantities, such as `500m` and `64Mi`.

use crate::yaml::Node;

/// The amount in thousandths, rounded up as the server rounds it. `None` if it is no quantity.
pub fn millis(node: Node<'_>) -> Option<f64> {
    let exact = node.as_number().or_else(|| parse(node.as_str()?.trim()))? * 1000.0;
    // Without the allowance, the error in 0.007 * 1000 would round up to 8.
    Some((exact.abs() * (1.0 - 1e-15)).ceil().copysign(exact))
}

fn parse(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (digits, suffix) =
        unsigned.split_at(unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len()));
    let number: f64 = match digits {
        _ if text.is_empty() => return None,
        "" | "." => 0.0,
        _ => digits.parse().ok()?,
    };
    let position =
        |suffixes: &[&str]| (0..).zip(suffixes).find_map(|(index, &known)| (known == suffix).then_some(index));
    let scale = if let Some(index) = position(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
        1000f64.powi(index - 3)
    } else if let Some(index) = position(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
        1024f64.powi(index + 1)
    } else {
        10f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?)
    };
    Some(if text.starts_with('-') { -number } else { number } * scale)
}
