//! The upgrade graph.
//!
//! A fault is put down to the release that brings it in, wherever it is written, so that it does not block later
//! releases.

mod channels;
mod links;

use foldhash::HashSet;

use super::{Check, Group, PackageContext};
use crate::finding::rule::Rule;
use crate::finding::{Draft, Findings};
use crate::olm::Bundle;
use crate::olm::graph::{Entry, Graph, Mode};
use crate::yaml::{Location, Node};

pub const GROUPS: &[Group] = &[Group { rules: channels::ALL, check: Check::Package(check_package) }, links::GROUP];

fn check_package(context: &PackageContext<'_>, findings: &mut Findings) {
    let graph = Graph::new(context.package);
    check_asked(&graph, context.asked, findings);
    links::check_versions(&graph, context.asked, findings);
}

/// Every fault of a graph.
pub fn check(graph: &Graph<'_>, findings: &mut Findings) {
    check_asked(graph, &vec![true; graph.declared.len()], findings);
}

fn check_asked(graph: &Graph<'_>, asked: &[bool], findings: &mut Findings) {
    let mut judge = Judge { graph, asked, findings: Findings::default() };
    links::check(&mut judge);
    channels::check(&mut judge);
    if !judge.knows_every_release() {
        judge.findings.not_checked(
            format!("the channels of {}", graph.package.dir.display()),
            "releases may be missing between the known ones; name the whole package with `--previous`",
        );
    }
    // Templates for several catalogs repeat their channels, and channels their entries.
    let mut seen = HashSet::default();
    judge.findings.list.retain(|finding| seen.insert((finding.bundle.clone(), finding.message.clone())));
    findings.append(judge.findings);
}

struct Judge<'a> {
    graph: &'a Graph<'a>,
    asked: &'a [bool],
    findings: Findings,
}

impl Judge<'_> {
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

/// The value of a bundle's property, from `properties.yaml` or the CSV's `olm.properties`, and where it is written.
pub(super) fn property<'a>(bundle: &'a Bundle, name: &str) -> Option<(serde_json::Value, Node<'a>)> {
    let listed =
        bundle.metadata("properties").into_iter().flat_map(Node::items).find(|it| it.get("type").str() == name);
    listed.map(|item| (item.get("value").to_json(), item)).or_else(|| {
        let annotation = bundle.csv()?.annotations().get("olm.properties");
        let text = annotation.as_str().filter(|text| text.contains(name))?;
        let properties: Vec<serde_json::Value> = serde_json::from_str(text).ok()?;
        Some((properties.iter().find(|property| property["type"] == name)?["value"].clone(), annotation))
    })
}
