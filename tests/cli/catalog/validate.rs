//! The rules of `catalog validate`, and which files it reads.

use serde_json::Value;

use crate::place;
use crate::support::{Sandbox, documents, items, kettle, text};

fn cases() -> Value {
    documents(include_str!("cases.yaml")).remove(0)
}

fn catalog(objects: &Value) -> Sandbox {
    catalog_in("catalog", objects)
}

fn catalog_in(folder: &str, objects: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        format!("{folder}/kettle/catalog.yaml"),
        items(objects).iter().map(|it| format!("---\n{it:#}\n")).collect::<String>(),
    );
    sandbox
}

#[test]
fn every_case_gets_its_verdict() {
    let cases = cases();
    let mut misplaced = Vec::new();
    for (rule, edits) in cases.as_object().unwrap().iter().filter(|(key, _)| *key != "healthy") {
        for (index, edit) in items(edits).iter().enumerate() {
            let mut objects = cases["healthy"].clone();
            for (pointer, value) in edit.as_object().unwrap().iter().filter(|(key, _)| key.starts_with('/')) {
                kettle::set(&mut objects, pointer, value.clone());
            }
            let folder = edit["in"].as_str().unwrap_or("catalog");
            let sandbox = catalog_in(folder, &objects);
            sandbox.write("config.yaml", "allowed_bundle_registries: [example.com/]");
            let run = sandbox.json(&["catalog", "validate", folder]);
            let found = run.findings_of(rule);
            let is_expected = |finding: &&Value| text(&finding["message"]).contains(text(&edit["fires"]));
            let expected: Vec<Value> = found.iter().filter(is_expected).cloned().collect();
            assert_eq!(expected.is_empty(), !edit["fires"].is_string(), "{rule}: {edit}\n{}", run.stdout);
            let fault = place::fault(&sandbox, edit, &expected);
            misplaced.extend(fault.map(|fault| format!("cases.yaml: {rule} #{index}: {fault}")));
        }
    }
    assert!(
        misplaced.is_empty(),
        "{}",
        misplaced.join(
            "
"
        )
    );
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
    sandbox.write("catalog/kettle/.indexignore", "README.md\n!*.yaml\nobjects\n");
    assert_eq!(refused(), [""; 0], "the last line decides, even if it names a folder");
}

#[test]
fn a_file_is_cut_into_documents_as_opm_cuts_it() {
    let sandbox = catalog(&cases()["healthy"]);
    let utf16: Vec<u8> = "\u{FEFF}schema: a\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, expected) in [
        (&b"---\n# Note.\nschema: a\n---\n"[..], None),
        (b"", None),
        (b"# Note.\n---\nschema: a\n", Some(("catalog-schema-missing", 2))),
        (b"# Note.\n", Some(("catalog-schema-missing", 1))),
        (b"schema: a\n---\n---\nschema: b\n", None),
        (b"schema: a\n---\n\n---\nschema: b\n", Some(("catalog-schema-missing", 4))),
        (b"schema: a\n...\nschema: b\n", Some(("catalog-parse", 3))),
        (&utf16, Some(("catalog-parse", 1))),
    ] {
        sandbox.write("catalog/more.yaml", content);
        let findings = sandbox.json(&["catalog", "validate", "catalog"]).findings();
        let found: Vec<_> = findings.iter().map(|it| (text(&it["rule"]), it["line"].as_u64().unwrap())).collect();
        assert_eq!(found, Vec::from_iter(expected), "{}", String::from_utf8_lossy(content));
    }
}

#[test]
fn a_path_without_a_catalog_is_never_green() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    sandbox.write("empty/catalog.yaml", "# Nothing yet.\n");
    sandbox.write("templates/basic.yaml", "schema: olm.template.basic\nentries: []");
    for (path, said) in [
        ("empty", "holds no catalog"),
        ("templates", "these are templates"),
        ("absent", "cannot read"),
        ("kettle/1.0.0", "is a bundle"),
    ] {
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
