//! opm's basic and semver templates.

use std::collections::BTreeSet;

use serde_json::Value;

use super::bundle::{self, BundleFormat};
use super::package;
use super::shape::CatalogShape::{self, Flag, List, Record, Text};
use super::{BUNDLE, CHANNEL, DEPRECATIONS, PACKAGE, field};
use crate::error::{Error, Result};
use crate::olm::graph::{self, Channel};
use crate::olm::{Bundle, File, Package};
use crate::text::quoted_list;
use crate::yaml::Node;

pub const BASIC: &str = "olm.template.basic";
pub const SEMVER: &str = "olm.semver";

/// The tiers of a semver template, least stable first.
pub const TIERS: [&str; 3] = ["Candidate", "Fast", "Stable"];

const TIER: CatalogShape = Record(&[("Bundles", List(&Record(&[("Image", Text)])))]);
const SEMVER_SHAPE: CatalogShape = Record(&[
    ("Schema", Text),
    ("GenerateMajorChannels", Flag),
    ("GenerateMinorChannels", Flag),
    ("DefaultChannelTypePreference", Text),
    ("Candidate", TIER),
    ("Fast", TIER),
    ("Stable", TIER),
]);

/// Finds the bundle that an image holds.
pub type Resolve<'a> = &'a dyn Fn(&str) -> Result<Bundle>;

/// What `ci.yaml` calls one of a package's templates.
pub fn name(file: &File) -> &str {
    file.relative.trim_start_matches("catalog-templates/")
}

/// The catalog objects of a basic template, in its present form or as a plain stream.
pub fn objects(file: &File) -> impl Iterator<Item = Node<'_>> {
    file.documents().flat_map(|root| match field(root, "schema").str() {
        BASIC => field(root, "entries").items().collect(),
        SEMVER => Vec::new(),
        _ => vec![root],
    })
}

pub fn render(file: &File, resolve: Resolve<'_>, format: BundleFormat) -> Result<Vec<Value>> {
    if let Some(error) = file.syntax_error() {
        return Err(error.in_file(&file.path));
    }
    let root = file.root().map(|root| (root, field(root, "schema").str()));
    match root {
        Some((root, SEMVER)) => semver(root, resolve, format),
        Some((_, BASIC | PACKAGE | CHANNEL | BUNDLE | DEPRECATIONS)) => {
            objects(file).map(|object| basic_entry(object, resolve, format)).collect()
        }
        _ => Err(Error::new("this is not a catalog template")
            .at(root.map_or_else(|| file.into(), |(root, _)| field(root, "schema").location()))
            .with_help(format!("its `schema` must be `{BASIC}` or `{SEMVER}`"))),
    }
}

fn basic_entry(object: Node<'_>, resolve: Resolve<'_>, format: BundleFormat) -> Result<Value> {
    if field(object, "schema").str() != BUNDLE {
        return Ok(object.to_json());
    }
    let derived = ["package", "properties", "relatedImages"].into_iter().find(|key| !field(object, key).is_empty());
    if let Some(key) = derived {
        return Err(Error::new(format!("a template's bundle cannot have `{key}`"))
            .at(field(object, key).key_location())
            .with_help("keep only `schema` and `image`; the rest is read from the bundle"));
    }
    let image = field(object, "image");
    bundle::render(&resolve_at(image, resolve)?, image.str(), format)
}

fn resolve_at(image: Node<'_>, resolve: Resolve<'_>) -> Result<Bundle> {
    if image.str().is_empty() {
        return Err(Error::new("this bundle has no image").at(image));
    }
    resolve(image.str()).map_err(|error| if error.location().is_some() { error } else { error.at(image) })
}

fn semver(root: Node<'_>, resolve: Resolve<'_>, format: BundleFormat) -> Result<Vec<Value>> {
    check_settings(root)?;
    let listed = listed_bundles(root, resolve)?;
    let package =
        Package::new(root.location().path().into(), listed.iter().map(|it| it.1.clone()).collect(), Vec::new());
    let release_of = |image: &str| {
        let (_, bundle) = listed.iter().find(|(known, _)| *known == image)?;
        package.bundles.iter().position(|release| release.dir == bundle.dir)
    };
    let channels = graph::semver_channels(&package, root, &release_of);
    let name = package.newest().map_or("", Bundle::package);
    let default = default_channel(root, &package, &channels.iter().collect::<Vec<_>>());
    let outline =
        channels.iter().map(|it| package::channel(name, it)).chain([package::header(name, &package, default)]);
    outline.map(Ok).chain(listed.iter().map(|(image, it)| bundle::render(it, image, format))).collect()
}

fn check_settings(root: Node<'_>) -> Result<()> {
    if let Some((at, why)) = SEMVER_SHAPE.misfit(root, "").or_else(|| SEMVER_SHAPE.stranger(root)) {
        return Err(Error::new(why).at(at));
    }
    let (preference, kinds) = (field(root, "DefaultChannelTypePreference"), channel_kinds(root));
    if !preference.is_empty() && !kinds.contains(&preference.str()) {
        return Err(Error::new(format!("no channels of the type {preference} are generated"))
            .at(preference)
            .with_help(format!("this template generates {}", quoted_list(kinds))));
    }
    Ok(())
}

/// The types of channel that are generated; the one preferred by default comes first.
fn channel_kinds(root: Node<'_>) -> &'static [&'static str] {
    match ["GenerateMinorChannels", "GenerateMajorChannels"].map(|key| field(root, key).is_true()) {
        [true, true] => &["minor", "major"],
        [false, true] => &["major"],
        _ => &["minor"],
    }
}

/// Each image once, with its bundle.
fn listed_bundles<'a>(root: Node<'a>, resolve: Resolve<'_>) -> Result<Vec<(&'a str, Bundle)>> {
    let mut listed: Vec<(&str, Bundle)> = Vec::new();
    for tier in TIERS {
        let mut in_tier = BTreeSet::new();
        for image in field(field(root, tier), "Bundles").items().map(|item| field(item, "Image")) {
            if !in_tier.insert(image.str()) {
                return Err(Error::new(format!("`{tier}` lists this image twice")).at(image));
            }
            if listed.iter().all(|(known, _)| *known != image.str()) {
                let bundle = resolve_at(image, resolve)?;
                if let Some(why) = listed.iter().find_map(|(_, other)| clash(&bundle, other)) {
                    return Err(Error::new(why).at(image).with_help("take one of the two out of the template"));
                }
                listed.push((image.str(), bundle));
            }
        }
    }
    if listed.is_empty() { Err(Error::new("the template lists no bundle").at(root)) } else { Ok(listed) }
}

fn clash(bundle: &Bundle, other: &Bundle) -> Option<String> {
    if bundle.package() != other.package() {
        return Some(format!("the template mixes the packages `{}` and `{}`", other.package(), bundle.package()));
    }
    let is_tie = bundle.version()?.cmp_precedence(other.version()?).is_eq();
    is_tie.then(|| format!("the versions {} and {} cannot be ordered", other.label(), bundle.label()))
}

/// The newest channel of the most stable tier, of the preferred type.
pub fn default_channel<'c>(root: Node<'_>, package: &Package, channels: &[&'c Channel]) -> Option<&'c Channel> {
    let preferred = field(root, "DefaultChannelTypePreference").as_str().filter(|kind| !kind.is_empty());
    let wants_minor = preferred.unwrap_or(channel_kinds(root)[0]) == "minor";
    let rank = |channel: &&Channel| {
        let tier = TIERS.iter().position(|tier| channel.name.starts_with(&tier.to_lowercase()));
        let newest = channel.entries.last().and_then(|entry| package.bundles[entry.release?].version());
        (tier, channel.name.contains('.') == wants_minor, newest)
    };
    channels.iter().copied().max_by_key(rank)
}
