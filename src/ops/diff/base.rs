//! `diff --base`: which packages a branch touches, and what became of the releases that its base has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::review::Review;
use super::{Options, extent};
use crate::config::Config;
use crate::error::Result;
use crate::finding::Findings;
use crate::load::discover::{self, Found};
use crate::load::git::{Git, PathSet, Snapshot, folder_prefix, parent_of};
use crate::load::{Store, folder};
use crate::olm::Bundle;
use crate::ops::validate;
use crate::report::Report;
use crate::rules;
use crate::rules::policy::Policy;

/// The merge base, and how the work tree differs from it.
pub struct Base<'a> {
    pub git: &'a Git,
    /// As the user named it.
    pub reference: &'a str,
    pub commit: String,
    pub snapshot: Snapshot<'a>,
    pub touched: PathSet,
    /// The bundles that are no longer where they were, by their former path from the root.
    pub gone: BTreeMap<String, Bundle>,
}

pub fn gate(path: &Path, reference: &str, options: &Options) -> Result<Report> {
    let git = Git::open(path)?;
    let scope = folder_prefix(&git.relative(path)?);
    let in_scope = |dir: &str| folder_prefix(dir).starts_with(&scope);
    let commit = git.merge_base(reference)?;
    let touched = git.touched_since(&commit)?;
    let packages = extent::packages(path, &scope, &touched);
    let folders = extent::folders(&git, packages.as_deref().unwrap_or_default(), &touched);
    let snapshot = Snapshot::of_folders(&git, &commit, &folders)?;
    let gone = gone_bundles(&git, &snapshot, &touched, path)?;
    let base = Base { git: &git, reference, commit, snapshot, touched, gone };
    // A path that has lost all its bundles is a removal, not a typing mistake.
    let packages = packages
        .or_else(|error| if base.gone.keys().any(|dir| in_scope(dir)) { Ok(Vec::new()) } else { Err(error) })?;

    let is_touched = packages.par_iter().map(|found| base.touches(found)).collect::<Result<Vec<bool>>>()?;

    let mut report = Report::default();
    let mut configs: BTreeMap<String, Config> = BTreeMap::new();
    let mut followed = BTreeSet::new();
    for (found, _) in packages.iter().zip(is_touched).filter(|(_, is_touched)| *is_touched) {
        let (package, config) = validate::open(found, &options.previous)?;
        let config = options.with_ignores(config);
        report.merge(Review::new(&base, &package, &config, options).run(found, &mut followed)?);
        configs.extend(package.newest().map(|newest| (newest.package().to_owned(), config)));
    }

    // A package that moved here from elsewhere must have brought all its releases.
    let former_homes: BTreeSet<_> =
        followed.iter().filter(|_| !discover::is_bundle(path)).map(|it| parent_of(it)).collect();
    let is_ours = |dir: &str| in_scope(dir) || (base.snapshot.is_release(dir) && former_homes.contains(parent_of(dir)));
    for (_, bundle) in base.gone.iter().filter(|(dir, _)| is_ours(dir) && !followed.contains(*dir)) {
        let own = folder::config(bundle.dir.parent().unwrap_or(&bundle.dir))?.unwrap_or_default();
        report.merge(removal(bundle, reference, configs.get(bundle.package()).unwrap_or(&own))?);
    }
    Ok(report)
}

fn removal(bundle: &Bundle, reference: &str, config: &Config) -> Result<Report> {
    let mut findings = Findings::default();
    rules::diff::report_removed(bundle, reference, &mut findings);
    let allowed = Policy::new(config)?.apply(&mut findings, std::slice::from_ref(bundle));
    let mut report = Report { allowed, ..Report::default() };
    report.add(findings);
    Ok(report)
}

/// Those that lay in `path` are named from there, like the bundles that still do.
fn gone_bundles(git: &Git, base: &Snapshot<'_>, touched: &PathSet, path: &Path) -> Result<BTreeMap<String, Bundle>> {
    let (scope, store) = (folder_prefix(&git.relative(path)?), Store::default());
    let load = |dir: &str| {
        let shown: PathBuf = match folder_prefix(dir).strip_prefix(&scope) {
            Some(below) => path.join(below).components().collect(),
            None => dir.into(),
        };
        Ok((dir.to_owned(), base.bundle(dir, &shown, &store)?))
    };
    let is_gone = |dir: &&str| touched.reaches(dir) && !discover::is_bundle(&git.root().join(dir));
    base.bundle_dirs().into_par_iter().filter(is_gone).map(load).collect()
}

impl Base<'_> {
    /// Whether the bundle at `dir` may differ from the base. Git does not list a new folder that it ignores.
    pub fn may_differ(&self, dir: &str) -> bool {
        self.touched.reaches(dir) || !self.snapshot.has_bundle(dir)
    }

    /// Whether the edges of the package at `dir` may differ for another reason than what its bundles say.
    pub fn touches_graph(&self, dir: &str) -> bool {
        let prefix = folder_prefix(dir);
        self.gone_from(dir).next().is_some()
            || ["ci.yaml", "catalog-templates"].iter().any(|name| self.touched.reaches(&format!("{prefix}{name}")))
    }

    /// The releases that have left the package at `dir`.
    pub fn gone_from(&self, dir: &str) -> impl Iterator<Item = &Bundle> {
        let was_there = move |path: &str| parent_of(path) == dir && self.snapshot.is_release(path);
        self.gone.iter().filter(move |(path, _)| was_there(path)).map(|(_, bundle)| bundle)
    }

    fn touches(&self, found: &Found) -> Result<bool> {
        for dir in &found.asked {
            if self.may_differ(&self.git.relative(dir)?) {
                return Ok(true);
            }
        }
        Ok(self.git.relative(&found.dir).is_ok_and(|dir| self.touches_graph(&dir)))
    }
}
