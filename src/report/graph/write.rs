//! An [`UpgradeGraph`] as text, Mermaid, DOT or JSON.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::{Blocker, Edge, Route, UpgradeGraph, Vertex};
use crate::text::{count, list, one_line};

/// How an [`UpgradeGraph`] is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum GraphFormat {
    /// A line for each edge
    #[default]
    #[value(alias = "terminal")]
    Text,
    /// A flowchart, for Markdown
    Mermaid,
    /// For Graphviz
    Dot,
    /// One JSON object
    Json,
    /// One page that needs no network
    Html,
}

impl UpgradeGraph {
    /// Writes it. Runs of edges are folded as the format that it was made for wants.
    pub fn write(&self, format: GraphFormat, out: &mut dyn Write) -> io::Result<()> {
        match format {
            GraphFormat::Text => self.text_lines().iter().try_for_each(|line| writeln!(out, "{}", one_line(line))),
            GraphFormat::Mermaid => self.mermaid(out),
            GraphFormat::Dot => self.dot(out),
            GraphFormat::Html => crate::report::html::write_graph(self, out),
            GraphFormat::Json => {
                serde_json::to_writer_pretty(&mut *out, self)?;
                writeln!(out)
            }
        }
    }

    fn text_lines(&self) -> Vec<String> {
        let mut lines = match &self.route {
            Some(route) => route_lines(route),
            None => self.overview_lines(),
        };
        lines.extend(self.faults.iter().map(|fault| format!("error[{}]: {}", fault.rule, fault.message)));
        lines.extend(self.not_checked.iter().map(|it| format!("not checked: {}: {}", it.what, it.why)));
        lines
    }

    fn overview_lines(&self) -> Vec<String> {
        let mut lines =
            vec![format!("{}: {}, edges by {}", self.package, count(self.releases.len(), "release"), self.mode)];
        for channel in &self.channels {
            let template = channel.template.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
            let heads =
                if channel.heads.is_empty() { "no head".to_owned() } else { format!("head {}", list(&channel.heads)) };
            lines.push(format!(
                "channel {}{template}: {}, {heads}",
                channel.name,
                count(channel.entries.len(), "release")
            ));
        }
        lines.push(String::new());
        lines.extend(self.edges.iter().flat_map(edge_lines));
        lines.extend((!self.edges.is_empty()).then(String::new));
        let blocked: BTreeSet<usize> = self.edges.iter().filter(|edge| edge.blocked).map(|edge| edge.ends.1).collect();
        lines.push(match (self.edges.is_empty(), blocked.len()) {
            (true, _) => "No edges.".to_owned(),
            (_, 0) => "Every edge is open.".to_owned(),
            (_, releases) => format!("Blocked edges lead to {}.", count(releases, "release")),
        });
        lines
    }

    /// With a route only its steps are drawn.
    fn drawn(&self) -> (Vec<(usize, String)>, Vec<&Edge>) {
        let edges: Vec<&Edge> = match &self.route {
            Some(route) => route.steps.iter().map(|hop| &hop.edge).collect(),
            None => self.edges.iter().collect(),
        };
        let ends: BTreeSet<usize> = edges.iter().flat_map(|edge| [edge.ends.0, edge.ends.1]).collect();
        let node = |(index, release): (usize, &Vertex)| {
            let heading = self.channels.iter().filter(|channel| channel.heads.contains(&release.version));
            let channels: BTreeSet<&str> = heading.map(|channel| channel.name.as_str()).collect();
            let head = if channels.is_empty() { String::new() } else { format!(" (head of {})", list(channels)) };
            let is_shown =
                self.route.as_ref().is_none_or(|route| ends.contains(&index) || route.from == release.version);
            is_shown.then(|| (index, format!("{}{head}", release.version)))
        };
        (self.releases.iter().enumerate().filter_map(node).collect(), edges)
    }

    fn mermaid(&self, out: &mut dyn Write) -> io::Result<()> {
        let (nodes, edges) = self.drawn();
        writeln!(out, "flowchart LR")?;
        for (index, label) in nodes {
            writeln!(out, "  r{index}[\"{}\"]", mermaid_text(&label))?;
        }
        for edge in &edges {
            let arrow = if edge.via == "replaces" { "-->" } else { "-.->" };
            writeln!(out, "  r{} {arrow}|\"{}\"| r{}", edge.ends.0, mermaid_text(&caption(edge)), edge.ends.1)?;
        }
        for (position, _) in edges.iter().enumerate().filter(|(_, edge)| edge.blocked) {
            writeln!(out, "  linkStyle {position} stroke:red,color:red")?;
        }
        Ok(())
    }

    fn dot(&self, out: &mut dyn Write) -> io::Result<()> {
        let (nodes, edges) = self.drawn();
        writeln!(out, "digraph \"{}\" {{\n  rankdir=LR;\n  node [shape=box];", dot_text(&self.package))?;
        for (index, label) in nodes {
            writeln!(out, "  r{index} [label=\"{}\"];", dot_text(&label))?;
        }
        for edge in edges {
            let style = if edge.via == "replaces" { "" } else { ", style=dashed" };
            let colour = if edge.blocked { ", color=red, fontcolor=red" } else { "" };
            let (from, to) = edge.ends;
            writeln!(out, "  r{from} -> r{to} [label=\"{}\"{style}{colour}];", dot_text(&caption(edge)))?;
        }
        writeln!(out, "}}")
    }
}

fn route_lines(route: &Route) -> Vec<String> {
    let channel =
        route.channel.as_ref().map_or_else(|| "every channel".to_owned(), |name| format!("the channel {name}"));
    let mut lines = vec![format!("A cluster installed at {}, on {channel}:", route.from), String::new()];
    for hop in &route.steps {
        lines.extend(edge_lines(&hop.edge));
        if !hop.blocked_for_others.is_empty() {
            lines.push("    passes, but fails on a cluster that began earlier:".to_owned());
            lines.extend(hop.blocked_for_others.iter().map(reason_line));
        }
    }
    lines.extend((!route.steps.is_empty()).then(String::new));
    lines.push(match &route.stuck {
        Some(why) => format!("It is stuck at {}: {why}.", route.reaches),
        None => format!("It reaches the head, {}.", route.reaches),
    });
    lines
}

fn edge_lines(edge: &Edge) -> impl Iterator<Item = String> {
    let through = edge.through.as_ref().map(|last| format!(" .. {last}")).unwrap_or_default();
    let mark = if edge.blocked { "  BLOCKED" } else { "" };
    let line = format!("  {}{through} -> {}  ({}){mark}", edge.from, edge.to, edge.via);
    [line].into_iter().chain(edge.reasons.iter().map(reason_line))
}

fn reason_line(reason: &Blocker) -> String {
    format!("      {}: {}", reason.rule, reason.message)
}

/// A run is drawn as one arrow from its last release.
fn caption(edge: &Edge) -> String {
    let run = edge.through.as_ref().map(|last| format!(" {} .. {last}", edge.from)).unwrap_or_default();
    let rules: BTreeSet<&str> = edge.reasons.iter().map(|reason| reason.rule).collect();
    let blocked = if edge.blocked { format!(", blocked: {}", list(rules)) } else { String::new() };
    format!("{}{run}{blocked}", edge.via)
}

/// Whatever could be markup becomes an entity.
fn mermaid_text(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " .,:+-()".contains(c);
    one_line(text).chars().map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
}

fn dot_text(text: &str) -> String {
    one_line(text).replace('\\', "\\\\").replace('"', "\\\"")
}
