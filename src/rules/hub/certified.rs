//! What Red Hat's certified catalog demands beyond the checks that it shares with the community catalog. The files
//! named are those of redhat-openshift-ecosystem/operator-pipelines 422dfd6.

use super::{features, has_final_ci, uses_fbc};
use crate::finding::Findings;
use crate::olm::bundle::key;
use crate::olm::csv::SKIP_RANGE;
use crate::olm::{Bundle, Csv, Package};
use crate::rules::{Check, Group, PackageContext};
use crate::text::quoted_list;
use crate::yaml::Location;

rules! {
    FEATURES_MISSING: "certified-features-missing", Certified, Error,
        "The CSV lacks one of the seven annotations that say which features of OpenShift it supports.",
        "The certified catalog's preflight fails the pull request.",
        "add each under `features.operators.openshift.io/`, with the value `\"true\"` or `\"false\"`";
    IMAGES: "certified-images-unpinned", Certified, Error,
        "An image has no digest, or is not in `relatedImages`.",
        "The certified catalog's pipeline fails the pull request.",
        "name each image by its digest and list it in `spec.relatedImages`; in olmkit.yaml, set `images.pin: true`";
    VERSIONS_MISSING: "certified-openshift-versions-missing", Certified, Error,
        "The bundle has no `com.redhat.openshift.versions`.",
        "The certified catalog's pipeline fails the pull request.",
        "add the annotation, as in `v4.14`; in olmkit.yaml, set `openshiftVersions`";
    PROJECT_MISSING: "certified-project-missing", Certified, Error,
        "`ci.yaml` does not name the certification project.",
        "The certified catalog's pipeline fails the pull request.",
        "set `cert_project_id` in `ci.yaml` to the id that Red Hat gave the project";
    GRAPH_PRUNED: "certified-graph-pruned", Certified, Warning,
        "The CSV has a `skipRange` and no `replaces`, and is not the first of its channel.",
        "The earlier releases drop out of the catalog, so the pipeline warns, unless the package uses file-based catalogs.",
        "name the release before under `replaces`";
    MARKETPLACE_LINK: "certified-marketplace-link", Certified, Error,
        "A package for Red Hat Marketplace lacks one of its two links there, or has another address for it.",
        "The marketplace's pipeline fails the pull request. A package counts as one for it if its CSV has either link.",
        "give both annotations under `marketplace.openshift.io/` the addresses that the pipeline expects";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let package = context.package;
    check_project(package, findings);
    for bundle in context.asked_bundles() {
        // `ocp_version_info` in operatorcert/__init__.py
        if let Some(versions) = bundle.annotation(key::OPENSHIFT_VERSIONS).filter(|node| node.is_empty()) {
            findings.add(&VERSIONS_MISSING, versions, "the bundle names no OpenShift versions");
        }
        let Some(csv) = bundle.csv() else { continue };
        let is_missing = |name: &&str| !csv.annotations().get(&format!("{}{name}", features::PREFIX)).exists();
        let missing: Vec<&str> = features::REQUIRED.into_iter().filter(is_missing).collect();
        if !missing.is_empty() {
            let message = format!("the CSV does not say whether it has the features {}", quoted_list(missing));
            findings.add(&FEATURES_MISSING, csv.annotations(), message);
        }
        // The task digest-pinning.yml
        for (images, what) in features::unmirrored(csv) {
            let names = quoted_list(images.iter().map(|image| image.str()));
            findings.add(&IMAGES, images[0], format!("the CSV cannot be certified while {what} {names}"));
        }
        check_pruning(package, bundle, csv, findings);
        check_marketplace(bundle, csv, findings);
    }
}

/// operatorcert/entrypoints/certification_project_check.py
fn check_project(package: &Package, findings: &mut Findings) {
    if !has_final_ci(package) {
        findings.not_checked("the certification project", "it is named in `ci.yaml`, and the package has none");
    } else if package.ci().is_none_or(|ci| ci.get("cert_project_id").is_empty()) {
        let at = package.ci_file().map_or_else(|| Location::from(&*package.dir), Location::from);
        findings.add(&PROJECT_MISSING, at, "the package has no `cert_project_id` in `ci.yaml`");
    }
}

/// operatorcert/static_tests/isv/bundle.py
fn check_pruning(package: &Package, bundle: &Bundle, csv: Csv<'_>, findings: &mut Findings) {
    let (range, own) = (csv.annotations().get(SKIP_RANGE), bundle.channels());
    let is_beside =
        |other: &Bundle| other.version() < bundle.version() && other.channels().iter().any(|it| own.contains(it));
    if !range.is_empty()
        && csv.spec().get("replaces").is_empty()
        && !uses_fbc(package)
        && package.bundles.iter().any(is_beside)
    {
        findings.add(&GRAPH_PRUNED, range, "with a skipRange and no `replaces`, earlier releases leave the catalog");
    }
}

/// operatorcert/static_tests/isv/bundle.py
fn check_marketplace(bundle: &Bundle, csv: Csv<'_>, findings: &mut Findings) {
    let links = [("remote-workflow", "pricing"), ("support-workflow", "support")]
        .map(|(name, page)| (name, csv.annotations().get(&format!("marketplace.openshift.io/{name}")), page));
    for (name, link, page) in links.iter().filter(|_| links.iter().any(|(_, link, _)| link.exists())) {
        let package = bundle.package();
        let wanted =
            format!("https://marketplace.redhat.com/en-us/operators/{package}/{page}?utm_source=openshift_console");
        if link.str() != wanted {
            findings.add(&MARKETPLACE_LINK, *link, format!("`marketplace.openshift.io/{name}` must be `{wanted}`"));
        }
    }
}
