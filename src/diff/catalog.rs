//! Two states of a package in a catalog to classified changes: what users can subscribe to, and upgrade from.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use semver::Version;
use serde_json::Value;

use super::{Change, Class};
use crate::catalog::{self, BUNDLE, CHANNEL, PACKAGE, field, name_of};
use crate::olm::graph::{Channel, Entry};
use crate::olm::range::Range;
use crate::text::{count, list};
use crate::yaml::{Location, Node};

/// The most releases that a message names.
const NAMED: usize = 6;

/// What a catalog offers of one package.
pub struct PackageOffer<'a> {
    /// Where several have one name, as in the templates of several catalogs, what any of them offers counts.
    pub channels: Vec<Channel>,
    /// By CSV name.
    pub versions: BTreeMap<String, Version>,
    /// The package's other objects.
    pub objects: Vec<Node<'a>>,
    /// The place of what is gone.
    pub at: Location,
}

/// What users had, and no longer have.
#[derive(Clone, Debug, PartialEq)]
pub enum Loss {
    Package,
    Channel,
    /// The CSV names of the releases that are stranded, oldest first.
    Upgrade(Vec<String>),
}

impl<'a> PackageOffer<'a> {
    /// From the objects of a rendered catalog or a basic template.
    pub fn of(objects: impl IntoIterator<Item = Node<'a>>, at: Location) -> Self {
        let (channels, objects): (Vec<_>, Vec<_>) = objects.into_iter().partition(|&it| schema(it) == CHANNEL);
        let version = |&bundle: &Node<'_>| Some((name_of(bundle).to_owned(), catalog::version_of(bundle)?));
        let versions = objects.iter().filter_map(version).collect();
        Self { channels: channels.into_iter().map(Channel::from_node).collect(), versions, objects, at }
    }

    fn named(&self, name: &str) -> Vec<&Channel> {
        self.channels.iter().filter(|channel| channel.name == name).collect()
    }

    fn is_empty(&self) -> bool {
        self.channels.is_empty() && self.objects.is_empty()
    }
}

fn schema(object: Node<'_>) -> &str {
    field(object, "schema").str()
}

/// The changes to `package`, highest class first, each with the loss that makes it breaking. `retired` are the CSV
/// names of releases whose removal is reported elsewhere.
pub fn compare(
    package: &str,
    old: &PackageOffer<'_>,
    new: &PackageOffer<'_>,
    retired: &BTreeSet<&str>,
) -> Vec<(Change, Option<Loss>)> {
    let mut ledger = CatalogChanges { old, new, retired, changes: Vec::new() };
    if old.is_empty() != new.is_empty() {
        let (what, loss) = if new.is_empty() { ("is gone", Some(Loss::Package)) } else { ("is added", None) };
        ledger.add((PACKAGE, package), &new.at, format!("the package `{package}` {what}"), loss);
        return ledger.changes;
    }
    let names: BTreeSet<&str> = old.channels.iter().chain(&new.channels).map(|it| it.name.as_str()).collect();
    names.into_iter().for_each(|name| ledger.channel(name));
    ledger.objects();
    ledger.changes.sort_by_key(|(change, _)| Reverse(change.class));
    ledger.changes
}

struct CatalogChanges<'a> {
    old: &'a PackageOffer<'a>,
    new: &'a PackageOffer<'a>,
    retired: &'a BTreeSet<&'a str>,
    changes: Vec<(Change, Option<Loss>)>,
}

impl CatalogChanges<'_> {
    fn add(&mut self, subject: (&str, &str), at: &Location, message: String, loss: Option<Loss>) -> &mut Change {
        let class = if loss.is_some() { Class::Breaking } else { Class::Notable };
        &mut self.changes.push_mut((Change::new(class, subject, String::new(), message, at.clone()), loss)).0
    }

    /// A template may list a release that is not at hand, whose name then tells.
    fn version(&self, name: &str) -> Option<Version> {
        let known = self.new.versions.get(name).or_else(|| self.old.versions.get(name)).cloned();
        known.or_else(|| crate::olm::version::tolerant(name.split_once('.')?.1))
    }

    fn label(&self, name: &str) -> String {
        self.version(name).map_or_else(|| format!("`{name}`"), |version| version.to_string())
    }

    fn labels<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> String {
        let mut labels: Vec<String> = names.into_iter().map(|name| self.label(name)).collect();
        if labels.len() > NAMED {
            let earlier = labels.drain(..=labels.len() - NAMED).count();
            labels.push(count(earlier, "earlier release"));
        }
        list(labels)
    }

    fn channel(&mut self, name: &str) {
        let (before, after) = (self.old.named(name), self.new.named(name));
        let Some(&channel) = after.first() else {
            let mut entries = before.iter().flat_map(|channel| &channel.entries);
            let loss = entries.any(|entry| !self.retired.contains(entry.name.as_str())).then_some(Loss::Channel);
            self.add((CHANNEL, name), &self.new.at, format!("the channel `{name}` is gone"), loss);
            return;
        };
        match (&before[..], &after[..]) {
            ([], _) => {
                let releases = self.labels(channel.entries.iter().map(|entry| entry.name.as_str()));
                self.add((CHANNEL, name), &channel.at, format!("the channel `{name}` is added, with {releases}"), None);
            }
            ([old], [new]) => self.entries(old, new),
            _ => {}
        }
        let listed: BTreeSet<&str> = before.iter().flat_map(|it| &it.entries).map(|it| it.name.as_str()).collect();
        let (was_served, is_served) = (self.served(&before, &listed), self.served(&after, &listed));
        let mut stranded: Vec<&str> = was_served.difference(&is_served).copied().collect();
        stranded.retain(|name| !self.retired.contains(name));
        stranded.sort_by_cached_key(|name| self.version(name));
        if !stranded.is_empty() {
            let verb = if stranded.len() == 1 { "has" } else { "have" };
            let message = format!("{} no longer {verb} an upgrade in `{name}`", self.labels(stranded.iter().copied()));
            let at = channel.shape().heads.last().map_or(&channel.at, |&head| &channel.entries[head].at);
            let loss = Loss::Upgrade(stranded.into_iter().map(str::to_owned).collect());
            self.add((CHANNEL, name), at, message, Some(loss));
        }
    }

    /// Those of `releases` that are a head of one of `channels`, or have a successor there that OLM offers.
    fn served<'n>(&self, channels: &[&Channel], releases: &BTreeSet<&'n str>) -> BTreeSet<&'n str> {
        let (mut named, mut ranges) = (BTreeSet::new(), Vec::new());
        for channel in channels {
            let shape = channel.shape();
            named.extend(shape.heads.iter().map(|&head| channel.entries[head].name.as_str()));
            // A channel without one head has a fault of its own, and no chain to follow.
            let offered = if shape.chain.is_empty() { (0..channel.entries.len()).collect() } else { shape.chain };
            for entry in offered.into_iter().map(|index| &channel.entries[index]) {
                named.extend(entry.named().map(|link| link.text.as_str()));
                ranges.extend(entry.skip_range.iter().filter_map(|range| Range::parse(&range.text).ok()));
            }
        }
        let in_range = |name| self.version(name).is_some_and(|it| ranges.iter().any(|range| range.contains(&it)));
        releases.iter().copied().filter(|name| named.contains(name) || in_range(name)).collect()
    }

    fn entries(&mut self, old: &Channel, new: &Channel) {
        let (name, before, after) = (&new.name, old.positions(), new.positions());
        for entry in &new.entries {
            let (release, edges) = (self.label(&entry.name), self.edges(entry));
            let message = match before.get(entry.name.as_str()).map(|&index| self.edges(&old.entries[index])) {
                None => format!("{release} joins `{name}`, and {edges}"),
                Some(former) if former != edges => {
                    format!("in `{name}`, {release} {edges} (before: {former})")
                }
                Some(_) => continue,
            };
            self.add((CHANNEL, name), &entry.at, message, None);
        }
        for entry in old.entries.iter().filter(|entry| !after.contains_key(entry.name.as_str())) {
            self.add((CHANNEL, name), &new.at, format!("{} leaves `{name}`", self.label(&entry.name)), None);
        }
    }

    /// "replaces 1.1.0 and skips 1.0.0". The order of `skips` has no meaning.
    fn edges(&self, entry: &Entry) -> String {
        let skips: BTreeSet<_> =
            entry.skips.iter().map(|link| (self.version(&link.text), link.text.as_str())).collect();
        let edges = [
            entry.replaces.as_ref().map(|link| format!("replaces {}", self.label(&link.text))),
            (!skips.is_empty()).then(|| format!("skips {}", list(skips.iter().map(|(_, name)| self.label(name))))),
            entry.skip_range.as_ref().map(|range| format!("skips `{}`", range.text)),
        ];
        Some(list(edges.into_iter().flatten()))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| "upgrades from nothing".into())
    }

    /// The objects that are no channels. A bundle that comes or goes by name is told with its channels.
    fn objects(&mut self) {
        let (before, after) = (keyed(&self.old.objects), keyed(&self.new.objects));
        for key @ &(kind, name) in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let subject = match kind {
                PACKAGE => "the package".to_owned(),
                _ if name.is_empty() => format!("the `{kind}` object"),
                _ => format!("the `{kind}` object `{name}`"),
            };
            match (before.get(key), after.get(key)) {
                (Some(&old), Some(&new)) => self.fields(*key, &subject, old, new),
                (Some(&only), None) | (None, Some(&only)) if kind == BUNDLE && name_of(only) == name => {}
                (_, Some(new)) => _ = self.add(*key, &new.location(), format!("{subject} is added"), None),
                (_, None) => _ = self.add(*key, &self.new.at, format!("{subject} is removed"), None),
            }
        }
    }

    fn fields(&mut self, object: (&str, &str), subject: &str, old: Node<'_>, new: Node<'_>) {
        let keys: BTreeMap<String, &str> =
            old.entries().chain(new.entries()).map(|(it, _)| (it.to_lowercase(), it)).collect();
        for key in keys.into_values() {
            let (before, after) = (field(old, key), field(new, key));
            if unordered(before) == unordered(after) {
                continue;
            }
            let is_cosmetic = ["description", "icon"].contains(&key);
            let values = before.as_str().zip(after.as_str()).filter(|_| !is_cosmetic);
            let how = values.map(|(old, new)| format!(" from `{old}` to `{new}`")).unwrap_or_default();
            let change = self.add(object, &after.location(), format!("{subject} changes its `{key}`{how}"), None);
            change.path = format!("/{}", key.replace('~', "~0").replace('/', "~1"));
            (change.old, change.new) = values.map_or((Value::Null, Value::Null), |(old, new)| (old.into(), new.into()));
            if is_cosmetic {
                change.class = Class::Cosmetic;
            }
        }
    }
}

/// By schema and name. A template knows a bundle only by its image.
fn keyed<'a>(objects: &[Node<'a>]) -> BTreeMap<(&'a str, &'a str), Node<'a>> {
    let name = |object| Some(name_of(object)).filter(|name| !name.is_empty()).unwrap_or(field(object, "image").str());
    objects.iter().map(|&object| ((schema(object), name(object)), object)).collect()
}

/// The value in a form in which the order of a list does not count, and nor does an empty one.
fn unordered(node: Node<'_>) -> BTreeSet<String> {
    let items = if node.is_seq() || node.is_empty() { node.items().collect() } else { vec![node] };
    items.into_iter().map(|item| item.to_json().to_string()).collect()
}
