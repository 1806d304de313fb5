//! The rules of `catalog validate`, and which files it reads.

use serde_json::Value;

use crate::support::{Sandbox, documents, items, kettle, text};

fn cases() -> Value {
    documents(include_str!("cases.yaml")).remove(0)
}

fn catalog(objects: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "catalog/kettle/catalog.yaml",
        items(objects).iter().map(|it| format!("---\n{it:#}\n")).collect::<String>(),
    );
    sandbox
}

#[test]
fn every_case_gets_its_verdict() {
    let cases = cases();
    for (rule, edits) in cases.as_object().unwrap().iter().filter(|(key, _)| *key != "healthy") {
        for edit in items(edits) {
            let mut objects = cases["healthy"].clone();
            for (pointer, value) in edit.as_object().unwrap().iter().filter(|(key, _)| key.starts_with('/')) {
                kettle::set(&mut objects, pointer, value.clone());
            }
            let run = catalog(&objects).json(&["catalog", "validate", "catalog"]);
            let found = run.findings_of(rule);
            let is_expected = |finding: &Value| {
                let is_placed = finding["file"] == "catalog/kettle/catalog.yaml" && finding["line"].is_u64();
                is_placed && text(&finding["message"]).contains(text(&edit["fires"]))
            };
            let is_right = if edit["fires"].is_string() { found.iter().any(is_expected) } else { found.is_empty() };
            assert!(is_right, "{rule}: {edit}\n{}", run.stdout);
        }
    }
}

#[test]
fn every_catalog_rule_has_a_case_that_fires_and_a_near_miss() {
    let cases = cases();
    let rules: Vec<_> = olmkit::rules().into_iter().filter(|rule| rule.id.starts_with("catalog-")).collect();
    assert!(!rules.is_empty());
    for rule in rules {
        for verdict in ["fires", "passes"] {
            assert!(items(&cases[rule.id]).iter().any(|case| case[verdict].is_string()), "{} {verdict}", rule.id);
        }
    }
}

#[test]
fn every_file_is_read_unless_it_is_ignored() {
    let sandbox = catalog(&cases()["healthy"]);
    let refused = || {
        let findings = sandbox.json(&["catalog", "validate", "catalog"]).findings();
        findings.iter().map(|finding| text(&finding["file"]).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(refused(), [""; 0]);
    for path in ["README.md", "kettle/README.md", "kettle/objects/a.yaml", "kettle/objects/b.json"] {
        sandbox.write(format!("catalog/{path}"), "Not: a: catalog");
    }
    assert_eq!(refused().len(), 4);
    sandbox.write("catalog/.indexignore", "# Notes\r\n/*.md\r\nobjects/\r\n");
    assert_eq!(refused(), ["catalog/kettle/README.md"]);
    sandbox.write("catalog/kettle/.indexignore", "**/*\n!*.yaml\n");
    assert_eq!(refused(), ["catalog/kettle/objects/a.yaml"]);
}

#[test]
fn a_path_without_a_catalog_is_never_green() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    sandbox.write("empty/catalog.yaml", "# Nothing yet.\n");
    for (path, said) in [("empty", "holds no catalog"), ("absent", "cannot read"), ("kettle/1.0.0", "is a bundle")] {
        sandbox.olmkit(&["catalog", "validate", path]).exits(2).says(said);
    }
}

#[test]
fn no_image_is_built_of_a_catalog_with_an_error() {
    let sandbox = catalog(&cases()["healthy"]);
    let build = |out| sandbox.olmkit(&["catalog", "build", "catalog", "--base", "scratch", "--out", out]);
    assert_eq!(build("first").exits(0).stdout, build("second").exits(0).stdout);
    sandbox.write("catalog/README.md", "Read me.");
    build("third").exits(1).says("catalog-parse");
    assert!(!sandbox.path("third").exists());
}
