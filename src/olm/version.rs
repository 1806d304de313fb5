//! Versions as OLM reads them. `semver::Version::parse` is the strict form.

use semver::Version;

/// Allows spaces around it, a leading `v`, leading zeros, and a missing minor or patch number.
pub fn tolerant(text: &str) -> Option<Version> {
    let text = text.trim();
    let mut parts: Vec<String> =
        text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(without_leading_zeros).collect();
    if parts.len() < 3 && parts.last()?.contains(['-', '+']) {
        return None;
    }
    parts.resize(3, "0".to_owned());
    Version::parse(&parts.join(".")).ok()
}

fn without_leading_zeros(part: &str) -> String {
    let rest = part.trim_start_matches('0');
    if rest.len() == part.len() || rest.starts_with(|c: char| c.is_ascii_digit()) {
        rest.to_owned()
    } else {
        format!("0{rest}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_and_padded_forms_are_filled_in() {
        for (written, read) in [(" v1.2 ", "1.2.0"), ("01.00.0-rc.1", "1.0.0-rc.1"), ("3", "3.0.0")] {
            assert_eq!(tolerant(written).unwrap().to_string(), read);
        }
        for written in ["", "1.2-rc", "1..2", "latest", "1.2.3.4"] {
            assert_eq!(tolerant(written), None, "{written}");
        }
    }
}
