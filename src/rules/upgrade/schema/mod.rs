//! Schema changes. OLM v0 notices one only when a live object breaks the new schema, so they are warnings,
//! unless every object does. OLM v1 compares the schemas themselves, and refuses even some that loosen.

mod rules;

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

pub use self::rules::{FIELD_REMOVED, GROUP};

use self::rules::{SCHEMA_UNCLASSIFIED, SERVED_VERSIONS_DIFFER, matters_on_v0, refusal_on_v1, rule_for};
use super::track::{self, Classes, Occurrence, Track};
use super::{Blocked, UpgradeFindings, Upgrades, some_of};
use crate::finding::Findings;
use crate::finding::rule::{Rule, Severity, Suite};
use crate::k8s::Crd;
use crate::k8s::change::schema::{DigestedSchema, Kind, SchemaChange};
use crate::k8s::crd::{CrdVersion, version_priority};
use crate::olm::graph::ReleaseSet;
use crate::olm::platform::{Olm, Platforms};
use crate::rules::olm_v1;
use crate::yaml::{Location, Node};

/// So many changes of one kind to one version get a finding each. The last one lists the rest.
const SHOWN: usize = 10;

const NO_OBJECT_FITS: &str = "the field is required, so this fails on every cluster that has an object";

const REFUSED_ON_V1: &str = "OLM v1 refuses this whatever objects the cluster has";

/// What one change comes to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Effect {
    /// What it is on OLM v0, if anything.
    on_v0: Option<Severity>,
    is_refused_on_v1: bool,
}

/// One distinct file of a CRD, ready to be compared.
struct CrdFile<'a> {
    crd: Crd<'a>,
    versions: Vec<(CrdVersion<'a>, DigestedSchema<'a>)>,
    /// What OLM v1 refuses between two served versions, each with a digest that holds across releases.
    disagreements: Vec<(u64, [&'a str; 2], SchemaChange<'a>)>,
    /// Whether a webhook converts between the versions, by the CRD's word or the CSV's.
    converts: bool,
}

impl<'a> CrdFile<'a> {
    fn new(crd: Crd<'a>, converts: bool, for_v1: bool) -> Self {
        let versions: Vec<_> = crd.versions().map(|version| (version, DigestedSchema::new(version.schema))).collect();
        let mut served: Vec<_> = versions.iter().filter(|(version, _)| version.served && for_v1).collect();
        served.sort_by_key(|(version, _)| version_priority(version.name.str()));
        let mut disagreements = Vec::new();
        for (index, (higher, schema)) in served.iter().enumerate().filter(|_| !converts) {
            for (lower, old) in &served[..index] {
                let pair = [lower.name.str(), higher.name.str()];
                let changes = schema.changes_from(&[old]).into_iter().map(|(_, change)| change);
                let refused = changes.filter(|it| refusal_on_v1(it).is_some());
                disagreements.extend(refused.map(|it| {
                    (FixedState::default().hash_one((pair, &it.path, it.kind, it.keyword, it.new.str())), pair, it)
                }));
            }
        }
        Self { crd, versions, disagreements, converts }
    }

    fn schema(&self, name: &str) -> Option<&DigestedSchema<'a>> {
        self.versions.iter().find(|(version, _)| version.name.str() == name).map(|(_, schema)| schema)
    }

    fn digest(&self) -> u64 {
        let parts = self.versions.iter().map(|(version, schema)| (version.name.str(), version.served, schema.digest()));
        FixedState::default().hash_one((parts.collect::<Vec<_>>(), self.converts))
    }
}

pub(super) fn check(upgrades: &Upgrades<'_>, track: &Track<'_>, verdict: &mut UpgradeFindings) {
    compare(upgrades, track, |comparison| {
        for (version, schema) in &comparison.new.versions {
            verdict.blocked.extend(comparison.version(*version, schema, &mut verdict.findings));
        }
        comparison.served_versions(&mut verdict.findings);
        comparison.order(&mut verdict.findings);
    });
}

/// Every edge on which OLM v1 refuses a schema. That takes a comparison for each distinct predecessor, where
/// [`check`] needs one for all.
pub fn blocked_on_v1(upgrades: &Upgrades<'_>) -> Vec<Blocked> {
    let mut blocked = Vec::new();
    for track in track::all(upgrades, Olm::V0).iter().filter(|track| track.is_crd() && track.varies()) {
        compare(upgrades, track, |all| {
            for &old in &all.olds {
                let (one, mut found) = (CrdComparison { olds: vec![old], ..*all }, Findings::default());
                for (version, schema) in &one.new.versions {
                    one.version(*version, schema, &mut found);
                }
                one.served_versions(&mut found);
                one.order(&mut found);
                let refusal = found.list.into_iter().find(|finding| finding.fails_on().meets(Platforms::V1));
                let (from, to) = (all.classes.of(old.0) & all.sources_on_v1, all.member.release);
                blocked.extend(refusal.map(|it| Blocked {
                    from,
                    to,
                    on: Platforms::V1,
                    rule: it.rule,
                    message: it.message,
                }));
            }
        });
    }
    blocked
}

/// Calls `judge` for each release that was asked for and changes the CRD.
fn compare<'a>(upgrades: &Upgrades<'_>, track: &Track<'a>, mut judge: impl FnMut(&CrdComparison<'a, '_>)) {
    let bundle = |member: Occurrence<'_>| upgrades.graph.bundle(member.release);
    let key = |member: Occurrence<'a>| {
        let is_named = |hook: Node<'_>| hook.get("conversionCRDs").strings().any(|name| name == track.name);
        let in_csv = upgrades.for_v1 && bundle(member).csv().is_some_and(|csv| csv.webhooks().items().any(is_named));
        (member.content, in_csv)
    };
    let files = track.classes(|member| FixedState::default().hash_one(key(member)));
    let mut wanted = track.upgrades(&upgrades.asked);
    wanted.retain(|(new, earlier)| !earlier.is_subset(files.of(new.release)));
    let mut involved = upgrades.edges.set(wanted.iter().map(|(new, _)| new.release));
    wanted.iter().for_each(|(_, earlier)| involved.union_with(earlier));
    let api = |member: Occurrence<'a>| {
        let (crd, key) = (member.crd()?, key(member));
        Some((key, CrdFile::new(crd, key.1 || crd.has_conversion_webhook(), upgrades.for_v1)))
    };
    let apis: HashMap<_, CrdFile<'_>> =
        files.distinct(&involved).filter_map(|release| api(track.at(release))).collect();
    let mut by_release = vec![None; involved.len()];
    involved.ones().for_each(|release| by_release[release] = apis.get(&key(track.at(release))));
    let digests = involved.ones().map(|release| (release, by_release[release].map_or(0, CrdFile::digest)));
    let classes = &Classes::new(upgrades.edges, digests);
    let on_v1 = upgrades.edges.set(involved.ones().filter(|&it| olm_v1::can_install(upgrades.graph.bundle(it))));

    for (member, earlier) in wanted {
        let olds: Vec<_> = classes.distinct(&earlier).filter_map(|old| Some((old, by_release[old]?))).collect();
        let Some(new) = by_release[member.release] else { continue };
        let sources_on_v1 = &(&(&earlier & &on_v1) & upgrades.edges.predecessors(member.release));
        judge(&CrdComparison { upgrades, track, classes, member, new, olds, sources_on_v1 });
    }
}

/// One release's CRD against the distinct forms that it has in the predecessors, newest first.
struct CrdComparison<'a, 'b> {
    upgrades: &'b Upgrades<'b>,
    track: &'b Track<'a>,
    classes: &'b Classes,
    member: Occurrence<'a>,
    new: &'b CrdFile<'a>,
    olds: Vec<(usize, &'b CrdFile<'a>)>,
    /// The predecessors that OLM v1 can have installed, and that ship the CRD: it keeps none that a release drops.
    sources_on_v1: &'b ReleaseSet,
}

impl<'a> CrdComparison<'a, '_> {
    fn is_on_v1(&self, old: usize) -> bool {
        !self.classes.of(old).is_disjoint(self.sources_on_v1)
    }

    /// Returns the edges that fail on OLM v0 wherever there is an object.
    fn version(&self, version: CrdVersion<'a>, schema: &DigestedSchema<'a>, findings: &mut Findings) -> Vec<Blocked> {
        let (for_v1, is_used) = (self.upgrades.for_v1, version.served || version.storage);
        let mut blocked = Vec::new();
        if !(for_v1 || is_used) {
            return blocked;
        }
        let name = version.name.str();
        let (releases, olds): (Vec<usize>, Vec<&DigestedSchema<'a>>) =
            self.olds.iter().filter_map(|&(release, api)| Some((release, api.schema(name)?))).unzip();
        let steps = self.upgrades.edges.steps(self.member.release);
        let mut groups: BTreeMap<_, (&Rule, Vec<(usize, SchemaChange<'_>)>)> = BTreeMap::new();
        for (index, change) in schema.changes_from(&olds) {
            let old = releases[index];
            let refusal = refusal_on_v1(&change).filter(|_| self.is_on_v1(old));
            let Some(rule) = refusal.or(rule_for(change.kind)) else { continue };
            let is_fatal = |old: &DigestedSchema<'a>| {
                version.served && change.kind == Kind::TypeChanged && schema.excludes_all_of(old, &change.path)
            };
            let severity = if is_fatal(olds[index]) { Severity::Error } else { rule.severity };
            for (&release, _) in releases.iter().zip(&olds).filter(|(_, old)| is_fatal(old)) {
                let (to, message) = (self.member.release, format!("in `{name}` of {}, {change}", *self.new.crd));
                let from = self.classes.of(release) & self.upgrades.edges.predecessors(to);
                blocked.push(Blocked { from, to, on: Platforms::V0, rule, message });
            }
            let on_v0 = (is_used && matters_on_v0(&change)).then_some(severity);
            let effect = Effect { on_v0, is_refused_on_v1: refusal.is_some() };
            let is_jump = old != self.olds[0].0 && !steps.contains(&old);
            let is_for_v1 = for_v1 && (refusal.is_some() || rule.suite == Suite::OlmV1);
            if (on_v0.is_some() || is_for_v1) && !(is_jump && self.is_a_note(effect)) {
                groups.entry((rule.id, effect, is_jump)).or_insert((rule, Vec::new())).1.push((old, change));
            }
        }
        for ((_, effect, is_jump), (rule, changes)) in groups {
            // A change on a jump has its own finding at the release that made it.
            let shown = if is_jump || self.is_a_note(effect) { 1 } else { SHOWN.min(changes.len()) };
            for (position, (old, change)) in changes.iter().enumerate().take(shown) {
                let rest = if position + 1 == shown { &changes[shown..] } else { &[] };
                self.report((rule, effect), version, (*old, change), rest, findings);
            }
        }
        blocked
    }

    fn is_a_note(&self, effect: Effect) -> bool {
        !(effect.is_refused_on_v1 && self.upgrades.for_v1) && effect.on_v0.is_none_or(|it| it == Severity::Note)
    }

    fn report(
        &self,
        (rule, effect): (&'static Rule, Effect),
        version: CrdVersion<'_>,
        (old, change): (usize, &SchemaChange<'_>),
        rest: &[(usize, SchemaChange<'_>)],
        findings: &mut Findings,
    ) {
        let label = self.upgrades.label(old);
        let more = if rest.is_empty() { String::new() } else { format!(" (and {} more like it)", rest.len()) };
        let message = format!("in `{}` of {}, {change} since {label}{more}", version.name.str(), *self.new.crd);
        let mut draft = findings
            .add(rule, place_in(self.member, change.new), message)
            .related(place_in(self.track.at(old), change.old), format!("as {label} has it"));
        draft = match (effect.on_v0, effect.is_refused_on_v1) {
            (Some(Severity::Warning | Severity::Note), true) => draft.blocks(Platforms::V1),
            (Some(_), false) => draft.only_on(Platforms::V0),
            (None, true) => draft.only_on(Platforms::V1).blocks(Platforms::V1),
            (Some(Severity::Error), true) | (None, false) => draft,
        };
        if effect.on_v0 == Some(Severity::Error) {
            draft = draft.severity(Severity::Error).note(NO_OBJECT_FITS);
        }
        if effect.is_refused_on_v1 && self.upgrades.for_v1 {
            draft = draft.note(REFUSED_ON_V1);
        }
        if !rest.is_empty() {
            let fields = some_of(rest.iter().map(|(_, change)| change).map(|change| format!("`{}`", change.field())));
            draft.note(format!("also at {fields}; `olmkit diff` lists them all"));
        }
    }

    /// OLM v1 lets pass what the old CRD already had.
    fn served_versions(&self, findings: &mut Findings) {
        let mut reported = HashSet::default();
        for &(old, api) in
            self.olds.iter().filter(|&&(old, _)| !self.new.disagreements.is_empty() && self.is_on_v1(old))
        {
            let known: HashSet<u64> = api.disagreements.iter().map(|(digest, ..)| *digest).collect();
            for (_, [lower, higher], change) in self.new.disagreements.iter().filter(|it| !known.contains(&it.0)) {
                if reported.insert((lower, higher)) {
                    let message = format!("from `{lower}` to `{higher}` of {}, {change}", *self.new.crd);
                    findings.add(&SERVED_VERSIONS_DIFFER, place_in(self.member, change.new), message).related(
                        self.track.at(old).node.at("spec.versions"),
                        format!("not so in {}", self.upgrades.label(old)),
                    );
                }
            }
        }
    }

    /// A list in another order means the same, and is a change to OLM v1 alone. The nearest predecessor is compared.
    fn order(&self, findings: &mut Findings) {
        let nearest = self.olds.first().filter(|&&(old, _)| self.upgrades.for_v1 && self.is_on_v1(old));
        let Some(&(old, api)) = nearest else { return };
        for (version, schema) in &self.new.versions {
            let name = version.name.str();
            let before =
                api.versions.iter().find(|(it, known)| it.name.str() == name && known.digest() != schema.digest());
            let found = before.and_then(|(before, _)| olm_v1::reordered(before.schema, version.schema));
            let Some((keyword, before, after)) = found else { continue };
            let label = self.upgrades.label(old);
            let message =
                format!("in `{name}` of {}, a list under `{keyword}` changes its order since {label}", *self.new.crd);
            findings
                .add(&SCHEMA_UNCLASSIFIED, place_in(self.member, after), message)
                .related(place_in(self.track.at(old), before), format!("as {label} has it"))
                .only_on(Platforms::V1)
                .blocks(Platforms::V1)
                .note(REFUSED_ON_V1)
                .help("restore the order");
        }
    }
}

/// Identical files share one [`CrdFile`], whose nodes know the path of only one of them.
fn place_in(member: Occurrence<'_>, node: Node<'_>) -> Location {
    Location::new(&member.node.location().path, node.location().span)
}
