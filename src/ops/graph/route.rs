//! The way that OLM takes one cluster.

use std::collections::BTreeSet;

use super::{Obstacles, edge};
use crate::error::{Error, Result};
use crate::olm::graph::{Channel, Edges, Graph, Via};
use crate::olm::platform::Olm;
use crate::olm::version;
use crate::report::graph::{Hop, Route};
use crate::text::quoted_list;

/// For a cluster whose first install was `from`. `judge` finds the obstacles on a set of edges.
pub(super) fn follow(
    graph: &Graph<'_>,
    olm: Olm,
    from: &str,
    channel: Option<&str>,
    overall: &Obstacles,
    judge: &dyn Fn(&Edges) -> Obstacles,
) -> Result<Route> {
    let start = find_release(graph, from)?;
    let found = find_channel(graph, start, channel)?;
    let (path, mut stuck) = match olm {
        Olm::V0 => graph.route_on_v0(found, start),
        Olm::V1 => graph.route_on_v1(channel.map(|_| found), start),
    };
    let mut taken = Edges::new(graph.declared.len());
    path.windows(2).for_each(|hop| taken.add(hop[0], hop[1], Via::Replaces));
    let own = judge(&taken);
    let (mut steps, mut reaches) = (Vec::new(), start);
    for &to in &path[1..] {
        let edge = edge(graph, reaches..=reaches, to, own.on(reaches, to));
        if edge.blocked {
            stuck = Some(format!("the upgrade to {} fails", edge.to));
            steps.push(Hop { edge, blocked_for_others: Vec::new() });
            break;
        }
        steps.push(Hop { edge, blocked_for_others: overall.on(reaches, to) });
        reaches = to;
    }
    let [from, reaches] = [start, reaches].map(|release| graph.bundle(release).label());
    let channel = (olm == Olm::V0 || channel.is_some()).then(|| found.name.clone());
    Ok(Route { from, channel, steps, reaches, stuck })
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
