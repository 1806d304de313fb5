//! Writing a catalog's files so that nothing is lost, and nothing is left that opm would trip over.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::catalog::{self, package_of};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::load;
use crate::olm::File;
use crate::publish::atomic::{self, Turn};
use crate::report::Report;
use crate::text::quoted_list;

/// Waits for other runs on the catalog, and removes what a killed one left. `root` may be one file.
pub fn take_turn(root: &Path, report: &mut Report) -> Result<Turn> {
    let turn = Turn::take(root)?;
    for path in atomic::leftovers(root) {
        fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        report.actions.push(format!("Removed {}, which an interrupted run left.", path.display()));
    }
    Ok(turn)
}

/// Puts whole packages into the folder `root`, in place of what it has of them in the same files.
pub fn folder(root: &Path, files: &[File], report: &mut Report) -> Result<()> {
    let mut findings = Findings::default();
    super::check_for_openshift(files, &mut findings);
    report.add(findings);
    if report.fails(Severity::Error) {
        report.sources.extend(files.iter().filter_map(|file| Some((file.path.clone(), file.content()?.clone()))));
        return Ok(());
    }
    fs::create_dir_all(root).map_err(Error::io("write", root))?;
    let _turn = take_turn(root, report)?;
    let packages: BTreeSet<&str> = catalog::by_package(files.iter().flat_map(File::documents)).into_keys().collect();
    let is_replaced = |relative: &str| files.iter().any(|file| file.relative == relative);
    let mentions = |file: &File, word: &str| {
        file.bytes().is_some_and(|bytes| memchr::memmem::find(bytes, word.as_bytes()).is_some())
    };
    // The folder may hold much else, such as a project's sources.
    let matters = |file: &File| {
        is_replaced(&file.relative) || (mentions(file, "olm.") && packages.iter().any(|name| mentions(file, name)))
    };
    for old in load::catalog::read_those(root, matters)? {
        let held = catalog::by_package(old.documents());
        let (ours, others): (Vec<&str>, Vec<&str>) = held.into_keys().partition(|name| packages.contains(name));
        let (names, fault) = match is_replaced(&old.relative) {
            true => (others, "which would be lost"),
            false => (ours, "so the catalog would have it twice"),
        };
        if let Some(object) = old.documents().find(|&object| names.contains(&package_of(object))) {
            return Err(Error::new(format!("this file holds {}, {fault}", quoted_list(names)))
                .at(object)
                .with_help("add to the catalog with `--into`, or move this file away"));
        }
    }
    refuse_excluded(root, files)?;
    put(files.iter().map(|file| (file.path.to_path_buf(), file)), report)
}

/// Writes the `changed` files of the catalog at `root`, which had the files `before`.
pub fn changes(root: &Path, before: &[File], changed: &[File], report: &mut Report) -> Result<()> {
    refuse_excluded(root, changed)?;
    for file in changed {
        let known = before.iter().find(|old| old.relative == file.relative).and_then(File::bytes);
        // An editor takes no turn, nor does a run that names the catalog by another folder.
        if load::folder::read_file(&file.path).ok().as_deref() != known {
            return Err(Error::new(format!(
                "{} changed while olmkit ran, so nothing was written",
                file.path.display()
            ))
            .with_help("run the command again"));
        }
    }
    // A link keeps pointing at the new content.
    put(
        changed.iter().map(|file| (fs::canonicalize(&file.path).unwrap_or_else(|_| file.path.to_path_buf()), file)),
        report,
    )
}

fn refuse_excluded(root: &Path, files: &[File]) -> Result<()> {
    if !root.is_dir() {
        return Ok(());
    }
    let exclusions = load::catalog::exclusions(root)?;
    files.iter().find(|file| !exclusions.keeps(&file.relative)).map_or(Ok(()), |file| {
        Err(Error::new(format!("{} would be no part of the catalog: `.indexignore` excludes it", file.path.display()))
            .with_help("change that pattern, or write the other syntax with `--format`"))
    })
}

fn put<'a>(files: impl Iterator<Item = (PathBuf, &'a File)>, report: &mut Report) -> Result<()> {
    const NAMED: usize = 10;
    let files: Vec<_> = files.collect();
    atomic::write_files(files.iter().map(|(path, file)| (path.as_path(), file.bytes().unwrap_or_default())))?;
    report.actions.extend(files.iter().take(NAMED).map(|(_, file)| format!("Wrote {}.", file.path.display())));
    if files.len() > NAMED {
        report.actions.push(format!("Wrote {} files in all.", files.len()));
    }
    Ok(())
}
