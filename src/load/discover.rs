//! Telling what a path is: a bundle, a package, or a tree of packages such as a catalog repository.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::config;
use crate::error::{Error, Result};
use crate::olm::version;

/// How far below a path packages are looked for.
const DEPTH: usize = 6;

/// A package on disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Where `olmkit.yaml` and `ci.yaml` would be.
    pub dir: PathBuf,
    /// All its bundles, sorted by path.
    pub bundles: Vec<PathBuf>,
    /// Those that were asked for. The others are only history.
    pub asked: BTreeSet<PathBuf>,
}

/// The packages at or below `paths`, each once, sorted. A path that leads to no bundle is an error.
pub fn packages(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut merged: BTreeMap<Vec<PathBuf>, Found> = BTreeMap::new();
    for path in paths {
        // Drops a trailing slash, which would show in every report.
        let path: PathBuf = path.components().collect();
        if !fs::metadata(&path).map_err(Error::io("read", &path))?.is_dir() {
            return Err(not_a_bundle(&path, "is a file, not a bundle folder"));
        }
        let mut found = Vec::new();
        if is_bundle(&path) && releases(&path).is_empty() {
            found.push(around(&path));
        } else {
            search(&path, DEPTH, &mut found);
        }
        if found.is_empty() {
            return Err(not_a_bundle(&path, "holds no bundle"));
        }
        for package in found {
            merged
                .entry(package.bundles.clone())
                .and_modify(|known| known.asked.extend(package.asked.clone()))
                .or_insert(package);
        }
    }
    Ok(merged.into_values().collect())
}

fn not_a_bundle(path: &Path, what: &str) -> Error {
    Error::new(format!("{} {what}", path.display())).with_help(
        "name a folder that holds `manifests/` and `metadata/`, a package of such folders, or a catalog repository",
    )
}

/// Whether `dir` is a bundle, even a broken one. Many projects have a `manifests` folder of another sort.
pub fn is_bundle(dir: &Path) -> bool {
    let has_csv = || {
        children(&dir.join("manifests"), false)
            .iter()
            .any(|path| path.to_string_lossy().contains("clusterserviceversion"))
    };
    let (manifests, metadata) = (dir.join("manifests").exists(), dir.join("metadata").exists());
    (manifests && metadata)
        || ((manifests || metadata) && is_named_for_a_version(dir))
        || dir.join("metadata/annotations.yaml").exists()
        || (manifests && has_csv())
}

pub fn is_named_for_a_version(dir: &Path) -> bool {
    dir.file_name().and_then(|name| version::tolerant(name.to_str()?)).is_some()
}

/// The releases in a package folder: bundles named for a version, or any bundle beside a `ci.yaml`.
pub fn releases(dir: &Path) -> Vec<PathBuf> {
    let listed = dir.join("ci.yaml").exists();
    let declared = listed || dir.join(config::FILE_NAME).exists();
    let is_release = |child: &PathBuf| {
        let versioned = is_named_for_a_version(child);
        // In a folder that says it is a package, a release that has lost both its folders still counts.
        ((versioned || listed) && is_bundle(child)) || (versioned && declared && !children(child, false).is_empty())
    };
    children(dir, true).into_iter().filter(is_release).collect()
}

/// The package that one bundle belongs to.
pub fn around(bundle: &Path) -> Found {
    let asked = BTreeSet::from([bundle.to_owned()]);
    let Some(dir) = bundle.parent().filter(|_| bundle.file_name().is_some()) else {
        // `.` or `..` has no name to compare with its siblings', so it is found by its real path.
        let dir = bundle.join("..");
        let real = fs::canonicalize(bundle).ok();
        let (own, mut bundles): (Vec<_>, Vec<_>) =
            releases(&dir).into_iter().partition(|path| fs::canonicalize(path).ok() == real);
        bundles.retain(|_| !own.is_empty());
        bundles.push(bundle.to_owned());
        return Found { dir, bundles, asked };
    };
    let siblings = releases(dir);
    let is_release = siblings.iter().any(|path| path == bundle);
    Found { dir: dir.to_owned(), bundles: if is_release { siblings } else { vec![bundle.to_owned()] }, asked }
}

fn search(dir: &Path, depth: usize, found: &mut Vec<Found>) {
    let bundles = releases(dir);
    for child in children(dir, true).into_iter().filter(|child| bundles.binary_search(child).is_err()) {
        if is_bundle(&child) {
            found.push(Found { dir: dir.to_owned(), bundles: vec![child.clone()], asked: BTreeSet::from([child]) });
        } else if depth > 0 && bundles.is_empty() && !child.is_symlink() {
            search(&child, depth - 1, found);
        }
    }
    if !bundles.is_empty() {
        found.push(Found { dir: dir.to_owned(), asked: bundles.iter().cloned().collect(), bundles });
    }
}

/// The visible entries of `dir`, sorted. An empty `dir` is the current folder.
fn children(dir: &Path, folders_only: bool) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(if dir.as_os_str().is_empty() { Path::new(".") } else { dir }).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<PathBuf> =
        visible.map(|entry| dir.join(entry.file_name())).filter(|path| !folders_only || path.is_dir()).collect();
    paths.sort();
    paths
}
