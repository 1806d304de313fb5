//! Which successor each OLM chooses.

use super::{Channel, Graph, ReleaseSet};

impl Graph<'_> {
    /// The releases from `start` on, and why they end before the head, if they do.
    pub fn route_on_v0(&self, channel: &Channel, start: usize) -> (Vec<usize>, Option<String>) {
        let shape = channel.shape();
        if shape.chain.is_empty() || !shape.cycle.is_empty() {
            return (
                vec![start],
                Some("OLM cannot resolve a channel with a cycle or without exactly one head".to_owned()),
            );
        }
        let chain = shape.chain.iter().map(|&index| &channel.entries[index]);
        let head = channel.entries[shape.chain[0]].release;
        // Releases that the templates do not list yet will come before the present head.
        let pending = self.unlisted.ones().rev().filter(|&release| Some(release) > head);
        let offered: Vec<(usize, ReleaseSet)> = pending
            .map(|release| (release, self.edges.predecessors(release).clone()))
            .chain(chain.filter_map(|entry| Some((entry.release?, self.covered_by(entry)))))
            .collect();
        let (mut path, mut visited, mut current) = (vec![start], self.edges.set([start]), start);
        // OLM takes the successor that is nearest to the head.
        while let Some(&(next, _)) = offered.iter().find(|(to, from)| *to != current && from.contains(current)) {
            if visited.put(next) {
                return (path, Some(format!("an edge leads back to {}", self.bundle(next).label())));
            }
            path.push(next);
            current = next;
        }
        let is_at_head = Some(current) == head || (Some(current) > head && self.unlisted.contains(current));
        (path, (!is_at_head).then(|| "the channel offers no successor".to_owned()))
    }

    /// The same on OLM v1, which takes the highest version of all that name the installed one, in the channel or
    /// else in any. Heads play no part.
    ///
    /// operator-controller 186c9e640, `internal/operator-controller/catalogmetadata/filter/successors.go` and
    /// `resolve/catalog.go`.
    pub fn route_on_v1(&self, channel: Option<&Channel>, start: usize) -> (Vec<usize>, Option<String>) {
        let channels = self.channels.iter().filter(|known| channel.is_none_or(|named| named.name == known.name));
        let entries = channels.flat_map(|channel| &channel.entries);
        let pending = self.unlisted.ones().map(|release| (release, self.edges.predecessors(release).clone()));
        let offered: Vec<(usize, ReleaseSet)> =
            entries.filter_map(|entry| Some((entry.release?, self.covered_by(entry)))).chain(pending).collect();
        let successor = |&current: &usize| {
            offered.iter().filter(|(to, from)| *to > current && from.contains(current)).map(|&(to, _)| to).max()
        };
        let path: Vec<usize> = std::iter::successors(Some(start), successor).collect();
        let is_highest = offered.iter().all(|(release, _)| Some(release) <= path.last());
        (path, (!is_highest).then(|| "no later release names it in `replaces`, `skips` or `skipRange`".to_owned()))
    }
}
