//! The types that PyYAML gives to values. It reads a few bare scalars otherwise than Kubernetes does (yaml/pyyaml
//! 6.0.3, lib/yaml/resolver.py).

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::yaml::Node;

const STRING: &str = "a string";

/// As [`Node::type_name`].
pub fn name(node: Node<'_>) -> &'static str {
    static BASE_60: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"^[-+]?(?:[1-9][0-9_]*(?::[0-5]?[0-9])+|[0-9][0-9_]*(?::[0-5]?[0-9])+\.[0-9_]*)$").ok()
    });
    let (text, written) = (node.str(), node.location().span.length as usize);
    // Quotes would make it longer than its value.
    let is_bare_figure = written == text.len() && text.starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c));
    match node.as_bool() {
        // `y` and `n`.
        Some(_) if written == 1 => STRING,
        None if is_bare_figure && timestamp(text).is_some() => "a date",
        None if is_bare_figure && BASE_60.as_ref().is_some_and(|form| form.is_match(text)) => "a number",
        _ => node.type_name(),
    }
}

/// The numbers of a timestamp, from the year to the second, if `text` has that form.
pub fn timestamp(text: &str) -> Option<Captures<'_>> {
    static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let time = r"(?:[Tt]|[ \t]+)([0-9]{1,2}):([0-9]{2}):([0-9]{2})(?:\.[0-9]*)?(?:[ \t]*(?:Z|[-+][0-9:]{1,5}))?";
        Regex::new(&format!("^([0-9]{{4}})-([0-9]{{1,2}})-([0-9]{{1,2}})(?:{time})?$")).ok()
    });
    (text.len() >= 10 && text.as_bytes()[4] == b'-').then(|| FORM.as_ref()?.captures(text))?
}

pub fn is_string(node: Node<'_>) -> bool {
    name(node) == STRING
}

/// For a check of types. A date, which JSON lacks, is a number.
pub fn to_json(node: Node<'_>) -> Value {
    match name(node) {
        _ if node.is_seq() => node.items().map(to_json).collect(),
        _ if node.is_map() => node.entries().map(|(key, value)| (key, to_json(value))).collect(),
        same if same == node.type_name() => node.to_json(),
        STRING => node.text().into(),
        _ => 0.into(),
    }
}
