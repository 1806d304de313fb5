//! The upgrade rules on published history.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::services::{corpus, table};
use crate::support::manual::{prompts, shell};
use crate::support::{Run, Sandbox, documents, items, text};

#[test]
fn every_known_fault_in_published_history_is_an_error() {
    let known: BTreeSet<(String, String)> = table("corpus/history-findings.tsv")
        .into_iter()
        .map(|row| (corpus(&format!("operators/{}", row[0])), row[1].clone()))
        .collect();
    let mut args = vec!["validate"];
    args.extend(known.iter().map(|(bundle, _)| bundle.as_str()));
    let findings = Sandbox::new().json(&args).exits(1).findings();
    let errors = findings.iter().filter(|finding| finding["severity"] == "error");
    let found: BTreeSet<_> = errors.map(|it| (text(&it["bundle"]).to_owned(), text(&it["rule"]).to_owned())).collect();
    assert!(known.len() > 50);
    assert_eq!(&known - &found, BTreeSet::new());
}

#[test]
fn flux_drops_a_version_that_only_its_early_releases_stored() {
    let (sandbox, flux) = (Sandbox::new(), corpus("operators/flux"));
    let findings = sandbox.json(&["validate", &flux]).findings_of("upgrade-stored-version-removed");
    assert_eq!(findings.len(), 3);
    for finding in findings {
        assert!(text(&finding["bundle"]).ends_with("/0.37.0"), "{finding}");
        assert!(text(&finding["message"]).ends_with("`v1alpha2`, which 0.15.3 stored"), "{finding}");
        assert!(text(&finding["related"][0]["file"]).contains("/0.15.3/"), "{finding}");
    }
    let [from_the_first] = prompts("upgrades.md");
    Run::of(shell(&sandbox, &from_the_first).current_dir(corpus(""))).exits(0).says("stuck at 0.36.0");
    sandbox.olmkit(&["graph", &flux, "--from", "0.36.0"]).says("reaches the head, 2.3.0");
}

/// These packages list their images by tag, and the corpus has what opm rendered from them.
#[test]
fn semver_templates_give_the_edges_that_opm_rendered() {
    for package in ["dotvirt-operator", "kairos-operator", "konflux"] {
        let graph = Sandbox::new().json(&["graph", &corpus(&format!("operators/{package}"))]).exits(0).json();
        let name = |version: &Value| {
            text(&items(&graph["releases"]).iter().find(|release| release["version"] == *version).unwrap()["name"])
        };
        let listed: Vec<&Value> = items(&graph["channels"]).iter().flat_map(|it| items(&it["entries"])).collect();
        let edges =
            items(&graph["edges"]).iter().filter(|edge| listed.contains(&&edge["to"]) && edge["via"] != "assumed");
        let ours: BTreeSet<_> = edges.map(|edge| (name(&edge["from"]), name(&edge["to"]))).collect();

        let rendered =
            documents(&fs::read_to_string(corpus(&format!("catalogs/v4.20/{package}/catalog.yaml"))).unwrap());
        let channels = rendered.iter().filter(|object| object["schema"] == "olm.channel");
        let mut theirs = BTreeSet::new();
        for entry in channels.flat_map(|channel| items(&channel["entries"])) {
            let sources = items(&entry["skips"]).iter().chain(entry.get("replaces"));
            theirs.extend(sources.map(|from| (text(from), text(&entry["name"]))));
        }
        assert!(!theirs.is_empty(), "{package}");
        assert_eq!(ours, theirs, "{package}");
    }
}
