//! The bundles that an argument names, be it an image or a folder. Every command reads its arguments through here.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::discover::{self, Found};
use super::{Store, folder, image};
use crate::error::{Error, Result};
use crate::olm::Bundle;

/// The reference, if `path` names an image in a registry or an OCI layout.
pub fn as_image(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| image::looks_like_reference(text))
}

/// Each bundle at `path`: an image, a bundle folder, a package or a folder of packages.
pub fn all(path: &Path, store: &Store) -> Result<Vec<Bundle>> {
    Ok(open(path, store, |_| Ok(()))?.0)
}

/// The only bundle at `path`, and its package if it is a folder. `help` says what to do if there are more.
pub fn one(path: &Path, store: &Store, help: &str) -> Result<(Bundle, Option<Found>)> {
    newest_if(path, store, |packages| match packages.iter().map(|found| found.asked.len()).sum::<usize>() {
        1 => Ok(()),
        count => Err(Error::new(format!("{} holds {count} bundles, not one", path.display())).with_help(help)),
    })
}

/// Like [`one`], but a package stands for its newest release.
pub fn newest(path: &Path, store: &Store) -> Result<(Bundle, Option<Found>)> {
    newest_if(path, store, |packages| match packages.len() {
        1 => Ok(()),
        count => Err(Error::new(format!("{} holds {count} packages", path.display()))
            .with_help("name one bundle, or one package for its newest release")),
    })
}

fn newest_if(path: &Path, store: &Store, accept: impl Fn(&[Found]) -> Result<()>) -> Result<(Bundle, Option<Found>)> {
    let (bundles, mut packages) = open(path, store, accept)?;
    let newest = bundles.into_iter().max_by(|a, b| a.version().cmp(&b.version()));
    Ok((newest.ok_or_else(|| Error::new(format!("{} holds no bundle", path.display())))?, packages.pop()))
}

/// `accept` judges the packages of a folder before any of their bundles is read.
fn open(path: &Path, store: &Store, accept: impl Fn(&[Found]) -> Result<()>) -> Result<(Vec<Bundle>, Vec<Found>)> {
    if let Some(reference) = as_image(path) {
        return Ok((vec![image::bundle(reference, store)?], Vec::new()));
    }
    let packages = discover::packages(&[path.to_owned()])?;
    accept(&packages)?;
    let dirs: Vec<&PathBuf> = packages.iter().flat_map(|found| &found.asked).collect();
    Ok((dirs.par_iter().map(|dir| folder::bundle(dir, store)).collect(), packages))
}
