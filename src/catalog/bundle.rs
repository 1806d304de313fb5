//! A bundle's `olm.bundle` object, as `opm render` writes it.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::shape::{CSV_METADATA, GVK, RELATED_IMAGE};
use super::{BUNDLE, METADATA_PROPERTY, OBJECT_PROPERTY, PACKAGE, field};
use crate::error::{Error, Result};
use crate::k8s::Object;
use crate::olm::bundle::key;
use crate::olm::properties::Properties;
use crate::olm::{Bundle, Csv};
use crate::yaml::{Document, Node};

const PROVIDED: &str = "olm.gvk";
const REQUIRED: &str = "olm.gvk.required";

/// What a catalog says about a bundle's content. OLM installs from the image either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BundleFormat {
    /// Every manifest, in base64. Any OLM reads it.
    #[default]
    Object,
    /// What the console shows of the CSV. OpenShift's catalogs demand it from 4.17.
    CsvMetadata,
}

/// A property's type and value.
type TypedValue = (String, Value);

/// With an empty `image` the objects are all there is to install from, so they are kept in either format.
pub fn render(bundle: &Bundle, image: &str, format: BundleFormat) -> Result<Value> {
    let csv = renderable(bundle)?;
    let mut properties = sorted(described(bundle, csv)?);
    if format == BundleFormat::CsvMetadata && !image.is_empty() {
        properties.push(json!({"type": METADATA_PROPERTY, "value": metadata(csv)}));
    } else {
        let encoded = |object| (OBJECT_PROPERTY.to_owned(), json!({"data": BASE64_STANDARD.encode(go_json(object))}));
        properties.extend(sorted(bundle.objects().map(encoded)));
    }
    let mut object = json!({"schema": BUNDLE, "name": csv.name(), "package": bundle.package(), "image": image});
    object["properties"] = properties.into();
    let related = related_images(csv, image);
    if !related.is_empty() {
        object["relatedImages"] = related.into();
    }
    Ok(object)
}

/// opm passes over a manifest that it cannot read, which would leave the catalog without it.
fn renderable(bundle: &Bundle) -> Result<Csv<'_>> {
    let refuse = |why: String| {
        Error::new(format!("cannot render {}: {why}", bundle.dir.display()))
            .with_help("`olmkit validate` says all that is wrong with the bundle")
    };
    let is_read = |name: &str| !name.starts_with('.') && [".yaml", ".yml", ".json"].iter().any(|it| name.ends_with(it));
    for file in bundle.files_in("manifests").chain(bundle.files_in("metadata")).filter(|file| is_read(file.name())) {
        if let Some(error) = file.syntax_error() {
            return Err(error.in_file(&file.path));
        }
        if let crate::olm::file::FolderEntry::Unreadable(why) = &file.entry {
            return Err(refuse(format!("`{}` cannot be read: {why}", file.relative)));
        }
    }
    let csv = bundle.csv().ok_or_else(|| refuse("it has no ClusterServiceVersion".to_owned()))?;
    if bundle.package().is_empty() {
        return Err(refuse(format!("its annotations lack {}", key::PACKAGE)));
    }
    for owned in csv.owned_crds().items() {
        let [name, version, kind] = ["name", "version", "kind"].map(|key| field(owned, key).str());
        let is_it = |crd: crate::k8s::Crd<'_>| {
            name.split_once('.') == Some((crd.plural(), crd.api_group()))
                && crd.api_kind() == kind
                && crd.find_version(version).is_some()
        };
        if !bundle.crds().any(is_it) {
            return Err(refuse(format!("no CRD in it matches the owned `{name}` {version} {kind}")).at(owned));
        }
    }
    Ok(csv)
}

/// By type, then by the text of the value, without repeats.
fn sorted(properties: impl IntoIterator<Item = TypedValue>) -> Vec<Value> {
    let keyed: BTreeMap<_, _> =
        properties.into_iter().map(|(kind, value)| ((kind, value.to_string()), value)).collect();
    keyed.into_iter().map(|((kind, _), value)| json!({"type": kind, "value": value})).collect()
}

/// Every property but the content.
fn described(bundle: &Bundle, csv: Csv<'_>) -> Result<Vec<TypedValue>> {
    let gvk = |group: &str, version: &str, kind: &str| json!({"group": group, "version": version, "kind": kind});
    let mut properties = Vec::new();
    for crd in bundle.crds() {
        properties.extend(crd.versions().map(|it| (PROVIDED, gvk(crd.api_group(), it.name.str(), crd.api_kind()))));
    }
    for required in csv.required_crds().items() {
        let [name, version, kind] = ["name", "version", "kind"].map(|key| field(required, key));
        let Some((_, group)) = name.str().split_once('.') else {
            return Err(Error::new(format!("the required CRD `{}` is not named PLURAL.GROUP", name.text())).at(name));
        };
        properties.push((REQUIRED, gvk(group, version.str(), kind.str())));
    }
    let services = field(csv.spec(), "apiservicedefinitions");
    for (kind, list) in [(PROVIDED, "owned"), (REQUIRED, "required")] {
        properties.extend(field(services, list).items().map(|service| (kind, GVK.project(service))));
    }
    properties.extend(bundle.metadata("dependencies").into_iter().flat_map(Node::items).map(dependency));

    let declared = Properties::of(bundle);
    let mut package = json!({"packageName": bundle.package(), "version": csv.spec().get("version").text()});
    if let Some(release) = Some(csv.spec().get("release").text()).filter(|release| !release.is_empty()) {
        package["release"] = release.into();
    }
    for (kind, value) in
        declared.entries().map(|(property, _)| (field(property, "type").str(), field(property, "value")))
    {
        match kind {
            PACKAGE => {}
            PROVIDED => properties.push((PROVIDED, GVK.project(value))),
            _ => properties.push((kind, value.to_json())),
        }
    }
    properties.push((PACKAGE, package));
    Ok(properties.into_iter().map(|(kind, value)| (kind.to_owned(), value)).collect())
}

fn dependency(entry: Node<'_>) -> (&str, Value) {
    let value = field(entry, "value");
    match field(entry, "type").str() {
        PROVIDED => (REQUIRED, GVK.project(value)),
        PACKAGE => {
            let [name, range] = ["packageName", "version"].map(|key| field(value, key).text());
            ("olm.package.required", json!({"packageName": name, "versionRange": range}))
        }
        other => (other, value.to_json()),
    }
}

fn metadata(csv: Csv<'_>) -> Value {
    let is_kept = |key: &str| !["install", "annotations", "labels"].iter().any(|it| key.eq_ignore_ascii_case(it));
    let kept = csv.spec().entries().filter(|(key, _)| is_kept(key));
    let mut fields: Value = kept.map(|(key, value)| (key, value.to_json())).collect();
    fields["annotations"] = csv.annotations().to_json();
    fields["labels"] = csv.labels().to_json();
    fields["crdDescriptions"] = field(csv.spec(), "customresourcedefinitions").to_json();
    CSV_METADATA.project(Document::from_json(&fields, "").root())
}

/// Compact JSON with the escapes of Go's encoder, so that the base64 is opm's.
fn go_json(object: Object<'_>) -> String {
    let text = object.node().to_string();
    let escape = |text: String, c: char| text.replace(c, &format!("\\u{:04x}", u32::from(c)));
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(text, escape)
}

fn related_images(csv: Csv<'_>, own: &str) -> Vec<Value> {
    let listed = csv.spec().get("relatedImages").items();
    let containers = csv.deployments().flat_map(|deployment| deployment.containers());
    let mut unlisted: BTreeSet<&str> = containers.map(|container| container.get("image").str()).collect();
    unlisted.extend(Some(own).filter(|own| !own.is_empty()));
    for related in listed.clone() {
        unlisted.remove(field(related, "image").str());
    }
    let mut all: Vec<Value> = listed.map(|related| RELATED_IMAGE.project(related)).collect();
    all.extend(unlisted.into_iter().map(|image| json!({"name": "", "image": image})));
    all.sort_by(|a, b| a["image"].as_str().cmp(&b["image"].as_str()));
    all
}
