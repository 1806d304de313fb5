//! What the OpenShift community pipeline demands of each bundle in its package folder
//! (redhat-openshift-ecosystem/operator-pipelines 422dfd6, operatorcert/static_tests/common/bundle.py and
//! community/bundle.py).

use std::path::Path;

use semver::Version;

use super::{csv_file, uses_fbc};
use crate::finding::Findings;
use crate::finding::rule::{Severity, Suite};
use crate::k8s::Object;
use crate::olm::bundle::key;
use crate::olm::openshift::{OpenShiftRelease, Versions};
use crate::olm::{Bundle, Csv, Package, version};
use crate::rules::{Check, Group, PackageContext};

rules! {
    PACKAGE_MISSING: "pipeline-package-missing", Community, Error,
        "The annotations name no package.",
        "The pipeline fails the pull request.",
        "set the package in `metadata/annotations.yaml`";
    NAME_UNSPLITTABLE: "pipeline-csv-name-unsplittable", Community, Error,
        "No file is named as a CSV, or the CSV's name has no dot.",
        "The pipeline looks for `*.clusterserviceversion.yaml`, and splits its name into an operator and a version.",
        "name the file `PACKAGE.clusterserviceversion.yaml` and the CSV `PACKAGE.vVERSION`";
    PACKAGE_CSV: "pipeline-package-csv-mismatch", Community, Error,
        "The CSV's name does not start with the package's.",
        "The pipeline fails a package's first bundle for it, and warns about later ones.",
        "name the CSV `PACKAGE.vVERSION`";
    PACKAGE_DIRECTORY: "pipeline-package-directory-mismatch", Community, Error,
        "The package's folder is not named for the package.",
        "The pipeline fails a package's first bundle for it, and warns about later ones.",
        "rename the folder, or correct the package in `metadata/annotations.yaml`";
    VERSION_DIRECTORY: "pipeline-version-directory", Community, Error,
        "The bundle's folder is not named for its version.",
        "The pipeline fails the pull request.",
        "name the folder as `spec.version` is written";
    NETWORK_POLICY: "pipeline-network-policy", Community, Error,
        "The bundle ships a NetworkPolicy.",
        "Recent OLM installs it, but older OpenShift releases do not, so the pipeline fails the pull request.",
        "have the operator create it, or ship it beside the bundle";
    MIN_KUBE_INVALID: "pipeline-min-kube-version-invalid", Community, Error,
        "`minKubeVersion` is not a version without a `v`.",
        "The pipeline fails the pull request, unless the package uses file-based catalogs.",
        "write three numbers, as in `1.27.0`";
    VERSIONS_MISSING: "pipeline-openshift-versions-missing", Community, Error,
        "The CSV has a `minKubeVersion`, but the bundle has no `com.redhat.openshift.versions`.",
        "The bundle would go to catalogs of older releases, so the pipeline fails the pull request, unless the \
         package uses file-based catalogs.",
        "add the annotation, starting at the first OpenShift release with that Kubernetes";
    VERSIONS_INVALID: "pipeline-openshift-versions-invalid", Community, Error,
        "`com.redhat.openshift.versions` does not parse.",
        "The pipeline fails the pull request, unless the package uses file-based catalogs.",
        "write `v4.12` (and later), `v4.12-v4.15`, or `=v4.12` (alone)";
    VERSIONS_LIST: "pipeline-openshift-versions-list", Community, Warning,
        "`com.redhat.openshift.versions` is a list joined by commas.",
        "That obsolete form means its lowest release and all later ones.",
        "write `v4.12` (and later), or a range such as `v4.12-v4.15`";
    KUBE_CONFLICT: "pipeline-openshift-kube-conflict", Community, Error,
        "`com.redhat.openshift.versions` selects a release whose Kubernetes is below `minKubeVersion`.",
        "The CSV would stay Pending there, so the pipeline fails the pull request, unless the package uses \
         file-based catalogs.",
        "start the range later, or lower `minKubeVersion`";
    NOT_FBC: "pipeline-not-fbc", Community, Warning,
        "The package does not use file-based catalogs.",
        "The pipeline warns on every pull request, as that is where the catalogs are heading.",
        "add catalog templates, and set `fbc.enabled` in `ci.yaml`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

/// Where the pipeline's table of OpenShift releases ends.
const LAST_IN_TABLE: OpenShiftRelease = OpenShiftRelease::four(17);

/// The operator's name and the version, as the pipeline reads them from a CSV's name.
pub fn split_name(name: &str) -> Option<(&str, &str)> {
    name.split_once('.').map(|(operator, version)| (operator, version.trim_start_matches('v')))
}

/// The first release that satisfies a `minKubeVersion`. The pipeline takes each to have patch 0 of its Kubernetes.
pub fn first_release_for(minimum: &Version) -> OpenShiftRelease {
    OpenShiftRelease::first_with_kubernetes(minimum.minor.saturating_add(u64::from(minimum.patch > 0)))
}

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let package = context.package;
    let is_classic = context.options.has(Suite::Community) && !uses_fbc(package);
    for bundle in context.asked_bundles() {
        check_names(package, bundle, findings);
        for policy in bundle.objects().filter(|object| object.is("networking.k8s.io", "NetworkPolicy")) {
            findings.add(&NETWORK_POLICY, policy, format!("the pipeline refuses {policy}"));
        }
        if let Some(csv) = bundle.csv().filter(|_| is_classic) {
            check_versions(bundle, csv, findings);
        }
    }
    if let Some(newest) = context.newest_asked().filter(|_| is_classic) {
        findings.add(&NOT_FBC, newest, "the package does not use file-based catalogs");
    }
}

fn folder_name(dir: &Path) -> Option<&str> {
    dir.file_name()?.to_str()
}

fn check_names(package: &Package, bundle: &Bundle, findings: &mut Findings) {
    let name = bundle.package();
    let at = bundle.annotation(key::PACKAGE).map_or_else(|| bundle.into(), |node| node.location());
    if name.is_empty() {
        findings.add(&PACKAGE_MISSING, &at, "the annotations name no package");
    }
    let Some(csv) = csv_file(bundle).and_then(|file| Object::new(file.root()?)?.as_csv()) else {
        findings.add(&NAME_UNSPLITTABLE, bundle, "no CSV is in a file named `*.clusterserviceversion.yaml`");
        return;
    };
    let severity = if package.bundles.len() == 1 { Severity::Error } else { Severity::Warning };
    match split_name(csv.name()) {
        None => {
            findings.add(&NAME_UNSPLITTABLE, *csv, format!("the CSV's name `{}` has no dot", csv.name()));
        }
        Some((operator, _)) if !name.is_empty() && operator != name => {
            findings
                .add(&PACKAGE_CSV, *csv, format!("the CSV is named for `{operator}`, but the package is `{name}`"))
                .severity(severity);
        }
        Some(_) => {}
    }
    // A project's own `bundle/` folder, or an image, gets its folder names only when it is submitted.
    let Some(folder) =
        folder_name(&bundle.dir).filter(|name| package.ci_file().is_some() || version::tolerant(name).is_some())
    else {
        return;
    };
    let written = csv.spec().get("version");
    if written.text() != folder {
        findings.add(
            &VERSION_DIRECTORY,
            written,
            format!("the version is `{}`, but the folder is `{folder}`", written.text()),
        );
    }
    if let Some(folder) = folder_name(&package.dir).filter(|&folder| !name.is_empty() && folder != name) {
        findings
            .add(&PACKAGE_DIRECTORY, at, format!("the package is `{name}`, but its folder is `{folder}`"))
            .severity(severity);
    }
}

fn check_versions(bundle: &Bundle, csv: Csv<'_>, findings: &mut Findings) {
    let node = csv.spec().get("minKubeVersion");
    let text = node.text();
    if node.is_empty() {
        return;
    }
    let Some(minimum) = version::tolerant(node.str()).filter(|_| !text.starts_with('v') && !has_padded_number(&text))
    else {
        findings.add(&MIN_KUBE_INVALID, node, format!("the pipeline cannot read the `minKubeVersion` `{text}`"));
        return;
    };
    let minimum = Version::new(minimum.major, minimum.minor, minimum.patch);
    let first = first_release_for(&minimum);
    let Some(annotation) = bundle.annotation(key::OPENSHIFT_VERSIONS).filter(|node| !node.is_empty()) else {
        findings
            .add(&VERSIONS_MISSING, node, "the CSV has a `minKubeVersion`, but the bundle has no OpenShift versions")
            .help(format!(
                "add `{}: v{first}` to `metadata/annotations.yaml`; in olmkit.yaml, `openshiftVersions: v{first}`",
                key::OPENSHIFT_VERSIONS
            ));
        return;
    };
    let range = annotation.text();
    let parsed = match annotation.as_str() {
        None => Err("it is not in quotes".to_owned()),
        Some(text) if has_padded_number(text) => Err("a number starts with 0".to_owned()),
        Some(text) => Versions::parse(text),
    };
    let versions = match parsed {
        Ok(versions) => versions,
        Err(why) => {
            findings.add(&VERSIONS_INVALID, annotation, format!("the pipeline cannot read `{range}`: {why}"));
            return;
        }
    };
    if range.contains(',')
        && !range
            .split(',')
            .all(|item| matches!(OpenShiftRelease::parse(item), Some(OpenShiftRelease { major: 4, minor: 5 | 6 })))
    {
        findings.add(&VERSIONS_LIST, annotation, format!("`{range}` means OpenShift {} and all later", versions.min));
    }
    let oldest = versions.min.max(OpenShiftRelease::FIRST);
    let is_rounded = range.trim().starts_with('=') && oldest > LAST_IN_TABLE;
    let judged = if is_rounded { LAST_IN_TABLE } else { oldest };
    if judged <= LAST_IN_TABLE && versions.contains(oldest) && judged.kubernetes() < minimum {
        let kubernetes = judged.kubernetes();
        let message = format!("`{range}` selects OpenShift {judged}, whose Kubernetes {kubernetes} is below `{text}`");
        let draft = findings.add(&KUBE_CONFLICT, annotation, message).related(node, "the least that the CSV accepts");
        if is_rounded {
            draft
                .note(format!("the pipeline rounds a single release down to the last that it knows, {LAST_IN_TABLE}"))
                .help(format!("write the release as a range, `v{oldest}-v{oldest}`"));
        }
    }
}

fn has_padded_number(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() > 1 && number.starts_with('0'))
}
