use serde_json::{Value, json};

use super::*;
use crate::yaml::Document;

fn violations(schema: &Value, value: &Value, mode: JudgedBy) -> Vec<String> {
    let (schema, value) = (Document::from_json(schema, "schema"), Document::from_json(value, "value"));
    validate(schema.root(), value.root(), mode).iter().map(ToString::to_string).collect()
}

#[test]
fn each_keyword_takes_one_value_and_refuses_its_neighbour() {
    for (schema, good, bad) in [
        (json!({"type": "integer"}), json!(2), json!(2.5)),
        (json!({"type": "string", "nullable": true}), json!(null), json!(1)),
        (json!({"x-kubernetes-int-or-string": true}), json!("1"), json!(true)),
        (json!({"enum": ["a", 1]}), json!(1), json!("1")),
        (json!({"maximum": 3, "exclusiveMaximum": true}), json!(2), json!(3)),
        (json!({"minimum": 3}), json!(3), json!(2)),
        (json!({"multipleOf": 0.1}), json!(0.3), json!(0.35)),
        (json!({"maxLength": 2}), json!("éé"), json!("abc")),
        (json!({"pattern": r"^\w{,$"}), json!("a{,"), json!("é{,")),
        (json!({"format": "date-time"}), json!("2024-02-29T01:02:03.5+01:00"), json!("2023-02-29T01:02:03Z")),
        (json!({"format": "duration"}), json!("1h30m"), json!("90")),
        (json!({"format": "cidr"}), json!("010.0.0.0/8"), json!("10.0.0.0/33")),
        (json!({"minItems": 1, "items": {"type": "string"}}), json!(["a"]), json!([])),
        (json!({"additionalProperties": {"type": "string"}}), json!({"a": "b"}), json!({"a": 1})),
        (json!({"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}), json!({"a": 1}), json!({"a": 1, "b": 1})),
        (json!({"not": {"required": ["a"]}}), json!({}), json!({"a": 1})),
    ] {
        assert_eq!(violations(&schema, &good, JudgedBy::AsIs), [""; 0], "{schema}");
        assert_eq!(violations(&schema, &bad, JudgedBy::AsIs).len(), 1, "{schema}");
    }
}

#[test]
fn only_a_write_fills_defaults_drops_nulls_and_enforces_list_types() {
    let schema = json!({"required": ["size"], "properties": {
        "size": {"type": "integer", "default": 1},
        "note": {"type": "string"},
        "tags": {"type": "array", "x-kubernetes-list-type": "set"},
    }});
    let value = json!({"note": null, "tags": ["a", "a"]});
    assert_eq!(violations(&schema, &value, JudgedBy::Write), [r#"`tags[1]` repeats "a""#]);
    assert_eq!(
        violations(&schema, &value, JudgedBy::AsIs),
        ["`size` is required", "`note` must be a string, not null"]
    );
}

#[test]
fn pruning_spares_resource_fields_and_preserved_subtrees() {
    let schema = json!({"properties": {"spec": {"properties": {
        "ports": {"items": {"properties": {"name": {}}}},
        "free": {"x-kubernetes-preserve-unknown-fields": true, "properties": {"fixed": {}}},
    }}}});
    let value = json!({"kind": "A", "spec": {"ports": [{"nmae": 1}], "free": {"any": {"a": 1}, "fixed": {"b": 1}}}});
    let (schema, value) = (Document::from_json(&schema, "schema"), Document::from_json(&value, "value"));
    let mut lost: Vec<_> =
        pruned(schema.root(), value.root(), true).into_iter().map(|p| (p.path, p.suggestion)).collect();
    lost.sort();
    assert_eq!(lost, [("spec.free.fixed.b".into(), None), ("spec.ports[0].nmae".into(), Some("name".into()))]);
}

#[test]
fn patterns_follow_go_where_the_dialects_differ() {
    for (pattern, text) in [(r"\Qa.b\E", "a.b"), ("[[a]", "["), ("[a&&b]", "&"), (r"[\w-.]", "-"), (r"\101\<", "A<")] {
        assert_eq!(pattern::matches(pattern, text), Some(true), "{pattern}");
    }
    for refused in ["(?=a)", "a**", "(a{100}){11}", r"(a)\1", r"\u0041", "(?x)a", "[b-a]", "*a", "(a", "[]", r"\p{Foo}"]
    {
        assert!(pattern::fault(refused).is_some(), "{refused}");
    }
}
