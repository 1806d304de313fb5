//! `validate` against what real OLM v0 did.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::services::{table, testdata};
use crate::support::{Sandbox, text};

/// Each rule, with the cases whose fault it names.
type Reasons = &'static [(&'static str, &'static [&'static str])];

const OF_CASES: Reasons = &[
    ("api-removed-1-22", &["crd-v1beta1"]),
    ("api-removed-1-25", &["kind-pdb-v1beta1", "native-api-removed"]),
    ("bundle-kind-external", &["kind-service-monitor-without-crd"]),
    ("bundle-multiple-documents", &["file-with-two-documents"]),
    ("bundle-owned-crd-missing", &["crd-owned-version-missing"]),
    ("bundle-unsupported-kind", &["kind-daemonset", "kind-namespace", "kind-pod-monitor"]),
    ("crd-schema-cel", &["schema-cel-syntax", "schema-cel-unknown-field"]),
    ("crd-schema-default", &["schema-invalid-default"]),
    ("crd-schema-keyword", &["schema-pattern-lookahead", "schema-unique-items"]),
    ("crd-schema-missing", &["crd-without-schema"]),
    ("crd-storage-version", &["crd-two-storage-versions"]),
    (
        "csv-conversion-install-mode",
        &["webhook-conversion-with-other-modes", "webhook-conversion-without-all-namespaces"],
    ),
    ("csv-install-modes-none", &["install-modes-none"]),
    ("csv-min-kube-version-too-high", &["min-kube-version-too-high"]),
    ("csv-name-invalid", &["csv-name-64-characters"]),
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
    ("deployment-name-duplicate", &["deployment-duplicate-name"]),
    ("graph-multiple-heads", &["graph-replaces-nowhere", "graph-two-heads"]),
    ("graph-no-head", &["graph-cycle"]),
    ("graph-skip-range-invalid", &["graph-skiprange-malformed"]),
    ("object-name-invalid", &["service-name-with-dot"]),
    ("object-unparsable", &["configmap-value-number"]),
    ("rbac-binding-invalid", &["crb-subject-without-namespace"]),
    ("rbac-role-invalid", &["rule-non-resource-url-namespaced", "rule-without-api-groups", "rule-without-verbs"]),
    ("rbac-subject-namespace", &["crb-subject-other-namespace", "crb-subject-suggested-namespace-not-used"]),
    ("reference-account-missing", &["crb-subject-missing-account"]),
    ("reference-dependency", &["required-api-not-provided"]),
    ("reference-priority-class-missing", &["pod-priority-class-missing"]),
    ("reference-role-missing", &["crb-missing-role", "rb-meant-for-kube-system"]),
    ("reference-service-missing", &["crd-conversion-service-hard-coded"]),
    ("upgrade-crd-kind-changed", &["crd-kind-changed"]),
    ("upgrade-crd-renamed", &["crd-plural-changed"]),
    ("upgrade-crd-scope-changed", &["crd-scope-changed"]),
    ("upgrade-deployment-selector-changed", &["deployment-selector-changed", "graph-skiprange-jump-changes-selector"]),
    ("upgrade-enum-narrowed", &["schema-enum-narrowed"]),
    ("upgrade-field-removed", &["schema-field-removed"]),
    ("upgrade-maximum-lowered", &["schema-maximum-lowered"]),
    ("upgrade-owned-version-not-served", &["crd-owned-version-unserved"]),
    ("upgrade-priority-class-immutable", &["priority-class-value-changed"]),
    ("upgrade-required-added", &["schema-required-added", "schema-required-added-with-default"]),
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
    ("webhook-deployment-missing", &["webhook-unknown-deployment"]),
    ("webhook-invalid", &["webhook-port-out-of-range", "webhook-side-effects-unknown"]),
    ("webhook-name-duplicate", &["webhook-duplicate-name"]),
    ("webhook-name-invalid", &["webhook-name-not-qualified"]),
    ("webhook-rule-forbidden", &["webhook-on-olm-group"]),
    ("webhook-service-invalid", &["webhook-deployment-name-too-long"]),
];

const OF_OBSERVED: Reasons = &[
    ("api-service-invalid", &["api-service-version-invalid"]),
    ("bundle-kind-external", &["optional-manifest-kind-not-served"]),
    ("bundle-kind-wrong-group", &["service-kind-of-other-group"]),
    ("crd-conversion-ca-invalid", &["crd-ca-bundle-placeholder", "crd-ca-bundle-placeholder-added"]),
    ("csv-unparsable", &["csv-descriptor-value-boolean"]),
    ("deployment-account-ignored", &["account-old-field-with-webhook"]),
    ("object-claim-conflict", &["api-service-in-own-crd-group", "service-node-port-twice"]),
    ("object-metadata-invalid", &["configmap-resource-version-set"]),
    ("object-owner-foreign", &["cluster-role-owner-absent"]),
    ("olm-object-conflict", &["webhook-cert-secret-shipped"]),
    ("olm-object-overwrites", &["account-shipped-pull-secret-overwritten", "role-named-as-csv"]),
    ("reference-native-api", &["native-api-group-core"]),
    ("required-crd-not-served", &["required-crd-version-unserved"]),
    ("upgrade-account-lost", &["account-moves-from-permissions-to-manifest"]),
    ("upgrade-claim-still-held", &["priority-class-default-renamed"]),
    ("upgrade-crd-renamed", &["crd-short-name-moves-from-dropped-crd"]),
    ("upgrade-service-port-lost", &["service-udp-added-on-same-port"]),
    ("upgrade-uid-set", &["configmap-uid-set"]),
    ("webhook-invalid", &["conversion-path-without-slash"]),
    ("webhook-service-invalid", &["webhook-ports-clash", "webhook-service-shipped-unnamed-port"]),
];

/// What is wrong with the outcome of a row of `expected.tsv`, if anything.
fn case_fault(folder: &str, reasons: Reasons, row: &[String]) -> Option<String> {
    let (case, verdict, namespace) = (row[0].as_str(), row[2].as_str(), row[3].as_str());
    let run = Sandbox::new().json(&["validate", &testdata(&format!("{folder}/{case}")), "--namespace", namespace]);
    let findings = run.findings();
    let found: BTreeSet<_> =
        findings.iter().map(|finding| (text(&finding["rule"]), text(&finding["severity"]))).collect();
    let reason = reasons.iter().find(|(_, cases)| cases.contains(&case)).map(|(rule, _)| *rule);
    let is_named = match (verdict, reason) {
        ("no-error", None) => case != "plain-upgrade" || found.is_empty(),
        (_, Some(rule)) => found.contains(&(rule, verdict)),
        _ => false,
    };
    let is_right = is_named && run.code == i32::from(verdict == "error");
    (!is_right).then(|| format!("{case}: wanted {verdict} from {reason:?}, got exit {} and {found:?}", run.code))
}

fn judge(folder: &str, reasons: Reasons, count: usize) {
    let rows = table(&format!("{folder}/expected.tsv"));
    assert_eq!(rows.len(), count);
    let faults: Vec<String> = rows.par_iter().filter_map(|row| case_fault(folder, reasons, row)).collect();
    assert!(faults.is_empty(), "{} of {} cases:\n{}", faults.len(), rows.len(), faults.join("\n"));
    let faulty = rows.iter().filter(|row| row[2] != "no-error").count();
    assert_eq!(faulty, reasons.iter().map(|(_, cases)| cases.len()).sum::<usize>());
}

#[test]
fn each_case_gets_the_verdict_of_real_olm_for_the_right_reason() {
    judge("cases", OF_CASES, 112);
}

#[test]
fn each_fault_of_an_install_or_an_upgrade_is_named() {
    judge("observed/olm-v0", OF_OBSERVED, 45);
}
