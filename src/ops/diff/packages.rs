//! `diff --base` for all the packages that a branch touches, and for the releases that it removes.

use std::collections::{BTreeMap, BTreeSet};

use super::base::{Judged, MergeBase};
use super::policy::Configs;
use super::review::Review;
use super::{dependencies, extent};
use crate::error::Result;
use crate::finding::Findings;
use crate::load::assets;
use crate::load::discover::{self, Found};
use crate::load::git::{folder_prefix, parent_of};
use crate::olm::Package;
use crate::ops::validate;
use crate::rules;
use crate::rules::bundle::near_miss::PACKAGE_FILES;

pub fn judge(base: &MergeBase<'_>, packages: &[Found], judged: &mut Judged) -> Result<()> {
    let (mut configs, mut followed, mut states) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for found in packages {
        let home = base.git.relative(&found.dir).ok();
        let mut review = || {
            let (package, config) = validate::open(found, &base.options.previous, base.options.config.as_deref())?;
            let own = Configs::new(base, config, former_home(base, &package).or(home.as_deref()), &mut judged.report)?;
            let (report, for_others) = Review::new(base, found, &package, &own).run(&mut followed)?;
            judged.report.merge(report);
            judged.paths.extend(own.path.iter().cloned().chain(extent::judged_paths(base.git, found, &package)));
            states.extend(for_others);
            configs.extend(package.newest().map(|newest| (newest.package().to_owned(), own)));
            Ok(())
        };
        match review() {
            Err(error) if packages.len() > 1 => {
                judged.report.add(validate::as_finding(error)?);
                judged.paths.extend(home);
            }
            result => result?,
        }
    }
    dependencies::judge(base, states, &mut judged.report);
    judge_removed(base, &followed, configs, judged)
}

/// The folder from which the base's releases of `package` have gone.
fn former_home<'a>(base: &'a MergeBase<'_>, package: &Package) -> Option<&'a str> {
    let name = package.newest()?.package();
    base.gone.iter().find(|(_, old)| old.package() == name).map(|(dir, _)| parent_of(dir))
}

/// `followed` are the folders of the bundles that were found again, and `configs` are by package name.
fn judge_removed(
    base: &MergeBase<'_>,
    followed: &BTreeSet<String>,
    mut configs: BTreeMap<String, Configs>,
    judged: &mut Judged,
) -> Result<()> {
    // A package that moved here from elsewhere must have brought all its releases.
    let parents: BTreeSet<_> =
        followed.iter().filter(|_| !discover::is_bundle(base.path)).map(|it| parent_of(it)).collect();
    let is_ours = |dir: &str| base.in_scope(dir) || (base.snapshot.is_release(dir) && parents.contains(parent_of(dir)));
    for (dir, bundle) in base.gone.iter().filter(|(dir, _)| is_ours(dir)) {
        let beside = PACKAGE_FILES.map(|name| folder_prefix(parent_of(dir)) + name);
        judged.paths.extend(beside.iter().filter(|file| !base.git.root().join(file).exists()).chain([dir]));
        if followed.contains(dir) {
            continue;
        }
        if !configs.contains_key(bundle.package()) {
            let config = assets::config(bundle.dir.parent().unwrap_or(&bundle.dir), base.options.config.as_deref())?;
            let own = Configs::new(base, config.unwrap_or_default(), None, &mut judged.report)?;
            judged.paths.extend(own.path.clone());
            configs.insert(bundle.package().to_owned(), own);
        }
        let (mut findings, config) = (Findings::default(), &configs[bundle.package()].now);
        rules::diff::report_removed(bundle, base.reference, &mut findings);
        judged.report.merge(base.options.apply(findings, std::slice::from_ref(bundle), config)?);
    }
    Ok(())
}
