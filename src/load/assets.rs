//! The files that a package's configuration names.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use super::folder::read_file;
use super::source;
use crate::config::lock::{self, Lock};
use crate::config::{Assets, Config};
use crate::error::{Error, Result};
use crate::olm::File;

/// `unwritten` holds files, by relative path, that are to be read as if they were in `dir`.
pub fn read(dir: &Path, config: &Config, unwritten: &BTreeMap<String, String>) -> Result<Assets> {
    let pending = |relative: &str| {
        unwritten.get(relative).map(|text| source::file(dir.join(relative), text.clone().into_bytes()))
    };
    let root = config.node();
    let mut assets = Assets::default();
    let named = ["csv.base", "csv.description.file", "csv.icon.file", "scorecard"].map(|key| root.at(key));
    for node in named.into_iter().chain(config.entries("patches").map(|patch| patch.get("path"))) {
        let Some(relative) = node.as_str() else { continue };
        let path = dir.join(relative);
        let read = || {
            read_file(&path)
                .map(|bytes| source::file(&path, bytes))
                .map_err(|cause| Error::io("read", &path)(cause).at(node))
        };
        assets.files.insert(relative.to_owned(), pending(relative).map_or_else(read, Ok)?);
    }
    for (relative, node) in config.settings.examples.iter().zip(root.get("examples").items()) {
        match pending(relative) {
            Some(file) => assets.examples.push(file),
            None => assets.examples.extend(source::samples(&dir.join(relative)).map_err(|error| error.at(node))?),
        }
    }
    for entry in std::fs::read_dir(dir.join("templates")).into_iter().flatten().flatten() {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if name.ends_with(".tera") {
            assets.templates.insert(name, source::file(&path, read_file(&path).map_err(Error::io("read", &path))?));
        }
    }
    Ok(assets)
}

/// An empty one if the package has none.
pub fn lock(dir: &Path) -> Result<Lock> {
    optional(&dir.join(lock::FILE_NAME))?.as_ref().map_or_else(|| Ok(Lock::default()), Lock::parse)
}

pub fn optional(path: &Path) -> Result<Option<File>> {
    match read_file(path) {
        Ok(bytes) => Ok(Some(source::file(path, bytes))),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(Error::io("read", path)(error)),
    }
}
