//! Keeps a copy of each bundle file that a test generates, so that CI can run yamllint on them all.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::tree;

/// Calls `run`. If `OLMKIT_GENERATED` names a folder and `command` generates, what it writes is copied there.
pub fn keeping<T>(command: &mut Command, run: impl FnOnce(&mut Command) -> T) -> T {
    let generates = command.get_args().next().is_some_and(|verb| verb == "generate" || verb == "release");
    let dir = command.get_current_dir().filter(|_| generates).map(Path::to_owned);
    let Some((dir, kept)) = dir.zip(env::var_os("OLMKIT_GENERATED").map(PathBuf::from)) else { return run(command) };
    let before = tree(&dir);
    let result = run(command);
    let is_of_bundle = |path: &Path| {
        let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
        ["manifests", "metadata", "scorecard"].iter().any(|name| folder == *name)
    };
    for (_, bytes) in tree(&dir).into_iter().filter(|file| is_of_bundle(&file.0) && !before.contains(file)) {
        let name = BuildHasherDefault::<DefaultHasher>::default().hash_one(&bytes);
        fs::write(kept.join(format!("{name:x}.yaml")), bytes).unwrap();
    }
    result
}
