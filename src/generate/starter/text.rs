//! Writing `olmkit.yaml` for a person to go on with.

use serde_json::Value;

use crate::generate::{Remedy, edit};
use crate::yaml;

/// A list this short in flow style stays on its key's line.
const ONE_LINE: usize = 90;

struct Section {
    key: &'static str,
    value: Value,
    comment: Option<&'static str>,
    /// Entries for the maintainer to fill in, written as comments.
    hints: Vec<String>,
}

/// Top-level keys in the order that they were first set.
#[derive(Default)]
pub struct Outline(Vec<Section>);

impl Outline {
    fn section(&mut self, key: &'static str) -> &mut Section {
        let place = self.0.iter().position(|section| section.key == key).unwrap_or(self.0.len());
        if place == self.0.len() {
            self.0.push(Section { key, value: Value::Null, comment: None, hints: Vec::new() });
        }
        &mut self.0[place]
    }

    /// A null value writes nothing.
    pub fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.section(key).value = value.into();
    }

    pub fn set_inner(&mut self, key: &'static str, inner: &str, value: impl Into<Value>) {
        edit::set(&mut self.section(key).value, &[], inner, value);
    }

    pub fn set_with_comment(&mut self, key: &'static str, value: Value, comment: &'static str) {
        self.set(key, value);
        self.section(key).comment = Some(comment);
    }

    pub fn hint(&mut self, key: &'static str, hints: Vec<String>) {
        self.section(key).hints = hints;
    }

    pub fn to_text(&self) -> String {
        let mut text = "# `olmkit schema` describes every key.\n".to_owned();
        for Section { key, value, comment, hints } in
            self.0.iter().filter(|section| !section.value.is_null() || !section.hints.is_empty())
        {
            text.extend(comment.map(|comment| format!("# {comment}\n")));
            let flow = yaml::to_flow(value);
            let is_long_list = value.is_array() && (flow.len() > ONE_LINE || value[0].is_object());
            if !value.is_null() && !value.is_object() && !is_long_list {
                text += &format!("{key}: {flow}\n");
                continue;
            }
            if value.is_null() {
                text += &format!("# {key}:\n");
                text.extend(hints.iter().map(|hint| format!("#   {hint}\n")));
                continue;
            }
            text += &format!("{key}:\n");
            let indented = |line: &str| if line.is_empty() { "\n".to_owned() } else { format!("  {line}\n") };
            text.extend(yaml::to_string(value).lines().map(indented));
            text.extend(hints.iter().map(|hint| format!("  # {hint}\n")));
        }
        text
    }
}

/// `config` with one more item at the end of a top-level list, and all else as it was.
/// `None` if that list is written in flow style.
pub fn with_entry(config: &str, remedy: &Remedy) -> Option<String> {
    let lines: Vec<&str> = config.split_inclusive('\n').collect();
    let content = |line: &str| line.split('#').next().unwrap_or_default().trim().to_owned();
    let heading = format!("{}:", remedy.section);
    let end_line = |text: String| if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" };
    let Some(start) = lines.iter().position(|line| line.starts_with(&heading)) else {
        return Some(format!("{}{heading}\n{}", end_line(config.to_owned()), remedy.lines("  ")));
    };
    if content(lines[start]) != heading {
        return None;
    }
    let rest = lines.iter().copied().enumerate().skip(start + 1).filter(|(_, line)| !content(line).is_empty());
    let body: Vec<(usize, &str)> = rest.take_while(|(_, line)| line.starts_with([' ', '-'])).collect();
    let indent = match body.first() {
        Some((_, line)) => line.split_once('-').map(|(indent, _)| indent).filter(|indent| indent.trim().is_empty())?,
        None => "  ",
    };
    let end = body.last().map_or(start, |(index, _)| *index) + 1;
    Some(format!("{}{}{}", end_line(lines[..end].concat()), remedy.lines(indent), lines[end..].concat()))
}
