//! `diff --base`: what a branch touches, and the judging of each part of it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::thread;

use rayon::prelude::*;

use super::policy::Configs;
use super::{DiffOptions, catalogs, extent, packages, roots};
use crate::config;
use crate::error::Result;
use crate::finding::NotChecked;
use crate::load::discover::{self, Found};
use crate::load::git::{Git, PathSet, Snapshot, WorkTree, folder_prefix, parent_of};
use crate::load::{Store, assets};
use crate::olm::Bundle;
use crate::report::Report;
use crate::rules::bundle::near_miss;

/// The merge base, and how the work tree differs from it.
pub struct MergeBase<'a> {
    pub git: &'a Git,
    /// As the user named it.
    pub reference: &'a str,
    pub commit: &'a str,
    pub options: &'a DiffOptions,
    /// The path that was asked for, and the same from the root.
    pub path: &'a Path,
    pub scope: String,
    pub snapshot: Snapshot<'a>,
    /// The files that differ, and the links that lead to them.
    pub touched: PathSet,
    /// The bundles that are no longer where they were, by their former path from the root.
    pub gone: BTreeMap<String, Bundle>,
}

/// What has been judged so far.
#[derive(Default)]
pub struct Judged {
    pub report: Report,
    /// The files and folders that were looked at, from the root.
    pub paths: PathSet,
}

/// How the work tree differs from a commit.
#[derive(PartialEq)]
struct Difference {
    files: PathSet,
    /// The same, as seen through symbolic links too.
    touched: PathSet,
}

pub fn gate(path: &Path, reference: &str, options: &DiffOptions) -> Result<Report> {
    let git = Git::open_outermost(path)?;
    let judged = since(&git, &git.merge_base(reference)?, reference, path, options)?;
    // That nothing which changed could be judged is fine only if the path is the right one.
    match judged.paths.is_empty().then(|| discover::packages(&[path.to_owned()])) {
        Some(Err(error)) if !roots::are_below(path) => Err(error),
        _ => Ok(judged.report),
    }
}

fn since(git: &Git, commit: &str, reference: &str, path: &Path, options: &DiffOptions) -> Result<Judged> {
    let judge = |difference: &Difference| MergeBase::judge(git, (commit, reference), path, difference, options);
    let scope = git.relative(path)?;
    let home = if discover::is_one_bundle(path) { parent_of(&scope) } else { &scope };
    // To look at every file of a large repository takes longer than to judge a package, and in CI it finds nothing.
    // So what is committed is judged meanwhile, and again only if there is more.
    thread::scope(|threads| {
        let scan = threads.spawn(|| git.work_tree(home));
        let files = git.committed_since(commit)?;
        let committed = Difference { touched: files.clone(), files };
        let early = (!committed.files.is_empty()).then(|| judge(&committed));
        let WorkTree { uncommitted: mut files, links } =
            scan.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        files.extend(committed.files.iter());
        let mut touched = files.clone();
        for (link, target) in links {
            touched.extend(files.contains(&target).then_some(&link));
            touched.extend(files.below(&target).filter(|_| !target.is_empty()).map(|rest| format!("{link}/{rest}")));
        }
        let all = Difference { files, touched };
        early.filter(|_| all == committed).unwrap_or_else(|| judge(&all))
    })
}

impl<'a> MergeBase<'a> {
    fn judge(
        git: &'a Git,
        (commit, reference): (&'a str, &'a str),
        path: &'a Path,
        difference: &Difference,
        options: &'a DiffOptions,
    ) -> Result<Judged> {
        let (scope, touched) = (git.relative(path)?, difference.touched.clone());
        let mut packages = extent::packages(git, path, &scope, &touched);
        let snapshot = Snapshot::of_folders(git, commit, &extent::folders(git, &packages, &touched))?;
        let mut base = Self { git, reference, commit, options, path, scope, snapshot, touched, gone: BTreeMap::new() };
        base.gone = base.gone_bundles()?;

        let mut judged = Judged::default();
        let followed = base.submodules(&mut judged)?;
        packages.retain(|found| base.has_own(found, &followed, &mut judged) && base.touches(found));
        packages::judge(&base, &packages, &mut judged)?;
        catalogs::judge(&base, &mut judged)?;
        base.account_for(&difference.files, &mut judged)?;
        Ok(judged)
    }

    pub fn in_scope(&self, path: &str) -> bool {
        folder_prefix(path).starts_with(&folder_prefix(&self.scope))
    }

    /// What reports call a path from the root: like the one that was asked for, if it lies there.
    pub fn shown(&self, path: &str) -> PathBuf {
        let (path, scope) = (folder_prefix(path), folder_prefix(&self.scope));
        let shown = match (path.strip_prefix(&scope), scope.strip_prefix(&path)) {
            (Some(below), _) => self.path.join(below),
            (_, Some(rest)) => rest.matches('/').fold(self.path.to_owned(), |dir, _| match dir.file_name() {
                Some(_) if dir.components().count() > 1 => dir.parent().unwrap_or(&dir).to_owned(),
                Some(_) => ".".into(),
                None => dir.join(".."),
            }),
            _ => path.into(),
        };
        shown.components().collect()
    }

    /// Judges each submodule that has changed against the commit that the base has of it, and returns those.
    fn submodules(&self, judged: &mut Judged) -> Result<BTreeSet<String>> {
        let mut followed = BTreeSet::new();
        for (dir, commit) in self.touched.iter().filter_map(|dir| Some((dir, self.snapshot.submodule(dir)?))) {
            let path = match self.in_scope(dir) {
                true => self.shown(dir),
                false if self.scope.starts_with(&folder_prefix(dir)) => self.path.to_owned(),
                false => continue,
            };
            let inner = self.git.root().join(dir).join(".git").exists().then(|| Git::open(&path)).transpose()?;
            match inner.filter(|inner| inner.commit(commit).is_ok_and(|found| found.is_some())) {
                Some(inner) => {
                    judged.report.merge(since(&inner, commit, self.reference, &path, self.options)?.report);
                    followed.insert(dir.to_owned());
                }
                None => judged.not_checked(
                    format!("the changes in the submodule {}", path.display()),
                    &format!("it is gone, not checked out, or lacks the commit that `{}` has", self.reference),
                ),
            }
            judged.paths.extend([dir]);
        }
        Ok(followed)
    }

    /// Whether `found` is this repository's to judge. A submodule answers for its own packages.
    fn has_own(&self, found: &Found, followed: &BTreeSet<String>, judged: &mut Judged) -> bool {
        let Some(Ok(dir)) = found.asked.first().map(|bundle| self.git.relative(bundle)) else {
            judged.not_checked(found.dir.display().to_string(), "it is a link that leads out of the repository");
            return false;
        };
        extent::inner_repository(self.git, parent_of(&dir)).is_none_or(|inner| {
            !followed.contains(inner) && (self.touched.reaches(inner) || self.snapshot.submodule(inner).is_none())
        })
    }

    /// Lists the changed files that nothing has looked at. A configuration among them must at least be sound.
    fn account_for(&self, files: &PathSet, judged: &mut Judged) -> Result<()> {
        let rest: Vec<&str> = files.iter().filter(|file| self.in_scope(file) && !judged.paths.covers(file)).collect();
        for file in rest {
            let (shown, name) = (self.shown(file), file.rsplit('/').next().unwrap_or(file));
            let why = match near_miss::meant(name, &[config::FILE_NAME]) {
                _ if name == config::FILE_NAME && shown.exists() => {
                    let config = assets::config(&shown, Some(&shown))?.unwrap_or_default();
                    Configs::new(self, config, None, &mut judged.report)?;
                    continue;
                }
                Some(wanted) => format!("only `{wanted}` is read"),
                None => "the gate reads only bundles, their packages' settings, templates and catalogs".to_owned(),
            };
            judged.not_checked(shown.strip_prefix(".").unwrap_or(&shown).display().to_string(), &why);
        }
        Ok(())
    }

    fn gone_bundles(&self) -> Result<BTreeMap<String, Bundle>> {
        let store = Store::default();
        let is_gone = |dir: &&str| {
            let path = self.git.root().join(dir);
            let is_release = || path.parent().is_some_and(|package| discover::releases(package).contains(&path));
            self.touched.reaches(dir)
                && !discover::is_evident_bundle(&path)
                && !(discover::is_bundle(&path) && is_release())
        };
        let load = |dir: &str| Ok((dir.to_owned(), self.snapshot.bundle(dir, &self.shown(dir), &store)?));
        let mut gone: BTreeMap<_, _> =
            self.snapshot.bundle_dirs().into_par_iter().filter(is_gone).map(load).collect::<Result<_>>()?;
        // The rest only looked like bundles.
        gone.retain(|_, bundle| bundle.csv().is_some() || !bundle.package().is_empty());
        Ok(gone)
    }

    /// Whether the bundle at `dir` may differ from the base. Git does not list a new folder that it ignores.
    pub fn may_differ(&self, dir: &str) -> bool {
        self.touched.reaches(dir) || !(self.snapshot.has_bundle(dir) || self.snapshot.submodule(dir).is_some())
    }

    /// The releases that have left the package at `dir`.
    pub fn gone_from(&self, dir: &str) -> impl Iterator<Item = &Bundle> {
        let was_there = move |path: &str| parent_of(path) == dir && self.snapshot.is_release(path);
        self.gone.iter().filter(move |(path, _)| was_there(path)).map(|(_, bundle)| bundle)
    }

    /// Whether what governs the package has changed, or which releases it has lost.
    pub fn touches_package(&self, found: &Found) -> bool {
        let mut named = self.options.config.iter().filter_map(|file| self.git.relative(file).ok());
        named.any(|file| self.touched.reaches(&file))
            || extent::touches_settings(self.git, found, &self.touched)
            || self.git.relative(&found.dir).is_ok_and(|dir| self.gone_from(&dir).next().is_some())
    }

    fn touches(&self, found: &Found) -> bool {
        let mut bundles = found.asked.iter().filter_map(|dir| self.git.relative(dir).ok());
        bundles.any(|dir| self.may_differ(&dir)) || self.touches_package(found)
    }
}

impl Judged {
    fn not_checked(&mut self, what: String, why: &str) {
        self.report.not_checked.push(NotChecked { what, why: why.to_owned() });
    }
}
