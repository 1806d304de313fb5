//! Runs the cases in `tests/observed/olm-v0.yaml`, each of which was tried on real OLM.
//!
//! | Key | Meaning |
//! |---|---|
//! | `releases` | Edits of the healthy bundle (see `support::kettle`), oldest first |
//! | `outcome` | What OLM did: `ok`, `install-fails`, `upgrade-fails` or `installs-but-broken` |
//! | `rule` | The rule that must name the fault. It is an error, unless OLM reported success |

use std::fs;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::support::{Sandbox, items, kettle, repository, text};

fn fault(name: &str, case: &Value) -> Option<String> {
    let sandbox = Sandbox::new();
    kettle::package(&sandbox, items(&case["releases"]));
    let run = sandbox.json(&["validate", "kettle"]);
    let is_named = |severities: &[&str]| {
        run.findings_of(text(&case["rule"])).iter().any(|finding| severities.contains(&text(&finding["severity"])))
    };
    let is_right = match text(&case["outcome"]) {
        "ok" => run.code == 0,
        "installs-but-broken" => is_named(&["warning", "error"]),
        "install-fails" | "upgrade-fails" => is_named(&["error"]),
        other => panic!("{name}: no outcome `{other}`"),
    };
    let found: Vec<String> = run.findings().iter().map(|it| format!("{} {}", it["severity"], it["rule"])).collect();
    (!is_right).then(|| format!("{name}: {}, but {found:?}", case["outcome"]))
}

#[test]
fn each_package_gets_the_verdict_of_real_olm() {
    let source = fs::read_to_string(repository().join("tests/observed/olm-v0.yaml")).unwrap();
    let mut file: yaml_serde::Value = yaml_serde::from_str(&source).unwrap();
    file.apply_merge().unwrap();
    let file = Value::deserialize(file).unwrap();
    let cases: Vec<_> = file["cases"].as_object().unwrap().iter().collect();
    let faults: Vec<String> = cases.par_iter().filter_map(|(name, case)| fault(name, case)).collect();
    assert!(cases.len() >= 50 && faults.is_empty(), "{}", faults.join("\n"));
}
