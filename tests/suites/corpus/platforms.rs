//! Verdicts against what real OLM v1 did, and resolved dependencies against what real OLM v0 did.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::services::{table, testdata};
use crate::support::{Sandbox, text};

/// Each rule, with the cases whose fault it names.
type Reasons = &'static [(&'static str, &'static [&'static str])];

const OBSERVED: Reasons = &[
    ("csv-unparsable", &["csv-annotation-boolean"]),
    ("deployment-invalid", &["webhook-cert-volume-in-init-container"]),
    ("upgrade-default-changed", &["schema-default-added"]),
    ("upgrade-field-removed", &["crd-unserved-version-loses-schema"]),
    (
        "upgrade-schema-unclassified",
        &[
            "schema-cel-message-changed",
            "schema-exclusive-minimum-removed",
            "schema-format-added",
            "schema-list-type-atomic-added",
            "schema-map-value-description-changed",
            "schema-one-of-reordered",
        ],
    ),
    ("upgrade-served-versions-differ", &["crd-served-version-lacks-field"]),
    ("upgrade-service-port-lost", &["service-port-gains-second-protocol"]),
    ("v1-api-services", &["api-service-owned"]),
    ("v1-certificate-name-too-long", &["webhook-common-name-65-bytes"]),
    ("v1-crd-deleted", &["crd-dropped-with-objects"]),
    ("v1-dependencies", &["dependency-on-package"]),
    ("v1-env-repeated", &["env-repeated-then-changed"]),
    ("v1-helm-hook", &["helm-hook-crd-install"]),
    ("v1-helm-hook-upgrade", &["helm-hook-pre-install-changed"]),
    ("v1-install-mode", &["install-mode-own-namespace-only"]),
    ("v1-load", &["manifests-hidden-text-file", "manifests-subfolder"]),
    ("v1-name-unusable", &["package-name-with-capital"]),
    ("v1-namespace-kept", &["kind-vpa-with-hard-coded-namespace"]),
    ("v1-object-exists", &["service-account-default-shipped"]),
    ("v1-webhook-name", &["webhook-name-with-trailing-dash"]),
    ("v1-webhook-rule", &["webhook-on-olm-v1-group"]),
];

const DEPENDENCIES: Reasons = &[
    ("dependencies-conflict", &["shared-crd"]),
    ("dependencies-crd-mismatch", &["wrong-plural"]),
    ("dependencies-deployment-clash", &["same-deployment-name"]),
    ("dependencies-install-mode", &["install-mode"]),
    ("dependencies-not-offered", &["only-skipped"]),
    ("dependencies-out-of-range", &["range-unsatisfied"]),
    ("dependencies-upgrade-withheld", &["other-channel-upgrade"]),
    ("reference-dependency", &["api-absent", "package-absent"]),
];

const CASES: Reasons = &[
    ("api-removed-1-22", &["crd-v1beta1"]),
    ("api-removed-1-25", &["kind-pdb-v1beta1"]),
    ("bundle-kind-external", &["kind-pod-monitor", "kind-service-monitor-without-crd"]),
    ("bundle-owned-crd-missing", &["crd-owned-version-missing"]),
    ("crd-schema-cel", &["schema-cel-syntax", "schema-cel-unknown-field"]),
    ("crd-schema-default", &["schema-invalid-default"]),
    ("crd-schema-keyword", &["schema-pattern-lookahead", "schema-unique-items"]),
    ("crd-schema-missing", &["crd-without-schema"]),
    ("crd-storage-version", &["crd-two-storage-versions"]),
    ("csv-unparsable", &["container-quantity-invalid", "env-value-number"]),
    (
        "deployment-invalid",
        &[
            "container-duplicate-name",
            "container-request-above-limit",
            "deployment-label-invalid",
            "deployment-selector-mismatch",
            "volume-mount-without-volume",
        ],
    ),
    ("object-name-invalid", &["service-name-with-dot"]),
    ("object-unparsable", &["configmap-value-number"]),
    ("rbac-binding-invalid", &["crb-subject-without-namespace"]),
    ("rbac-role-invalid", &["rule-without-api-groups", "rule-without-verbs"]),
    ("rbac-subject-namespace", &["crb-subject-other-namespace", "crb-subject-suggested-namespace-not-used"]),
    ("reference-account-missing", &["crb-subject-missing-account"]),
    ("reference-priority-class-missing", &["pod-priority-class-missing"]),
    ("reference-role-missing", &["crb-missing-role", "rb-meant-for-kube-system"]),
    ("reference-service-missing", &["crd-conversion-service-hard-coded"]),
    ("upgrade-crd-kind-changed", &["crd-kind-changed"]),
    ("upgrade-crd-scope-changed", &["crd-scope-changed"]),
    ("upgrade-deployment-selector-changed", &["deployment-selector-changed", "graph-skiprange-jump-changes-selector"]),
    ("upgrade-enum-narrowed", &["schema-enum-narrowed"]),
    ("upgrade-field-removed", &["schema-field-removed"]),
    ("upgrade-maximum-lowered", &["schema-maximum-lowered"]),
    ("upgrade-priority-class-immutable", &["priority-class-value-changed"]),
    (
        "upgrade-required-added",
        &["schema-required-added", "schema-required-added-with-default", "schema-required-after-default"],
    ),
    ("upgrade-role-ref-changed", &["crb-role-ref-changed"]),
    ("upgrade-secret-type-changed", &["secret-type-changed"]),
    ("upgrade-service-immutable", &["service-becomes-headless", "service-stops-being-headless"]),
    (
        "upgrade-stored-version-removed",
        &[
            "crd-old-stored-version-removed",
            "crd-storage-rolled-back-and-removed",
            "crd-stored-version-of-skipped-release",
            "crd-stored-version-removed",
            "crd-stored-version-removed-skiprange",
        ],
    ),
    ("upgrade-type-changed", &["schema-type-changed"]),
    ("v1-certificate-name-too-long", &["webhook-deployment-name-too-long"]),
    ("v1-conversion-install-mode", &["webhook-conversion-with-other-modes"]),
    ("v1-dependencies", &["required-api-not-provided"]),
    ("v1-deployment-duplicate", &["deployment-duplicate-name"]),
    ("v1-install-mode", &["install-mode-added", "install-modes-none", "webhook-conversion-without-all-namespaces"]),
    ("v1-no-successor", &["graph-replaces-nowhere", "graph-two-heads"]),
    ("v1-unsupported-kind", &["kind-daemonset", "kind-namespace"]),
    ("v1-webhook-deployment", &["webhook-unknown-deployment"]),
    ("webhook-invalid", &["webhook-port-out-of-range", "webhook-side-effects-unknown"]),
    ("webhook-name-invalid", &["webhook-name-not-qualified"]),
];

/// What is wrong with a run, if anything. `wanted` is `error`, `warning`, `no-error`, or `any` severity.
fn fault(case: &str, wanted: &str, reasons: Reasons, args: &[&str]) -> Option<String> {
    let run = Sandbox::new().json(&[&["validate"], args].concat());
    let findings = run.findings();
    let found: BTreeSet<_> = findings.iter().map(|it| (text(&it["rule"]), text(&it["severity"]))).collect();
    let reason = reasons.iter().find(|(_, cases)| cases.contains(&case)).map(|(rule, _)| *rule);
    let is_right = match (wanted, reason) {
        ("no-error", None) => run.code == 0 && (case != "provided" || found.is_empty()),
        ("any", Some(rule)) => found.contains(&(rule, "error")) || found.contains(&(rule, "warning")),
        (_, Some(rule)) => found.contains(&(rule, wanted)) && run.code == i32::from(wanted == "error"),
        _ => false,
    };
    (!is_right).then(|| format!("{case}: wanted {wanted} from {reason:?}, got exit {} and {found:?}", run.code))
}

fn each_row(file: &str, fault: impl Fn(&[String]) -> Option<String> + Sync) {
    let rows = table(file);
    let faults: Vec<String> = rows.par_iter().filter_map(|row| fault(row)).collect();
    assert!(!rows.is_empty() && faults.is_empty(), "{} of {} cases:\n{}", faults.len(), rows.len(), faults.join("\n"));
}

#[test]
fn each_package_that_was_run_on_olm_v1_gets_its_verdict() {
    each_row("observed/olm-v1/expected.tsv", |row| {
        let dir = testdata(&format!("observed/olm-v1/{}", row[0]));
        fault(&row[0], &row[2], OBSERVED, &[&dir, "--platform", "olm-v1", "--namespace", &row[3]])
    });
}

#[test]
fn each_dependency_gets_the_verdict_of_real_olm() {
    each_row("observed/dependencies/expected.tsv", |row| {
        fault(&row[0], &row[2], DEPENDENCIES, &[&testdata(&format!("observed/dependencies/{}", row[0]))])
    });
}

#[test]
fn what_olm_v1_installs_has_no_error_and_what_it_does_not_has_its_cause_named() {
    let namespaces: BTreeMap<String, String> =
        table("cases/expected.tsv").into_iter().map(|row| (row[0].clone(), row[3].clone())).collect();
    each_row("observed/cases-on-v1.tsv", |row| {
        let (dir, wanted) = (testdata(&format!("cases/{}", row[0])), if row[1] == "ok" { "no-error" } else { "any" });
        fault(&row[0], wanted, CASES, &[&dir, "--platform", "olm-v1", "--namespace", &namespaces[&row[0]]])
    });
}
