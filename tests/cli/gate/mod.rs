//! What the gate looks at, what it says of the rest, and how its report reads.

mod catalogs;
mod discovery;
mod edits;
mod exceptions;
mod output;

use crate::support::git::{branch, commit, git};
use crate::support::{Run, Sandbox, items, kettle, text};

const NO_ACCOUNT: &str = "pod: {/serviceAccountName: nobody}";

/// A release of `kettle` in `dir`.
fn release(sandbox: &Sandbox, dir: &str, version: &str, replaces: Option<&str>, edit: &str) {
    kettle::bundle(sandbox, dir, version, replaces, &crate::support::documents(edit).pop().unwrap_or_default());
}

#[track_caller]
fn replace(sandbox: &Sandbox, path: &str, from: &str, to: &str) {
    let content = sandbox.read(path);
    assert!(content.contains(from), "no {from:?} in {content}");
    sandbox.write(path, content.replacen(from, to, 1));
}

fn gate(sandbox: &Sandbox, path: &str) -> Run {
    sandbox.json(&["diff", path, "--base", "main"])
}

/// The values of one key in a list of the JSON output.
fn each(run: &Run, list: &str, key: &str) -> Vec<String> {
    items(&run.json()[list]).iter().map(|item| text(&item[key]).to_owned()).collect()
}

fn errors(run: &Run) -> Vec<String> {
    let errors = run.findings().into_iter().filter(|finding| finding["severity"] == "error");
    errors.map(|finding| text(&finding["rule"]).to_owned()).collect()
}
