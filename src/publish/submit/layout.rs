//! The files that a submission needs beside the bundle, where the package does not bring its own.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::checkout::RELEASE_CONFIG;
use crate::config::Config;
use crate::model::graph::{Channel, Graph};
use crate::model::openshift::{Release, Versions};
use crate::model::{Bundle, File, Package};
use crate::publish::catalog::package::entry;
use crate::publish::catalog::template::{SEMVER, TIERS};
use crate::yaml::{self, Node};

pub fn is_file_based(package: &Package) -> bool {
    package.ci().is_some_and(|ci| ci.at("fbc.enabled").is_true())
}

/// The `ci.yaml` of a new package. The mode is always written, as the hubs' manual and code differ on the default.
pub fn ci(config: &Config, has_edges: bool) -> String {
    let mut ci = json!({"updateGraph": if has_edges { "replaces-mode" } else { "semver-mode" }});
    if !config.settings.publish.reviewers.is_empty() {
        ci["reviewers"] = json!(config.settings.publish.reviewers);
    }
    format!("---\n{}", yaml::to_string(&ci))
}

/// The `release-config.yaml` that adds `release` to each template of a catalog that it targets, if there is one.
pub fn release_config(graph: &Graph<'_>, release: usize) -> Option<String> {
    let bundle = graph.bundle(release);
    let versions = Versions::of(bundle).unwrap_or(Versions::ALL);
    let is_targeted = |catalog| Release::parse(catalog).is_none_or(|catalog| versions.contains(catalog));
    let mapping = graph.package.ci()?.at("fbc.catalog_mapping").items();
    let targeted: Vec<Node<'_>> = mapping.filter(|item| item.get("catalog_names").strings().any(is_targeted)).collect();
    let name = |item: Node<'_>| item.get("template_name").str().to_owned();
    // A template that has channels, but none of the bundle's, is for another line of releases.
    let is_apart = |&item: &Node<'_>| {
        let mut channels = channels_of(graph, name(item)).peekable();
        let is_basic = item.get("type").str() != SEMVER;
        is_basic && channels.peek().is_some() && !channels.any(|channel| bundle.channels().contains(&channel.name))
    };
    let all_are_apart = targeted.iter().all(is_apart);
    let mut items = Vec::new();
    for &item in targeted.iter().filter(|item| all_are_apart || !is_apart(item)) {
        if item.get("type").str() == SEMVER {
            items.push(json!({"template_name": name(item), "channels": tiers(graph, release, &name(item))}));
        } else {
            items.extend(basic_items(graph, release, &name(item)));
        }
    }
    (!items.is_empty()).then(|| format!("---\n{}", yaml::to_string(&json!({"catalog_templates": items}))))
}

fn channels_of<'g>(graph: &'g Graph<'_>, template: String) -> impl Iterator<Item = &'g Channel> {
    graph.channels.iter().filter(move |channel| channel.template.as_ref() == Some(&template))
}

/// The tiers that the bundle's channels are named for, else those of the last release of its kind.
fn tiers(graph: &Graph<'_>, release: usize, template: &str) -> Vec<String> {
    let bundle = graph.bundle(release);
    let is_early = |bundle: &Bundle| bundle.version().is_some_and(|version| !version.pre.is_empty());
    let is_named =
        |tier: &&str| bundle.channels().iter().any(|name| name.to_lowercase().starts_with(&tier.to_lowercase()));
    let named: Vec<String> = TIERS.into_iter().filter(is_named).map(str::to_owned).collect();
    let earlier = graph.package.bundles[..release].iter().rev().filter(|earlier| is_early(earlier) == is_early(bundle));
    let alike = earlier.filter(|earlier| earlier.channels() == bundle.channels());
    let mut items = alike
        .filter_map(|it| it.file(RELEASE_CONFIG).and_then(File::root))
        .flat_map(|it| it.get("catalog_templates").items());
    match items.find(|item| item.get("template_name").str() == template) {
        Some(item) => item.get("channels").strings().map(str::to_owned).collect(),
        None if named.is_empty() => vec![if is_early(bundle) { TIERS[0] } else { TIERS[2] }.to_owned()],
        None => named,
    }
}

/// One item for the channels that share their edges. These are the CSV's; where that leaves the channel's head
/// behind and names nothing else in the channel, the head is replaced.
fn basic_items(graph: &Graph<'_>, release: usize, template: &str) -> Vec<Value> {
    let (bundle, declared) = (graph.bundle(release), &graph.declared[release]);
    let mut by_replaced: BTreeMap<Option<&str>, Vec<String>> = BTreeMap::new();
    for name in bundle.channels() {
        let channel = channels_of(graph, template.to_owned()).find(|channel| channel.name == name);
        let own = declared.replaces.as_ref().map(|link| link.text.as_str());
        let head = channel.filter(|it| own.is_none_or(|own| !it.positions().contains_key(own))).and_then(|channel| {
            let head = &channel.entries[*channel.shape().chain.first()?];
            let is_skipped = declared.skips.iter().any(|link| link.text == head.name);
            (!is_skipped && graph.version_of(head).as_ref() < bundle.version()).then_some(head.name.as_str())
        });
        by_replaced.entry(head.or(own)).or_default().push(name);
    }
    let item = |(replaced, channels): (Option<&str>, Vec<String>)| {
        let default = bundle.default_channel().filter(|default| channels.iter().skip(1).any(|name| name == default));
        let mut item = entry(declared);
        // A null takes the key out.
        let changes = json!({
            "name": null, "template_name": template, "channels": channels, "defaultChannel": default, "replaces": replaced,
        });
        json_patch::merge(&mut item, &changes);
        item
    };
    by_replaced.into_iter().map(item).collect()
}
