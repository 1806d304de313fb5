//! What happens to the user's clone and fork.

use super::hub::executable;
use super::{BRANCH, added, hub_with};
use crate::support::{Sandbox, kettle};

#[test]
fn the_users_branch_and_uncommitted_work_stay_as_they_were() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "files: {extras.yaml: '# None.', bundle.Dockerfile: FROM scratch}", &[]);
    hub.git(&["switch", "--create", "mine"]);
    sandbox.write("hub/mine.txt", "committed");
    hub.commit();
    sandbox.write("hub/README.md", "staged");
    hub.git(&["add", "README.md"]);
    sandbox.write("hub/operators/kettle/ci.yaml", "not: [yaml");
    sandbox.write("hub/operators/kettle/1.1.0/notes.txt", "untracked");
    let users_own = || {
        let mut files = hub.state();
        files.retain(|(path, _)| !path.starts_with(".git") || path.components().count() == 2);
        (files, hub.git(&["worktree", "list"]))
    };
    let before = users_own();

    hub.submit("kettle", "1.1.0", &[]).exits(0).says("operator kettle (1.1.0)");

    assert!(users_own() == before);
    assert_eq!(hub.changes(BRANCH), added("1.1.0", &[]));
    assert_eq!(hub.git(&["log", "-1", "--format=%s", BRANCH]), "operator kettle (1.1.0)");
    let committed = hub.git(&["show", &format!("{BRANCH}:operators/kettle/1.1.0/{}", kettle::CSV)]);
    assert_eq!(committed, sandbox.read(format!("kettle/1.1.0/{}", kettle::CSV)).trim());
    assert_eq!((hub.git(&["ls-remote", "origin", BRANCH]), hub.opened()), (String::new(), None));
}

#[test]
fn a_dry_run_changes_nothing() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    let before = hub.state();
    hub.submit("kettle", "1.1.0", &["--dry-run", "--pr"]).exits(0).says("Would add 3 files").says("## Checklist");
    assert!(hub.state() == before && hub.opened().is_none());
}

#[test]
fn repeating_keeps_one_commit_and_one_pull_request() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    let submit = || hub.submit("kettle", "1.1.0", &["--pr"]).exits(0).says("https://example.com/pull/1");
    let pushed = || hub.git(&["ls-remote", "origin", BRANCH]).split('\t').next().unwrap().to_owned();

    submit();
    let first = hub.git(&["rev-parse", BRANCH]);
    let opened = hub.opened().unwrap();
    let expected = "pr\ncreate\n--repo\nredhat-openshift-ecosystem/community-operators-prod\n--head\nkettle-1.1.0\n";
    assert!(opened.starts_with(expected) && opened.contains("## Changes since 1.0.0"), "{opened}");
    submit().says("is up to date");
    assert_eq!(pushed(), first);

    kettle::releases(&sandbox, &["", "csv: {/spec/keywords: [coffee]}"]);
    submit();
    assert_ne!(pushed(), first);
    assert_eq!(hub.changes(&pushed()), added("1.1.0", &[]));

    hub.git(&["merge", BRANCH]);
    let before = hub.state();
    hub.submit("kettle", "1.1.0", &["--pr"]).exits(0).says("The hub has this release");
    assert!(hub.state() == before);
}

#[test]
fn nobody_elses_commit_is_overwritten() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    hub.submit("kettle", "1.1.0", &["--push"]).exits(0);
    let theirs = hub.git(&["commit-tree", "-p", BRANCH, "-m", "Review", "main^{tree}"]);
    hub.git(&["push", "origin", &format!("{theirs}:refs/heads/{BRANCH}")]);
    kettle::releases(&sandbox, &["", "csv: {/spec/keywords: [coffee]}"]);
    hub.submit("kettle", "1.1.0", &["--push"]).exits(2).says("`git push` failed");
    assert!(hub.git(&["ls-remote", "origin", BRANCH]).starts_with(&theirs));

    hub.git(&["branch", "--force", BRANCH, &theirs]);
    hub.submit("kettle", "1.1.0", &[]).exits(2).says("holds work that olmkit did not make");
    assert_eq!(hub.git(&["rev-parse", BRANCH]), theirs);
}

#[test]
fn the_users_hooks_run_and_a_refusal_leaves_nothing_behind() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    executable(
        &sandbox,
        "hub/.git/hooks/pre-commit",
        "#!/bin/sh\ngit diff --quiet && echo No tea today. >&2\nexit 1\n",
    );
    hub.submit("kettle", "1.1.0", &[]).exits(2).says("No tea today.");
    assert_eq!([hub.git(&["branch", "--list", BRANCH]), hub.git(&["status", "--short"])], ["", ""]);
    assert_eq!(hub.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn the_branch_starts_from_upstream_if_there_is_one() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    hub.git(&["remote", "add", "--fetch", "upstream", "../hub.git"]);
    sandbox.write("hub/private.txt", "");
    hub.commit();
    hub.submit("kettle", "1.1.0", &[]).exits(0).says("`upstream/main`");
    assert_eq!(hub.git(&["rev-parse", &format!("{BRANCH}^")]), hub.git(&["rev-parse", "main^"]));
}

#[test]
fn what_git_would_misread_is_refused_first() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    let before = hub.state();
    for (args, said) in [
        (&["--branch=--force"][..], "cannot be the name of a branch"),
        (&["--branch=main"], "holds work that olmkit did not make"),
        (&["--base=--all"], "has no commit"),
        (&["--push", "--remote=--mirror"], "has no remote"),
    ] {
        hub.submit("kettle", "1.1.0", args).exits(2).says(said);
    }
    sandbox.olmkit(&["submit", "kettle", "1.1.0", "--repo", "hub/operators"]).exits(2).says("inside the repository");
    sandbox.write(".gitconfig", "");
    hub.submit("kettle", "1.1.0", &[]).exits(2).says("who signs off");
    let without_objects = |mut files: Vec<(std::path::PathBuf, _)>| {
        files.retain(|(path, _)| !path.starts_with(".git/objects"));
        files
    };
    assert!(without_objects(hub.state()) == without_objects(before));
}

#[test]
fn a_shallow_clone_replaces_its_own_push() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    let fork = format!("file://{}", sandbox.path("hub.git").display());
    hub.git(&["clone", "--depth=1", "--sparse", "--branch=main", &fork, "../shallow"]);
    let submit = || hub.olmkit(&["submit", "kettle", "1.1.0", "--repo=shallow", "--push"]).exits(0);
    submit();
    kettle::releases(&sandbox, &["", "csv: {/spec/keywords: [coffee]}"]);
    submit().says(&format!("/compare/{BRANCH}"));
    assert!(hub.git(&["-C", "../hub.git", "show", BRANCH]).contains("coffee"));
}

#[test]
fn a_clone_of_the_hub_itself_pushes_to_the_other_remote() {
    let sandbox = Sandbox::new();
    let hub = hub_with(&sandbox, "", &[]);
    hub.git(&["remote", "set-url", "origin", "work:redhat-openshift-ecosystem/community-operators-prod.git"]);
    hub.submit("kettle", "1.1.0", &["--push"]).exits(2).says("is the hub itself");

    hub.git(&["remote", "add", "mine", "git@work:kettle-project/hub.git"]);
    hub.git(&["config", "url.../.insteadOf", "git@work:kettle-project/"]);
    hub.submit("kettle", "1.1.0", &["--pr"]).exits(0).says("Pushed it to `mine`");
    assert!(hub.opened().unwrap().contains(&format!("--head\nkettle-project:{BRANCH}\n")));
}
