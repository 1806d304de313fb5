//! The files of a catalog: all below its root that no `.indexignore` excludes.

use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::folder::read_file;
use super::{bundles, image};
use crate::catalog::exclusions::{self, Exclusions};
use crate::error::{Error, Result};
use crate::olm::File;
use crate::olm::file::{Content, FolderEntry};

/// Like [`read`], and `path` may name an image too.
pub fn open(path: &Path) -> Result<Vec<File>> {
    let Some(reference) = bundles::as_image(path) else { return read(path) };
    let files = image::catalog::files(reference)?;
    let exclusions = Exclusions::new(&files)?;
    Ok(files.into_par_iter().filter(|file| exclusions.keeps(&file.relative)).inspect(parse).collect())
}

/// Sorted by path, and parsed. `root` may be one file.
pub fn read(root: &Path) -> Result<Vec<File>> {
    if !fs::metadata(root).map_err(Error::io("read", root))?.is_dir() {
        let relative = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        return Ok(vec![File { path: root.into(), relative, entry: entry(read_file(root)) }]);
    }
    read_those(root, |_| true)
}

/// Those files of the catalog in the folder `root` that are `wanted`, which is asked before each is parsed.
pub fn read_those(root: &Path, wanted: impl Fn(&File) -> bool + Sync + Send) -> Result<Vec<File>> {
    let (paths, exclusions) = (paths_below(root)?, exclusions(root)?);
    let kept = paths.par_iter().filter(|path| exclusions.keeps(path));
    Ok(kept.map(|path| file(root, path)).filter(wanted).inspect(parse).collect())
}

pub fn exclusions(root: &Path) -> Result<Exclusions> {
    let paths = paths_below(root)?.into_iter().filter(|path| path.ends_with(exclusions::FILE_NAME));
    Exclusions::new(&paths.map(|path| file(root, &path)).collect::<Vec<_>>())
}

fn file(root: &Path, relative: &str) -> File {
    File::new(root, relative, entry(read_within(root, &root.join(relative))))
}

fn parse(file: &File) {
    file.tree();
}

pub fn entry(read: io::Result<Vec<u8>>) -> FolderEntry {
    read.map_or_else(
        |error| FolderEntry::Unreadable(error.to_string()),
        |bytes| FolderEntry::File(Arc::new(Content::new(bytes))),
    )
}

/// All but folders, with `/` between the parts.
fn paths_below(root: &Path) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for found in WalkDir::new(root).min_depth(1).sort_by_file_name() {
        let found = found.map_err(|error| Error::io("read", root)(error.into()))?;
        if !found.file_type().is_dir() {
            let parts = found.path().strip_prefix(root).unwrap_or(found.path()).iter();
            paths.push(parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"));
        }
    }
    Ok(paths)
}

/// A link out of the catalog is not followed, so that neither a report nor an image can hold a file from elsewhere.
fn read_within(root: &Path, path: &Path) -> io::Result<Vec<u8>> {
    if !fs::canonicalize(path)?.starts_with(fs::canonicalize(root)?) {
        return Err(io::Error::other("it is a symbolic link that leads out of the catalog"));
    }
    if path.is_file() { read_file(path) } else { Err(io::Error::other("it is not a regular file")) }
}
