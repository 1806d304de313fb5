//! Runs the manual's commands as a reader would type them.

use std::path::Path;
use std::process::Command;

use super::{Sandbox, binary, repository};

/// The commands after a `$ ` prompt on a page of `docs`. A page that gains one fails its test until that runs it too.
#[track_caller]
pub fn prompts<const COUNT: usize>(page: &str) -> [String; COUNT] {
    let text = std::fs::read_to_string(repository().join("docs").join(page)).unwrap().replace("\\\n", "");
    let commands: Vec<String> = text.lines().filter_map(|line| line.strip_prefix("$ ")).map(str::to_owned).collect();
    commands.try_into().unwrap_or_else(|commands| panic!("{page} should have {COUNT} commands: {commands:#?}"))
}

/// A sandbox with the repository's examples and Makefile.
pub fn checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in ["bundles", "docs/examples"] {
        sandbox.copy(repository().join(folder), folder);
    }
    sandbox.write("Makefile", include_str!("../../Makefile"));
    sandbox
}

/// A shell that finds the binary under test as `olmkit`, and stand-ins in the sandbox's `bin`.
pub fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let inherited = std::env::var_os("PATH").unwrap();
    let first = binary().parent().map(Path::to_owned).into_iter().chain([sandbox.path("bin")]);
    let search = std::env::join_paths(first.chain(std::env::split_paths(&inherited))).unwrap();
    let mut command = sandbox.program("bash");
    command.args(["-euo", "pipefail", "-c", script]).env("PATH", search).env("OLMKIT", "olmkit");
    command
}
