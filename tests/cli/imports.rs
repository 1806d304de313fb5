//! The direction of imports, as docs/architecture.md gives it.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::{repository, tree};

/// A module uses only those in earlier rows, and those before it in its own.
const LAYERS: &[&[&str]] = &[
    &["limits", "text"],
    &["error", "yaml"],
    &["k8s"],
    &["olm"],
    &["catalog"],
    &["config"],
    &["finding"],
    &["diff", "rules", "generate"],
    &["load", "publish", "cluster"],
    &["report"],
    &["ops"],
    &["fuzz"],
];

/// The first row of modules that may touch files, programs or the network.
const FIRST_WITH_IO: &str = "load";

/// An error says where it lies, and reading YAML can fail. So these two know each other.
const MUTUAL: (&str, &str) = ("error", "yaml");

/// Each source file of the library, with its top module and its code less comments and unit tests.
fn sources() -> Vec<(String, String, String)> {
    let files =
        tree(&repository().join("src")).into_iter().filter(|(path, _)| path.extension().is_some_and(|it| it == "rs"));
    let read = |(path, bytes): (std::path::PathBuf, Vec<u8>)| {
        let module = path.with_extension("").iter().next().unwrap().to_string_lossy().into_owned();
        let text = String::from_utf8(bytes).unwrap();
        let lines =
            text.lines().take_while(|line| *line != "mod tests {").filter(|line| !line.trim_start().starts_with("//"));
        (path.display().to_string(), module, lines.collect::<Vec<_>>().join("\n"))
    };
    files
        .map(read)
        .filter(|(path, module, _)| !["cli", "main", "lib"].contains(&module.as_str()) && !path.ends_with("tests.rs"))
        .collect()
}

fn rank(module: &str) -> usize {
    LAYERS.concat().iter().position(|known| *known == module).unwrap_or_else(|| panic!("`{module}` is in no layer"))
}

#[test]
fn a_module_uses_only_those_above_it() {
    let import = Regex::new(r"\bcrate::(\{[^}]*\}|[a-z][a-z0-9_]*)").unwrap();
    let mut wrong = BTreeSet::new();
    for (path, module, code) in sources() {
        let lists = import.captures_iter(&code).map(|found| found.extract::<1>().1[0]);
        for used in lists.flat_map(|list| list.trim_matches(['{', '}']).split(", ")) {
            if rank(used) > rank(&module) && (module.as_str(), used) != MUTUAL {
                wrong.insert(format!("{path} uses crate::{used}"));
            }
        }
    }
    assert_eq!(wrong, BTreeSet::new());
}

#[test]
fn pure_modules_and_reports_do_no_input_or_output() {
    let io = Regex::new(
        r"\b(std::(fs|process|env)|fs::|Tcp(Stream|Listener)|crate::(load|publish|cluster))\b|\.(is_dir|is_file)\(\)",
    )
    .unwrap();
    let is_pure = |module: &str| rank(module) < rank(FIRST_WITH_IO) || module == "report";
    let pure = sources().into_iter().filter(|(_, module, _)| is_pure(module));
    let wrong: Vec<_> =
        pure.filter_map(|(path, _, code)| Some(format!("{path}: {}", io.find(&code)?.as_str()))).collect();
    assert_eq!(wrong, [""; 0]);
}
