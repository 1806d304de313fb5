//! A layer that depends on nothing but the names and bytes of its files.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{EntryType, Header};

use crate::error::{Error, Result};
use crate::load::image::oci;

pub struct Layer {
    pub compressed: Vec<u8>,
    /// The digest before compression.
    pub diff_id: String,
}

impl Layer {
    pub fn new(files: BTreeMap<String, &[u8]>) -> Result<Self> {
        let build = || -> io::Result<Self> {
            let archive = archive(&files)?;
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(&archive)?;
            Ok(Self { compressed: encoder.finish()?, diff_id: oci::digest(&archive) })
        };
        build().map_err(|error| Error::new(format!("cannot pack the image's layer: {error}")))
    }
}

/// Owned by root, dated 1970, and readable by all, since OLM runs the image as any user.
fn archive(files: &BTreeMap<String, &[u8]>) -> io::Result<Vec<u8>> {
    let mut builder = tar::Builder::new(Vec::new());
    let mut append = |path: &str, kind, mode, bytes: &[u8]| {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_size(bytes.len() as u64);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        builder.append_data(&mut header, path, bytes)
    };
    let mut folders = BTreeSet::new();
    for (path, bytes) in files {
        for folder in path.match_indices('/').map(|(at, _)| &path[..=at]) {
            if folders.insert(folder) {
                append(folder, EntryType::Directory, 0o755, &[])?;
            }
        }
        append(path, EntryType::Regular, 0o644, bytes)?;
    }
    builder.into_inner()
}
