//! `diff --base` for one package that the branch touches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::base::MergeBase;
use super::dependencies::States;
use super::policy::Configs;
use super::{channels, known};
use crate::diff::{self, Comparison};
use crate::error::Result;
use crate::finding::Findings;
use crate::load::Store;
use crate::load::discover::Found;
use crate::load::git::{Snapshot, defect, folder_prefix, parent_of, releases_before};
use crate::olm::graph::Graph;
use crate::olm::{Bundle, File, Package, requirements};
use crate::report::Report;
use crate::rules;
use crate::rules::bundle::near_miss::{self, PACKAGE_FILES};

pub struct Review<'a> {
    base: &'a MergeBase<'a>,
    found: &'a Found,
    package: &'a Package,
    configs: &'a Configs,
    store: Store,
    findings: Findings,
    comparisons: Vec<Comparison>,
    /// The bundles that are new or mean something else, each with the folder of what it is compared with.
    changed: BTreeMap<&'a Path, Option<&'a Path>>,
    /// The touched bundles that the base has, as it has them, in the folder that they have now.
    originals: BTreeMap<&'a Path, Bundle>,
    /// The bundles whose `release-config.yaml` is touched.
    announced: BTreeSet<&'a Path>,
    /// What a project's single bundle folder held before.
    history: Option<Vec<Bundle>>,
    /// The folder that the package has moved from.
    former_home: Option<String>,
}

impl<'a> Review<'a> {
    pub fn new(base: &'a MergeBase<'a>, found: &'a Found, package: &'a Package, configs: &'a Configs) -> Self {
        let (store, findings, comparisons, changed, originals, announced, history, former_home) = Default::default();
        Self {
            base,
            found,
            package,
            configs,
            store,
            findings,
            comparisons,
            changed,
            originals,
            announced,
            history,
            former_home,
        }
    }

    /// Adds to `followed` the folder in which the base has each bundle that it compares. Returns the package too, if
    /// the branch may change what it needs of others or offers them.
    pub fn run(mut self, followed: &mut BTreeSet<String>) -> Result<(Report, Option<States>)> {
        let graph = Graph::new(self.package);
        let mut moves = BTreeSet::new();
        for (index, bundle) in
            self.package.bundles.iter().enumerate().filter(|(_, it)| self.found.asked.contains(&*it.dir))
        {
            let dir = self.base.git.relative(&bundle.dir)?;
            if self.base.touched.contains(&(folder_prefix(&dir) + channels::RELEASE_CONFIG)) {
                self.announced.insert(&bundle.dir);
            }
            let former = self.former_dir(bundle, &dir);
            if let Some(former) = former.as_ref().filter(|former| !self.base.snapshot.is_release(former)) {
                let MergeBase { git, commit, .. } = self.base;
                self.history = Some(releases_before(git, commit, former, &self.store, &mut self.findings)?);
            }
            match former {
                _ if !self.base.may_differ(&dir) => {}
                None => self.add_new(bundle, graph.predecessor(index), &dir),
                Some(former) => {
                    if former != dir {
                        moves.insert(describe_move(&former, &dir));
                        self.former_home = Some(parent_of(&former).to_owned());
                    }
                    self.add_known(bundle, graph.predecessor(index), &former)?;
                    followed.insert(former);
                }
            }
        }
        let (mut report, states) = self.check()?;
        report.merge(self.base.options.apply(self.findings, &self.package.bundles, &self.configs.now)?);
        report.actions.extend(moves);
        Ok((report, states))
    }

    /// Where the base has `bundle`, which is now in `dir`.
    fn former_dir(&self, bundle: &Bundle, dir: &str) -> Option<String> {
        if self.base.snapshot.has_bundle(dir) {
            return Some(dir.to_owned());
        }
        let mut gone = self.base.gone.iter().filter(|(_, old)| old.package() == bundle.package());
        let same_version = gone.clone().find(|(_, old)| old.version() == bundle.version());
        same_version.or_else(|| gone.find(|(dir, _)| !self.base.snapshot.is_release(dir))).map(|(dir, _)| dir.clone())
    }

    /// A bundle that the base has in `former`.
    fn add_known(&mut self, bundle: &'a Bundle, predecessor: Option<usize>, former: &str) -> Result<()> {
        let MergeBase { reference, snapshot, .. } = self.base;
        let old = snapshot.bundle(former, Path::new(&format!("{reference}:{former}")), &self.store)?;
        let files = old.files.iter().map(|file| File::new(&bundle.dir, &file.relative, file.entry.clone()));
        self.originals.insert(&bundle.dir, Bundle::new(Arc::clone(&bundle.dir), files.collect()));
        let comparison = diff::compare(&old, bundle, &self.configs.now);
        if comparison.is_same() {
            self.comparisons.extend(Some(comparison).filter(|same| !same.ignored.is_empty()));
            return Ok(());
        }
        self.changed.insert(&bundle.dir, Some(&bundle.dir));
        if let Some(why) = defect(&old) {
            let what = format!("the changes to {} since `{reference}`", bundle.dir.display());
            self.findings.not_checked(what, format!("the bundle cannot be loaded there: {why}"));
            let stand_in = self.history.iter().flatten().next().or(self.nearest_whole(predecessor));
            self.comparisons.push(self.compare(stand_in, bundle));
        } else if defect(bundle).is_some() {
            // All that the unreadable file held would be listed as gone.
            self.findings.not_checked(format!("the changes to {}", bundle.dir.display()), "it cannot be loaded");
        } else {
            if snapshot.is_release(former) {
                rules::diff::check_published(bundle, &comparison, reference, &mut self.findings);
            } else {
                rules::diff::check_version(&old, bundle, reference, &mut self.findings);
            }
            self.comparisons.push(comparison);
        }
        Ok(())
    }

    /// A bundle that the base lacks.
    fn add_new(&mut self, bundle: &'a Bundle, predecessor: Option<usize>, dir: &str) {
        let what = || format!("the changes in {}", bundle.dir.display());
        if let Some((old, why)) =
            predecessor.map(|at| &self.package.bundles[at]).and_then(|old| Some((old, defect(old)?)))
        {
            self.findings.not_checked(
                format!("{} since {}", what(), old.label()),
                format!("that release cannot be loaded: {why}"),
            );
        }
        // A folder that was renamed for a new version is all the history that its package has.
        let renamed = self.base.gone.values().filter(|old| old.package() == bundle.package());
        let renamed = renamed.filter(|old| old.version() < bundle.version()).max_by_key(|old| old.version());
        let sibling = self.nearest_whole(predecessor);
        let old = sibling.into_iter().chain(renamed).max_by_key(|old| old.version());
        if old.is_none() {
            let why = format!(
                "`{dir}` is absent at `{}` and has no earlier release, so all of it is new",
                self.base.reference
            );
            self.findings.not_checked(format!("upgrades to {}", bundle.dir.display()), why);
        }
        match defect(bundle) {
            Some(_) => self.findings.not_checked(what(), "it cannot be loaded"),
            None => self.comparisons.push(self.compare(old, bundle)),
        }
        self.changed.insert(&bundle.dir, sibling.map(|old| &*old.dir));
    }

    /// The release at `index`, or the latest before it that loads.
    fn nearest_whole(&self, index: Option<usize>) -> Option<&'a Bundle> {
        self.package.bundles[..=index?].iter().rfind(|bundle| defect(bundle).is_none())
    }

    fn compare(&self, old: Option<&Bundle>, new: &Bundle) -> Comparison {
        let config = &self.configs.now;
        old.map_or_else(|| diff::compare_with_nothing(new, config), |old| diff::compare(old, new, config))
    }

    /// The package as the base has it, in the folder that it has now.
    fn before(&self) -> Result<Package> {
        let (package, home) = (self.package, self.base.git.relative(&self.found.dir).ok());
        let at_base = |bundle: &Bundle| match self.originals.get(&*bundle.dir) {
            None if self.changed.contains_key(&*bundle.dir) => None,
            original => Some(original.unwrap_or(bundle).clone()),
        };
        let mut before = Package::new(
            Arc::clone(&package.dir),
            package.bundles.iter().filter_map(at_base).collect(),
            package.files.clone(),
        );
        before.is_partial = package.is_partial;
        if let Some(dir) = self.former_home.as_ref().or(home.as_ref()).filter(|_| self.is_reshaped()) {
            let is_wanted = |path: &str| {
                path == "ci.yaml"
                    || path.starts_with("catalog-templates/")
                    || near_miss::meant(path, &PACKAGE_FILES).is_some()
            };
            // What a shared file is linked to lies outside the folder.
            let linked = package.ci_file().and_then(|file| self.base.git.relative(&file.path).ok());
            let folders: Vec<String> = [dir.clone()].into_iter().chain(linked).collect();
            let snapshot = Snapshot::of_folders(self.base.git, self.base.commit, &folders)?;
            before.files = snapshot.files(dir, &package.dir, is_wanted, &self.store)?;
            before.extend(self.base.gone_from(dir).cloned().collect());
        }
        Ok(before)
    }

    fn is_reshaped(&self) -> bool {
        self.former_home.is_some() || self.base.touches_package(self.found)
    }

    /// A single bundle's package with the lower versions that its folder has held.
    fn with_history(&self, package: Package) -> Package {
        let own = package.bundles.iter().find(|bundle| self.found.asked.contains(&*bundle.dir));
        match own.zip(self.history.clone()) {
            Some((bundle, history)) => super::after(&package, bundle, history),
            None => package,
        }
    }

    /// All that is found in the bundles that have changed, and what is found elsewhere that the base lacks.
    fn check(&mut self) -> Result<(Report, Option<States>)> {
        let (options, configs) = (self.base.options, self.configs);
        let (before, after) = (self.with_history(self.before()?), self.with_history(self.package.clone()));
        let is_changed = |bundle: &Bundle| self.changed.contains_key(&*bundle.dir);
        let is_asked = |bundle: &Bundle| self.found.asked.contains(&*bundle.dir);
        // A release that is added at the end answers itself for all that it brings.
        let mut later = after.bundles.iter().filter(|it| is_asked(it)).skip_while(|it| !is_changed(it));
        let is_wide = self.is_reshaped()
            || self.originals.keys().any(|dir| !self.changed.contains_key(dir) || self.history.is_none())
            || later.any(|it| !is_changed(it));
        let is_compared = |bundle: &Bundle| self.changed.values().any(|old| *old == Some(&*bundle.dir));

        let ((own, wide), old) = rayon::join(
            || {
                let own = (!self.changed.is_empty()).then(|| options.check(&after, is_changed, &configs.now));
                (own, is_wide.then(|| options.check(&after, is_asked, &configs.now)))
            },
            || options.offline().check(&before, |it| is_compared(it) || (is_wide && is_asked(it)), &configs.before),
        );
        let (mut report, mut wide, mut old) =
            (own.transpose()?.unwrap_or_default(), wide.transpose()?.unwrap_or_default(), old?);
        if self.is_reshaped() || !self.announced.is_empty() {
            wide.merge(channels::check_sources(&after, &self.announced, options, &configs.now)?);
            old.merge(channels::check_sources(&before, &self.announced, options, &configs.before)?);
        }
        report.changes = Some(std::mem::take(&mut self.comparisons));
        report.graphs = options.graphs_of(&after, &configs.now)?;
        report.bundles += self.originals.keys().filter(|dir| !self.changed.contains_key(*dir)).count();
        for (dir, old_dir) in &self.changed {
            let find = |package: &'_ Package, dir: &Path| package.bundles.iter().position(|bundle| *bundle.dir == *dir);
            let Some((new, old_dir)) = find(&after, dir).map(|at| &after.bundles[at]).zip(*old_dir) else { continue };
            match (find(&before, old_dir), find(&after, old_dir)) {
                (Some(at), _) => known::mark(&mut report, (&before.bundles[at], &old.findings), new, dir),
                (None, Some(at)) => {
                    let theirs = report.findings.clone();
                    known::mark(&mut report, (&after.bundles[at], &theirs), new, dir);
                }
                (None, None) => {}
            }
        }
        known::add_new(&mut report, wide, &old);
        if configs.is_edited {
            report.findings.retain(|finding| *finding.rule != rules::policy::ALLOW_UNUSED);
        }
        if self.history.is_none() && !after.bundles.iter().any(|it| is_changed(it) && defect(it).is_some()) {
            let name = self.base.git.relative(&self.found.dir).unwrap_or_default();
            let against = format!("{}:{}", self.base.reference, self.former_home.as_ref().unwrap_or(&name));
            channels::compare(
                (&before, &after),
                Path::new(&against),
                &self.announced,
                options,
                &configs.now,
                &mut report,
            )?;
        }
        let has_needs = after.bundles.iter().any(|it| is_changed(it) && !requirements::of(it).is_empty());
        Ok((report, (is_wide || has_needs).then(|| States { before, after, config: configs.now.clone() })))
    }
}

/// Names the package's folders when the bundle kept its own name, so that a moved package is told once.
fn describe_move(from: &str, to: &str) -> String {
    let (from, to) = match (from.rsplit_once('/'), to.rsplit_once('/')) {
        (Some((from, old_name)), Some((to, new_name))) if old_name == new_name => (from, to),
        _ => (from, to),
    };
    format!("`{from}` has moved to `{to}`, and was compared there.")
}
