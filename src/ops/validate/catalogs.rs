//! The catalogs that `--catalog` names, for resolving dependencies.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::load::{Store, catalog, discover, folder};
use crate::olm::resolve::Offer;
use crate::rules::dependencies::offers_of_catalog;

/// The bundles of each: a file-based catalog, or a folder of packages.
pub(crate) fn read(paths: &[PathBuf]) -> Result<Vec<Vec<Offer>>> {
    paths.iter().map(|path| read_one(path)).collect()
}

fn read_one(path: &Path) -> Result<Vec<Offer>> {
    let offers: Vec<Offer> = match discover::packages(&[path.to_owned()]) {
        Ok(packages) => {
            let load = |found: &discover::Found| folder::package(&found.dir, &found.bundles, &Store::default());
            packages.iter().flat_map(|found| Offer::all_of(&load(found))).collect()
        }
        Err(_) => {
            let files = catalog::read(path)?;
            if let Some(error) = files.iter().find_map(|file| Some(file.syntax_error()?.in_file(&file.path))) {
                return Err(error);
            }
            offers_of_catalog(&files)
        }
    };
    if offers.is_empty() {
        return Err(Error::new(format!("{} holds no bundle to resolve dependencies with", path.display()))
            .with_help("name a file-based catalog, or a folder of packages"));
    }
    Ok(offers)
}
