//! `diff --base` for rendered catalogs, and for templates that belong to no package.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::base::{Judged, MergeBase};
use super::policy::Configs;
use super::roots::{Roots, Sort, is_data, on_disk, sort_of};
use super::{channels, known};
use crate::catalog::exclusions::{self, Exclusions};
use crate::catalog::{package_of, template};
use crate::diff::catalog::{self, PackageOffer};
use crate::error::Result;
use crate::finding::Findings;
use crate::load::git::{Snapshot, folder_prefix};
use crate::load::{self, Store, assets, discover};
use crate::olm::File;
use crate::report::Report;
use crate::yaml::{Location, Node};
use crate::{config, rules};

/// Judges the touched files that belong to no package, where they are part of a catalog.
pub fn judge(base: &MergeBase<'_>, judged: &mut Judged) -> Result<()> {
    let rest: Vec<&str> =
        base.touched.iter().filter(|file| base.in_scope(file) && !judged.paths.covers(file)).collect();
    let data = rest.iter().filter(|file| is_data(Path::new(file)));
    let folders: BTreeSet<String> = data.map(|file| file.split('/').next().unwrap_or(file).to_owned()).collect();
    let (snapshot, store) = (Snapshot::of_folders(base.git, base.commit, &Vec::from_iter(folders))?, Store::default());
    let mut sorts = BTreeMap::new();
    for &file in &rest {
        let (shown, mut sort) = (base.shown(file), Sort::Other);
        if is_data(&shown) {
            let (new, old) = (on_disk(&shown), snapshot.file(file, &shown, &store)?);
            sort = old.iter().chain(&new).map(sort_of).find(|sort| *sort != Sort::Other).unwrap_or(sort);
            if let Some(new) = new.filter(|_| sort == Sort::Template && !is_of_a_package(&shown)) {
                judge_template(base, file, (old, new), judged)?;
                continue;
            }
        }
        sorts.insert(file, sort);
    }
    let rest: Vec<&str> = sorts.keys().copied().collect();
    let mut roots = Roots::new(base, sorts);
    let units: BTreeSet<String> = rest.into_iter().filter_map(|file| roots.of(file)).collect();
    let is_within = |unit: &str| units.iter().any(|other| unit.starts_with(&folder_prefix(other)));
    units.iter().filter(|unit| !is_within(unit)).try_for_each(|unit| judge_catalog(base, unit, &store, judged))
}

/// Whether it lies among a package's templates, where `ci.yaml` decides what is used.
fn is_of_a_package(template: &Path) -> bool {
    let folder = template.ancestors().find(|dir| dir.ends_with("catalog-templates"));
    folder.and_then(Path::parent).is_some_and(|package| !discover::releases(package).is_empty())
}

/// The configuration that `--config` names, else the nearest one above `path`.
fn configs(base: &MergeBase<'_>, path: &str, judged: &mut Judged) -> Result<Configs> {
    let folders = path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""]);
    let nearest = folders.map(|dir| base.shown(dir)).find(|dir| dir.join(config::FILE_NAME).is_file());
    let named: Option<PathBuf> = base.options.config.clone().or(nearest);
    let config = named.map(|file| assets::config(&file, Some(&file))).transpose()?.flatten();
    let configs = Configs::new(base, config.unwrap_or_default(), None, &mut judged.report)?;
    judged.paths.extend(configs.path.clone());
    Ok(configs)
}

fn judge_template(
    base: &MergeBase<'_>,
    path: &str,
    (old, new): (Option<File>, File),
    judged: &mut Judged,
) -> Result<()> {
    let check = |files: &[File], findings: &mut Findings| {
        files.iter().for_each(|file| rules::diff::templates::check(file, &[], findings));
    };
    judged.paths.extend([path]);
    compare(base, path, (&Vec::from_iter(old), &[new]), check, judged)
}

fn judge_catalog(base: &MergeBase<'_>, root: &str, store: &Store, judged: &mut Judged) -> Result<()> {
    let shown = base.shown(root);
    let new = if shown.exists() { load::catalog::read(&shown)? } else { Vec::new() };
    let snapshot = Snapshot::new(base.git, base.commit, root)?;
    let old = match snapshot.file(root, &shown, store)? {
        Some(only) => vec![only],
        None => {
            let is_touched = |relative: &str| base.touched.contains(&format!("{root}/{relative}"));
            let kept: BTreeMap<&str, &File> =
                new.iter().filter(|it| !is_touched(&it.relative)).map(|it| (&*it.relative, it)).collect();
            let ignore_files = snapshot.files(root, &shown, |path| path.ends_with(exclusions::FILE_NAME), store)?;
            let exclusions = Exclusions::new(&ignore_files).or_else(|_| Exclusions::new(&[]))?;
            let mut old =
                snapshot.files(root, &shown, |path| exclusions.keeps(path) && !kept.contains_key(path), store)?;
            old.extend(kept.into_values().filter(|file| exclusions.keeps(&file.relative) && !shown.is_file()).cloned());
            old.sort_by(|a, b| a.path.cmp(&b.path));
            old
        }
    };
    let ignore_files = base.touched.below(root).filter(|path| path.ends_with(exclusions::FILE_NAME));
    let read = old.iter().chain(&new).map(|file| file.relative.as_str()).chain(ignore_files);
    judged.paths.extend(
        read.map(
            |relative| if shown.is_dir() || new.is_empty() { format!("{root}/{relative}") } else { root.to_owned() },
        ),
    );
    judged.paths.extend((!shown.exists()).then_some(root));
    let check = |files: &[File], findings: &mut Findings| {
        crate::ops::catalog::check_files(files, findings);
        rules::dependencies::check_catalog(files, &[], findings);
    };
    compare(base, root, (&old, &new), check, judged)
}

/// Reports the faults that are new in a catalog or a template, and what changes in it.
fn compare(
    base: &MergeBase<'_>,
    path: &str,
    (old, new): (&[File], &[File]),
    check: fn(&[File], &mut Findings),
    judged: &mut Judged,
) -> Result<()> {
    let (options, configs) = (base.options, configs(base, path, judged)?);
    let run = |files, config| {
        let mut findings = Findings::default();
        check(files, &mut findings);
        options.apply(findings, &[], config)
    };
    let (before, after) = rayon::join(|| run(old, &configs.before), || run(new, &configs.now));
    let mut report = Report::default();
    known::add_new(&mut report, after?, &before?);
    if new.iter().all(|file| file.tree().is_some()) {
        let (mut before, mut after) = (by_package(old), by_package(new));
        let names: BTreeSet<&str> = before.keys().chain(after.keys()).copied().collect();
        for name in names {
            let (old, new) = (before.remove(name).unwrap_or_default(), after.remove(name).unwrap_or_default());
            let Some(file) = new.iter().chain(&old).next().map(|object| object.location().path) else { continue };
            let against = format!("{}:{path}", base.reference);
            let at = || Location::from(&*file);
            let changes =
                catalog::compare(name, &PackageOffer::of(old, at()), &PackageOffer::of(new, at()), &BTreeSet::new());
            channels::add(changes, (&file, Path::new(&against)), &[], options, &configs.now, &mut report)?;
        }
    }
    judged.report.merge(report);
    Ok(())
}

/// A template's bundles name no package, and go with the first that it declares.
fn by_package(files: &[File]) -> BTreeMap<&str, Vec<Node<'_>>> {
    let mut packages: BTreeMap<&str, Vec<Node<'_>>> = BTreeMap::new();
    for file in files {
        let usual = template::objects(file).map(package_of).find(|name| !name.is_empty());
        for object in template::objects(file) {
            let name = Some(package_of(object)).filter(|name| !name.is_empty()).or(usual);
            name.into_iter().for_each(|name| packages.entry(name).or_default().push(object));
        }
    }
    packages
}
