//! One object followed through the releases, so that predecessors with the same content are judged together.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::Upgrades;
use crate::k8s::{Crd, Object};
use crate::olm::Bundle;
use crate::olm::graph::{Edges, Releases};
use crate::yaml::Node;

const CRD: &str = "CustomResourceDefinition";

/// What OLM v0 leaves on the cluster when a release stops shipping it. The rest goes with the old CSV.
pub fn outlives_its_release(kind: &str) -> bool {
    matches!(kind, CRD | "Role" | "RoleBinding" | "ServiceAccount")
        || (kind != "ClusterServiceVersion"
            && crate::olm::kinds::supported(kind).is_some_and(|kind| !crate::k8s::kinds::is_namespaced(kind.kind)))
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub release: usize,
    /// The object, or the CSV's deployment entry.
    pub node: Node<'a>,
    /// The same for identical files.
    pub content: usize,
}

impl<'a> Member<'a> {
    pub fn crd(self) -> Option<Crd<'a>> {
        Object::of(self.node).as_crd()
    }
}

pub struct Track<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    /// Oldest first.
    pub members: Vec<Member<'a>>,
    pub shipped: Releases,
    edges: &'a Edges,
    left_behind: OnceLock<Releases>,
}

/// The objects that have something to break, by kind and name, as OLM matches them.
pub fn all<'a>(upgrades: &Upgrades<'a>) -> Vec<Track<'a>> {
    let mut members: BTreeMap<(&str, &str), Vec<Member<'_>>> = BTreeMap::new();
    for (release, bundle) in upgrades.graph.package.bundles.iter().enumerate() {
        for (key, node, content) in tracked(bundle).filter(|((_, name), ..)| !name.is_empty()) {
            let members = members.entry(key).or_default();
            // Of two with one name, the later is applied last.
            members.pop_if(|last| last.release == release);
            members.push(Member { release, node, content });
        }
    }
    let track = |((kind, name), members): (_, Vec<Member<'a>>)| Track {
        kind,
        name,
        shipped: upgrades.edges.set(members.iter().map(|member| member.release)),
        members,
        edges: upgrades.edges,
        left_behind: OnceLock::new(),
    };
    members.into_iter().map(track).collect()
}

fn tracked(bundle: &Bundle) -> impl Iterator<Item = ((&str, &str), Node<'_>, usize)> {
    bundle.manifests().flat_map(|(file, object)| {
        let content = file.content().map_or(0, |content| Arc::as_ptr(content).addr());
        let deployments = object.as_csv().into_iter().flat_map(|csv| csv.deployments());
        let is_tracked = matches!(
            object.kind(),
            CRD | "Service" | "RoleBinding" | "ClusterRoleBinding" | "PriorityClass" | "Secret" | "ConfigMap"
        );
        deployments
            .map(move |deployment| (("Deployment", deployment.name()), deployment.0, content))
            .chain(is_tracked.then(|| ((object.kind(), object.name()), *object, content)))
    })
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
    pub fn at(&self, release: usize) -> Member<'a> {
        self.members[self.members.partition_point(|member| member.release < release)]
    }

    /// The releases that do not ship it, and whose clusters may have it from an earlier one.
    pub fn left_behind(&self) -> &Releases {
        self.left_behind.get_or_init(|| {
            let mut open = self.shipped.clone();
            open.toggle_range(..);
            let sources = self.shipped.ones().filter(|_| outlives_its_release(self.kind));
            self.edges.set(self.edges.take_later(sources, &mut open))
        })
    }

    /// Each release that was asked for and ships it, with the releases whose form of it a cluster can have then.
    pub fn upgrades(&self, asked: &Releases) -> Vec<(Member<'a>, Releases)> {
        let with_earlier = |member: &Member<'a>| {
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
    pub fn edges_from(&self, mut sources: Releases, release: usize) -> Releases {
        if !self.edges.predecessors(release).is_subset(&self.shipped) {
            let later = self.edges.take_later(sources.ones(), &mut self.left_behind().clone());
            sources.extend(later);
        }
        sources.intersect_with(self.edges.predecessors(release));
        sources
    }

    pub fn classes(&self, key: impl Fn(Member<'a>) -> u64) -> Classes {
        Classes::new(self.edges, self.members.iter().map(|&member| (member.release, key(member))))
    }
}

/// Releases grouped by a key.
pub struct Classes {
    class_of: Vec<usize>,
    sets: Vec<Releases>,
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
    pub fn of(&self, release: usize) -> &Releases {
        &self.sets[self.class_of[release]]
    }

    /// The newest of each class among `releases`, newest first. Each must have a key.
    pub fn distinct(&self, releases: &Releases) -> impl Iterator<Item = usize> {
        let mut remaining = releases.clone();
        std::iter::from_fn(move || {
            let newest = remaining.maximum()?;
            remaining.difference_with(self.of(newest));
            Some(newest)
        })
    }
}
