//! The files that git does not track yet.
//!
//! git looks for them on one thread, and in a hub's repository that takes longer than all the rest of the gate. So the
//! tracked folders are read here, side by side, and git is asked only about the entries that it does not know.

use std::fs;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Git, MOST_PATHS, folder_prefix, parent_of};
use crate::error::Result;

impl Git {
    /// Those in `folder` that are not ignored. A repository within this one counts as one file.
    pub(super) fn untracked<'a>(&self, folder: &'a str, tracked: impl Iterator<Item = &'a str>) -> Result<Vec<String>> {
        let prefix = folder_prefix(folder);
        // Whether each known path is a folder.
        let (mut known, mut folders) = (HashMap::from_iter([(folder, true)]), vec![folder]);
        for file in tracked.filter(|file| file.starts_with(&prefix)) {
            known.insert(file, false);
            let above = std::iter::successors(Some(parent_of(file)), |dir| Some(parent_of(dir)));
            folders.extend(above.take_while(|dir| known.insert(dir, true).is_none()));
        }
        let doubtful = |dir: &&str| self.unknown_in(dir, &known).unwrap_or_else(|| vec![(*dir).to_owned()]);
        let mut paths: Vec<String> = folders.par_iter().flat_map_iter(doubtful).filter(|it| it != ".git").collect();
        if paths.is_empty() {
            return Ok(paths);
        }
        if paths.len() > MOST_PATHS {
            paths = vec![folder.to_owned()];
        }
        let mut query = vec!["ls-files", "-z", "--others", "--exclude-standard", "--"];
        query.extend(paths.iter().map(|path| if path.is_empty() { "." } else { path }));
        Ok(self.run(&query)?.split_terminator('\0').map(|path| path.trim_end_matches('/').to_owned()).collect())
    }

    /// `None` if an entry cannot be read or named.
    fn unknown_in(&self, dir: &str, known: &HashMap<&str, bool>) -> Option<Vec<String>> {
        let (prefix, mut unknown) = (folder_prefix(dir), Vec::new());
        for entry in fs::read_dir(self.root.join(dir)).ok()? {
            let entry = entry.ok()?;
            let path = [&prefix, entry.file_name().to_str()?].concat();
            if known.get(path.as_str()) != Some(&entry.file_type().ok()?.is_dir()) {
                unknown.push(path);
            }
        }
        Some(unknown)
    }
}
