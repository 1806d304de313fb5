//! The files of a bundle, and their names.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::run::Run;
use super::{csv, edit, templates};
use crate::error::{Error, Result};
use crate::finding::fate::Fate;
use crate::k8s::Object;
use crate::olm::File;
use crate::olm::bundle::{EXTRAS_FILE, key};
use crate::yaml;

pub const SCORECARD_GROUP: &str = "scorecard.operatorframework.io";
pub const SCORECARD_FILE: &str = "tests/scorecard/config.yaml";

/// The scorecard's configuration, from the file that the settings name, else from the manifests.
pub fn scorecard(run: &mut Run<'_>) -> Result<Option<Value>> {
    let configured = run.settings.scorecard.as_ref().and_then(|path| run.request.assets.files.get(path));
    let mut found =
        configured.map(|file| csv::object_of(file, "Configuration")).transpose()?.map(|object| object.to_json());
    for item in run.open(SCORECARD_GROUP, "Configuration") {
        if found.is_some() {
            run.settle(item, Fate::Dropped, "the bundle has another scorecard configuration");
        } else {
            run.settle(item, Fate::File, SCORECARD_FILE);
            found = Some(edit::portable(item.object));
        }
    }
    Ok(found)
}

pub fn render(run: &Run<'_>, csv: &Value, scorecard: Option<Value>) -> Result<BTreeMap<String, Vec<u8>>> {
    let (request, settings) = (run.request, run.settings);
    let mut texts =
        BTreeMap::from([(format!("manifests/{}.clusterserviceversion.yaml", request.package), yaml::to_string(csv))]);
    let mut taken = BTreeSet::new();
    let kept = &request.assets.kept;
    for (&index, content) in &run.files {
        let object = run.items[index].object;
        let is_it = |other: Object<'_>| other.is(object.group(), object.kind()) && other.name() == object.name();
        match kept.values().find(|file| file.root().and_then(Object::new).is_some_and(is_it)) {
            Some(file) if file.path == object.location().path => continue,
            Some(file) => return Err(also_generated(file, &object.to_string())),
            None => {}
        }
        texts.insert(format!("manifests/{}.yaml", free_name(object, &mut taken)), yaml::to_string(content));
    }
    for (name, entries) in [("dependencies", &settings.dependencies), ("properties", &settings.properties)] {
        if !entries.is_empty() {
            texts.insert(format!("metadata/{name}.yaml"), yaml::to_string(&json!({name: entries})));
        }
    }
    if !run.extras.is_empty() {
        let objects: String = run.extras.values().map(|object| format!("---\n{}", yaml::to_string(object))).collect();
        texts.insert(
            EXTRAS_FILE.to_owned(),
            format!("# No part of the bundle. `olmkit subscription` prints these, to apply beside it.\n{objects}"),
        );
    }

    let mut more = json!(settings.annotations);
    if let Some(range) = &settings.openshift_versions {
        edit::set(&mut more, &[], key::OPENSHIFT_VERSIONS, range.as_str());
    }
    let channels = settings.release_channels();
    let mut context = json!({
        "package": request.package, "version": request.version.to_string(), "scorecard": scorecard.is_some(),
        "default_channel": settings.default_channel.as_ref().or(channels.first()), "channels": channels, "annotations": more,
    });
    let annotations = templates::ANNOTATIONS.render_yaml(request.assets, &context)?;
    let mut labels = annotations["annotations"].clone();
    json_patch::merge(&mut labels, &json!(settings.image_labels));
    edit::set(&mut context, &[], "annotations", labels);
    texts.insert("bundle.Dockerfile".to_owned(), templates::DOCKERFILE.render_dockerfile(request.assets, &context)?);
    texts.insert("metadata/annotations.yaml".to_owned(), yaml::to_string(&annotations));
    texts.extend(scorecard.map(|scorecard| (SCORECARD_FILE.to_owned(), yaml::to_string(&scorecard))));
    let mut files: BTreeMap<_, _> = texts.into_iter().map(|(path, text)| (path, text.into_bytes())).collect();
    for (path, file) in kept {
        if files.insert(path.clone(), file.bytes().unwrap_or_default().to_vec()).is_some() {
            return Err(also_generated(file, &format!("`{path}`")));
        }
    }
    Ok(files)
}

fn also_generated(kept: &File, what: &str) -> Error {
    Error::new(format!("{what} is kept by hand, and the source gives it too"))
        .at(kept)
        .with_help("take this file out of `source.keep`, or leave the source's out with `exclude`")
}

/// operator-sdk's names, so that a migration diffs cleanly, in the characters that OLM's unpacker keeps.
/// `taken` is in lower case, as some file systems ignore case.
fn free_name(object: Object<'_>, taken: &mut BTreeSet<String>) -> String {
    let name: String = object.name().chars().take(150).collect();
    let kind = object.kind().to_lowercase();
    let parts = match object.as_crd() {
        Some(crd) => vec![crd.api_group(), crd.plural()],
        None => [name.as_str(), object.group(), object.version(), &kind]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect(),
    };
    let is_kept = |(index, c): (usize, char)| c.is_ascii_alphanumeric() || "_-".contains(c) || (c == '.' && index > 0);
    let stem: String =
        parts.join("_").chars().enumerate().take(240).map(|place| if is_kept(place) { place.1 } else { '-' }).collect();
    let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    candidates.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
