//! Which of the files below a catalog's root are part of it.
//!
//! Source: operator-registry in openshift/operator-framework-olm ebb467559, alpha/declcfg/load.go, and the vendored
//! github.com/joelanford/ignore.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::error::{Error, Result};
use crate::olm::File;
use crate::olm::file::FolderEntry;
use crate::yaml;

/// The name of the files that list exclusions, in gitignore's syntax.
pub const FILE_NAME: &str = ".indexignore";

/// The lines of a catalog's ignore files, each with the folder that it speaks of.
///
/// Unlike git, opm lets the last line decide that matches a file or any folder above it. So each line is a matcher.
pub struct Exclusions(Vec<(String, Gitignore)>);

impl Exclusions {
    /// Reads those of `files` that are ignore files. Their `relative` paths start at the catalog's root.
    pub fn new<'a>(files: impl IntoIterator<Item = &'a File>) -> Result<Self> {
        let mut files: Vec<&File> = files.into_iter().filter(|file| file.name() == FILE_NAME).collect();
        files.sort_by_key(|file| file.relative.len());
        let mut lines = Vec::new();
        for file in files {
            if let FolderEntry::Unreadable(why) = &file.entry {
                return Err(Error::new(format!("cannot read {}: {why}", file.path.display())));
            }
            let text = yaml::decode(file.bytes().unwrap_or_default()).map_err(|error| error.in_file(&file.path))?;
            let folder = file.relative.trim_end_matches(FILE_NAME);
            // As in git, a malformed pattern matches nothing.
            let matcher = |line: &str| GitignoreBuilder::new(".").add_line(None, line.trim()).ok()?.build().ok();
            lines.extend(text.lines().filter_map(matcher).map(|line| (folder.to_owned(), line)));
        }
        Ok(Self(lines))
    }

    /// Whether opm reads the file at this path below the root.
    pub fn keeps(&self, relative: &str) -> bool {
        let mut verdicts = self.0.iter().rev().filter_map(|(folder, line)| {
            Some(line.matched_path_or_any_parents(relative.strip_prefix(folder)?, false)).filter(|it| !it.is_none())
        });
        relative.rsplit('/').next() != Some(FILE_NAME) && verdicts.next().is_none_or(|verdict| verdict.is_whitelist())
    }
}
