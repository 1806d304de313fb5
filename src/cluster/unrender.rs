//! From a live object back to how a bundle would write it, so that only what somebody changed differs.

use serde_json::{Map, Value};

use crate::k8s::defaults::settle;

/// The starts of the labels and annotations that OLM adds with values that only a cluster knows. They were observed
/// on operator-lifecycle-manager v0.46 and operator-controller v1.10.
const STAMPS: &[&str] = &[
    "meta.helm.sh/release-",
    "olm.api.",
    "olm.deployment-spec-hash",
    "olm.managed",
    "olm.operator",
    "olm.owner",
    "olm.permissions.hash",
    "olm.targetNamespaces",
    "olmcahash",
    "operatorframework.io/installed-alongside-",
    "operatorframework.io/properties",
    "operators.coreos.com/",
];

/// Whose changes lie between two forms of an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    /// What OLM adds to a list is never drift, as its form differs between OLM's releases.
    Olm,
    /// A Subscription's `spec.config`. An edit to what it adds is drift.
    Subscription,
}

/// Takes out of `live` the changes that turn `before` into `after`, and the server's defaults.
/// `key` leads to all three.
pub fn undo(key: &str, mut live: Value, after: &Value, before: &Value, author: Author) -> Value {
    settle(key, &mut live, after);
    let mut undone = value(&live, after, before, author);
    settle(key, &mut undone, before);
    undone
}

/// Takes OLM's stamps out of an object's or a pod template's metadata, unless `wanted` has them too.
pub fn unstamp(live: &mut Value, wanted: &Value) {
    for section in ["labels", "annotations"] {
        if let Some(Value::Object(entries)) = live.pointer_mut(&format!("/metadata/{section}")) {
            let own = &wanted["metadata"][section];
            entries.retain(|key, _| !STAMPS.iter().any(|stamp| key.starts_with(stamp)) || own.get(key).is_some());
        }
    }
}

/// `null` stands for a field that is absent.
fn value(live: &Value, after: &Value, before: &Value, author: Author) -> Value {
    match (live, after) {
        _ if after == before => live.clone(),
        _ if live == after => before.clone(),
        (Value::Object(fields), Value::Object(_)) => {
            let keys = fields.keys().chain(before.as_object().into_iter().flat_map(Map::keys));
            let undone = keys.map(|key| (key.clone(), value(&live[key], &after[key], &before[key], author)));
            undone.filter(|(key, value)| !value.is_null() || before.get(key) == Some(value)).collect()
        }
        (Value::Array(live), Value::Array(after)) => {
            items(live, after, before.as_array().map_or(&[], Vec::as_slice), author).into()
        }
        _ => live.clone(),
    }
}

fn items(live: &[Value], after: &[Value], before: &[Value], author: Author) -> Vec<Value> {
    let mut undone = Vec::new();
    for (index, item) in live.iter().enumerate() {
        match (counterpart(live, index, after), counterpart(live, index, before)) {
            (Some(after), Some(before)) => undone.push(value(item, after, before, author)),
            (Some(added), None) if author == Author::Olm || added == item => {}
            _ => undone.push(item.clone()),
        }
    }
    for (index, item) in before.iter().enumerate() {
        if counterpart(before, index, after).is_none() && counterpart(before, index, live).is_none() {
            undone.insert(index.min(undone.len()), item.clone());
        }
    }
    undone
}

/// The item of `other` that stands for `list[index]`: the second of a name for the second, or else an equal one.
fn counterpart<'a>(list: &[Value], index: usize, other: &'a [Value]) -> Option<&'a Value> {
    let item = &list[index];
    let is_alike = |it: &&Value| if item["name"].is_string() { it["name"] == item["name"] } else { *it == item };
    other.iter().filter(is_alike).nth(list[..index].iter().filter(is_alike).count())
}
