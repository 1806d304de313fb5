//! Runs the cases in `tests/generation/*.yaml`, which map rule ids to lists of cases.
//!
//! A case changes the example operator's manifests and generates a bundle from them:
//!
//! | Key | Meaning |
//! |---|---|
//! | `fires`, `passes`, `severity`, `at`, `fix` | As for the validator's cases. A case that does not fire an error must succeed |
//! | `add` | More objects, or text to append |
//! | `edit` | For each kind, JSON pointers into its first object and their new values |
//! | `config` | More keys for `olmkit.yaml` |
//! | `expect` | JSON pointers into the bundle and their values, null for absent. See [`outcome`] |
//!
//! Where a stop shows entries for `olmkit.yaml`, `init --accept-losses` must lead to a bundle.

mod recipes;

use olmkit::{Rule, Suite};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::place;
use crate::rule_cases::cases_in;
use crate::support::project::{MANIFESTS, Written, identity};
use crate::support::{Run, Sandbox, documents, items, kettle, repository, text, tree};

/// Each case with its rule, and its name for a failure: the file, the rule and its number there.
fn cases() -> Vec<(&'static Rule, String, Value)> {
    let mut cases = Vec::new();
    for (file, bytes) in tree(&repository().join("tests/generation")) {
        for (id, bodies) in cases_in(&bytes) {
            let named =
                |(index, body)| (olmkit::rule(&id).unwrap(), format!("{}: {id} #{index}", file.display()), body);
            cases.extend(bodies.into_iter().enumerate().map(named));
        }
    }
    cases
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn prepare(case: &Value) -> Sandbox {
    let mut objects = [documents(MANIFESTS).as_slice(), items(&case["add"])].concat();
    for (kind, edits) in entries(&case["edit"]) {
        let object = objects.iter_mut().find(|object| object["kind"] == **kind).unwrap();
        entries(edits).for_each(|(pointer, value)| kettle::set(object, pointer, value.clone()));
    }
    let stream: String = objects.iter().map(|object| format!("---\n{object:#}\n")).collect();
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", format!("{stream}---\n{}", text(&case["add"])));
    let mut config = json!({"package": "kettle", "source": {"paths": ["../in.yaml"]}});
    entries(&case["config"]).for_each(|(key, value)| config[key] = value.clone());
    sandbox.write("pkg/olmkit.yaml", yaml_serde::to_string(&config).unwrap());
    sandbox
}

/// What `expect` points into: `csv`, `install`, the first Deployment's `pod` and `container`, `examples`, `config`,
/// and `files` and `fates` by `Kind.name`.
fn outcome(sandbox: &Sandbox, run: &Run) -> Value {
    let written = Written::read(sandbox.path("pkg/1.0.0"));
    let files: Value =
        written.objects.iter().map(|object| (identity(object).replace('/', "."), object.clone())).collect();
    let report = run.json();
    let fates: Value = items(&report["objects"])
        .iter()
        .map(|o| (format!("{}.{}", text(&o["kind"]), text(&o["name"])), o["fate"].clone()))
        .collect();
    let (install, pod) = (&written.csv["spec"]["install"]["spec"], written.pod("kettle"));
    json!({"csv": written.csv, "install": install, "pod": pod, "container": pod["containers"][0], "examples": written.examples(), "files": files, "fates": fates, "config": sandbox.yaml("pkg/olmkit.yaml")})
}

fn check(rule: &Rule, name: &str, case: &Value) -> Result<(), String> {
    let sandbox = prepare(case);
    let generate = || sandbox.json(&["generate", "pkg", "1.0.0"]);
    let mut run = generate();
    let failed = |what: &str, run: &Run| {
        let findings = if run.stdout.is_empty() { Vec::new() } else { run.findings() };
        let lines: String = findings
            .iter()
            .map(|f| format!("\n    {}[{}] {}", text(&f["severity"]), text(&f["rule"]), f["message"]))
            .collect();
        Err(format!("{name}: fires {}, passes {}: {what}{lines}{}", case["fires"], case["passes"], run.stderr))
    };
    let severity = case["severity"].as_str().map_or_else(|| rule.severity.to_string(), str::to_owned);
    let stops = case["fires"].is_string() && severity == "error";
    if run.code != i32::from(stops) || sandbox.path("pkg/1.0.0").exists() == stops {
        return failed("wrong exit code, or wrong output", &run);
    }
    let found = run.findings_of(rule.id);
    let expected = found
        .iter()
        .find(|finding| text(&finding["message"]).contains(text(&case["fires"])) && finding["severity"] == severity);
    if if case["fires"].is_string() { expected.is_none() } else { !found.is_empty() } {
        return failed("wrong findings", &run);
    }
    if let Some(fault) = place::fault(&sandbox, case, expected.map(std::slice::from_ref).unwrap_or_default()) {
        return Err(format!("{name}: {fault}"));
    }
    if let Some(finding) = expected.filter(|finding| text(&finding["help"]).contains("add to olmkit.yaml")) {
        if items(&finding["fixes"]).is_empty() != text(&finding["help"]).contains("Only you can decide") {
            return failed("a stop has a fix, or says that only the maintainer can decide", &run);
        }
        sandbox.olmkit(&["init", "pkg", "--accept-losses"]).exits(0);
        run = generate();
        if run.code != 0 {
            return failed("accepting the loss did not get past it", &run);
        }
    }
    let outcome = if case["expect"].is_null() { Value::Null } else { outcome(&sandbox, &run) };
    let actual = |pointer: &str| outcome.pointer(pointer).cloned().unwrap_or_default();
    match entries(&case["expect"]).find(|(pointer, value)| actual(pointer) != **value) {
        Some((pointer, value)) => failed(&format!("{pointer} is {}, not {value}", actual(pointer)), &run),
        None => Ok(()),
    }
}

#[test]
fn every_case_gets_its_verdict_and_its_bundle() {
    let faults: Vec<String> =
        cases().par_iter().filter_map(|(rule, name, case)| check(rule, name, case).err()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_generation_rule_has_a_case_that_fires_and_a_near_miss() {
    // These need releases on disk; the tests of `generate --check`, `release` and the graph have their cases.
    let on_disk = [
        "generate-drift",
        "release-version-differs",
        "release-loss-marked",
        "release-images-unchanged",
        "upgrade-migration-skipped",
        "upgrade-stored-version-kept",
    ];
    let cases = cases();
    let has = |id: &str, key: &str| cases.iter().any(|(rule, _, case)| rule.id == id && case[key].is_string());
    let ids = olmkit::rules().into_iter().filter(|rule| rule.suite == Suite::Generate).map(|rule| rule.id);
    let lacking: Vec<_> = ids.filter(|id| !on_disk.contains(id) && (!has(id, "fires") || !has(id, "passes"))).collect();
    assert_eq!(lacking, [""; 0]);
}
