//! Writing so that a kill, a full disk or a second run leaves the old content or the new, never a mixture.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// What is written aside has this prefix, which also hides it from `validate`.
const ASIDE: &str = ".olmkit-";

#[cfg(target_os = "linux")]
const OPEN_FILES: &str = "/proc/self/fd";

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The right to change a folder, which other runs of olmkit wait for. It ends when dropped, or with the process.
pub struct Turn {
    _folder: Option<fs::File>,
}

impl Turn {
    /// For a file, it is that of its folder. Where folders cannot be locked, as on Windows, nobody waits.
    pub fn take(path: &Path) -> Result<Self> {
        let is_folder = fs::metadata(path).map_err(Error::io("read", path))?.is_dir();
        let folder = fs::File::open(if is_folder { path } else { parent(path) }).ok();
        Ok(Self { _folder: folder.filter(|folder| folder.lock().is_ok()) })
    }
}

/// The files below the folder `root` that a killed run of [`write_files`] left aside.
pub fn leftovers(root: &Path) -> Vec<PathBuf> {
    let is_aside = |name: &str| {
        name.strip_prefix(ASIDE)
            .is_some_and(|rest| rest.len() == 6 && rest.bytes().all(|it| it.is_ascii_alphanumeric()))
    };
    let files = walkdir::WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter(|entry| entry.file_name().to_str().is_some_and(is_aside)).map(walkdir::DirEntry::into_path).collect()
}

/// Creates or replaces one file, and the folders above it.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    write_files([(path, bytes)])
}

/// Like [`write_file`]. Many files are complete before the first takes its place, so a full disk changes none of them.
pub fn write_files<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<()> {
    // Each is open until then, and a process may have few open files.
    const AT_ONCE: usize = 128;
    for batch in Vec::from_iter(files).chunks(AT_ONCE) {
        let staged = batch.iter().map(|&(path, bytes)| Staged::new(path, bytes).map_err(Error::io("write", path)));
        for (staged, &(path, _)) in staged.collect::<Result<Vec<_>>>()?.into_iter().zip(batch) {
            staged.place(path).map_err(Error::io("write", path))?;
        }
    }
    Ok(())
}

/// A file's next content.
enum Staged {
    /// It has no name yet, so a kill leaves nothing.
    #[cfg(target_os = "linux")]
    Nameless(fs::File),
    Aside(tempfile::NamedTempFile),
}

impl Staged {
    fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        fs::create_dir_all(parent(path))?;
        let staged = Self::empty(parent(path))?;
        let mut file = match &staged {
            #[cfg(target_os = "linux")]
            Self::Nameless(file) => file,
            Self::Aside(aside) => aside.as_file(),
        };
        file.write_all(bytes)?;
        if let Ok(old) = fs::metadata(path) {
            file.set_permissions(old.permissions())?;
        }
        file.sync_all().map(|()| staged)
    }

    fn empty(folder: &Path) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{Mode, OFlags, open};
            let opened = open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from_raw_mode(0o666));
            if let Some(file) = opened.ok().filter(|_| Path::new(OPEN_FILES).exists()) {
                return Ok(Self::Nameless(file.into()));
            }
        }
        // Not `tempfile_in`, which would leave the file readable by its owner only.
        tempfile::Builder::new().prefix(ASIDE).make_in(folder, |path| fs::File::create_new(path)).map(Self::Aside)
    }

    fn place(self, path: &Path) -> io::Result<()> {
        let aside = match self {
            #[cfg(target_os = "linux")]
            Self::Nameless(file) => {
                use rustix::fs::{AtFlags, CWD, linkat};
                let open = format!("{OPEN_FILES}/{}", std::os::fd::AsRawFd::as_raw_fd(&file));
                let link = |name: &Path| Ok(linkat(CWD, &open, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
                tempfile::Builder::new().prefix(ASIDE).make_in(parent(path), link)?.into_temp_path()
            }
            Self::Aside(aside) => aside.into_temp_path(),
        };
        aside.persist(path).map_err(|failed| failed.error)
    }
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
