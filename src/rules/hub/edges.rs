//! The upgrade graph as the OpenShift community pipeline reads it, which is not as OLM does: by the versions in the
//! CSVs' names, with ranges in npm's grammar, and never across channels.
//!
//! From redhat-openshift-ecosystem/operator-pipelines 422dfd6: `update_graph` in operatorcert/operator_repo/core.py,
//! and the checks in operatorcert/static_tests/community/.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use semver::Version;

use super::npm::NpmRange;
use super::pipeline::split_name;
use super::yaml::types;
use super::{csv_file, has_final_ci, uses_fbc};
use crate::finding::Findings;
use crate::finding::rule::{Severity, Suite};
use crate::olm::bundle::key;
use crate::olm::csv::SKIP_RANGE;
use crate::olm::graph::Mode;
use crate::olm::range::Range;
use crate::olm::{Bundle, Csv};
use crate::rules::{Check, Group, PackageContext};
use crate::yaml::{Location, Node};

rules! {
    UNREADABLE: "pipeline-graph-unreadable", Community, Error,
        "The pipeline cannot read a release's name, channels or edges.",
        "Its checks of the graph end in an exception, also if the release is an old one. A package with file-based \
         catalogs is exempt.",
        "write names as `PACKAGE.vVERSION`, quote what looks like a number, and leave out keys that are empty";
    LOOP: "pipeline-graph-loop", Community, Error,
        "The edges of a channel lead from a release back to itself.",
        "The pipeline fails the pull request, unless the package uses file-based catalogs. A `skipRange` that takes \
         in its own release is such a loop.",
        "let edges come only from lower versions, and end a range below the release's own version";
    DANGLING: "pipeline-dangling-bundle", Community, Error,
        "In one of its channels, a bundle other than the newest has no successor.",
        "It drops out of the catalog, so the pipeline fails the pull request, unless the package uses file-based \
         catalogs or `semver-mode`.",
        "replace or skip it from a later release";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

/// A bundle, as the pipeline sees it.
struct HubBundle<'a> {
    /// Its index in the package.
    release: usize,
    bundle: &'a Bundle,
    csv: Csv<'a>,
    /// The end of the CSV's name, and that as a version if it is one.
    version: (&'a str, Option<Version>),
    range: Option<NpmRange>,
}

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let package = context.package;
    if !context.options.has(Suite::Community) || uses_fbc(package) {
        return;
    }
    let named_mode = package.ci().map(|ci| ci.get("updateGraph")).filter(|mode| mode.exists());
    let follows_csvs = named_mode.is_none_or(|mode| mode.str() == Mode::Replaces.name());
    let mut members = Vec::new();
    for (release, bundle) in package.bundles.iter().enumerate() {
        let member = HubBundle::new(release, bundle);
        let is_bundle = bundle.file("manifests").is_some() && bundle.file("metadata").is_some();
        let faults = match &member {
            Some(member) => member.faults(follows_csvs),
            // For a release that was asked for, `pipeline-csv-name-unsplittable` says so.
            None if context.asked[release] || !is_bundle => Vec::new(),
            None => vec![(bundle.into(), "it has no `*.clusterserviceversion.yaml` whose name has a dot".to_owned())],
        };
        faults.into_iter().for_each(|(at, why)| report_unreadable(context, release, at, &why, findings));
        members.extend(member);
    }
    if !follows_csvs {
        return;
    }
    let mut channels: BTreeMap<String, Vec<&HubBundle<'_>>> = BTreeMap::new();
    for member in &members {
        member.bundle.channels().into_iter().for_each(|name| channels.entry(name).or_default().push(member));
    }
    let mut looping = FixedBitSet::with_capacity(package.bundles.len());
    for (name, members) in &channels {
        let earlier: Vec<FixedBitSet> = members.iter().map(|member| member.predecessors(members)).collect();
        let channel = PipelineChannel { name, members, earlier, has_named_mode: named_mode.is_some() };
        channel.check_versions(context, findings);
        channel.check_loops(context, &mut looping, findings);
        channel.check_successors(context, findings);
    }
}

fn report_unreadable(context: &PackageContext<'_>, release: usize, at: Location, why: &str, findings: &mut Findings) {
    if let Some(answering) = context.answering_for(release) {
        let message = format!("the pipeline cannot place {}: {why}", context.package.bundles[release].label());
        findings.add(&UNREADABLE, at, message).bundle(answering);
    }
}

impl<'a> HubBundle<'a> {
    fn new(release: usize, bundle: &'a Bundle) -> Option<Self> {
        let csv = bundle.csv().filter(|_| csv_file(bundle).is_some())?;
        let (_, version) = split_name(csv.name())?;
        let range =
            csv.annotations().get(SKIP_RANGE).as_str().filter(|text| !text.is_empty()).and_then(NpmRange::parse);
        Some(Self { release, bundle, csv, version: (version, Version::parse(version).ok()), range })
    }

    fn skip_range(&self) -> Node<'a> {
        self.csv.annotations().get(SKIP_RANGE)
    }

    fn named(&self) -> impl Iterator<Item = Node<'a>> {
        let spec = self.csv.spec();
        spec.get("skips").items().chain([spec.get("replaces")]).filter(|name| name.is_set())
    }

    fn faults(&self, follows_csvs: bool) -> Vec<(Location, String)> {
        let mut faults = Vec::new();
        let mut must_be = |is_fine: bool, node: Node<'_>, what: &str, wanted: &str| {
            if node.exists() && !is_fine {
                faults.push((node.location(), format!("{what} is {}, not {wanted}", types::name(node))));
            }
        };
        if let Some(channels) = self.bundle.annotation(key::CHANNELS) {
            must_be(types::is_string(channels), channels, "its list of channels", "a string");
        }
        if follows_csvs {
            let (annotations, skips, range) = (self.csv.annotations(), self.csv.spec().get("skips"), self.skip_range());
            must_be(annotations.is_map(), annotations, "`metadata.annotations`", "a map");
            must_be(skips.is_seq(), skips, "`skips`", "a list");
            must_be(range.is_empty() || range.as_str().is_some(), range, "`olm.skipRange`", "a string");
            let dotless = self.named().filter(|name| !name.str().contains('.'));
            faults.extend(
                dotless.map(|name| (name.location(), format!("it replaces or skips {name}, which has no dot"))),
            );
        }
        faults
    }

    fn is_in(&self, range: &NpmRange) -> bool {
        self.version.1.as_ref().is_some_and(|version| range.contains(version))
    }

    /// Indexes into `members`.
    fn predecessors(&self, members: &[&Self]) -> FixedBitSet {
        let named: Vec<&str> = self.named().filter_map(|name| Some(split_name(name.str())?.1)).collect();
        let leads_here =
            |other: &Self| named.contains(&other.version.0) || self.range.as_ref().is_some_and(|it| other.is_in(it));
        (0..members.len()).filter(|&index| leads_here(members[index])).collect()
    }
}

struct PipelineChannel<'a> {
    name: &'a str,
    members: &'a [&'a HubBundle<'a>],
    /// For each member, those that it is a successor of.
    earlier: Vec<FixedBitSet>,
    has_named_mode: bool,
}

impl PipelineChannel<'_> {
    /// A range is tried on every name of the channel.
    fn check_versions(&self, context: &PackageContext<'_>, findings: &mut Findings) {
        let odd = self.members.iter().find(|member| member.version.1.is_none());
        if let Some((odd, ranged)) = odd.zip(self.members.iter().rfind(|member| member.range.is_some())) {
            let (channel, name) = (self.name, odd.csv.name());
            let why = format!("it has a skipRange, and `{name}` in the channel `{channel}` does not end in a version");
            report_unreadable(context, ranged.release, ranged.skip_range().location(), &why, findings);
        }
    }

    /// Every loop has an edge that does not lead upward, and is put down to that one.
    fn check_loops(&self, context: &PackageContext<'_>, reported: &mut FixedBitSet, findings: &mut Findings) {
        for (index, member) in self.members.iter().enumerate() {
            let mut pending: Vec<usize> = self.earlier[index].ones().filter(|&from| from >= index).collect();
            let Some(&culprit) = pending.first() else { continue };
            let mut seen = FixedBitSet::with_capacity(self.members.len());
            while let Some(from) = pending.pop() {
                if !seen.put(from) {
                    pending.extend(self.earlier[from].ones());
                }
            }
            let answering = context.answering_for(member.release).filter(|_| seen.contains(index));
            if let Some(answering) = answering.filter(|_| !reported.put(member.release)) {
                let is_by_range = member.range.as_ref().is_some_and(|range| self.members[culprit].is_in(range));
                let at = member.named().last().filter(|_| !is_by_range).unwrap_or(member.skip_range());
                let message = format!("in the channel `{}`, {} comes after itself", self.name, member.bundle.label());
                findings.add(&LOOP, at, message).bundle(answering);
            }
        }
    }

    fn check_successors(&self, context: &PackageContext<'_>, findings: &mut Findings) {
        let by_version = |a: &&&HubBundle<'_>, b: &&&HubBundle<'_>| match (&a.version, &b.version) {
            ((_, Some(a)), (_, Some(b))) => a.cmp(b),
            ((a, _), (b, _)) => a.cmp(b),
        };
        let Some(head) = self.members.iter().max_by(by_version) else { return };
        // A pull request is judged by its bundle's channels and by its default channel.
        let is_judged =
            |bundle: &&Bundle| bundle.channels().into_iter().chain(bundle.default_channel()).any(|it| it == self.name);
        let is_by_version = !has_final_ci(context.package) && self.members.iter().all(|it| it.named().next().is_none());
        for (index, dangling) in self.members.iter().enumerate().filter(|(_, it)| it.release != head.release) {
            if self.earlier.iter().any(|earlier| earlier.contains(index)) {
                continue;
            }
            let own = [head, dangling].into_iter().find(|it| context.asked[it.release]).map(|it| it.bundle);
            let Some(answering) = own.or_else(|| context.asked_bundles().rfind(is_judged)) else { continue };
            let label = dangling.bundle.label();
            let message = format!("in the channel `{}`, nothing replaces or skips {label}", self.name);
            let draft = findings.add(&DANGLING, answering, message);
            let draft = if is_by_version { draft.severity(Severity::Warning) } else { draft };
            if let Some(help) = self.advice(dangling, head, context) {
                draft.help(help);
            }
        }
    }

    fn advice(&self, dangling: &HubBundle<'_>, head: &HubBundle<'_>, context: &PackageContext<'_>) -> Option<String> {
        let (name, version) = (dangling.csv.name(), dangling.bundle.version()?);
        let is_meant = |range: &&str| Range::parse(range).is_ok_and(|range| range.contains(version));
        if let Some(range) = self.members.iter().map(|it| it.skip_range().str()).rfind(is_meant) {
            return Some(format!(
                "OLM's reading of `{range}` takes it in, but the pipeline reads npm's grammar, which allows no space \
                 after an operator and passes over pre-releases; name `{name}` under `skips`"
            ));
        }
        if context.asked[dangling.release] && !context.asked[head.release] {
            let newest = head.bundle.label();
            return Some(format!(
                "{newest} is published and cannot name it; release the change above {newest}, or in a channel of its own"
            ));
        }
        (!self.has_named_mode && head.named().next().is_none()).then(|| {
            format!("with no `updateGraph` in `ci.yaml` this hub follows `replaces`; name `{name}` there, or set `semver-mode`")
        })
    }
}
