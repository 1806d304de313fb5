//! Which files differ between a commit and the work tree.

use std::collections::BTreeSet;
use std::thread;

use super::{Git, folder_prefix};
use crate::error::Result;

/// Paths from a repository's root, with `/` between the parts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PathSet(BTreeSet<String>);

impl PathSet {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.contains(path)
    }

    /// Whether it holds `path` or anything below it.
    pub fn reaches(&self, path: &str) -> bool {
        self.contains(path) || self.below(path).next().is_some()
    }

    /// Whether it holds `path` or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        self.contains(path) || self.contains("") || path.match_indices('/').any(|(at, _)| self.contains(&path[..at]))
    }

    /// What it holds in the folder `dir`, from there.
    pub fn below(&self, dir: &str) -> impl Iterator<Item = &str> {
        let prefix = folder_prefix(dir);
        self.0.range(prefix.clone()..).map_while(move |path| path.strip_prefix(&prefix))
    }
}

impl<T: Into<String>> Extend<T> for PathSet {
    fn extend<I: IntoIterator<Item = T>>(&mut self, paths: I) {
        self.0.extend(paths.into_iter().map(Into::into));
    }
}

impl<T: Into<String>> FromIterator<T> for PathSet {
    fn from_iter<I: IntoIterator<Item = T>>(paths: I) -> Self {
        Self(paths.into_iter().map(Into::into).collect())
    }
}

impl Git {
    /// The files that differ between `commit` and `HEAD`. A submodule counts as one file.
    pub fn committed_since(&self, commit: &str) -> Result<PathSet> {
        let query =
            ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", commit, "HEAD", "--"];
        Ok(self.run(&query)?.split_terminator('\0').collect())
    }

    /// The files that differ between `HEAD` and the work tree, with the untracked ones in `folder`.
    pub fn uncommitted(&self, folder: &str) -> Result<PathSet> {
        let status =
            ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=none"];
        let others =
            ["ls-files", "-z", "--others", "--exclude-standard", "--", if folder.is_empty() { "." } else { folder }];
        // In a large repository each of these looks at every file, so they run side by side.
        let (edited, untracked) = thread::scope(|scope| {
            let untracked = scope.spawn(|| self.run(&others));
            (self.run(&status), untracked.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (edited, untracked) = (edited?, untracked?);
        // Each entry of the status is two letters, a space and the path. A repository within this one ends with `/`.
        let edited = edited.split('\0').filter_map(|entry| entry.get(3..));
        Ok(edited.chain(untracked.split_terminator('\0')).map(|path| path.trim_end_matches('/')).collect())
    }

    /// The symbolic links that git tracks, each with the path that it leads to.
    pub fn links(&self) -> Result<Vec<(String, String)>> {
        let listing = self.run(&["ls-files", "-z", "--stage"])?;
        let links = listing.split('\0').filter_map(|entry| Some(entry.strip_prefix("120000 ")?.split_once('\t')?.1));
        let target = |link: &str| {
            let path = self.root.join(link);
            self.relative(&path.parent()?.join(std::fs::read_link(&path).ok()?)).ok()
        };
        Ok(links.filter_map(|link| Some((link.to_owned(), target(link)?))).collect())
    }
}
