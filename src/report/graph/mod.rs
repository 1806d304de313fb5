//! A package's upgrade graph as data, and the formats that it is written in.

mod write;

use serde::Serialize;

pub use write::GraphFormat;

use crate::finding::NotChecked;
use crate::olm::platform::Platform;

/// A package's upgrade graph, ready to be written.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UpgradeGraph {
    pub(crate) package: String,
    /// Where the edges come from.
    pub(crate) mode: &'static str,
    /// The OLM whose refusals and choice of successor are shown.
    pub(crate) platform: Platform,
    /// Oldest first.
    pub(crate) releases: Vec<Vertex>,
    pub(crate) channels: Vec<ChannelSummary>,
    pub(crate) edges: Vec<Edge>,
    /// Errors in the shape of the graph.
    pub(crate) faults: Vec<Blocker>,
    pub(crate) not_checked: Vec<NotChecked>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) route: Option<Route>,
}

/// One release.
#[derive(Debug, Serialize)]
pub struct Vertex {
    pub version: String,
    pub name: String,
    pub bundle: String,
}

#[derive(Debug, Serialize)]
pub struct ChannelSummary {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<String>,
    pub heads: Vec<String>,
    pub entries: Vec<String>,
}

/// One edge, or a run of like edges from neighbouring releases.
#[derive(Debug, Serialize)]
pub struct Edge {
    /// Indexes into the releases: the last of the run, and the one that it leads to.
    #[serde(skip)]
    pub ends: (usize, usize),
    pub from: String,
    /// The last release of a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub through: Option<String>,
    pub to: String,
    pub via: &'static str,
    pub blocked: bool,
    pub reasons: Vec<Blocker>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Blocker {
    pub rule: &'static str,
    pub message: String,
}

/// The way that OLM takes one cluster.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Route {
    pub from: String,
    /// `None` for OLM v1 with no channel named, which takes from all.
    pub channel: Option<String>,
    /// Up to the head, or to the first that is blocked.
    pub steps: Vec<Hop>,
    /// The last release that the cluster runs.
    pub reaches: String,
    /// Why it gets no further, unless that is the head.
    pub stuck: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hop {
    #[serde(flatten)]
    pub edge: Edge,
    /// What stops clusters on this edge that came to it by another way.
    pub blocked_for_others: Vec<Blocker>,
}
