//! Telling what a path is: a bundle, a package, or a tree of packages such as a catalog repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use memchr::memmem;

use super::folder::{BUNDLE_FOLDERS, read_file};
use crate::config;
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::olm::bundle::key;
use crate::olm::version;

/// A package on disk.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// Where `olmkit.yaml` and `ci.yaml` would be.
    pub dir: PathBuf,
    /// All its bundles, sorted by path.
    pub bundles: Vec<PathBuf>,
    /// Those that were asked for. The others are only history.
    pub asked: BTreeSet<PathBuf>,
}

impl Found {
    fn of(dir: &Path, bundles: Vec<PathBuf>) -> Self {
        Self { dir: dir.to_owned(), asked: bundles.iter().cloned().collect(), bundles }
    }
}

/// The packages at or below `paths`, each once, sorted. A path that leads to no bundle is an error.
/// A bundle that lies inside another is left out, as no catalog has it.
pub fn packages(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut all = survey(paths, &mut Findings::default())?;
    let outer: BTreeSet<PathBuf> = all.iter().flat_map(|found| found.asked.clone()).collect();
    let is_nested =
        |bundle: &PathBuf| !paths.contains(bundle) && bundle.ancestors().skip(1).any(|it| outer.contains(it));
    all.retain(|found| !found.asked.iter().all(is_nested));
    Ok(all)
}

/// Like [`packages`], but with the bundles inside others, and says in `findings` what it could not look into.
pub fn survey(paths: &[PathBuf], findings: &mut Findings) -> Result<Vec<Found>> {
    let mut all = Vec::new();
    for path in paths {
        // Drops a trailing slash, which would show in every report.
        let path: PathBuf = path.components().collect();
        if !fs::metadata(&path).map_err(Error::io("read", &path))?.is_dir() {
            return Err(not_a_bundle(&path, "is a file, not a bundle folder"));
        }
        let mut search = Discoverer { found: Vec::new(), links: Vec::new(), findings };
        search.start(&path);
        if search.found.is_empty() {
            return Err(not_a_bundle(&path, "holds no bundle"));
        }
        all.append(&mut search.found);
    }
    Ok(merge(all))
}

/// Each package once, sorted, with all that was asked of it.
pub fn merge(packages: impl IntoIterator<Item = Found>) -> Vec<Found> {
    let mut merged: BTreeMap<Vec<PathBuf>, Found> = BTreeMap::new();
    for package in packages {
        merged
            .entry(package.bundles.clone())
            .and_modify(|known| known.asked.extend(package.asked.clone()))
            .or_insert(package);
    }
    merged.into_values().collect()
}

fn not_a_bundle(path: &Path, what: &str) -> Error {
    Error::new(format!("{} {what}", path.display())).with_help(
        "name a folder that holds `manifests/` and `metadata/`, a package of such folders, or a catalog repository",
    )
}

/// Whether `dir` can be taken for a bundle, even a broken one, when the user or its package says that it is.
pub fn is_bundle(dir: &Path) -> bool {
    let (manifests, metadata) = (dir.join("manifests").exists(), dir.join("metadata").exists());
    (manifests && metadata) || ((manifests || metadata) && (is_named_for_a_version(dir) || is_evident_bundle(dir)))
}

/// Whether `dir` has a CSV or a bundle's annotations. Many projects have a `manifests` or `metadata` of another sort.
pub fn is_evident_bundle(dir: &Path) -> bool {
    let (manifests, metadata) = (dir.join("manifests"), dir.join("metadata"));
    let holds = |folder: &Path, text: &str| {
        let has_text =
            |file: &PathBuf| read_file(file).is_ok_and(|bytes| memmem::find(&bytes, text.as_bytes()).is_some());
        children(folder).iter().filter(|file| file.is_file()).any(has_text)
    };
    // The CSV beside a kustomization is the base that a bundle is made from.
    let has_csv_file = || {
        let is_csv =
            |file: &PathBuf| file.file_stem().is_some_and(|it| it.to_string_lossy().ends_with("clusterserviceversion"));
        children(&manifests).iter().any(is_csv) && (metadata.exists() || !manifests.join("kustomization.yaml").exists())
    };
    metadata.join("annotations.yaml").exists()
        || has_csv_file()
        || (metadata.is_dir() && (holds(&metadata, key::PACKAGE) || holds(&manifests, "kind: ClusterServiceVersion")))
}

pub fn is_named_for_a_version(dir: &Path) -> bool {
    dir.file_name().and_then(|name| version::tolerant(name.to_str()?)).is_some()
}

fn is_declared(dir: &Path) -> bool {
    dir.join("ci.yaml").exists() || dir.join(config::FILE_NAME).exists()
}

/// The releases in a package folder: bundles named for a version, or any bundle beside a `ci.yaml`.
pub fn releases(dir: &Path) -> Vec<PathBuf> {
    releases_among(dir, &folders(dir))
}

fn releases_among(dir: &Path, folders: &[PathBuf]) -> Vec<PathBuf> {
    let (listed, declared) = (dir.join("ci.yaml").exists(), is_declared(dir));
    let is_release = |child: &&PathBuf| match is_named_for_a_version(child) {
        // In a folder that says it is a package, a release that has lost both its folders still counts.
        true => is_bundle(child) || (declared && !children(child).is_empty()),
        false => listed && !is_alias(child, dir) && is_bundle(child),
    };
    let releases: Vec<PathBuf> = folders.iter().filter(is_release).cloned().collect();
    if declared || releases.iter().any(|release| is_evident_bundle(release)) { releases } else { Vec::new() }
}

/// Whether `path` is a link to something else in `dir`, as `latest` may be.
fn is_alias(path: &Path, dir: &Path) -> bool {
    let real = |path: &Path| fs::canonicalize(Path::new(".").join(path)).ok();
    path.is_symlink() && real(path).zip(real(dir)).is_some_and(|(target, dir)| target.starts_with(dir))
}

/// The package that one bundle belongs to.
pub fn around(bundle: &Path) -> Found {
    let asked = BTreeSet::from([bundle.to_owned()]);
    let Some(dir) = bundle.parent().filter(|_| bundle.file_name().is_some()) else {
        // `.` or `..` has no name to compare with its siblings', so it is found by its real path.
        let dir = bundle.join("..");
        let real = fs::canonicalize(bundle).ok();
        let (own, mut bundles): (Vec<_>, Vec<_>) =
            releases(&dir).into_iter().partition(|path| fs::canonicalize(path).ok() == real);
        bundles.retain(|_| !own.is_empty());
        bundles.push(bundle.to_owned());
        return Found { dir, bundles, asked };
    };
    let siblings = releases(dir);
    let is_release = siblings.iter().any(|path| path == bundle);
    Found { dir: dir.to_owned(), bundles: if is_release { siblings } else { vec![bundle.to_owned()] }, asked }
}

/// The packages whose bundles lie directly in `dir`: its releases, and each other bundle on its own.
pub fn within(dir: &Path) -> Vec<Found> {
    let folders = folders(dir);
    let releases = releases_among(dir, &folders);
    let is_lone =
        |child: &PathBuf| releases.binary_search(child).is_err() && !is_alias(child, dir) && is_evident_bundle(child);
    let mut found: Vec<Found> = folders.into_iter().filter(is_lone).map(|lone| Found::of(dir, vec![lone])).collect();
    found.extend((!releases.is_empty()).then(|| Found::of(dir, releases)));
    found
}

/// Whether the user, in naming `path`, means one bundle.
pub fn is_one_bundle(path: &Path) -> bool {
    is_evident_bundle(path) || (is_bundle(path) && releases(path).is_empty())
}

struct Discoverer<'a> {
    found: Vec<Found>,
    /// Links to folders. They are followed last, so that a folder is known by its own name if it can be.
    links: Vec<PathBuf>,
    findings: &'a mut Findings,
}

impl Discoverer<'_> {
    fn start(&mut self, path: &Path) {
        if is_one_bundle(path) {
            self.found.push(around(path));
            return self.look_inside(path);
        }
        self.visit(path);
        let mut searched: Vec<PathBuf> = fs::canonicalize(path).into_iter().collect();
        while let Some(link) = self.links.pop() {
            match fs::canonicalize(&link) {
                Ok(target) if searched.iter().any(|root| target.starts_with(root)) => {}
                Ok(target) if !searched.iter().any(|root| root.starts_with(&target)) => {
                    searched.push(target);
                    self.visit(&link);
                }
                _ => self.findings.not_checked(link.display().to_string(), "it is a link to a folder above the path"),
            }
        }
        if self.found.is_empty() {
            // Nothing else is there, so what only looks like a release is one that is badly broken.
            let alike =
                Vec::from_iter(folders(path).into_iter().filter(|it| is_named_for_a_version(it) && is_bundle(it)));
            self.found.extend((!alike.is_empty()).then(|| Found::of(path, alike)));
        }
    }

    fn visit(&mut self, dir: &Path) {
        match entries(dir) {
            Err(error) => {
                return self.findings.not_checked(dir.display().to_string(), format!("it cannot be read: {error}"));
            }
            Ok(entries) if entries.is_empty() && is_submodule(dir) => {
                let why = "it is a submodule that is not checked out; run `git submodule update --init`";
                return self.findings.not_checked(dir.display().to_string(), why);
            }
            Ok(entries) => {
                for (link, _) in entries.iter().filter(|(path, kind)| kind.is_symlink() && !path.exists()) {
                    self.findings.not_checked(link.display().to_string(), "it is a link that leads nowhere");
                }
            }
        }
        let here = within(dir);
        let bundles: BTreeSet<PathBuf> = here.iter().flat_map(|found| found.bundles.clone()).collect();
        let known = self.found.len();
        for child in folders(dir).into_iter().filter(|child| !bundles.contains(child)) {
            if child.is_symlink() { self.links.push(child) } else { self.visit(&child) }
        }
        if self.found.len() > known && !is_declared(dir) {
            for stray in bundles.iter().filter(|bundle| is_named_for_a_version(bundle)) {
                self.misplaced(stray, "it lies beside packages");
            }
        }
        bundles.iter().for_each(|bundle| self.look_inside(bundle));
        self.found.extend(here);
    }

    /// `cp -r` puts a release into a folder that exists already.
    fn look_inside(&mut self, bundle: &Path) {
        let is_own = |folder: &PathBuf| BUNDLE_FOLDERS.iter().any(|name| folder.ends_with(name));
        if !folders(bundle).iter().all(is_own) {
            let nested = within(bundle);
            for inner in nested.iter().flat_map(|found| &found.bundles) {
                self.misplaced(inner, "it lies inside another bundle");
            }
            self.found.extend(nested);
        }
    }

    fn misplaced(&mut self, bundle: &Path, place: &str) {
        let what = format!("{} as a release of its package", bundle.display());
        self.findings.not_checked(what, format!("{place}; move it into the package's folder"));
    }
}

/// Whether a `.gitmodules` above `dir` names it.
fn is_submodule(dir: &Path) -> bool {
    let Ok(real) = fs::canonicalize(dir) else { return false };
    let names_it = |root: &Path| {
        let text = String::from_utf8(read_file(&root.join(".gitmodules")).ok()?).ok()?;
        let mut paths =
            text.lines().filter_map(|line| line.trim().strip_prefix("path")?.trim_start().strip_prefix('='));
        Some(paths.any(|path| root.join(path.trim()) == real))
    };
    real.ancestors().any(|root| names_it(root) == Some(true))
}

/// The visible entries of `dir`, sorted. An empty `dir` is the current folder.
fn entries(dir: &Path) -> io::Result<Vec<(PathBuf, fs::FileType)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(if dir.as_os_str().is_empty() { Path::new(".") } else { dir })? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            entries.push((dir.join(entry.file_name()), entry.file_type()?));
        }
    }
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

pub fn children(dir: &Path) -> Vec<PathBuf> {
    entries(dir).into_iter().flatten().map(|(path, _)| path).collect()
}

fn folders(dir: &Path) -> Vec<PathBuf> {
    let is_folder = |(path, kind): &(PathBuf, fs::FileType)| kind.is_dir() || (kind.is_symlink() && path.is_dir());
    entries(dir).into_iter().flatten().filter(is_folder).map(|(path, _)| path).collect()
}
