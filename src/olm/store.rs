//! Sharing between identical files, so that each is parsed and checked once.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::file::{Content, FolderEntry};
use super::{Bundle, File};

/// The distinct file contents seen so far. One store serves one package.
#[derive(Default)]
pub struct Store(Mutex<HashMap<u64, Arc<Content>>>);

impl Store {
    pub fn entry(&self, bytes: Vec<u8>) -> FolderEntry {
        let hash = FixedState::default().hash_one(&bytes);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(content) = known.get(&hash).cloned() else {
            return FolderEntry::File(Arc::clone(known.entry(hash).or_insert(Arc::new(Content::new(bytes)))));
        };
        drop(known);
        FolderEntry::File(if content.bytes() == bytes { content } else { Arc::new(Content::new(bytes)) })
    }

    /// A bundle that is not on disk, from relative paths and their bytes. `dir` is what reports call it.
    pub fn bundle(&self, dir: &Path, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Bundle {
        let mut files: Vec<File> =
            files.into_iter().map(|(relative, bytes)| File::new(dir, relative, self.entry(bytes))).collect();
        let folders: BTreeSet<String> = files
            .iter()
            .flat_map(|file| file.relative.match_indices('/').map(|(at, _)| file.relative[..at].to_owned()))
            .collect();
        files.extend(folders.into_iter().map(|relative| File::new(dir, relative, FolderEntry::Folder)));
        Bundle::new(dir.into(), files)
    }
}
