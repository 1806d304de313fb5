//! A package's configuration, and the files that it names.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::discover::{self, Found};
use super::folder::read_file;
use super::{Store, folder, source};
use crate::config::lock::{self, Lock};
use crate::config::{self, Assets, Config, Settings, variables};
use crate::error::{Error, Result};
use crate::olm::File;

/// How many folders above a package a configuration is looked for whose `out` leads there.
const OUT_DEPTH: usize = 3;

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
/// the one from which they are generated. The default if there is none.
///
/// Where a target or a run's flags made the bundles what they are, those are folded in.
pub fn config_of(found: &Found, named: Option<&Path>) -> Result<Config> {
    let Some(config) = written_config_of(found, named)? else { return Ok(Config::default()) };
    let mut flags = match lone(found) {
        Some(bundle) => lock(&config.dir())?.bundles.remove(&source::relative(&config.dir(), bundle)?),
        None => None,
    }
    .unwrap_or_default()
    .flags;
    flags.targets.retain(|name| config.settings.targets.contains_key(name));
    if flags.targets.is_empty() {
        flags.targets.extend(target_of(&config, found));
    }
    let mut config = config.with_targets(&flags.targets)?;
    config.settings.namespace = flags.namespace.or(config.settings.namespace);
    config.settings.variables.extend(flags.overrides.variables);
    config.settings.image_labels.extend(flags.overrides.image_labels);
    Ok(config)
}

/// Like [`config_of`], as the file has it.
pub fn written_config_of(found: &Found, named: Option<&Path>) -> Result<Option<Config>> {
    if let Some(own) = config(&found.dir, named)? {
        return Ok(Some(own));
    }
    let up = |dir: &PathBuf| match dir.file_name() {
        Some(_) => dir.parent().map(Path::to_owned),
        None => Some(dir.join("..")),
    };
    let above = std::iter::successors(up(&found.dir), up).take(OUT_DEPTH).filter_map(|dir| config(&dir, None).ok()?);
    let is_maker = |config: &Config| {
        let mut sections = config.settings.targets.values().map(|target| &target.0).chain([&config.settings]);
        sections.any(|section| writes_to(config, section, found))
    };
    Ok(above.into_iter().find(is_maker).or_else(|| beside(lone(found)?, &found.dir)))
}

/// The target whose `out` is where these bundles are, unless that is the top level's.
pub fn target_of(config: &Config, found: &Found) -> Option<String> {
    let (name, _) = config.settings.targets.iter().find(|(_, target)| writes_to(config, &target.0, found))?;
    (!writes_to(config, &config.settings, found)).then(|| name.clone())
}

/// A project's single bundle folder.
fn lone(found: &Found) -> Option<&Path> {
    match found.bundles.as_slice() {
        [lone] if !discover::is_named_for_a_version(lone) => Some(lone),
        _ => None,
    }
}

/// Whether the `out` of the top level or of a target is where these bundles are.
fn writes_to(config: &Config, section: &Settings, found: &Found) -> bool {
    section.out.as_deref().is_some_and(|out| match variables::above_version(out) {
        Some(parent) => source::is_same(&config.dir().join(parent), &found.dir),
        None => lone(found).is_some_and(|bundle| source::is_same(&config.dir().join(out), bundle)),
    })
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

/// `unwritten` holds files, by relative path, that are to be read as if they were beside the configuration.
pub fn read(config: &Config, unwritten: &BTreeMap<String, String>) -> Result<Assets> {
    let dir = config.dir();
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
    for node in root.at("csv.markers").items() {
        assets.go.extend(go_files(&dir, node.str()).map_err(|error| error.at(node))?);
        assets.project = optional(&dir.join("PROJECT"))?;
    }
    for node in root.at("source.keep").items() {
        for file in source::below(&dir.join(node.str()), &[]).map_err(|error| error.at(node))? {
            assets.kept.insert(place_in_bundle(&file.path), file);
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

/// The Go files in a folder of `dir`, without vendored ones.
pub fn go_files(dir: &Path, folder: &str) -> Result<Vec<File>> {
    let mut files = source::below(&dir.join(folder), &["go"])?;
    for file in &mut files {
        file.relative = source::relative(dir, &file.path)?;
    }
    files.retain(|file| !file.relative.contains("/vendor/"));
    Ok(files)
}

/// A file that lies in a bundle keeps its place. Any other is a manifest.
fn place_in_bundle(path: &Path) -> String {
    let inside = path.ancestors().skip(1).find(|dir| discover::is_bundle(dir));
    let relative = inside.and_then(|bundle| source::relative(bundle, path).ok());
    relative.unwrap_or_else(|| format!("manifests/{}", path.file_name().unwrap_or_default().display()))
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
