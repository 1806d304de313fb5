//! Bundles and platforms from images, in a registry or in an OCI layout on disk.

mod auth;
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
use crate::k8s::image::{ImageRef, Platform};
use crate::olm::Bundle;
use oci::Manifest;

pub use registry::{Access, Repository};
pub use source::Source;

/// The folders of a bundle that its image holds.
pub const FOLDERS: [&str; 3] = ["manifests", "metadata", "tests"];

/// Whether `text` names an image rather than a folder of files: an OCI layout, `docker://REFERENCE`, or a
/// reference that is no existing path. A mistyped path must not reach the network, so a bare reference needs a
/// registry host or a digest.
pub fn looks_like_reference(text: &str) -> bool {
    if text.starts_with(registry::SCHEME) || source::layout_dir(text).is_some() {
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
    let source = Source::open(reference, false)?;
    let manifest = preferred(&source, source.root()?.1)?;
    let mut tree = layers::Tree::default();
    for layer in &manifest.layers {
        tree.apply(&source.blob(layer)?)
            .map_err(|error| Error::new(format!("cannot unpack the layer {} of {reference}: {error}", layer.digest)))?;
    }
    let bundle = tree.into_bundle(Path::new(reference), store);
    if bundle.file("manifests").is_none() && bundle.file("metadata").is_none() {
        return Err(Error::new(format!("{reference} is not a bundle image: it has no /manifests or /metadata"))
            .with_help("name the bundle's image, not the operator's or a catalog's"));
    }
    Ok(bundle)
}

/// The digest that `reference` names now. For an image of several platforms it is that of the index.
pub fn resolve_digest(reference: &str) -> Result<String> {
    Ok(Source::registry(reference, false)?.root()?.0.digest)
}

/// The platforms that a container image runs on.
pub fn platforms(reference: &str) -> Result<BTreeSet<Platform>> {
    let source = Source::registry(reference, false)?;
    let (_, root) = source.root()?;
    let all = match &root.config {
        Some(config) => vec![source.json(config)?],
        None => root.manifests.into_iter().filter_map(|entry| entry.platform).collect(),
    };
    let without_variant = |platform| Platform { variant: None, ..platform };
    Ok(all.into_iter().filter(Platform::is_known).map(without_variant).collect())
}

/// One image of an index. A bundle is the same on every platform, so any will do but an attestation.
fn preferred(source: &Source, mut manifest: Manifest) -> Result<Manifest> {
    const NESTING: usize = 4;
    for _ in 0..NESTING {
        if manifest.config.is_some() {
            return Ok(manifest);
        }
        let images = manifest.manifests.iter().filter(|entry| entry.platform.as_ref().is_none_or(Platform::is_known));
        let Some(entry) = images.min_by_key(|entry| entry.platform != Some(Platform::usual())) else { break };
        manifest = source.manifest(entry)?;
    }
    Err(Error::new(format!("{source} is an index that leads to no image")))
}
