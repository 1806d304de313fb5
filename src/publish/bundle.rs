//! Putting a bundle in its folder.

use std::fs;
use std::path::Path;

use super::atomic;
use crate::error::{Error, Result};
use crate::load::{Store, discover, folder};
use crate::olm::bundle::EXTRAS_FILE;
use crate::olm::file::Entry;
use crate::olm::{Bundle, File};

/// Whether olmkit writes this part of a bundle folder. Other files there, such as `release-config.yaml`, are the
/// maintainer's.
pub fn is_generated(file: &File) -> bool {
    let top = file.relative.split('/').next().unwrap_or_default();
    matches!(top, "manifests" | "metadata" | "tests" | "bundle.Dockerfile" | EXTRAS_FILE)
}

fn contents<'a>(files: impl Iterator<Item = &'a File>) -> impl Iterator<Item = (&'a str, &'a [u8])> {
    files.filter_map(|file| Some((file.relative.as_str(), file.bytes()?)))
}

/// Whether `dir` is absent or an empty folder.
pub fn is_vacant(dir: &Path) -> bool {
    fs::read_dir(dir).map_or_else(|_| !dir.exists(), |mut entries| entries.next().is_none())
}

/// Adds the bundle, and fails if its folder has content.
pub fn add(bundle: &Bundle) -> Result<()> {
    atomic::create_folder(&bundle.dir, contents(bundle.files.iter()))
}

/// Writes the bundle in the place of an earlier one, and of nothing else.
pub fn replace(bundle: &Bundle) -> Result<()> {
    let dir = &bundle.dir;
    let refuse = |why: String| {
        Error::new(format!("{} is not replaced: {why}", dir.display()))
            .with_help("choose another folder with `--out`, or move this one away")
    };
    if is_vacant(dir) {
        return atomic::replace_folder(dir, contents(bundle.files.iter()));
    }
    if !discover::is_bundle(dir) {
        return Err(refuse("it is not a bundle".to_owned()));
    }
    let old = folder::bundle(dir, &Store::default());
    let others = || old.files.iter().filter(|file| !is_generated(file));
    if let Some(stranger) = others().find(|file| !matches!(file.entry, Entry::File(_))) {
        return Err(refuse(format!("`{}` in it is no part of a bundle", stranger.relative)));
    }
    atomic::replace_folder(dir, contents(bundle.files.iter().chain(others())))
}
