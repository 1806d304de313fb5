//! What both test binaries share: running olmkit, and a small healthy package to break.

// Each binary uses a part of this.
#![allow(dead_code)]

mod generated;
pub mod git;
pub mod kettle;
pub mod manual;
pub mod project;
pub mod web;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The binary under test. `OLMKIT_BIN` names another build of it, such as an optimised one.
pub fn binary() -> PathBuf {
    std::env::var_os("OLMKIT_BIN").map_or_else(|| env!("CARGO_BIN_EXE_olmkit").into(), PathBuf::from)
}

/// A scratch folder. Commands run in it, with it as their home, so that nobody's real settings are read.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        let path = self.path(relative);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    /// The first document of a file, by a reader other than olmkit's.
    pub fn yaml(&self, relative: impl AsRef<Path>) -> Value {
        documents(&self.read(relative)).remove(0)
    }

    /// Copies a folder in, writable.
    pub fn copy(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) {
        for (relative, bytes) in tree(from.as_ref()) {
            self.write(to.as_ref().join(relative), bytes);
        }
    }

    /// Any program, set up to run here.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("HOME", self.0.path()).env("NO_COLOR", "1");
        command
            .env("KUBECONFIG", self.path("no-kubeconfig"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("NO_PROXY", "127.0.0.1,localhost");
        for name in [
            "SOURCE_DATE_EPOCH",
            "DOCKER_CONFIG",
            "REGISTRY_AUTH_FILE",
            "XDG_RUNTIME_DIR",
            "XDG_CONFIG_HOME",
            "KUBERNETES_SERVICE_HOST",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(binary());
        command.args(args);
        command
    }

    pub fn olmkit(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Runs with `--format json`.
    pub fn json(&self, args: &[&str]) -> Run {
        Run::of(self.command(args).args(["--format", "json"]))
    }
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output =
            generated::keeping(command, Command::output).unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        serde_json::from_value(self.json()["findings"].take()).unwrap()
    }

    #[track_caller]
    pub fn findings_of(&self, rule: &str) -> Vec<Value> {
        self.findings().into_iter().filter(|finding| finding["rule"] == rule).collect()
    }
}

/// The documents of a YAML stream that are not empty, by a reader other than olmkit's.
pub fn documents(text: &str) -> Vec<Value> {
    let all = yaml_serde::Deserializer::from_str(text).map(|document| Value::deserialize(document).unwrap());
    all.filter(|document| !document.is_null()).collect()
}

/// Every file below `dir` by relative path, sorted.
pub fn tree(dir: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|entry| (entry.path().strip_prefix(dir).unwrap().to_owned(), fs::read(entry.path()).unwrap())).collect()
}

/// The items of a JSON list; none for anything else.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A JSON string; `""` for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
