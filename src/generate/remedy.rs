//! The entry of `olmkit.yaml` that gets past a stop.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::finding::rule::Rule;
use crate::k8s::Object;
use crate::yaml::to_flow;

/// One item for one of the configuration's top-level lists.
#[derive(Clone, Debug, PartialEq)]
pub struct Remedy {
    pub section: &'static str,
    /// In the order that they are written.
    fields: Vec<(&'static str, Value)>,
    /// Why, for an entry that has no `reason` key.
    comment: Option<String>,
}

impl Remedy {
    fn new(section: &'static str, fields: Vec<(&'static str, Value)>) -> Self {
        Self { section, fields, comment: None }
    }

    pub fn exclude(object: Object<'_>, reason: &str) -> Self {
        Self::new("exclude", vec![("target", target(object)), ("reason", reason.into())])
    }

    pub fn exclude_webhook(object: Object<'_>, webhook: &str, reason: &str) -> Self {
        Self::new("exclude", vec![("target", target(object)), ("webhook", webhook.into()), ("reason", reason.into())])
    }

    pub fn accept(rule: &Rule, object: Object<'_>, reason: &str) -> Self {
        Self::new("accept", vec![("rule", rule.id.into()), ("target", target(object)), ("reason", reason.into())])
    }

    pub fn keep_binding(object: Object<'_>, reason: &str) -> Self {
        Self::new("keepBindings", vec![("target", target(object)), ("reason", reason.into())])
    }

    pub fn patch(object: Object<'_>, operations: Vec<Value>, why: String) -> Self {
        Self {
            comment: Some(why),
            ..Self::new("patches", vec![("target", target(object)), ("patch", operations.into())])
        }
    }

    /// Narrows the target to one namespace, where another holds an object of the same name.
    pub fn in_namespace(mut self, namespace: &str) -> Self {
        for (_, target) in self.fields.iter_mut().filter(|(key, _)| *key == "target") {
            super::edit::set(target, &[], "namespace", pattern(namespace));
        }
        self
    }

    /// The list item as lines of YAML, each starting with `indent`.
    pub fn lines(&self, indent: &str) -> String {
        let mut out =
            self.comment.as_ref().map(|why| format!("{indent}# {}\n", crate::text::one_line(why))).unwrap_or_default();
        for (index, (key, value)) in self.fields.iter().enumerate() {
            let _ = write!(out, "{indent}{} {key}:", if index == 0 { '-' } else { ' ' });
            let _ = match value {
                Value::Array(items) => writeln!(out)
                    .and(items.iter().try_for_each(|item| writeln!(out, "{indent}    - {}", to_flow(item)))),
                _ => writeln!(out, " {}", to_flow(value)),
            };
        }
        out
    }
}

/// The entries as they would stand in the file.
pub fn snippet(remedies: &[Remedy]) -> String {
    let section = |same: &[Remedy]| {
        format!("{}:\n{}", same[0].section, same.iter().map(|remedy| remedy.lines("  ")).collect::<String>())
    };
    remedies.chunk_by(|a, b| a.section == b.section).map(section).collect::<String>().trim_end().to_owned()
}

fn target(object: Object<'_>) -> Value {
    json!({"kind": pattern(object.kind()), "name": pattern(object.name())})
}

/// Selectors are regular expressions. A dot matches itself, so most names stay readable.
fn pattern(name: &str) -> String {
    if name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_:.".contains(&b)) {
        name.to_owned()
    } else {
        regex::escape(name)
    }
}
