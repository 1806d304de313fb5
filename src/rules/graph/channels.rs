//! The shape of each channel, and the ways between channels.

use super::GraphJudge;
use super::links::DOWNGRADE;
use crate::finding::rule::{Rule, Severity};
use crate::olm::bundle::key;
use crate::olm::graph::{self, Channel, ChannelShape, Entry, Mode, ReleaseSet};
use crate::rules::upgrade::{describe, some_of};
use crate::text::quoted_list;

rules! {
    #![V0, Upgrade]
    MULTIPLE_HEADS: "graph-multiple-heads", Default, Error,
        "More than one entry of a channel is neither replaced nor skipped.",
        "opm refuses the catalog, and under OLM v0 resolution fails for the whole namespace. A `skipRange` does not \
         count here. For a release that only builds on such a channel it is a warning.",
        "name the old head in `replaces` or `skips` of the new one", Install;
    NO_HEAD: "graph-no-head", Default, Error,
        "Every entry of a channel is replaced or skipped.",
        "opm refuses the catalog, and OLM v0 has nothing to install.",
        "remove the edge that supersedes the newest release", Install;
    CYCLE: "graph-cycle", Default, Error,
        "Following `replaces` leads back to an entry.",
        "opm refuses the catalog, and under OLM v0 resolution fails for the whole namespace.",
        "remove the edge that names a later release", Install;
    STRANDED: "graph-stranded", Default, Error,
        "An entry is neither skipped nor reached by `replaces` from the head; the walk stops at a skipped entry.",
        "opm refuses a file-based catalog with it. In `replaces-mode` the release drops out of the channel, which is a \
         warning, and an error for a new release that would never be in it.",
        "list it in `skips` too, and do not skip a release that is also replaced";
    NO_UPGRADE_PATH: "graph-no-upgrade-path", Default, Warning,
        "A release of a channel has no successor that OLM v0 offers.",
        "OLM v0 offers only the `replaces` chain without skipped entries. Clusters on this release stay there, with no message.",
        "cover it with `skips` or a `skipRange` in the channel's head", Depends;
    CHANNEL_GAP: "graph-channel-gap", Default, Warning,
        "A channel begins after the head of another, and has no successor for that head.",
        "Users who switch channel stay on the old release, with no message.",
        "add an edge from the old head, such as a `skipRange`, unless users are meant to reinstall";
    CHANNEL_REMOVED: "graph-channel-removed", Default, Warning,
        "Published releases name a channel that no catalog template has.",
        "If the channel was ever in the catalog, resolution fails for those who subscribe to it.",
        "keep the channel in the template, and deprecate it with `olm.deprecations`";
}

pub const ALL: &[&Rule] = RULES;

pub(super) fn check(judge: &mut GraphJudge<'_>) {
    let graph = judge.graph;
    let members = if graph.mode == Mode::Replaces { graph::members(graph.package) } else { Default::default() };
    let mut heads = Vec::new();
    for channel in graph.channels.iter().filter(|channel| !channel.entries.is_empty()) {
        let shape = channel.shape();
        check_cycle(judge, channel, &shape);
        match shape.heads[..] {
            [] => check_no_head(judge, channel),
            _ if !judge.knows_every_release() => {}
            [head] if shape.cycle.is_empty() => {
                let head = &channel.entries[head];
                check_reach(judge, channel, &shape, head, members.get(&channel.name).map_or(&[], Vec::as_slice));
                heads.push((channel, head));
            }
            _ if graph.mode.is_file_based() => check_heads(judge, channel, &shape),
            _ => {}
        }
        if matches!(graph.mode, Mode::Semver | Mode::SemverSkipPatch) {
            check_order(judge, channel);
        }
    }
    heads.iter().for_each(|&(channel, _)| check_gap(judge, channel, &heads));
    check_removed(judge);
}

/// The entries whose edges name a release that is not older, then the others, newest first.
fn backward_first<'a>(judge: &GraphJudge<'_>, entries: impl Iterator<Item = &'a Entry>) -> Vec<&'a Entry> {
    let mut entries: Vec<&Entry> = entries.collect();
    let is_backward =
        |entry: &Entry| entry.named().any(|link| judge.graph.find(&link.text) >= entry.release.or(Some(0)));
    entries.sort_by_key(|entry| std::cmp::Reverse((is_backward(entry), entry.release)));
    entries
}

fn check_cycle(judge: &mut GraphJudge<'_>, channel: &Channel, shape: &ChannelShape) {
    let entries = || shape.cycle.iter().map(|&index| &channel.entries[index]);
    if let Some(culprit) = judge.blame(backward_first(judge, entries())) {
        let names = quoted_list(entries().take(6).map(|entry| &entry.name));
        let message = format!("in the channel `{}`, `replaces` goes round in a circle through {names}", channel.name);
        judge.add(&CYCLE, culprit, culprit.replaces.as_ref().map_or(&culprit.at, |link| &link.at), message);
    }
}

fn check_no_head(judge: &mut GraphJudge<'_>, channel: &Channel) {
    if let Some(culprit) = judge.blame(backward_first(judge, channel.entries.iter())) {
        let message = format!("the channel `{}` has no head: every entry is replaced or skipped", channel.name);
        judge.add(&NO_HEAD, culprit, culprit.named().next().map_or(&culprit.at, |link| &link.at), message);
    }
}

fn check_heads(judge: &mut GraphJudge<'_>, channel: &Channel, shape: &ChannelShape) {
    let graph = judge.graph;
    let positions = channel.positions();
    let replaced = |entry: &Entry| Some(&channel.entries[*positions.get(entry.replaces.as_ref()?.text.as_str())?]);
    let mut heads: Vec<&Entry> = shape.heads.iter().map(|&index| &channel.entries[index]).collect();
    heads.sort_by_cached_key(|head| graph.version_of(head));
    let mut reported = false;
    for pair in heads.windows(2) {
        let (stale, head) = (pair[0], pair[1]);
        // The fault came in with the first release of the newer line that passed the stale head by.
        let line = std::iter::successors(Some(head), |entry| replaced(entry)).take(channel.entries.len());
        let start = line.take_while(|entry| graph.version_of(entry) > graph.version_of(stale)).last().unwrap_or(head);
        // Or the stale head is a late release that forks from that line.
        let fork = replaced(start).is_some().then_some(stale);
        if let Some(culprit) = judge.blame([start].into_iter().chain(fork)) {
            report_heads(judge, channel, culprit, [stale, head], Severity::Error);
            reported = true;
        }
    }
    if let [.., stale, head] = heads[..]
        && !reported
        && judge.is_asked(head)
    {
        report_heads(judge, channel, head, [stale, head], Severity::Warning);
    }
}

fn report_heads(
    judge: &mut GraphJudge<'_>,
    channel: &Channel,
    culprit: &Entry,
    heads: [&Entry; 2],
    severity: Severity,
) {
    let [stale, head] = heads;
    let message =
        format!("the channel `{}` has more than one head: `{}` and `{}`", channel.name, stale.name, head.name);
    let other = if std::ptr::eq(culprit, stale) { head } else { stale };
    judge
        .add(&MULTIPLE_HEADS, culprit, culprit.replaces.as_ref().map_or(&culprit.at, |link| &link.at), message)
        .related(&other.at, "no entry of the channel replaces or skips this")
        .severity(severity);
}

/// `members` are the releases that name the channel, where they need not be among its entries.
fn check_reach(judge: &mut GraphJudge<'_>, channel: &Channel, shape: &ChannelShape, head: &Entry, members: &[usize]) {
    let graph = judge.graph;
    let entries = |indexes: &[usize]| indexes.iter().map(|&index| &channel.entries[index]).collect::<Vec<_>>();
    let stranded = entries(&shape.stranded);
    if graph.mode.is_file_based() && !stranded.is_empty() {
        // The walk is cut by whichever entry skips one that is on it.
        let cuts = |entry: &&Entry| {
            let mut chain = shape.chain.iter().filter_map(|&index| channel.entries[index].replaces.as_ref());
            !entry.skips.is_empty() && chain.any(|link| entry.skips.iter().any(|skip| skip.text == link.text))
        };
        if let Some(culprit) = judge.blame(channel.entries.iter().filter(cuts).chain(stranded.iter().copied())) {
            let names = some_of(stranded.iter().map(|entry| format!("`{}`", entry.name)));
            let message =
                format!("the channel `{}` strands {names}: neither skipped nor reached from the head", channel.name);
            judge.add(&STRANDED, culprit, culprit.skips.first().map_or(&culprit.at, |link| &link.at), message);
        }
    }
    let mut stuck = graph.edges.set(channel.entries.iter().filter_map(|entry| entry.release));
    let dropped = graph.edges.set(members.iter().copied().filter(|&release| !stuck.contains(release)));
    stuck.union_with(&dropped);
    entries(&shape.chain).iter().for_each(|entry| stuck.difference_with(&graph.covered_by(entry)));
    head.release.into_iter().for_each(|release| stuck.remove(release));
    let is_lost = |&release: &usize| judge.are_new && judge.asked[release] && !judge.is_asked(head);
    if let Some(late) = dropped.ones().find(is_lost).map(|release| &graph.declared[release]) {
        let message =
            format!("`{}` would never be in the channel `{}`, whose head does not lead to it", late.name, channel.name);
        judge
            .add(&STRANDED, late, &late.at, message)
            .related(&head.at, "the head, which is the highest version")
            .help("release the change above the head's version, or in a channel of its own");
        return;
    }
    let mut report = |rule: &'static Rule, releases: &ReleaseSet, what: &str| {
        let suspects = [head].into_iter().chain(releases.ones().map(|release| &graph.declared[release]));
        if let Some((culprit, newest)) = judge.blame(suspects).zip(releases.maximum()) {
            let message = format!("the channel `{}` {what} {}", channel.name, describe(graph, releases));
            let other = if std::ptr::eq(culprit, head) { &graph.declared[newest] } else { head };
            judge
                .add(rule, culprit, &culprit.at, message)
                .related(&other.at, "no chain of edges joins this to it")
                .severity(Severity::Warning);
        }
    };
    report(&STRANDED, &dropped, "drops what its head does not reach by `replaces` or `skips`:");
    report(&NO_UPGRADE_PATH, &stuck, "offers no upgrade from");
}

/// A catalog that orders releases by version refuses two that differ only in build metadata.
fn check_order(judge: &mut GraphJudge<'_>, channel: &Channel) {
    for pair in channel.entries.windows(2) {
        let versions = judge.graph.version_of(&pair[0]).zip(judge.graph.version_of(&pair[1]));
        if let Some((lower, higher)) = versions.filter(|(lower, higher)| lower.cmp_precedence(higher).is_eq()) {
            let message =
                format!("{higher} is no higher than {lower}, so `{}` cannot order them", judge.graph.mode.name());
            judge
                .add(&DOWNGRADE, &pair[1], &pair[1].at, message)
                .related(&pair[0].at, "the same version, apart from build metadata")
                .help("raise the patch number, or use a pre-release suffix");
        }
    }
}

fn check_gap(judge: &mut GraphJudge<'_>, channel: &Channel, heads: &[(&Channel, &Entry)]) {
    let graph = judge.graph;
    let Some(first) = channel.entries.iter().min_by_key(|entry| entry.release).filter(|it| judge.is_asked(it)) else {
        return;
    };
    let earlier =
        heads.iter().filter(|(other, head)| other.template == channel.template && head.release < first.release);
    let Some(&(old_channel, old_head)) = earlier.max_by_key(|(_, head)| head.release) else { return };
    let Some(release) = old_head.release else { return };
    if !channel.entries.iter().any(|entry| graph.covered_by(entry).contains(release)) {
        let message = format!(
            "the channel `{}` has no successor for `{}`, the head of `{}`",
            channel.name, old_head.name, old_channel.name
        );
        judge
            .add(&CHANNEL_GAP, first, &first.at, message)
            .related(&old_head.at, "clusters that switch channel stay here");
    }
}

fn check_removed(judge: &mut GraphJudge<'_>) {
    let graph = judge.graph;
    // A semver template names its channels itself, whatever the bundles say.
    let named = if graph.mode == Mode::Templates { graph::members(graph.package) } else { return };
    let exists = |name: &str| graph.channels.iter().any(|channel| channel.name == name);
    if !named.keys().any(|name| exists(name)) {
        return;
    }
    for (name, releases) in named.iter().filter(|(name, _)| !exists(name)) {
        // A release that is newer than all that are listed may be about to start the channel.
        let newest_listed = graph.unlisted.zeroes().last();
        let published = releases.iter().copied().rfind(|&release| Some(release) <= newest_listed);
        if let Some(place) = published.and_then(|release| graph.bundle(release).annotation(key::CHANNELS)) {
            judge.findings.add(&CHANNEL_REMOVED, place, format!("no catalog template has the channel `{name}`"));
        }
    }
}
