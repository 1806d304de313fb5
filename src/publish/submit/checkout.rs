//! Reading the user's clone of a hub. Only commits are read, never its work tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::hub::Hub;
use super::remote::Remote;
use crate::error::{Error, Result};
use crate::load::Store;
use crate::load::git::{Git, Snapshot};
use crate::olm::bundle::key;
use crate::olm::file::FolderEntry;
use crate::olm::{Bundle, File, Package};
use crate::rules::hub::release_config;

const ANNOTATION_FILES: &str = "operators/*/metadata/annotations.yaml";
const MAIN_BRANCHES: [&str; 2] = ["main", "master"];
const UPSTREAM: &str = "upstream";

pub struct Checkout {
    pub git: Git,
    /// As the user named it.
    pub path: PathBuf,
    /// The name of what the branch starts from.
    pub base: String,
    /// Its id.
    pub commit: String,
    remotes: Vec<Remote>,
}

impl Checkout {
    pub fn open(path: &Path, base: Option<&str>) -> Result<Self> {
        let help = "`--repo` takes the root of your clone of the hub's repository";
        path.read_dir().map_err(|error| Error::io("read", path)(error).with_help(help))?;
        let git = Git::open(path).map_err(|error| error.with_help(help))?;
        if !git.relative(path)?.is_empty() {
            let message = format!("{} is a folder inside the repository {}", path.display(), git.root().display());
            return Err(Error::new(message).with_help(help));
        }
        let remotes = Remote::all(&git)?;
        let base = base.map_or_else(|| usual_base(&git, &remotes), |base| Ok(base.to_owned()))?;
        let commit = git.commit(&base)?.ok_or_else(|| {
            Error::new(format!("{} has no commit `{base}`", path.display()))
                .with_help("fetch the hub's main branch, and name it with `--base`")
        })?;
        Ok(Self { git, path: path.to_owned(), base, commit, remotes })
    }

    /// By its catalogs, else by the names of its remotes or of its folder.
    pub fn hub(&self) -> Result<Option<Hub>> {
        let catalogs = self.git.run(&["ls-tree", "--name-only", &self.commit, "--", "catalogs/"])?;
        if catalogs.lines().any(|path| path.starts_with("catalogs/v")) {
            return Ok(Some(Hub::OpenShift));
        }
        if catalogs.lines().any(|path| path == "catalogs/latest") {
            return Ok(Some(Hub::OperatorHub));
        }
        let by_remote = self.remotes.iter().find_map(Remote::hub);
        Ok(by_remote.or_else(|| Hub::named(self.git.root().to_str()?)))
    }

    /// The package's folder from the root. A few old packages are in a folder of another name.
    pub fn folder_of(&self, package: &str) -> Result<String> {
        let usual = format!("operators/{package}");
        if self.git.answer(&["cat-file", "-e", &format!("{}:{usual}", self.commit)])?.is_some() {
            return Ok(usual);
        }
        let pattern = format!("{}[\"']?: *[\"']?{}[\"']?[[:space:]]*$", key::PACKAGE, package.replace('.', "[.]"));
        let search = ["--no-literal-pathspecs", "grep", "-lzE", "-e", &pattern, &self.commit, "--", ANNOTATION_FILES];
        let found = self.git.answer(&search)?.unwrap_or_default();
        let folder = found.split_once(":operators/").and_then(|(_, path)| path.split_once('/'));
        Ok(folder.map_or(usual, |(name, _)| format!("operators/{name}")))
    }

    /// What the base has of the package in `folder`, which may be nothing.
    pub fn package(&self, folder: &str, store: &Store) -> Result<Package> {
        let snapshot = Snapshot::new(&self.git, &self.commit, folder)?;
        let dir = self.path.join(folder);
        let is_shared = |path: &str| path == "ci.yaml" || path.starts_with("catalog-templates/");
        let is_wanted = |path: &str| {
            let in_release = path.split_once('/').map_or("", |(_, rest)| rest);
            is_shared(path)
                || ["manifests/", "metadata/", release_config::FILE].iter().any(|it| in_release.starts_with(it))
        };
        let (shared, released): (Vec<File>, Vec<File>) =
            snapshot.files(folder, &dir, is_wanted, store)?.into_iter().partition(|file| is_shared(&file.relative));
        let releases = released.chunk_by(|a, b| release_of(a).0 == release_of(b).0).map(|files| {
            let dir = dir.join(release_of(&files[0]).0);
            let folders: BTreeSet<&str> =
                files.iter().filter_map(|it| Some(release_of(it).1.split_once('/')?.0)).collect();
            let folders = folders.into_iter().map(|name| File::new(&dir, name, FolderEntry::Folder));
            let files = files.iter().map(|file| File::new(&dir, release_of(file).1, file.entry.clone()));
            Bundle::new(dir.as_path().into(), files.chain(folders).collect())
        });
        Ok(Package::new(dir.as_path().into(), releases.collect(), shared))
    }

    /// The remote of the user's fork. Unless one is named, it is git's `remote.pushDefault`; else `origin`, or where
    /// that is the hub itself or absent, the only other.
    pub fn fork(&self, named: Option<&str>) -> Result<&Remote> {
        let configured = self.git.answer(&["config", "--get", "remote.pushDefault"])?;
        let forks: Vec<&Remote> = self.remotes.iter().filter(|it| !it.pushes_to_hub() && it.name != UPSTREAM).collect();
        let only = if let [only] = forks[..] { only.name.as_str() } else { "origin" };
        let chosen = named.or(configured.as_deref());
        let (name, clone) = (chosen.unwrap_or(only), self.path.display());
        let help = "add your fork with `git remote add`, or name its remote with `--remote`";
        match self.remotes.iter().find(|remote| remote.name == name) {
            None => Err(Error::new(format!("{clone} has no remote `{name}`")).with_help(help)),
            Some(remote) if remote.pushes_to_hub() && chosen.is_none() => {
                Err(Error::new(format!("the remote `{name}` of {clone} is the hub itself, not a fork")).with_help(help))
            }
            Some(remote) => Ok(remote),
        }
    }
}

/// The release's folder, and the path from there.
fn release_of(file: &File) -> (&str, &str) {
    file.relative.split_once('/').unwrap_or_default()
}

/// The main branch of the remote that is the hub, or is called `upstream`; else that of `origin` or the local one,
/// whichever is ahead.
fn usual_base(git: &Git, remotes: &[Remote]) -> Result<String> {
    let find = |prefix: &str| -> Result<Option<String>> {
        for name in MAIN_BRANCHES.map(|branch| format!("{prefix}{branch}")) {
            if git.commit(&name)?.is_some() {
                return Ok(Some(name));
            }
        }
        Ok(None)
    };
    let is_behind =
        |one: &str, other: &str| git.answer(&["merge-base", "--is-ancestor", one, other]).map(|it| it.is_some());
    let hub = remotes.iter().find(|remote| remote.is_hub()).map_or(UPSTREAM, |remote| &remote.name);
    Ok(match (find(&format!("{hub}/"))?, find("origin/")?, find("")?) {
        (None, Some(origin), Some(local)) if is_behind(&origin, &local)? => local,
        (upstream, origin, local) => upstream.or(origin).or(local).unwrap_or_else(|| "HEAD".to_owned()),
    })
}
