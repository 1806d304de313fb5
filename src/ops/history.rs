//! Earlier releases that are not folders of the package.

use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::error::Result;
use crate::finding::Findings;
use crate::load::{Store, bundles, discover, git, image};
use crate::olm::{Bundle, Package};

/// Adds those of `previous` and of the configuration. A version that the package has stays as it is.
pub fn add(package: &mut Package, config: &Config, previous: &[PathBuf], store: &Store) -> Result<()> {
    let mut earlier = Vec::new();
    let name = config.settings.package.as_deref().or(package.newest().map(Bundle::package)).unwrap_or_default();
    for path in previous {
        earlier.push(bundles(path, name, store)?);
    }
    for (entry, place) in config.settings.previous.iter().zip(config.node().get("previous").items()) {
        let beside = config.dir().join(entry);
        let path = if beside.exists() || !image::looks_like_reference(entry) { &beside } else { Path::new(entry) };
        earlier.push(bundles(path, name, store).map_err(|error| error.at(place))?);
    }
    package.is_partial |= earlier.iter().any(|bundles| bundles.len() == 1);
    package.extend(earlier.into_iter().flatten().collect());
    Ok(())
}

/// For a lone folder that holds one release after another, as kubebuilder's `bundle/`: what it held before.
pub fn add_from_git(package: &mut Package, store: &Store, findings: &mut Findings) -> Result<()> {
    let [bundle] = package.bundles.as_slice() else { return Ok(()) };
    if !discover::is_named_for_a_version(&bundle.dir) {
        let earlier = git::earlier_releases(bundle, store, findings)?;
        package.is_partial = !earlier.is_empty();
        package.extend(earlier);
    }
    Ok(())
}

/// The bundles of an image, a bundle folder, a package, or the package `name` in a hub's checkout.
fn bundles(path: &Path, name: &str, store: &Store) -> Result<Vec<Bundle>> {
    let mut path = path.to_owned();
    if !name.is_empty() && path.join("operators").is_dir() {
        path = path.join("operators").join(name);
        // A package that the hub does not have yet has no history there.
        if !path.exists() {
            return Ok(Vec::new());
        }
    }
    bundles::all(&path, store)
}
