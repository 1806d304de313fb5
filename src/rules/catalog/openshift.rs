//! What the OpenShift hubs demand of the catalogs in their repositories.
//!
//! Source: redhat-openshift-ecosystem/operator-pipelines 422dfd6, operatorcert/static_tests/common/operator_catalogs.py.

use std::path::Path;

use super::group;
use crate::catalog::openshift::ReleaseFolder;
use crate::catalog::{BUNDLE, OBJECT_PROPERTY, field, package_of, properties};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::olm::File;
use crate::rules::Group;
use crate::text::{count, quoted_list};
use crate::yaml::Node;

rules! {
    BUNDLE_FORMAT: "catalog-bundle-format", Catalog, Error,
        "A catalog in a folder for OpenShift 4.17 or later holds `olm.bundle.object` properties.",
        "The OpenShift hubs refuse such a catalog under `catalogs/`. In another layout it is a warning.",
        "render it again with `--image-template`; for this folder the bundle format is then `csv-metadata`";
    REGISTRY: "catalog-bundle-registry", Catalog, Error,
        "A bundle's image is outside the `allowed_bundle_registries` of the repository's `config.yaml`.",
        "The hub's pipeline refuses the pull request.",
        "use the image that the hub published for this release";
}

pub const GROUP: Group = group(RULES);

fn bundles(file: &File) -> impl Iterator<Item = Node<'_>> {
    file.documents().filter(|&object| field(object, "schema").str() == BUNDLE)
}

/// The file's path starts at `base`.
pub fn check_format(base: &Path, file: &File, findings: &mut Findings) {
    let path = base.join(&file.path);
    let Some(folder) = ReleaseFolder::around(&path).filter(ReleaseFolder::wants_csv_metadata) else { return };
    let mut faulty = bundles(file).filter(|&bundle| properties(bundle, OBJECT_PROPERTY).next().is_some());
    let Some(first) = faulty.next() else { return };
    let (package, release, number) = (package_of(first), folder.release, count(faulty.count() + 1, "bundle"));
    let message = format!("`{package}` has {number} with `{OBJECT_PROPERTY}` in a catalog for OpenShift {release}");
    let draft = findings.add(&BUNDLE_FORMAT, field(first, "name"), message);
    if folder.repository.is_none() {
        draft.severity(Severity::Warning);
    }
}

/// `config` is the content of the repository's `config.yaml`.
pub fn check_registries(files: &[File], config: Node<'_>, findings: &mut Findings) {
    let allowed = config.get("allowed_bundle_registries").strings();
    let is_outside = |image: &str| !image.is_empty() && !allowed.clone().any(|start| image.starts_with(start));
    let images = files.iter().flat_map(bundles).map(|bundle| field(bundle, "image"));
    for image in images.filter(|image| allowed.clone().next().is_some() && is_outside(image.str())) {
        findings
            .add(&REGISTRY, image, format!("the hub takes no bundle image `{}`", image.str()))
            .note(format!("`config.yaml` allows {}", quoted_list(allowed.clone())));
    }
}
