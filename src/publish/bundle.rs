//! Putting a bundle in its folder, and keeping a Dockerfile outside it up to date.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::atomic;
use crate::error::{Error, Result};
use crate::load::{Store, discover, folder};
use crate::olm::bundle::EXTRAS_FILE;
use crate::olm::file::FolderEntry;
use crate::olm::{Bundle, File};
use crate::rules::bundle::dockerfile::labels;

pub const DOCKERFILE: &str = "bundle.Dockerfile";

/// Whether olmkit writes this part of a bundle folder. Other files there, such as `release-config.yaml`, are the
/// maintainer's.
pub fn is_generated(file: &File) -> bool {
    let top = file.relative.split('/').next().unwrap_or_default();
    matches!(top, "manifests" | "metadata" | "tests" | DOCKERFILE | EXTRAS_FILE)
}

fn contents<'a>(files: impl Iterator<Item = &'a File>) -> impl Iterator<Item = (&'a str, &'a [u8])> {
    files.filter_map(|file| Some((file.relative.as_str(), file.bytes()?)))
}

/// Whether `dir` is absent or an empty folder.
pub fn is_vacant(dir: &Path) -> bool {
    fs::read_dir(dir).map_or_else(|_| !dir.exists(), |mut entries| entries.next().is_none())
}

/// Adds the bundle, and fails if its folder has content.
pub fn add(bundle: &Bundle) -> Result<()> {
    atomic::create_folder(&bundle.dir, contents(bundle.files.iter()))
}

/// Writes the bundle in the place of an earlier one, and of nothing else.
pub fn replace(bundle: &Bundle) -> Result<()> {
    let dir = &bundle.dir;
    let refuse = |why: String| {
        Error::new(format!("{} is not replaced: {why}", dir.display()))
            .with_help("choose another folder with `--out`, or move this one away")
    };
    if is_vacant(dir) {
        return atomic::replace_folder(dir, contents(bundle.files.iter()));
    }
    if !discover::is_bundle(dir) {
        return Err(refuse("it is not a bundle".to_owned()));
    }
    let old = folder::bundle(dir, &Store::default());
    let others = || old.files.iter().filter(|file| !is_generated(file));
    if let Some(stranger) = others().find(|file| !matches!(file.entry, FolderEntry::File(_))) {
        return Err(refuse(format!("`{}` in it is no part of a bundle", stranger.relative)));
    }
    atomic::replace_folder(dir, contents(bundle.files.iter().chain(others())))
}

/// The text of a Dockerfile whose context holds the bundle in `folder`.
///
/// `generated` is the one that belongs inside the bundle. Of an `existing` one, only its labels and those that were
/// `formerly` generated are touched, and the line that copies the scorecard's tests. The rest is the maintainer's.
pub fn outer_dockerfile(existing: Option<&str>, generated: &str, formerly: &BTreeSet<String>, folder: &str) -> String {
    let moved = |line: &str| match line.strip_prefix("COPY ").and_then(|paths| paths.split_once(' ')) {
        Some((from, to)) if folder.contains(char::is_whitespace) => {
            format!("COPY {}", serde_json::json!([format!("{folder}/{from}"), to]))
        }
        Some((from, to)) => format!("COPY {folder}/{from} {to}"),
        None => line.to_owned(),
    };
    let fresh: Vec<String> = generated.lines().map(moved).collect();
    let Some(existing) = existing else { return fresh.join("\n") + "\n" };
    let mut lines: Vec<Option<String>> = existing.lines().map(|line| Some(line.to_owned())).collect();
    let (found, wanted) = (labels(existing), labels(generated));
    let line_of = |key: &str| wanted.iter().rfind(|it| it.key == key).map(|it| fresh[it.line as usize - 1].clone());
    for label in &found {
        let line = &mut lines[label.line as usize - 1];
        let is_alone = found.iter().filter(|other| other.line == label.line).count() == 1
            && line.as_ref().is_some_and(|text| !text.trim_end().ends_with('\\'));
        let is_ours = formerly.contains(&label.key) || label.key.starts_with("operators.operatorframework.io.");
        match wanted.iter().rfind(|it| it.key == label.key) {
            Some(new) if is_alone && new.value != label.value => *line = line_of(&label.key),
            None if is_alone && is_ours => *line = None,
            _ => {}
        }
    }
    let copies_tests = |line: &String| line.starts_with("COPY") && line.contains("tests/scorecard");
    let tests = fresh.iter().find(|line| copies_tests(line));
    let mut lines: Vec<String> =
        lines.into_iter().flatten().filter(|line| tests.is_some() || !copies_tests(line)).collect();
    if !lines.iter().any(copies_tests) {
        lines.extend(tests.cloned());
    }
    // The last label of a key wins, so one that shares its line with others is corrected by a later line.
    let now = labels(&lines.join("\n"));
    let is_right = |key: &str, value: &str| now.iter().rfind(|it| it.key == key).is_some_and(|it| it.value == value);
    lines.extend(wanted.iter().filter(|it| !is_right(&it.key, &it.value)).filter_map(|it| line_of(&it.key)));
    let line_end = if existing.contains("\r\n") { "\r\n" } else { "\n" };
    lines.join(line_end) + line_end
}
