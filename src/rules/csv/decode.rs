//! Reading the CSV as OLM does: a wrong type fails, an unknown field is dropped, and the case of a key does not count.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::on_csv;
use super::shape::{self, Field, Need, Shape};
use crate::finding::Findings;
use crate::finding::rule::Suite;
use crate::k8s::schema::Path;
use crate::olm::Csv;
use crate::rules::{Group, Options};
use crate::text::closest;
use crate::yaml::{Node, Value};

rules! {
    UNPARSABLE: "csv-unparsable", Default, Error,
        "A field of the CSV has the wrong type, or its version or release does not parse.",
        "opm and OLM cannot decode the CSV. YAML reads a bare `1.10`, `true` or `no` as a number or a boolean, so \
         these need quotes wherever a string is wanted.",
        "give the field a value of its type";
    REQUIRED_FIELD: "csv-required-field", Default, Error,
        "The CSV lacks a field that it must have.",
        "The API server or OLM refuses the CSV. Only operator-sdk insists on `displayName`.",
        "add the field";
    UNKNOWN_FIELD: "csv-unknown-field", Default, Warning,
        "The CSV has a field that OLM does not know.",
        "It is dropped without a word, so whatever it was meant to set is lost. The usual causes are a misspelling \
         and wrong indentation.",
        "correct the field's name or indentation, or remove it";
    FIELD_FILLED: "csv-field-implied", GoodPractices, Warning,
        "The CSV lacks a field that its CRD requires and that OLM fills with an empty value.",
        "OLM installs it, but the API server refuses the file when it is applied directly.",
        "add the field";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

fn check(csv: Csv<'_>, options: &Options, findings: &mut Findings) {
    Decoder { findings, pedantic: options.has(Suite::GoodPractices) }.walk(&shape::CSV, csv.node(), &Path::Root);
    let name = field(csv.spec(), "displayName");
    if csv.spec().is_map() && name.is_empty() {
        findings.add(&REQUIRED_FIELD, name, "the CSV has no `spec.displayName`").hub_only();
    }
}

/// The value of `key` in any case.
pub fn field<'a>(map: Node<'a>, key: &str) -> Node<'a> {
    let exact = map.get(key);
    let loose = || map.entries().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value);
    if exact.exists() { exact } else { loose().unwrap_or(exact) }
}

struct Decoder<'a> {
    findings: &'a mut Findings,
    pedantic: bool,
}

impl Decoder<'_> {
    fn walk(&mut self, shape: &Shape, node: Node<'_>, path: &Path<'_>) {
        match (shape, node.value()) {
            (Shape::Struct(fields), Value::Map) => self.fields(fields, node, path),
            (Shape::List(item), Value::Seq) => {
                node.items().enumerate().for_each(|(index, child)| self.walk(item, child, &path.index(index)));
            }
            (Shape::Strings, Value::Map) => {
                node.entries().for_each(|(key, child)| self.walk(&Shape::Text, child, &path.key(key)));
            }
            (Shape::Any, _)
            | (_, Value::Null)
            | (Shape::Bool, Value::Bool(_))
            | (Shape::Text | Shape::IntOrString, Value::Str(_)) => {}
            (Shape::Base64, Value::Str(text)) if BASE64_STANDARD.decode(text).is_ok() => {}
            (Shape::Int | Shape::IntOrString, Value::Int(number)) if i32::try_from(number).is_ok() => {}
            _ => self.wrong_type(shape, node, path),
        }
    }

    fn fields(&mut self, fields: &[Field], map: Node<'_>, path: &Path<'_>) {
        for (key, child) in map.entries() {
            let known = fields.iter().find(|(name, ..)| name.eq_ignore_ascii_case(key));
            if known.is_none_or(|(name, ..)| *name != key) {
                self.unknown(fields, key, child, &path.key(key));
            }
            if let Some((_, shape, _)) = known {
                self.walk(shape, child, &path.key(key));
            }
        }
        for &(name, _, need) in fields {
            let lacks = |value: Node<'_>| !value.is_set() || (need == Need::Required && value.as_str() == Some(""));
            let rule = match need {
                Need::Required => &REQUIRED_FIELD,
                Need::Filled if self.pedantic => &FIELD_FILLED,
                _ => continue,
            };
            if lacks(field(map, name)) {
                self.findings.add(rule, map.get(name), format!("the CSV has no `{}`", path.key(name)));
            }
        }
    }

    fn wrong_type(&mut self, shape: &Shape, node: Node<'_>, path: &Path<'_>) {
        let wanted = match shape {
            Shape::Base64 => "text in base64",
            Shape::Bool => "a boolean",
            Shape::Int => "a 32-bit integer",
            Shape::IntOrString => "a 32-bit integer or a string",
            Shape::Text => "a string",
            Shape::List(_) => "a list",
            Shape::Any | Shape::Strings | Shape::Struct(_) => "a map",
        };
        let message = format!("the CSV's `{path}` must be {wanted}, but is {}", node.type_name());
        let draft = self.findings.add(&UNPARSABLE, node, message);
        if matches!(shape, Shape::Text) && !node.is_map() && !node.is_seq() {
            draft.help("put the value in quotes");
        }
    }

    fn unknown(&mut self, fields: &[Field], key: &str, value: Node<'_>, path: &Path<'_>) {
        let near = closest(key, fields.iter().map(|(name, ..)| *name));
        let fate = match near {
            Some(near) if near.eq_ignore_ascii_case(key) => format!("is spelt `{near}`; only OLM v0 overlooks that"),
            Some(near) => format!("is not a known field and is dropped; did you mean `{near}`?"),
            None => "is not a known field and is dropped".to_owned(),
        };
        let draft = self.findings.add(&UNKNOWN_FIELD, value.key_location(), format!("the CSV's `{path}` {fate}"));
        if let Some(near) = near {
            draft.help(format!("write `{near}`"));
        }
    }
}
