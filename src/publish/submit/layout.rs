//! The files that a submission needs beside the bundle, where the package does not bring its own.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::catalog::package::entry;
use crate::catalog::template::{SEMVER, TIERS};
use crate::config::Config;
use crate::olm::Bundle;
use crate::olm::graph::{Channel, Graph};
use crate::olm::openshift::{OpenShiftRelease, Versions};
use crate::yaml::{self, Node};

/// The `ci.yaml` of a new package. The mode is always written, as the hubs' defaults differ.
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
    let is_targeted = |catalog| OpenShiftRelease::parse(catalog).is_none_or(|catalog| versions.contains(catalog));
    let mapping = graph.package.ci()?.at("fbc.catalog_mapping").items();
    let targeted: Vec<Node<'_>> = mapping.filter(|item| item.get("catalog_names").strings().any(is_targeted)).collect();
    let name = |item: Node<'_>| item.get("template_name").str().to_owned();
    // A template that has channels, but none for the bundle, is for another line of releases.
    let is_apart = |&item: &Node<'_>| {
        let (mut channels, own) =
            (channels_of(graph, name(item)).peekable(), basic_channels(graph, release, &name(item)));
        let is_basic = item.get("type").str() != SEMVER;
        is_basic && channels.peek().is_some() && !channels.any(|channel| own.contains(&channel.name))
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

fn is_early(bundle: &Bundle) -> bool {
    bundle.version().is_some_and(|version| !version.pre.is_empty())
}

/// The channels in which a template has the last release of the same kind: one that names the same channels, and is
/// a pre-release only if this is. Templates often name their channels otherwise than the bundles do.
fn precedent<'g>(graph: &'g Graph<'_>, release: usize, template: &str) -> Vec<&'g str> {
    let kind = |release: usize| (graph.bundle(release).channels(), is_early(graph.bundle(release)));
    let listing = |earlier: usize| -> Vec<&str> {
        let has_it = |channel: &&Channel| channel.entries.iter().any(|entry| entry.release == Some(earlier));
        channels_of(graph, template.to_owned()).filter(has_it).map(|channel| channel.name.as_str()).collect()
    };
    let alike = (0..release).rev().filter(|&earlier| kind(earlier) == kind(release));
    alike.map(listing).find(|names| !names.is_empty()).unwrap_or_default()
}

/// Those of the precedent, else those that the bundle's channels are named for.
fn tiers(graph: &Graph<'_>, release: usize, template: &str) -> Vec<&'static str> {
    let bundle = graph.bundle(release);
    let named_by = |channels: &[&str]| -> Vec<&str> {
        let is_named = |tier: &&str| channels.iter().any(|name| name.to_lowercase().starts_with(&tier.to_lowercase()));
        TIERS.into_iter().filter(is_named).collect()
    };
    let own = bundle.channels();
    let candidates = [precedent(graph, release, template), own.iter().map(String::as_str).collect()];
    let usual = || vec![if is_early(bundle) { TIERS[0] } else { TIERS[2] }];
    candidates.iter().map(|channels| named_by(channels)).find(|tiers| !tiers.is_empty()).unwrap_or_else(usual)
}

/// The bundle's own, unless the template has none of them and there is a precedent.
fn basic_channels(graph: &Graph<'_>, release: usize, template: &str) -> Vec<String> {
    let (own, before) = (graph.bundle(release).channels(), precedent(graph, release, template));
    let is_known = channels_of(graph, template.to_owned()).any(|channel| own.contains(&channel.name));
    if is_known || before.is_empty() { own } else { before.into_iter().map(str::to_owned).collect() }
}

/// One item for the channels that share their edges. These are the CSV's; where that leaves the channel's head
/// behind and names nothing else in the channel, the head is replaced.
fn basic_items(graph: &Graph<'_>, release: usize, template: &str) -> Vec<Value> {
    let (bundle, declared) = (graph.bundle(release), &graph.declared[release]);
    let mut by_replaced: BTreeMap<Option<&str>, Vec<String>> = BTreeMap::new();
    for name in basic_channels(graph, release, template) {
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
