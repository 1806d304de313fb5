//! `{{ version }}` and its like, in the values that may hold them.

use std::collections::BTreeMap;

use semver::Version;

use super::Config;
use crate::error::Result;
use crate::yaml::{Node, Part};

pub const BUILT_IN: [&str; 5] = ["version", "major", "minor", "patch", "package"];

/// The top-level keys below which variables are filled in.
const EXPANDED: [&str; 12] = [
    "source",
    "channels",
    "defaultChannel",
    "csv",
    "images",
    "dependencies",
    "properties",
    "annotations",
    "imageLabels",
    "flags",
    "env",
    "configFiles",
];

/// The top-level keys that hold other people's text, or variables that are filled in elsewhere.
const NOT_OURS: [&str; 10] =
    ["patches", "objects", "roles", "targets", "variables", "out", "publish", "exclude", "accept", "allow"];

impl Config {
    /// `text` with its variables filled in for this version. Other braces stay, as a Helm argument may hold some.
    pub fn expand(&self, text: &str, version: &Version) -> String {
        let built_in = |name: &str| match name {
            "version" => Some(version.to_string()),
            "major" => Some(version.major.to_string()),
            "minor" => Some(version.minor.to_string()),
            "patch" => Some(version.patch.to_string()),
            "package" => Some(self.settings.package.clone().unwrap_or_default()),
            _ => None,
        };
        let own = |name: &str| self.settings.variables.get(name).map(|value| fill(value, &built_in));
        fill(text, &|name| built_in(name).or_else(|| own(name)))
    }

    /// The configuration with its variables filled in. `set` outranks its own.
    pub(super) fn expanded(mut self, set: &BTreeMap<String, String>, version: &Version) -> Result<Self> {
        self.settings.variables.extend(set.clone());
        let mut root = Part::from(self.node());
        for (key, value) in self.node().entries().filter(|(key, _)| EXPANDED.contains(key)) {
            root.set(key, map_strings(value, &|text| self.expand(text, version)));
        }
        let (document, variables) = (root.finish(self.node()), self.settings.variables.clone());
        let mut config = self.with_document(document)?;
        config.settings.variables = variables;
        Ok(config)
    }

    /// Each variable that is still written in a value of ours.
    pub fn unexpanded(&self) -> Vec<(Node<'_>, &str)> {
        let ours = self.node().entries().filter(|(key, _)| !NOT_OURS.contains(key));
        let values = ours.flat_map(|(_, value)| scalars(value));
        values.flat_map(|value| names(value.str()).map(move |name| (value, name))).collect()
    }
}

/// The names of the variables in `text`.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0.trim())).filter(|name| is_name(name))
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// For `out`: the folder above, if the path ends in a folder for each version.
pub fn above_version(path: &str) -> Option<&str> {
    let path = path.trim_end_matches('/');
    let (parent, last) = path.rsplit_once('/').unwrap_or(("", path));
    (last.replace(' ', "") == "{{version}}").then_some(parent)
}

/// Every value at or below `node` that is neither a list nor a map.
pub(super) fn scalars(node: Node<'_>) -> Vec<Node<'_>> {
    match node.is_map() || node.is_seq() {
        true => node.items().chain(node.entries().map(|(_, value)| value)).flat_map(scalars).collect(),
        false => vec![node],
    }
}

fn map_strings<'a>(node: Node<'a>, change: &dyn Fn(&str) -> String) -> Part<'a> {
    match node.as_str() {
        Some(text) if text.contains("{{") => Part::from(change(text)).at(node),
        _ if node.is_seq() => Part::list(node.items().map(|item| map_strings(item, change))).at(node),
        _ if node.is_map() => Part::map(node.entries().map(|(key, value)| (key, map_strings(value, change)))).at(node),
        _ => node.into(),
    }
}

fn fill(text: &str, value_of: &dyn Fn(&str) -> Option<String>) -> String {
    let mut result = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("{{")
        && let Some((name, after)) = after.split_once("}}")
    {
        result.push_str(before);
        result.push_str(&value_of(name.trim()).unwrap_or_else(|| format!("{{{{{name}}}}}")));
        rest = after;
    }
    result + rest
}
