//! The meaning of a change to one keyword of a schema.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashSet;
use foldhash::quality::FixedState;

use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    FieldAdded,
    FieldRemoved,
    TypeChanged,
    RequiredAdded,
    RequiredRemoved,
    /// An enum appears or loses a value. crdify also puts here one that is removed whole.
    EnumNarrowed,
    EnumWidened,
    DefaultChanged,
    MinimumRaised,
    MaximumLowered,
    BoundRelaxed,
    PatternChanged,
    NullableChanged,
    DescriptionChanged,
    Unclassified,
}

/// The formats that the API server does not check on a value that already has the type.
const UNCHECKED_FORMATS: [&str; 6] = ["int32", "int64", "float", "double", "password", "binary"];

/// The kind of change between two values of `keyword`, and whether it can refuse or lose what a user has
/// stored. `None` when they mean the same.
pub fn judge(keyword: &str, old: Node<'_>, new: Node<'_>) -> Option<(Kind, bool)> {
    // Kubernetes drops these when it decodes a schema, except where they say something.
    let is_zero = |node: Node<'_>| node.is_empty() || node.as_bool() == Some(false);
    let zero_counts = matches!(keyword, "default" | "additionalProperties" | "example");
    let is_combinator = matches!(keyword, "allOf" | "anyOf" | "oneOf" | "not");
    if old == new || (is_combinator && same_in_any_order(old, new)) || (!zero_counts && is_zero(old) && is_zero(new)) {
        return None;
    }
    let gains = |from: Node<'_>, to: Node<'_>| lacking(from, to).next().is_some();
    Some(match keyword {
        "description" => (Kind::DescriptionChanged, false),
        "default" => (Kind::DefaultChanged, false),
        "type" => (Kind::TypeChanged, !new.is_empty() && (old.str(), new.str()) != ("integer", "number")),
        "pattern" => (Kind::PatternChanged, !new.is_empty()),
        "nullable" => (Kind::NullableChanged, old.is_true()),
        "required" if gains(old, new) => (Kind::RequiredAdded, true),
        "required" => return gains(new, old).then_some((Kind::RequiredRemoved, false)),
        "enum" if old.is_empty() || gains(new, old) => (Kind::EnumNarrowed, !new.is_empty()),
        "enum" => return gains(old, new).then_some((Kind::EnumWidened, false)),
        "minimum" | "minLength" | "minItems" | "minProperties" => {
            let demands_nothing = keyword != "minimum" && new.as_int() == Some(0);
            bound(old, new, |old, new| new > old, (Kind::MinimumRaised, !demands_nothing))
        }
        "maximum" | "maxLength" | "maxItems" | "maxProperties" => {
            bound(old, new, |old, new| new < old, (Kind::MaximumLowered, true))
        }
        _ => (Kind::Unclassified, tightens(keyword, old, new)),
    })
}

/// The items of the list `to` that the list `from` lacks.
pub(super) fn lacking<'a>(from: Node<'a>, to: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let known: HashSet<u64> = from.items().map(unordered_digest).collect();
    to.items().filter(move |&item| !known.contains(&unordered_digest(item)))
}

/// Inside a combinator no list has an order: not the branches, an enum or the required names.
fn same_in_any_order(a: Node<'_>, b: Node<'_>) -> bool {
    unordered_digest(a) == unordered_digest(b)
}

fn unordered_digest(node: Node<'_>) -> u64 {
    let mut state = FixedState::default().build_hasher();
    if node.is_map() || node.is_seq() {
        let entries = node.entries().chain(node.items().map(|item| ("", item)));
        let mut parts: Vec<_> = entries.map(|(key, value)| (key, unordered_digest(value))).collect();
        parts.sort_unstable();
        (node.is_map(), parts).hash(&mut state);
    } else {
        node.hash_content(&mut state);
    }
    state.finish()
}

fn bound(old: Node<'_>, new: Node<'_>, stricter: fn(f64, f64) -> bool, tightened: (Kind, bool)) -> (Kind, bool) {
    match (old.as_number(), new.as_number()) {
        (old, Some(new)) if old.is_none_or(|old| stricter(old, new)) => tightened,
        _ => (Kind::BoundRelaxed, false),
    }
}

fn tightens(keyword: &str, old: Node<'_>, new: Node<'_>) -> bool {
    match keyword {
        "title" | "example" | "externalDocs" | "x-kubernetes-map-type" => false,
        "format" => !new.is_empty() && !UNCHECKED_FORMATS.contains(&new.str()),
        "x-kubernetes-list-type" => matches!(new.str(), "set" | "map"),
        "x-kubernetes-list-map-keys" => !new.is_empty() && lacking(new, old).next().is_some(),
        "x-kubernetes-preserve-unknown-fields" | "x-kubernetes-int-or-string" => old.is_true(),
        "x-kubernetes-validations" => {
            new.items().any(|rule| old.items().all(|known| known.get("rule") != rule.get("rule")))
        }
        // The schema of a map's values is compared as a schema; here it comes or goes.
        "additionalProperties" => !(new.is_map() || new.is_true()) && (old.is_map() || old.is_true()),
        "anyOf" => !new.is_empty() && (old.is_empty() || lacking(new, old).next().is_some()),
        "allOf" => lacking(old, new).next().is_some(),
        "exclusiveMinimum" | "exclusiveMaximum" | "uniqueItems" | "x-kubernetes-embedded-resource" => new.is_true(),
        "oneOf" | "not" | "multipleOf" => !new.is_empty(),
        _ => false,
    }
}
