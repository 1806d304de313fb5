//! Where the upstream manifests come from.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// Exactly one of `paths`, `url` and `command`. Each may hold `{{ version }}`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    /// Files or folders, relative to this file.
    pub paths: Vec<String>,
    /// An http or https address.
    pub url: Option<String>,
    /// What the download must hash to.
    pub sha256: Option<Checksum>,
    /// A program and its arguments, run in this file's folder with no shell. It prints the manifests.
    pub command: Vec<String>,
}

/// One checksum, or one for each version.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a checksum, or a map from versions to checksums")]
pub enum Checksum {
    Always(String),
    ByVersion(BTreeMap<String, String>),
}
