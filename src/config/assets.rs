//! A package's own files, from which bundles are made.

use std::collections::BTreeMap;

use crate::k8s::Object;
use crate::olm::{Bundle, File};

/// The files that the configuration names, and the package's templates.
#[derive(Debug, Default)]
pub struct Assets {
    /// By the path as the configuration writes it.
    pub files: BTreeMap<String, File>,
    pub examples: Vec<File>,
    /// By file name.
    pub templates: BTreeMap<String, File>,
    /// The Go files of `csv.markers`, with `relative` from the configuration's folder.
    pub go: Vec<File>,
    /// With those, kubebuilder's `PROJECT`.
    pub project: Option<File>,
    /// The files of `source.keep`, by their path in the bundle.
    pub kept: BTreeMap<String, File>,
    /// This same version, as the project's single bundle folder holds it. Its edges stay as they are.
    pub current: Option<Bundle>,
    /// The CSV that the lock says this version replaces, or `""`.
    pub follows: Option<String>,
}

impl Assets {
    /// The kept files that hold a CRD. They join the manifests, since the CSV must own them too.
    pub fn kept_crds(&self) -> Vec<File> {
        let is_crd = |file: &&File| file.root().and_then(Object::new).and_then(Object::as_crd).is_some();
        self.kept.values().filter(is_crd).cloned().collect()
    }
}
