//! The channels that a package's catalog templates describe.

use std::collections::{BTreeMap, BTreeSet};

use super::channel::{Channel, Entry, field};
use super::{Unreadable, mode};
use crate::olm::{File, Package, version};
use crate::yaml::Node;

const FOLDER: &str = "catalog-templates/";
const TIERS: [&str; 3] = ["candidate", "fast", "stable"];

/// The templates that `ci.yaml` maps to a catalog; if it maps none that exists, every YAML or JSON file.
pub fn used(package: &Package) -> impl Iterator<Item = &File> {
    let mapping = package.ci().into_iter().flat_map(|ci| ci.at("fbc.catalog_mapping").items());
    let mapped: BTreeSet<&str> = mapping.map(|item| item.get("template_name").str()).collect();
    let is_mapped = move |file: &File| mapped.contains(file.relative.trim_start_matches(FOLDER));
    let any_mapped = package.catalog_templates().any(&is_mapped);
    package.catalog_templates().filter(move |file| match any_mapped {
        true => is_mapped(file),
        false => [".yaml", ".yml", ".json"].iter().any(|suffix| file.relative.ends_with(suffix)),
    })
}

pub(super) fn channels(package: &Package, unreadable: &mut Vec<Unreadable>) -> Vec<Channel> {
    let mut all = Vec::new();
    for file in used(package) {
        unreadable.extend(Unreadable::file(file));
        let mut channels = Vec::new();
        for root in file.documents() {
            match field(root, "schema").str() {
                "olm.semver" => channels.extend(semver_by_tags(package, root, unreadable)),
                "olm.template.basic" => channels.extend(field(root, "entries").items().filter_map(written)),
                // The first form of a basic template is a plain stream of catalog objects.
                "olm.package" | "olm.channel" | "olm.bundle" | "olm.deprecations" => channels.extend(written(root)),
                other => unreadable.push(Unreadable {
                    at: field(root, "schema").location(),
                    why: format!("the template's schema is `{other}`, not `olm.template.basic` or `olm.semver`"),
                    is_fault: false,
                }),
            }
        }
        for channel in &mut channels {
            channel.template = Some(file.relative.trim_start_matches(FOLDER).to_owned());
        }
        all.extend(channels);
    }
    all
}

fn written(object: Node<'_>) -> Option<Channel> {
    (field(object, "schema").str() == "olm.channel").then(|| Channel::from_node(object))
}

/// Offline, only its tag tells which release an image holds.
fn semver_by_tags(package: &Package, root: Node<'_>, unreadable: &mut Vec<Unreadable>) -> Vec<Channel> {
    let release_of = |image: &str| {
        let (_, tag) = image.split('@').next()?.rsplit_once(':')?;
        // A tag cannot hold `+`, and tools write `_` for it.
        let version = version::tolerant(&tag.replace('_', "+"))?;
        package.bundles.binary_search_by(|bundle| bundle.version().cmp(&Some(&version))).ok()
    };
    for image in TIERS.iter().flat_map(|tier| images(root, tier)).filter(|image| release_of(image.str()).is_none()) {
        let why = format!("the tag of the image {image} names no release of this package");
        unreadable.push(Unreadable { at: image.location(), why, is_fault: false });
    }
    semver_channels(package, root, &release_of)
}

fn images<'a>(root: Node<'a>, tier: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
    field(field(root, tier), "Bundles").items().map(|bundle| field(bundle, "Image"))
}

/// What opm renders from a semver template, in which no edge crosses a major version. `release_of` tells which
/// release an image holds.
pub fn semver_channels(package: &Package, root: Node<'_>, release_of: &dyn Fn(&str) -> Option<usize>) -> Vec<Channel> {
    let by_major = field(root, "GenerateMajorChannels").is_true();
    let by_minor = field(root, "GenerateMinorChannels").is_true() || !by_major;
    let number =
        |entry: &Entry| package.bundles[entry.release?].version().map(|version| (version.major, version.minor));
    let mut channels: BTreeMap<String, Channel> = BTreeMap::new();
    for tier in TIERS {
        let listed: BTreeMap<usize, Node<'_>> =
            images(root, tier).filter_map(|image| Some((release_of(image.str())?, image))).collect();
        let bare = |(release, image): (usize, Node<'_>)| {
            Entry::bare(package.bundles[release].name().to_owned(), image.location(), release)
        };
        let mut entries: Vec<Entry> = listed.into_iter().map(bare).collect();
        for major in entries.chunk_by_mut(|a, b| number(a).map(|n| n.0) == number(b).map(|n| n.0)) {
            mode::skip_patches(package, major, true);
        }
        for entry in entries {
            let (major, minor) = number(&entry).unwrap_or_default();
            let names =
                [by_major.then(|| format!("{tier}-v{major}")), by_minor.then(|| format!("{tier}-v{major}.{minor}"))];
            for name in names.into_iter().flatten() {
                let at = field(root, tier).location();
                let new = Channel { name: name.clone(), template: None, at, entries: Vec::new() };
                channels.entry(name).or_insert(new).entries.push(entry.clone());
            }
        }
    }
    channels.into_values().collect()
}

/// The entries that a release's `release-config.yaml` will have added to basic templates, where they have edges.
pub(super) fn announced(package: &Package, release: usize, declared: &Entry) -> Vec<Entry> {
    let config = package.bundles[release].file("release-config.yaml").and_then(File::root);
    let items = config.into_iter().flat_map(|root| root.get("catalog_templates").items());
    let entry = |item: Node<'_>| Entry {
        release: Some(release),
        ..Entry::new(declared.name.clone(), item.location(), item, item.get("skipRange"))
    };
    items.map(entry).filter(Entry::has_edges).collect()
}
