//! A git repository in a sandbox.

use super::{Run, Sandbox};

pub fn git(sandbox: &Sandbox, args: &str) -> String {
    let mut command = sandbox.program("git");
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(name);
    }
    let settings = ["user.name=Test", "user.email=test@example.com", "protocol.file.allow=always"];
    command.args(settings.iter().flat_map(|setting| ["-c", setting])).args(args.split(' '));
    Run::of(&mut command).exits(0).stdout
}

pub fn commit(sandbox: &Sandbox) {
    git(sandbox, "add --all");
    git(sandbox, "commit --quiet --allow-empty --message step");
}

/// Makes what the sandbox holds the branch `main`, and starts the branch `work` from it.
pub fn branch(sandbox: &Sandbox) {
    git(sandbox, "init --quiet --initial-branch main");
    commit(sandbox);
    git(sandbox, "checkout --quiet -b work");
}
