//! `validate` against what its peers report on published bundles, and against what real OLM did.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde_json::Value;

use crate::services::{corpus, table, testdata};
use crate::support::{Sandbox, text};

/// A bundle as `PACKAGE/VERSION`, and a rule.
type Pair = (String, String);

fn pair(finding: &Value) -> Pair {
    let bundle = text(&finding["bundle"]).strip_prefix(&corpus("operators/")).unwrap_or_default();
    (bundle.to_owned(), text(&finding["rule"]).to_owned())
}

#[test]
fn the_peers_findings_are_found_under_their_ids() {
    let findings = Sandbox::new().json(&["validate", &corpus("operators"), "--suite", "all"]).exits(1).findings();
    let theirs: BTreeMap<Pair, String> = table("corpus/peer-findings.tsv")
        .into_iter()
        .map(|row| ((row[0].clone(), row[1].clone()), row[2].clone()))
        .collect();
    let ids: BTreeSet<&str> = theirs.keys().map(|(_, rule)| rule.as_str()).collect();
    let shared = || findings.iter().filter(|finding| ids.contains(text(&finding["rule"])));
    let ours: BTreeSet<Pair> = shared().map(pair).collect();
    let our_errors: BTreeSet<Pair> = shared().filter(|finding| finding["severity"] == "error").map(pair).collect();

    let (warnings, errors): (Vec<_>, Vec<_>) = theirs.iter().partition(|(_, severity)| *severity == "warning");
    let missed_errors: Vec<_> = errors.iter().filter(|(pair, _)| !our_errors.contains(pair)).collect();
    let missed_warnings: Vec<_> = warnings.iter().filter(|(pair, _)| !ours.contains(pair)).collect();
    let added: Vec<_> = ours.iter().filter(|pair| !theirs.contains_key(pair)).collect();
    println!(
        "of {} errors {} missed; of {} warnings {} missed; {} added: {added:?}",
        errors.len(),
        missed_errors.len(),
        warnings.len(),
        missed_warnings.len(),
        added.len()
    );
    assert!(!errors.is_empty() && missed_errors.is_empty(), "{missed_errors:?}");
    assert!(missed_warnings.len() * 100 <= warnings.len() * 3, "{missed_warnings:?}");
    assert!(added.len() * 100 <= theirs.len() * 3, "{added:?}");
}

/// Each rule, with the cases whose fault it names.
const REASONS: &[(&str, &[&str])] = &[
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

/// What is wrong with the outcome of a row of `expected.tsv`, if anything.
fn case_fault(row: &[String]) -> Option<String> {
    let (case, verdict, namespace) = (row[0].as_str(), row[2].as_str(), row[3].as_str());
    let run = Sandbox::new().json(&["validate", &testdata(&format!("cases/{case}")), "--namespace", namespace]);
    let findings = run.findings();
    let found: BTreeSet<_> =
        findings.iter().map(|finding| (text(&finding["rule"]), text(&finding["severity"]))).collect();
    let reason = REASONS.iter().find(|(_, cases)| cases.contains(&case)).map(|(rule, _)| *rule);
    let is_named = match (verdict, reason) {
        ("no-error", None) => case != "plain-upgrade" || found.is_empty(),
        (_, Some(rule)) => found.contains(&(rule, verdict)),
        _ => false,
    };
    let is_right = is_named && run.code == i32::from(verdict == "error");
    (!is_right).then(|| format!("{case}: wanted {verdict} from {reason:?}, got exit {} and {found:?}", run.code))
}

#[test]
fn each_case_gets_the_verdict_of_real_olm_for_the_right_reason() {
    let rows = table("cases/expected.tsv");
    let faults: Vec<String> = rows.par_iter().filter_map(|row| case_fault(row)).collect();
    assert!(faults.is_empty(), "{} of {} cases:\n{}", faults.len(), rows.len(), faults.join("\n"));
    let faulty = rows.iter().filter(|row| row[2] != "no-error").count();
    assert_eq!(faulty, REASONS.iter().map(|(_, cases)| cases.len()).sum::<usize>());
}
