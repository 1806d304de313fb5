//! One entry's `replaces`, `skips` and `skipRange`, and the files that they come from.

use super::GraphJudge;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::olm::graph::{DeclaredEdge, Entry, Graph, Mode};
use crate::olm::properties::Properties;
use crate::olm::range::Range;
use crate::rules::upgrade::describe;
use crate::rules::{Check, Group, repeats};
use crate::text::closest;

rules! {
    #![V0, Upgrade]
    SOURCE_INVALID: "graph-source-invalid", Default, Error,
        "`ci.yaml` or a catalog template does not parse, or names an unknown graph mode.",
        "The catalog cannot be built from it, and its edges are unknown.",
        "correct the file", Both, Install;
    REPLACES_MISSING: "graph-replaces-missing", Default, Warning,
        "A CSV's `replaces` names no release of the package.",
        "The edge leads nowhere. opm allows that for the oldest entry of a channel; the OpenShift pipeline never does.",
        "name the CSV of the previous release", Depends;
    SKIP_RANGE_INVALID: "graph-skip-range-invalid", Default, Error,
        "A `skipRange` is not in OLM's range grammar, or a `skips` item is empty.",
        "opm refuses a file-based catalog with it. In a catalog built from `ci.yaml`'s mode it is a warning: OLM \
         silently ignores the range.",
        "write full versions with spaces between the terms, as in `>=1.0.0 <1.4.0`; `^`, `~`, `*`, `v` and commas are not allowed";
    SKIP_RANGE_EMPTY: "graph-skip-range-empty", Default, Warning,
        "A `skipRange` matches no earlier release.",
        "It makes no edge, so clusters that were meant to jump here do not.",
        "correct the bounds, or remove the range";
    DOWNGRADE: "graph-downgrade", Default, Warning,
        "An edge leads to a version that is not higher.",
        "OLM v0 takes such an edge, so clusters move back. A range without an upper bound also takes in future releases.",
        "let edges come only from lower versions, and end a range below the release's own version";
    VERSION_DUPLICATE: "graph-version-duplicate", Default, Error,
        "Two releases with different CSV names have the same version.",
        "opm refuses a catalog that holds both.",
        "raise `spec.version`", Both, Install;
    DEPRECATED_PROPERTY: "graph-deprecated-property", Default, Error,
        "The newest release, or one that others upgrade to, has the `olm.deprecated` property.",
        "OLM v0 never chooses such a release, so its predecessors stay where they are.",
        "remove the property, and deprecate the release with `olm.deprecations` in the catalog", Install;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

pub(super) fn check(judge: &mut GraphJudge<'_>) {
    let graph = judge.graph;
    for unreadable in &graph.unreadable {
        if unreadable.is_fault {
            judge.findings.add(&SOURCE_INVALID, &unreadable.at, &unreadable.why);
        } else {
            judge.findings.not_checked(format!("the edges of {}", unreadable.at), &unreadable.why);
        }
    }
    // Under templates a CSV's edges mean nothing, until its release has to do without an entry.
    let declared = graph.declared.iter().enumerate();
    let declared = declared.filter(|(release, _)| graph.mode != Mode::Templates || graph.unlisted.contains(*release));
    let listed =
        graph.channels.iter().filter(|channel| channel.template.is_some()).flat_map(|channel| &channel.entries);
    let entries = declared.map(|(_, entry)| (entry, graph.mode == Mode::Csv)).chain(listed.map(|entry| (entry, true)));
    for (entry, is_in_catalog) in entries {
        if judge.is_asked(entry) {
            let severity = if is_in_catalog { Severity::Error } else { Severity::Warning };
            if is_in_catalog || graph.mode.follows_csvs() {
                check_names(judge, entry, severity);
            }
            entry.skip_range.iter().for_each(|range| check_range(judge, entry, range, severity));
        }
    }
    for (release, entry) in graph.declared.iter().enumerate().filter(|(release, _)| judge.asked[*release]) {
        let from = graph.edges.predecessors(release);
        let properties = Properties::of(graph.bundle(release));
        let Some((_, place)) = properties.find("olm.deprecated") else { continue };
        let fate = match from.is_clear() {
            false => format!("takes {} to it", describe(graph, from)),
            true if release + 1 == graph.declared.len() => "installs it".to_owned(),
            true => continue,
        };
        judge.findings.add(
            &DEPRECATED_PROPERTY,
            place,
            format!("`{}` is `olm.deprecated`, so OLM never {fate}", entry.name),
        );
    }
}

/// Not for a catalog, which has `catalog-version-duplicate`.
pub(super) fn check_versions(graph: &Graph<'_>, asked: &[bool], findings: &mut Findings) {
    let name = |release: usize| &graph.declared[release].name;
    let specs = (0..graph.declared.len()).filter_map(|release| Some((release, graph.bundle(release).csv()?.spec())));
    for (first, second) in repeats(specs, |(_, spec)| (spec.get("version").str(), spec.get("release").str())) {
        // Equal versions have no order, so either may be the new one.
        let ((blamed, here), (other, there)) = if asked[second.0] { (second, first) } else { (first, second) };
        if asked[blamed] && name(blamed) != name(other) && !second.1.get("version").is_empty() {
            let version = here.get("version");
            let message = format!("the version {} is already that of `{}`", version.str(), name(other));
            findings.add(&VERSION_DUPLICATE, version, message).related(there.get("version"), "the other");
        }
    }
}

fn check_names(judge: &mut GraphJudge<'_>, entry: &Entry, severity: Severity) {
    let graph = judge.graph;
    for link in entry.skips.iter().filter(|link| link.text.is_empty()) {
        judge
            .add(&SKIP_RANGE_INVALID, entry, &link.at, format!("`{}` skips an empty name", entry.name))
            .severity(severity);
    }
    let Some(release) = entry.release else { return };
    for link in entry.named() {
        if let Some(later) = graph.find(&link.text).filter(|&other| other >= release) {
            let message = format!("`{}` supersedes `{}`, which is not a lower version", entry.name, link.text);
            judge.add(&DOWNGRADE, entry, &link.at, message).related(&graph.declared[later].at, "this release");
        }
    }
    // Before the oldest release there may be history that is not here.
    let is_checkable =
        graph.mode.follows_csvs() && judge.knows_every_release() && (release > 0 || graph.mode == Mode::Replaces);
    if let Some(link) = entry.replaces.as_ref().filter(|link| is_checkable && graph.find(&link.text).is_none()) {
        let message = format!("`{}` replaces `{}`, which is no release of this package", entry.name, link.text);
        let draft = judge.add(&REPLACES_MISSING, entry, &link.at, message);
        if let Some(near) =
            closest(&link.text, graph.declared[..release].iter().rev().take(1).map(|it| it.name.as_str()))
        {
            draft.help(format!("did you mean `{near}`?"));
        }
    }
}

fn check_range(judge: &mut GraphJudge<'_>, entry: &Entry, link: &DeclaredEdge, severity: Severity) {
    let graph = judge.graph;
    let subject = || format!("the skipRange `{}` of `{}`", link.text, entry.name);
    let range = match Range::parse(&link.text) {
        Ok(range) => range,
        Err(why) => {
            judge
                .add(&SKIP_RANGE_INVALID, entry, &link.at, format!("{} is invalid: {why}", subject()))
                .severity(severity);
            return;
        }
    };
    let Some(release) = entry.release else { return };
    let matching = graph.matching(&range);
    if let Some(highest) = matching.maximum().filter(|&highest| highest >= release) {
        let what = if highest == release { "its own version".to_owned() } else { graph.bundle(highest).label() };
        judge.add(&DOWNGRADE, entry, &link.at, format!("{} takes in {what}, which is not lower", subject()));
    } else if matching.is_clear() && release > 0 && !graph.package.is_partial {
        let mut absent = graph.channels.iter().flat_map(|channel| &channel.entries).filter(|it| it.release.is_none());
        if !absent.any(|other| graph.version_of(other).is_some_and(|version| range.contains(&version))) {
            judge.add(&SKIP_RANGE_EMPTY, entry, &link.at, format!("{} matches no release", subject()));
        }
    }
}
