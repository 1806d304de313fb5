//! Writing `olmkit.yaml` for a person to go on with.

use serde_json::Value;

use crate::generate::edit;
use crate::yaml;

/// An entry this short in flow style stays on its key's line.
const ONE_LINE: usize = 100;

/// The keys that lead to a value for the maintainer to fill in, and a sample of it.
type Hint<'a> = (&'a [&'a str], &'a str);

#[derive(Clone)]
struct TopLevelKey {
    key: String,
    value: Value,
    comment: Option<&'static str>,
}

/// Top-level keys in the order that they were first set, and hints, which are written as comments.
#[derive(Clone, Default)]
pub struct ConfigDraft {
    sections: Vec<TopLevelKey>,
    hints: Vec<(Vec<&'static str>, String)>,
}

impl ConfigDraft {
    fn section(&mut self, key: &str) -> &mut TopLevelKey {
        match self.sections.iter().position(|section| section.key == key) {
            Some(place) => &mut self.sections[place],
            None => self.sections.push_mut(TopLevelKey { key: key.to_owned(), value: Value::Null, comment: None }),
        }
    }

    pub fn get(&self, key: &str) -> &Value {
        self.sections.iter().find(|section| section.key == key).map_or(&Value::Null, |section| &section.value)
    }

    /// A null value or an empty list writes nothing.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.section(key).value = Some(value.into()).filter(is_something).unwrap_or_default();
    }

    /// Like [`Self::set`], for a key whose empty list has a meaning.
    pub fn set_list(&mut self, key: &str, items: impl IntoIterator<Item = impl Into<Value>>) {
        self.section(key).value = items.into_iter().collect();
    }

    /// Like [`Self::set`], for a key below the top level.
    pub fn set_inner(&mut self, path: &[&str], key: &str, value: impl Into<Value>) {
        if let (Some(value), [top, rest @ ..]) = (Some(value.into()).filter(is_something), path) {
            edit::set(&mut self.section(top).value, rest, key, value);
        }
    }

    pub fn set_with_comment(&mut self, key: &str, value: Value, comment: &'static str) {
        self.set(key, value);
        self.section(key).comment = Some(comment);
    }

    /// `path` is keys joined by dots.
    pub fn hint(&mut self, path: &'static str, sample: impl Into<String>) {
        let keys: Vec<&str> = path.split('.').collect();
        self.section(keys[0]);
        self.hints.push((keys, sample.into()));
    }

    /// One configuration for several variants, each given with its name and all its settings. What they share stays at
    /// the top, and the rest goes into a target for each. This outline lends its order and comments.
    pub fn with_targets(mut self, mut variants: Vec<(String, Value)>) -> Self {
        let first = variants.first().map(|(_, settings)| settings.clone()).unwrap_or_default();
        let share_channels = variants.iter().all(|(_, settings)| settings["channels"] == first["channels"]);
        self.sections.iter_mut().for_each(|section| section.value = Value::Null);
        for (key, value) in first.as_object().into_iter().flatten() {
            let all = |test: &dyn Fn(&Value) -> bool| variants.iter().all(|(_, settings)| test(settings));
            // A target's channels would take the place of a shared default that is not among them.
            let is_own = key == "source" || (key == "defaultChannel" && !share_channels);
            if is_own {
                continue;
            }
            if all(&|settings| settings[key] == *value) {
                self.section(key).value = value.clone();
                variants.iter_mut().for_each(|(_, settings)| drop(edit::remove(settings, "", key)));
                continue;
            }
            let mut shared = value.as_object().cloned().unwrap_or_default();
            shared.retain(|inner, value| all(&|settings| settings[key][inner] == *value));
            for (_, settings) in &mut variants {
                edit::retain(settings, key, |inner, _| !shared.contains_key(inner));
            }
            self.set(key, Some(shared).filter(|shared| !shared.is_empty()));
        }
        self.set("targets", Value::from_iter(variants));
        self
    }

    pub fn to_text(&self) -> String {
        let mut text = "# `olmkit schema` describes every key.\n".to_owned();
        let hints: Vec<Hint<'_>> = self.hints.iter().map(|(keys, sample)| (&keys[..], sample.as_str())).collect();
        for TopLevelKey { key, value, comment } in &self.sections {
            text.extend(comment.filter(|_| !value.is_null()).map(|comment| format!("# {comment}\n")));
            text += &entry(key, value, &below(&hints, key), true);
        }
        text
    }
}

fn is_something(value: &Value) -> bool {
    !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
}

fn below<'a>(hints: &[Hint<'a>], key: &str) -> Vec<Hint<'a>> {
    hints.iter().filter(|(keys, _)| keys.first() == Some(&key)).map(|(keys, sample)| (&keys[1..], *sample)).collect()
}

/// The next key of each hint, once each.
fn next_keys<'a>(hints: &[Hint<'a>]) -> Vec<&'a str> {
    let mut keys: Vec<&str> = hints.iter().filter_map(|(keys, _)| keys.first().copied()).collect();
    keys.dedup();
    keys
}

fn prefixed(prefix: &str, lines: &str) -> String {
    lines.lines().map(|line| format!("{prefix}{line}\n")).collect()
}

/// Lines from column 0. A map at the top level is a block, so that there is room to add to it.
fn entry(key: &str, value: &Value, hints: &[Hint<'_>], is_top: bool) -> String {
    let (name, flow) = (yaml::to_flow(&key.into()), yaml::to_flow(value));
    let is_short = hints.is_empty() && name.len() + flow.len() <= ONE_LINE;
    let body: String = match value {
        Value::Null if hints.is_empty() && is_top => return String::new(),
        Value::Null if !hints.is_empty() => return prefixed("# ", &sample(key, hints)),
        Value::Object(map) if !map.is_empty() && (is_top || !is_short) => {
            let hinted = next_keys(hints).into_iter().filter(|key| !map.contains_key(*key));
            let keys = map.keys().map(String::as_str).chain(hinted);
            keys.map(|key| entry(key, &value[key], &below(hints, key), false)).collect()
        }
        Value::Array(items) if !items.is_empty() && (!is_short || items[0].is_object()) => {
            items.iter().map(|item| format!("- {}\n", yaml::to_flow(item))).collect()
        }
        _ => return format!("{name}: {flow}\n"),
    };
    format!("{name}:\n{}", prefixed("  ", &body))
}

fn sample(key: &str, hints: &[Hint<'_>]) -> String {
    if let [([], text)] = hints {
        return format!("{key}: {text}\n");
    }
    let body: String = next_keys(hints).into_iter().map(|key| sample(key, &below(hints, key))).collect();
    format!("{key}:\n{}", prefixed("  ", &body))
}
