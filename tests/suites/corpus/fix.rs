//! `fix` on published bundles, and the rules for what an operator needs on operators that were really run.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::services::{newest_bundles, testdata};
use crate::support::{Sandbox, text, tree};

#[test]
fn fix_is_idempotent_and_adds_no_error_to_the_newest_bundles() {
    let was_changed = |bundle: &std::path::PathBuf| {
        let sandbox = Sandbox::new();
        sandbox.copy(bundle, "bundle");
        let errors = || {
            let mut counts: BTreeMap<String, usize> = BTreeMap::new();
            for finding in
                sandbox.json(&["validate", "bundle"]).findings().iter().filter(|it| it["severity"] == "error")
            {
                *counts.entry(text(&finding["rule"]).to_owned()).or_default() += 1;
            }
            counts
        };
        let (before, first) = (errors(), sandbox.olmkit(&["fix", "bundle"]));
        assert!(first.code < 2, "{}: {}", bundle.display(), first.stderr);
        let once = tree(&sandbox.path("bundle"));
        if once == tree(bundle) {
            return false;
        }
        assert!(errors().iter().all(|(rule, n)| before.get(rule) >= Some(n)), "{}", bundle.display());
        sandbox.olmkit(&["fix", "bundle"]);
        assert!(once == tree(&sandbox.path("bundle")), "{}", bundle.display());
        true
    };
    let bundles = newest_bundles();
    let changed = bundles.par_iter().filter(|bundle| was_changed(bundle)).count();
    println!("fix changed {changed} of {} bundles", bundles.len());
    assert!(changed > 0);
}

#[test]
fn each_configuration_that_failed_is_told_why_and_those_that_worked_hear_nothing_of_certificates() {
    let verdicts = [
        ("kueue/lazy", Some("needs-rotator-overwrites-ca")),
        ("keda/olm-secret", Some("needs-rotator-overwrites-ca")),
        ("kueue/no-selector", Some("needs-webhook-blocks-own-pod")),
        ("kueue/wrong-kind", Some("needs-api-service-kind-unconfirmed")),
        ("kueue/ca-key-missing", Some("generate-certificate-key-missing")),
        ("kueue/lease-excluded", Some("generate-loss-accepted")),
        ("gatekeeper/lazy", Some("generate-loss-accepted")),
        ("gatekeeper/flag-only", Some("generate-certificate-unfilled")),
        ("keda/lazy", Some("generate-loss-accepted")),
        ("lws/secret-excluded", Some("generate-certificate-secret-lost")),
        ("lws/rotator-on-olm-secret", Some("generate-certificate-misused")),
        ("kueue/lease-accepted", None),
        ("gatekeeper/rotator-on", None),
        ("gatekeeper/working", None),
        ("keda/working", None),
        ("kueue/working", None),
        ("lws/working", None),
    ];
    verdicts.par_iter().for_each(|(name, cause)| {
        let dir = testdata(&format!("running/{name}"));
        let findings = Sandbox::new().json(&["generate", &dir, "1.0.0", "--out", "bundle"]).findings();
        let rules: Vec<&str> =
            findings.iter().filter(|it| it["severity"] != "note").map(|it| text(&it["rule"])).collect();
        let is_of_certificates =
            |rule: &&str| ["certificate", "rotator", "secret"].iter().any(|word| rule.contains(word));
        assert!(
            cause.map_or_else(|| !rules.iter().any(is_of_certificates), |it| rules.contains(&it)),
            "{name}: {rules:?}"
        );
    });
}
