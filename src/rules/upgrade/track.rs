//! One object followed through the releases, so that predecessors with the same content are judged together.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::Upgrades;
use crate::k8s::{Crd, Object};
use crate::olm::graph::{Edges, ReleaseSet};
use crate::olm::platform::Olm;
use crate::olm::render::{Created, Lifetime, Origin};
use crate::yaml::Node;

const CRD: &str = "CustomResourceDefinition";

#[derive(Clone, Copy)]
pub struct Occurrence<'a> {
    pub release: usize,
    pub created: &'a Created,
    /// The object as the release first writes it: its manifest, if it has one.
    pub node: Node<'a>,
    /// The same for identical files.
    pub content: usize,
}

impl<'a> Occurrence<'a> {
    pub fn crd(self) -> Option<Crd<'a>> {
        Object::of(self.node).as_crd()
    }
}

pub struct Track<'a> {
    pub olm: Olm,
    pub kind: &'a str,
    pub name: &'a str,
    /// Oldest first.
    pub members: Vec<Occurrence<'a>>,
    pub shipped: ReleaseSet,
    edges: &'a Edges,
    left_behind: OnceLock<ReleaseSet>,
}

/// Each object that a later release can meet again, by kind and name, as OLM matches them.
pub fn all<'a>(upgrades: &Upgrades<'a>, olm: Olm) -> Vec<Track<'a>> {
    let mut members: BTreeMap<(&str, &str), Vec<Occurrence<'_>>> = BTreeMap::new();
    for (release, bundle) in upgrades.graph.package.bundles.iter().enumerate() {
        for created in bundle.rendered(olm).objects.iter().filter(|&created| recurs(created)) {
            let first = created.shipped().unwrap_or(created);
            let member = Occurrence { release, created, node: *first.object(), content: created.content_id() };
            members.entry((created.kind(), created.name())).or_default().push(member);
        }
    }
    let track = |((kind, name), members): (_, Vec<Occurrence<'a>>)| Track {
        olm,
        kind,
        name,
        shipped: upgrades.edges.set(members.iter().map(|member| member.release)),
        members,
        edges: upgrades.edges,
        left_behind: OnceLock::new(),
    };
    members.into_iter().map(track).collect()
}

fn recurs(created: &Created) -> bool {
    let is_named = !(created.has_generated_name || created.name().is_empty());
    let is_chosen = !matches!(created.origin, Origin::Condition | Origin::UserRole);
    is_named && is_chosen && created.elsewhere.is_none() && created.lifetime != Lifetime::Never
}

impl<'a> Track<'a> {
    pub fn is_crd(&self) -> bool {
        self.kind == CRD
    }

    /// Whether any two releases have different files for it.
    pub fn varies(&self) -> bool {
        self.members.windows(2).any(|pair| pair[0].content != pair[1].content)
    }

    /// For a release that ships it.
    pub fn at(&self, release: usize) -> Occurrence<'a> {
        self.members[self.members.partition_point(|member| member.release < release)]
    }

    /// The releases that do not ship it, and whose clusters may have it from an earlier one.
    pub fn left_behind(&self) -> &ReleaseSet {
        self.left_behind.get_or_init(|| {
            let mut open = self.shipped.clone();
            open.toggle_range(..);
            let sources =
                self.members.iter().filter(|it| it.created.lifetime == Lifetime::Lasting).map(|it| it.release);
            self.edges.set(self.edges.take_later(sources, &mut open))
        })
    }

    /// Each release that was asked for and ships it, with the releases whose form of it a cluster can have then.
    pub fn upgrades(&self, asked: &ReleaseSet) -> Vec<(Occurrence<'a>, ReleaseSet)> {
        let with_earlier = |member: &Occurrence<'a>| {
            let mut earlier = self.edges.predecessors(member.release).clone();
            if !earlier.is_subset(&self.shipped) {
                for between in self.edges.take_earlier([member.release], &mut self.left_behind().clone()) {
                    earlier.union_with(self.edges.predecessors(between));
                }
                earlier.intersect_with(&self.shipped);
            }
            (!earlier.is_clear()).then_some((*member, earlier))
        };
        self.members.iter().filter(|member| asked.contains(member.release)).filter_map(with_earlier).collect()
    }

    /// The direct predecessors of `release` whose clusters can have it as one of `sources` shipped it.
    pub fn edges_from(&self, mut sources: ReleaseSet, release: usize) -> ReleaseSet {
        if !self.edges.predecessors(release).is_subset(&self.shipped) {
            let later = self.edges.take_later(sources.ones(), &mut self.left_behind().clone());
            sources.extend(later);
        }
        sources.intersect_with(self.edges.predecessors(release));
        sources
    }

    pub fn classes(&self, key: impl Fn(Occurrence<'a>) -> u64) -> Classes {
        Classes::new(self.edges, self.members.iter().map(|&member| (member.release, key(member))))
    }
}

/// Releases grouped by a key.
pub struct Classes {
    class_of: Vec<usize>,
    sets: Vec<ReleaseSet>,
}

impl Classes {
    pub fn new(edges: &Edges, keys: impl Iterator<Item = (usize, u64)>) -> Self {
        let (mut class_of, mut sets) = (vec![0; edges.none().len()], Vec::new());
        let mut by_key: HashMap<u64, usize> = HashMap::default();
        for (release, key) in keys {
            class_of[release] = *by_key.entry(key).or_insert_with(|| {
                sets.push(edges.none());
                sets.len() - 1
            });
            sets[class_of[release]].insert(release);
        }
        Self { class_of, sets }
    }

    /// The class of a release that has a key.
    pub fn of(&self, release: usize) -> &ReleaseSet {
        &self.sets[self.class_of[release]]
    }

    /// The newest of each class among `releases`, newest first. Each must have a key.
    pub fn distinct(&self, releases: &ReleaseSet) -> impl Iterator<Item = usize> {
        let mut remaining = releases.clone();
        std::iter::from_fn(move || {
            let newest = remaining.maximum()?;
            remaining.difference_with(self.of(newest));
            Some(newest)
        })
    }
}
