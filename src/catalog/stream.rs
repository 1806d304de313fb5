//! Editing a catalog file so that all but the changed objects keep their bytes, comments included.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::{Identity, Syntax};
use crate::yaml;

pub struct Stream {
    syntax: Syntax,
    has_crlf: bool,
    parts: Vec<DocumentText>,
}

/// One document's text. A part of only comments has no identity.
struct DocumentText {
    text: String,
    identity: Option<Identity>,
}

impl Stream {
    pub fn new(text: &str, if_empty: Syntax) -> Self {
        let (syntax, mut cuts) = match json_ends(text) {
            Some(ends) if ends.is_empty() => (if_empty, ends),
            Some(ends) => (Syntax::Json, ends),
            None => (Syntax::Yaml, yaml_starts(text)),
        };
        cuts.insert(0, 0);
        cuts.push(text.len());
        let texts = cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]).filter(|text| !text.is_empty());
        let parts =
            texts.map(|text| DocumentText { text: text.to_owned(), identity: read(text).as_ref().map(Identity::of) });
        Self { syntax, has_crlf: text.contains("\r\n"), parts: parts.collect() }
    }

    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.text.as_str()).collect()
    }

    /// Replaces the object that has the identity of `object`. Returns whether there is one.
    pub fn replace(&mut self, object: &Value) -> bool {
        let identity = Some(Identity::of(object));
        let Some(index) = self.parts.iter().position(|part| part.identity == identity) else { return false };
        let old = &self.parts[index].text;
        if read(old).as_ref() != Some(object) {
            self.parts[index].text = self.with_entries_added(old, object).unwrap_or_else(|| self.write(object));
        }
        true
    }

    /// Adds an object among those of its package, where opm would put it.
    pub fn insert(&mut self, object: &Value) {
        let identity = Identity::of(object);
        let precedes = |part: &DocumentText| {
            part.identity.as_ref().is_some_and(|it| it.package == identity.package && *it < identity)
        };
        let index = self.parts.iter().rposition(precedes).map_or(self.parts.len(), |before| before + 1);
        if let Some(before) = self.parts[..index].last_mut().filter(|part| !part.text.ends_with('\n')) {
            before.text.push('\n');
        }
        // opm refuses a document of only comments, so the object joins one that it would leave behind.
        let mut text = self.write(object);
        if self.syntax == Syntax::Yaml && self.parts[..index].last().is_some_and(|part| read(&part.text).is_none()) {
            text = text.split_inclusive('\n').skip(1).collect();
        }
        self.parts.insert(index, DocumentText { text, identity: Some(identity) });
    }

    fn write(&self, object: &Value) -> String {
        self.line_ends(self.syntax.write(object))
    }

    fn line_ends(&self, text: String) -> String {
        if self.has_crlf { text.replace('\n', "\r\n") } else { text }
    }

    /// The text of a YAML channel with more lines at the end of its `entries`, if that alone makes it `wanted`.
    fn with_entries_added(&self, text: &str, wanted: &Value) -> Option<String> {
        let known = read(text)?["entries"].as_array()?.len();
        let added = yaml::to_string(&wanted["entries"].as_array()?.get(known..)?.into());
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let start = lines.iter().position(|line| line.starts_with("entries:"))? + 1;
        let is_filler = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
        let list = lines[start..].iter().take_while(|line| line.starts_with([' ', '-']) || is_filler(line));
        let (last, _) = list.clone().enumerate().filter(|(_, line)| !is_filler(line)).last()?;
        let indent = list.clone().find(|line| !is_filler(line))?.split('-').next()?;
        let added = self.line_ends(added.lines().map(|line| format!("{indent}{line}\n")).collect());
        let (before, after) = lines.split_at(start + last + 1);
        let edited = [before.concat(), added, after.concat()].concat();
        (read(&edited).as_ref() == Some(wanted)).then_some(edited)
    }
}

fn read(text: &str) -> Option<Value> {
    let path: Arc<Path> = Path::new("").into();
    yaml::parse(text.as_bytes()).ok()?.documents(&path).next().map(yaml::Node::to_json)
}

/// Where each value of a JSON stream ends, with its line break; `None` if the text is not one.
fn json_ends(text: &str) -> Option<Vec<usize>> {
    let body = text.trim_start_matches('\u{FEFF}');
    let mut values = serde_json::Deserializer::from_str(body).into_iter::<serde::de::IgnoredAny>();
    let mut ends = Vec::new();
    while let Some(value) = values.next() {
        value.ok()?;
        ends.push(text.len() - body[values.byte_offset()..].trim_start().len());
    }
    Some(ends)
}

fn yaml_starts(text: &str) -> Vec<usize> {
    let is_marker = |&at: &usize| text[at + 3..].chars().next().is_none_or(char::is_whitespace);
    let starts_line = |&at: &usize| text[..at].ends_with('\n');
    text.match_indices("---").map(|(at, _)| at).filter(starts_line).filter(is_marker).collect()
}
