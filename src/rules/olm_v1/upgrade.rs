//! What an upgrade does on OLM v1 alone. Schemas and immutable fields are judged with the other upgrade rules.
//!
//! Observed on operator-controller v1.10 with its standard feature gates.

use std::collections::BTreeMap;

use super::objects::{EXPERIMENTAL, repeated_variables};
use super::{can_install, content, hooks};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Deployment;
use crate::olm::graph::{Edges, Graph, ReleaseSet};
use crate::olm::platform::{Olm, Platforms};
use crate::olm::render::{Created, Lifetime, Rendered};
use crate::rules::upgrade::{Blocked, describe};
use crate::rules::{Check, Group, PackageContext};
use crate::yaml::{Location, Node};

rules! {
    #![Upgrade]
    CRD_DELETED: "v1-crd-deleted", OlmV1, Error,
        "A CRD leaves the bundle.",
        "OLM v1 deletes the CRD, and with it every object that users have of it. It reports success. It is a \
         warning if a new CRD serves the same group and kind, since users can then apply their manifests again.",
        "keep shipping the CRD, or first publish a release in which it has the annotation \
         `helm.sh/resource-policy: keep`, and let no edge jump over that release", Depends;
    VARIABLE_REPEATED: "v1-env-repeated", OlmV1, Error,
        "A container sets a variable twice, and changes both entries and another that stands between them.",
        "Helm cannot work out a patch for that list, so the upgrade fails.",
        "set each variable once";
    NO_SUCCESSOR: "v1-no-successor", OlmV1, Error,
        "No later release of a channel names an earlier one in `replaces`, `skips` or `skipRange`.",
        "OLM v1 refuses to upgrade without such an edge. It is a warning unless it is the channel's newest release \
         that lacks the edge.",
        "add the earlier release to `skips`, or take it in with `olm.skipRange`", Depends;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let graph = Graph::new(context.package);
    let asked = graph.edges.set((0..context.asked.len()).filter(|&release| context.asked[release]));
    let mut upgrades = UpgradesOnV1::new(&graph, &graph.edges);
    upgrades.judge(&asked);
    if !context.package.is_partial {
        upgrades.check_successors();
    }
    findings.append(upgrades.findings);
}

/// The edges that fail for the reasons above, or because OLM v1 does not support the release that they lead to.
pub fn blocked(graph: &Graph<'_>, edges: &Edges) -> Vec<Blocked> {
    let mut upgrades = UpgradesOnV1::new(graph, edges);
    let all = edges.set(0..graph.declared.len());
    upgrades.judge(&all);
    for release in all.ones() {
        let start = upgrades.findings.list.len();
        content::check_support(graph.bundle(release), &mut upgrades.findings);
        upgrades.block(start, edges.predecessors(release), release);
    }
    upgrades.blocked
}

struct UpgradesOnV1<'a> {
    graph: &'a Graph<'a>,
    edges: &'a Edges,
    /// The releases that a cluster with OLM v1 can have.
    installable: ReleaseSet,
    findings: Findings,
    blocked: Vec<Blocked>,
}

impl<'a> UpgradesOnV1<'a> {
    fn new(graph: &'a Graph<'a>, edges: &'a Edges) -> Self {
        let installable = edges.set((0..graph.declared.len()).filter(|&release| can_install(graph.bundle(release))));
        Self { graph, edges, installable, findings: Findings::default(), blocked: Vec::new() }
    }

    fn rendered(&self, release: usize) -> &'a Rendered {
        self.graph.bundle(release).rendered(Olm::V1)
    }

    /// Records that the errors among the findings from `start` on stop these edges.
    fn block(&mut self, start: usize, from: &ReleaseSet, to: usize) {
        for finding in self.findings.list[start..].iter().filter(|finding| finding.fails_on().meets(Platforms::V1)) {
            let (on, rule, message) = (Platforms::V1, finding.rule, finding.message.clone());
            self.blocked.push(Blocked { from: from.clone(), to, on, rule, message });
        }
    }

    fn judge(&mut self, asked: &ReleaseSet) {
        let mut sources = self.edges.none();
        asked.ones().for_each(|release| sources.union_with(self.edges.predecessors(release)));
        sources.intersect_with(&self.installable);
        // For each CRD, the releases that ship it as an ordinary object, which Helm deletes.
        let mut deletable: BTreeMap<&str, ReleaseSet> = BTreeMap::new();
        for release in sources.ones() {
            for crd in crds(self.rendered(release)).filter(|crd| crd.lifetime == Lifetime::Release) {
                deletable.entry(crd.name()).or_insert_with(|| self.edges.none()).insert(release);
            }
        }
        for release in asked.ones().filter(|&release| self.graph.bundle(release).csv().is_some()) {
            self.check_crds(&deletable, release);
            for from in self.edges.steps(release).into_iter().filter(|&from| sources.contains(from)) {
                let (start, label) = (self.findings.list.len(), self.graph.bundle(from).label());
                let (old, new) = (self.rendered(from), self.rendered(release));
                hooks::check_step(old, new, &label, &mut self.findings);
                check_step(old, new, &label, &mut self.findings);
                self.block(start, &self.edges.set([from]), release);
            }
        }
    }

    fn check_crds(&mut self, deletable: &BTreeMap<&str, ReleaseSet>, release: usize) {
        let (new, bundle) = (self.rendered(release), self.graph.bundle(release));
        for (&name, shipping) in deletable.iter().filter(|(name, _)| new.find(CRD, name).is_none()) {
            let from = shipping & self.edges.predecessors(release);
            let Some((last, crd)) = from.maximum().and_then(|last| Some((last, self.rendered(last).find(CRD, name)?)))
            else {
                continue;
            };
            let start = self.findings.list.len();
            let names = |it: &Created| ["spec.group", "spec.names.kind"].map(|path| it.object().at(path).to_json());
            let is_renamed = crds(new).any(|other| names(other) == names(crd));
            self.findings
                .add(&CRD_DELETED, owned_crds(new, crd), format!("OLM v1 deletes {crd}, and all objects of it"))
                .related(crd, format!("{} ships it", self.graph.bundle(last).label()))
                .note(format!("this happens on the upgrade from {}", describe(self.graph, &from)))
                .severity(if is_renamed { Severity::Warning } else { Severity::Error })
                .bundle(bundle);
            self.block(start, &from, release);
        }
    }

    /// Blames the next release of the channel for one that leads nowhere.
    fn check_successors(&mut self) {
        for channel in &self.graph.channels {
            let members = self.edges.set(channel.entries.iter().filter_map(|entry| entry.release));
            let newest_first: Vec<usize> = members.ones().rev().collect();
            let mut covered = self.edges.none();
            for pair in newest_first.windows(2) {
                let (next, release) = (pair[0], pair[1]);
                covered.union_with(self.edges.predecessors(next));
                if covered.contains(release) || !self.installable.contains(release) {
                    continue;
                }
                let (label, declared) = (self.graph.bundle(release).label(), &self.graph.declared);
                let message =
                    format!("no release of the channel `{}` is a successor of {label} on OLM v1", channel.name);
                self.findings
                    .add(&NO_SUCCESSOR, &declared[next].at, message)
                    .related(&declared[release].at, "a cluster that has this release stays on it")
                    .severity(if next == newest_first[0] { Severity::Error } else { Severity::Warning })
                    .bundle(self.graph.bundle(next));
            }
        }
    }
}

const CRD: &str = "CustomResourceDefinition";

fn crds(rendered: &Rendered) -> impl Iterator<Item = &Created> {
    rendered.of_kind(CRD)
}

/// Where a release would list a CRD that it lacks.
fn owned_crds(release: &Rendered, lacking: &Created) -> Location {
    release.csv().map_or_else(|| lacking.into(), |csv| csv.owned_crds().location())
}

fn check_step(old: &Rendered, new: &Rendered, label: &str, findings: &mut Findings) {
    for crd in crds(old).filter(|crd| crd.lifetime == Lifetime::Lasting && new.counterpart(crd).is_none()) {
        let message = format!("{crd} leaves the bundle; Helm keeps it, but OLM v1's experimental applier deletes it");
        findings.add(&EXPERIMENTAL, owned_crds(new, crd), message).related(crd, format!("{label} ships it"));
    }
    for created in &new.objects {
        let Some((before, after)) =
            old.counterpart(created).and_then(Created::as_deployment).zip(created.as_deployment())
        else {
            continue;
        };
        let (was, strategy) = (before.spec().at("strategy.type"), after.spec().at("strategy.type"));
        if strategy.str() == "Recreate" && was.is_empty() {
            let message = format!(
                "{created} changes its strategy to `Recreate`, which only OLM v1's experimental applier refuses"
            );
            findings.add(&EXPERIMENTAL, strategy, message);
        }
        check_variables(before, after, label, findings);
    }
}

/// A patch lists the changed entries with those of one name together, and must keep the order of the whole list.
/// So it fails when another changed variable stands between two changed ones of one name.
fn check_variables(old: Deployment<'_>, new: Deployment<'_>, label: &str, findings: &mut Findings) {
    for container in new.containers() {
        let Some(before) = old.containers().find(|it| it.get("name") == container.get("name")) else { continue };
        // Entries of one name are paired from the last.
        let changes = |name: &str| {
            let (old, new) = (entries(before, name), entries(container, name));
            new.iter().rev().enumerate().filter(|&(index, entry)| old.iter().rev().nth(index) != Some(entry)).count()
        };
        let breaks_the_order = |repeated: &Node<'_>| {
            let (name, names) = (repeated.str(), container.get("env").items().map(|it| it.get("name").str()));
            let mut from_first: Vec<&str> = names.skip_while(|&it| it != name).collect();
            from_first.truncate(from_first.iter().rposition(|&it| it == name).unwrap_or(0));
            changes(name) > 1 && from_first.into_iter().any(|other| other != name && changes(other) > 0)
        };
        if let Some(name) = repeated_variables(container).find(breaks_the_order) {
            let message =
                format!("Deployment `{}` sets `{}` twice, and changes it since {label}", new.name(), name.str());
            findings.add(&VARIABLE_REPEATED, name, message).related(before.get("env"), format!("as {label} has it"));
        }
    }
}

fn entries<'a>(container: Node<'a>, name: &str) -> Vec<Node<'a>> {
    container.get("env").items().filter(|variable| variable.get("name").str() == name).collect()
}
