//! The parts of a repository that the gate has to look at. In a catalog they are a few among thousands.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::load::discover::{self, Found};
use crate::load::git::{Git, PathSet, parent_of};

/// With more folders than this, the whole repository is listed; a command line has its limits.
const MOST_FOLDERS: usize = 100;

/// The packages at or below `path`, or only those with a touched file if there are any. `scope` is the prefix of what
/// lies in `path`.
pub fn packages(path: &Path, scope: &str, touched: &PathSet) -> Result<Vec<Found>> {
    let (mut visited, mut holders) = (BTreeSet::<PathBuf>::new(), BTreeSet::<PathBuf>::new());
    for below in touched.iter().filter_map(|file| file.strip_prefix(scope)) {
        let mut dir = path.to_owned();
        for part in below.split('/') {
            if visited.insert(dir.clone()) && (discover::is_bundle(&dir) || !discover::releases(&dir).is_empty()) {
                holders.insert(dir.clone());
            }
            if holders.contains(&dir) || part.starts_with('.') {
                break;
            }
            dir.push(part);
        }
    }
    if holders.is_empty() {
        holders.insert(path.to_owned());
    }
    discover::packages(&Vec::from_iter(holders))
}

/// The folders to list at the base: those of `packages`, and any that a touched bundle may have left.
pub fn folders(git: &Git, packages: &[Found], touched: &PathSet) -> Vec<String> {
    let bundle_of = |file: &str| Some(file[..format!("/{file}").find("/manifests/")?].trim_end_matches('/').to_owned());
    let mut folders: BTreeSet<String> =
        touched.iter().filter_map(bundle_of).map(|bundle| parent_of(&bundle).to_owned()).collect();
    // The package of a bundle that is the repository's root lies outside it.
    folders.extend(packages.iter().map(|found| git.relative(&found.dir).unwrap_or_default()));
    if folders.len() > MOST_FOLDERS { vec![String::new()] } else { Vec::from_iter(folders) }
}
