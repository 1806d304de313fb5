//! `relatedImages`, images hidden in settings, and digest pinning.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::edit;
use super::run::Run;
use crate::config::variables;
use crate::k8s::image::ImageRef;
use crate::rules::generation::content::{IMAGE_FLOATING, IMAGE_HIDDEN};
use crate::text::count;
use crate::yaml::Node;

const RELATED: &str = "RELATED_IMAGE_";

/// Lists the related images in the CSV and pins them if asked. Returns those that the lock lacks.
pub fn relate(run: &mut Run<'_>, csv: &mut Value) -> BTreeSet<String> {
    let related = gather(run, csv);
    report_hidden(run, &related);
    let mut names = BTreeSet::new();
    let entries = related.iter().map(|(image, name)| {
        let mut candidates = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
        json!({"image": image, "name": candidates.find(|name| names.insert(name.clone()))})
    });
    edit::set_list(csv, &["spec"], "relatedImages", entries.collect());
    if !run.settings.images.pin {
        return BTreeSet::new();
    }
    let (mut pinned, mut unpinned) = (BTreeMap::new(), BTreeSet::new());
    for text in related.keys() {
        let Some(image) = ImageRef::parse(text).ok().filter(|image| image.digest.is_none()) else { continue };
        match run.request.lock.images.get(text) {
            Some(digest) => {
                drop(pinned.insert(text.as_str(), ImageRef { tag: None, digest: Some(digest), ..image }.to_string()))
            }
            None => drop(unpinned.insert(text.clone())),
        }
    }
    pin(csv, "", &pinned);
    run.files.values_mut().filter(|file| file["kind"] == "ConfigMap").for_each(|file| pin(file, "", &pinned));
    unpinned
}

/// From each image to its name. A hand-written name comes before a derived one.
fn gather(run: &mut Run<'_>, csv: &Value) -> BTreeMap<String, String> {
    let mut related = BTreeMap::new();
    for listed in &run.settings.images.related {
        related
            .entry(variables::expand(&listed.image, run.request.package, run.request.version))
            .or_insert_with(|| listed.name.clone());
    }
    for listed in edit::items(&csv["spec"]["relatedImages"]) {
        related
            .entry(edit::text(&listed["image"]).to_owned())
            .or_insert_with(|| edit::text(&listed["name"]).to_owned());
    }
    let (deployments, mut reported) = (run.deployments(), BTreeSet::new());
    for item in &deployments {
        let containers = item.as_deployment().containers();
        for container in containers.clone() {
            let name = match (deployments.len(), containers.clone().count()) {
                (1, _) => container.get("name").str().to_owned(),
                (_, 1) => item.name().to_owned(),
                _ => format!("{}-{}", item.name(), container.get("name").str()),
            };
            let variables = container.get("env").items().filter_map(|variable| {
                Some((
                    variable.get("value"),
                    variable.get("name").str().strip_prefix(RELATED)?.to_lowercase().replace('_', "-"),
                ))
            });
            for (image, name) in std::iter::once((container.get("image"), name)).chain(variables) {
                let Ok(parsed) = ImageRef::parse(image.str()) else { continue };
                related.entry(image.str().to_owned()).or_insert(name);
                let floats = parsed.digest.is_none() && parsed.tag.is_none_or(|tag| tag == "latest");
                if floats && !run.settings.images.pin && reported.insert(image.str()) {
                    run.findings.add(&IMAGE_FLOATING, image, format!("the image `{}` has no fixed tag", image.str()));
                }
            }
        }
    }
    related.remove("");
    related
}

fn is_reference_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-/:@".contains(c)
}

fn report_hidden(run: &mut Run<'_>, related: &BTreeMap<String, String>) {
    let mut settings: Vec<(&str, Node<'_>)> = Vec::new();
    for container in run.deployments().into_iter().flat_map(|item| item.as_deployment().containers()) {
        let mut previous = "";
        for arg in container.get("command").items().chain(container.get("args").items()) {
            settings.push((arg.str().split_once('=').map_or(previous, |(flag, _)| flag), arg));
            previous = if arg.str().contains('=') { "" } else { arg.str() };
        }
        settings
            .extend(container.get("env").items().map(|variable| (variable.get("name").str(), variable.get("value"))));
    }
    settings.extend(run.kept("", "ConfigMap").into_iter().flat_map(|item| item.get("data").entries()));

    let mut hidden: BTreeMap<&str, (&str, Node<'_>)> = BTreeMap::new();
    for (name, value) in settings {
        let says_image = name.to_lowercase().contains("image");
        for word in value
            .str()
            .split(|c| !is_reference_char(c))
            .filter(|word| word.contains(':') && !related.contains_key(*word))
        {
            // Without a registry, `name:1234` is as likely an address.
            if ImageRef::parse(word).is_ok_and(|image| {
                (image.tag.is_some() || image.digest.is_some()) && (says_image || image.host.is_some())
            }) {
                hidden.entry(word).or_insert((name, value));
            }
        }
    }
    if let Some(at) = hidden.values().map(|(_, value)| value.location()).min() {
        let named: Vec<String> = hidden.iter().map(|(image, (name, _))| format!("{image} (`{name}`)")).collect();
        let message =
            format!("settings name {} that `relatedImages` lacks: {}", count(hidden.len(), "image"), named.join(", "));
        run.findings.add(&IMAGE_HIDDEN, at, message);
    }
}

/// Replaces whole references wherever they occur in `value`, which is found under `key`.
fn pin(value: &mut Value, key: &str, pinned: &BTreeMap<&str, String>) {
    match value {
        Value::Object(map) => map.iter_mut().for_each(|(key, child)| pin(child, key, pinned)),
        Value::Array(items) => items.iter_mut().for_each(|child| pin(child, key, pinned)),
        Value::String(text) => {
            let replace = |piece: &str| {
                let word = piece.trim_end_matches(|c| !is_reference_char(c));
                // A bare name such as `busybox` is a reference only where an image is expected.
                let new =
                    pinned.get(word).filter(|_| word.contains([':', '/']) || matches!(key, "image" | "containerImage"));
                new.map_or_else(|| piece.to_owned(), |new| format!("{new}{}", &piece[word.len()..]))
            };
            *text = text.split_inclusive(|c| !is_reference_char(c)).map(replace).collect();
        }
        _ => {}
    }
}
