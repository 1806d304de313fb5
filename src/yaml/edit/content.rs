//! A value on its way into a file, and how it is to look there.

use serde_json::Value;

use crate::text::one_line;
use crate::yaml::{to_flow, to_string};

/// A value to write. From a plain value it is in block style, as manifests are.
#[derive(Clone, Debug, PartialEq)]
pub struct NewValue {
    pub(crate) value: Value,
    /// The keys in the order to write them, for the short style.
    order: Vec<String>,
    comment: Option<String>,
}

impl NewValue {
    /// A map in the short style of `olmkit.yaml`: one key a line in this order, with values in flow style.
    pub fn fields<K: Into<String>>(fields: impl IntoIterator<Item = (K, Value)>) -> Self {
        let fields: Vec<(String, Value)> = fields.into_iter().map(|(key, value)| (key.into(), value)).collect();
        let order = fields.iter().map(|(key, _)| key.clone()).collect();
        Self { value: Value::Object(fields.into_iter().collect()), order, comment: None }
    }

    /// A comment for the line above. It is left out where the value goes between brackets.
    pub fn comment(self, comment: impl Into<String>) -> Self {
        Self { comment: Some(comment.into()), ..self }
    }

    /// The value alone, as lines from column 0.
    pub(crate) fn text(&self) -> String {
        if self.order.is_empty() {
            return to_string(&self.value);
        }
        let line = |key: &String| {
            let name = to_flow(&key.as_str().into());
            match &self.value[key] {
                Value::Array(items) if items.iter().any(Value::is_object) => {
                    items.iter().fold(format!("{name}:\n"), |out, item| format!("{out}  - {}\n", to_flow(item)))
                }
                value => format!("{name}: {}\n", to_flow(value)),
            }
        };
        self.order.iter().map(line).collect()
    }

    /// As an item of a list, with its comment.
    pub(crate) fn as_item(&self) -> String {
        self.commented(match self.order[..] {
            [] => to_string(&Value::Array(vec![self.value.clone()])),
            _ => format!("- {}", &indented(&self.text(), 2)[2..]),
        })
    }

    /// As the value of `key`, with its comment.
    pub(crate) fn as_entry(&self, key: &str) -> String {
        self.commented(match self.order[..] {
            [] => to_string(&[(key, self.value.clone())].into_iter().collect()),
            _ => format!("{}:\n{}", to_flow(&key.into()), indented(&self.text(), 2)),
        })
    }

    fn commented(&self, lines: String) -> String {
        self.comment.iter().map(|comment| format!("# {}\n", one_line(comment))).chain([lines]).collect()
    }
}

impl<T: Into<Value>> From<T> for NewValue {
    fn from(value: T) -> Self {
        Self { value: value.into(), order: Vec::new(), comment: None }
    }
}

/// Each line that is not empty, moved right.
pub fn indented(lines: &str, by: usize) -> String {
    lines.lines().map(|line| format!("{:by$}{line}\n", "", by = if line.is_empty() { 0 } else { by })).collect()
}
