//! A package's `ci.yaml`, which names its reviewers and says where its edges come from.
//!
//! From redhat-openshift-ecosystem/operator-pipelines 422dfd6: operatorcert/schemas/ci-schema.json,
//! operatorcert/static_tests/common/operator.py and the task read-config.yaml.

use std::sync::LazyLock;

use super::schema::FileSchema;
use crate::finding::Findings;
use crate::olm::File;
use crate::rules::{Check, Group, PackageContext, repeats};
use crate::yaml::Node;

rules! {
    INVALID: "submit-ci-invalid", Community, Error,
        "The package's `ci.yaml` breaks the hub's schema.",
        "The pipeline fails the pull request, also if the file is the hub's own copy.",
        "correct the package's `ci.yaml`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check_package) };

static SCHEMA: LazyLock<FileSchema> = LazyLock::new(|| FileSchema::new("ci.yaml", include_str!("ci.schema.json")));

fn check_package(context: &PackageContext<'_>, findings: &mut Findings) {
    if let Some(file) = context.package.ci_file() {
        check(file, findings);
    }
}

/// OperatorHub.io has no schema, but reads the same keys. It has one more mode, and `graph-source-invalid` judges those.
pub fn check_for_operatorhub(file: &File, findings: &mut Findings) {
    let mut found = Findings::default();
    check(file, &mut found);
    let mode = file.root().filter(|ci| !ci.at("fbc.enabled").is_true()).map(|ci| ci.get("updateGraph"));
    found.list.retain(|finding| mode.is_none_or(|mode| !mode.exists() || finding.location != mode.location()));
    findings.append(found);
}

/// One that does not parse is `graph-source-invalid`.
fn check(file: &File, findings: &mut Findings) {
    let Some(ci) = file.root() else {
        if file.tree().is_some() {
            findings.add(&INVALID, file, "`ci.yaml` has no settings").help("set `updateGraph`, or delete the file");
        }
        return;
    };
    SCHEMA.check(ci, &INVALID, findings);
    let (mode, fbc) = (ci.get("updateGraph"), ci.get("fbc"));
    if mode.is_set() && fbc.get("enabled").is_true() {
        findings.add(&INVALID, mode, "`updateGraph` cannot stand beside `fbc.enabled`").help("remove `updateGraph`");
    }
    let catalogs = fbc.get("catalog_mapping").items().flat_map(|item| item.get("catalog_names").items());
    for (first, again) in repeats(catalogs, Node::str) {
        findings.add(&INVALID, again, format!("the catalog {again} is mapped twice")).related(first, "the first time");
    }
}
