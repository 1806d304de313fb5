//! The sentence and the values that tell of a difference.

use serde_json::Value;

use super::ignore::DEPLOYMENT_DEPTH;
use super::trail::{Difference, ITEM, Trail};
use crate::k8s::Object;
use crate::yaml::Node;

/// Enough for an image with its digest. A longer value is left to the JSON output.
const SHOWN_CHARS: usize = 200;

const HIDDEN: &str = "(hidden)";

/// The CSV's deployment entry that `trail` leads into, on the side that has it.
pub fn deployment_of<'a>(trail: Trail<'_, 'a>) -> Option<Node<'a>> {
    let entry = trail.steps.get(DEPLOYMENT_DEPTH - 1)?;
    trail.shape().starts_with(&["spec", "install", "spec", "deployments", ITEM]).then(|| either(entry.old, entry.new))
}

pub fn either<'a>(old: Node<'a>, new: Node<'a>) -> Node<'a> {
    if new.exists() { new } else { old }
}

pub fn in_object(object: Object<'_>, trail: Trail<'_, '_>) -> String {
    match deployment_of(trail).filter(|_| object.as_csv().is_some()) {
        Some(entry) => {
            let inner = trail.after(DEPLOYMENT_DEPTH);
            let in_pod = inner.steps.len() > 3 && inner.shape().starts_with(&["spec", "template", "spec"]);
            sentence(&format!("Deployment `{}`", entry.get("name").text()), inner.after(if in_pod { 3 } else { 0 }))
        }
        None if object.as_csv().is_some() => sentence("CSV", trail),
        None if holds_secret(object, trail) => format!("{object}: `{}` {}", trail.words(), verb(trail.edit)),
        None => sentence(&object.to_string(), trail),
    }
}

pub fn sentence(subject: &str, trail: Trail<'_, '_>) -> String {
    let Some((last, parents)) = trail.steps.split_last() else { return format!("{subject} {}", verb(trail.edit)) };
    let list = (last.key() == ITEM).then(|| Trail { steps: parents, ..trail }.words());
    match (trail.edit, shown(trail.old), shown(trail.new), list) {
        (Difference::Added, _, Some(new), Some(list)) => format!("{subject}: `{list}` gains {new}"),
        (Difference::Removed, Some(old), _, Some(list)) => format!("{subject}: `{list}` loses {old}"),
        (Difference::Added, _, Some(new), None) => format!("{subject}: `{}` is set to {new}", trail.words()),
        (Difference::Removed, Some(old), _, None) => format!("{subject}: `{}` is removed; it was {old}", trail.words()),
        (Difference::Changed, Some(old), Some(new), _) => {
            format!("{subject}: `{}` changes from {old} to {new}", trail.words())
        }
        (edit, ..) => {
            // An owned API is listed once for each of its versions.
            let version = either(trail.old, trail.new).get("version").as_str();
            let version = version.map(|version| format!(" of version `{version}`")).unwrap_or_default();
            format!("{subject}: `{}`{version} {}", trail.words(), verb(edit))
        }
    }
}

pub fn verb(edit: Difference) -> &'static str {
    match edit {
        Difference::Added => "is added",
        Difference::Removed => "is removed",
        Difference::Changed => "changes",
        Difference::Reordered => "changes its order",
    }
}

fn shown(node: Node<'_>) -> Option<String> {
    let text = match node.as_str() {
        // Quotes tell "1" from 1.
        Some(text) if !text.is_empty() && serde_json::from_str::<Value>(text).is_err() => text.to_owned(),
        _ => node.to_string(),
    };
    (text.chars().nth(SHOWN_CHARS).is_none() && !text.contains(['\n', '`'])).then(|| format!("`{text}`"))
}

fn holds_secret(object: Object<'_>, trail: Trail<'_, '_>) -> bool {
    let applied = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];
    let shape = trail.shape();
    object.kind() == "Secret" && (matches!(shape[..], [] | ["data" | "stringData", ..]) || shape == applied)
}

/// The old and the new value. Reports end up in logs, so a Secret's data is not among them.
pub fn values(object: Object<'_>, trail: Trail<'_, '_>) -> (Value, Value) {
    let value =
        |node: Node<'_>| if node.is_set() && holds_secret(object, trail) { HIDDEN.into() } else { node.to_json() };
    (value(trail.old), value(trail.new))
}
