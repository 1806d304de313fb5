//! Lists in a schema whose order means nothing, and which OLM v1 compares item by item all the same.
//!
//! Source: crdify as operator-controller 186c9e640 vendors it, `pkg/validations/util.go` and `compare.go`.

use serde_json::Value;

use crate::yaml::Node;

const COMBINATORS: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];

/// The first keyword under which two schemas differ in order alone, with its old and its new value.
pub fn reordered<'a>(old: Node<'a>, new: Node<'a>) -> Option<(&'a str, Node<'a>, Node<'a>)> {
    search(old, new, false)
}

/// Outside a map's values, `enum` and `required` are compared as sets.
fn search<'a>(old: Node<'a>, new: Node<'a>, in_a_map: bool) -> Option<(&'a str, Node<'a>, Node<'a>)> {
    new.entries().find_map(|(keyword, after)| {
        let before = || old.get(keyword);
        match keyword {
            "properties" => {
                let before = before();
                after.entries().find_map(|(name, field)| search(before.get(name), field, in_a_map))
            }
            "items" => search(before(), after, in_a_map),
            "additionalProperties" => search(before(), after, true),
            _ if COMBINATORS.contains(&keyword) || (in_a_map && matches!(keyword, "enum" | "required")) => {
                let is_reordered = before() != after && sorted(before().to_json()) == sorted(after.to_json());
                is_reordered.then(|| (keyword, before(), after))
            }
            _ => None,
        }
    })
}

fn sorted(value: Value) -> Value {
    match value {
        Value::Array(items) => {
            let mut items: Vec<Value> = items.into_iter().map(sorted).collect();
            items.sort_by_cached_key(Value::to_string);
            items.into()
        }
        Value::Object(entries) => entries.into_iter().map(|(key, value)| (key, sorted(value))).collect(),
        scalar => scalar,
    }
}
