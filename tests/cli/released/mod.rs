//! What release 0.1.0 promised. It wrote the bundles in `tests/released`, and `contract.yaml` records its interface.

mod library;

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::{Run, Sandbox, items, repository, text, tree};

/// The time at which the bundles were written.
const WRITTEN_AT: &str = "1780000000";

fn released() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(repository().join("tests/released"), "");
    sandbox
}

fn olmkit(sandbox: &Sandbox, line: &str) -> Run {
    let args: Vec<&str> = line.split_whitespace().collect();
    Run::of(sandbox.command(&args).env("SOURCE_DATE_EPOCH", WRITTEN_AT).env("OLMKIT_OFFLINE", "1"))
}

#[test]
fn every_command_keeps_its_flags_and_their_values() {
    let sandbox = released();
    for (command, words) in sandbox.yaml("contract.yaml")["commands"].as_object().unwrap() {
        let help = olmkit(&sandbox, &format!("{command} -h")).exits(0).stdout;
        let offered: BTreeSet<&str> = help.split(|c: char| !c.is_alphanumeric() && c != '-').collect();
        let lost: Vec<&str> = items(words).iter().map(text).filter(|word| !offered.contains(word)).collect();
        assert_eq!(lost, [""; 0], "olmkit {command}");
    }
}

/// Each key as a path through maps, joined by dots.
fn keys(value: &Value, prefix: &str, found: &mut BTreeSet<String>) {
    for (key, child) in value.as_object().into_iter().flatten() {
        found.insert(format!("{prefix}{key}"));
        keys(child, &format!("{prefix}{key}."), found);
    }
    items(value).iter().for_each(|item| keys(item, prefix, found));
}

#[test]
fn every_run_keeps_its_exit_code_and_its_json_keys() {
    for recorded in items(&released().yaml("contract.yaml")["runs"]) {
        let run = olmkit(&released(), &format!("{} --format json", text(&recorded["args"])));
        assert_eq!(recorded["exit"], run.code, "{}: {run:?}", recorded["args"]);
        let mut found = BTreeSet::new();
        if !run.stdout.is_empty() {
            keys(&run.json(), "", &mut found);
        }
        let lost: Vec<&str> = items(&recorded["keys"]).iter().map(text).filter(|key| !found.contains(*key)).collect();
        assert_eq!(lost, [""; 0], "{}", recorded["args"]);
    }
}

#[test]
fn every_rule_keeps_its_id() {
    let contract = released().yaml("contract.yaml");
    let lost: Vec<&str> = items(&contract["rules"]).iter().map(text).filter(|id| olmkit::rule(id).is_err()).collect();
    assert_eq!((items(&contract["rules"]).len(), lost), (425, Vec::new()));
}

#[test]
fn a_stored_package_gives_the_same_bytes() {
    let (sandbox, bundles) = (released(), ["teapot/1.0.0", "teapot/1.1.0", "for-openshift"]);
    olmkit(&sandbox, "generate teapot --check").exits(0);
    let lock = sandbox.read("teapot/olmkit.lock");
    bundles.iter().for_each(|bundle| fs::remove_dir_all(sandbox.path(bundle)).unwrap());
    olmkit(&sandbox, "release teapot 1.0.0").exits(0);
    olmkit(&sandbox, "release teapot 1.1.0").exits(0);
    olmkit(&sandbox, "generate teapot 1.1.0 --target openshift --out for-openshift").exits(0);
    for bundle in bundles {
        let as_text = |dir: &std::path::Path| -> Vec<_> {
            tree(dir).into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
        };
        assert_eq!(as_text(&sandbox.path(bundle)), as_text(&repository().join("tests/released").join(bundle)));
    }
    assert!(sandbox.read("teapot/olmkit.lock").contains(lock.split_once("images:").unwrap().1));
}
