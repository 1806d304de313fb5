//! Finding where two trees differ in meaning.

use std::collections::BTreeMap;

use super::lists;
use super::trail::{BothSides, Difference, KeyOrIndex, Trail};
use crate::k8s::quantity::millis;
use crate::yaml::Node;

/// Maps whose keys are the user's own.
const DICTIONARIES: &[&str] = &["binaryData", "data", "label", "labels", "matchLabels", "nodeSelector", "stringData"];

/// Maps that say nothing by being there, unlike `emptyDir: {}` or an empty selector.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "affinity", "apiservicedefinitions", "capabilities", "clientConfig", "customresourcedefinitions", "metadata",
    "objectSelector", "provider", "resources", "schema", "securityContext", "strategy", "subresources", "validation",
];

/// What Kubernetes reads when these fields are left out.
const DEFAULTS: &[(&str, &str)] = &[
    ("deprecated", "false"),
    ("hostIPC", "false"),
    ("hostNetwork", "false"),
    ("hostPID", "false"),
    ("privileged", "false"),
    ("protocol", "TCP"),
    ("readOnly", "false"),
    ("type", "ClusterIP"),
];

/// What the keys and values at a place are.
#[derive(Clone, Copy, PartialEq)]
enum Zone {
    /// Fields of a Kubernetes type, where empty is the same as absent.
    Fields,
    Dictionary,
    Annotations,
    /// Amounts of CPU, memory and the like.
    Amounts,
}

impl Zone {
    fn below(self, key: &str) -> Self {
        match key {
            _ if self != Self::Fields => Self::Dictionary,
            "annotations" => Self::Annotations,
            "limits" | "requests" => Self::Amounts,
            _ if DICTIONARIES.contains(&key) => Self::Dictionary,
            _ => Self::Fields,
        }
    }
}

/// Calls `found` for each difference, at the deepest place that tells all of it. It does not enter a field for whose
/// [shape](Trail::shape) `skip` holds.
pub fn differences<'a>(
    old: Node<'a>,
    new: Node<'a>,
    skip: &dyn Fn(&[&str]) -> bool,
    found: &mut dyn FnMut(Trail<'_, 'a>),
) {
    Walk { steps: Vec::new(), skip, found }.entries(old, new, Zone::Fields);
}

struct Walk<'f, 'a> {
    steps: Vec<BothSides<'a>>,
    skip: &'f dyn Fn(&[&str]) -> bool,
    found: &'f mut dyn FnMut(Trail<'_, 'a>),
}

impl<'a> Walk<'_, 'a> {
    fn report(&mut self, old: Node<'a>, new: Node<'a>, edit: Difference) {
        (self.found)(Trail { steps: &self.steps, old, new, edit });
    }

    fn entries(&mut self, old: Node<'a>, new: Node<'a>, zone: Zone) {
        let mut both: BTreeMap<&str, (Node<'a>, Node<'a>)> =
            old.entries().map(|(key, value)| (key, (value, absent_in(new)))).collect();
        for (key, value) in new.entries() {
            both.entry(key).or_insert((absent_in(old), value)).1 = value;
        }
        for (key, (old, new)) in both.into_iter().filter(|&(key, (old, new))| !same_value(zone, key, old, new)) {
            self.steps.push(BothSides { via: KeyOrIndex::Key(key), old, new });
            if !(self.skip)(&self.steps.iter().map(BothSides::key).collect::<Vec<_>>()) {
                self.field(key, old, new, zone.below(key));
            }
            self.steps.pop();
        }
    }

    fn field(&mut self, key: &str, old: Node<'a>, new: Node<'a>, zone: Zone) {
        let each = |is: fn(Node<'a>) -> bool| [old, new].into_iter().all(|node| is(node) || !node.is_set());
        if (zone != Zone::Fields || WRAPPERS.contains(&key)) && each(Node::is_map) {
            self.entries(old, new, zone);
        } else if each(Node::is_seq) {
            self.items(key, old, new, zone);
        } else {
            self.values(old, new, zone);
        }
    }

    fn values(&mut self, old: Node<'a>, new: Node<'a>, zone: Zone) {
        match (old.is_set(), new.is_set()) {
            (false, true) => self.report(old, new, Difference::Added),
            (true, false) => self.report(old, new, Difference::Removed),
            _ if old.is_map() && new.is_map() => self.entries(old, new, zone),
            _ if old.is_seq() && new.is_seq() => self.items("", old, new, zone),
            _ => self.report(old, new, Difference::Changed),
        }
    }

    fn items(&mut self, list: &str, old: Node<'a>, new: Node<'a>, zone: Zone) {
        let (before, after): (Vec<_>, Vec<_>) = (old.items().collect(), new.items().collect());
        let pairs = lists::pair(list, &before, &after);
        // The server compares an immutable selector term by term.
        let in_selector = self.steps.iter().any(|step| step.key() == "selector") && list == "matchExpressions";
        if lists::order_changed(if in_selector { "" } else { list }, &before, &after, &pairs) {
            self.report(old, new, Difference::Reordered);
        }
        for (from, to) in pairs {
            let (from, to) = (from.unwrap_or(usize::MAX), to.unwrap_or(usize::MAX));
            let (old, new) = (old.item(from), new.item(to));
            if old.exists() == new.exists() && old == new {
                continue;
            }
            let name = lists::name_of(list, if new.exists() { new } else { old });
            self.steps.push(BothSides { via: KeyOrIndex::Item { old: from, new: to, name }, old, new });
            match (old.exists(), new.exists()) {
                (false, _) => self.report(old, new, Difference::Added),
                (_, false) => self.report(old, new, Difference::Removed),
                _ => self.values(old, new, zone),
            }
            self.steps.pop();
        }
    }
}

/// An absent node that is located at `parent`.
pub fn absent_in(parent: Node<'_>) -> Node<'_> {
    parent.item(usize::MAX)
}

/// Whether two values of `key` are the same, or two spellings of the same.
fn same_value(zone: Zone, key: &str, old: Node<'_>, new: Node<'_>) -> bool {
    let json = |node: Node<'_>| {
        let text = node.as_str().filter(|text| text.trim_start().starts_with(['[', '{']))?;
        serde_json::from_str::<serde_json::Value>(text).ok()
    };
    let is_default = |node: Node<'_>| {
        node.as_str() == Some("") || DEFAULTS.iter().any(|&(field, default)| field == key && node.text() == default)
    };
    old == new
        || [old, new].into_iter().all(|node| !node.is_set() || (zone == Zone::Fields && is_default(node)))
        || (zone == Zone::Annotations && json(old).is_some_and(|old| Some(old) == json(new)))
        || (zone == Zone::Amounts && millis(old).is_some_and(|old| Some(old) == millis(new)))
}
