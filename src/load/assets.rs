//! A package's configuration, and the files that it names.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use super::discover::{self, Found};
use super::folder::read_file;
use super::{Store, folder, source};
use crate::config::lock::{self, Lock};
use crate::config::{self, Assets, Config};
use crate::error::{Error, Result};
use crate::olm::File;

/// The file that `--config` names, else the one in `dir`, if there is one.
pub fn config(dir: &Path, named: Option<&Path>) -> Result<Option<Config>> {
    let Some(named) = named else {
        return optional(&dir.join(config::FILE_NAME))?.as_ref().map(Config::parse).transpose();
    };
    let path = if named.is_dir() { named.join(config::FILE_NAME) } else { named.to_owned() };
    let unreadable = |cause| Error::io("read", &path)(cause).with_help("give `--config` the path of an olmkit.yaml");
    Config::parse(&source::file(&path, read_file(&path).map_err(unreadable)?)).map(Some)
}

/// The configuration that governs these bundles: the one that `--config` names, the one in their package's folder, or
/// the one from which a project's single bundle is generated. The default if there is none.
pub fn config_of(found: &Found, named: Option<&Path>) -> Result<Config> {
    let own = config(&found.dir, named)?;
    Ok(match found.bundles.as_slice() {
        [lone] if own.is_none() && !discover::is_named_for_a_version(lone) => beside(lone, &found.dir),
        _ => own,
    }
    .unwrap_or_default())
}

/// The only configuration of this bundle's package in a folder next to it, as `olm/` is to `bundle/`.
fn beside(bundle: &Path, parent: &Path) -> Option<Config> {
    let folders = std::fs::read_dir(parent.join(".")).ok()?.flatten().map(|entry| parent.join(entry.file_name()));
    let mut configs: Vec<Config> = folders.filter_map(|dir| config(&dir, None).ok().flatten()).collect();
    if !configs.is_empty() {
        let bundle = folder::bundle(bundle, &Store::default());
        configs.retain(|config| config.settings.package.as_deref() == Some(bundle.package()));
    }
    configs.pop().filter(|_| configs.is_empty())
}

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
