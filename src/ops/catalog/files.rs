//! The files of a catalog: all below its root that no `.indexignore` excludes.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glob::{MatchOptions, Pattern};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::load::folder::read_file;
use crate::olm::File;
use crate::olm::file::{Content, Entry};

const IGNORE_FILE: &str = ".indexignore";

/// One line of an ignore file, in gitignore's syntax.
#[derive(Clone)]
struct Exclusion {
    /// The folder of the ignore file.
    base: PathBuf,
    pattern: Pattern,
    folders_only: bool,
    is_exception: bool,
}

/// Sorted by path, and parsed. `root` may be one file.
pub fn read(root: &Path) -> Result<Vec<File>> {
    let mut files = Vec::new();
    if fs::metadata(root).map_err(Error::io("read", root))?.is_dir() {
        walk(root, root, &[], false, &mut files)?;
    } else {
        let relative = root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        files.push(File { path: root.into(), relative, entry: entry(read_file(root)) });
    }
    files.par_iter().for_each(|file| _ = file.tree());
    Ok(files)
}

pub fn entry(read: io::Result<Vec<u8>>) -> Entry {
    read.map_or_else(|error| Entry::Unreadable(error.to_string()), |bytes| Entry::File(Arc::new(Content::new(bytes))))
}

/// Unlike git, opm enters an excluded folder, so an exception may bring back a file in it.
fn walk(root: &Path, dir: &Path, inherited: &[Exclusion], is_excluded: bool, files: &mut Vec<File>) -> Result<()> {
    let rules = [inherited, &exclusions(root, dir)?].concat();
    let children = fs::read_dir(dir).and_then(|children| children.map(|child| Ok(child?.path())).collect());
    let mut children: Vec<PathBuf> = children.map_err(Error::io("read", dir))?;
    children.sort();
    for path in children.iter().filter(|path| !path.ends_with(IGNORE_FILE)) {
        let is_folder = path.is_dir() && !path.is_symlink();
        let last = rules.iter().rfind(|rule| rule.matches(path, is_folder));
        let is_excluded = last.map_or(is_excluded, |rule| !rule.is_exception);
        if is_folder {
            walk(root, path, &rules, is_excluded, files)?;
        } else if !is_excluded {
            let parts: Vec<_> = path.strip_prefix(root).unwrap_or(path).iter().map(|it| it.to_string_lossy()).collect();
            files.push(File::new(root, parts.join("/"), entry(read_within(root, path))));
        }
    }
    Ok(())
}

/// A link out of the catalog is not followed, so that neither a report nor an image can hold a file from elsewhere.
fn read_within(root: &Path, path: &Path) -> io::Result<Vec<u8>> {
    if !fs::canonicalize(path)?.starts_with(fs::canonicalize(root)?) {
        return Err(io::Error::other("it is a symbolic link that leads out of the catalog"));
    }
    if path.is_file() { read_file(path) } else { Err(io::Error::other("it is not a regular file")) }
}

fn exclusions(root: &Path, dir: &Path) -> Result<Vec<Exclusion>> {
    let path = dir.join(IGNORE_FILE);
    match read_within(root, &path) {
        Ok(bytes) => {
            let text = crate::yaml::decode(&bytes).map_err(|error| error.in_file(&path.into()))?;
            Ok(text.lines().filter_map(|line| Exclusion::parse(line, dir)).collect())
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Error::io("read", path)(error)),
    }
}

impl Exclusion {
    /// As in git, a malformed pattern matches nothing.
    fn parse(line: &str, base: &Path) -> Option<Self> {
        let line = Some(line.trim_end()).filter(|line| !line.is_empty() && !line.starts_with('#'))?;
        let (is_exception, line) = line.strip_prefix('!').map_or((false, line), |rest| (true, rest));
        let (folders_only, line) = line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let line = line.strip_prefix('\\').unwrap_or(line).replace("[^", "[!");
        let anchored = if line.contains('/') { line.trim_start_matches('/').to_owned() } else { format!("**/{line}") };
        Some(Self { base: base.to_owned(), pattern: Pattern::new(&anchored).ok()?, folders_only, is_exception })
    }

    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        (is_folder || !self.folders_only)
            && path.strip_prefix(&self.base).is_ok_and(|relative| self.pattern.matches_path_with(relative, options))
    }
}
