//! Reproducible images, assembled in memory: the same files always give the same digest.

mod layer;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::atomic;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::k8s::image::{ImagePlatform, is_digest};
use crate::load::image::oci::{self, Descriptor, Manifest};
use crate::load::image::{FOLDERS, ImageSource, Permission, Repository, catalog};
use crate::olm::Bundle;
use crate::olm::bundle::key;
use crate::olm::file::FolderEntry;
use layer::Layer;

/// Every time in an image, since a real one would change the digest.
const CREATED: &str = "1970-01-01T00:00:00Z";

/// Where a catalog image keeps the catalog.
pub const CATALOG_DIR: &str = "configs";

#[derive(Clone)]
struct Blob {
    descriptor: Descriptor,
    bytes: Vec<u8>,
}

impl Blob {
    fn new(media_type: &str, bytes: Vec<u8>) -> Self {
        Self { descriptor: Descriptor::of(media_type, &bytes), bytes }
    }

    fn json(media_type: &str, value: &Value) -> Self {
        Self::new(media_type, value.to_string().into_bytes())
    }
}

/// An image or an index, with all that it refers to.
pub struct Image {
    root: Blob,
    /// The images of an index.
    members: Vec<Blob>,
    /// Layers and configurations, by digest.
    blobs: BTreeMap<String, Blob>,
}

/// What an image is built on.
struct BaseImage {
    config: Value,
    layers: Vec<Blob>,
}

impl Image {
    /// The bundle's folders on `scratch`, with its annotations and the configured `imageLabels` as labels.
    pub fn of_bundle(bundle: &Bundle, config: &Config) -> Result<Self> {
        let annotations = bundle.metadata("annotations").filter(|_| !bundle.package().is_empty());
        let (Some(annotations), Some(_)) = (annotations, bundle.csv()) else {
            let lacks = if bundle.csv().is_none() { "a ClusterServiceVersion" } else { key::PACKAGE };
            return Err(Error::new(format!("{} is not a bundle: it lacks {lacks}", bundle.dir.display()))
                .with_help("name one release's folder; `olmkit validate` says what is wrong with it"));
        };
        let expand = |text: &str| bundle.version().map_or_else(|| text.to_owned(), |it| config.expand(text, it));
        let configured = config.settings.image_labels.iter().map(|(key, text)| (key.as_str(), expand(text).into()));
        let annotated = annotations.entries().map(|(key, value)| (key, value.text()));
        let labels: BTreeMap<_, _> = configured.chain(annotated).collect();
        let layer = Layer::new(bundle_files(bundle)?)?;
        let mut blobs = BTreeMap::new();
        let root = stack(BaseImage::scratch(), &layer, &json!({"Labels": labels}), &mut blobs);
        Ok(Self { root, members: Vec::new(), blobs })
    }

    /// A catalog's files on each platform of `base`, which must hold opm; on `scratch` without one.
    pub fn of_catalog<'a>(
        files: impl Iterator<Item = (&'a str, &'a [u8])>,
        base: Option<&ImageSource>,
    ) -> Result<Self> {
        let files: BTreeMap<_, _> =
            files.map(|(relative, bytes)| (format!("{CATALOG_DIR}/{relative}"), bytes)).collect();
        let dir = format!("/{CATALOG_DIR}");
        let mut settings = json!({"Labels": {catalog::FOLDER_LABEL: dir}});
        if base.is_some() {
            // With `--cache-dir` opm would exit, for want of a cache that only it can make.
            settings["Entrypoint"] = json!(["/bin/opm"]);
            settings["Cmd"] = json!(["serve", dir]);
        }
        let bases = base.map_or_else(|| Ok(vec![BaseImage::scratch()]), BaseImage::all_in)?;
        let mut blobs = BTreeMap::new();
        // One layer serves every platform, as a whiteout of what is not there does no harm.
        let whiteouts = bases.iter().map(|base| base.whiteouts(&files)).collect::<Result<Vec<_>>>()?;
        let layer = Layer::new(whiteouts.into_iter().flatten().map(|path| (path, &[][..])).chain(files).collect())?;
        let members: Vec<Blob> = bases.into_iter().map(|base| stack(base, &layer, &settings, &mut blobs)).collect();
        if let [only] = members.as_slice() {
            return Ok(Self { root: only.clone(), members: Vec::new(), blobs });
        }
        Ok(Self { root: index(members.iter().map(|member| &member.descriptor)), members, blobs })
    }

    pub fn digest(&self) -> &str {
        &self.root.descriptor.digest
    }

    /// Writes an OCI layout, in place of one that is there. `tag` names the image in it.
    pub fn write_layout(&self, dir: &Path, tag: &str) -> Result<()> {
        let name = BTreeMap::from([("org.opencontainers.image.ref.name".to_owned(), tag.to_owned())]);
        let index = index([&Descriptor { annotations: Some(name), ..self.root.descriptor.clone() }]);
        let all = self.blobs.values().chain(&self.members).chain([&self.root]);
        let mut files: Vec<(String, &[u8])> = all.map(|blob| (blob.descriptor.layout_path(), &*blob.bytes)).collect();
        files.push(("index.json".to_owned(), &index.bytes));
        files.push((oci::LAYOUT_MARKER.to_owned(), br#"{"imageLayoutVersion":"1.0.0"}"#));
        let files = files.iter().map(|(path, bytes)| (path.as_str(), *bytes));
        let is_of_a_layout = |entry: std::fs::DirEntry| {
            ["blobs", "index.json", oci::LAYOUT_MARKER].iter().any(|name| entry.file_name() == *name)
        };
        match dir.read_dir().map(|entries| entries.flatten().all(is_of_a_layout)) {
            Ok(true) if dir.join(oci::LAYOUT_MARKER).is_file() => atomic::replace_folder(dir, files),
            Ok(false) => Err(Error::new(format!("{} holds files that are no part of an OCI layout", dir.display()))
                .with_help("give `--out` a new or empty folder")),
            _ => atomic::create_folder(dir, files),
        }
    }

    /// The tag is set last, so a push that stops midway leaves it as it was.
    pub fn push(&self, reference: &str, plain_http: bool) -> Result<()> {
        let repository = Repository::open(reference, Permission::Push, plain_http)?;
        if is_digest(repository.target()) && repository.target() != self.digest() {
            return Err(Error::new(format!("cannot push {reference}: the image's digest is {}", self.digest()))
                .with_help("name a tag instead"));
        }
        let tag = crate::k8s::image::ImageRef::parse(reference).ok().and_then(|image| image.tag);
        for blob in self.blobs.values() {
            repository.put_blob(&blob.descriptor, &blob.bytes)?;
        }
        for member in &self.members {
            repository.put_manifest(&member.descriptor.digest, &member.descriptor, &member.bytes)?;
        }
        repository.put_manifest(tag.unwrap_or(repository.target()), &self.root.descriptor, &self.root.bytes)
    }
}

/// The files of a bundle that are published, by relative path. Hidden files, such as an editor's, are not.
pub fn bundle_files(bundle: &Bundle) -> Result<BTreeMap<String, &[u8]>> {
    let mut files = BTreeMap::new();
    for file in &bundle.files {
        let top = file.relative.split('/').next().unwrap_or_default();
        if !FOLDERS.contains(&top) || file.relative.contains("/.") {
            continue;
        }
        match &file.entry {
            FolderEntry::File(content) => drop(files.insert(file.relative.clone(), content.bytes())),
            FolderEntry::Folder => {}
            FolderEntry::Unreadable(why) => {
                return Err(Error::new(format!("cannot read {}: {why}", file.path.display())));
            }
        }
    }
    Ok(files)
}

impl BaseImage {
    fn scratch() -> Self {
        Self { config: json!(ImagePlatform::usual()), layers: Vec::new() }
    }

    /// The entries that hide the base's own catalog, which would be served beside `files`. Each names one path, as
    /// not every tool that unpacks images knows the entry that empties a folder.
    fn whiteouts(&self, files: &BTreeMap<String, &[u8]>) -> Result<BTreeSet<String>> {
        let old = catalog::paths_in(self.layers.iter().map(|layer| &*layer.bytes), CATALOG_DIR)
            .map_err(|error| Error::new(format!("cannot unpack the base image: {error}")))?;
        let kept: BTreeSet<&Path> = files.keys().flat_map(|path| Path::new(path).ancestors()).collect();
        let whiteout = |path: &String| {
            let topmost = Path::new(path).ancestors().take_while(|above| !kept.contains(above)).last()?;
            let (folder, name) = topmost.to_str()?.rsplit_once('/')?;
            (!files.contains_key(folder)).then(|| format!("{folder}/.wh.{name}"))
        };
        Ok(old.iter().filter_map(whiteout).collect())
    }

    fn all_in(source: &ImageSource) -> Result<Vec<Self>> {
        let (_, root) = source.root()?;
        if root.config.is_some() {
            return Ok(vec![Self::fetch(source, &root)?]);
        }
        let images = root.manifests.iter().filter(|entry| entry.platform.as_ref().is_none_or(ImagePlatform::is_known));
        let bases = images.map(|entry| Self::fetch(source, &source.manifest(entry)?)).collect::<Result<Vec<_>>>()?;
        if bases.is_empty() { Err(Error::new(format!("{source} is an index of no image"))) } else { Ok(bases) }
    }

    fn fetch(source: &ImageSource, manifest: &Manifest) -> Result<Self> {
        let config: Option<Value> = manifest.config.as_ref().map(|config| source.json(config)).transpose()?;
        let config = config.filter(|config| config["rootfs"].is_object());
        let config = config.ok_or_else(|| Error::new(format!("{source} is not a container image")))?;
        let layer = |layer: &Descriptor| {
            let media_type = if layer.media_type == oci::DOCKER_LAYER { oci::LAYER } else { &layer.media_type };
            Ok(Blob::new(media_type, source.blob(layer)?))
        };
        Ok(Self { config, layers: manifest.layers.iter().map(layer).collect::<Result<_>>()? })
    }
}

/// The manifest of `base` with one more layer and with `settings` merged into its own. Adds what it needs to `blobs`.
fn stack(base: BaseImage, layer: &Layer, settings: &Value, blobs: &mut BTreeMap<String, Blob>) -> Blob {
    let BaseImage { mut config, mut layers } = base;
    let extended = |list: &Value, item| list.as_array().into_iter().flatten().cloned().chain([item]).collect::<Value>();
    let step = json!({"created": CREATED, "created_by": "olmkit"});
    let changes = json!({
        "created": CREATED,
        "config": settings,
        "rootfs": {"type": "layers", "diff_ids": extended(&config["rootfs"]["diff_ids"], json!(layer.diff_id))},
        // A history must account for every layer, or be absent.
        "history": (layers.is_empty() || config["history"].is_array()).then(|| extended(&config["history"], step)),
    });
    json_patch::merge(&mut config, &changes);
    let platform = serde_json::from_value(config.clone()).ok();
    let config = Blob::json(oci::CONFIG, &config);
    layers.push(Blob::new(oci::LAYER, layer.compressed.clone()));
    let listed: Vec<&Descriptor> = layers.iter().map(|layer| &layer.descriptor).collect();
    let manifest =
        json!({"schemaVersion": 2, "mediaType": oci::MANIFEST, "config": config.descriptor, "layers": listed});
    blobs.extend(layers.into_iter().chain([config]).map(|blob| (blob.descriptor.digest.clone(), blob)));
    let mut manifest = Blob::json(oci::MANIFEST, &manifest);
    manifest.descriptor.platform = platform;
    manifest
}

fn index<'a>(members: impl IntoIterator<Item = &'a Descriptor>) -> Blob {
    let members: Vec<_> = members.into_iter().collect();
    Blob::json(oci::INDEX, &json!({"schemaVersion": 2, "mediaType": oci::INDEX, "manifests": members}))
}
