//! `graph`.

mod route;

use std::ops::RangeInclusive;
use std::path::PathBuf;

pub use crate::report::graph::GraphFormat;

use super::validate::open;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::load::discover;
use crate::olm::graph::{Channel, Edges, Graph, ReleaseSet, Via};
use crate::olm::platform::{Olm, Platform};
use crate::olm::{Bundle, Package};
use crate::report::graph::{Blocker, ChannelSummary, Edge, UpgradeGraph, Vertex};
use crate::rules;
use crate::rules::upgrade::{Blocked, Upgrades, schema};

/// Up to this many edges the JSON lists each one. Beyond it, runs are folded as in the other formats.
const LISTED_EDGES: usize = 100_000;

/// The longest run of like edges that is drawn one by one.
const DRAWN_RUN: usize = 3;

/// What [`graph`] shows.
#[derive(Clone, Debug, Default)]
pub struct GraphOptions {
    /// A package, or one of its bundles.
    pub dir: PathBuf,
    /// Earlier releases, beside those in the package's folder.
    pub previous: Vec<PathBuf>,
    /// The version, or CSV name, that a cluster was installed at.
    pub from: Option<String>,
    /// The channel that this cluster follows.
    pub channel: Option<String>,
    /// `olm-v0`, which is the default, or `olm-v1`.
    pub platform: Option<String>,
    /// In the place of the package's own `olmkit.yaml`.
    pub config: Option<PathBuf>,
    /// How the result will be written.
    pub format: GraphFormat,
}

/// The graph of one package, with the edges that an upgrade error blocks.
pub fn graph(options: &GraphOptions) -> Result<UpgradeGraph> {
    let olm = options.platform.as_deref().map(str::parse::<Platform>).transpose()?.map_or(Olm::V0, |it| it.olm);
    let found = discover::packages(std::slice::from_ref(&options.dir))?;
    let [found] = &found[..] else {
        let message = format!("{} holds {} packages", options.dir.display(), found.len());
        return Err(Error::new(message).with_help(format!("name one of them, such as {}", found[0].dir.display())));
    };
    let (package, config) = open(found, &options.previous, options.config.as_deref())?;
    let graph = Graph::new(&package);
    let judge = |edges: &Edges| Obstacles::find(&graph, edges, &config, olm);
    let obstacles = judge(&graph.edges);
    let follow = |from: &String| route::follow(&graph, olm, from, options.channel.as_deref(), &obstacles, &judge);
    let route = options.from.as_ref().map(follow).transpose()?;
    Ok(UpgradeGraph { route, ..assemble(&graph, olm, &obstacles, options.format == GraphFormat::Json) })
}

/// The graph of a package that is loaded already, for drawing.
pub(crate) fn describe(package: &Package, config: &Config, olm: Olm) -> UpgradeGraph {
    let graph = Graph::new(package);
    assemble(&graph, olm, &Obstacles::find(&graph, &graph.edges, config, olm), false)
}

fn assemble(graph: &Graph<'_>, olm: Olm, obstacles: &Obstacles, lists_each_edge: bool) -> UpgradeGraph {
    let platform = Platform::any(olm);
    let mut findings = Findings::default();
    rules::graph::check(graph, &mut findings);
    let errors = findings.list.into_iter().filter(|finding| finding.fails_on().contains(platform));
    let vertex = |bundle: &Bundle| Vertex {
        version: bundle.label(),
        name: bundle.name().to_owned(),
        bundle: bundle.dir.display().to_string(),
    };
    UpgradeGraph {
        package: graph.package.newest().map_or("", |newest| newest.package()).to_owned(),
        mode: graph.mode.name(),
        platform,
        releases: graph.package.bundles.iter().map(vertex).collect(),
        channels: graph.channels.iter().map(|channel| summarise(graph, channel)).collect(),
        edges: all_edges(graph, obstacles, lists_each_edge),
        faults: errors.map(|finding| Blocker { rule: finding.rule.id, message: finding.message }).collect(),
        not_checked: findings.not_checked,
        route: None,
    }
}

fn summarise(graph: &Graph<'_>, channel: &Channel) -> ChannelSummary {
    let label = |index: usize| {
        let entry = &channel.entries[index];
        entry.release.map_or_else(|| entry.name.clone(), |release| graph.bundle(release).label())
    };
    ChannelSummary {
        name: channel.name.clone(),
        template: channel.template.clone(),
        heads: channel.shape().heads.into_iter().map(label).collect(),
        entries: (0..channel.entries.len()).map(label).collect(),
    }
}

/// Blocked edges, sorted by the release that they lead to.
struct Obstacles(Vec<Blocked>);

impl Obstacles {
    fn find(graph: &Graph<'_>, edges: &Edges, config: &Config, olm: Olm) -> Self {
        let asked = edges.set(0..graph.package.bundles.len());
        let upgrades = Upgrades { graph, edges, asked, config, for_v1: olm == Olm::V1 };
        let mut blocked = upgrades.judge().blocked;
        blocked.retain(|blocked| blocked.on.contains(Platform::any(olm)));
        if olm == Olm::V1 {
            blocked.extend(schema::blocked_on_v1(&upgrades));
            blocked.extend(rules::olm_v1::blocked(graph, edges));
        }
        blocked.sort_by_key(|blocked| blocked.to);
        Self(blocked)
    }

    fn before(&self, to: usize) -> &[Blocked] {
        &self.0[self.0.partition_point(|it| it.to < to)..self.0.partition_point(|it| it.to <= to)]
    }

    fn on(&self, from: usize, to: usize) -> Vec<Blocker> {
        let blocking = self.before(to).iter().filter(|blocked| blocked.from.contains(from));
        blocking.map(|blocked| Blocker { rule: blocked.rule.id, message: blocked.message.clone() }).collect()
    }
}

fn all_edges(graph: &Graph<'_>, obstacles: &Obstacles, lists_each: bool) -> Vec<Edge> {
    let releases = 0..graph.declared.len();
    let total: usize = releases.clone().map(|to| graph.edges.predecessors(to).count_ones(..)).sum();
    let longest = if lists_each && total <= LISTED_EDGES { usize::MAX } else { DRAWN_RUN };
    let mut edges = Vec::new();
    for to in releases {
        let sets: Vec<&ReleaseSet> = obstacles.before(to).iter().map(|blocked| &blocked.from).collect();
        let sources: Vec<(usize, Via)> =
            graph.edges.predecessors(to).ones().map(|from| (from, graph.edges.via(from, to))).collect();
        let is_like = |&(a, a_via): &(usize, Via), &(b, b_via): &(usize, Via)| {
            a + 1 == b && a_via == b_via && sets.iter().all(|set| set.contains(a) == set.contains(b))
        };
        for run in sources.chunk_by(is_like) {
            for part in run.chunks(if run.len() > longest { run.len() } else { 1 }) {
                let (first, last) = (part[0].0, part[part.len() - 1].0);
                edges.push(edge(graph, first..=last, to, obstacles.on(last, to)));
            }
        }
    }
    edges
}

fn edge(graph: &Graph<'_>, from: RangeInclusive<usize>, to: usize, reasons: Vec<Blocker>) -> Edge {
    let label = |release: usize| graph.bundle(release).label();
    let (first, last) = from.into_inner();
    Edge {
        ends: (last, to),
        from: label(first),
        through: (last > first).then(|| label(last)),
        to: label(to),
        via: match graph.edges.via(last, to) {
            Via::Replaces => "replaces",
            Via::Skips => "skips",
            Via::SkipRange => "skipRange",
            Via::Assumed => "assumed",
        },
        blocked: !reasons.is_empty(),
        reasons,
    }
}
