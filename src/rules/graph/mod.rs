//! The upgrade graph.
//!
//! A fault is put down to the release that brings it in, wherever it is written, so that it does not block later
//! releases.

mod channels;
mod default_channel;
mod links;
mod suffix;

use foldhash::HashSet;

pub use channels::{CHANNEL_REMOVED, NO_UPGRADE_PATH, STRANDED};

use super::{Check, Group, PackageContext};
use crate::finding::rule::Rule;
use crate::finding::{Draft, Findings};
use crate::olm::graph::{Entry, Graph, Mode};
use crate::yaml::Location;

pub const GROUPS: &[Group] = &[
    Group { rules: channels::ALL, check: Check::Package(check_package) },
    links::GROUP,
    default_channel::GROUP,
    suffix::GROUP,
];

/// The faults of a catalog's graph that `opm validate` lets pass.
pub const BEYOND_OPM: [&Rule; 5] = [
    &NO_UPGRADE_PATH,
    &channels::CHANNEL_GAP,
    &links::SKIP_RANGE_EMPTY,
    &links::DOWNGRADE,
    &links::DEPRECATED_PROPERTY,
];

fn check_package(context: &PackageContext<'_>, findings: &mut Findings) {
    let graph = Graph::new(context.package);
    check_asked(&graph, context.asked, context.options.are_new, findings);
    default_channel::check(&graph, context.asked, findings);
    suffix::check(&graph, context, findings);
    links::check_versions(&graph, context.asked, findings);
}

/// Every fault of a graph.
pub fn check(graph: &Graph<'_>, findings: &mut Findings) {
    check_asked(graph, &vec![true; graph.declared.len()], false, findings);
}

fn check_asked(graph: &Graph<'_>, asked: &[bool], are_new: bool, findings: &mut Findings) {
    let mut judge = GraphJudge { graph, asked, are_new, findings: Findings::default() };
    links::check(&mut judge);
    channels::check(&mut judge);
    if !judge.knows_every_release() {
        let name = graph.package.newest().map(|newest| match newest.package() {
            "" => newest.dir.display().to_string(),
            name => name.to_owned(),
        });
        judge.findings.not_checked(
            format!("the channels of {}", name.unwrap_or_default()),
            "releases may be missing between the known ones; name the whole package with `--previous`",
        );
    }
    // Templates for several catalogs repeat their channels, and channels their entries.
    let mut seen = HashSet::default();
    judge.findings.list.retain(|finding| seen.insert((finding.bundle.clone(), finding.message.clone())));
    findings.append(judge.findings);
}

struct GraphJudge<'a> {
    graph: &'a Graph<'a>,
    asked: &'a [bool],
    /// Whether those that were asked for are being added.
    are_new: bool,
    findings: Findings,
}

impl GraphJudge<'_> {
    /// Templates list their entries whether or not the bundles are at hand.
    fn knows_every_release(&self) -> bool {
        !self.graph.package.is_partial || self.graph.mode == Mode::Templates
    }

    fn is_asked(&self, entry: &Entry) -> bool {
        match entry.release {
            Some(release) => self.asked[release],
            // An entry without a bundle belongs to the package as a whole.
            None => self.asked.iter().all(|&asked| asked),
        }
    }

    /// The first of `suspects` that was asked for.
    fn blame<'e>(&self, suspects: impl IntoIterator<Item = &'e Entry>) -> Option<&'e Entry> {
        suspects.into_iter().find(|entry| self.is_asked(entry))
    }

    fn add(&mut self, rule: &'static Rule, culprit: &Entry, at: &Location, message: String) -> Draft<'_> {
        let draft = self.findings.add(rule, at, message);
        match culprit.release {
            Some(release) => draft.bundle(self.graph.bundle(release)),
            None => draft,
        }
    }
}
