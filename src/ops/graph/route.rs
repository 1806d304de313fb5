//! The way that OLM v0 takes one cluster.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Edge, Obstacles, Reason};
use crate::error::{Error, Result};
use crate::olm::graph::{Channel, Edges, Graph, Releases, Via};
use crate::olm::version;
use crate::text::quoted_list;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Route {
    pub from: String,
    pub channel: String,
    /// Up to the head, or to the first that is blocked.
    pub steps: Vec<Hop>,
    /// The last release that the cluster runs.
    pub reaches: String,
    /// Why it gets no further, unless that is the head.
    pub stuck: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Hop {
    #[serde(flatten)]
    pub edge: Edge,
    /// What stops clusters on this edge that came to it by another way.
    pub blocked_for_others: Vec<Reason>,
}

impl Route {
    /// For a cluster whose first install was `from`. `judge` finds the obstacles on a set of edges.
    pub fn follow(
        graph: &Graph<'_>,
        from: &str,
        channel: Option<&str>,
        overall: &Obstacles,
        judge: &dyn Fn(&Edges) -> Obstacles,
    ) -> Result<Self> {
        let start = find_release(graph, from)?;
        let channel = find_channel(graph, start, channel)?;
        let (path, mut stuck) = walk(graph, channel, start);
        let mut taken = Edges::new(graph.declared.len());
        path.windows(2).for_each(|hop| taken.add(hop[0], hop[1], Via::Replaces));
        let own = judge(&taken);
        let (mut steps, mut reaches) = (Vec::new(), start);
        for &to in &path[1..] {
            let edge = Edge::new(graph, reaches..=reaches, to, own.on(reaches, to));
            if edge.blocked {
                stuck = Some(format!("the upgrade to {} fails", edge.to));
                steps.push(Hop { edge, blocked_for_others: Vec::new() });
                break;
            }
            steps.push(Hop { edge, blocked_for_others: overall.on(reaches, to) });
            reaches = to;
        }
        let [from, reaches] = [start, reaches].map(|release| graph.bundle(release).label());
        Ok(Self { from, channel: channel.name.clone(), steps, reaches, stuck })
    }
}

fn find_release(graph: &Graph<'_>, text: &str) -> Result<usize> {
    let bundles = &graph.package.bundles;
    let by_version =
        version::tolerant(text).and_then(|it| bundles.iter().position(|bundle| bundle.version() == Some(&it)));
    by_version.or_else(|| graph.find(text)).ok_or_else(|| {
        let all = graph.edges.set(0..bundles.len());
        Error::new(format!("{} has no release `{text}`", graph.package.dir.display()))
            .with_help(format!("it has {}", crate::rules::upgrade::describe(graph, &all)))
    })
}

/// Unless one is named: a channel with the release, or else with a successor for it, the default one first.
/// Of several templates the last counts, which is usually that of the newest catalog.
fn find_channel<'g>(graph: &'g Graph<'_>, start: usize, named: Option<&str>) -> Result<&'g Channel> {
    let default = graph.package.bundles.iter().rev().find_map(|bundle| bundle.default_channel());
    let fitness = |channel: &&Channel| {
        let lists = channel.entries.iter().any(|entry| entry.release == Some(start));
        let covers = lists || channel.entries.iter().any(|entry| graph.covered_by(entry).contains(start));
        (lists, covers, Some(&channel.name) == default.as_ref())
    };
    let candidates = graph.channels.iter().filter(|channel| named.is_none_or(|name| channel.name == name));
    candidates.max_by_key(fitness).ok_or_else(|| {
        let names: BTreeSet<&str> = graph.channels.iter().map(|channel| channel.name.as_str()).collect();
        match named.filter(|_| !names.is_empty()) {
            Some(name) => Error::new(format!("there is no channel `{name}`"))
                .with_help(format!("the package has {}", quoted_list(names))),
            None => Error::new("the package has no channel").with_help("`olmkit validate` says what is wrong with it"),
        }
    })
}

/// The releases from `start` on, and why they end before the head, if they do.
fn walk(graph: &Graph<'_>, channel: &Channel, start: usize) -> (Vec<usize>, Option<String>) {
    let shape = channel.shape();
    if shape.chain.is_empty() || !shape.cycle.is_empty() {
        return (vec![start], Some("OLM cannot resolve a channel with a cycle or without exactly one head".to_owned()));
    }
    let chain = shape.chain.iter().map(|&index| &channel.entries[index]);
    let head = channel.entries[shape.chain[0]].release;
    // Releases that the templates do not list yet will come before the present head.
    let pending = graph.unlisted.ones().rev().filter(|&release| Some(release) > head);
    let offered: Vec<(usize, Releases)> = pending
        .map(|release| (release, graph.edges.predecessors(release).clone()))
        .chain(chain.filter_map(|entry| Some((entry.release?, graph.covered_by(entry)))))
        .collect();
    let (mut path, mut visited, mut current) = (vec![start], graph.edges.set([start]), start);
    // OLM takes the successor that is nearest to the head.
    while let Some(&(next, _)) = offered.iter().find(|(to, from)| *to != current && from.contains(current)) {
        if visited.put(next) {
            return (path, Some(format!("an edge leads back to {}", graph.bundle(next).label())));
        }
        path.push(next);
        current = next;
    }
    let is_at_head = Some(current) == head || (Some(current) > head && graph.unlisted.contains(current));
    (path, (!is_at_head).then(|| "the channel offers no successor".to_owned()))
}
