//! The string formats that Kubernetes enforces. Where its grammar is intricate, ours is a little wider.

use std::net::{IpAddr, Ipv6Addr};

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::pattern;
use crate::k8s::names::Grammar;

/// Whether `text` has the format. Any text has a format that Kubernetes does not know.
pub fn accepts(format: &str, text: &str) -> bool {
    let like = |pattern: &str| pattern::matches(pattern, text) != Some(false);
    let digits = || text.bytes().filter(u8::is_ascii_digit).count();
    match format.replace('-', "").as_str() {
        "byte" => base64(text).is_some_and(|bytes| !bytes.is_empty()),
        "date" => is_date(text),
        "datetime" => is_date_time(text),
        "duration" => is_duration(text),
        "ipv4" => text.contains('.') && ip(text).is_some(),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "cidr" => cidr(text).is_some(),
        "uri" => (text.starts_with('/') || text == "*" || has_scheme(text)) && !text.contains(char::is_control),
        "email" => text.rsplit_once('@').is_some_and(|(user, host)| !user.is_empty() && !host.is_empty()),
        "hostname" => text.len() <= 255 && text.split('.').all(is_host_part),
        "mac" => like(r"^(?i:[\da-f]{2}([:-][\da-f]{2}){5,19}|[\da-f]{4}(\.[\da-f]{4}){2,9})$"),
        "uuid" | "uuid3" | "uuid4" | "uuid5" => like(r"^(?i)[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$"),
        "bsonobjectid" => like(r"^(?i)[\da-f]{24}$"),
        "hexcolor" => like(r"^(?i)#?([\da-f]{3}){1,2}$"),
        "rgbcolor" => like(r"^rgb\(\s*\d+\s*(,\s*\d+\s*){2}\)$"),
        "ssn" => like(r"^\d{3}[- ]?\d{2}[- ]?\d{4}$"),
        "isbn" | "isbn10" | "isbn13" => matches!(digits(), 9 | 10 | 13),
        "creditcard" => (13..=16).contains(&digits()),
        "k8sshortname" => Grammar::Label.accepts(text),
        "k8slongname" => Grammar::Subdomain.accepts(text),
        _ => true,
    }
}

/// As Go decodes it: padded, and with line breaks ignored.
pub fn base64(text: &str) -> Option<Vec<u8>> {
    const GO: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    GO.decode(text.replace(['\r', '\n'], "")).ok()
}

/// An address as Kubernetes has always read it, with leading zeros allowed.
pub fn ip(text: &str) -> Option<IpAddr> {
    let octet = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()).then(|| part.parse::<u8>().ok())?;
    text.parse().ok().or_else(|| {
        let octets: Vec<u8> = text.split('.').map(octet).collect::<Option<_>>()?;
        <[u8; 4]>::try_from(octets).ok().map(IpAddr::from)
    })
}

/// The address and the length of the prefix.
pub fn cidr(text: &str) -> Option<(IpAddr, u8)> {
    let (address, length) = text.split_once('/').filter(|(_, length)| !length.starts_with('+'))?;
    let (address, length) = (ip(address)?, length.parse().ok()?);
    (length <= if address.is_ipv4() { 32 } else { 128 }).then_some((address, length))
}

fn has_scheme(text: &str) -> bool {
    text.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    })
}

fn is_host_part(part: &str) -> bool {
    (1..=63).contains(&part.len())
        && !part.starts_with('-')
        && part.chars().all(|c| !c.is_ascii() || c.is_ascii_alphanumeric() || "-$+<=>^`|~".contains(c))
}

/// The numbers in `text`, where `shape` has a `0` for each digit.
fn numbers<const N: usize>(text: &str, shape: &str) -> Option<[u32; N]> {
    let fits = |(found, wanted): (u8, u8)| if wanted == b'0' { found.is_ascii_digit() } else { found == wanted };
    if text.len() != shape.len() || !text.bytes().zip(shape.bytes()).all(fits) {
        return None;
    }
    text.split(['-', ':']).filter_map(|part| part.parse().ok()).collect::<Vec<_>>().try_into().ok()
}

fn is_date(text: &str) -> bool {
    numbers(text, "0000-00-00").is_some_and(|[year, month, day]| {
        let days = match month {
            2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        (1..=12).contains(&month) && (1..=days).contains(&day)
    })
}

/// RFC 3339.
pub fn is_date_time(text: &str) -> bool {
    let Some((date, time)) = text.split_once(['T', 't']) else { return false };
    let Some((clock, rest)) = time.split_at_checked(8) else { return false };
    let zone = rest.strip_prefix(['.', ',']).map_or(rest, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    is_date(date)
        && numbers(clock, "00:00:00").is_some_and(|[hour, minute, second]| hour < 24 && minute < 60 && second < 60)
        && (matches!(zone, "Z" | "z") || zone.strip_prefix(['+', '-']).and_then(|z| numbers::<2>(z, "00:00")).is_some())
}

/// Go's form, or any text that holds a number followed by a unit, as in `3 days`.
fn is_duration(text: &str) -> bool {
    const UNIT: &str =
        r"(?i)\d\.?\s*(ns|us|µs|μs|ms|s|m|h|hr|d|w|wk|(nano|micro|milli|sec|min|hour|day|week)[a-z]*)([^a-z]|$)";
    matches!(text, "0" | "+0" | "-0") || pattern::matches(UNIT, text) != Some(false)
}
