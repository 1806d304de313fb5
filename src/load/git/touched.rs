//! Which files differ between a commit and the work tree.

use std::collections::BTreeSet;
use std::thread;

use super::{Git, LINK_MODE, folder_prefix};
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

pub struct WorkTree {
    /// The files that are edited, staged or untracked.
    pub uncommitted: PathSet,
    /// The symbolic links that git tracks, each with the path that it leads to.
    pub links: Vec<(String, String)>,
}

impl Git {
    /// The files that differ between `commit` and `HEAD`. A submodule counts as one file.
    pub fn committed_since(&self, commit: &str) -> Result<PathSet> {
        let query =
            ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", commit, "HEAD", "--"];
        Ok(self.run(&query)?.split_terminator('\0').collect())
    }

    /// How the work tree differs from `HEAD`. Untracked files are looked for in `folder`.
    pub fn work_tree(&self, folder: &str) -> Result<WorkTree> {
        let status =
            ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=none"];
        // In a large repository both the status and the search for untracked files are slow, so they run side by side.
        thread::scope(|scope| {
            let status = scope.spawn(|| self.run(&status));
            let index = self.run(&["ls-files", "-z", "--stage"])?;
            let entries: Vec<_> = index.split('\0').filter_map(|entry| entry.split_once('\t')).collect();
            let mut uncommitted = PathSet::from_iter(self.untracked(folder, entries.iter().map(|entry| entry.1))?);
            let status = status.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            // Each entry of the status is two letters, a space and the path.
            uncommitted.extend(status.split('\0').filter_map(|entry| entry.get(3..)));
            let links = entries.iter().filter(|(head, _)| head.starts_with(LINK_MODE));
            let links = links.filter_map(|&(_, link)| Some((link.to_owned(), self.target_of(link)?))).collect();
            Ok(WorkTree { uncommitted, links })
        })
    }

    fn target_of(&self, link: &str) -> Option<String> {
        let path = self.root.join(link);
        self.relative(&path.parent()?.join(std::fs::read_link(&path).ok()?)).ok()
    }
}
