//! The gate against its oracle: single edits to a repository, each judged by a full validation too.

use std::collections::BTreeSet;
use std::fs;

use rayon::prelude::*;
use serde_json::Value;

use super::catalogs::write_repository;
use super::{branch, commit, git, release};
use crate::support::{Sandbox, documents, text, tree};

const EDITS: u64 = 300;

/// One edit in this many changes no meaning.
const HARMLESS: u64 = 5;

const SHARDS: u64 = 4;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// A package with a template and its catalog, and one in `replaces-mode` with two old faults, one of them allowed.
fn repository() -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    write_repository(&sandbox);
    release(&sandbox, "urn/1.0.0", "1.0.0", None, "files: {manifests/more/notes.txt: text}");
    release(&sandbox, "urn/1.1.0", "1.1.0", Some("1.0.0"), "files: {manifests/broken.yaml: {size: 1}}");
    sandbox.write("urn/ci.yaml", "updateGraph: replaces-mode\nreviewers:\n- someone\n");
    sandbox.write(
        "urn/olmkit.yaml",
        "namespace: kitchen\nallow:\n- rule: bundle-manifests-subdirectory\n  version: 1.0.0\n  reason: published\n",
    );
    let files: Vec<String> =
        tree(&sandbox.path("")).iter().map(|(path, _)| path.to_str().unwrap().to_owned()).collect();
    for path in files.iter().filter(|path| path.contains("/m") && path.ends_with(".yaml")) {
        sandbox.write(path, yaml_serde::to_string(&sandbox.yaml(path)).unwrap());
    }
    branch(&sandbox);
    (sandbox, files)
}

/// The errors of a full validation. To be unable to run is one.
fn faults(sandbox: &Sandbox, edited: Option<&str>) -> BTreeSet<String> {
    let mut faults = BTreeSet::new();
    for (args, is_catalog) in [(&["validate", "."][..], false), (&["catalog", "validate", "catalogs/v4.18"], true)] {
        if edited.is_some_and(|path| path.starts_with("catalogs/") != is_catalog) {
            continue;
        }
        let run = sandbox.json(args);
        let findings = if run.code == 2 { vec![serde_json::json!({"severity": "error"})] } else { run.findings() };
        let errors = findings.into_iter().filter(|finding| finding["severity"] == "error");
        faults.extend(errors.map(|it| ["rule", "file", "message"].map(|key| text(&it[key])).join(" ")));
    }
    faults
}

/// A slip of the hand. Returns what it did.
fn damage(sandbox: &Sandbox, path: &str, random: &mut Random) -> String {
    let mut lines: Vec<String> = sandbox.read(path).lines().map(|line| format!("{line}\n")).collect();
    let (at, other) = (random.below(lines.len()), random.below(lines.len()));
    let beside = |name: &str| std::path::Path::new(path).with_file_name(name);
    let kind = random.below(12);
    match kind {
        0 | 1 => drop(lines.remove(at)),
        2 => lines.insert(at, lines[at].clone()),
        3 => lines[at].insert(0, ' '),
        4 => lines.swap(at, other),
        5 | 6 => {
            let letters: Vec<usize> =
                lines[at].match_indices(|c: char| c.is_ascii_alphanumeric()).map(|it| it.0).collect();
            let letter = letters.get(random.below(letters.len())).copied().unwrap_or_default();
            lines[at].replace_range(letter..=letter, random.pick(&["x", "7", "Z"]));
        }
        7 => lines.insert(at, random.pick(&["---\n", "<<<<<<< ours\n", "\tkey: value\n"]).to_owned()),
        8 => lines.truncate(at),
        9 => sandbox.write(beside(random.pick(&["copy.yaml", "notes.md", "old/copy.yaml"])), lines.concat()),
        _ => {
            fs::remove_file(sandbox.path(path)).unwrap();
            if kind == 10 {
                sandbox.write(path.replace(".yaml", random.pick(&[".yml", ".yaml.orig"])), lines.concat());
            }
            return format!("kind {kind}");
        }
    }
    sandbox.write(path, lines.concat());
    format!("kind {kind} at line {}", at + 1)
}

/// The same content, saved in another way. Returns how.
fn reword(sandbox: &Sandbox, path: &str, random: &mut Random) -> String {
    let content = sandbox.read(path);
    let each =
        |write: fn(&Value) -> String, between| documents(&content).iter().map(write).collect::<Vec<_>>().join(between);
    let kind = random.below(5);
    let saved = match kind {
        _ if !path.ends_with(".yaml") => content.clone(),
        0 => format!("{content}\n# The end.\n"),
        1 => content.replace('\n', "\r\n"),
        2 => each(|document| yaml_serde::to_string(document).unwrap(), "---\n"),
        3 => each(|document| format!("{document:#}\n"), ""),
        _ => content.trim_end().to_owned() + "\n\n\n",
    };
    sandbox.write(path, saved);
    format!("saved in way {kind}")
}

/// Whether the gate is red, or what it got wrong.
fn try_edit(sandbox: &Sandbox, files: &[String], known: &BTreeSet<String>, seed: u64) -> Result<bool, String> {
    let mut random = Random(seed);
    random.below(1);
    // The few files that make the catalogs get half of the edits.
    let in_bundles = random.below(2) == 0;
    let files: Vec<&String> = files.iter().filter(|path| path.contains("/m") == in_bundles).collect();
    let (path, is_harmless) = (random.pick(&files), seed.is_multiple_of(HARMLESS));
    let what = if is_harmless { reword(sandbox, path, &mut random) } else { damage(sandbox, path, &mut random) };
    if seed.is_multiple_of(3) {
        commit(sandbox);
    }
    let gate = sandbox.olmkit(&["diff", ".", "--base", "main"]);
    // A red gate agrees with whatever a full validation finds.
    let missed: Vec<String> = match gate.code {
        0 => faults(sandbox, Some(path)).difference(known).cloned().collect(),
        _ => Vec::new(),
    };
    git(sandbox, "add --all");
    git(sandbox, "reset --quiet --hard main");
    let is_right = missed.is_empty() && (gate.code == 0 || (!is_harmless && [1, 2].contains(&gate.code)));
    is_right
        .then_some(gate.code != 0)
        .ok_or_else(|| format!("{seed}: {path}, {what}: {missed:?}\n{}{}", gate.stdout, gate.stderr))
}

#[test]
fn each_new_error_turns_the_gate_red_and_no_rewording_does() {
    let shard = |shard: u64| {
        let (sandbox, files) = repository();
        let known = faults(&sandbox, None);
        assert_eq!(known.len(), 1, "{known:?}");
        (0..EDITS)
            .filter(|seed| seed % SHARDS == shard)
            .map(|seed| try_edit(&sandbox, &files, &known, seed))
            .collect::<Vec<_>>()
    };
    let outcomes: Vec<_> = (0..SHARDS).into_par_iter().flat_map_iter(shard).collect();
    let wrong: Vec<&str> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err().map(String::as_str)).collect();
    assert!(wrong.is_empty(), "{} of {EDITS}:\n{}", wrong.len(), wrong.join("\n"));
    let red = outcomes.iter().filter(|outcome| **outcome == Ok(true)).count();
    assert!(red >= 100, "only {red} edits did any harm, which proves little");
}
