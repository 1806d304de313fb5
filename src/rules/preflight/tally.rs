//! Counting the objects that share a fault, in memory that does not grow with their number.

use std::collections::BTreeMap;
use std::fmt;

use crate::k8s::{Object, schema};
use crate::text::{count, list};
use crate::yaml::Node;

/// How many objects are named for one fault.
const NAMED: usize = 10;
/// How many distinct faults are kept. The keys of a map can give every object a path of its own.
const FAULTS: usize = 50;

/// The objects that have one fault.
#[derive(Debug, Default)]
pub struct Offenders {
    named: Vec<String>,
    total: usize,
    last: String,
}

impl Offenders {
    /// An object that is added twice in a row counts once.
    pub fn add(&mut self, object: &str) {
        if self.last != object {
            object.clone_into(&mut self.last);
            self.total += 1;
            self.named.extend((self.named.len() < NAMED).then(|| format!("`{object}`")));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.total == 0
    }
}

/// ``12 objects (`a`, `b` and 10 more)``.
impl fmt::Display for Offenders {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let more = (self.total > self.named.len()).then(|| format!("{} more", self.total - self.named.len()));
        write!(f, "{} ({})", count(self.total, "object"), list(self.named.iter().chain(&more)))
    }
}

/// A field, with `[*]` for any index, and what is wrong with it. Both are empty for "yet other faults".
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldFault {
    pub path: String,
    pub detail: String,
}

impl FieldFault {
    pub fn field(&self) -> String {
        match (self.path.as_str(), self.detail.as_str()) {
            ("", "") => "yet other fields".to_owned(),
            ("", _) => "the object".to_owned(),
            (path, _) => format!("`{path}`"),
        }
    }
}

#[derive(Debug, Default)]
pub struct Tally(BTreeMap<FieldFault, Offenders>);

impl Tally {
    pub fn add(&mut self, path: &str, detail: &str, object: &str) {
        let fault = FieldFault { path: without_indexes(path), detail: detail.to_owned() };
        let fits = self.0.len() < FAULTS || self.0.contains_key(&fault);
        self.0.entry(if fits { fault } else { FieldFault::default() }).or_default().add(object);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&FieldFault, &Offenders)> {
        self.0.iter()
    }
}

/// `namespace/name`, or the name alone.
pub fn name_of(object: Object<'_>) -> String {
    qualified(object.namespace(), object.name())
}

pub fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}/{name}") }
}

fn without_indexes(path: &str) -> String {
    let parts = path.split('[').enumerate().map(|(place, part)| match part.split_once(']') {
        Some((_, rest)) if place > 0 => format!("*]{rest}"),
        _ => part.to_owned(),
    });
    parts.collect::<Vec<_>>().join("[")
}

/// The schema of the field at `path`; where there is none, an absent node at the nearest one.
pub fn schema_at<'a>(root: Node<'a>, path: &str) -> Node<'a> {
    path.split(['.', '[']).filter(|step| !step.is_empty()).fold(root, |parent, step| {
        if step.ends_with(']') {
            return parent.get("items");
        }
        schema::field(parent, step).unwrap_or_else(|| parent.get("properties").get(step))
    })
}
