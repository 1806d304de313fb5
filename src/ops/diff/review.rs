//! `diff --base` for one package that the branch touches.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::Options;
use super::base::Base;
use crate::config::Config;
use crate::diff::{self, Comparison};
use crate::error::Result;
use crate::finding::Findings;
use crate::load::Store;
use crate::load::discover::Found;
use crate::load::git::{defect, parent_of, releases_before};
use crate::olm::graph::Graph;
use crate::olm::{Bundle, Package};
use crate::report::Report;
use crate::rules;
use crate::rules::policy::Policy;

pub struct Review<'a> {
    base: &'a Base<'a>,
    package: &'a Package,
    config: &'a Config,
    options: &'a Options,
    store: Store,
    findings: Findings,
    comparisons: Vec<Comparison>,
    /// The folders of the bundles that are new or changed.
    changed: BTreeSet<&'a Path>,
    /// What a project's single bundle folder held before.
    history: Vec<Bundle>,
    /// The published releases that are edited, as the base has them.
    originals: Vec<Bundle>,
    /// The folder that the package has moved from.
    former_home: Option<String>,
}

impl<'a> Review<'a> {
    pub fn new(base: &'a Base<'a>, package: &'a Package, config: &'a Config, options: &'a Options) -> Self {
        let (store, findings, comparisons, changed, history, originals, former_home) = Default::default();
        Self { base, package, config, options, store, findings, comparisons, changed, history, originals, former_home }
    }

    /// Adds to `followed` the folder in which the base has each bundle that it compares.
    pub fn run(mut self, found: &Found, followed: &mut BTreeSet<String>) -> Result<Report> {
        let graph = Graph::new(self.package);
        let mut moves = BTreeSet::new();
        for (index, bundle) in self.package.bundles.iter().enumerate().filter(|(_, it)| found.asked.contains(&*it.dir))
        {
            let dir = self.base.git.relative(&bundle.dir)?;
            if !self.base.may_differ(&dir) {
                continue;
            }
            let Some(former) = self.former_dir(bundle, &dir) else {
                self.add_new(bundle, graph.predecessor(index), &dir);
                continue;
            };
            if former != dir {
                moves.insert(describe_move(&former, &dir));
                self.former_home = Some(parent_of(&former).to_owned());
            }
            self.add_known(bundle, graph.predecessor(index), &former)?;
            followed.insert(former);
        }
        let mut report = self.check(found)?;
        report.allowed.extend(Policy::new(self.config)?.apply(&mut self.findings, &self.package.bundles));
        report.add(self.findings);
        report.actions.extend(moves);
        report.changes = Some(self.comparisons);
        Ok(report)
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
        let Base { git, reference, commit, snapshot, .. } = self.base;
        let old = snapshot.bundle(former, Path::new(&format!("{reference}:{former}")), &self.store)?;
        let comparison = diff::compare(&old, bundle, self.config);
        if comparison.is_same() {
            self.comparisons.extend(Some(comparison).filter(|same| !same.ignored.is_empty()));
            return Ok(());
        }
        let is_release = snapshot.is_release(former);
        if !is_release {
            self.history = releases_before(git, commit, former, &self.store, &mut self.findings)?;
        }
        if let Some(why) = defect(&old) {
            let what = format!("the changes to {} since `{reference}`", bundle.dir.display());
            self.findings.not_checked(what, format!("the bundle cannot be loaded there: {why}"));
            let stand_in = self.history.first().or(self.nearest_whole(predecessor));
            self.comparisons.push(self.compare(stand_in, bundle));
        } else {
            if is_release {
                rules::diff::check_published(bundle, &comparison, reference, &mut self.findings);
            }
            self.comparisons.push(comparison);
            self.originals.push(old);
        }
        self.changed.insert(&bundle.dir);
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
        let old = self.nearest_whole(predecessor).into_iter().chain(renamed).max_by_key(|old| old.version());
        if old.is_none() {
            let why = format!(
                "`{dir}` is absent at `{}` and has no earlier release, so all of it is new",
                self.base.reference
            );
            self.findings.not_checked(format!("upgrades to {}", bundle.dir.display()), why);
        }
        self.comparisons.push(self.compare(old, bundle));
        self.changed.insert(&bundle.dir);
    }

    /// The release at `index`, or the latest before it that loads.
    fn nearest_whole(&self, index: Option<usize>) -> Option<&'a Bundle> {
        self.package.bundles[..=index?].iter().rfind(|bundle| defect(bundle).is_none())
    }

    fn compare(&self, old: Option<&Bundle>, new: &Bundle) -> Comparison {
        old.map_or_else(
            || diff::compare_objects(&[], None, new, self.config),
            |old| diff::compare(old, new, self.config),
        )
    }

    fn is_changed(&self, bundle: &Bundle) -> bool {
        self.changed.contains(&*bundle.dir)
    }

    fn check(&mut self, found: &Found) -> Result<Report> {
        let history = std::mem::take(&mut self.history);
        let mut report = match self.package.bundles.iter().find(|bundle| self.is_changed(bundle)) {
            Some(only) if !history.is_empty() => self.options.check_after(self.package, only, history, self.config)?,
            Some(_) => self.options.check(self.package, |bundle| self.is_changed(bundle), self.config)?,
            None => Report::default(),
        };
        if let Ok(dir) = self.base.git.relative(&found.dir) {
            report.findings.extend(self.side_effects(self.former_home.as_ref().unwrap_or(&dir), found)?.findings);
        }
        Ok(report)
    }

    /// The faults that the branch brings to releases that it leaves alone, through the edges that lead to them.
    /// `dir` is where the base has the package.
    fn side_effects(&self, dir: &str, found: &Found) -> Result<Report> {
        let bundles = &self.package.bundles;
        let start = bundles.iter().position(|bundle| self.is_changed(bundle));
        let Some(start) = start.or(self.base.touches_graph(dir).then_some(0)) else { return Ok(Report::default()) };
        let unchanged = bundles[start..].iter().filter(|bundle| !self.is_changed(bundle));
        let exposed: BTreeSet<&Path> = unchanged.map(|it| &*it.dir).filter(|dir| found.asked.contains(*dir)).collect();
        if exposed.is_empty() {
            return Ok(Report::default());
        }
        let draws_edges = |path: &str| path == "ci.yaml" || path.starts_with("catalog-templates/");
        let files = self.base.snapshot.files(dir, &self.package.dir, draws_edges, &self.store)?;
        let kept = bundles.iter().filter(|bundle| !self.is_changed(bundle)).chain(&self.originals);
        let mut before = Package::new(self.package.dir.clone(), kept.cloned().collect(), files);
        before.extend(self.base.gone_from(dir).cloned().collect());
        let check =
            |package: &Package| self.options.check(package, |bundle| exposed.contains(&*bundle.dir), self.config);
        let (before, mut after) = (check(&before)?, check(self.package)?);
        let places: HashSet<_> = before.findings.iter().map(|old| (old.rule.id, &old.location)).collect();
        let messages: HashSet<_> = before.findings.iter().map(|old| (old.rule.id, &old.bundle, &old.message)).collect();
        after.findings.retain(|new| {
            !places.contains(&(new.rule.id, &new.location))
                && !messages.contains(&(new.rule.id, &new.bundle, &new.message))
        });
        Ok(after)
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
