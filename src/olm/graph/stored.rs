//! Where an API version may be in a CRD's `status.storedVersions`.

use semver::Version;

use super::Edges;
use crate::olm::Package;

/// One version of one CRD, carried along every path of the graph.
#[derive(Debug)]
pub struct Stored(Vec<Option<usize>>);

impl Stored {
    /// The `migrating` releases take the version off the list while they run. To do so they must list it, and
    /// store another.
    pub fn new<'a>(
        package: &Package,
        edges: &Edges,
        crd: &str,
        version: &str,
        migrating: impl Iterator<Item = &'a Version> + Clone,
    ) -> Self {
        let mut open = edges.none();
        let mut storing = Vec::new();
        for (release, bundle) in package.bundles.iter().enumerate() {
            let listed =
                bundle.crds().filter(|known| known.name() == crd).last().and_then(|crd| crd.find_version(version));
            let is_declared = migrating.clone().any(|migrating| bundle.version() == Some(migrating));
            open.set(release, !(is_declared && listed.is_some()));
            storing.extend(listed.filter(|listed| listed.storage).map(|_| release));
        }
        let mut source = vec![None; open.len()];
        // Newest first, so that each release is claimed by the latest source with a path to it.
        for &release in storing.iter().rev() {
            source[release].get_or_insert(release);
            open.remove(release);
            edges.take_later([release], &mut open).into_iter().for_each(|later| source[later] = Some(release));
        }
        Self(source)
    }

    /// The latest release that can have stored it on a cluster that has run `release`.
    pub fn source(&self, release: usize) -> Option<usize> {
        self.0[release]
    }

    pub fn is_ever_stored(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }
}
