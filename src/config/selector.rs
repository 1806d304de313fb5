//! Choosing objects, spelt as kustomize spells a patch's `target`.

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::k8s::Object;
use crate::k8s::names::Grammar;
use crate::yaml::Node;

/// The objects that match every field given.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Selector {
    pub group: Option<Pattern>,
    pub version: Option<Pattern>,
    pub kind: Option<Pattern>,
    pub name: Option<Pattern>,
    pub namespace: Option<Pattern>,
    pub label_selector: Option<Requirements>,
    pub annotation_selector: Option<Requirements>,
}

impl Selector {
    pub fn matches(&self, object: Object<'_>) -> bool {
        let patterns = [
            (&self.kind, object.kind()),
            (&self.name, object.name()),
            (&self.group, object.group()),
            (&self.version, object.version()),
            (&self.namespace, object.namespace()),
        ];
        let requirements = [(&self.label_selector, object.labels()), (&self.annotation_selector, object.annotations())];
        patterns.iter().all(|(pattern, text)| pattern.as_ref().is_none_or(|pattern| pattern.matches(text)))
            && requirements.iter().all(|(wanted, labels)| wanted.as_ref().is_none_or(|wanted| wanted.hold_for(*labels)))
    }
}

/// A regular expression that must match the whole value.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub enum Pattern {
    /// Most are plain names, which are not worth compiling.
    Literal(String),
    #[schemars(skip)]
    Regex(Regex),
}

impl Pattern {
    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Literal(literal) => literal == text,
            Self::Regex(regex) => regex.is_match(text),
        }
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_:".contains(&b)) {
            return Ok(Self::Literal(text));
        }
        Regex::new(&format!("^(?:{text})$"))
            .map(Self::Regex)
            .map_err(|_| format!("`{text}` is not a regular expression; to match any text, write `.*`"))
    }
}

/// A selector as kubectl takes it: `app=web,tier!=db,env in (a, b),!legacy`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Requirements(#[schemars(with = "String")] Vec<LabelTerm>);

#[derive(Clone, Debug)]
struct LabelTerm {
    key: String,
    /// `None` asks only whether the key is there.
    values: Option<Vec<String>>,
    negated: bool,
}

impl Requirements {
    fn hold_for(&self, labels: Node<'_>) -> bool {
        self.0.iter().all(|requirement| {
            let found = labels.get(&requirement.key);
            let among = |values: &Vec<String>| values.iter().any(|value| *value == found.text());
            (found.exists() && requirement.values.as_ref().is_none_or(among)) != requirement.negated
        })
    }
}

impl TryFrom<String> for Requirements {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut inside_list = false;
        let at_separator = |c: char| {
            inside_list = (inside_list || c == '(') && c != ')';
            c == ',' && !inside_list
        };
        let malformed =
            |part: &str| format!("`{part}` is not a requirement such as `key=value`, `key in (a, b)` or `!key`");
        let parts = text.split(at_separator).map(str::trim).filter(|_| !text.trim().is_empty());
        parts.map(|part| requirement(part).ok_or_else(|| malformed(part))).collect::<Result<_, _>>().map(Self)
    }
}

fn requirement(text: &str) -> Option<LabelTerm> {
    let (key, values, negated) = if let Some((head, list)) = text.split_once('(') {
        let (key, operator) = head.trim().split_once(' ')?;
        let negated = ["in", "notin"].iter().position(|known| *known == operator.trim())? == 1;
        (key, Some(list.strip_suffix(')')?.split(',').collect()), negated)
    } else if let Some((key, value)) = text.split_once("!=") {
        (key, Some(vec![value]), true)
    } else if let Some((key, value)) = text.split_once("==").or_else(|| text.split_once('=')) {
        (key, Some(vec![value]), false)
    } else {
        (text.strip_prefix('!').unwrap_or(text), None, text.starts_with('!'))
    };
    let values = values.map(|values| values.iter().map(|value| value.trim().to_owned()).collect());
    Grammar::Qualified.accepts(key.trim()).then(|| LabelTerm { key: key.trim().to_owned(), values, negated })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::yaml::Document;

    #[test]
    fn selectors_match_as_kustomize_does() {
        let web = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web-1", "labels": {"tier": "front"}}});
        let web = Document::from_json(&web, "in.yaml");
        for (selector, expected) in [
            (json!({"group": "apps", "name": "(web|db)-.*"}), true),
            (json!({"name": "web"}), false),
            (json!({"labelSelector": "tier in (front, back), !legacy, env!=prod"}), true),
            (json!({"labelSelector": "tier notin (front)"}), false),
            (json!({"annotationSelector": "tier"}), false),
        ] {
            let parsed: Selector = serde_json::from_value(selector.clone()).unwrap();
            assert_eq!(parsed.matches(Object::of(web.root())), expected, "{selector}");
        }
        assert!(Requirements::try_from("tier within (a)".to_owned()).is_err());
    }
}
