//! The edges between releases. They are kept as bit sets, since with a `skipRange` in every release their number
//! grows with the square of the releases.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

/// A set of releases.
pub type ReleaseSet = FixedBitSet;

/// What makes one release the successor of another. Where several do, the first of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Via {
    Replaces,
    Skips,
    /// No catalog has this edge yet, or none has it any longer.
    Assumed,
    SkipRange,
}

/// Every upgrade that a cluster can take, whatever the channel.
#[derive(Clone, Debug)]
pub struct Edges {
    into: Vec<ReleaseSet>,
    /// For each release, the predecessors that it has by other means than a range.
    named: Vec<Vec<(usize, Via)>>,
    out_of: OnceLock<Vec<ReleaseSet>>,
}

impl Edges {
    /// No edges between this many releases.
    pub fn new(releases: usize) -> Self {
        Self {
            into: vec![ReleaseSet::with_capacity(releases); releases],
            named: vec![Vec::new(); releases],
            out_of: OnceLock::new(),
        }
    }

    pub fn add(&mut self, from: usize, to: usize, via: Via) {
        if from != to {
            self.into[to].insert(from);
            self.named[to].push((from, via));
            self.out_of.take();
        }
    }

    /// Adds an edge from each release that a range takes in.
    pub(super) fn add_range(&mut self, from: &ReleaseSet, to: usize) {
        self.into[to].union_with(from);
        self.out_of.take();
    }

    /// The predecessors that this release replaces.
    pub(super) fn replaced(&self, release: usize) -> impl Iterator<Item = usize> {
        self.named[release].iter().filter(|(_, via)| *via == Via::Replaces).map(|&(from, _)| from)
    }

    /// An empty set with room for every release.
    pub fn none(&self) -> ReleaseSet {
        ReleaseSet::with_capacity(self.into.len())
    }

    pub fn set(&self, releases: impl IntoIterator<Item = usize>) -> ReleaseSet {
        let mut set = self.none();
        set.extend(releases);
        set
    }

    pub fn predecessors(&self, release: usize) -> &ReleaseSet {
        &self.into[release]
    }

    /// The predecessors that this release is the next step from, newest first: those that it replaces, and the
    /// newest of all. From the others it is a jump.
    pub fn steps(&self, release: usize) -> Vec<usize> {
        self.set(self.replaced(release).chain(self.into[release].maximum())).ones().rev().collect()
    }

    /// For an edge that exists.
    pub fn via(&self, from: usize, to: usize) -> Via {
        self.named[to].iter().filter(|edge| edge.0 == from).map(|edge| edge.1).min().unwrap_or(Via::SkipRange)
    }

    fn successors(&self) -> &[ReleaseSet] {
        self.out_of.get_or_init(|| {
            let mut out_of = vec![self.none(); self.into.len()];
            for (to, sources) in self.into.iter().enumerate() {
                sources.ones().for_each(|from| out_of[from].insert(to));
            }
            out_of
        })
    }

    /// Takes out of `open`, and returns, the releases that `start` leads to by a path within `open`.
    pub fn take_later(&self, start: impl IntoIterator<Item = usize>, open: &mut ReleaseSet) -> Vec<usize> {
        spread(self.successors(), start, open)
    }

    /// The same against the direction of the edges.
    pub fn take_earlier(&self, start: impl IntoIterator<Item = usize>, open: &mut ReleaseSet) -> Vec<usize> {
        spread(&self.into, start, open)
    }
}

/// Visits each release once, however many paths lead to it.
fn spread(next: &[ReleaseSet], start: impl IntoIterator<Item = usize>, open: &mut ReleaseSet) -> Vec<usize> {
    let mut pending: Vec<usize> = start.into_iter().collect();
    let mut reached = Vec::new();
    while let Some(release) = pending.pop().filter(|_| !open.is_clear()) {
        if !next[release].is_disjoint(open) {
            let known = reached.len();
            reached.extend(next[release].intersection(open));
            open.difference_with(&next[release]);
            pending.extend(&reached[known..]);
        }
    }
    reached
}
