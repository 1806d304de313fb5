//! `release`, on a copy of the example package, and what is left when a write is cut short.

mod single;

use std::process::Stdio;
use std::time::Instant;

use crate::support::project::Written;
use crate::support::{Sandbox, kettle, repository, tree};

const RELEASE: &[&str] = &["release", "kettle", "0.4.0"];

/// Without 0.4.0, which `make release` may have added to the checkout.
fn example() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(repository().join("bundles/kettle"), "kettle");
    let _ = std::fs::remove_dir_all(sandbox.path("kettle/0.4.0"));
    sandbox
}

fn edit(sandbox: &Sandbox, path: &str, from: &str, to: &str) {
    let text = sandbox.read(path);
    assert!(text.contains(from), "{from} in {path}");
    sandbox.write(path, text.replace(from, to));
}

#[test]
fn the_example_package_is_what_its_source_gives() {
    let sandbox = example();
    sandbox.olmkit(&["generate", "kettle", "--check"]).exits(0);
    sandbox.olmkit(&["validate", "kettle", "--suite", "all"]).exits(0);
}

#[test]
fn a_release_joins_the_graph_and_a_rerun_changes_nothing() {
    let sandbox = example();
    sandbox.olmkit(&["generate", "kettle", "0.4.0", "--out", "generated"]).exits(0);
    sandbox.olmkit(RELEASE).exits(0).says("gains create").says("Released");
    assert_eq!(Written::read(sandbox.path("kettle/0.4.0")).csv["spec"]["replaces"], "kettle.v0.3.0");
    assert_eq!(tree(&sandbox.path("kettle/0.4.0")), tree(&sandbox.path("generated")));
    let released = tree(&sandbox.path("kettle"));
    sandbox.olmkit(RELEASE).exits(0).says("nothing changed");
    sandbox.olmkit(&["release", "kettle", "0.3.0"]).exits(0).says("nothing changed");
    sandbox
        .olmkit(&[RELEASE, &["--from", "kettle/upstream/0.3.0.yaml"]].concat())
        .exits(1)
        .says("release-version-differs");
    assert_eq!(tree(&sandbox.path("kettle")), released);
}

#[test]
fn a_version_that_an_old_release_stored_cannot_be_dropped() {
    let sandbox = example();
    edit(&sandbox, "kettle/upstream/0.4.0.yaml", "name: v1alpha1", "name: v1beta1");
    for command in ["release", "generate"] {
        sandbox
            .olmkit(&[command, "kettle", "0.4.0"])
            .exits(1)
            .says("upgrade-stored-version-removed")
            .says("kettle/0.1.0/");
        assert!(!sandbox.path("kettle/0.4.0").exists());
    }
    sandbox
        .olmkit(&["generate", "kettle", "0.4.0", "--out", "draft"])
        .exits(0)
        .says("warning[upgrade-stored-version-removed]");
}

#[test]
fn an_old_fault_does_not_block_a_release_and_a_warning_does_on_request() {
    let sandbox = example();
    edit(&sandbox, "kettle/0.1.0/manifests/kettle_v1_service.yaml", "kind: Service", "kind: DaemonSet");
    edit(&sandbox, "kettle/olmkit.yaml", "  minKubeVersion: 1.29.0\n", "");
    sandbox.olmkit(&["validate", "kettle"]).exits(1);
    sandbox.olmkit(&[RELEASE, &["--fail-on", "warning"]].concat()).exits(1).says("was not released");
    assert!(!sandbox.path("kettle/0.4.0").exists());
    sandbox.olmkit(RELEASE).exits(0);
}

#[test]
fn runs_at_once_leave_one_whole_bundle() {
    let sandbox = example();
    sandbox.olmkit(&["generate", "kettle", "0.4.0", "--out", "expected"]).exits(0);
    for command in ["release", "generate"] {
        let runs: Vec<_> = (0..4)
            .map(|_| sandbox.command(&[command, "kettle", "0.4.0"]).stdout(Stdio::null()).spawn().unwrap())
            .collect();
        assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
        assert_eq!(tree(&sandbox.path("kettle/0.4.0")), tree(&sandbox.path("expected")));
    }
}

/// The kills are spread over the end of a run, where it writes. Whenever they land, the outcome must be whole.
#[test]
fn a_kill_leaves_the_bundle_wholly_old_or_wholly_new() {
    let sandbox = example();
    sandbox.olmkit(&["generate", "kettle", "0.4.0", "--from", "kettle/upstream/0.3.0.yaml", "--out", "old"]).exits(0);
    let started = Instant::now();
    sandbox.olmkit(&["generate", "kettle", "0.4.0", "--out", "new"]).exits(0);
    let usual = started.elapsed();
    let (old, new, dir) = (tree(&sandbox.path("old")), tree(&sandbox.path("new")), sandbox.path("kettle/0.4.0"));
    for (round, seed) in kettle::noise(200).bytes().enumerate() {
        let _ = std::fs::remove_dir_all(&dir);
        let replaces = round % 2 == 0;
        if replaces {
            sandbox.copy(sandbox.path("old"), &dir);
        }
        let mut run = sandbox
            .command(&[if replaces { "generate" } else { "release" }, "kettle", "0.4.0"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(usual * u32::from(seed) / 110);
        let _ = (run.kill(), run.wait());
        let found = dir.exists().then(|| tree(&dir));
        assert!(found.as_ref() == Some(&new) || found.as_ref() == replaces.then_some(&old), "round {round}");
    }
    sandbox.olmkit(&["generate", "kettle", "0.4.0"]).exits(0);
    assert_eq!(sandbox.json(&["validate", "kettle"]).exits(0).json()["summary"]["bundles"], 4);
}

/// A limit on file size fails a write midway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_failed_write_keeps_the_old_bundle() {
    let sandbox = example();
    let before = tree(&sandbox.path("kettle"));
    let mut limited = sandbox.program("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" generate kettle 0.3.0 --from kettle/upstream/0.4.0.yaml"]);
    crate::support::Run::of(limited.arg(crate::support::binary())).exits(2).says("cannot write kettle/0.3.0");
    assert_eq!(tree(&sandbox.path("kettle")), before);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new().command(&["rules"]).stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
