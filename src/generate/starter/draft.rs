//! Drafting the smallest resource that a CRD accepts.

use kube_cel::{ErrorKind, ValidationError, Validator};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Value, json};

use crate::generate::edit;
use crate::k8s::Crd;
use crate::k8s::schema::{self, JudgedBy};
use crate::yaml::{Document, Node};

/// How many changes are tried to satisfy the CEL rules.
const REPAIRS: usize = 8;

/// Bounds what a schema's `minItems`, `minLength` or pattern can make a draft repeat.
const REPEATS: usize = 64;

/// Tried in order, before a string is derived from the pattern.
const STRINGS: [&str; 9] = [
    "example",
    "https://example.com",
    "1m",
    "1",
    "2026-01-01T00:00:00Z",
    "2026-01-01",
    "192.0.2.1",
    "192.0.2.0/24",
    "ZXhhbXBsZQ==",
];

/// `None` if no resource was found that passes both the schema and its CEL rules.
pub fn example(crd: Crd<'_>) -> Option<Value> {
    let version = crd
        .storage_version()
        .filter(|version| version.served)
        .or_else(|| crd.versions().find(|version| version.served))?;
    let mut example = minimal(version.schema);
    edit::set(&mut example, &[], "apiVersion", format!("{}/{}", crd.api_group(), version.name.str()));
    edit::set(&mut example, &[], "kind", crd.api_kind());
    let (name, spec) = (version.schema.at("properties.metadata.properties.name"), version.schema.at("properties.spec"));
    edit::set(
        &mut example,
        &[],
        "metadata",
        json!({"name": if name.is_set() { minimal(name) } else { json!("example") }}),
    );
    if spec.is_set() {
        edit::set(&mut example, &[], "spec", minimal(spec));
    }

    let rules = version.schema.to_json();
    let validator = Validator::new();
    let broken = |candidate: &Value| -> Vec<ValidationError> {
        let errors = validator
            .validate_with_defaults(&rules, candidate, None)
            .err()
            .map(|errors| errors.into_vec())
            .unwrap_or_default();
        errors
            .into_iter()
            .filter(|error| matches!(error.kind, ErrorKind::ValidationFailure | ErrorKind::EvaluationError))
            .collect()
    };
    for _ in 0..REPAIRS {
        let errors = broken(&example);
        let Some(error) = errors.first() else { return fits(version.schema, &example).then_some(example) };
        let candidates =
            repairs(version.schema, &example, error).into_iter().filter(|candidate| fits(version.schema, candidate));
        let judged = candidates.map(|candidate| (broken(&candidate), candidate));
        let mended = judged.filter(|(left, _)| {
            left.iter().all(|other| (&other.rule, &other.field_path) != (&error.rule, &error.field_path))
        });
        example = mended.min_by_key(|(left, _)| left.len())?.1;
    }
    None
}

fn fits(schema: Node<'_>, value: &Value) -> bool {
    schema::validate(schema, Document::from_json(value, "").root(), JudgedBy::Write).is_empty()
}

/// `example` with one field that the broken rule names set to one plausible value.
fn repairs(root: Node<'_>, example: &Value, error: &ValidationError) -> Vec<Value> {
    let holder: Vec<&str> = error.field_path.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
    let literals: Vec<Value> =
        error.rule.split(['\'', '"']).skip(1).step_by(2).chain(STRINGS).map(Value::from).collect();
    let schema_at = |path: &[&str]| {
        path.iter().fold(root, |schema, step| {
            if schema.get("items").is_set() { schema.get("items") } else { schema.get("properties").get(step) }
        })
    };
    let mut candidates = Vec::new();
    for after_self in error.rule.split("self").skip(1) {
        let named = after_self.split(|c: char| !c.is_alphanumeric() && c != '.' && c != '_').next().unwrap_or_default();
        let mut path: Vec<&str> = holder.iter().copied().chain(named.split('.').skip(1)).collect();
        // The name may end in a method, such as `size`.
        while path.len() > holder.len() && !schema_at(&path).is_set() && path != ["metadata", "name"] {
            path.pop();
        }
        let schema = schema_at(&path);
        let filled = [
            json!([minimal(schema.get("items"))]),
            json!(true),
            json!({"example": minimal(schema.get("additionalProperties"))}),
        ];
        let choices = schema.get("enum").items().map(Node::to_json);
        for value in std::iter::once(minimal(schema)).chain(choices).chain(literals.iter().cloned()).chain(filled) {
            let mut candidate = example.clone();
            let pointer = |steps: &[&str]| steps.iter().map(|step| format!("/{step}")).collect::<String>();
            if let Some(existing) = candidate.pointer_mut(&pointer(&path)) {
                *existing = value;
            } else if let Some((field, parents)) = path.split_last()
                && let Some(parent) = candidate.pointer_mut(&pointer(parents))
            {
                edit::set(parent, &[], field, value);
            }
            candidates.push(candidate);
        }
    }
    candidates
}

fn minimal(schema: Node<'_>) -> Value {
    if let Some(given) = [schema.get("default"), schema.get("enum").item(0)].into_iter().find(|given| given.is_set()) {
        return given.to_json();
    }
    let at_least = |keyword: &str| (schema.get(keyword).as_int().unwrap_or_default().max(0) as usize).min(REPEATS);
    let first_that_fits =
        |candidates: Vec<Value>| candidates.into_iter().find(|candidate| fits(schema, candidate)).unwrap_or_default();
    match schema.get("type").str() {
        "boolean" => false.into(),
        "integer" | "number" => {
            let bound = |keyword: &str| schema.get(keyword).as_number().unwrap_or_default() as i64;
            let (low, high) = (bound("minimum"), bound("maximum"));
            first_that_fits(
                [1, low, low.saturating_add(1), high, high.saturating_sub(1), bound("multipleOf")]
                    .map(Value::from)
                    .into(),
            )
        }
        "array" if at_least("minItems") == 0 => json!([]),
        "array" => vec![minimal(schema.get("items")); at_least("minItems").min(4)].into(),
        "string" => {
            let derived = regex_syntax::parse(schema.get("pattern").str()).ok().map(|pattern| shortest_match(&pattern));
            let padded = "x".repeat(at_least("minLength").max(1));
            first_that_fits(
                STRINGS.map(str::to_owned).into_iter().chain([padded]).chain(derived).map(Value::from).collect(),
            )
        }
        _ if schema.get(schema::INT_OR_STRING).is_true() => first_that_fits(vec![json!(1), json!("1")]),
        _ => {
            let alternative =
                ["oneOf", "anyOf"].into_iter().flat_map(|key| schema.get(key).item(0).get("required").strings());
            let mut names: Vec<&str> = schema.get("required").strings().chain(alternative).collect();
            let spare = schema.get("properties").entries().map(|(name, _)| name).chain(["example"]);
            names.extend(
                spare
                    .filter(|name| !names.contains(name))
                    .take(at_least("minProperties").saturating_sub(names.len()))
                    .collect::<Vec<_>>(),
            );
            names
                .into_iter()
                .map(|name| (name, schema::field(schema, name).map_or(json!("example"), minimal)))
                .collect()
        }
    }
}

fn shortest_match(pattern: &Hir) -> String {
    match pattern.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let holds = |c: &char| class.ranges().iter().any(|range| (range.start()..=range.end()).contains(c));
            ['a', '1', 'A']
                .into_iter()
                .find(holds)
                .or(class.ranges().first().map(|range| range.start()))
                .into_iter()
                .collect()
        }
        HirKind::Repetition(repetition) => {
            let once = shortest_match(&repetition.sub);
            if once.len() > REPEATS { once } else { once.repeat((repetition.min as usize).min(REPEATS)) }
        }
        HirKind::Capture(capture) => shortest_match(&capture.sub),
        HirKind::Concat(parts) => parts.iter().map(shortest_match).collect(),
        HirKind::Alternation(choices) => choices.first().map(shortest_match).unwrap_or_default(),
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => String::new(),
    }
}
