//! Schema changes. OLM v0 notices one only when a live object breaks the new schema, so they are warnings.
//! OLM v1 compares the schemas themselves, and refuses even some that loosen.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::track::{Classes, Member, Track};
use super::{Upgrades, Verdict, some_of};
use crate::finding::Findings;
use crate::finding::rule::{Rule, Severity};
use crate::k8s::Crd;
use crate::k8s::change::schema::{Change, Kind, Schema, Step};
use crate::k8s::crd::CrdVersion;
use crate::rules::{Check, Group};
use crate::yaml::{Location, Node};

rules! {
    FIELD_REMOVED: "upgrade-field-removed", Default, Warning,
        "A field leaves the schema of an existing version.",
        "Under OLM v0 the upgrade passes and the field's data is silently pruned from users' objects. OLM v1 refuses it.",
        "keep the field, or remove it in a new API version";
    TYPE_CHANGED: "upgrade-type-changed", Default, Warning,
        "A field of an existing version changes its type.",
        "OLM v0 fails the upgrade if any object sets the field. OLM v1 always refuses it.",
        "add a field with the new type, or make the change in a new API version; `olmkit preflight` checks a cluster's objects";
    REQUIRED_ADDED: "upgrade-required-added", Default, Warning,
        "A field becomes required in an object that already existed.",
        "OLM v0 fails the upgrade if any object lacks it, even when the new schema has a default. OLM v1 always refuses it.",
        "give it a default in one release and require it in a later one; `olmkit preflight` checks a cluster's objects";
    ENUM_NARROWED: "upgrade-enum-narrowed", Default, Warning,
        "An enum appears or loses a value.",
        "OLM v0 fails the upgrade if any object has such a value. OLM v1 always refuses it, and also an enum's removal.",
        "keep the values, or narrow them in a new API version; `olmkit preflight` checks a cluster's objects";
    MINIMUM_RAISED: "upgrade-minimum-raised", Default, Warning,
        "A lower bound on a value, a length or a count appears or rises.",
        "OLM v0 fails the upgrade if any object is below it. OLM v1 always refuses it.",
        "keep the bound, or raise it in a new API version; `olmkit preflight` checks a cluster's objects";
    MAXIMUM_LOWERED: "upgrade-maximum-lowered", Default, Warning,
        "An upper bound on a value, a length or a count appears or falls.",
        "OLM v0 fails the upgrade if any object is above it. OLM v1 always refuses it.",
        "keep the bound, or lower it in a new API version; `olmkit preflight` checks a cluster's objects";
    PATTERN_CHANGED: "upgrade-pattern-changed", Default, Warning,
        "A pattern appears or changes.",
        "OLM v0 fails the upgrade if any object does not match. OLM v1 always refuses it, and also a pattern's removal.",
        "keep the pattern, or change it in a new API version; `olmkit preflight` checks a cluster's objects";
    NULLABLE_CHANGED: "upgrade-nullable-changed", Default, Warning,
        "A field stops being nullable.",
        "OLM v0 fails the upgrade if any object holds a null there. OLM v1 refuses the change in either direction.",
        "keep `nullable`, or change it in a new API version";
    DEFAULT_CHANGED: "upgrade-default-changed", Default, Note,
        "A default appears, goes or changes.",
        "Objects that leave the field out may begin to mean something else. OLM v1 refuses it.",
        "keep the default, or change it in a new API version";
    SCHEMA_UNCLASSIFIED: "upgrade-schema-unclassified", Default, Warning,
        "Another keyword tightens: a CEL rule, a format, a list type, a combinator, or the keeping of unknown fields.",
        "Existing objects may fail the upgrade, lose fields, or be refused at their next update. OLM v1 refuses any \
         change to such a keyword, and any change inside the schema of a map's values.",
        "keep the schema, or change it in a new API version";
    SERVED_VERSIONS_DIFFER: "upgrade-served-versions-differ", OlmV1, Error,
        "Two served versions begin to differ incompatibly, and no webhook converts between them.",
        "An object written at the lower version may be invalid at the higher one, so OLM v1 refuses the upgrade.",
        "add a conversion webhook, or serve only one of the two";
    ENUM_WIDENED: "upgrade-enum-widened", OlmV1, Note,
        "An enum gains a value.",
        "OLM v1 allows it. Clients that know only the old values may not, and crdify refuses it by default.",
        "mention the value in the release notes";
    DESCRIPTION_CHANGED: "upgrade-description-changed", OlmV1, Note,
        "A field's description changes.",
        "OLM v1 allows it. crdify refuses it by default, as the field may have changed its meaning.",
        "check that the field still means the same";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// So many changes of one kind to one version get a finding each. The last one lists the rest.
const SHOWN: usize = 10;

fn rule_for(kind: Kind) -> Option<&'static Rule> {
    Some(match kind {
        Kind::FieldRemoved => &FIELD_REMOVED,
        Kind::TypeChanged => &TYPE_CHANGED,
        Kind::RequiredAdded => &REQUIRED_ADDED,
        Kind::EnumNarrowed => &ENUM_NARROWED,
        Kind::EnumWidened => &ENUM_WIDENED,
        Kind::DefaultChanged => &DEFAULT_CHANGED,
        Kind::MinimumRaised => &MINIMUM_RAISED,
        Kind::MaximumLowered => &MAXIMUM_LOWERED,
        Kind::PatternChanged => &PATTERN_CHANGED,
        Kind::NullableChanged => &NULLABLE_CHANGED,
        Kind::DescriptionChanged => &DESCRIPTION_CHANGED,
        Kind::Unclassified => &SCHEMA_UNCLASSIFIED,
        Kind::FieldAdded | Kind::RequiredRemoved | Kind::BoundRelaxed => return None,
    })
}

fn v0_verdict(change: &Change<'_>) -> Option<(&'static Rule, Severity)> {
    let rule = rule_for(change.kind).filter(|_| change.tightens || change.kind == Kind::DefaultChanged)?;
    Some((rule, rule.severity))
}

fn v1_verdict(change: &Change<'_>) -> Option<(&'static Rule, Severity)> {
    let is_allowed = matches!(change.kind, Kind::EnumWidened | Kind::DescriptionChanged);
    match rule_for(change.kind) {
        Some(rule) if !is_allowed => Some((rule, Severity::Error)),
        // crdify does not look inside a map's values, and refuses what it cannot classify.
        _ if change.path.contains(&Step::Values) => Some((&SCHEMA_UNCLASSIFIED, Severity::Error)),
        rule => rule.map(|rule| (rule, Severity::Note)),
    }
}

/// One distinct file of a CRD, ready to be compared.
struct Api<'a> {
    crd: Crd<'a>,
    versions: Vec<(CrdVersion<'a>, Schema<'a>)>,
    /// What OLM v1 refuses between two served versions, each with a digest that holds across releases.
    disagreements: Vec<(u64, [&'a str; 2], Change<'a>)>,
}

impl<'a> Api<'a> {
    fn new(crd: Crd<'a>, for_v1: bool) -> Self {
        let versions: Vec<_> = crd.versions().map(|version| (version, Schema::new(version.schema))).collect();
        let mut served: Vec<_> = versions.iter().filter(|(version, _)| version.served && for_v1).collect();
        served.sort_by_key(|(version, _)| maturity(version.name.str()));
        let mut disagreements = Vec::new();
        for (index, (higher, schema)) in served.iter().enumerate().filter(|_| !crd.has_conversion_webhook()) {
            for (lower, old) in &served[..index] {
                let pair = [lower.name.str(), higher.name.str()];
                let changes = schema.changes_from(&[old]).into_iter().map(|(_, change)| change);
                let refused =
                    changes.filter(|it| v1_verdict(it).is_some_and(|(_, severity)| severity == Severity::Error));
                disagreements.extend(refused.map(|it| {
                    (FixedState::default().hash_one((pair, &it.path, it.kind, it.keyword, it.new.str())), pair, it)
                }));
            }
        }
        Self { crd, versions, disagreements }
    }

    fn schema(&self, name: &str) -> Option<&Schema<'a>> {
        self.versions.iter().find(|(version, _)| version.name.str() == name).map(|(_, schema)| schema)
    }

    fn digest(&self) -> u64 {
        let parts = self.versions.iter().map(|(version, schema)| (version.name.str(), version.served, schema.digest()));
        FixedState::default().hash_one((parts.collect::<Vec<_>>(), self.crd.has_conversion_webhook()))
    }
}

/// Kubernetes' order of API versions: those without its form, then alpha, beta and stable, each by number.
fn maturity(name: &str) -> Option<(u8, u32, u32)> {
    let name = name.strip_prefix('v')?;
    let staged =
        [(0, "alpha"), (1, "beta")].into_iter().find_map(|(stage, word)| Some((stage, name.split_once(word)?)));
    let (stage, (major, minor)) = staged.unwrap_or((2, (name, "0")));
    Some((stage, major.parse().ok()?, minor.parse().ok()?))
}

pub(super) fn check(upgrades: &Upgrades<'_>, track: &Track<'_>, verdict: &mut Verdict) {
    let files = track.classes(|member| member.content as u64);
    let mut wanted = track.upgrades(&upgrades.asked);
    wanted.retain(|(new, earlier)| !earlier.is_subset(files.of(new.release)));
    let mut involved = upgrades.edges.set(wanted.iter().map(|(new, _)| new.release));
    wanted.iter().for_each(|(_, earlier)| involved.union_with(earlier));
    let apis: HashMap<usize, Api<'_>> = files
        .distinct(&involved)
        .map(|release| track.at(release))
        .filter_map(|member| Some((member.content, Api::new(member.crd()?, upgrades.for_v1))))
        .collect();
    let mut by_release = vec![None; involved.len()];
    involved.ones().for_each(|release| by_release[release] = apis.get(&track.at(release).content));
    let digests = involved.ones().map(|release| (release, by_release[release].map_or(0, Api::digest)));
    let classes = Classes::new(upgrades.edges, digests);

    for (member, earlier) in wanted {
        let olds: Vec<_> = classes.distinct(&earlier).filter_map(|old| Some((old, by_release[old]?))).collect();
        let Some(new) = by_release[member.release] else { continue };
        let comparison = Comparison { upgrades, track, member, new, olds };
        new.versions.iter().for_each(|(version, schema)| comparison.version(*version, schema, &mut verdict.findings));
        comparison.served_versions(&mut verdict.findings);
    }
}

/// One release's CRD against the distinct forms that it has in the predecessors, newest first.
struct Comparison<'a, 'b> {
    upgrades: &'b Upgrades<'b>,
    track: &'b Track<'a>,
    member: Member<'a>,
    new: &'b Api<'a>,
    olds: Vec<(usize, &'b Api<'a>)>,
}

impl<'a> Comparison<'a, '_> {
    fn version(&self, version: CrdVersion<'a>, schema: &Schema<'a>, findings: &mut Findings) {
        let for_v1 = self.upgrades.for_v1;
        if !(for_v1 || version.served || version.storage) {
            return;
        }
        let name = version.name.str();
        let (releases, olds): (Vec<usize>, Vec<&Schema<'a>>) =
            self.olds.iter().filter_map(|&(release, api)| Some((release, api.schema(name)?))).unzip();
        let steps = self.upgrades.edges.steps(self.member.release);
        let mut groups: BTreeMap<_, (&Rule, Vec<(usize, Change<'_>)>)> = BTreeMap::new();
        for (index, change) in schema.changes_from(&olds) {
            let Some((rule, severity)) = (if for_v1 { v1_verdict(&change) } else { v0_verdict(&change) }) else {
                continue;
            };
            let is_jump = releases[index] != self.olds[0].0 && !steps.contains(&releases[index]);
            if !(is_jump && severity == Severity::Note) {
                groups
                    .entry((rule.id, severity, is_jump))
                    .or_insert((rule, Vec::new()))
                    .1
                    .push((releases[index], change));
            }
        }
        for ((_, severity, is_jump), (rule, changes)) in groups {
            // A change on a jump has its own finding at the release that made it.
            let shown = if is_jump || severity == Severity::Note { 1 } else { SHOWN.min(changes.len()) };
            for (position, (old, change)) in changes.iter().enumerate().take(shown) {
                let rest = if position + 1 == shown { &changes[shown..] } else { &[] };
                self.report((rule, severity), version, (*old, change), rest, findings);
            }
        }
    }

    fn report(
        &self,
        (rule, severity): (&'static Rule, Severity),
        version: CrdVersion<'_>,
        (old, change): (usize, &Change<'_>),
        rest: &[(usize, Change<'_>)],
        findings: &mut Findings,
    ) {
        let label = self.upgrades.label(old);
        let more = if rest.is_empty() { String::new() } else { format!(" (and {} more like it)", rest.len()) };
        let message = format!("in `{}` of {}, {change} since {label}{more}", version.name.str(), *self.new.crd);
        let mut draft = findings
            .add(rule, place_in(self.member, change.new), message)
            .related(place_in(self.track.at(old), change.old), format!("as {label} has it"))
            .severity(severity);
        if severity == Severity::Error {
            draft = draft.note("OLM v1 refuses this whatever objects the cluster has");
        }
        if !rest.is_empty() {
            let fields = some_of(rest.iter().map(|(_, change)| change).map(|change| format!("`{}`", change.field())));
            draft.note(format!("also at {fields}; `olmkit diff` lists them all"));
        }
    }

    /// OLM v1 lets pass what the old CRD already had.
    fn served_versions(&self, findings: &mut Findings) {
        let mut reported = HashSet::default();
        for &(old, api) in self.olds.iter().filter(|_| !self.new.disagreements.is_empty()) {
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
}

/// Identical files share one [`Api`], whose nodes know the path of only one of them.
fn place_in(member: Member<'_>, node: Node<'_>) -> Location {
    Location::new(&member.node.location().path, node.location().span)
}
