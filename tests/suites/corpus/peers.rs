//! `validate` against what its peers report on published bundles.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::services::{corpus, table};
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
    // The reference was not run on the bundles that lie inside a release.
    let is_shared =
        |finding: &&Value| ids.contains(text(&finding["rule"])) && pair(finding).0.matches('/').count() <= 1;
    let shared = || findings.iter().filter(is_shared);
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
    // These are the figures of docs/validation.md.
    assert_eq!((errors.len(), warnings.len()), (448, 12_040));
    assert!(missed_errors.is_empty(), "{missed_errors:?}");
    assert!(missed_warnings.is_empty(), "{missed_warnings:?}");
    assert!(added.len() <= 8, "{added:?}");
}
