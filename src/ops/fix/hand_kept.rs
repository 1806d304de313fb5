//! A bundle that is edited by hand, so that fixes go into its own files.

use std::path::{Path, PathBuf};

use super::rounds::{FixTarget, Round};
use super::workspace::Workspace;
use crate::config::Config;
use crate::error::Result;
use crate::finding::rule::Suite;
use crate::load::git::Git;
use crate::load::{Store, discover, source};
use crate::olm::bundle::key;
use crate::olm::{Bundle, File, Package};
use crate::ops::validate;
use crate::rules::Options;

/// Where a repository keeps what has been merged.
const MAIN_BRANCHES: [&str; 8] = [
    "refs/remotes/upstream/HEAD",
    "refs/remotes/upstream/main",
    "refs/remotes/upstream/master",
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

pub struct HandKept<'a> {
    pub package: &'a Package,
    pub bundle: &'a Bundle,
    pub config: &'a Config,
    pub options: &'a Options,
    pub is_published: bool,
}

impl FixTarget for HandKept<'_> {
    fn check(&mut self, files: &Workspace) -> Result<Round> {
        let dir = &self.bundle.dir;
        let mut package = self.package.clone();
        let edited = Bundle::new(dir.clone(), overlaid(&self.bundle.files, dir, files, &|_| true));
        package.bundles.iter_mut().filter(|known| known.dir == *dir).for_each(|known| *known = edited.clone());
        let is_listed = |relative: &str| relative == "ci.yaml" || relative.starts_with("catalog-templates/");
        package.files = overlaid(&self.package.files, &self.package.dir, files, &is_listed);
        let changed = files.changes().find(|(file, _)| **file == *self.config.path()).and_then(|(_, bytes)| bytes);
        let changed =
            changed.map(|bytes| Config::parse(&source::file(self.config.path(), bytes.to_vec()))).transpose()?;
        let asked: Vec<bool> = package.bundles.iter().map(|known| known.dir == *dir).collect();
        let check =
            |options| validate::check(&package, &asked, changed.as_ref().unwrap_or(self.config), options, &|| {});
        let mut report = check(self.options)?;
        report.keep_sources(&edited);
        // A hub's demands on style are no reason to rewrite files that never go there.
        let has_range = edited.annotation(key::OPENSHIFT_VERSIONS).is_some_and(|range| range.is_set());
        let for_hubs = Options { suites: vec![Suite::Community], ..self.options.clone() };
        let unasked = (has_range || package.ci_file().is_some()).then(|| check(&for_hubs)).transpose()?;
        Ok(Round { report: report.finish(), unasked: unasked.map(|it| it.finish().findings).unwrap_or_default() })
    }

    fn config(&self) -> PathBuf {
        self.config.path().to_path_buf()
    }

    fn may_edit(&self, file: &Path) -> bool {
        let is_of_a_release = self.package.bundles.iter().any(|bundle| file.starts_with(&bundle.dir));
        match file.starts_with(&self.bundle.dir) {
            true => !self.is_published,
            false => *file == *self.config.path() || (file.starts_with(&self.package.dir) && !is_of_a_release),
        }
    }
}

/// The entries of the folder `dir` with the workspace's changes, where it `lists` such a file.
fn overlaid(entries: &[File], dir: &Path, files: &Workspace, lists: &dyn Fn(&str) -> bool) -> Vec<File> {
    let mut entries = entries.to_vec();
    for (path, content) in files.changes() {
        let relative = path.strip_prefix(dir).map(|it| it.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
        if let Some(relative) = relative.ok().filter(|relative| lists(relative)) {
            entries.retain(|file| file.relative != relative);
            entries.extend(content.map(|bytes| File::new(dir, relative, Store::default().entry(bytes.to_vec()))));
        }
    }
    entries.sort_by(|a, b| a.relative.cmp(&b.relative));
    entries
}

/// Why users may have this release already, if they may. A project's single `bundle/` is always work in progress.
pub fn why_published(package: &Package, bundle: &Bundle) -> Result<Option<String>> {
    if !discover::releases(&package.dir).iter().any(|release| **release == *bundle.dir) {
        return Ok(None);
    }
    let mut has_main_branch = false;
    if let Ok(git) = Git::open(&bundle.dir) {
        let (current, folder) = (git.answer(&["symbolic-ref", "--quiet", "HEAD"])?, git.relative(&bundle.dir)?);
        for branch in MAIN_BRANCHES.into_iter().filter(|branch| current.as_deref() != Some(branch)) {
            let holds = |path: &str| git.answer(&["rev-parse", "--verify", "--quiet", &format!("{branch}:{path}")]);
            if holds(&folder)?.is_some() {
                let name = branch.trim_start_matches("refs/remotes/").trim_start_matches("refs/heads/");
                return Ok(Some(format!("`{name}` has it")));
            }
            has_main_branch |= holds(crate::load::git::parent_of(&folder))?.is_some();
        }
    }
    let later = package.newest().filter(|newest| newest.version() > bundle.version() && !has_main_branch);
    Ok(later.map(|later| format!("{} follows it", later.label())))
}
