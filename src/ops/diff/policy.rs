//! Which configuration the gate judges with, and what the base had in its place.

use super::PolicySource;
use super::base::MergeBase;
use crate::config::{self, Config};
use crate::error::Result;
use crate::finding::Findings;
use crate::load::Store;
use crate::load::git::{Snapshot, folder_prefix};
use crate::report::Report;
use crate::rules::Options;
use crate::rules::diff::exceptions::{self, Exceptions};
use crate::rules::policy::Policy;

pub struct Configs {
    /// For the work tree.
    pub now: Config,
    /// For what the base has.
    pub before: Config,
    /// The file, from the root.
    pub path: Option<String>,
    /// Whether `now` lacks some of the file's entries.
    pub is_edited: bool,
}

impl Configs {
    /// Adds the exceptions that are new in `branch` to `report`. `home` is the folder that the base has the package in,
    /// which matters if its configuration has moved or is gone.
    pub fn new(base: &MergeBase<'_>, branch: Config, home: Option<&str>, report: &mut Report) -> Result<Self> {
        check(&branch)?;
        let file = branch.path();
        let path = base.git.relative(&file).ok().filter(|_| !branch.node().is_empty());
        let before = match path {
            // No branch can change a file outside the repository.
            None if !branch.node().is_empty() => branch.clone(),
            _ => {
                let in_home = home.map(|dir| folder_prefix(dir) + config::FILE_NAME);
                at_base(base, path.iter().cloned().chain(in_home).collect(), &branch)?
            }
        };
        let exceptions = Exceptions::new(&before, &branch);
        let are_honoured = base.options.policy == PolicySource::Branch;
        let mut findings = Findings::default();
        exceptions.report(are_honoured, &mut findings);
        report.add(findings);
        report.leading = vec![&exceptions::ADDED];
        let is_edited = !are_honoured && !exceptions.is_empty();
        let now = if is_edited { exceptions.left_out() } else { branch.clone() };
        Ok(Self { now: base.options.with_ignores(now), before, path, is_edited })
    }
}

/// Whether a run can use it.
fn check(config: &Config) -> Result<()> {
    Policy::new(config).and(Options::default().or_configured(config)).map(drop)
}

/// The first of `paths` that the base has. One that is broken there excuses nothing.
fn at_base(base: &MergeBase<'_>, paths: Vec<String>, branch: &Config) -> Result<Config> {
    let snapshot = Snapshot::of_folders(base.git, base.commit, &paths)?;
    for path in &paths {
        if let Some(file) = snapshot.file(path, &branch.path(), &Store::default())? {
            return Ok(Config::parse(&file).ok().filter(|config| check(config).is_ok()).unwrap_or_default());
        }
    }
    Ok(Config::default())
}
