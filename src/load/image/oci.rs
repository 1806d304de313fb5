//! The documents of the OCI image format, which Docker's schema 2 shares but for the media types.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256, Sha384, Sha512};

use crate::k8s::image::ImagePlatform;

pub const INDEX: &str = "application/vnd.oci.image.index.v1+json";
pub const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
pub const CONFIG: &str = "application/vnd.oci.image.config.v1+json";
pub const LAYER: &str = "application/vnd.oci.image.layer.v1.tar+gzip";
pub const DOCKER_INDEX: &str = "application/vnd.docker.distribution.manifest.list.v2+json";
pub const DOCKER_MANIFEST: &str = "application/vnd.docker.distribution.manifest.v2+json";
pub const DOCKER_LAYER: &str = "application/vnd.docker.image.rootfs.diff.tar.gzip";

/// The file that marks a folder as an OCI layout.
pub const LAYOUT_MARKER: &str = "oci-layout";

/// The largest manifest, index, configuration or token that is read. Registries stop at the same size.
pub const DOCUMENT_BYTES: u64 = 4 << 20;

/// The largest layer that is fetched.
pub const LAYER_BYTES: u64 = 256 << 20;

/// A pointer to content.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Descriptor {
    pub media_type: String,
    pub digest: String,
    pub size: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platform: Option<ImagePlatform>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotations: Option<BTreeMap<String, String>>,
}

impl Descriptor {
    pub fn of(media_type: &str, bytes: &[u8]) -> Self {
        Self { media_type: media_type.to_owned(), digest: digest(bytes), size: bytes.len() as u64, ..Self::default() }
    }

    /// Where an OCI layout keeps the content. The digest must be well-formed.
    pub fn layout_path(&self) -> String {
        format!("blobs/{}", self.digest.replace(':', "/"))
    }
}

/// An image, which has a `config` and `layers`, or an index, which has `manifests`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Manifest {
    pub schema_version: u32,
    pub media_type: String,
    pub config: Option<Descriptor>,
    pub layers: Vec<Descriptor>,
    pub manifests: Vec<Descriptor>,
}

pub fn digest(bytes: &[u8]) -> String {
    spelt("sha256", &Sha256::digest(bytes))
}

/// The digest of `bytes` by the algorithm that `other` uses.
pub fn digest_like(other: &str, bytes: &[u8]) -> String {
    match other.split_once(':') {
        Some(("sha384", _)) => spelt("sha384", &Sha384::digest(bytes)),
        Some(("sha512", _)) => spelt("sha512", &Sha512::digest(bytes)),
        _ => digest(bytes),
    }
}

fn spelt(algorithm: &str, hash: &[u8]) -> String {
    hash.iter().fold(format!("{algorithm}:"), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}
