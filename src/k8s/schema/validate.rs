//! OpenAPI validation, with the habits of Kubernetes' validator. CEL rules are not run here.

use std::fmt;

use foldhash::HashSet;

use super::{EMBEDDED_RESOURCE, INT_OR_STRING, LIST_MAP_KEYS, LIST_TYPE, Path, field, format, pattern};
use crate::text::{count, list};
use crate::yaml::{Node, Value};

/// Who judges the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JudgedBy {
    /// The API server, on a write. It first drops nulls and fills in defaults, and it enforces list types.
    Write,
    /// The schema alone: how OLM judges existing resources before an upgrade.
    AsIs,
    /// The API server, of a `default`: like `AsIs`, but `x-kubernetes-int-or-string` does not count.
    Default,
}

#[derive(Clone, Debug)]
pub struct Violation<'a> {
    /// Such as `spec.ports[0].name`; empty for the value itself.
    pub path: String,
    /// Absent for a missing field.
    pub node: Node<'a>,
    /// What follows the path in a sentence: "is required".
    pub message: String,
}

impl fmt::Display for Violation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.as_str() {
            "" => write!(f, "the value {}", self.message),
            path => write!(f, "`{path}` {}", self.message),
        }
    }
}

/// Every way in which `value` breaks `schema`. Undeclared fields are no violation; see [`super::pruned`].
pub fn validate<'a>(schema: Node<'_>, value: Node<'a>, mode: JudgedBy) -> Vec<Violation<'a>> {
    let mut validator = Validator { mode, found: Vec::new() };
    validator.any(Schemas { own: schema, outer: schema }, value, &Path::Root);
    validator.found
}

#[derive(Clone, Copy)]
struct Schemas<'s> {
    own: Node<'s>,
    /// The same place outside any `allOf`, `anyOf`, `oneOf` or `not`, where defaults are declared.
    outer: Node<'s>,
}

struct Validator<'a> {
    mode: JudgedBy,
    found: Vec<Violation<'a>>,
}

impl<'a> Validator<'a> {
    fn add(&mut self, node: Node<'a>, path: &Path<'_>, message: impl Into<String>) {
        self.found.push(Violation { path: path.to_string(), node, message: message.into() });
    }

    fn any(&mut self, schemas: Schemas<'_>, value: Node<'a>, path: &Path<'_>) {
        let schema = schemas.own;
        if !schema.is_map() || (!value.is_set() && self.is_defaulted(schemas.outer, value)) {
            return;
        }
        if let Some(wanted) = other_type(schema, value, self.mode) {
            return self.add(value, path, format!("must be {wanted}, not {}", value.type_name()));
        }
        let allowed = schema.get("enum");
        if has_items(allowed) && !(value.is_set() && allowed.items().any(|item| item == value)) {
            self.add(value, path, format!("must be one of {}", choices(allowed)));
        }
        match value.value() {
            Value::Null => return,
            Value::Bool(_) => {}
            Value::Int(_) | Value::Float(_) => self.number(schema, value, path),
            Value::Str(text) => self.string(schema, text, value, path),
            Value::Seq => self.array(schemas, value, path),
            Value::Map => self.object(schemas, value, path),
        }
        self.combinations(schemas, value, path);
    }

    /// Whether the server puts the default in place of a value that is not set.
    fn is_defaulted(&self, schema: Node<'_>, value: Node<'_>) -> bool {
        self.mode == JudgedBy::Write
            && schema.get("default").is_set()
            && !(value.exists() && schema.get("nullable").is_true())
    }

    fn number(&mut self, schema: Node<'_>, value: Node<'a>, path: &Path<'_>) {
        let number = value.as_number().unwrap_or_default();
        for (bound, exclusive, sign, words) in [
            ("minimum", "exclusiveMinimum", 1.0, ["at least", "above"]),
            ("maximum", "exclusiveMaximum", -1.0, ["at most", "below"]),
        ] {
            let Some(limit) = schema.get(bound).as_number() else { continue };
            let exclusive = schema.get(exclusive).is_true();
            if number * sign < limit * sign || (exclusive && number == limit) {
                self.add(value, path, format!("must be {} {limit}", words[usize::from(exclusive)]));
            }
        }
        if let Some(factor) = schema.get("multipleOf").as_number() {
            let times = number / factor;
            let allowance = if number.fract() == 0.0 && factor.fract() == 0.0 { 0.0 } else { 1e-9 * times.abs() };
            if factor <= 0.0 || (times - times.round()).abs() > allowance {
                self.add(value, path, format!("must be a multiple of {factor}"));
            }
        }
    }

    fn string(&mut self, schema: Node<'_>, text: &str, value: Node<'a>, path: &Path<'_>) {
        self.size(schema, ["minLength", "maxLength"], (text.chars().count(), "character"), value, path);
        let (pattern, format) = (schema.get("pattern").str(), schema.get("format").str());
        if !pattern.is_empty() && pattern::matches(pattern, text) == Some(false) {
            self.add(value, path, format!("must match the pattern `{pattern}`"));
        }
        if !format::accepts(format, text) {
            self.add(value, path, format!("must have the format `{format}`"));
        }
    }

    fn size(&mut self, schema: Node<'_>, keys: [&str; 2], size: (usize, &str), value: Node<'a>, path: &Path<'_>) {
        let [least, most] = keys.map(|key| schema.get(key).as_int().and_then(|limit| usize::try_from(limit).ok()));
        let (size, unit) = size;
        if let Some(least) = least.filter(|&least| size < least) {
            self.add(value, path, format!("must have at least {}", count(least, unit)));
        }
        if let Some(most) = most.filter(|&most| size > most) {
            self.add(value, path, format!("must have at most {}", count(most, unit)));
        }
    }

    fn array(&mut self, schemas: Schemas<'_>, value: Node<'a>, path: &Path<'_>) {
        self.size(schemas.own, ["minItems", "maxItems"], (value.len(), "item"), value, path);
        let items = Schemas { own: schemas.own.get("items"), outer: schemas.outer.get("items") };
        for (index, item) in value.items().enumerate() {
            self.any(items, item, &path.index(index));
        }
        if self.mode == JudgedBy::Write && value.len() > 1 {
            self.repeats(schemas.own, value, path);
        }
    }

    fn repeats(&mut self, schema: Node<'_>, value: Node<'a>, path: &Path<'_>) {
        let key = |item: Node<'_>, name: &str| match item.get(name) {
            written if written.is_set() => written.to_string(),
            _ => schema.at("items.properties").get(name).get("default").to_string(),
        };
        let identity = |item: Node<'_>| match schema.get(LIST_TYPE).str() {
            "set" => Some(item.to_string()),
            "map" => Some(list(schema.get(LIST_MAP_KEYS).strings().map(|name| format!("{name} {}", key(item, name))))),
            _ => None,
        };
        let mut seen = HashSet::default();
        for (index, item) in value.items().enumerate() {
            if let Some(repeated) = identity(item).and_then(|identity| seen.replace(identity)) {
                self.add(item, &path.index(index), format!("repeats {repeated}"));
            }
        }
    }

    fn object(&mut self, schemas: Schemas<'_>, value: Node<'a>, path: &Path<'_>) {
        let Schemas { own: schema, outer } = schemas;
        let mode = self.mode;
        let is_kept = |key: &str, child: Node<'_>| {
            let is_dropped = |declared: Node<'_>| mode == JudgedBy::Write && !declared.get("nullable").is_true();
            child.is_set() || (child.exists() && !field(outer, key).is_some_and(is_dropped))
        };
        let filled = outer.get("properties").entries();
        let filled = filled
            .filter(|&(key, declared)| self.is_defaulted(declared, value.get(key)) && !is_kept(key, value.get(key)));
        let filled: Vec<&str> = filled.map(|(key, _)| key).collect();
        let kept = value.entries().filter(|&(key, child)| is_kept(key, child));
        let size = kept.clone().count() + filled.len();
        self.size(schema, ["minProperties", "maxProperties"], (size, "field"), value, path);

        let is_embedded = mode == JudgedBy::Write && schema.get(EMBEDDED_RESOURCE).is_true();
        let type_fields = ["apiVersion", "kind"].into_iter().filter(|_| is_embedded);
        for key in schema.get("required").strings().chain(type_fields) {
            if !is_kept(key, value.get(key)) && !filled.contains(&key) {
                self.add(value.get(key), &path.key(key), "is required");
            }
        }
        for (key, child) in kept {
            match field(schema, key) {
                Some(own) => self.any(Schemas { own, outer: field(outer, key).unwrap_or(own) }, child, &path.key(key)),
                None if schema.get("additionalProperties").as_bool() == Some(false) => {
                    self.add(child, &path.key(key), "is not allowed");
                }
                None => {}
            }
        }
    }

    fn combinations(&mut self, schemas: Schemas<'_>, value: Node<'a>, path: &Path<'_>) {
        let Schemas { own: schema, outer } = schemas;
        for own in schema.get("allOf").items() {
            self.any(Schemas { own, outer }, value, path);
        }
        let mode = self.mode;
        let fits = |own: &Node<'_>| {
            let mut trial = Validator { mode, found: Vec::new() };
            trial.any(Schemas { own: *own, outer }, value, path);
            trial.found.is_empty()
        };
        let (any, one, not) = (schema.get("anyOf"), schema.get("oneOf"), schema.get("not"));
        if has_items(any) && !any.items().any(|choice| fits(&choice)) {
            self.add(value, path, "must fit a schema of its `anyOf`");
        }
        if has_items(one) && one.items().filter(fits).count() != 1 {
            self.add(value, path, "must fit exactly one schema of its `oneOf`");
        }
        if not.is_map() && fits(&not) {
            self.add(value, path, "must not fit the schema of its `not`");
        }
    }
}

/// The type that the schema asks for, unless `value` has it.
fn other_type(schema: Node<'_>, value: Node<'_>, mode: JudgedBy) -> Option<&'static str> {
    let found = value.value();
    let is_integer = matches!(found, Value::Int(_));
    let (wanted, fits) = match schema.get("type").str() {
        _ if mode != JudgedBy::Default && schema.get(INT_OR_STRING).is_true() => {
            ("an integer or a string", is_integer || matches!(found, Value::Str(_)))
        }
        "string" => ("a string", matches!(found, Value::Str(_))),
        "integer" => ("an integer", is_integer),
        "number" => ("a number", value.as_number().is_some()),
        "boolean" => ("a boolean", matches!(found, Value::Bool(_))),
        "array" => ("a list", value.is_seq()),
        "object" => ("a map", value.is_map()),
        _ => return None,
    };
    // Given a format, Kubernetes takes a string or a list for any type that is not numeric.
    let is_excused = match found {
        Value::Null => schema.get("nullable").is_true(),
        Value::Str(_) | Value::Seq => {
            !wanted.contains("integer") && wanted != "a number" && !schema.get("format").is_empty()
        }
        _ => false,
    };
    (!fits && !is_excused).then_some(wanted)
}

fn has_items(list: Node<'_>) -> bool {
    list.items().next().is_some()
}

fn choices(allowed: Node<'_>) -> String {
    const SHOWN: usize = 8;
    let more = (allowed.len() > SHOWN).then(|| format!("{} more", allowed.len() - SHOWN));
    list(allowed.items().take(SHOWN).map(|item| item.to_string()).chain(more))
}
