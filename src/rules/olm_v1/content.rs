//! What OLM v1 demands of a bundle's files, dependencies and objects.

use foldhash::HashSet;

use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::names::Grammar;
use crate::k8s::object::flattened;
use crate::k8s::{Object, removals};
use crate::olm::file::FolderEntry;
use crate::olm::{Bundle, Csv, File, kinds, requirements};
use crate::rules::bundle::properties;
use crate::rules::{BundleContext, Check, Group};

rules! {
    LOAD: "v1-load", OlmV1, Error,
        "OLM v1 cannot read the bundle.",
        "It needs `metadata/annotations.yaml` by that name and a CSV, and decodes every document of every entry of \
         `manifests/`, hidden ones too.",
        "keep only Kubernetes objects in `manifests/`";
    PROPERTIES: "v1-properties-unparsable", OlmV1, Error,
        "`metadata/properties.yaml` or the annotation `olm.properties` does not parse.",
        "OLM v1 refuses the bundle.",
        "make it a list of `type` and `value`";
    DEPENDENCIES: "v1-dependencies", OlmV1, Error,
        "The bundle requires another package or API, or has a constraint.",
        "OLM v1 resolves no dependencies, and refuses a bundle that declares any.",
        "look for what the operator needs at run time, and document it";
    API_SERVICES: "v1-api-services", OlmV1, Error,
        "The CSV owns an API service.",
        "operator-controller does not install those up to v1.11.",
        "serve the API through a CRD";
    INSTALL_MODE: "v1-install-mode", OlmV1, Error,
        "The CSV does not support AllNamespaces.",
        "OLM v1 installs no other mode, unless its feature gate `SingleOwnNamespaceInstallSupport` is on.",
        "support `AllNamespaces`";
    PACKAGE_MISSING: "v1-package-missing", OlmV1, Error,
        "The annotations name no package.",
        "OLM v1 refuses the bundle.",
        "set the package in `metadata/annotations.yaml`";
    DEPLOYMENT_DUPLICATE: "v1-deployment-duplicate", OlmV1, Error,
        "Two deployments have one name.",
        "OLM v1 refuses the bundle.",
        "rename or remove one";
    DEPLOYMENT_NAME: "v1-deployment-name", OlmV1, Error,
        "A deployment's name is not a DNS name.",
        "OLM v1 refuses the bundle.",
        "use lower-case letters, digits, `-` and `.`";
    CRD_DUPLICATE: "v1-crd-duplicate", OlmV1, Error,
        "Two CRDs have one name.",
        "OLM v1 refuses the bundle.",
        "keep one of them";
    OWNED_MISSING: "v1-owned-crd-missing", OlmV1, Error,
        "The CSV owns a CRD that the bundle does not have.",
        "OLM v1 refuses the bundle.",
        "add the CRD, or correct the entry's name";
    UNSUPPORTED_KIND: "v1-unsupported-kind", OlmV1, Error,
        "An object is of a kind that OLM v1 does not install.",
        "OLM v1 refuses the bundle.",
        "have the operator create it, or ship it beside the bundle";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

/// Whether the bundle is of the sort that OLM v1 supports. No upgrade starts there from one that is not.
pub fn can_install(bundle: &Bundle) -> bool {
    let mut findings = Findings::default();
    check_support(bundle, &mut findings);
    bundle.csv().is_some() && findings.list.is_empty()
}

/// What OLM v1 leaves out by design.
pub(super) fn check_support(bundle: &Bundle, findings: &mut Findings) {
    // It does not look at a dependency on a label.
    for required in requirements::of(bundle).into_iter().filter(|required| required.written.0 != "olm.label") {
        let message = format!("OLM v1 refuses a bundle that requires {}", required.need);
        findings.add(&DEPENDENCIES, required.location, message);
    }
    let Some(csv) = bundle.csv() else { return };
    if !csv.owned_api_services().is_empty() {
        findings
            .add(&API_SERVICES, csv.owned_api_services(), "OLM v1 does not install API services")
            .note("that is so up to operator-controller v1.11; support was merged for a later release");
    }
    if !csv.supports("AllNamespaces") {
        let draft =
            findings.add(&INSTALL_MODE, csv.spec().get("installModes"), "OLM v1 needs the install mode AllNamespaces");
        if csv.supports("OwnNamespace") || csv.supports("SingleNamespace") {
            draft.note("with the experimental gate `SingleOwnNamespaceInstallSupport` it installs for one namespace");
        }
    }
}

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let objects = load(bundle, findings);
    for (at, why) in properties::unreadable(bundle) {
        findings.add(&PROPERTIES, at, format!("OLM v1 cannot read the properties: {why}"));
    }
    check_support(bundle, findings);
    if bundle.package().is_empty() {
        findings.add(&PACKAGE_MISSING, bundle, "the annotations name no package");
    }
    let mut crds = HashSet::default();
    for &object in &objects {
        let Some(supported) = kinds::supported_on_v1(object.kind()) else {
            findings.add(&UNSUPPORTED_KIND, object.get("kind"), format!("OLM v1 cannot install {object}"));
            continue;
        };
        if object.as_crd().is_some() {
            if !crds.insert(object.name()) {
                findings.add(&CRD_DUPLICATE, object, format!("{object} is in the bundle twice"));
            }
        } else if object.as_csv().is_none() && object.group() != supported.group {
            check_namesake(object, &objects, findings);
        }
    }
    match objects.iter().rev().find_map(|object| object.as_csv()) {
        Some(csv) => check_csv(csv, &crds, findings),
        None => {
            findings.add(&LOAD, bundle, "OLM v1 finds no CSV");
        }
    }
}

/// An object of another group, whose kind has a supported name. Helm looks its API up before it creates any CRD, as
/// observed on operator-controller v1.10.
fn check_namesake(object: Object<'_>, objects: &[Object<'_>], findings: &mut Findings) {
    let (api_version, at) = (object.api_version(), object.get("apiVersion"));
    if api_version.is_empty() || removals::find(api_version, object.kind()).is_some() {
        return;
    }
    let mut crds = objects.iter().filter_map(|it| it.as_crd());
    if crds.any(|crd| crd.api_group() == object.group() && crd.api_kind() == object.kind()) {
        let message =
            format!("OLM v1 cannot install {object}, as it looks for `{api_version}` before creating the CRD");
        findings.add(&UNSUPPORTED_KIND, at, message);
    } else {
        let message = format!("OLM v1 installs {object} only if the cluster serves that kind in `{api_version}`");
        findings.add(&UNSUPPORTED_KIND, at, message).severity(Severity::Warning).help("check its `apiVersion`");
    }
}

/// Every object that OLM v1 reads, which is more than v0 does.
fn load<'a>(bundle: &'a Bundle, findings: &mut Findings) -> Vec<Object<'a>> {
    if bundle.file("metadata/annotations.yaml").and_then(File::tree).is_none() {
        findings.add(&LOAD, bundle, "OLM v1 cannot read `metadata/annotations.yaml`");
    }
    let mut objects = Vec::new();
    for file in bundle.files_in("manifests") {
        if file.tree().is_none() {
            let what = if matches!(file.entry, FolderEntry::Folder) { "folder" } else { "file" };
            findings.add(&LOAD, file, format!("OLM v1 cannot read the {what} `{}`", file.relative));
        }
        for item in file.documents().flat_map(flattened) {
            match Object::new(item) {
                Some(object) => objects.push(object),
                None => {
                    findings.add(&LOAD, item, "OLM v1 cannot read this document, as it has no `kind`");
                }
            }
        }
    }
    objects
}

fn check_csv(csv: Csv<'_>, crds: &HashSet<&str>, findings: &mut Findings) {
    let mut names = HashSet::default();
    for name in csv.deployments().map(|deployment| deployment.0.get("name")) {
        if !names.insert(name.str()) {
            findings.add(&DEPLOYMENT_DUPLICATE, name, format!("two deployments are named `{}`", name.str()));
        } else if !Grammar::Subdomain.accepts(name.str()) {
            findings.add(&DEPLOYMENT_NAME, name, format!("`{}` cannot be the name of a deployment", name.text()));
        }
    }
    for name in csv.owned_crds().items().map(|entry| entry.get("name")).filter(|name| !crds.contains(name.str())) {
        findings.add(&OWNED_MISSING, name, format!("the CSV owns `{}`, but no CRD has that name", name.str()));
    }
}
