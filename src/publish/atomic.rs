//! Writing so that a kill, a full disk or a second run leaves the old content or the new, never a mixture.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// What is written aside has this prefix, which also hides it from `validate`.
const ASIDE: &str = ".olmkit-";

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Creates or replaces one file, and the folders above it.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        fs::create_dir_all(parent(path))?;
        // Not `tempfile_in`, which would leave the file readable by its owner only.
        let mut aside =
            tempfile::Builder::new().prefix(ASIDE).make_in(parent(path), |path| fs::File::create_new(path))?;
        aside.write_all(bytes)?;
        if let Ok(old) = fs::metadata(path) {
            aside.as_file().set_permissions(old.permissions())?;
        }
        aside.as_file().sync_all()?;
        aside.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(Error::io("write", path))
}

/// Makes `dir` hold exactly `files`, given by relative path. The caller has checked that what is there may go.
pub fn replace_folder<'a>(dir: &Path, files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<()> {
    place_folder(dir, files, true)
}

/// Like [`replace_folder`], but fails if `dir` has content, even when that arrives meanwhile.
pub fn create_folder<'a>(dir: &Path, files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<()> {
    place_folder(dir, files, false)
}

fn place_folder<'a>(dir: &Path, files: impl IntoIterator<Item = (&'a str, &'a [u8])>, replace: bool) -> Result<()> {
    let write = || -> io::Result<()> {
        // A link keeps pointing at the new content.
        let dir = fs::canonicalize(dir).unwrap_or_else(|_| dir.to_owned());
        fs::create_dir_all(parent(&dir))?;
        let aside = tempfile::Builder::new().prefix(ASIDE).tempdir_in(parent(&dir))?;
        let staged = aside.path().join("new");
        fs::create_dir(&staged)?;
        for (relative, bytes) in files {
            let path = staged.join(relative);
            fs::create_dir_all(parent(&path))?;
            fs::write(path, bytes)?;
        }
        match fs::rename(&staged, &dir) {
            Err(_) if replace && dir.is_dir() => swap(&staged, &dir, aside),
            outcome => outcome,
        }
    };
    write().map_err(Error::io("write", dir))
}

/// Puts `staged` in the place of `dir`. The old content goes with `aside`.
fn swap(staged: &Path, dir: &Path, aside: tempfile::TempDir) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, staged, CWD, dir, RenameFlags::EXCHANGE).is_ok() {
            return Ok(());
        }
    }
    // Without an exchange there is an instant with no folder; a kill then leaves the old one aside, whole.
    let old = aside.path().join("old");
    fs::rename(dir, &old)?;
    fs::rename(staged, dir).inspect_err(|_| {
        if fs::rename(&old, dir).is_err() {
            drop(aside.keep());
        }
    })
}
