//! The `multiarch` suite.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::services::registry::Registry;
use crate::support::{Sandbox, kettle, text};

/// The suite's findings, without their prefix, for a CSV with these labels, images and affinity.
fn found(claims: &[&str], manager: &str, related: &str, architectures: Option<&[&str]>) -> Vec<String> {
    let labels: Value = claims.iter().map(|claim| (format!("operatorframework.io/{claim}"), "supported")).collect();
    let affinity = architectures.map(|architectures| {
        let expressions = json!([
            {"key": "kubernetes.io/os", "operator": "In", "values": ["linux"]},
            {"key": "kubernetes.io/arch", "operator": "In", "values": architectures},
        ]);
        let terms = json!({"nodeSelectorTerms": [{"matchExpressions": expressions}]});
        json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}})
    });
    let edit = json!({
        "csv": {"/metadata/labels": labels, "/spec/relatedImages/0/image": related},
        "pod": {"/affinity": affinity},
        "container": {"/image": manager},
    });
    let sandbox = Sandbox::new();
    kettle::package(&sandbox, &[edit]);
    let findings = sandbox.json(&["validate", "kettle", "--suite", "multiarch"]).findings();
    let rules = findings.iter().filter_map(|finding| text(&finding["rule"]).strip_prefix("multiarch-"));
    rules.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
}

#[test]
fn each_rule_fires_on_its_fault_alone() {
    let registry = Registry::start();
    let one = &registry.push_image("one:1", "linux/amd64");
    let two = &registry.push_index("two:1", &["linux/amd64", "linux/arm64/v8", "unknown/unknown"]);
    let mixed = &registry.push_index("mixed:1", &["linux/amd64", "windows/amd64"]);
    let absent = &registry.reference("absent:1");
    let (both, narrow, wide) = (&["arch.amd64", "arch.arm64"][..], Some(&["amd64"][..]), Some(&["amd64", "arm64"][..]));
    let mut fired = BTreeSet::new();
    for (findings, expected) in [
        (found(&[], one, one, narrow), &[][..]),
        (found(both, two, two, wide), &[]),
        (found(&[], one, two, narrow), &[]),
        (found(&[], one, absent, narrow), &["inspect-failed"]),
        (found(both, one, two, narrow), &["platform-unsupported"]),
        (found(&["arch.amd64"], two, two, wide), &["arch-label-missing"]),
        (found(both, two, one, wide), &["image-arch-missing", "platform-unsupported"]),
        (found(&[], mixed, one, narrow), &["affinity-narrow", "image-os-missing", "os-label-missing"]),
        (found(&[], one, one, None), &["affinity-missing"]),
        (found(&[], one, one, wide), &["affinity-extra"]),
        (found(both, two, two, narrow), &["affinity-narrow"]),
    ] {
        assert_eq!(findings, expected);
        fired.extend(findings.into_iter().map(|rule| format!("multiarch-{rule}")));
    }
    let all = olmkit::rules().into_iter().filter(|rule| rule.suite == olmkit::Suite::Multiarch);
    assert_eq!(fired, all.map(|rule| rule.id.to_owned()).collect());
}
