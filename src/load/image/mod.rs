//! Bundles and platforms from images, in a registry or in an OCI layout on disk.

mod auth;
pub mod catalog;
mod credentials;
mod layers;
pub mod oci;
mod registry;
mod source;
mod transport;

use std::collections::BTreeSet;
use std::path::Path;

use super::Store;
use crate::error::{Error, Result};
use crate::k8s::image::{ImagePlatform, ImageRef};
use crate::olm::Bundle;
use layers::Filesystem;
use oci::Manifest;

pub use registry::{Permission, Repository};
pub use source::ImageSource;

/// The folders of a bundle that its image holds.
pub const FOLDERS: [&str; 3] = ["manifests", "metadata", "tests"];

/// How far the layers of a bundle's image may expand, in bytes.
const UNPACKED_BYTES: u64 = 256 << 20;

/// Whether `text` names an OCI layout on disk.
pub fn is_layout(text: &str) -> bool {
    source::layout_dir(text).is_some()
}

/// Whether `text` names an image rather than a folder of files: an OCI layout, `docker://REFERENCE`, or a
/// reference that is no existing path. A mistyped path must not reach the network, so a bare reference needs a
/// registry host or a digest.
pub fn looks_like_reference(text: &str) -> bool {
    if text.starts_with(registry::SCHEME) || is_layout(text) {
        return true;
    }
    let is_remote = |host: &str| (host.contains(['.', ':']) || host == "localhost") && !Path::new(host).exists();
    let names_a_registry = |image: ImageRef<'_>| {
        let is_pinned = image.tag.is_some() || image.digest.is_some();
        // `1.0.0/manifests` parses as a host and a path.
        let is_host = |host: &str| is_pinned || host.contains(':') || host.ends_with(char::is_alphabetic);
        image.digest.is_some() || image.host.is_some_and(|host| is_remote(host) && is_host(host))
    };
    !Path::new(text).exists() && ImageRef::parse(text).is_ok_and(names_a_registry)
}

/// The bundle in an image, with every digest verified. Reports call it by `reference`.
pub fn bundle(reference: &str, store: &Store) -> Result<Bundle> {
    let source = ImageSource::open(reference, false)?;
    let manifest = preferred(&source, source.root()?.1)?;
    let filesystem = unpack(&source, &manifest, Filesystem::new(&FOLDERS, UNPACKED_BYTES))?;
    let dir = Path::new(reference);
    let bundle = Bundle::new(dir.into(), filesystem.into_files(dir, store));
    if bundle.file("manifests").is_none() && bundle.file("metadata").is_none() {
        return Err(Error::new(format!("{reference} is not a bundle image: it has no /manifests or /metadata"))
            .with_help(
                "name the bundle's image, not the operator's; `catalog render` takes a catalog's with `--from`",
            ));
    }
    Ok(bundle)
}

fn unpack<'a>(source: &ImageSource, manifest: &Manifest, mut filesystem: Filesystem<'a>) -> Result<Filesystem<'a>> {
    for layer in &manifest.layers {
        let failed = |error| Error::new(format!("cannot unpack the layer {} of {source}: {error}", layer.digest));
        filesystem.apply(&source.blob(layer)?).map_err(failed)?;
    }
    Ok(filesystem)
}

/// Whether the registry has the image. Only its "not found" means no; any other failure is an error.
pub fn exists(reference: &str) -> Result<bool> {
    Repository::open(reference, Permission::Pull, false)?.has_target()
}

/// The digest that `reference` names now. For an image of several platforms it is that of the index.
pub fn resolve_digest(reference: &str) -> Result<String> {
    Ok(ImageSource::registry(reference, false)?.root()?.0.digest)
}

/// The platforms that a container image runs on.
pub fn platforms(reference: &str) -> Result<BTreeSet<ImagePlatform>> {
    let source = ImageSource::registry(reference, false)?;
    let (_, root) = source.root()?;
    let all = match &root.config {
        Some(config) => vec![source.json(config)?],
        None => root.manifests.into_iter().filter_map(|entry| entry.platform).collect(),
    };
    let without_variant = |platform| ImagePlatform { variant: None, ..platform };
    Ok(all.into_iter().filter(ImagePlatform::is_known).map(without_variant).collect())
}

/// One image of an index. A bundle is the same on every platform, so any will do but an attestation.
fn preferred(source: &ImageSource, mut manifest: Manifest) -> Result<Manifest> {
    const NESTING: usize = 4;
    for _ in 0..NESTING {
        if manifest.config.is_some() {
            return Ok(manifest);
        }
        let images =
            manifest.manifests.iter().filter(|entry| entry.platform.as_ref().is_none_or(ImagePlatform::is_known));
        let Some(entry) = images.min_by_key(|entry| entry.platform != Some(ImagePlatform::usual())) else { break };
        manifest = source.manifest(entry)?;
    }
    Err(Error::new(format!("{source} is an index that leads to no image")))
}
