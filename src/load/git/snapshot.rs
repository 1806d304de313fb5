//! The files of one commit.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Stdio;

use super::{Git, LINK_MODE, cannot_start, folder_prefix};
use crate::error::{Error, Result};
use crate::load::Store;
use crate::load::folder::{BUNDLE_FOLDERS, read_bounded};
use crate::olm::file::FolderEntry;
use crate::olm::{Bundle, File, version};

struct GitBlob {
    id: String,
    is_link: bool,
}

pub struct Snapshot<'g> {
    git: &'g Git,
    /// By path from the root.
    blobs: BTreeMap<String, GitBlob>,
    /// The commit of each submodule, by path from the root.
    submodules: BTreeMap<String, String>,
}

impl<'g> Snapshot<'g> {
    /// The files of `commit`, an id, that lie in `folder`.
    pub fn new(git: &'g Git, commit: &str, folder: &str) -> Result<Self> {
        Self::of_folders(git, commit, &[folder.to_owned()])
    }

    pub fn of_folders(git: &'g Git, commit: &str, folders: &[String]) -> Result<Self> {
        if folders.is_empty() {
            return Ok(Self { git, blobs: BTreeMap::new(), submodules: BTreeMap::new() });
        }
        let mut args = vec!["ls-tree", "-r", "-z", commit, "--"];
        args.extend(folders.iter().map(|folder| if folder.is_empty() { "." } else { folder }));
        let listing = git.run(&args)?;
        let blob = |line: &str| {
            let (head, path) = line.split_once('\t')?;
            let (mode, id) = head.split_once(" blob ")?;
            Some((path.to_owned(), GitBlob { id: id.to_owned(), is_link: mode == LINK_MODE }))
        };
        let submodule = |line: &str| {
            let (id, path) = line.strip_prefix("160000 commit ")?.split_once('\t')?;
            Some((path.to_owned(), id.to_owned()))
        };
        let lines = listing.split('\0');
        Ok(Self {
            git,
            blobs: lines.clone().filter_map(blob).collect(),
            submodules: lines.filter_map(submodule).collect(),
        })
    }

    /// The commit of the submodule at `path`.
    pub fn submodule(&self, path: &str) -> Option<&str> {
        self.submodules.get(path).map(String::as_str)
    }

    /// The file at `path`, which reports call `shown`.
    pub fn file(&self, path: &str, shown: &Path, store: &Store) -> Result<Option<File>> {
        let (dir, name) = path.rsplit_once('/').unwrap_or(("", path));
        let file = self.files(dir, shown, |found| found == name, store)?.pop();
        Ok(file.map(|file| File { path: shown.into(), ..file }))
    }

    /// The paths of the files in `dir`, from there.
    fn below(&self, dir: &str) -> impl Iterator<Item = &str> {
        let prefix = folder_prefix(dir);
        self.blobs.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
    }

    fn has_folder(&self, dir: &str, name: &str) -> bool {
        self.below(&(folder_prefix(dir) + name)).next().is_some()
    }

    /// Whether `dir` has any of a bundle's files.
    pub fn has_bundle(&self, dir: &str) -> bool {
        self.has_folder(dir, "manifests") || self.has_folder(dir, "metadata")
    }

    /// Whether a bundle in `dir` is one release of a package, rather than a project's only bundle.
    pub fn is_release(&self, dir: &str) -> bool {
        let (parent, name) = dir.rsplit_once('/').unwrap_or(("", dir));
        version::tolerant(name).is_some()
            || (!dir.is_empty() && self.blobs.contains_key(&(folder_prefix(parent) + "ci.yaml")))
    }

    /// The folders that are bundles. Many projects have a `manifests` folder of another sort.
    pub fn bundle_dirs(&self) -> Vec<&str> {
        let holders: BTreeSet<&str> = self.blobs.keys().filter_map(|path| folder_above(path, "manifests")).collect();
        let is_visible = |dir: &&str| !dir.split('/').any(|part| part.starts_with('.'));
        holders.into_iter().filter(is_visible).filter(|dir| self.has_folder(dir, "metadata")).collect()
    }

    /// The bundle in `dir`, which reports call `shown`.
    pub fn bundle(&self, dir: &str, shown: &Path, store: &Store) -> Result<Bundle> {
        let wanted = |path: &str| path.split_once('/').is_none_or(|(folder, _)| BUNDLE_FOLDERS.contains(&folder));
        let mut files = self.files(dir, shown, wanted, store)?;
        let folders: BTreeSet<String> = files
            .iter()
            .flat_map(|file| file.relative.match_indices('/').map(|(at, _)| file.relative[..at].to_owned()))
            .collect();
        files.extend(folders.into_iter().map(|relative| File::new(shown, relative, FolderEntry::Folder)));
        Ok(Bundle::new(shown.into(), files))
    }

    /// The files of `dir` whose path from there is `wanted`, as if they lay in `shown`.
    pub fn files(&self, dir: &str, shown: &Path, wanted: impl Fn(&str) -> bool, store: &Store) -> Result<Vec<File>> {
        let names: Vec<&str> = self.below(dir).filter(|path| wanted(path)).collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let mut command = self.git.command(&["cat-file", "--batch"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(cannot_start)?;
        let read_all = |(requests, answers)| {
            let mut reader = CatFile { requests: Box::new(requests), answers: Box::new(BufReader::new(answers)) };
            let file = |&name: &&str| {
                let content = self.content(&(folder_prefix(dir) + name), &mut reader)?;
                Ok(File::new(shown, name, content.map_or_else(FolderEntry::Unreadable, |bytes| store.entry(bytes))))
            };
            names.iter().map(file).collect::<io::Result<Vec<File>>>()
        };
        let files = child.stdin.take().zip(child.stdout.take()).map_or_else(|| Ok(Vec::new()), read_all);
        // Its pipes are closed by now, which ends it.
        child.wait().and(files).map_err(|error| {
            Error::new(format!("cannot read {} from git: {error}", shown.display()))
                .with_help("run `git fetch` to complete the clone, or `git fsck` to find what is damaged")
        })
    }

    fn content(&self, path: &str, reader: &mut CatFile) -> io::Result<BlobContent> {
        let blob = &self.blobs[path];
        match reader.read(&blob.id)? {
            Ok(target) if blob.is_link => {
                let target = self.blobs.get(&follow(path, &String::from_utf8_lossy(&target)));
                match target.filter(|target| !target.is_link) {
                    Some(target) => reader.read(&target.id),
                    None => Ok(Err("it is a symbolic link to something other than a file".to_owned())),
                }
            }
            content => Ok(content),
        }
    }
}

/// A file's bytes, or why it has none to give.
type BlobContent = std::result::Result<Vec<u8>, String>;

/// The two pipes of `git cat-file --batch`.
struct CatFile {
    requests: Box<dyn Write>,
    answers: Box<dyn BufRead>,
}

impl CatFile {
    fn read(&mut self, id: &str) -> io::Result<BlobContent> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size: Option<u64> = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
        let size = size.ok_or_else(|| io::Error::other(format!("the object {id} is missing")))?;
        let mut body = (&mut self.answers).take(size);
        let content = read_bounded(&mut body, size).map_err(|error| error.to_string());
        io::copy(&mut body, &mut io::sink())?;
        // A line feed ends each answer.
        self.answers.read_exact(&mut [0])?;
        Ok(content)
    }
}

/// The folder that holds the folder `name`, if that holds the file at `path`.
fn folder_above<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    let (parent, _) = path.rsplit_once('/')?;
    let (above, last) = parent.rsplit_once('/').unwrap_or(("", parent));
    (last == name).then_some(above)
}

/// Where the link at `path` leads.
fn follow(path: &str, target: &str) -> String {
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    for part in target.split('/').filter(|part| *part != ".") {
        if part != ".." || parts.pop().is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}
