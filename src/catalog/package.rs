//! The objects of a package around its bundles: the package itself, its channels and its deprecations.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::shape::ICON;
use super::template;
use super::{BUNDLE, CHANNEL, DEPRECATIONS, PACKAGE, field};
use crate::error::{Error, Result};
use crate::olm::graph::{Channel, Entry, Graph};
use crate::olm::range::Range;
use crate::olm::{Bundle, File, Package, version};
use crate::text::quoted_list;
use crate::yaml::Node;

/// What the maintainer says about a package's catalog, beyond its bundles.
#[derive(Clone, Copy, Default)]
pub struct Choices<'a> {
    pub default_channel: Option<&'a str>,
    pub deprecations: &'a [Notice<'a>],
}

/// That a channel, a range of versions, or with neither the whole package is deprecated.
pub struct Notice<'a> {
    pub channel: Option<&'a str>,
    pub version: Option<&'a str>,
    pub message: &'a str,
    /// Where it is written.
    pub node: Node<'a>,
}

/// A package's catalog, but for the `olm.bundle` objects.
pub struct Outline {
    pub objects: Vec<Value>,
    /// The bundles that the channels list, by their index in the package.
    pub releases: BTreeSet<usize>,
}

impl Outline {
    /// The channels are the graph's; if they come from templates, those of `template`.
    pub fn new(graph: &Graph<'_>, template: Option<&File>, choices: Choices<'_>) -> Result<Self> {
        if let Some(unreadable) = graph.unreadable.iter().find(|unreadable| unreadable.is_fault) {
            return Err(Error::new(&unreadable.why).at(&unreadable.at));
        }
        let (package, channels) = (graph.package, channels_in(graph, template));
        let name = package.newest().map_or("", Bundle::package);
        let releases = channels.iter().flat_map(|channel| &channel.entries).filter_map(|entry| entry.release).collect();
        let mut objects: Vec<Value> = channels.iter().map(|&it| channel(name, it)).collect();
        let written = template.into_iter().flat_map(template::objects);
        let copied = written.filter(|&object| ![CHANNEL, BUNDLE].contains(&field(object, "schema").str()));
        objects.extend(copied.map(|object| object.to_json()));
        if objects.iter().all(|object| object["schema"] != PACKAGE) {
            let default = match template.and_then(File::root) {
                Some(root) => template::default_channel(root, package, &channels),
                None => default_channel(package, &channels, choices.default_channel),
            };
            objects.push(header(name, package, default));
        }
        if !choices.deprecations.is_empty() {
            objects.push(deprecations(name, package, &releases, choices.deprecations)?);
        }
        Ok(Self { objects, releases })
    }
}

/// The template that `wanted` names, else the one for the newest catalog. `None` if the package has none.
pub fn choose_template<'a>(graph: &Graph<'a>, wanted: Option<&str>) -> Result<Option<&'a File>> {
    let package = graph.package;
    let used: BTreeSet<&str> = graph.channels.iter().filter_map(|channel| channel.template.as_deref()).collect();
    let newest_catalog = |name: &&str| {
        let mapping = package.ci().into_iter().flat_map(|ci| ci.at("fbc.catalog_mapping").items());
        let catalogs = mapping.filter(|item| item.get("template_name").str() == *name);
        catalogs.flat_map(|item| item.get("catalog_names").strings()).filter_map(version::tolerant).max()
    };
    let chosen = match wanted {
        Some(name) if !used.contains(name) => {
            let help = if used.is_empty() { "it has none".into() } else { format!("it has {}", quoted_list(&used)) };
            return Err(Error::new(format!("{} has no template `{name}`", package.dir.display())).with_help(help));
        }
        Some(name) => Some(name),
        None => used.iter().copied().max_by_key(newest_catalog),
    };
    Ok(package.catalog_templates().find(|file| Some(template::name(file)) == chosen))
}

pub fn channels_in<'g>(graph: &'g Graph<'_>, template: Option<&File>) -> Vec<&'g Channel> {
    graph.channels.iter().filter(|channel| channel.template.as_deref() == template.map(template::name)).collect()
}

fn default_channel<'c>(package: &Package, channels: &[&'c Channel], chosen: Option<&str>) -> Option<&'c Channel> {
    let newest_first = package.bundles.iter().rev();
    let named = newest_first.clone().filter_map(Bundle::default_channel).chain(newest_first.flat_map(Bundle::channels));
    let mut names = chosen.map(str::to_owned).into_iter().chain(named);
    names.find_map(|name| channels.iter().copied().find(|channel| channel.name == name))
}

/// The `olm.package` object. Its description and icon are those of the default channel's newest release.
pub fn header(name: &str, package: &Package, default: Option<&Channel>) -> Value {
    let mut object = json!({"schema": PACKAGE, "name": name, "defaultChannel": default.map_or("", |it| &it.name)});
    let newest = default.and_then(|channel| channel.entries.iter().filter_map(|entry| entry.release).max());
    if let Some(spec) = newest.and_then(|release| package.bundles[release].csv()).map(|csv| csv.spec()) {
        let (description, icon) = (spec.get("description"), spec.get("icon").item(0));
        if !description.is_empty() {
            object["description"] = description.text().into();
        }
        if !icon.get("base64data").is_empty() {
            object["icon"] = ICON.project(icon);
        }
    }
    object
}

pub fn channel(package: &str, channel: &Channel) -> Value {
    let entries: Vec<Value> = channel.entries.iter().map(entry).collect();
    json!({"schema": CHANNEL, "package": package, "name": channel.name, "entries": entries})
}

pub fn entry(entry: &Entry) -> Value {
    let mut object = json!({"name": entry.name});
    for (key, link) in [("replaces", &entry.replaces), ("skipRange", &entry.skip_range)] {
        if let Some(link) = link {
            object[key] = link.text.as_str().into();
        }
    }
    if !entry.skips.is_empty() {
        object["skips"] = entry.skips.iter().map(|link| link.text.as_str()).collect();
    }
    object
}

fn deprecations(name: &str, package: &Package, releases: &BTreeSet<usize>, notices: &[Notice<'_>]) -> Result<Value> {
    let mut entries = Vec::new();
    for &Notice { channel, version, message, node } in notices {
        let references = match (channel, version) {
            (None, None) => vec![json!({"schema": PACKAGE})],
            (Some(channel), None) => vec![json!({"schema": CHANNEL, "name": channel})],
            (None, Some(text)) => {
                let invalid = |why: String| Error::new(format!("`{text}` {why}")).at(node.get("version"));
                let range = Range::parse(text).map_err(|why| invalid(format!("is no version or range: {why}")))?;
                let listed = releases.iter().map(|&release| &package.bundles[release]);
                let matching = listed.filter(|bundle| bundle.version().is_some_and(|it| range.contains(it)));
                let references: Vec<_> = matching.map(|it| json!({"schema": BUNDLE, "name": it.name()})).collect();
                if references.is_empty() {
                    return Err(invalid("matches no release in the catalog".to_owned()));
                }
                references
            }
            (Some(_), Some(_)) => {
                let error = Error::new("a deprecation is of a channel or of versions, not both").at(node);
                return Err(error.with_help("write one entry for each"));
            }
        };
        entries.extend(references.into_iter().map(|it| json!({"reference": it, "message": message})));
    }
    Ok(json!({"schema": DEPRECATIONS, "package": name, "entries": entries}))
}
