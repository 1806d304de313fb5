//! What only OperatorHub.io's pipeline demands. The files named are in the roles of
//! redhat-openshift-ecosystem/operator-test-playbooks 7324dfc, under upstream/roles/.

use super::{for_openshift, has_final_ci, is_at_hub, uses_fbc};
use crate::finding::Findings;
use crate::finding::rule::{Severity, Suite};
use crate::olm::bundle::key;
use crate::olm::graph::Mode;
use crate::olm::{Bundle, Csv, File, Package, version};
use crate::rules::catalog::submission::check_csv_file;
use crate::rules::{Check, Group, PackageContext};

rules! {
    CATEGORIES_MISSING: "hub-categories-missing", Operatorhub, Error,
        "The CSV has no annotation `categories`.",
        "OperatorHub.io fails the pull request.",
        "name a category, such as `Monitoring`; in olmkit.yaml, under `csv.annotations.categories`";
    CONTAINER_IMAGE: "hub-container-image", Operatorhub, Error,
        "The annotation `containerImage` is absent, or its value is nowhere else in the CSV.",
        "OperatorHub.io pulls that image as a test, and fails the pull request unless the operator uses it.",
        "set it to the image of the operator's container; in olmkit.yaml, `csv.mainDeployment` picks it";
    SEMVER_EDGES: "hub-semver-mode-edges", Operatorhub, Error,
        "The CSV has `replaces` or `skips`, and the package's releases are ordered by version.",
        "OperatorHub.io fails the pull request in `semver-mode`, which is its default. For a generated release it is \
         a note, as `submit` leaves the two keys out.",
        "remove the key, set `updateGraph: replaces-mode` in `ci.yaml`, or have `submit` leave it out with \
         `publish.fitEdges: true` in olmkit.yaml";
    REPLACES_MISSING: "hub-replaces-missing", Operatorhub, Error,
        "In `replaces-mode`, `replaces` names no release of the package.",
        "OperatorHub.io adds the bundle to its index with opm, which refuses it.",
        "name the CSV of a release that the hub has, or submit that release first";
    FOLDER: "hub-folder-mismatch", Operatorhub, Error,
        "A folder is not named for the package or the version that it holds.",
        "OperatorHub.io fails the pull request, also if another release of the package has another package name.",
        "use `operators/PACKAGE/VERSION`, with the package of the annotations and the version as the CSV writes it";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    if !context.options.has(Suite::Operatorhub) {
        return;
    }
    check_package_names(context, findings);
    for bundle in context.asked_bundles() {
        let Some((file, csv)) = bundle.manifests().find_map(|(file, it)| Some((file, it.as_csv()?))) else { continue };
        // export_csv/tasks/main.yml
        check_csv_file(bundle, &["yaml"], findings);
        // validate_operator_bundle/tasks/main.yml. An empty value is `hub-category`.
        if !csv.annotations().get("categories").exists() {
            findings.add(&CATEGORIES_MISSING, csv.annotations(), "the CSV has no `categories`");
        }
        check_image(file, csv, findings);
        check_edges(context, csv, findings);
        check_replaced(context, csv, findings);
        check_version(context.package, bundle, csv, findings);
    }
}

/// check_image_availability/tasks/main.yml counts the lines of the file that hold the value.
fn check_image(file: &File, csv: Csv<'_>, findings: &mut Findings) {
    let node = csv.annotations().get("containerImage");
    let (image, bytes) = (node.text(), file.bytes().unwrap_or_default());
    let places =
        memchr::memmem::find(bytes, image.trim().as_bytes()).zip(memchr::memmem::rfind(bytes, image.trim().as_bytes()));
    let is_repeated = places.is_some_and(|(first, last)| bytes[first..last].contains(&b'\n'));
    if node.is_empty() {
        findings.add(&CONTAINER_IMAGE, node, "the CSV has no `containerImage`");
    } else if !is_repeated {
        findings.add(&CONTAINER_IMAGE, node, format!("no other line of the CSV has the `containerImage`, `{image}`"));
    }
}

/// build_operator_version_bundle/tasks/main.yml
fn check_edges(context: &PackageContext<'_>, csv: Csv<'_>, findings: &mut Findings) {
    let (package, named) = (context.package, Mode::named(context.package));
    let is_fitted = context.config.settings.fits_edges();
    let severity = match has_final_ci(package) {
        _ if named.unwrap_or(Mode::Semver) != Mode::Semver || uses_fbc(package) => return,
        true if is_fitted => Severity::Note,
        true => Severity::Error,
        false if is_fitted => return,
        false => Severity::Warning,
    };
    if let Some(key) = ["replaces", "skips"].into_iter().find(|key| csv.spec().get(key).exists()) {
        let why = if named.is_some() { "which `ci.yaml` names" } else { "its default where `ci.yaml` names none" };
        let message = format!("OperatorHub.io refuses `{key}` in `semver-mode`, {why}");
        let draft = findings.add(&SEMVER_EDGES, csv.spec().get(key).key_location(), message).severity(severity);
        if is_fitted {
            draft.help("hand it in with `olmkit submit`, which leaves the key out for this hub");
        }
    }
}

/// operator-framework/operator-registry, as in openshift/operator-framework-olm ebb467559, pkg/sqlite/load.go.
fn check_replaced(context: &PackageContext<'_>, csv: Csv<'_>, findings: &mut Findings) {
    let (package, replaces) = (context.package, csv.spec().get("replaces"));
    // The OpenShift pipeline's rule says the same.
    let is_judged =
        Mode::named(package) == Some(Mode::Replaces) && !package.is_partial && !for_openshift(context.options);
    if is_judged && !replaces.is_empty() && package.bundles.iter().all(|bundle| bundle.name() != replaces.str()) {
        findings.add(&REPLACES_MISSING, replaces, format!("the package has no `{}` to replace", replaces.text()));
    }
}

/// build_operator_version_bundle/tasks/main.yml
fn check_version(package: &Package, bundle: &Bundle, csv: Csv<'_>, findings: &mut Findings) {
    let (folder, written) = (bundle.dir.file_name().unwrap_or_default().to_string_lossy(), csv.spec().get("version"));
    if (is_at_hub(package) || version::tolerant(&folder).is_some()) && written.text() != folder {
        findings.add(&FOLDER, written, format!("the version is `{}`, but the folder is `{folder}`", written.text()));
    }
}

/// check_package_bundle/tasks/
fn check_package_names(context: &PackageContext<'_>, findings: &mut Findings) {
    let package = context.package;
    let (wanted, whose) = match package.dir.file_name().and_then(|name| name.to_str()).filter(|_| is_at_hub(package)) {
        Some(folder) => (folder, "its folder"),
        None => (package.newest().map_or("", Bundle::package), "that of the newest release"),
    };
    let differs = |bundle: &Bundle| !bundle.package().is_empty() && bundle.package() != wanted;
    if let Some(release) = package.bundles.iter().rposition(differs)
        && let Some((at, answering)) =
            package.bundles[release].annotation(key::PACKAGE).zip(context.answering_for(release))
    {
        findings
            .add(&FOLDER, at, format!("the package is `{}`, but {whose} is `{wanted}`", at.text()))
            .bundle(answering);
    }
}
