//! The user's own git. Reading goes through commands that touch neither the work tree nor the index.

mod history;
mod snapshot;
mod touched;
mod untracked;

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub use history::{defect, earlier_releases, releases_before};
pub use snapshot::Snapshot;
pub use touched::{PathSet, WorkTree};

use crate::error::{Error, Result};

/// With more paths than this, git is asked about all; a command line has its limits.
pub const MOST_PATHS: usize = 100;

const LINK_MODE: &str = "120000";
const DEEPEN: &str = "run `git fetch --unshallow`; in GitHub Actions, give actions/checkout `fetch-depth: 0`";

/// A repository's work tree.
#[derive(Debug)]
pub struct Git {
    root: PathBuf,
}

/// What the path of everything in the folder `path` starts with. The root is `""`.
pub fn folder_prefix(path: &str) -> String {
    if path.is_empty() { String::new() } else { format!("{path}/") }
}

/// The folder that holds `path`.
pub fn parent_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

impl Git {
    /// The repository that `path` is in, or would be in if it existed.
    pub fn open(path: &Path) -> Result<Self> {
        let real = resolve(path)?;
        let inside = Self { root: real.ancestors().find(|dir| dir.is_dir()).unwrap_or(&real).to_owned() };
        let output = inside.output(&["rev-parse", "--show-cdup"])?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Error::new(format!(
                "{} is not in a git repository that can be read\n{}",
                path.display(),
                said.trim()
            ))
            .with_help("run this in a clone, or compare two folders with `olmkit diff OLD NEW`"));
        }
        Ok(Self { root: resolve(&inside.root.join(String::from_utf8_lossy(&output.stdout).trim()))? })
    }

    /// Like [`Self::open`], but a submodule that is named from outside stands for the repository that has it.
    pub fn open_outermost(path: &Path) -> Result<Self> {
        let (git, here) = (Self::open(path)?, resolve(Path::new("."))?);
        if here.starts_with(&git.root) {
            return Ok(git);
        }
        match git.answer(&["rev-parse", "--show-superproject-working-tree"])?.filter(|outer| !outer.is_empty()) {
            Some(outer) => Self::open_outermost(Path::new(&outer)),
            None => Ok(git),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// `path` from the root. It need not exist.
    pub fn relative(&self, path: &Path) -> Result<String> {
        let real = resolve(path)?;
        let outside = |_| Error::new(format!("{} leads out of the repository {}", path.display(), self.root.display()));
        let parts = real.strip_prefix(&self.root).map_err(outside)?.iter().map(|part| part.to_string_lossy());
        Ok(parts.collect::<Vec<_>>().join("/"))
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).args(args).stdin(Stdio::null());
        // Without the first, `status` rewrites the index.
        command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_LITERAL_PATHSPECS", "1");
        // A hook is run with these set for its own repository, which may not be this one.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"] {
            command.env_remove(name);
        }
        super::offline::confine(&mut command);
        command
    }

    fn output(&self, args: &[&str]) -> Result<Output> {
        self.command(args).output().map_err(cannot_start)
    }

    /// What the command prints. Its failure is an error that quotes git.
    pub fn run(&self, args: &[&str]) -> Result<String> {
        let output = self.output(args)?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let name = args.first().copied().unwrap_or_default();
        Err(Error::new(format!("`git {name}` failed\n{}", String::from_utf8_lossy(&output.stderr).trim())))
    }

    /// The line that the command prints, or `None` if it fails.
    pub fn answer(&self, args: &[&str]) -> Result<Option<String>> {
        let output = self.output(args)?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.answer(&["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true"))
    }

    /// The id of the commit that `reference` names.
    pub fn commit(&self, reference: &str) -> Result<Option<String>> {
        if reference.is_empty() || reference.starts_with(['-', '^']) {
            return Ok(None);
        }
        self.answer(&["rev-parse", "--verify", "--quiet", &format!("{reference}^{{commit}}")])
    }

    /// The last commit that `reference` and `HEAD` share.
    pub fn merge_base(&self, reference: &str) -> Result<String> {
        let Some(commit) = self.commit(reference)? else {
            return Err(
                Error::new(format!("git knows no commit `{reference}` here")).with_help(self.how_to_get(reference)?)
            );
        };
        match self.answer(&["merge-base", &commit, "HEAD"])? {
            Some(base) => Ok(base),
            None if self.is_shallow()? => {
                Err(Error::new(format!("the clone is too shallow to hold the merge base of `{reference}` and HEAD"))
                    .with_help(DEEPEN))
            }
            None => Err(Error::new(format!("`{reference}` and HEAD have no commit in common"))
                .with_help("name the branch that this one was started from; `git branch --all` lists them")),
        }
    }

    fn how_to_get(&self, reference: &str) -> Result<String> {
        let remotes = self.run(&["remote"])?;
        let tracked = reference.split_once('/').filter(|(remote, _)| remotes.lines().any(|known| known == *remote));
        let (remote, name) = tracked.unwrap_or((remotes.lines().next().unwrap_or("origin"), reference));
        let is_shallow = self.is_shallow()?;
        let is_plain = |c: char| c.is_alphanumeric() || "/._-+".contains(c);
        if name.is_empty() || name.starts_with('-') || !name.chars().all(is_plain) {
            let check = "`git branch --all` lists the branches, and `git fetch` brings new ones";
            return Ok(if is_shallow { format!("the clone is shallow: {DEEPEN}") } else { check.to_owned() });
        }
        if self.commit(&format!("{remote}/{name}"))?.is_some() {
            return Ok(format!(
                "did you mean `{remote}/{name}`? `git fetch {remote} {name}:{name}` makes the local branch"
            ));
        }
        let is_id = name.len() >= 40 && name.chars().all(|c| c.is_ascii_hexdigit());
        let target = match tracked {
            Some(_) => format!(":refs/remotes/{remote}/{name}"),
            None if is_id => String::new(),
            None => format!(":{name}"),
        };
        let depth = if is_shallow { "--unshallow " } else { "" };
        Ok(format!("check its spelling, or run `git fetch {depth}{remote} {name}{target}`"))
    }
}

fn cannot_start(error: std::io::Error) -> Error {
    Error::new(format!("cannot run git: {error}")).with_help("install git and put it on PATH")
}

/// The real path, where the last parts may be missing.
fn resolve(path: &Path) -> Result<PathBuf> {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    match (fs::canonicalize(path), path.parent().zip(path.components().next_back())) {
        (Ok(real), _) => Ok(real),
        (Err(_), Some((parent, Component::Normal(name)))) => Ok(resolve(parent)?.join(name)),
        (Err(error), _) => Err(Error::io("read", path)(error)),
    }
}
