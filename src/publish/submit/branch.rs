//! The submission's branch. It is made in a work tree of its own, so the user's is never touched.

use std::collections::BTreeMap;
use std::fs;

use super::checkout::Checkout;
use crate::error::{Error, Result};
use crate::load::git::Git;
use crate::load::offline;
use crate::publish::atomic;

/// In a branch's reflog, this marks a commit that nobody has worked on since, so that it may be replaced.
const OUR_MARK: &str = "olmkit submit";

/// The files at the root and the hidden folders, which hooks may need. The rest runs to gigabytes.
const SPARSE_PATTERNS: &str = "/*\n!/*/\n/.*/\n";

pub struct Branch<'a> {
    checkout: &'a Checkout,
    pub name: String,
    reference: String,
    /// `Name <address>`.
    author: String,
}

impl<'a> Branch<'a> {
    /// Changes nothing.
    pub fn new(checkout: &'a Checkout, name: String) -> Result<Self> {
        let (git, reference) = (&checkout.git, format!("refs/heads/{name}"));
        if name.starts_with('-') || name == "HEAD" || git.answer(&["check-ref-format", &reference])?.is_none() {
            return Err(Error::new(format!("`{name}` cannot be the name of a branch"))
                .with_help("pass another with `--branch`"));
        }
        let identity = git.answer(&["-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT"])?;
        let author =
            identity.and_then(|identity| Some(identity[..=identity.rfind('>')?].to_owned())).ok_or_else(|| {
                Error::new("git does not know who signs off the commit")
                    .with_help("set `user.name` to your real name and `user.email` with `git config`")
            })?;
        Ok(Self { checkout, name, reference, author })
    }

    /// Makes the branch one commit that adds `files` to the base. Returns whether that moved it.
    pub fn commit(&self, files: &BTreeMap<String, Vec<u8>>, subject: &str) -> Result<bool> {
        let git = &self.checkout.git;
        let old = git.commit(&self.reference)?;
        let aside = WorkTree::new(self.checkout)?;
        let tree = aside.stage(files)?;
        if let Some(old) = &old {
            let state = git.run(&["rev-list", "--max-count=1", "--format=%T %P", old, "--"])?;
            if state.lines().last() == Some(&format!("{tree} {}", self.checkout.commit)) {
                return Ok(false);
            }
            self.check_replaceable()?;
        }
        let message = format!("{subject}\n\nSigned-off-by: {}", self.author);
        aside.git.run(&["commit", "--quiet", "--cleanup=whitespace", "--message", &message])?;
        let new = aside.git.run(&["rev-parse", "HEAD"])?;
        let old = old.unwrap_or_default();
        git.run(&["update-ref", "--create-reflog", "-m", OUR_MARK, &self.reference, new.trim(), &old]).map(|_| true)
    }

    fn check_replaceable(&self) -> Result<()> {
        let git = &self.checkout.git;
        let last_change = git.answer(&["reflog", "show", "--max-count=1", "--format=%gs", &self.reference, "--"])?;
        let work_tree = git.run(&["for-each-ref", "--format=%(worktreepath)", &self.reference])?;
        let (fault, help) = if last_change.as_deref() != Some(OUR_MARK) {
            ("holds work that olmkit did not make", "delete it, or pass another name with `--branch`")
        } else if !work_tree.trim().is_empty() {
            ("is checked out, and would have to change", "switch to another branch first")
        } else {
            return Ok(());
        };
        Err(Error::new(format!("the branch `{}` {fault}", self.name)).with_help(help))
    }

    /// Replaces an earlier push of this branch, but never a commit that came from elsewhere.
    pub fn push(&self, remote: &str) -> Result<()> {
        let (git, name, reference) = (&self.checkout.git, &self.name, &self.reference);
        let retry = format!("the branch `{name}` is ready; run this again once the push can succeed");
        // The fork is asked, since a shallow or single-branch clone keeps no record of what it pushed.
        let address = git.run(&["remote", "get-url", "--push", "--", remote])?;
        offline::check(address.trim(), "pushing the branch")?;
        let listed =
            git.run(&["ls-remote", "--", address.trim(), reference]).map_err(|error| error.with_help(&retry))?;
        let mut entries = listed.lines().filter_map(|line| line.split_once('\t'));
        let theirs = entries.find(|(_, listed)| listed == reference).map_or("", |(commit, _)| commit);
        let log = git.run(&["reflog", "show", "--format=%H", reference, "--"])?;
        let is_ours = theirs.is_empty() || log.lines().any(|commit| commit == theirs);
        // An empty lease means that the branch must not exist.
        let lease = format!("--force-with-lease={reference}:{}", if is_ours { theirs } else { "" });
        let help = match is_ours {
            true => retry,
            false => format!(
                "`{name}` on `{remote}` has a commit that was not made in this clone; delete that branch, or pass \
                 another name with `--branch`"
            ),
        };
        let refspec = format!("{reference}:{reference}");
        git.run(&["push", "--quiet", &lease, "--", remote, &refspec]).map(drop).map_err(|error| error.with_help(help))
    }
}

/// A linked work tree at the base, which goes when it is dropped. Committing there runs the user's hooks and signing.
struct WorkTree<'a> {
    git: Git,
    _registration: Registration<'a>,
}

struct Registration<'a> {
    owner: &'a Git,
    dir: tempfile::TempDir,
}

impl<'a> WorkTree<'a> {
    fn new(checkout: &'a Checkout) -> Result<Self> {
        let dir = tempfile::Builder::new().prefix("olmkit-submit-").tempdir();
        let registration =
            Registration { owner: &checkout.git, dir: dir.map_err(Error::io("write in", std::env::temp_dir()))? };
        let path = registration.dir.path().to_string_lossy();
        checkout.git.run(&[
            "worktree",
            "add",
            "--quiet",
            "--no-checkout",
            "--detach",
            "--",
            &path,
            &checkout.commit,
        ])?;
        let git = Git::open(registration.dir.path())?;
        let patterns = git.root().join(git.run(&["rev-parse", "--git-path", "info/sparse-checkout"])?.trim_end());
        atomic::write_file(&patterns, SPARSE_PATTERNS.as_bytes())?;
        git.run(&[
            "-c",
            "core.sparseCheckout=true",
            "-c",
            "core.sparseCheckoutCone=false",
            "read-tree",
            "-mu",
            "HEAD",
        ])?;
        Ok(Self { git, _registration: registration })
    }

    /// Returns the id of the tree.
    fn stage(&self, files: &BTreeMap<String, Vec<u8>>) -> Result<String> {
        for (relative, bytes) in files {
            let path = self.git.root().join(relative);
            // Fails if the base has a link that would lead the file out of the work tree.
            self.git.relative(&path)?;
            let write = || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, bytes));
            write().map_err(Error::io("write", &path))?;
        }
        // Unlike `add`, this heeds no ignore file.
        for paths in files.keys().map(String::as_str).collect::<Vec<_>>().chunks(100) {
            self.git.run(&[&["update-index", "--add", "--"], paths].concat())?;
        }
        Ok(self.git.run(&["write-tree"])?.trim().to_owned())
    }
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        // If this fails, git prunes the entry by itself once the folder is gone.
        let _ = self.owner.run(&["worktree", "remove", "--force", "--", &self.dir.path().to_string_lossy()]);
    }
}
