//! A package's own files, from which bundles are made.

use std::collections::BTreeMap;

use crate::olm::File;

/// The files that the configuration names, and the package's templates.
#[derive(Debug, Default)]
pub struct Assets {
    /// By the path as the configuration writes it.
    pub files: BTreeMap<String, File>,
    pub examples: Vec<File>,
    /// By file name.
    pub templates: BTreeMap<String, File>,
}
