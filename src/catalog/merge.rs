//! Adding releases to an existing catalog.

use std::collections::BTreeMap;

use semver::Version;
use serde_json::{Value, json};

use super::stream::Stream;
use super::{CHANNEL, Members, name_of, package_of, version_of};
use super::{Identity, Syntax, package};
use crate::error::Result;
use crate::olm::graph::{Channel, Entry, Graph, Mode};
use crate::olm::{File, Store};
use crate::yaml::{self, Document};

/// The channels of a catalog's package, as releases are added to them.
pub struct Channels {
    objects: BTreeMap<String, Value>,
    versions: BTreeMap<String, Option<Version>>,
}

impl Channels {
    pub fn new(members: &Members<'_>) -> Self {
        Self {
            objects: members.channels.iter().map(|&it| (name_of(it).to_owned(), it.to_json())).collect(),
            versions: members.bundles.iter().map(|&it| (name_of(it).to_owned(), version_of(it))).collect(),
        }
    }

    pub fn into_objects(self) -> impl Iterator<Item = Value> {
        self.objects.into_values()
    }

    /// Whether any channel has an entry of this name.
    pub fn lists(&self, name: &str) -> bool {
        self.objects.values().any(|channel| has_entry(channel, name))
    }

    /// Gives `release` an entry in each of its channels that has none. `known` are the package's own.
    pub fn add(&mut self, graph: &Graph<'_>, known: &[&Channel], release: usize) {
        let bundle = graph.bundle(release);
        let is_it = |entry: &&Entry| entry.release == Some(release);
        let mut places: Vec<(String, &Entry)> =
            known.iter().filter_map(|it| Some((it.name.clone(), it.entries.iter().find(is_it)?))).collect();
        if places.is_empty() {
            places = bundle.channels().into_iter().map(|name| (name, &graph.declared[release])).collect();
        }
        let is_derived = !graph.mode.follows_csvs() && graph.mode != Mode::Templates;
        places.retain(|(name, entry)| !self.objects.get(name).is_some_and(|it| has_entry(it, &entry.name)));
        for (name, entry) in places {
            let mut added = package::entry(entry);
            // Where the CSV leaves the edge open, the catalog knows better than the folders what came before.
            if is_derived || entry.named().next().is_none() {
                self.follow_on(&name, bundle.version(), &mut added);
            }
            let empty = || json!({"schema": CHANNEL, "package": bundle.package(), "name": name});
            let channel = self.objects.entry(name.clone()).or_insert_with(empty);
            let mut entries = channel["entries"].as_array().cloned().unwrap_or_default();
            // In version order, a late patch goes between its neighbours.
            for later in entries.iter_mut().filter(|it| is_derived && it["replaces"] == added["replaces"]) {
                if self.versions.get(later["name"].as_str().unwrap_or_default()).and_then(Option::as_ref)
                    > bundle.version()
                {
                    later["replaces"] = entry.name.as_str().into();
                }
            }
            entries.push(added);
            channel["entries"] = entries.into();
        }
        self.versions.insert(bundle.name().to_owned(), bundle.version().cloned());
    }

    /// Makes `entry` replace the newest lower version that the channel offers, unless it skips that.
    fn follow_on(&self, channel: &str, version: Option<&Version>, entry: &mut Value) {
        let Some(object) = self.objects.get(channel) else { return };
        let channel = Channel::from_node(Document::from_json(object, "").root());
        let chain = channel.shape().chain.into_iter().map(|index| channel.entries[index].name.as_str());
        let mut lower = chain.filter(|&name| self.versions.get(name).and_then(Option::as_ref) < version);
        let is_skipped = |name: &&str| entry["skips"].as_array().is_some_and(|skips| skips.iter().any(|it| it == name));
        if let Some(name) = lower.find(|name| !is_skipped(name)) {
            entry["replaces"] = name.into();
        }
    }
}

fn has_entry(channel: &Value, name: &str) -> bool {
    channel["entries"].as_array().is_some_and(|entries| entries.iter().any(|entry| entry["name"] == name))
}

/// The files that change when `objects`, all of one package, replace or join those of `files`. A package that is new
/// to the catalog goes to `new_file`, which is empty unless it is one of `files`.
pub fn apply(files: &[File], objects: &[Value], new_file: &File, syntax: Syntax) -> Result<Vec<File>> {
    let Some(package) = objects.first().map(|object| Identity::of(object).package) else { return Ok(Vec::new()) };
    let mut holders: Vec<&File> =
        files.iter().filter(|it| it.documents().any(|it| package_of(it) == package)).collect();
    if holders.is_empty() {
        holders.push(files.iter().find(|file| file.relative == new_file.relative).unwrap_or(new_file));
    }
    let mut streams = Vec::new();
    for file in holders {
        let text = yaml::decode(file.bytes().unwrap_or_default()).map_err(|error| error.in_file(&file.path))?;
        streams.push((file, Stream::new(&text, syntax), text));
    }
    for object in objects {
        if !streams.iter_mut().any(|(_, stream, _)| stream.replace(object)) {
            streams[0].1.insert(object);
        }
    }
    let changed = |(file, stream, old): (&File, Stream, _)| {
        let text = Some(stream.text()).filter(|new| *new != old)?;
        Some(File { entry: Store::default().entry(text.into_bytes()), ..file.clone() })
    };
    Ok(streams.into_iter().filter_map(changed).collect())
}
