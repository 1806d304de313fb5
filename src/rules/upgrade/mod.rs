//! What happens to a cluster on each edge of the upgrade graph.
//!
//! Whatever stops an upgrade is judged against every predecessor, jumps included, and reported once for all of
//! them. What is only worth knowing is judged against the releases that this one is the next step from.

pub mod coexistence;
pub mod crd;
pub mod csv;
pub mod objects;
mod permissions;
pub mod removal;
pub mod schema;
pub mod stored;
mod track;

use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Check, Group, PackageContext};
use crate::config::Config;
use crate::finding::rule::{Rule, Severity, Suite};
use crate::finding::{Draft, Findings};
use crate::olm::Bundle;
use crate::olm::graph::{Edges, Graph, ReleaseSet};
use crate::olm::platform::{Olm, Platforms};
use crate::rules::kube::each_olm::on_each_olm;
use crate::text;
use track::Track;

pub const GROUPS: &[Group] = &[
    Group { rules: stored::ALL, check: Check::Package(check) },
    coexistence::GROUP,
    crd::GROUP,
    csv::GROUP,
    objects::GROUP,
    permissions::GROUP,
    removal::GROUP,
    schema::GROUP,
];

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let graph = Graph::new(context.package);
    let asked = graph.edges.set((0..context.asked.len()).filter(|&release| context.asked[release]));
    let for_v1 = context.options.has(Suite::OlmV1);
    let upgrades = Upgrades { graph: &graph, edges: &graph.edges, asked, config: context.config, for_v1 };
    findings.append(upgrades.judge().findings);
    if context.options.are_new {
        check_onward(&upgrades, findings);
    }
    stored::check_migrations(&upgrades, findings);
    if let [only] = &context.package.bundles[..]
        && graph.declared[0].has_edges()
    {
        findings.not_checked(
            format!("the upgrade to {}", only.dir.display()),
            "no earlier release is known; name one with `--previous`, or `previous` in olmkit.yaml",
        );
    }
}

/// The errors that later releases have only because new ones come before them, as a late patch does.
fn check_onward(upgrades: &Upgrades<'_>, findings: &mut Findings) {
    let (graph, new) = (upgrades.graph, &upgrades.asked);
    let Some(newest) = new.maximum() else { return };
    let mut others = new.clone();
    others.toggle_range(..);
    let later = upgrades.edges.take_later(new.ones(), &mut others);
    if later.is_empty() {
        return;
    }
    let errors = |graph: &Graph<'_>, asked| {
        let found = Upgrades { graph, edges: &graph.edges, asked, ..*upgrades }.judge().findings.list;
        found.into_iter().filter(|finding| finding.severity == Severity::Error)
    };
    let mut without = graph.package.clone();
    without.bundles = new.zeroes().map(|release| graph.bundle(release).clone()).collect();
    let before = Graph::new(&without);
    let shifted = later.iter().map(|&release| release - new.count_ones(..release));
    let mut known: Vec<_> = errors(&before, before.edges.set(shifted)).collect();
    for mut finding in errors(graph, upgrades.edges.set(later)) {
        match known.iter().position(|old| old.rule.id == finding.rule.id && old.location == finding.location) {
            Some(position) => drop(known.swap_remove(position)),
            None => {
                finding.notes.push(format!("it is {} that brings this about", upgrades.label(newest)));
                finding.bundle = Some(Arc::clone(&graph.bundle(newest).dir));
                findings.list.push(finding);
            }
        }
    }
}

/// The upgrades to judge.
pub struct Upgrades<'a> {
    pub graph: &'a Graph<'a>,
    /// The graph's edges, or only those of one route.
    pub edges: &'a Edges,
    /// The releases that they lead to.
    pub asked: ReleaseSet,
    pub config: &'a Config,
    /// Also judge as OLM v1, which compares schemas.
    pub for_v1: bool,
}

#[derive(Default)]
pub struct UpgradeFindings {
    pub findings: Findings,
    pub blocked: Vec<Blocked>,
}

/// The edges into one release on which one error stops a cluster.
pub struct Blocked {
    pub from: ReleaseSet,
    pub to: usize,
    /// Where it stops one.
    pub on: Platforms,
    pub rule: &'static Rule,
    pub message: String,
}

impl UpgradeFindings {
    fn merge(mut self, mut other: Self) -> Self {
        self.findings.append(other.findings);
        self.blocked.append(&mut other.blocked);
        self
    }

    /// Records that the finding that was just added blocks these edges, and says so in it.
    fn block(&mut self, upgrades: &Upgrades<'_>, from: ReleaseSet, to: usize) {
        if let Some(finding) = self.findings.list.last_mut() {
            finding.notes.insert(0, format!("this stops the upgrade from {}", upgrades.describe(&from)));
            self.blocked.push(Blocked {
                from,
                to,
                on: finding.fails_on(),
                rule: finding.rule,
                message: finding.message.clone(),
            });
        }
    }
}

/// One release, and one that it is the next step from.
#[derive(Clone, Copy)]
struct UpgradeStep<'a> {
    old: &'a Bundle,
    new: &'a Bundle,
}

impl UpgradeStep<'_> {
    /// Points at the evidence in the old release. `shows` completes "1.2.0 …".
    fn before<'d>(self, draft: Draft<'d>, at: impl Into<crate::Location>, shows: &str) -> Draft<'d> {
        draft.related(at, format!("{} {shows}", self.old.label()))
    }
}

impl Upgrades<'_> {
    pub fn judge(&self) -> UpgradeFindings {
        let on_v0 = track::all(self, Olm::V0);
        let of_crd = |track: &Track<'_>| {
            let mut verdict = UpgradeFindings::default();
            stored::check(self, track, &mut verdict);
            schema::check(self, track, &mut verdict);
            verdict
        };
        let crds = on_v0.par_iter().filter(|track| track.is_crd() && track.varies());
        let mut verdict = crds.map(of_crd).reduce(UpgradeFindings::default, UpgradeFindings::merge);
        on_each_olm(self.for_v1, &mut verdict.findings, |olm, findings| {
            let on_v1 = (olm == Olm::V1).then(|| track::all(self, olm));
            let (tracks, mut found) = (on_v1.as_ref().unwrap_or(&on_v0), UpgradeFindings::default());
            tracks.iter().for_each(|track| objects::check(self, track, &mut found));
            coexistence::check(self, tracks, &mut found);
            findings.append(found.findings);
            let blocked = found.blocked.into_iter().map(|it| Blocked { on: it.on & Platforms::with(olm), ..it });
            verdict.blocked.extend(blocked.filter(|it| !it.on.is_empty() && (olm == Olm::V0 || self.for_v1)));
        });
        csv::check_install_modes(self, &mut verdict);
        csv::check_conversion_modes(self, &mut verdict);
        csv::check_names(self, &mut verdict.findings);
        let asked: Vec<usize> = self.asked.ones().collect();
        for findings in asked.par_iter().map(|&release| self.check_steps(release)).collect::<Vec<_>>() {
            verdict.findings.append(findings);
        }
        verdict
    }

    fn check_steps(&self, release: usize) -> Findings {
        let mut findings = Findings::default();
        for from in self.edges.steps(release) {
            let step = UpgradeStep { old: self.graph.bundle(from), new: self.graph.bundle(release) };
            crd::check_step(step, &mut findings);
            csv::check_step(step, &mut findings);
            permissions::check_step(step, &mut findings);
            removal::check_step(step, &mut findings);
        }
        let mut seen = HashSet::default();
        findings.list.retain(|finding| seen.insert((finding.location.clone(), finding.message.clone())));
        findings
    }

    fn label(&self, release: usize) -> String {
        self.graph.bundle(release).label()
    }

    fn describe(&self, releases: &ReleaseSet) -> String {
        describe(self.graph, releases)
    }
}

/// A few releases by name, or many by their number and their ends.
pub fn describe(graph: &Graph<'_>, releases: &ReleaseSet) -> String {
    let label = |release: usize| graph.bundle(release).label();
    match (releases.count_ones(..), releases.minimum().zip(releases.maximum())) {
        (count @ 5.., Some((oldest, newest))) => {
            format!("{count} releases between {} and {}", label(oldest), label(newest))
        }
        _ => text::list(releases.ones().map(label)),
    }
}

/// The first few items, and how many more there are.
pub(super) fn some_of(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(5).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    text::list(shown)
}
