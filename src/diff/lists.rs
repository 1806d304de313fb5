//! Which item of the old list is which item of the new one.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::yaml::{Node, Value};

/// Lists whose items are told apart by other fields than `name` alone. The first field names an item.
const KEYS: &[(&str, &[&str])] = &[
    ("actionDescriptors", &["path"]),
    ("hostAliases", &["ip"]),
    ("installModes", &["type"]),
    ("matchExpressions", &["key", "operator"]),
    ("owned", &["name", "version", "group", "kind"]),
    ("required", &["name", "version", "group", "kind"]),
    ("specDescriptors", &["path"]),
    ("statusDescriptors", &["path"]),
    ("subjects", &["name", "kind", "namespace"]),
    ("tolerations", &["key", "effect"]),
    ("topologySpreadConstraints", &["topologyKey", "whenUnsatisfiable"]),
    ("volumeDevices", &["devicePath"]),
    ("volumeMounts", &["mountPath"]),
    ("webhookdefinitions", &["generateName", "type"]),
];

/// Lists that mean the same in any order, beside those whose items have a name.
#[rustfmt::skip]
const SETS: &[&str] = &[
    "accessModes", "add", "apiGroups", "apiVersions", "categories", "clusterRoleSelectors", "conversionCRDs",
    "dependencies", "drop", "egress", "endpoints", "finalizers", "from", "ingress", "items", "keywords", "links",
    "maintainers", "matchNames", "nativeAPIs", "nodeSelectorTerms", "operations", "policyTypes", "ports",
    "preferredDuringSchedulingIgnoredDuringExecution", "properties", "relatedImages",
    "requiredDuringSchedulingIgnoredDuringExecution", "resources", "rules", "selectableFields", "shortNames", "skips",
    "supplementalGroups", "to", "values", "x-descriptors",
];

/// The index of an item in the old list and in the new one.
pub type IndexPair = (Option<usize>, Option<usize>);

/// Pairs items in rounds, each round among those that are left.
pub struct Pairing<'n, 'a> {
    old: &'n [Node<'a>],
    new: &'n [Node<'a>],
    /// For each new item, its old one.
    partners: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl<'n, 'a> Pairing<'n, 'a> {
    pub fn new(old: &'n [Node<'a>], new: &'n [Node<'a>]) -> Self {
        Self { old, new, partners: vec![None; new.len()], taken: vec![false; old.len()] }
    }

    /// Pairs items whose keys are equal, in the order written. An item without a key sits the round out.
    pub fn by<K: Hash + Eq>(mut self, key: impl Fn(Node<'a>) -> Option<K>) -> Self {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::default();
        for (index, &item) in self.old.iter().enumerate().filter(|&(index, _)| !self.taken[index]) {
            if let Some(key) = key(item) {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        for (partner, &item) in self.partners.iter_mut().zip(self.new).filter(|(partner, _)| partner.is_none()) {
            *partner = key(item).and_then(|key| waiting.get_mut(&key)?.pop_front());
            if let Some(index) = *partner {
                self.taken[index] = true;
            }
        }
        self
    }

    /// The new items in order, then the old ones that are gone.
    pub fn finish(self) -> Vec<IndexPair> {
        let gone = self.taken.iter().enumerate().filter(|(_, taken)| !**taken).map(|(index, _)| (Some(index), None));
        self.partners.iter().enumerate().map(|(index, &partner)| (partner, Some(index))).chain(gone).collect()
    }
}

/// Equal for values that differ only in the order of keys and items.
pub fn fingerprint(node: Node<'_>) -> u64 {
    let state = FixedState::default();
    match node.value() {
        Value::Seq => state.hash_one(node.items().map(fingerprint).fold(1, u64::wrapping_add)),
        Value::Map => {
            node.entries().map(|(key, value)| state.hash_one((key, fingerprint(value)))).fold(2, u64::wrapping_add)
        }
        _ => state.hash_one(node.text()),
    }
}

fn key_fields(list: &str) -> &'static [&'static str] {
    KEYS.iter().find(|(known, _)| *known == list).map_or(&["name"], |(_, fields)| fields)
}

pub fn name_of<'a>(list: &str, item: Node<'a>) -> Option<Cow<'a, str>> {
    let name = Some(item.get(key_fields(list)[0]).text()).filter(|name| !name.is_empty());
    name.or_else(|| ["containerPort", "port"].iter().map(|field| item.get(field).text()).find(|port| !port.is_empty()))
}

/// Pairs the items of the list that the key `list` holds.
pub fn pair<'a>(list: &str, old: &[Node<'a>], new: &[Node<'a>]) -> Vec<IndexPair> {
    let identity = |item: Node<'a>| {
        Some((name_of(list, item)?, key_fields(list).iter().map(|field| item.get(field).text()).collect::<Vec<_>>()))
    };
    let is_set = is_listed(list);
    Pairing::new(old, new)
        .by(|item| Some(fingerprint(item)))
        .by(identity)
        .by(|item| name_of(list, item))
        // `--level=1` and `--level=2` are one argument that changed.
        .by(|item| Some(item.as_str().filter(|_| !is_set)?.split_once('=')?.0))
        .by(|item| (name_of(list, item).is_none() && (item.is_map() || !is_set)).then_some(()))
        .finish()
}

fn is_listed(list: &str) -> bool {
    SETS.contains(&list) || KEYS.iter().any(|(known, _)| *known == list)
}

/// Whether the items that both lists have changed places, in a list where that has an effect.
pub fn order_changed(list: &str, old: &[Node<'_>], new: &[Node<'_>], pairs: &[IndexPair]) -> bool {
    let kept: Vec<(usize, usize)> = pairs.iter().filter_map(|&(old, new)| old.zip(new)).collect();
    if kept.is_sorted() {
        return false;
    }
    match list {
        "initContainers" => true,
        "env" => variables_swapped(old, new, &kept),
        _ => !is_listed(list) && !new.iter().all(|&item| name_of(list, item).is_some()),
    }
}

/// `$(NAME)` sees only the variables before it, and of two with one name the later wins.
fn variables_swapped(old: &[Node<'_>], new: &[Node<'_>], kept: &[(usize, usize)]) -> bool {
    let places: HashMap<&str, (usize, usize)> = kept.iter().map(|&at| (old[at.0].get("name").str(), at)).collect();
    kept.iter().any(|&(before, after)| {
        let used = new[after].get("value").str().split("$(").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        let mut others = used.chain([new[after].get("name").str()]).filter_map(|name| places.get(name));
        others.any(|other| (other.0 < before) != (other.1 < after))
    })
}
