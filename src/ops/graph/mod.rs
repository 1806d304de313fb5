//! `graph`.

mod render;
mod route;

use std::path::PathBuf;

use serde::Serialize;

pub use render::GraphFormat;

use super::validate::open;
use crate::error::{Error, Result};
use crate::finding::rule::Severity;
use crate::finding::{Findings, NotChecked};
use crate::load::discover;
use crate::olm::graph::{Channel, Edges, Graph, Releases, Via};
use crate::rules;
use crate::rules::upgrade::{Blocked, Upgrades};
use route::Route;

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
    /// How the result will be written.
    pub format: GraphFormat,
}

/// A package's upgrade graph, ready to be written.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Picture {
    #[serde(skip)]
    format: GraphFormat,
    package: String,
    mode: &'static str,
    releases: Vec<Release>,
    channels: Vec<ChannelSummary>,
    edges: Vec<Edge>,
    /// Errors in the shape of the graph.
    faults: Vec<Reason>,
    not_checked: Vec<NotChecked>,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<Route>,
}

#[derive(Debug, Serialize)]
struct Release {
    version: String,
    name: String,
    bundle: String,
}

#[derive(Debug, Serialize)]
struct ChannelSummary {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    template: Option<String>,
    heads: Vec<String>,
    entries: Vec<String>,
}

/// One edge, or a run of like edges from neighbouring releases.
#[derive(Debug, Serialize)]
struct Edge {
    /// The last release of the run, and the one that it leads to.
    #[serde(skip)]
    ends: (usize, usize),
    from: String,
    /// The last release of a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    through: Option<String>,
    to: String,
    via: &'static str,
    blocked: bool,
    reasons: Vec<Reason>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Reason {
    rule: &'static str,
    message: String,
}

/// The graph of one package, with the edges that an upgrade error blocks.
pub fn graph(options: &GraphOptions) -> Result<Picture> {
    let found = discover::packages(std::slice::from_ref(&options.dir))?;
    let [found] = &found[..] else {
        let message = format!("{} holds {} packages", options.dir.display(), found.len());
        return Err(Error::new(message).with_help(format!("name one of them, such as {}", found[0].dir.display())));
    };
    let (package, config) = open(found, &options.previous)?;
    let graph = Graph::new(&package);
    let judge = |edges: &Edges| {
        let asked = edges.set(0..package.bundles.len());
        Obstacles::new(Upgrades { graph: &graph, edges, asked, config: &config, for_v1: false }.judge().blocked)
    };
    let obstacles = judge(&graph.edges);
    let follow = |from: &String| Route::follow(&graph, from, options.channel.as_deref(), &obstacles, &judge);
    let mut findings = Findings::default();
    rules::graph::check(&graph, &mut findings);
    let errors = findings.list.into_iter().filter(|finding| finding.severity == Severity::Error);
    let release = |bundle: &crate::olm::Bundle| Release {
        version: bundle.label(),
        name: bundle.name().to_owned(),
        bundle: bundle.dir.display().to_string(),
    };
    Ok(Picture {
        format: options.format,
        package: package.newest().map_or("", |newest| newest.package()).to_owned(),
        mode: graph.mode.name(),
        releases: package.bundles.iter().map(release).collect(),
        channels: graph.channels.iter().map(|channel| summarise(&graph, channel)).collect(),
        edges: all_edges(&graph, &obstacles, options.format),
        faults: errors.map(|finding| Reason { rule: finding.rule.id, message: finding.message }).collect(),
        not_checked: findings.not_checked,
        route: options.from.as_ref().map(follow).transpose()?,
    })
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
    fn new(mut blocked: Vec<Blocked>) -> Self {
        blocked.sort_by_key(|blocked| blocked.to);
        Self(blocked)
    }

    fn before(&self, to: usize) -> &[Blocked] {
        &self.0[self.0.partition_point(|it| it.to < to)..self.0.partition_point(|it| it.to <= to)]
    }

    fn on(&self, from: usize, to: usize) -> Vec<Reason> {
        let blocking = self.before(to).iter().filter(|blocked| blocked.from.contains(from));
        blocking.map(|blocked| Reason { rule: blocked.rule.id, message: blocked.message.clone() }).collect()
    }
}

fn all_edges(graph: &Graph<'_>, obstacles: &Obstacles, format: GraphFormat) -> Vec<Edge> {
    let releases = 0..graph.declared.len();
    let total: usize = releases.clone().map(|to| graph.edges.predecessors(to).count_ones(..)).sum();
    let longest = if format == GraphFormat::Json && total <= LISTED_EDGES { usize::MAX } else { DRAWN_RUN };
    let mut edges = Vec::new();
    for to in releases {
        let sets: Vec<&Releases> = obstacles.before(to).iter().map(|blocked| &blocked.from).collect();
        let sources: Vec<(usize, Via)> =
            graph.edges.predecessors(to).ones().map(|from| (from, graph.edges.via(from, to))).collect();
        let is_like = |&(a, a_via): &(usize, Via), &(b, b_via): &(usize, Via)| {
            a + 1 == b && a_via == b_via && sets.iter().all(|set| set.contains(a) == set.contains(b))
        };
        for run in sources.chunk_by(is_like) {
            for part in run.chunks(if run.len() > longest { run.len() } else { 1 }) {
                let (first, last) = (part[0].0, part[part.len() - 1].0);
                edges.push(Edge::new(graph, first..=last, to, obstacles.on(last, to)));
            }
        }
    }
    edges
}

impl Edge {
    fn new(graph: &Graph<'_>, from: std::ops::RangeInclusive<usize>, to: usize, reasons: Vec<Reason>) -> Self {
        let label = |release: usize| graph.bundle(release).label();
        let (first, last) = from.into_inner();
        Self {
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
}
