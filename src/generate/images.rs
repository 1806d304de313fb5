//! Setting images, `relatedImages`, images hidden in settings, and digest pinning.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::edit;
use super::input::InputObject;
use super::request::Request;
use super::run::Run;
use crate::finding::Findings;
use crate::finding::fix::{Fix, Place};
use crate::k8s::image::ImageRef;
use crate::k8s::{Deployment, Object};
use crate::rules::generation::content::{IMAGE_FLOATING, IMAGE_HIDDEN};
use crate::rules::generation::input::IMAGE_UNMATCHED;
use crate::text::{count, quoted_list};
use crate::yaml::{Document, Node};

pub const RELATED: &str = "RELATED_IMAGE_";

/// The value in `images.set` that stands for the operator's own image.
pub const OPERATOR: &str = "operator";

/// `manager` by convention, else the first that is not a proxy.
pub fn main_container(pod: Node<'_>) -> Option<Node<'_>> {
    pod.get("containers").items().min_by_key(|container| {
        let name = container.get("name").str();
        (name != "manager", name.ends_with("-proxy"))
    })
}

/// The image without its tag and digest.
pub fn repository(image: &str) -> String {
    ImageRef::parse(image).map_or(image.to_owned(), |it| ImageRef { tag: None, digest: None, ..it }.to_string())
}

/// The Deployment that runs the operator, by kubebuilder's names. `None` if those leave several images to choose from.
pub fn main_deployment<'a>(deployments: &[Object<'a>]) -> Option<Object<'a>> {
    let container = |object: &Object<'a>| main_container(Deployment(object.node()).pod());
    let rank = |object: &Object<'a>| {
        (
            object.name().ends_with("controller-manager"),
            container(object).is_some_and(|it| it.get("name").str() == "manager"),
        )
    };
    let best = deployments.iter().map(rank).max()?;
    let mut candidates = deployments.iter().filter(|object| rank(object) == best);
    let image = |object: &Object<'a>| container(object).map(|it| repository(it.get("image").str()));
    let first = candidates.next()?;
    candidates.all(|other| image(other) == image(first)).then_some(*first)
}

/// Gives the Deployments the images of `images.operator` and `images.set`.
pub fn set(input: &mut [InputObject], request: &Request<'_>, findings: &mut Findings) {
    let (settings, place) = (&request.config.settings, request.config.node().get("images"));
    if settings.images.operator.is_none() && settings.images.set.is_empty() {
        return;
    }
    let is_shipped = |input: &InputObject| {
        let is_excluded = settings.exclude.iter().any(|it| it.webhook.is_none() && it.target.matches(input.object()));
        !input.is_deleted && input.object().is("apps", "Deployment") && !is_excluded
    };
    let all: Vec<Object<'_>> = input.iter().filter(|input| is_shipped(input)).map(InputObject::object).collect();
    let main = match &settings.csv.main_deployment {
        Some(name) => all.iter().copied().find(|object| object.name() == name),
        None => main_deployment(&all),
    };
    let written = main.and_then(|main| main_container(Deployment(main.node()).pod())).map(|it| it.get("image").str());
    let (old, own) = (written.map(repository), settings.images.operator.clone().or(written.map(str::to_owned)));
    if old.is_none() && settings.images.operator.is_some() && !all.is_empty() {
        let message = format!("any of {} could run the operator's image", quoted_list(all.iter().map(|it| it.name())));
        let help = "name the Deployment in `csv.mainDeployment`, or the container as in `--image CONTAINER=IMAGE`";
        findings.add(&IMAGE_UNMATCHED, place.get("operator"), message).help(help);
    }

    let (mut used, mut containers) = (BTreeSet::new(), BTreeSet::new());
    for input in input.iter_mut().filter(|input| is_shipped(input)) {
        let (object, mut value) = (input.object(), input.object().to_json());
        let mut replace = |holder: &mut Value, key: &str, is_image: bool| {
            let (name, from) = (edit::text(&holder["name"]), repository(edit::text(&holder[key])));
            let mut names = vec![format!("{}/{name}", object.name()), name.to_owned()];
            names.extend(Some(from.clone()).filter(|_| is_image));
            let named = names.iter().find_map(|name| settings.images.set.get_key_value(name));
            used.extend(named.map(|(name, _)| name));
            let operator = settings.images.operator.as_ref().filter(|_| is_image && Some(&from) == old.as_ref());
            let named = named.and_then(|(_, image)| if image == OPERATOR { own.as_ref() } else { Some(image) });
            if let Some(image) = named.or(operator) {
                edit::set(holder, &[], key, image.as_str());
                edit::remove(holder, "", "valueFrom");
            }
        };
        if let Some(pod) = value.pointer_mut("/spec/template/spec") {
            edit::each_container(pod, |container| {
                containers.insert(edit::text(&container["name"]).to_owned());
                replace(container, "image", true);
                for variable in edit::items_mut(container, "env") {
                    let is_image = edit::text(&variable["name"]).contains("IMAGE");
                    replace(variable, "value", is_image);
                }
            });
        }
        input.document = Document::edited(&value, object.node());
    }
    for name in settings.images.set.keys().filter(|name| !used.contains(name)) {
        let message = format!("no container, variable or image is called `{name}`");
        let note = format!("the containers are {}", quoted_list(&containers));
        findings.add(&IMAGE_UNMATCHED, place.get("set").get(name), message).note(note);
    }
}

/// Lists the related images in the CSV and pins them if asked. Returns those that the lock lacks.
pub fn relate(run: &mut Run<'_>, csv: &mut Value) -> BTreeSet<String> {
    let related = gather(run, csv);
    report_hidden(run, &related);
    report_unlisted(run, &related);
    let mut names = BTreeSet::new();
    let (images, unlisted) = (&run.settings.images, only_in_containers(run, csv));
    let is_listed = |image: &str| images.pin || images.list_containers != Some(false) || !unlisted.contains(image);
    let entries = related.iter().filter(|(image, _)| is_listed(image)).map(|(image, name)| {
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

/// The images that containers run and that nothing else lists.
fn only_in_containers<'a>(run: &Run<'a>, csv: &Value) -> BTreeSet<&'a str> {
    let containers = run.deployments().into_iter().flat_map(|item| item.as_deployment().containers());
    let variables = containers.clone().flat_map(|container| container.get("env").items());
    let listed: BTreeSet<&str> = (variables.filter(|variable| variable.get("name").str().starts_with(RELATED)))
        .map(|variable| variable.get("value").str())
        .chain(run.settings.images.related.iter().map(|listed| listed.image.as_str()))
        .chain(edit::items(&csv["spec"]["relatedImages"]).iter().map(|listed| edit::text(&listed["image"])))
        .collect();
    containers.map(|container| container.get("image").str()).filter(|image| !listed.contains(image)).collect()
}

/// Reports each `RELATED_IMAGE_` variable whose value is no plain reference, and so could not be listed.
fn report_unlisted(run: &mut Run<'_>, related: &BTreeMap<String, String>) {
    let containers = run.deployments().into_iter().flat_map(|item| item.as_deployment().containers());
    for variable in containers.flat_map(|container| container.get("env").items()) {
        let (name, value) = (variable.get("name").str(), variable.get("value").str());
        let Some(short) = name.strip_prefix(RELATED).map(|name| name.to_lowercase().replace('_', "-")) else {
            continue;
        };
        let bare = value.split_once("://").map_or(value, |(_, rest)| rest);
        let is_unset = value.is_empty() && !variable.get("valueFrom").is_set();
        if is_unset || related.contains_key(bare) || related.values().any(|name| *name == short) {
            continue;
        }
        let why = if value.is_empty() {
            "is set at run time".to_owned()
        } else {
            format!("is `{value}`, no plain reference")
        };
        let message = format!("`relatedImages` lacks the image of `{name}`, which {why}");
        let draft = run.findings.add(&IMAGE_HIDDEN, variable.get("value"), message);
        if ImageRef::parse(bare).is_ok() {
            let list = Place::file(&run.request.config.path()).at("images.related");
            draft.fix(Fix::choice(format!("list {bare}")).append(list, json!({"name": short, "image": bare})));
        }
    }
}

/// From each image to its name. A hand-written name comes before a derived one.
fn gather(run: &mut Run<'_>, csv: &Value) -> BTreeMap<String, String> {
    let mut related = BTreeMap::new();
    for listed in &run.settings.images.related {
        related.entry(listed.image.clone()).or_insert_with(|| listed.name.clone());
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
