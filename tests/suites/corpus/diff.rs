//! `diff` finds nothing between a published bundle and itself, or a reformatted copy of it.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::services::{corpus, newest_bundles};
use crate::support::{Sandbox, items, tree};

/// Lists whose order means nothing.
#[rustfmt::skip]
const UNORDERED: &[&str] = &[
    "clusterPermissions", "containers", "deployments", "enum", "installModes", "owned", "permissions", "relatedImages",
    "required", "rules", "subjects", "verbs", "versions", "volumeMounts", "volumes", "webhookdefinitions",
];

fn every_bundle() -> Vec<PathBuf> {
    let folders = walkdir::WalkDir::new(corpus("operators")).min_depth(2).max_depth(2).into_iter().map(Result::unwrap);
    folders.map(walkdir::DirEntry::into_path).filter(|dir| dir.join("manifests").is_dir()).collect()
}

/// What `diff` says of the two, if it says anything.
fn noise(sandbox: &Sandbox, old: &Path, new: &Path) -> Option<String> {
    let run = sandbox.json(&["diff", old.to_str().unwrap(), new.to_str().unwrap(), "--fail-on", "cosmetic"]);
    let report = run.json();
    let is_silent = run.code == 0 && report["changes"] == json!([]) && report["summary"]["ignored"] == 0;
    let told: Vec<_> = items(&report["changes"]).iter().take(3).map(|change| change["message"].to_string()).collect();
    (!is_silent).then(|| format!("{}: {}", old.display(), told.join(", ")))
}

/// Compares `bundle` with a copy whose manifests have other names, in the opposite order, and whose files are rewritten.
fn noise_of_copy(bundle: &Path, rewrite: fn(&str) -> Option<String>) -> Option<String> {
    let sandbox = Sandbox::new();
    for (index, (relative, bytes)) in tree(bundle).into_iter().enumerate() {
        let is_manifest = relative.parent() == Some(Path::new("manifests"));
        let is_visible = !relative.file_name().unwrap().as_encoded_bytes().starts_with(b".");
        let name = if is_manifest && is_visible { format!("manifests/{}.yaml", 9999 - index).into() } else { relative };
        let rewritten = str::from_utf8(&bytes).ok().and_then(|text| rewrite(text.trim_start_matches('\u{FEFF}')));
        sandbox.write(Path::new("copy").join(name), rewritten.map_or(bytes, String::into_bytes));
    }
    noise(&sandbox, bundle, Path::new("copy"))
}

/// A comment on top, and Windows line ends.
fn retyped(text: &str) -> Option<String> {
    Some(format!("# A copy.\n{text}").replace("\r\n", "\n").replace('\n', "\r\n"))
}

/// JSON on one line, with sorted keys and reversed lists, by a reader other than olmkit's.
fn rebuilt(text: &str) -> Option<String> {
    let read = |document| {
        let mut value = yaml_serde::Value::deserialize(document).ok()?;
        value.apply_merge().ok()?;
        serde_json::to_value(value).ok()
    };
    let mut documents: Vec<Value> = yaml_serde::Deserializer::from_str(text).map(read).collect::<Option<_>>()?;
    documents.retain(|document| !document.is_null());
    documents.iter_mut().for_each(reverse_lists);
    Some(documents.iter().map(|document| format!("{document}\n")).collect())
}

fn reverse_lists(value: &mut Value) {
    for (key, child) in value.as_object_mut().into_iter().flatten().filter(|(key, _)| *key != "default") {
        if let Some(list) = child.as_array_mut().filter(|_| UNORDERED.contains(&key.as_str())) {
            list.reverse();
        }
        reverse_lists(child);
    }
    value.as_array_mut().into_iter().flatten().for_each(reverse_lists);
}

#[track_caller]
fn assert_silent(bundles: &[PathBuf], at_least: usize, noise: impl Fn(&PathBuf) -> Option<String> + Sync + Send) {
    let noisy: Vec<String> = bundles.par_iter().filter_map(noise).collect();
    assert!(
        bundles.len() >= at_least && noisy.is_empty(),
        "{} of {}:\n{}",
        noisy.len(),
        bundles.len(),
        noisy.join("\n")
    );
}

#[test]
fn every_bundle_is_the_same_as_itself_and_as_a_retyped_copy() {
    let sandbox = Sandbox::new();
    assert_silent(&every_bundle(), 4900, |dir| noise(&sandbox, dir, dir).or_else(|| noise_of_copy(dir, retyped)));
}

/// The second reader is too slow to do this for every release.
#[test]
fn the_newest_bundle_of_each_package_is_the_same_as_a_rebuilt_copy() {
    assert_silent(&newest_bundles(), 200, |dir| noise_of_copy(dir, rebuilt));
}
