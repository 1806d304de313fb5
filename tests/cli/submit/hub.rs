//! A clone of a hub's repository, with a bare fork beside it and a stand-in for `gh`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::support::{Run, Sandbox, tree};

pub const AUTHOR: &str = "Kettle project <kettle@example.com>";

/// Notes its arguments and the body, and answers as gh does the first time and later.
const GH: &str = r#"#!/bin/sh
if [ -e ../"${PWD##*/}".opened ]; then
  printf 'a pull request for this branch already exists:\nhttps://example.com/pull/1\n' >&2
  exit 1
fi
for body; do :; done
{ printf '%s\n' "$@"; cat "$body"; } > ../"${PWD##*/}".opened
echo https://example.com/pull/1
"#;

pub struct Hub<'a> {
    sandbox: &'a Sandbox,
    dir: &'a str,
}

impl<'a> Hub<'a> {
    /// Commits what the folder `dir` holds to `main`, and pushes that to the remote `origin`, which is `DIR.git`.
    pub fn new(sandbox: &'a Sandbox, dir: &'a str) -> Self {
        sandbox.write(".gitconfig", "[user]\nname = Kettle project\nemail = kettle@example.com\n[gc]\nauto = 0\n");
        sandbox.write(format!("{dir}/README.md"), "A hub.\n");
        executable(sandbox, "bin/gh", GH);
        let (hub, fork) = (Self { sandbox, dir }, format!("../{dir}.git"));
        hub.git(&["init", "--initial-branch=main"]);
        hub.commit();
        hub.git(&["init", "--bare", &fork]);
        hub.git(&["remote", "add", "origin", &fork]);
        hub.git(&["push", "origin", "main"]);
        hub
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        Run::of(self.sandbox.program("git").args(["-C", self.dir]).args(args)).exits(0).stdout.trim().to_owned()
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", "Publish"]);
    }

    pub fn submit(&self, package: &str, version: &str, more: &[&str]) -> Run {
        self.olmkit(&[&["submit", package, version, "--repo", self.dir], more].concat())
    }

    /// Runs with the stand-in for `gh`.
    pub fn olmkit(&self, args: &[&str]) -> Run {
        let path = format!("{}:{}", self.sandbox.path("bin").display(), std::env::var("PATH").unwrap());
        Run::of(self.sandbox.command(args).env("PATH", path))
    }

    /// What `branch` changes, as `A\tPATH` lines, after asserting that it is one signed-off commit on `main`.
    #[track_caller]
    pub fn changes(&self, branch: &str) -> Vec<String> {
        assert_eq!(self.git(&["rev-parse", &format!("{branch}^")]), self.git(&["rev-parse", "main"]));
        let signature = self.git(&["log", "-1", "--format=%an <%ae>%n%(trailers:key=Signed-off-by)", branch]);
        assert_eq!(signature, format!("{AUTHOR}\nSigned-off-by: {AUTHOR}"));
        self.git(&["diff", "--name-status", "main", branch]).lines().map(str::to_owned).collect()
    }

    /// Every file of the clone, those of git included.
    pub fn state(&self) -> Vec<(PathBuf, Vec<u8>)> {
        tree(&self.sandbox.path(self.dir))
    }

    /// The arguments and the body that `gh` was given.
    pub fn opened(&self) -> Option<String> {
        fs::read_to_string(self.sandbox.path(format!("{}.opened", self.dir))).ok()
    }
}

pub fn executable(sandbox: &Sandbox, path: &str, script: &str) {
    sandbox.write(path, script);
    fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}
