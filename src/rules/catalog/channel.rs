//! A package's `olm.channel` objects.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use super::{group, repeats};
use crate::catalog::{Members, field, name_of, properties, version_of};
use crate::finding::Findings;
use crate::olm::graph::{Channel, Graph};
use crate::olm::range::Range;
use crate::olm::{Bundle, Package, Store};
use crate::rules::upgrade::some_of;
use crate::rules::{self, Group};
use crate::yaml::Node;

rules! {
    NAME: "catalog-channel-name", Catalog, Error,
        "A channel has no name.",
        "opm refuses the whole catalog.",
        "set `name`";
    DUPLICATE: "catalog-channel-duplicate", Catalog, Error,
        "A package has two channels of one name.",
        "opm does not merge them, and refuses the whole catalog.",
        "put all the entries in one object";
    EMPTY: "catalog-channel-empty", Catalog, Error,
        "A channel has no entries.",
        "It has nothing to install, and opm refuses the whole catalog.",
        "add an entry, or remove the channel";
    ENTRY_DUPLICATE: "catalog-entry-duplicate", Catalog, Error,
        "A channel lists a bundle twice.",
        "opm refuses the whole catalog.",
        "merge the two entries";
    ENTRY_NO_BUNDLE: "catalog-entry-no-bundle", Catalog, Error,
        "A channel's entry names no bundle of the package.",
        "opm refuses the whole catalog.",
        "correct the name, add the bundle, or remove the entry";
    HEAD: "catalog-channel-head", Catalog, Error,
        "A channel does not have exactly one head: an entry that no other replaces or skips.",
        "OLM cannot tell what to install, and opm refuses the whole catalog. A `skipRange` does not count here.",
        "make the newest entry replace or skip the other heads, and let no entry name the newest";
    CYCLE: "catalog-replaces-cycle", Catalog, Error,
        "Following `replaces` from a channel's head leads round in a circle.",
        "opm refuses the whole catalog.",
        "remove the edge that leads to a newer release";
    STRANDED: "catalog-bundle-stranded", Catalog, Error,
        "An entry is neither skipped nor reached by `replaces` from the channel's head.",
        "Clusters on it have no way to the head, and opm refuses the whole catalog. The walk stops before a \
         skipped entry.",
        "skip it too, and never skip what you replace";
    SKIPS_EMPTY: "catalog-skips-empty", Catalog, Error,
        "An entry's `skips` holds an empty name.",
        "opm refuses the whole catalog.",
        "remove the item";
    SKIP_RANGE: "catalog-skip-range", Catalog, Error,
        "An entry's `skipRange` does not parse.",
        "opm refuses the whole catalog.",
        "write it like `>=1.0.0 <1.2.0`, with full versions and no commas, `^` or `~`";
}

pub const GROUP: Group = group(RULES);

const DEPRECATED: &str = "olm.deprecated";

pub fn check(members: &Members<'_>, findings: &mut Findings) {
    let bundles: BTreeMap<&str, Node<'_>> = members.bundles.iter().map(|&bundle| (name_of(bundle), bundle)).collect();
    let channels: Vec<Channel> = members.channels.iter().map(|&object| Channel::from_node(object)).collect();
    for (first, second) in repeats(&channels, |channel| &channel.name) {
        findings
            .add(&DUPLICATE, &second.at, format!("the channel `{}` is defined twice", second.name))
            .related(&first.at, "first here");
    }
    for channel in &channels {
        if channel.name.is_empty() {
            findings.add(&NAME, &channel.at, "this channel has no name");
        }
        check_entries(channel, &bundles, findings);
        check_shape(channel, findings);
    }
    check_graph(channels, &bundles, findings);
}

fn check_entries(channel: &Channel, bundles: &BTreeMap<&str, Node<'_>>, findings: &mut Findings) {
    for (first, second) in repeats(&channel.entries, |entry| &entry.name) {
        findings
            .add(&ENTRY_DUPLICATE, &second.at, format!("the channel `{}` lists `{}` twice", channel.name, second.name))
            .related(&first.at, "first here");
    }
    for entry in &channel.entries {
        if !bundles.contains_key(entry.name.as_str()) {
            let message = format!("the channel `{}` lists `{}`, which is no bundle of it", channel.name, entry.name);
            findings.add(&ENTRY_NO_BUNDLE, &entry.at, message);
        }
        for skip in entry.skips.iter().filter(|skip| skip.text.is_empty()) {
            findings.add(&SKIPS_EMPTY, &skip.at, format!("`{}` skips an empty name", entry.name));
        }
        if let Some(range) = &entry.skip_range
            && let Err(why) = Range::parse(&range.text)
        {
            let message = format!("the skipRange `{}` of `{}` is invalid: {why}", range.text, entry.name);
            findings.add(&SKIP_RANGE, &range.at, message);
        }
    }
}

fn check_shape(channel: &Channel, findings: &mut Findings) {
    let (shape, name) = (channel.shape(), &channel.name);
    let names = |indexes: &[usize]| some_of(indexes.iter().map(|&index| format!("`{}`", channel.entries[index].name)));
    let at = |index: usize| &channel.entries[index].at;
    let (rule, place, fault) = match (&shape.heads[..], &shape.cycle[..], &shape.stranded[..]) {
        _ if channel.entries.is_empty() => (&EMPTY, &channel.at, "has no entries".to_owned()),
        ([], _, _) => (&HEAD, &channel.at, "has no head: every entry is replaced or skipped".to_owned()),
        (heads @ [_, .., last], _, _) => (&HEAD, at(*last), format!("has {} heads: {}", heads.len(), names(heads))),
        // opm's walk ends before a skipped entry, and so never closes a circle that has one.
        (_, cycle @ [.., last], _)
            if cycle.iter().all(|it| shape.chain.contains(it) && !shape.stranded.contains(it)) =>
        {
            (&CYCLE, at(*last), format!("goes round in a circle through {}", names(cycle)))
        }
        (_, _, stranded @ [first, ..]) => (&STRANDED, at(*first), format!("strands {}", names(stranded))),
        _ => return,
    };
    findings.add(rule, place, format!("the channel `{name}` {fault}"));
}

fn check_graph(channels: Vec<Channel>, bundles: &BTreeMap<&str, Node<'_>>, findings: &mut Findings) {
    let store = Store::default();
    let releases = bundles.values().enumerate().filter_map(|(index, &bundle)| stand_in(index, bundle, &store));
    let package = Package::new(Path::new("").into(), releases.collect(), Vec::new());
    // The graph rules take the entries of a channel for written, not derived, only if it is in a template.
    let channels = channels.into_iter().map(|channel| Channel { template: Some(String::new()), ..channel }).collect();
    let mut found = Findings::default();
    rules::graph::check(&Graph::with_channels(&package, channels), &mut found);
    let objects: Vec<Node<'_>> = bundles.values().copied().collect();
    for mut finding in found.list.into_iter().filter(|finding| rules::graph::BEYOND_OPM.contains(&finding.rule)) {
        finding.bundle = None;
        for location in finding.related.iter_mut().map(|(location, _)| location).chain([&mut finding.location]) {
            let index = location.path().strip_prefix(STAND_INS).ok().and_then(|rest| rest.iter().next()?.to_str());
            if let Some(&object) = index.and_then(|index| objects.get(index.parse::<usize>().ok()?)) {
                *location = field(object, "name").location();
            }
        }
        findings.list.push(finding);
    }
}

/// The folder of the bundles that [`stand_in`] makes. No real path holds this character.
const STAND_INS: &str = "\0";

/// As much of a bundle as the graph rules read.
fn stand_in(index: usize, object: Node<'_>, store: &Store) -> Option<Bundle> {
    let mut metadata = json!({"name": name_of(object)});
    if properties(object, DEPRECATED).next().is_some() {
        metadata["annotations"] = json!({"olm.properties": json!([{"type": DEPRECATED}]).to_string()});
    }
    let spec = json!({"version": version_of(object)?.to_string()});
    let csv = json!({"kind": "ClusterServiceVersion", "metadata": metadata, "spec": spec});
    let dir = Path::new(STAND_INS).join(index.to_string());
    Some(store.bundle(&dir, [("manifests/csv.json".to_owned(), csv.to_string().into_bytes())]))
}
