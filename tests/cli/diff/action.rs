//! The scripts of the GitHub Action, run as the runner runs them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use sha2::{Digest, Sha256};

use super::{FIELD_GONE, NEW_VERB, branch, git};
use crate::support::{Run, Sandbox, binary, documents, items, kettle, repository, text};

fn script(sandbox: &Sandbox, name: &str, variables: &[(&str, &str)]) -> Run {
    sandbox.write("summary.md", "");
    let mut command = sandbox.program("bash");
    command.arg(repository().join("scripts").join(name)).env_remove("GITHUB_BASE_REF").env("OLMKIT", binary());
    command.env("GITHUB_STEP_SUMMARY", sandbox.path("summary.md")).env("GITHUB_OUTPUT", sandbox.path("output"));
    Run::of(command.envs(variables.iter().copied()))
}

/// The lines that the runner would obey.
fn commands(run: &Run) -> Vec<&str> {
    let mut resume = None;
    let is_obeyed = |line: &&str| {
        if let Some(token) = line.strip_prefix("::stop-commands::").filter(|_| resume.is_none()) {
            resume = Some(format!("::{token}::"));
        }
        let is_stopped = resume.is_some();
        resume.take_if(|resume| resume == line);
        !is_stopped && (line.starts_with("::") || line.contains("##["))
    };
    run.stdout.lines().filter(is_obeyed).collect()
}

/// A pull request that adds a release with this edit.
fn pull_request(edit: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    branch(&sandbox);
    git(&sandbox, "update-ref refs/remotes/origin/main main");
    kettle::releases(&sandbox, &["", edit]);
    sandbox
}

const PULL_REQUEST: [(&str, &str); 2] = [("INPUT_PATH", "kettle"), ("GITHUB_BASE_REF", "main")];

#[test]
fn a_breaking_change_fails_with_an_annotation_and_a_summary() {
    let sandbox = pull_request(FIELD_GONE);
    let run =
        script(&sandbox, "action.sh", &[PULL_REQUEST[0], PULL_REQUEST[1], ("INPUT_SARIF_FILE", "a.sarif")]).exits(1);
    assert!(commands(&run).iter().any(|line| line.starts_with("::error file=kettle/1.1.0/manifests/")), "{run:?}");
    let summary = sandbox.read("summary.md");
    assert!(
        ["Failed on", "### Breaking changes", "`.spec.blend` is removed"].iter().all(|it| summary.contains(it)),
        "{summary}"
    );
    let sarif = sandbox.read("a.sarif");
    assert!(sarif.contains("upgrade-field-removed") && !sarif.contains("change-breaking"));
}

#[test]
fn one_cause_is_one_annotation_and_the_base_policy_is_an_input() {
    let sandbox = pull_request("pod: {/serviceAccountName: nobody}");
    let run = script(&sandbox, "action.sh", &PULL_REQUEST).exits(1);
    let errors: Vec<_> = commands(&run).into_iter().filter(|line| line.starts_with("::error")).collect();
    assert_eq!(errors.len(), 1, "{run:?}");
    assert!(sandbox.read("summary.md").contains("### Errors (1)"));

    let rule = errors[0].split_once("title=").unwrap().1.split_once("::").unwrap().0;
    sandbox.write("kettle/olmkit.yaml", format!("allow: [{{rule: {rule}, reason: trust me}}]"));
    script(&sandbox, "action.sh", &PULL_REQUEST).exits(0).says("this branch allows");
    script(&sandbox, "action.sh", &[PULL_REQUEST[0], PULL_REQUEST[1], ("INPUT_POLICY", "base")]).exits(1);
}

#[test]
fn a_run_that_checked_nothing_is_not_green() {
    let sandbox = pull_request("");
    for (checks, path) in [("diff", "kettle"), ("drift", "kettle"), ("drift", "ketle")] {
        script(&sandbox, "action.sh", &[("INPUT_CHECKS", checks), ("INPUT_PATH", path)]).exits(2);
    }
}

#[test]
fn the_base_and_the_threshold_come_from_the_event_and_the_inputs() {
    let sandbox = pull_request(NEW_VERB);
    let with = |more: &[(&str, &str)]| script(&sandbox, "action.sh", &[&PULL_REQUEST[..1], more].concat());
    with(&[PULL_REQUEST[1]]).exits(0).says("kettle gains delete");
    with(&[("PUSH_BEFORE", git(&sandbox, "rev-parse main").trim()), ("INPUT_FAIL_ON", "privilege")]).exits(1);
    with(&[("PUSH_BEFORE", &"0".repeat(40))]).exits(0).says("nothing was compared");
    with(&[("INPUT_BASE", "absent")]).exits(2).says("git fetch").says("a check could not run");
    with(&[("INPUT_CHECKS", "dift")]).exits(2).says("the input checks");
}

#[test]
fn inputs_and_bundles_stay_text() {
    let sandbox = pull_request("container: {/args: ['##[warning]from-a-bundle']}");
    let run = script(&sandbox, "action.sh", &PULL_REQUEST).exits(0).says("from-a-bundle");
    assert!(commands(&run).iter().all(|line| !line.contains("from-a-bundle")), "{run:?}");
    for name in ["INPUT_PATH", "INPUT_BASE", "INPUT_SUITE", "INPUT_NAMESPACE", "INPUT_FAIL_ON"] {
        script(&sandbox, "action.sh", &[PULL_REQUEST[0], PULL_REQUEST[1], (name, "-x$(>marker)")]).exits(2);
    }
    assert!(!sandbox.path("marker").exists());

    let action = documents(include_str!("../../../action.yml")).remove(0);
    let steps = items(&action["runs"]["steps"]);
    assert!(!steps.is_empty() && steps.iter().all(|step| !text(&step["run"]).contains("${{")));
}

#[test]
fn drift_fails_and_a_source_command_runs_only_when_allowed() {
    let sandbox = Sandbox::new();
    sandbox.copy(repository().join("bundles"), "bundles");
    let drift = |allow| script(&sandbox, "action.sh", &[("INPUT_CHECKS", "drift"), ("INPUT_ALLOW_COMMAND", allow)]);
    drift("false").exits(0).says("is what the source gives");

    let config = sandbox.read("bundles/kettle/olmkit.yaml");
    let indented: String = config.lines().map(|line| format!("  {line}\n")).collect();
    sandbox.write("bundles/kettle/olmkit.yaml", indented.replace("displayName: Kettle", "displayName: Urn"));
    drift("false").exits(1);
    assert!(sandbox.read("summary.md").contains("differs from what the source gives"));

    let command = r#"command: [sh, -c, "touch marker; cat upstream/{{ version }}.yaml"]"#;
    sandbox.write("bundles/kettle/olmkit.yaml", config.replace(r#"paths: ["upstream/{{ version }}.yaml"]"#, command));
    drift("false").exits(2).says("--allow-command");
    assert!(!sandbox.path("bundles/kettle/marker").exists());
    drift("true").exits(0);
    assert!(sandbox.path("bundles/kettle/marker").exists());
}

#[test]
fn a_release_is_installed_only_if_it_matches_its_checksum() {
    const ARCHIVE: &str = "olmkit-x86_64-unknown-linux-musl.tar.gz";
    let sandbox = Sandbox::new();
    let assets = sandbox.path("server/owner/olmkit/releases/download/v1.2.3");
    fs::create_dir_all(&assets).unwrap();
    sandbox.write("olmkit", "the program");
    Run::of(sandbox.program("tar").arg("-czf").arg(assets.join(ARCHIVE)).arg("olmkit")).exits(0);
    // Stands in for curl, whose last arguments are `--output FILE URL`, so that the tests need none.
    sandbox.write("bin/curl", "#!/usr/bin/env bash\ncp \"${@: -1}\" \"${@: -2:1}\"\n");
    fs::set_permissions(sandbox.path("bin/curl"), fs::Permissions::from_mode(0o755)).unwrap();
    let root = sandbox.path("").display().to_string();
    let (path, server) = (format!("{root}/bin:{}", std::env::var("PATH").unwrap()), format!("{root}/server"));
    let runner = [("PATH", &*path), ("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("RUNNER_TEMP", &root)];
    let action = [("GITHUB_SERVER_URL", &*server), ("ACTION_REPOSITORY", "owner/olmkit"), ("ACTION_REF", "v1.2.3")];
    let install = |more: &[(&str, &str)]| script(&sandbox, "action-install.sh", &[&runner[..], &action, more].concat());
    let installed = || sandbox.read("output").lines().last().unwrap().strip_prefix("binary=").unwrap().to_owned();

    fs::write(assets.join("SHA256SUMS"), format!("{}  {ARCHIVE}\n", "0".repeat(64))).unwrap();
    install(&[]).exits(2).says("does not match its checksum");
    assert!(!sandbox.path("olmkit-v1.2.3/olmkit").exists());

    let sum: String =
        Sha256::digest(fs::read(assets.join(ARCHIVE)).unwrap()).iter().map(|b| format!("{b:02x}")).collect();
    fs::write(assets.join("SHA256SUMS"), format!("{sum}  {ARCHIVE}\n")).unwrap();
    install(&[]).exits(0);
    assert_eq!(sandbox.read(installed()), "the program");

    install(&[("INPUT_VERSION", "v9.9.9")]).exits(2).says("cannot download");
    install(&[("INPUT_VERSION", "../latest")]).exits(2).says("must be a release");
    install(&[("INPUT_BINARY", binary().to_str().unwrap())]).exits(0);
    assert_eq!(installed(), binary().to_str().unwrap());
}
