//! Catalogs that are kept in a folder named for an OpenShift release, as in `catalogs/v4.17/PACKAGE/catalog.yaml`.
//!
//! Source: redhat-openshift-ecosystem/operator-pipelines 422dfd6, operatorcert/utils.py and
//! operatorcert/static_tests/common/operator_catalogs.py.

use std::path::Path;

use crate::olm::openshift::OpenShiftRelease;

/// The first release whose catalogs may hold no `olm.bundle.object`.
const FIRST_WITHOUT_OBJECTS: OpenShiftRelease = OpenShiftRelease::four(17);

/// How far above a catalog's file the release's folder may be, as in `v4.17/catalog/PACKAGE/catalog.yaml`.
const DEPTH: usize = 3;

pub struct ReleaseFolder<'a> {
    pub release: OpenShiftRelease,
    /// The repository's root, if the folder lies in `catalogs/` as the hubs have it.
    pub repository: Option<&'a Path>,
}

impl<'a> ReleaseFolder<'a> {
    /// The one that `path` is, or lies in.
    pub fn around(path: &'a Path) -> Option<Self> {
        path.ancestors().take(DEPTH + 1).find_map(|folder| {
            let name = folder.file_name()?.to_str()?;
            let release =
                OpenShiftRelease::parse(name).filter(|it| matches!(it.major, 4 | 5) && name == format!("v{it}"))?;
            let repository = folder.parent().filter(|parent| parent.ends_with("catalogs")).and_then(Path::parent);
            Some(Self { release, repository })
        })
    }

    pub fn wants_csv_metadata(&self) -> bool {
        self.release >= FIRST_WITHOUT_OBJECTS
    }
}
