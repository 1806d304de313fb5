//! Where the upstream manifests come from.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::upgrade::Release;

/// Exactly one of `paths`, `url`, `kustomize`, `chart` and `command`. Each may hold `{{ version }}`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Source {
    /// Files or folders, relative to this file.
    pub paths: Vec<String>,
    /// An http or https address.
    pub url: Option<String>,
    /// What the download must hash to.
    pub sha256: Option<Checksum>,
    /// A folder with a kustomization, built by `kustomize` or `kubectl` without plugins.
    pub kustomize: Option<String>,
    /// A Helm chart's folder or archive, rendered by `helm` without plugins.
    pub chart: Option<String>,
    /// Files of values for the chart, in order.
    pub values: Vec<String>,
    /// Single values for the chart, by their path, such as `image.tag`. They outrank `values`.
    pub set: BTreeMap<String, Value>,
    /// The Kubernetes version that the chart is rendered for. The default is Helm's.
    pub kube_version: Option<String>,
    /// A program and its arguments, run in this file's folder with no shell. It prints the manifests.
    pub command: Vec<String>,
    /// The version that `init` was given the manifests of. They stand in for a first release that has none of its own.
    pub initial: Option<Release>,
    /// `paths` is only a copy of what was piped to `init`. Using it is reported, and the drift gate refuses it.
    pub piped: bool,
    /// Files or folders that are maintained by hand, and go into the bundle as they are.
    pub keep: Vec<String>,
}

/// One checksum, or one for each version.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a checksum, or a map from versions to checksums")]
pub enum Checksum {
    Always(String),
    ByVersion(BTreeMap<String, String>),
}
