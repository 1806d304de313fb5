//! What a new release takes from the earlier ones: its edges, and the versions that clusters have stored.
//!
//! Only lower versions count, so that a release comes out the same when it is generated again later.

use std::collections::BTreeSet;

use semver::{BuildMetadata, Version};
use serde_json::{Value, json};

use crate::config::Config;
use crate::finding::Findings;
use crate::k8s::Crd;
use crate::olm::graph::{self, Graph, Mode, Stored};
use crate::olm::range::Range;
use crate::olm::{Bundle, Package, version};
use crate::rules::upgrade::stored::{MIGRATION_SKIPPED, STORED_VERSION_KEPT};
use crate::text::quoted_list;

/// What the CSV says about its predecessors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Predecessors {
    pub replaces: Option<String>,
    pub skips: Vec<String>,
    pub skip_range: Option<String>,
}

/// The edges of the release `version` in `channels`: those that the configuration names, and the rest derived.
pub fn edges(
    package: &Package,
    config: &Config,
    version: &Version,
    channels: &[String],
    findings: &mut Findings,
) -> Predecessors {
    let earlier = earlier(package, version);
    History::new(&earlier, config, version).edges(channels, findings)
}

/// Puts back into `crd`, unserved, each version that a predecessor lists and a cluster on it may have stored.
pub fn keep_stored_versions(
    crd: &mut Value,
    package: &Package,
    config: &Config,
    version: &Version,
    findings: &mut Findings,
) {
    if !config.settings.upgrade.keep_stored_versions {
        return;
    }
    let earlier = earlier(package, version);
    let history = History::new(&earlier, config, version);
    let name = crd["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    let has_webhook = crd["spec"]["conversion"]["strategy"] == "Webhook";
    let Some(listed) = crd.pointer_mut("/spec/versions").and_then(Value::as_array_mut) else { return };
    let (mut kept, mut tried) = (Vec::new(), BTreeSet::new());
    let sources = history.sources(&name);
    for candidate in sources.iter().flat_map(|(_, old)| old.versions()).map(|old| old.name.str()) {
        if !tried.insert(candidate) || listed.iter().any(|known| known["name"] == candidate) {
            continue;
        }
        let migrating = config.settings.upgrade.migrating(&name, candidate);
        let stored = Stored::new(&earlier, &history.graph.edges, &name, candidate, migrating);
        let mut holding = sources.iter().filter(|(release, _)| stored.source(*release).is_some());
        if let Some(entry) = holding.find_map(|&(_, old)| unserved(old, candidate)) {
            listed.push(entry);
            kept.push(candidate);
        }
    }
    if !kept.is_empty() {
        let message = format!("CRD `{name}` keeps {} with `served: false`", quoted_list(kept));
        findings.add(&STORED_VERSION_KEPT, config.node().at("upgrade.keepStoredVersions"), message).note(
            match has_webhook {
                true => "the conversion webhook must still convert objects that are stored so",
                false => "objects that are stored so are read as the current version, without the fields that it lacks",
            },
        );
    }
}

fn unserved(crd: Crd<'_>, name: &str) -> Option<Value> {
    let version = crd.find_version(name)?;
    // A v1beta1 CRD's schema need not be one that a v1 CRD may have.
    let mut entry = match crd.is_v1beta1() {
        true => json!({
            "name": name,
            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
        }),
        false => version.node.to_json(),
    };
    entry.as_object_mut()?.extend(["served", "storage"].map(|key| (key.to_owned(), false.into())));
    Some(entry)
}

fn earlier(package: &Package, version: &Version) -> Package {
    let is_earlier = |bundle: &&Bundle| bundle.version().is_some_and(|own| own < version) && !bundle.name().is_empty();
    let bundles = package.bundles.iter().filter(is_earlier).cloned().collect();
    Package { default_mode: package.default_mode, ..Package::new(package.dir.clone(), bundles, package.files.clone()) }
}

struct History<'a> {
    /// Of the releases below `version`.
    graph: Graph<'a>,
    config: &'a Config,
    version: &'a Version,
    /// The latest of them that migrates stored versions. No edge may come from below it.
    floor: Option<usize>,
}

impl<'a> History<'a> {
    fn new(earlier: &'a Package, config: &'a Config, version: &'a Version) -> Self {
        let migrations = &config.settings.upgrade.migrations;
        let migrates = |bundle: &Bundle| migrations.iter().any(|it| bundle.version() == Some(&it.release.0));
        Self { graph: Graph::new(earlier), config, version, floor: earlier.bundles.iter().rposition(migrates) }
    }

    fn name(&self, release: usize) -> String {
        self.graph.declared[release].name.clone()
    }

    /// The earlier releases of each of `channels` that has any. Channels that are all new continue the package.
    fn lines(&self, channels: &[String]) -> Vec<Vec<usize>> {
        let mut members = graph::members(self.graph.package);
        let lines: Vec<_> = channels.iter().filter_map(|channel| members.remove(channel)).collect();
        if lines.is_empty() { vec![Vec::from_iter(self.graph.declared.len().checked_sub(1))] } else { lines }
    }

    fn edges(&self, channels: &[String], findings: &mut Findings) -> Predecessors {
        let upgrade = &self.config.settings.upgrade;
        let position = upgrade.edges.iter().rposition(|explicit| explicit.release.0 == *self.version);
        let lines = self.lines(channels);
        let mut edges = Predecessors::default();
        // The first edge in a package that has none would end its order by version, and cut its history apart.
        let keeps_order = self.graph.mode == Mode::Implied && self.graph.declared.len() > 1;
        if !keeps_order || upgrade.skip_range || position.is_some() {
            edges = self.derived(&lines);
        }
        if let Some(explicit) = position.map(|position| &upgrade.edges[position]) {
            let non_empty = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
            if let Some(replaces) = &explicit.replaces {
                edges.replaces = non_empty(replaces).map(|text| self.csv_name(text));
            }
            if let Some(skips) = &explicit.skips {
                edges.skips = skips.iter().filter_map(non_empty).map(|text| self.csv_name(text)).collect();
                // What is skipped is not also replaced: the edge comes from the release before.
                if explicit.replaces.is_none() && edges.replaces.as_ref().is_some_and(|it| edges.skips.contains(it)) {
                    let unskipped = lines.iter().flatten().copied().filter(|&it| !edges.skips.contains(&self.name(it)));
                    edges.replaces = unskipped.max().map(|release| self.name(release));
                }
            }
            if let Some(range) = &explicit.skip_range {
                edges.skip_range = non_empty(&range.0);
            }
        }
        self.refuse_jumps(&edges, position, findings);
        edges
    }

    /// A CSV has one `replaces`, so it takes the newest head. The heads of its other channels must be skipped.
    fn derived(&self, lines: &[Vec<usize>]) -> Predecessors {
        let all: BTreeSet<usize> = lines.iter().flatten().copied().collect();
        let Some(mut replaced) = all.last().copied() else { return Predecessors::default() };
        let mut stale: BTreeSet<usize> = lines.iter().filter_map(|line| line.last().copied()).collect();
        match self.graph.mode {
            // Here a channel takes in whatever `replaces` leads through, even from another channel.
            Mode::Replaces => {
                replaced = replaced.max(self.floor.unwrap_or_default());
                let before = |&it: &usize| self.graph.replaced_by(&self.graph.declared[it]);
                for on_chain in std::iter::successors(Some(replaced), before).take(self.graph.declared.len()) {
                    stale.remove(&on_chain);
                }
            }
            Mode::Semver | Mode::SemverSkipPatch => stale.clear(),
            Mode::Implied => stale.clone_from(&all),
            Mode::Csv | Mode::Templates => {}
        }
        stale.remove(&replaced);
        // opm's walk stops at a skipped entry, so all that is older must be skipped as well.
        if let Some(&newest) = stale.last().filter(|_| self.graph.mode != Mode::Replaces) {
            stale.extend(all.range(..newest));
        }
        let oldest = all.first().copied().max(self.floor).and_then(|release| self.graph.bundle(release).version());
        let bare = |version: &Version| Version { build: BuildMetadata::EMPTY, ..version.clone() };
        let range = oldest.filter(|_| self.config.settings.upgrade.skip_range);
        Predecessors {
            replaces: Some(self.name(replaced)),
            skips: stale.into_iter().map(|release| self.name(release)).collect(),
            skip_range: range.map(|oldest| format!(">={} <{}", bare(oldest), bare(self.version))),
        }
    }

    /// The configuration may name a release by its version.
    fn csv_name(&self, text: String) -> String {
        let Some(version) = version::tolerant(&text) else { return text };
        match self.graph.package.bundles.iter().position(|bundle| bundle.version() == Some(&version)) {
            Some(release) => self.name(release),
            None => format!("{}.v{version}", self.config.settings.package.as_deref().unwrap_or_default()),
        }
    }

    fn predecessors(&self, edges: &Predecessors) -> BTreeSet<usize> {
        let range = edges.skip_range.as_deref().and_then(|text| Range::parse(text).ok());
        let in_range = range.map(|range| self.graph.matching(&range)).unwrap_or_default();
        let named = edges.replaces.iter().chain(&edges.skips).filter_map(|name| self.graph.find(name));
        named.chain(in_range.ones()).collect()
    }

    fn refuse_jumps(&self, edges: &Predecessors, explicit: Option<usize>, findings: &mut Findings) {
        let Some(floor) = self.floor else { return };
        if let Some(&from) = self.predecessors(edges).range(..floor).next_back() {
            let section = self.config.node().get("upgrade");
            let place = explicit.map_or(section.get("migrations"), |position| section.get("edges").item(position));
            let [from, over] = [from, floor].map(|release| self.graph.bundle(release).label());
            let message =
                format!("the edge from {from} to {} jumps over {over}, which migrates stored versions", self.version);
            findings.add(&MIGRATION_SKIPPED, place, message);
        }
    }

    /// The forms of a CRD that a cluster may have when it takes the new release, newest first.
    fn sources(&self, name: &str) -> Vec<(usize, Crd<'a>)> {
        let channels = &self.config.settings.release_channels();
        let mut pending = self.predecessors(&self.edges(channels, &mut Findings::default()));
        // The catalog may make edges of its own, from the heads.
        pending.extend(self.lines(channels).iter().filter_map(|line| line.last()));
        pending.extend(self.graph.declared.len().checked_sub(1));
        let mut sources = Vec::new();
        while let Some(release) = pending.pop_last() {
            match self.graph.bundle(release).crds().find(|crd| crd.name() == name) {
                Some(crd) => sources.push((release, crd)),
                // A CRD that left the bundle is still on the cluster.
                None => pending.extend(self.graph.edges.predecessors(release).ones().take_while(|&it| it < release)),
            }
        }
        sources
    }
}
