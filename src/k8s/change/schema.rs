//! Two OpenAPI schemas of one API version, compared as its users see them.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::keyword::lacking;
pub use super::keyword::{Kind, judge};
use crate::text::quoted_list;
use crate::yaml::Node;

/// From a schema to one inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Descent<'a> {
    Property(&'a str),
    Items,
    /// The values of a map.
    Values,
}

#[derive(Clone, Debug)]
pub struct SchemaChange<'a> {
    pub kind: Kind,
    /// It can refuse, or lose a part of, an object that the old schema took.
    pub tightens: bool,
    /// To the schema that changed, came or went.
    pub path: Vec<Descent<'a>>,
    /// `""` where a whole field came or went.
    pub keyword: &'a str,
    /// The keyword's value; the field's schema; or the one name that `required` gains or loses.
    pub old: Node<'a>,
    pub new: Node<'a>,
}

impl SchemaChange<'_> {
    /// As a user writes it: `.spec.ports[*].name`.
    pub fn field(&self) -> String {
        let step = |step: &Descent<'_>| match step {
            Descent::Property(name) => format!(".{name}"),
            Descent::Items => "[*]".to_owned(),
            Descent::Values => ".*".to_owned(),
        };
        let mut field: String = self.path.iter().map(step).collect();
        if matches!(self.kind, Kind::RequiredAdded | Kind::RequiredRemoved) {
            field = format!("{field}.{}{}", self.old.text(), self.new.text());
        }
        if field.is_empty() { ".".to_owned() } else { field }
    }

    /// The JSON pointer from the schema's root.
    pub fn pointer(&self) -> String {
        let escape = |key: &str| key.replace('~', "~0").replace('/', "~1");
        let steps = self.path.iter().map(|step| match step {
            Descent::Property(name) => format!("/properties/{}", escape(name)),
            Descent::Items => "/items".to_owned(),
            Descent::Values => "/additionalProperties".to_owned(),
        });
        steps.chain((!self.keyword.is_empty()).then(|| format!("/{}", escape(self.keyword)))).collect()
    }
}

/// A clause that starts with the field.
impl fmt::Display for SchemaChange<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { keyword, old, new, .. } = *self;
        let values = |from, to| quoted_list(lacking(from, to).take(8).map(short));
        let is_long = |node: Node<'_>| node.is_map() || node.is_seq() || self.kind == Kind::DescriptionChanged;
        write!(f, "`{}` ", self.field())?;
        match self.kind {
            Kind::FieldAdded => write!(f, "is new"),
            Kind::FieldRemoved => write!(f, "is removed"),
            Kind::RequiredAdded => write!(f, "becomes required"),
            Kind::RequiredRemoved => write!(f, "is no longer required"),
            Kind::EnumWidened => write!(f, "also allows {}", values(old, new)),
            Kind::EnumNarrowed if old.is_empty() => write!(f, "gains an enum"),
            Kind::EnumNarrowed if !new.is_empty() => write!(f, "no longer allows {}", values(new, old)),
            _ if !new.is_set() => write!(f, "loses its `{keyword}`"),
            _ if !old.is_set() && is_long(new) => write!(f, "gains `{keyword}`"),
            _ if !old.is_set() => write!(f, "gains `{keyword}: {}`", short(new)),
            _ if is_long(old) || is_long(new) => write!(f, "changes its `{keyword}`"),
            _ => write!(f, "changes `{keyword}` from `{}` to `{}`", short(old), short(new)),
        }
    }
}

fn short(node: Node<'_>) -> String {
    let text = node.as_str().map_or_else(|| node.to_string(), str::to_owned);
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// The changes from one `openAPIV3Schema` to another, parents first. Nothing is listed below a field that came or went.
pub fn compare<'a>(old: Node<'a>, new: Node<'a>) -> Vec<SchemaChange<'a>> {
    DigestedSchema::new(new).changes_from(&[&DigestedSchema::new(old)]).into_iter().map(|(_, change)| change).collect()
}

/// A schema with a digest of each part, so that a comparison looks only at the parts that differ.
#[derive(Debug)]
pub struct DigestedSchema<'a> {
    node: Node<'a>,
    /// Of its own keywords, without its description.
    own: u64,
    /// Of those and all that is below it.
    digest: u64,
    /// Of the descriptions in it and below it.
    prose: u64,
    /// Sorted.
    children: Vec<(Descent<'a>, DigestedSchema<'a>)>,
}

impl<'a> DigestedSchema<'a> {
    pub fn new(node: Node<'a>) -> Self {
        let (mut own, mut prose) = (FixedState::default().build_hasher(), FixedState::default().build_hasher());
        let mut children = Vec::new();
        for (keyword, value) in node.entries() {
            match keyword {
                "properties" => {
                    children.extend(value.entries().map(|(name, child)| (Descent::Property(name), Self::new(child))));
                }
                "items" if value.is_map() => children.push((Descent::Items, Self::new(value))),
                "additionalProperties" if value.is_map() => {
                    keyword.hash(&mut own);
                    children.push((Descent::Values, Self::new(value)));
                }
                "description" => value.hash_content(&mut prose),
                _ => {
                    keyword.hash(&mut own);
                    value.hash_content(&mut own);
                }
            }
        }
        children.sort_unstable_by_key(|(step, _)| *step);
        let mut digest = own.clone();
        for (step, child) in &children {
            (step, child.digest).hash(&mut digest);
            child.prose.hash(&mut prose);
        }
        Self { node, own: own.finish(), digest: digest.finish(), prose: prose.finish(), children }
    }

    /// Equal for schemas that differ only in their descriptions.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Whether the field at `path` keeps every object of `old` out of this schema: one of the two requires it, at each
    /// level, and no value has both of its types.
    pub fn excludes_all_of(&self, old: &Self, path: &[Descent<'a>]) -> bool {
        let both = [old.node, self.node];
        if both.iter().all(|node| node.get("nullable").is_true()) {
            return false;
        }
        let Some((&step, rest)) = path.split_first() else {
            let [before, after] = both.map(|node| node.get("type").str().replace("integer", "number"));
            return !before.is_empty() && !after.is_empty() && before != after;
        };
        let requires = |node: &Node<'_>| node.get("required").strings().any(|name| step == Descent::Property(name));
        let below = self.child(step).zip(old.child(step));
        both.iter().any(requires) && below.is_some_and(|(new, old)| new.excludes_all_of(old, rest))
    }

    fn child(&self, step: Descent<'a>) -> Option<&Self> {
        self.children.binary_search_by_key(&step, |(step, _)| *step).ok().map(|index| &self.children[index].1)
    }

    /// The changes from any of `olds`, each once, with the index of the first that shows it. Descriptions are
    /// compared with the first alone. The work grows with the distinct parts of `olds`, not with their number.
    pub fn changes_from(&self, olds: &[&Self]) -> Vec<(usize, SchemaChange<'a>)> {
        let mut walk = ChangeWalk::default();
        walk.visit(olds.iter().copied().enumerate().collect(), self);
        walk.changes
    }
}

#[derive(Default)]
struct ChangeWalk<'a> {
    path: Vec<Descent<'a>>,
    changes: Vec<(usize, SchemaChange<'a>)>,
}

/// What tells two changes at one place apart.
type ChangeKey<'a> = HashSet<(Kind, bool, &'a str)>;

impl<'a> ChangeWalk<'a> {
    fn visit(&mut self, mut olds: Vec<(usize, &DigestedSchema<'a>)>, new: &DigestedSchema<'a>) {
        let mut digests = HashSet::default();
        olds.retain(|&(index, old)| {
            (old.digest != new.digest && digests.insert(old.digest)) || (index == 0 && old.prose != new.prose)
        });
        if olds.is_empty() {
            return;
        }
        let (mut seen, mut owns) = (ChangeKey::default(), HashSet::default());
        let mut by_step: HashMap<Descent<'a>, Vec<(usize, &DigestedSchema<'a>)>> = HashMap::default();
        for &(index, old) in &olds {
            if (old.own != new.own && owns.insert(old.own)) || index == 0 {
                self.keywords(index, old.node, new.node, &mut seen);
            }
            for (step, child) in &old.children {
                by_step.entry(*step).or_default().push((index, child));
            }
        }
        for (step, child) in &new.children {
            self.path.push(*step);
            if let (Descent::Property(name), (0, nearest)) = (*step, olds[0])
                && nearest.child(*step).is_none()
            {
                self.add(0, (Kind::FieldAdded, false), "", nearest.node.get("properties").get(name), child.node);
            }
            self.visit(by_step.remove(step).unwrap_or_default(), child);
            self.path.pop();
        }
        let mut gone: Vec<_> = by_step.into_iter().map(|(step, olds)| (step, olds[0])).collect();
        gone.sort_unstable_by_key(|(step, _)| *step);
        for (step, (index, old)) in gone {
            self.removed(index, step, old.node, new.node);
        }
    }

    fn removed(&mut self, index: usize, step: Descent<'a>, old: Node<'a>, parent: Node<'a>) {
        // A lost `items` or `additionalProperties` shows as a change of that keyword.
        let Descent::Property(name) = step else { return };
        let is_kept = parent.get("x-kubernetes-preserve-unknown-fields").is_true()
            || parent.get("additionalProperties").is_map()
            || (self.path.is_empty() && matches!(name, "apiVersion" | "kind" | "metadata"));
        self.path.push(step);
        self.add(index, (Kind::FieldRemoved, !is_kept), "", old, parent.get("properties").get(name));
        self.path.pop();
    }

    fn keywords(&mut self, index: usize, old: Node<'a>, new: Node<'a>, seen: &mut ChangeKey<'a>) {
        let only_old = old.entries().filter(|(keyword, _)| !new.get(keyword).exists());
        for (keyword, _) in new.entries().chain(only_old) {
            let (before, after) = (old.get(keyword), new.get(keyword));
            match keyword {
                "properties" => {}
                "items" | "additionalProperties" if before.is_map() && after.is_map() => {}
                "description" if index > 0 => {}
                "required" => self.required(index, old, new, seen),
                _ => {
                    let verdict = judge(keyword, before, after)
                        .map(|(kind, tightens)| (kind, tightens && !only_widens(keyword, old, new)));
                    if let Some(verdict) = verdict.filter(|&(kind, tightens)| seen.insert((kind, tightens, keyword))) {
                        self.add(index, verdict, keyword, before, after);
                    }
                }
            }
        }
    }

    fn required(&mut self, index: usize, old: Node<'a>, new: Node<'a>, seen: &mut ChangeKey<'a>) {
        let (before, after) = (old.get("required"), new.get("required"));
        if before == after {
            return;
        }
        for name in lacking(before, after) {
            // The server has filled in the old default on every read. A new default comes too late for OLM.
            let tightens = !old.get("properties").get(name.str()).get("default").is_set();
            if seen.insert((Kind::RequiredAdded, tightens, name.str())) {
                self.add(index, (Kind::RequiredAdded, tightens), "required", before.item(before.len()), name);
            }
        }
        for name in lacking(after, before).filter(|name| seen.insert((Kind::RequiredRemoved, false, name.str()))) {
            self.add(index, (Kind::RequiredRemoved, false), "required", name, after.item(after.len()));
        }
    }

    fn add(&mut self, index: usize, (kind, tightens): (Kind, bool), keyword: &'a str, old: Node<'a>, new: Node<'a>) {
        self.changes.push((index, SchemaChange { kind, tightens, path: self.path.clone(), keyword, old, new }));
    }
}

/// Whether the rest of the new schema makes up for a keyword that tightens by itself.
fn only_widens(keyword: &str, old: Node<'_>, new: Node<'_>) -> bool {
    match keyword {
        "anyOf" => new.get("x-kubernetes-int-or-string").is_true() && !old.get("anyOf").is_set(),
        "additionalProperties" => new.get("x-kubernetes-preserve-unknown-fields").is_true(),
        "x-kubernetes-preserve-unknown-fields" => !matches!(new.get("type").str(), "" | "object" | "array"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::yaml::Document;

    fn document(field: Value) -> Document {
        Document::from_json(&json!({"type": "object", "properties": {"a/b": field}}), "crd.yaml")
    }

    #[test]
    fn a_change_inside_a_map_has_its_field_and_its_pointer() {
        let [old, new] = [9, 3].map(|most| document(json!({"additionalProperties": {"items": {"maximum": most}}})));
        let [change] = &compare(old.root(), new.root())[..] else { panic!("not one change") };
        assert_eq!(change.pointer(), "/properties/a~1b/additionalProperties/items/maximum");
        assert_eq!(change.to_string(), "`.a/b.*[*]` changes `maximum` from `9` to `3`");
        assert_eq!((change.kind, change.tightens), (Kind::MaximumLowered, true));
    }

    #[test]
    fn order_and_zero_values_are_no_change() {
        let old = document(json!({"enum": ["a", "b"], "required": ["x", "y"], "nullable": false}));
        let new = document(json!({"enum": ["b", "a"], "required": ["y", "x"], "pattern": ""}));
        assert!(compare(old.root(), new.root()).is_empty());
        let old = document(json!({"allOf": [{"enum": ["a", "b"]}, {"minLength": 1}]}));
        let new = document(json!({"allOf": [{"minLength": 1}, {"enum": ["b", "a"]}]}));
        assert!(compare(old.root(), new.root()).is_empty());
    }

    #[test]
    fn a_change_from_several_schemas_is_listed_once_for_the_first() {
        let documents = [1, 9, 8, 3].map(|most| document(json!({"maximum": most})));
        let [a, b, c, new] = documents.each_ref().map(|document| DigestedSchema::new(document.root()));
        let found: Vec<_> = new.changes_from(&[&a, &b, &c]).iter().map(|(from, change)| (*from, change.kind)).collect();
        assert_eq!(found, [(0, Kind::BoundRelaxed), (1, Kind::MaximumLowered)]);
    }
}
