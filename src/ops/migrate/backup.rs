//! The backup: one JSON object a line, in a file that only its owner can read.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::cluster::storage::{self, Names, Storage};
use crate::error::{Error, Result};

/// Saves every object at each readable version. Gives the file, and the objects that it holds.
pub fn write(storage: &Storage<'_>, path: &Path) -> Result<(PathBuf, Names)> {
    let failed = || Error::io("write the backup", path);
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // A temporary file is private from its first moment, and stays so when it is renamed.
    let aside = tempfile::Builder::new().prefix(".olmkit-").tempfile_in(folder).map_err(failed())?;
    let mut all = Names::new();
    for version in storage.readable_versions() {
        let offset = aside.as_file().metadata().map_err(failed())?.len();
        let start = || rewound(aside.as_file(), offset).map(|out| (out, Names::new()));
        let written = storage.fold(version, start, |state, object| {
            if let Ok((out, names)) = state {
                names.insert(storage::name_of(&object));
                if let Err(error) = writeln!(out, "{object}") {
                    *state = Err(error);
                }
            }
        })?;
        all.extend(written.and_then(|(mut out, names)| out.flush().map(|()| names)).map_err(failed())?);
    }
    aside.as_file().sync_all().map_err(failed())?;
    let kept = keep(aside, path).map_err(failed())?;
    // Makes the name durable too, where a folder can be synced.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok((kept, all))
}

/// A list that starts again must not leave its first attempt in the file.
fn rewound(file: &File, offset: u64) -> io::Result<BufWriter<&File>> {
    file.set_len(offset)?;
    let mut out = BufWriter::new(file);
    out.seek(SeekFrom::Start(offset))?;
    Ok(out)
}

/// An earlier backup may hold the only copy of a field, so a name that is taken gets a number.
fn keep(mut aside: NamedTempFile, path: &Path) -> io::Result<PathBuf> {
    let (mut free, mut number) = (path.to_owned(), 0);
    loop {
        match aside.persist_noclobber(&free) {
            Ok(_) => return Ok(free),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => aside = taken.file,
            Err(other) => return Err(other.error),
        }
        number += 1;
        free = path.with_added_extension(number.to_string());
    }
}
