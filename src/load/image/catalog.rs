//! The files in a catalog's image.

use std::path::Path;

use serde_json::Value;

use super::layers::Filesystem;
use super::{ImageSource, preferred, unpack};
use crate::error::{Error, Result};
use crate::load::Store;
use crate::olm::File;
use crate::olm::file::FolderEntry;

/// The labels that say where an image keeps its file-based catalog, or its SQLite database. Source: operator-registry
/// in openshift/operator-framework-olm ebb467559, pkg/containertools/dockerfilegenerator.go.
pub const FOLDER_LABEL: &str = "operators.operatorframework.io.index.configs.v1";
const DATABASE_LABEL: &str = "operators.operatorframework.io.index.database.v1";

/// How far the layers may expand, in bytes. They hold opm and its cache too.
const UNPACKED_BYTES: u64 = 2 << 30;

/// All files below the catalog's root, with every digest verified. Reports call the root by `reference`.
pub fn files(reference: &str) -> Result<Vec<File>> {
    let source = ImageSource::open(reference, false)?;
    let manifest = preferred(&source, source.root()?.1)?;
    let config: Value = manifest.config.as_ref().map(|config| source.json(config)).transpose()?.unwrap_or_default();
    let labels = &config["config"]["Labels"];
    let Some(root) = labels[FOLDER_LABEL].as_str().map(|root| root.trim_start_matches("./").trim_matches('/')) else {
        return Err(if labels[DATABASE_LABEL].is_string() {
            Error::new(format!("{reference} holds a SQLite index, not a file-based catalog"))
                .with_help(format!("convert it once with `opm migrate {reference} DIR`, and use that folder"))
        } else {
            Error::new(format!("{reference} is not a catalog image: it has no label {FOLDER_LABEL}"))
                .with_help("name the catalog's image, not a bundle's or the operator's")
        });
    };
    let filesystem = unpack(&source, &manifest, Filesystem::new(&[root], UNPACKED_BYTES))?;
    let files = filesystem.into_files(Path::new(""), &Store::default()).into_iter();
    let below = |file: File| {
        let relative = Path::new(&file.relative).strip_prefix(root).ok()?.to_str()?;
        Some(File::new(Path::new(reference), relative, file.entry))
    };
    Ok(files.filter(|file| !matches!(file.entry, FolderEntry::Folder)).filter_map(below).collect())
}

/// The paths at and below `folder` that these layers leave.
pub fn paths_in<'a>(layers: impl Iterator<Item = &'a [u8]>, folder: &str) -> std::io::Result<Vec<String>> {
    let mut filesystem = Filesystem::new(&[folder], UNPACKED_BYTES);
    for layer in layers {
        filesystem.apply(layer)?;
    }
    Ok(filesystem.into_paths())
}
