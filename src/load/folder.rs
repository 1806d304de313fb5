//! Bundles, packages and configuration from disk.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Store;
use crate::limits;
use crate::olm::file::FolderEntry;
use crate::olm::{Bundle, File, Package};
use crate::rules::bundle::near_miss;

/// The folders of a bundle that are read. Others are listed but not entered, as the bundle may be a project's root.
pub const BUNDLE_FOLDERS: [&str; 3] = ["manifests", "metadata", "tests"];

/// Reads to the end, refusing more than the limit on a file. `expected` is the size, where it is known.
pub fn read_bounded(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", limits::FILE_BYTES >> 20));
    if expected > limits::FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    reader.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let size = file.metadata()?.len();
    read_bounded(file, size)
}

/// Never fails: what cannot be read becomes an [`FolderEntry::Unreadable`], which the rules report.
pub fn bundle(dir: &Path, store: &Store) -> Bundle {
    let wanted = |relative: &str| BUNDLE_FOLDERS.contains(&relative) || relative.starts_with("tests/");
    let mut files = Vec::new();
    list(dir, "", &wanted, store, &mut files);
    Bundle::new(dir.into(), files)
}

/// The package in `dir`, with the given bundles as its releases.
pub fn package(dir: &Path, bundles: &[PathBuf], store: &Store) -> Package {
    Package::new(dir.into(), bundles.par_iter().map(|path| bundle(path, store)).collect(), package_files(dir, store))
}

fn package_files(dir: &Path, store: &Store) -> Vec<File> {
    let mut files = Vec::new();
    if let Ok(metadata) = fs::symlink_metadata(dir.join("ci.yaml")) {
        // Packages of one project often link to a shared ci.yaml.
        let repository = dir.join("..");
        files.push(File::new(dir, "ci.yaml", entry(&repository, &dir.join("ci.yaml"), metadata.file_type(), store)));
    }
    if dir.join("catalog-templates").is_dir() {
        list(dir, "catalog-templates", &|_| true, store, &mut files);
    }
    // For the rule that points them out.
    for found in fs::read_dir(Path::new(".").join(dir)).into_iter().flatten().flatten() {
        let name = found.file_name().to_string_lossy().into_owned();
        if let (Some(_), Ok(kind)) = (near_miss::meant(&name, &near_miss::PACKAGE_FILES), found.file_type()) {
            files.push(File::new(dir, &name, entry(dir, &dir.join(&name), kind, store)));
        }
    }
    files.sort_by(|a, b| a.relative.cmp(&b.relative));
    files
}

fn list(root: &Path, folder: &str, enter: &dyn Fn(&str) -> bool, store: &Store, files: &mut Vec<File>) {
    let children = fs::read_dir(root.join(folder)).and_then(|children| {
        children
            .map(|child| child.and_then(|child| Ok((child.file_name(), child.file_type()?))))
            .collect::<io::Result<Vec<_>>>()
    });
    let children = match children {
        Ok(children) => children,
        Err(error) => {
            files.retain(|file| file.relative != folder);
            return files.push(File::new(root, folder, FolderEntry::Unreadable(error.to_string())));
        }
    };
    for (name, kind) in children {
        let relative = if folder.is_empty() {
            name.to_string_lossy().into_owned()
        } else {
            format!("{folder}/{}", name.display())
        };
        files.push(File::new(root, &relative, entry(root, &root.join(folder).join(&name), kind, store)));
        if kind.is_dir() && enter(&relative) {
            list(root, &relative, enter, store, files);
        }
    }
}

/// A link is followed only to a file below `root`, so that a report cannot quote a file from elsewhere.
fn entry(root: &Path, path: &Path, kind: fs::FileType, store: &Store) -> FolderEntry {
    let read = || {
        if kind.is_dir() {
            return Ok(FolderEntry::Folder);
        }
        if kind.is_symlink() {
            let target = fs::canonicalize(path)?;
            if !target.starts_with(fs::canonicalize(root)?) {
                return Err(io::Error::other("it is a symbolic link that leads out of the bundle"));
            }
            if !target.is_file() {
                return Err(io::Error::other("it is a symbolic link to something other than a file"));
            }
        } else if !kind.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(store.entry(read_file(path)?))
    };
    read().unwrap_or_else(|error| FolderEntry::Unreadable(error.to_string()))
}
