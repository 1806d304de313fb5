//! Stacking layers in memory. Nothing is written to disk, so no entry can reach a real path.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::path::Path;

use tar::EntryType;

use crate::load::Store;
use crate::load::folder::read_bounded;
use crate::olm::File;
use crate::olm::file::FolderEntry;

/// The most entries in the layers of one image.
const ENTRIES: usize = 100_000;
/// The longest path of an entry, as on Linux.
const PATH_BYTES: usize = 4096;
const LINK_HOPS: usize = 8;

const WHITEOUT: &str = ".wh.";
const OPAQUE: &str = ".wh..wh..opq";

#[derive(Clone)]
enum LayerEntry {
    File(Vec<u8>),
    Folder,
    /// The path in the image that it leads to; `None` if that is above the root.
    Link(Option<String>),
    Special,
}

/// Some folders of an image, as a container would see them.
pub struct Filesystem<'a> {
    folders: Vec<&'a str>,
    /// How far the layers may expand, in bytes.
    limit: u64,
    items: BTreeMap<String, LayerEntry>,
    unpacked: u64,
    entries: usize,
}

impl<'f> Filesystem<'f> {
    pub fn new(folders: &[&'f str], limit: u64) -> Self {
        Self { folders: folders.to_vec(), limit, items: BTreeMap::new(), unpacked: 0, entries: 0 }
    }

    /// Lays one more layer on top.
    pub fn apply(&mut self, layer: &[u8]) -> io::Result<()> {
        let allowed = self.limit - self.unpacked;
        let mut archive = tar::Archive::new(decompressed(layer, allowed)?.take(allowed));
        let added = self.read(&mut archive);
        let left = archive.into_inner().limit();
        self.unpacked += allowed - left;
        if left == 0 {
            return Err(io::Error::other(format!("it expands beyond the limit of {} MiB", self.limit >> 20)));
        }
        for (path, item) in added? {
            if !matches!(item, LayerEntry::Folder) {
                self.remove_below(&path);
            }
            self.items.insert(path, item);
        }
        Ok(())
    }

    /// What the layer adds. Its whiteouts take effect at once, as they hide only what lower layers have.
    fn read(&mut self, archive: &mut tar::Archive<impl Read>) -> io::Result<Vec<(String, LayerEntry)>> {
        let mut added = Vec::new();
        for entry in archive.entries()? {
            let entry = entry?;
            self.entries += 1;
            if self.entries > ENTRIES {
                return Err(io::Error::other(format!("it has more than the limit of {ENTRIES} entries")));
            }
            let path = checked_path(&entry.path_bytes())?;
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
            if name == OPAQUE {
                self.remove_below(folder);
            } else if let Some(hidden) = name.strip_prefix(WHITEOUT) {
                let hidden = resolve(folder, hidden).unwrap_or_default();
                self.remove_below(&hidden);
                self.items.remove(&hidden);
            } else if self.folders.iter().any(|folder| Path::new(&path).starts_with(folder)) {
                let item = item(entry, folder).map_err(|error| io::Error::other(format!("`{path}`: {error}")))?;
                added.push((path, item));
            }
        }
        Ok(added)
    }

    fn remove_below(&mut self, folder: &str) {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let after = self.items.range(prefix.clone()..).map(|(path, _)| path);
        for path in after.take_while(|path| path.starts_with(&prefix)).cloned().collect::<Vec<_>>() {
            self.items.remove(&path);
        }
    }

    pub fn into_paths(self) -> Vec<String> {
        self.items.into_keys().collect()
    }

    pub fn into_files(mut self, dir: &Path, store: &Store) -> Vec<File> {
        let mut entries = BTreeMap::new();
        for (path, item) in &mut self.items {
            match item {
                LayerEntry::File(bytes) => entries.insert(path.clone(), store.entry(std::mem::take(bytes))),
                LayerEntry::Folder => entries.insert(path.clone(), FolderEntry::Folder),
                LayerEntry::Special => {
                    entries.insert(path.clone(), FolderEntry::Unreadable("it is not a regular file".into()))
                }
                LayerEntry::Link(_) => None,
            };
        }
        let astray =
            || FolderEntry::Unreadable("it is a link to something other than a file of the bundle or catalog".into());
        let listed = self.items.keys().map(|path| {
            let entry = self.follow(path).and_then(|target| entries.get(target).cloned());
            File::new(dir, path, entry.unwrap_or_else(astray))
        });
        // An archive need not list the folders that its files are in. Rules look two levels down at most.
        let parents: BTreeSet<&str> =
            self.items.keys().flat_map(|path| path.match_indices('/').take(2).map(|(at, _)| &path[..at])).collect();
        let implied = parents.into_iter().filter(|path| !self.items.contains_key(*path));
        listed.chain(implied.map(|path| File::new(dir, path, FolderEntry::Folder))).collect()
    }

    /// The path of the content of `path`, which is itself unless it is a link.
    fn follow<'a>(&'a self, mut path: &'a str) -> Option<&'a str> {
        for hop in 0..LINK_HOPS {
            match self.items.get(path)? {
                LayerEntry::Link(target) => path = target.as_deref()?,
                LayerEntry::Folder if hop > 0 => break,
                _ => return Some(path),
            }
        }
        None
    }
}

/// By content, since tools mislabel layers.
fn decompressed(layer: &[u8], limit: u64) -> io::Result<Box<dyn Read + '_>> {
    Ok(match layer {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(layer)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd_frames(layer, limit)?),
        _ => Box::new(layer),
    })
}

/// Podman's `zstd:chunked` writes a frame for each file, and its index in frames to skip.
fn zstd_frames(mut layer: &[u8], limit: u64) -> io::Result<io::Cursor<Vec<u8>>> {
    let mut plain = Vec::new();
    while !layer.is_empty() && (plain.len() as u64) < limit {
        if let [0x50..=0x5f, 0x2a, 0x4d, 0x18, a, b, c, d, rest @ ..] = layer {
            layer = rest.get(u32::from_le_bytes([*a, *b, *c, *d]) as usize..).unwrap_or_default();
        } else {
            let frame = ruzstd::decoding::StreamingDecoder::new(&mut layer).map_err(io::Error::other)?;
            frame.take(limit - plain.len() as u64).read_to_end(&mut plain)?;
        }
    }
    Ok(io::Cursor::new(plain))
}

fn checked_path(written: &[u8]) -> io::Result<String> {
    if written.len() > PATH_BYTES {
        return Err(io::Error::other(format!("an entry's path is longer than {PATH_BYTES} bytes")));
    }
    let written = String::from_utf8_lossy(written);
    resolve("", &written).ok_or_else(|| io::Error::other(format!("the entry `{written}` leads out of the image")))
}

fn item(entry: tar::Entry<'_, impl Read>, folder: &str) -> io::Result<LayerEntry> {
    let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
    Ok(match entry.header().entry_type() {
        EntryType::Regular | EntryType::Continuous => {
            let size = entry.size();
            LayerEntry::File(read_bounded(entry, size)?)
        }
        EntryType::Directory => LayerEntry::Folder,
        EntryType::Symlink => LayerEntry::Link(resolve(folder, &target)),
        EntryType::Link => LayerEntry::Link(resolve("", &target)),
        _ => LayerEntry::Special,
    })
}

/// `path` as seen from `folder`, without `.` and `..`; `None` if it climbs above the root.
fn resolve(folder: &str, path: &str) -> Option<String> {
    let start = if path.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}
