//! A channel of a catalog, and its shape as OLM v0 and opm see it.

use foldhash::{HashMap, HashSet};

use crate::yaml::{Location, Node};

/// A name or a range, and where it is written.
#[derive(Clone, Debug)]
pub struct DeclaredEdge {
    pub text: String,
    pub at: Location,
}

impl DeclaredEdge {
    fn new(node: Node<'_>) -> Self {
        Self { text: node.text().into_owned(), at: node.location() }
    }

    fn non_empty(node: Node<'_>) -> Option<Self> {
        (!node.is_empty()).then(|| Self::new(node))
    }
}

/// One release in a channel, with the edges that lead to it.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The CSV's name.
    pub name: String,
    pub at: Location,
    /// Its index among the package's bundles, if it is one of them.
    pub release: Option<usize>,
    pub replaces: Option<DeclaredEdge>,
    pub skips: Vec<DeclaredEdge>,
    pub skip_range: Option<DeclaredEdge>,
}

impl Entry {
    /// `edges` holds `replaces` and `skips`.
    pub(super) fn new(name: String, at: Location, edges: Node<'_>, skip_range: Node<'_>) -> Self {
        Self {
            name,
            at,
            release: None,
            replaces: DeclaredEdge::non_empty(field(edges, "replaces")),
            skips: field(edges, "skips").items().map(DeclaredEdge::new).collect(),
            skip_range: DeclaredEdge::non_empty(skip_range),
        }
    }

    /// A release without edges.
    pub(super) fn bare(name: String, at: Location, release: usize) -> Self {
        Self { name, at, release: Some(release), replaces: None, skips: Vec::new(), skip_range: None }
    }

    /// A link to this entry that is derived for `from`, and so is written nowhere.
    pub(super) fn linked_from(&self, from: &Self) -> DeclaredEdge {
        DeclaredEdge { text: self.name.clone(), at: from.at.clone() }
    }

    /// `replaces`, then `skips`.
    pub fn named(&self) -> impl Iterator<Item = &DeclaredEdge> {
        self.replaces.iter().chain(&self.skips)
    }

    pub fn has_edges(&self) -> bool {
        self.named().chain(&self.skip_range).next().is_some()
    }
}

#[derive(Clone, Debug)]
pub struct Channel {
    pub name: String,
    /// The catalog template that it is in. Templates for different catalogs may each have a channel of one name.
    pub template: Option<String>,
    pub at: Location,
    pub entries: Vec<Entry>,
}

/// Indexes into [`Channel::entries`].
#[derive(Clone, Debug, Default)]
pub struct ChannelShape {
    /// The entries that no entry replaces or skips. A sound channel has one.
    pub heads: Vec<usize>,
    /// What OLM v0 offers, head first: the `replaces` walk without skipped entries. Empty unless there is one head.
    pub chain: Vec<usize>,
    /// The loop that the walk runs into, each entry replacing the next. Without a head it starts at the last entry.
    pub cycle: Vec<usize>,
    /// Neither skipped nor on opm's walk, which stops at a skipped entry. Empty unless there is one head.
    pub stranded: Vec<usize>,
}

impl Channel {
    /// From an `olm.channel` object.
    pub fn from_node(node: Node<'_>) -> Self {
        let entry = |item: Node<'_>| {
            let name = field(item, "name");
            Entry::new(name.text().into_owned(), name.location(), item, field(item, "skipRange"))
        };
        let name = field(node, "name");
        Self {
            name: name.text().into_owned(),
            template: None,
            at: name.location(),
            entries: field(node, "entries").items().map(entry).collect(),
        }
    }

    /// The index of each name. Of entries that share a name, the last counts.
    pub fn positions(&self) -> HashMap<&str, usize> {
        self.entries.iter().enumerate().map(|(index, entry)| (entry.name.as_str(), index)).collect()
    }

    pub fn shape(&self) -> ChannelShape {
        let positions = self.positions();
        let find = |link: &DeclaredEdge| positions.get(link.text.as_str()).copied();
        let superseded: HashSet<usize> = self.entries.iter().flat_map(Entry::named).filter_map(find).collect();
        let skipped: HashSet<usize> = self.entries.iter().flat_map(|entry| &entry.skips).filter_map(find).collect();
        let distinct =
            || (0..self.entries.len()).filter(|&index| positions[self.entries[index].name.as_str()] == index);
        let heads: Vec<usize> = distinct().filter(|index| !superseded.contains(index)).collect();

        let mut next = match heads[..] {
            [] => self.entries.len().checked_sub(1),
            [head] => Some(head),
            _ => None,
        };
        let (mut walk, mut seen) = (Vec::new(), HashSet::default());
        while let Some(index) = next.filter(|&index| seen.insert(index)) {
            walk.push(index);
            next = self.entries[index].replaces.as_ref().and_then(find);
        }
        let cycle = walk.iter().copied().skip_while(|&index| Some(index) != next).collect();
        if heads.len() != 1 {
            return ChannelShape { heads, cycle, ..ChannelShape::default() };
        }
        let reached: HashSet<usize> = walk.iter().copied().take_while(|index| !skipped.contains(index)).collect();
        let stranded = distinct().filter(|index| !reached.contains(index) && !skipped.contains(index)).collect();
        walk.retain(|index| !skipped.contains(index));
        ChannelShape { heads, chain: walk, cycle, stranded }
    }
}

/// opm matches keys without regard to case.
pub fn field<'a>(node: Node<'a>, key: &str) -> Node<'a> {
    node.entries().find(|(name, _)| name.eq_ignore_ascii_case(key)).map_or_else(|| node.get(key), |(_, value)| value)
}
