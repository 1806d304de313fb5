//! Runs the cases in `tests/rules/*.yaml`. `OLMKIT_CASES=TEXT` runs only the rules or files whose name holds TEXT.
//!
//! A file maps rule ids to lists of cases. A case is an edit of the healthy bundle (see `support::kettle`) with:
//!
//! | Key | Meaning |
//! |---|---|
//! | `fires` | The rule must report, with this text in its message |
//! | `passes` | The rule must be silent; the text says why this is a near miss |
//! | `severity` | What it must report, if not the rule's own severity |
//! | `at` | Where it must report: see `place` |
//! | `fix` | `safe` or `unsafe`, if the finding must have such a fix |
//! | `before` | Edits that make the earlier releases, oldest first |
//! | `package` | Files beside the releases, such as `ci.yaml` |
//! | `args` | More arguments for `validate`. The rule's suite is always on |

use std::collections::BTreeMap;
use std::fs;

use olmkit::{Rule, Suite};
use rayon::prelude::*;
use serde_json::Value;

use crate::place;
use crate::support::{Sandbox, items, kettle, repository, text};

struct Case {
    file: String,
    rule: &'static Rule,
    /// Among the cases of its rule in this file.
    index: usize,
    body: Value,
}

/// The cases of one file by rule id. One case may build on another with `<<`.
pub fn cases_in(file: &[u8]) -> BTreeMap<String, Vec<Value>> {
    let mut file: yaml_serde::Value = yaml_serde::from_slice(file).unwrap();
    file.apply_merge().unwrap();
    yaml_serde::from_value(file).unwrap()
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in fs::read_dir(repository().join("tests/rules")).unwrap().map(Result::unwrap) {
        let file = entry.file_name().into_string().unwrap();
        for (id, bodies) in cases_in(&fs::read(entry.path()).unwrap()) {
            let rule = olmkit::rule(&id).unwrap_or_else(|error| panic!("{file}: {error}"));
            cases.extend(bodies.into_iter().enumerate().map(|(index, body)| Case {
                file: file.clone(),
                rule,
                index,
                body,
            }));
        }
    }
    cases
}

/// What is wrong with the outcome of a case, if anything.
fn fault(case: &Case) -> Option<String> {
    let mut edit = case.body.clone();
    let [fires, passes, severity, _, _, before, package, more] =
        ["fires", "passes", "severity", "at", "fix", "before", "package", "args"]
            .map(|key| edit.as_object_mut().unwrap().remove(key).unwrap_or_default());
    let sandbox = Sandbox::new();
    kettle::package(&sandbox, &[items(&before), &[edit]].concat());
    for (path, content) in package.as_object().into_iter().flatten() {
        sandbox.write(format!("kettle/{path}"), content.as_str().map_or_else(|| format!("{content:#}"), str::to_owned));
    }
    let mut args = vec!["validate", "kettle", "--suite", case.rule.suite.name()];
    args.extend(items(&more).iter().map(text));
    let run = sandbox.json(&args);
    let severity = severity.as_str().map_or_else(|| case.rule.severity.to_string(), str::to_owned);
    let is_right = (run.code == 0 || run.code == 1) && fires.is_string() != passes.is_string() && {
        let found = run.findings_of(case.rule.id);
        let expected =
            |finding: &Value| text(&finding["message"]).contains(text(&fires)) && finding["severity"] == severity;
        let expected: Vec<Value> = found.iter().filter(|finding| expected(finding)).cloned().collect();
        if let Some(fault) = place::fault(&sandbox, &case.body, &expected) {
            return Some(format!("{}: {} #{}: {fault}", case.file, case.rule.id, case.index));
        }
        // A bundle that does not load at all is silent too, and no near miss.
        if fires.is_string() { !expected.is_empty() } else { found.is_empty() && run.json()["summary"]["bundles"] != 0 }
    };
    (!is_right).then(|| {
        let found = if run.stdout.is_empty() { Vec::new() } else { run.findings() };
        let lines: String = found
            .iter()
            .map(|f| format!("\n    {}[{}] {}", text(&f["severity"]), text(&f["rule"]), f["message"]))
            .collect();
        format!("{}: {}: fires {fires}, passes {passes}; got:{lines}{}", case.file, case.rule.id, run.stderr)
    })
}

#[test]
fn every_case_gets_its_verdict() {
    let only = std::env::var("OLMKIT_CASES").unwrap_or_default();
    let chosen: Vec<Case> =
        cases().into_iter().filter(|case| case.file.contains(&only) || case.rule.id.contains(&only)).collect();
    let faults: Vec<String> = chosen.par_iter().filter_map(fault).collect();
    assert!(
        !chosen.is_empty() && faults.is_empty(),
        "{} of {} cases:\n{}",
        faults.len(),
        chosen.len(),
        faults.join("\n")
    );
}

#[test]
fn every_offline_rule_has_a_case_that_fires_and_a_near_miss() {
    let cases = cases();
    let has = |rule: &Rule, key: &str| cases.iter().any(|case| case.rule.id == rule.id && case.body[key].is_string());
    let offline = olmkit::rules().into_iter().filter(|rule| Suite::OFFLINE.contains(&rule.suite));
    let lacking: Vec<_> =
        offline.filter(|rule| !has(rule, "fires") || !has(rule, "passes")).map(|rule| rule.id).collect();
    assert_eq!(lacking, [""; 0]);
}

#[test]
fn rule_ids_are_unique() {
    let mut ids: Vec<_> = olmkit::rules().iter().map(|rule| rule.id).collect();
    ids.sort_unstable();
    assert_eq!(ids.windows(2).find(|pair| pair[0] == pair[1]), None);
}

#[test]
fn the_healthy_package_has_no_finding() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", ""]);
    assert_eq!(sandbox.json(&["validate", "kettle"]).exits(0).findings(), [Value::Null; 0]);
    sandbox.olmkit(&["validate", "kettle", "--suite", "all"]).exits(0);
}
