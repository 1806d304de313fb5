//! Where an image is read from. Nothing leaves here without its digest having been checked.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::oci::{self, Descriptor, Manifest};
use super::registry::{Permission, Repository};
use super::transport::read_at_most;
use crate::error::{Error, Result};
use crate::k8s::image::is_digest;

pub enum ImageSource {
    Registry(Box<Repository>),
    Layout(PathBuf),
}

/// The OCI layout that `text` names, as `DIR` or `oci:DIR`.
pub(super) fn layout_dir(text: &str) -> Option<&Path> {
    let dir = Path::new(text.strip_prefix("oci:").unwrap_or(text));
    dir.join(oci::LAYOUT_MARKER).is_file().then_some(dir)
}

impl ImageSource {
    /// A layout if `reference` names one, else a registry.
    pub fn open(reference: &str, plain_http: bool) -> Result<Self> {
        layout_dir(reference).map_or_else(|| Self::registry(reference, plain_http), |dir| Ok(Self::Layout(dir.into())))
    }

    pub(super) fn registry(reference: &str, plain_http: bool) -> Result<Self> {
        Ok(Self::Registry(Box::new(Repository::open(reference, Permission::Pull, plain_http)?)))
    }

    /// The image or index that the reference names.
    pub fn root(&self) -> Result<(Descriptor, Manifest)> {
        match self {
            Self::Registry(repository) => {
                let (bytes, claimed) = repository.manifest(repository.target())?;
                let pinned = Some(repository.target()).filter(|target| is_digest(target));
                let digest = pinned.map(str::to_owned).or(claimed).unwrap_or_else(|| oci::digest(&bytes));
                self.verify(&digest, &bytes)?;
                let manifest = self.parse_manifest(&bytes)?;
                Ok((Descriptor { digest, ..Descriptor::of(&manifest.media_type, &bytes) }, manifest))
            }
            Self::Layout(dir) => {
                let index = self.parse_manifest(&read(&dir.join("index.json"), oci::DOCUMENT_BYTES)?)?;
                let [only] = index.manifests.as_slice() else {
                    return Err(Error::new(format!("{self} holds {} images, not one", index.manifests.len()))
                        .with_help("copy the image that you mean to a layout of its own"));
                };
                Ok((only.clone(), self.manifest(only)?))
            }
        }
    }

    pub fn manifest(&self, entry: &Descriptor) -> Result<Manifest> {
        let bytes = self.fetch(entry, oci::DOCUMENT_BYTES, |repository| Ok(repository.manifest(&entry.digest)?.0))?;
        self.parse_manifest(&bytes)
    }

    pub fn blob(&self, blob: &Descriptor) -> Result<Vec<u8>> {
        self.fetch(blob, oci::LAYER_BYTES, |repository| repository.blob(blob))
    }

    /// An image's configuration.
    pub fn json<T: DeserializeOwned>(&self, blob: &Descriptor) -> Result<T> {
        self.parse(&self.fetch(blob, oci::DOCUMENT_BYTES, |repository| repository.blob(blob))?, "configuration")
    }

    fn fetch(&self, wanted: &Descriptor, limit: u64, pull: impl Fn(&Repository) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        // The digest becomes part of a path or an address.
        if !is_digest(&wanted.digest) {
            return Err(Error::new(format!("{self} refers to `{}`, which is not a digest", wanted.digest)));
        }
        if wanted.size > limit {
            let message = format!("{} of {self} is larger than the limit of {} MiB", wanted.digest, limit >> 20);
            return Err(Error::new(message));
        }
        let bytes = match self {
            Self::Registry(repository) => pull(repository)?,
            Self::Layout(dir) => read(&dir.join(wanted.layout_path()), wanted.size)?,
        };
        self.verify(&wanted.digest, &bytes).map(|()| bytes)
    }

    fn verify(&self, expected: &str, bytes: &[u8]) -> Result<()> {
        let actual = oci::digest_like(expected, bytes);
        if actual == expected {
            return Ok(());
        }
        Err(Error::new(format!("{self} is corrupt: the content stored as {expected} has the digest {actual}"))
            .with_help("build and push the image again"))
    }

    fn parse_manifest(&self, bytes: &[u8]) -> Result<Manifest> {
        let manifest: Manifest = self.parse(bytes, "manifest")?;
        if manifest.schema_version != 2 {
            return Err(Error::new(format!("{self} has a manifest of schema {}, not 2", manifest.schema_version))
                .with_help("push the image again with a current tool"));
        }
        Ok(manifest)
    }

    fn parse<T: DeserializeOwned>(&self, bytes: &[u8], what: &str) -> Result<T> {
        serde_json::from_slice(bytes).map_err(|error| Error::new(format!("{self} has a malformed {what}: {error}")))
    }
}

fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    let open = |metadata: fs::Metadata| {
        if metadata.is_file() { fs::File::open(path) } else { Err(std::io::Error::other("it is not a regular file")) }
    };
    fs::metadata(path).and_then(open).and_then(|file| read_at_most(file, limit)).map_err(Error::io("read", path))
}

impl fmt::Display for ImageSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Registry(repository) => repository.fmt(f),
            Self::Layout(dir) => dir.display().fmt(f),
        }
    }
}
