//! `diff PATH --base REF`, with real git.

use std::fs;

use serde_json::Value;

use super::{FIELD_GONE, NEW_IMAGE, NEW_VERB, branch, changes, commit, edit, git};
use crate::support::{Run, Sandbox, items, kettle, text, tree};

const CHANGED: &str = "diff-published-version-changed";
const REMOVED: &str = "diff-published-version-removed";
const STORED_VERSION: &str = "upgrade-stored-version-removed";
const NO_ACCOUNT: &str = "pod: {/serviceAccountName: nobody}";
const OLD_API: &str =
    "{crd: {/spec/versions/0/name: v1beta1}, csv: {/spec/customresourcedefinitions/owned/0/version: v1beta1}}";

/// A repository whose `main` has the package `kettle` with these releases.
fn published(edits: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, edits);
    branch(&sandbox);
    sandbox
}

fn gate(sandbox: &Sandbox, path: &str) -> Run {
    sandbox.json(&["diff", path, "--base", "main"])
}

/// Each comparison as "NEW < OLD".
fn compared(run: &Run) -> Vec<String> {
    items(&run.json()["compared"])
        .iter()
        .map(|it| format!("{} < {}", text(&it["bundle"]), text(&it["against"])))
        .collect()
}

fn single(sandbox: &Sandbox, dir: &str, version: &str, change: &str) {
    kettle::bundle(sandbox, dir, version, None, &edit(change));
}

#[test]
fn a_new_version_is_compared_with_its_predecessor_and_nothing_is_written() {
    let sandbox = published(&["", ""]);
    kettle::releases(&sandbox, &["", "", NEW_VERB]);
    let before = tree(&sandbox.path(""));
    for path in ["kettle", "kettle/1.2.0/", "./kettle"] {
        let run = gate(&sandbox, path).exits(0).says("kettle gains delete on kettles");
        assert_eq!(compared(&run).concat().replace("./", ""), "kettle/1.2.0 < kettle/1.1.0");
    }
    assert!(before == tree(&sandbox.path("")), "the work tree or the index changed");
    commit(&sandbox);
    let mut inside = sandbox.command(&["diff", ".", "--base", "main", "--fail-on", "privilege"]);
    Run::of(inside.current_dir(sandbox.path("kettle/1.2.0"))).exits(1).says("kettle gains delete");
}

#[test]
fn what_the_base_branch_gained_later_is_no_change() {
    let sandbox = published(&[""]);
    git(&sandbox, "checkout --quiet main");
    kettle::releases(&sandbox, &[NEW_IMAGE, ""]);
    commit(&sandbox);
    git(&sandbox, "checkout --quiet work");
    assert_eq!(changes(&gate(&sandbox, "kettle").exits(0)).len(), 0);
}

#[test]
fn only_the_packages_touched_are_read() {
    let sandbox = Sandbox::new();
    single(&sandbox, "operators/kettle/1.0.0", "1.0.0", NO_ACCOUNT);
    single(&sandbox, "operators/urn/1.0.0", "1.0.0", NO_ACCOUNT);
    sandbox.write("operators/urn/olmkit.yaml", "not: [valid");
    branch(&sandbox);
    single(&sandbox, "operators/kettle/1.1.0", "1.1.0", "");
    assert_eq!(gate(&sandbox, ".").exits(0).json()["summary"]["bundles"], 1);
    git(&sandbox, "rm --quiet -r operators/urn");
    assert_eq!(gate(&sandbox, "operators").exits(1).findings_of(REMOVED)[0]["bundle"], "operators/urn/1.0.0");
}

#[test]
fn a_new_path_is_said_and_still_checked() {
    let sandbox = Sandbox::new();
    branch(&sandbox);
    kettle::releases(&sandbox, &[""]);
    let run = gate(&sandbox, "kettle").exits(0).says("is absent at `main`").says("kettle gains create on events");
    assert_eq!(compared(&run), ["kettle/1.0.0 < "]);
    kettle::releases(&sandbox, &[NO_ACCOUNT]);
    sandbox.write(".gitignore", "kettle\n");
    gate(&sandbox, "kettle").exits(1).says("nobody");
    gate(&sandbox, "ketle").exits(2).says("ketle");
}

#[test]
fn a_published_version_may_be_reformatted_but_not_edited() {
    let sandbox = published(&["", NO_ACCOUNT]);
    let csv = format!("kettle/1.1.0/{}", kettle::CSV);
    sandbox.write(&csv, sandbox.yaml(&csv).to_string());
    assert_eq!(gate(&sandbox, "kettle").exits(0).findings().len(), 0);

    kettle::releases(&sandbox, &["csv: {/spec/displayName: Urn}"]);
    let run = gate(&sandbox, "kettle").exits(1);
    assert_eq!(run.findings_of(CHANGED)[0]["bundle"], "kettle/1.0.0");
    sandbox.write("kettle/olmkit.yaml", format!("allow: [{{rule: {CHANGED}, version: 1.0.0, reason: a typo}}]"));
    gate(&sandbox, "kettle").exits(0).says("a typo");
}

#[test]
fn a_deleted_version_is_a_finding() {
    let sandbox = published(&["", "", ""]);
    git(&sandbox, "rm --quiet -r kettle/1.2.0");
    assert_eq!(gate(&sandbox, ".").exits(1).findings_of(REMOVED)[0]["bundle"], "./kettle/1.2.0");
    gate(&sandbox, "kettle/1.0.0").exits(0);
    sandbox.write("kettle/olmkit.yaml", format!("allow: [{{rule: {REMOVED}, version: 1.2.0, reason: never shipped}}]"));
    gate(&sandbox, "kettle").exits(0);
    fs::remove_dir_all(sandbox.path("kettle")).unwrap();
    assert_eq!(gate(&sandbox, "kettle").exits(1).findings_of(REMOVED).len(), 3);
}

#[test]
fn a_move_is_followed() {
    let sandbox = published(&["", ""]);
    git(&sandbox, "mv kettle urn");
    commit(&sandbox);
    for path in ["urn", "."] {
        let run = gate(&sandbox, path).exits(0).says("`kettle` has moved to `urn`");
        assert_eq!((changes(&run).len(), run.findings().len()), (0, 0));
    }
    single(&sandbox, "urn/1.0.0", "1.0.0", NEW_IMAGE);
    fs::remove_dir_all(sandbox.path("urn/1.1.0")).unwrap();
    let run = gate(&sandbox, "urn").exits(1);
    assert_eq!(compared(&run), ["urn/1.0.0 < main:kettle/1.0.0"]);
    assert_eq!((run.findings_of(CHANGED).len(), run.findings_of(REMOVED).len()), (1, 1));
}

#[test]
fn old_faults_stay_quiet_through_a_move_or_an_allowed_edit() {
    let sandbox = Sandbox::new();
    single(&sandbox, "kettle/1.0.0", "1.0.0", OLD_API);
    single(&sandbox, "kettle/1.1.0", "1.1.0", "csv: {/spec/skips: [kettle.v0.9.0]}");
    sandbox.write("kettle/ci.yaml", "updateGraph: semver-mode\n");
    sandbox.write("kettle/olmkit.yaml", format!("allow: [{{rule: {CHANGED}, reason: a note}}]"));
    branch(&sandbox);
    assert_eq!(sandbox.json(&["validate", "kettle"]).findings_of(STORED_VERSION).len(), 1);
    git(&sandbox, "mv kettle urn");
    gate(&sandbox, ".").exits(0);
    single(&sandbox, "urn/1.0.0", "1.0.0", &OLD_API.replace("csv: {", "csv: {/spec/displayName: Urn, "));
    gate(&sandbox, ".").exits(0).says("a note");
}

#[test]
fn a_folder_renamed_for_a_new_version_removes_the_old_one() {
    let sandbox = published(&[""]);
    git(&sandbox, "mv kettle/1.0.0 kettle/1.0.1");
    single(&sandbox, "kettle/1.0.1", "1.0.1", NEW_IMAGE);
    commit(&sandbox);
    let run = gate(&sandbox, "kettle").exits(1).says("operator:2");
    assert_eq!(compared(&run), ["kettle/1.0.1 < kettle/1.0.0"]);
    assert_eq!(run.findings_of(REMOVED).len(), 1);
}

#[test]
fn a_single_folder_may_change_in_place_and_move() {
    let sandbox = Sandbox::new();
    single(&sandbox, "bundle", "1.0.0", "");
    branch(&sandbox);
    single(&sandbox, "bundle", "1.0.0", NEW_IMAGE);
    assert_eq!(compared(&gate(&sandbox, "bundle").exits(0)), ["bundle < main:bundle"]);
    git(&sandbox, "mv bundle olm");
    single(&sandbox, "olm", "1.1.0", FIELD_GONE);
    let run = gate(&sandbox, "olm").exits(1).says("has moved");
    assert_eq!((changes(&run)[0]["class"].clone(), run.findings_of(REMOVED).len()), (Value::from("breaking"), 0));
}

#[test]
fn a_single_folder_has_its_commits_as_history() {
    let sandbox = Sandbox::new();
    single(&sandbox, "bundle", "1.0.0", OLD_API);
    git(&sandbox, "init --quiet --initial-branch main");
    commit(&sandbox);
    single(&sandbox, "bundle", "1.1.0", "crd: {/spec/versions/-: {name: v1beta1, served: false, storage: false}}");
    branch(&sandbox);
    single(&sandbox, "bundle", "1.2.0", "");
    assert_eq!(gate(&sandbox, "bundle").exits(1).findings_of(STORED_VERSION).len(), 1);
}

#[test]
fn git_history_is_not_judged_as_a_catalog() {
    let sandbox = Sandbox::new();
    single(&sandbox, "bundle", "1.0.0", "");
    branch(&sandbox);
    single(&sandbox, "bundle", "1.1.0", "csv: {/metadata/annotations/olm.skipRange: <1.1.0}");
    gate(&sandbox, "bundle").exits(0);
}

#[test]
fn a_broken_base_is_said_and_earlier_history_stands_in() {
    let sandbox = Sandbox::new();
    single(&sandbox, "bundle", "1.0.0", "");
    git(&sandbox, "init --quiet --initial-branch main");
    commit(&sandbox);
    sandbox.write(format!("bundle/{}", kettle::CSV), "<<<<<<< ours\n[");
    branch(&sandbox);
    single(&sandbox, "bundle", "1.1.0", "");
    gate(&sandbox, "bundle").exits(0).says("cannot be loaded there");
    single(&sandbox, "bundle", "1.1.0", FIELD_GONE);
    gate(&sandbox, "bundle").exits(1).says("`.spec.blend` is removed");
}

#[test]
fn mending_a_broken_release_is_no_edit_but_is_checked() {
    let sandbox = published(&["", &format!("files: {{{}: '['}}", kettle::CSV)]);
    kettle::releases(&sandbox, &["", ""]);
    assert_eq!(compared(&gate(&sandbox, "kettle").exits(0).says("does not parse")), ["kettle/1.1.0 < kettle/1.0.0"]);
    kettle::releases(&sandbox, &["", NO_ACCOUNT]);
    gate(&sandbox, "kettle").exits(1).says("nobody");
}

#[test]
fn a_release_put_between_two_others_answers_for_the_upgrade_out_of_it() {
    let sandbox = Sandbox::new();
    single(&sandbox, "kettle/1.0.0", "1.0.0", "");
    single(&sandbox, "kettle/2.0.0", "2.0.0", NO_ACCOUNT);
    branch(&sandbox);
    single(&sandbox, "kettle/1.1.0", "1.1.0", "");
    gate(&sandbox, "kettle").exits(0);
    single(
        &sandbox,
        "kettle/1.1.0",
        "1.1.0",
        "crd: {/spec/versions/0/storage: false, /spec/versions/-: {name: v2, storage: true}}",
    );
    assert_eq!(gate(&sandbox, "kettle").exits(1).findings_of(STORED_VERSION)[0]["bundle"], "kettle/2.0.0");
}

#[test]
fn new_edges_between_published_releases_are_checked() {
    let sandbox = Sandbox::new();
    single(&sandbox, "kettle/1.0.0", "1.0.0", OLD_API);
    single(&sandbox, "kettle/1.1.0", "1.1.0", "");
    sandbox.write("kettle/ci.yaml", "updateGraph: replaces-mode\n");
    branch(&sandbox);
    sandbox.write("kettle/ci.yaml", "# The same.\nupdateGraph: replaces-mode\n");
    gate(&sandbox, "kettle").exits(0);
    sandbox.write("kettle/ci.yaml", "updateGraph: semver-mode\n");
    assert_eq!(gate(&sandbox, "kettle").exits(1).findings_of(STORED_VERSION).len(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_at_the_base_is_read_as_it_is_on_disk() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    let crd = sandbox.path(format!("kettle/1.0.0/{}", kettle::CRD));
    fs::rename(&crd, sandbox.path("kettle/1.0.0/crd.yaml")).unwrap();
    std::os::unix::fs::symlink("../crd.yaml", crd).unwrap();
    branch(&sandbox);
    sandbox.write("kettle/1.0.0/README.md", "Touched.");
    gate(&sandbox, "kettle").exits(0).says("\"what\": \"kettle/1.0.0/README.md\"").says("\"changes\": []");
}

#[test]
fn an_unknown_ref_names_the_command_that_fetches_it() {
    let sandbox = published(&[""]);
    git(&sandbox, "remote add origin .");
    let with = |reference: &str| sandbox.olmkit(&["diff", "kettle", &format!("--base={reference}")]).exits(2);
    with("origin/main").says("`git fetch origin main:refs/remotes/origin/main`");
    git(&sandbox, "fetch origin main:refs/remotes/origin/main");
    sandbox.olmkit(&["diff", "kettle", "--base", "origin/main"]).exits(0);
    with("--output=written").says("knows no commit");
    assert!(!sandbox.path("written").exists());
}

#[test]
fn a_shallow_clone_names_the_command_that_deepens_it() {
    let sandbox = published(&[""]);
    kettle::releases(&sandbox, &["", ""]);
    commit(&sandbox);
    git(&sandbox, "clone --quiet --no-local --depth 1 --no-single-branch . clone");
    let with = |reference| sandbox.olmkit(&["diff", "clone/kettle", "--base", reference]);
    with("origin/main").exits(2).says("too shallow").says("`git fetch --unshallow`");
    with("HEAD~1").exits(2).says("`git fetch --unshallow`");
    git(&sandbox, "-C clone fetch --quiet --unshallow");
    with("origin/main").exits(0).says("clone/kettle/1.1.0, compared with");
}

#[test]
fn a_folder_outside_git_has_no_base() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    let mut command = sandbox.command(&["diff", "kettle", "--base", "main"]);
    Run::of(command.env("GIT_CEILING_DIRECTORIES", sandbox.path(""))).exits(2).says("not in a git repository");
}
