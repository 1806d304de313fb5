//! The parts of a repository that the gate has to look at. In a catalog they are a few among thousands.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::config;
use crate::finding::Findings;
use crate::load::discover::{self, Found};
use crate::load::folder::BUNDLE_FOLDERS;
use crate::load::git::{Git, MOST_PATHS, PathSet, folder_prefix, parent_of};
use crate::olm::Package;
use crate::olm::bundle::EXTRAS_FILE;
use crate::rules::bundle::near_miss::{self, PACKAGE_FILES};

/// What the rules or the comparison read of a bundle.
const JUDGED: [&str; 5] = ["manifests", "metadata", "bundle.Dockerfile", "release-config.yaml", EXTRAS_FILE];

/// The packages at or below `path` that have a touched file. If there are none, all of them: git does not list what
/// it ignores. `scope` is `path` from the root.
pub fn packages(git: &Git, path: &Path, scope: &str, touched: &PathSet) -> Vec<Found> {
    let all_in = |dir: PathBuf| discover::survey(&[dir], &mut Findings::default()).unwrap_or_default();
    if discover::is_one_bundle(path) {
        return all_in(path.to_owned());
    }
    let (mut holders, mut packages) = (BTreeSet::from([path.to_owned()]), Vec::new());
    for below in touched.below(scope) {
        let visible = below.split('/').take_while(|part| !part.starts_with('.'));
        let dirs = visible.scan(path.to_owned(), |dir, part| Some(std::mem::replace(dir, dir.join(part))));
        holders
            .extend(dirs.filter(|dir| !BUNDLE_FOLDERS[..2].iter().any(|own| dir.ends_with(own) && is_in_bundle(dir))));
        // A link or a submodule is one entry to git, whatever it holds.
        packages.extend(Some(path.join(below)).filter(|it| it.is_dir()).into_iter().flat_map(all_in));
    }
    let is_touched = |found: &Found| {
        let is_reached = |bundle: &PathBuf| git.relative(bundle).is_ok_and(|dir| touched.reaches(&dir));
        let has_lost_one = || git.relative(&found.dir).is_ok_and(|dir| !is_lone(found) && touched.reaches(&dir));
        has_lost_one() || touches_settings(git, found, touched) || found.bundles.iter().any(is_reached)
    };
    packages.extend(holders.iter().flat_map(|dir| discover::within(dir)).filter(is_touched));
    if packages.is_empty() {
        return all_in(path.to_owned());
    }
    // A package that a link leads to goes by its own name.
    packages.sort_by_key(|found| found.dir.ancestors().any(Path::is_symlink));
    let mut seen = BTreeSet::new();
    packages.retain(|found| seen.insert(found.asked.iter().map(|dir| dir.canonicalize().ok()).collect::<Vec<_>>()));
    discover::merge(packages)
}

fn is_in_bundle(folder: &Path) -> bool {
    folder.parent().is_some_and(discover::is_evident_bundle)
}

/// Whether it is a project's single bundle, which holds one release after another.
fn is_lone(found: &Found) -> bool {
    matches!(&found.bundles[..], [only] if !discover::is_named_for_a_version(only))
        && !found.dir.join("ci.yaml").exists()
}

/// Whether a file beside the releases is touched. A single bundle's configuration may lie in a folder next to it.
pub fn touches_settings(git: &Git, found: &Found, touched: &PathSet) -> bool {
    let Ok(dir) = git.relative(&found.dir) else { return false };
    touched.below(&dir).any(|file| {
        let (first, rest) = file.split_once('/').unwrap_or((file, ""));
        PACKAGE_FILES.contains(&first)
            || near_miss::meant(first, &PACKAGE_FILES).is_some()
            || (rest == config::FILE_NAME && is_lone(found))
    })
}

/// The submodule, or other repository within this one, that `dir` lies in.
pub fn inner_repository<'a>(git: &Git, dir: &'a str) -> Option<&'a str> {
    let above = dir.match_indices('/').map(|(at, _)| &dir[..at]);
    above.chain([dir]).find(|dir| !dir.is_empty() && git.root().join(dir).join(".git").exists())
}

/// The folders to list at the base: those of `packages`, any that a touched bundle may have left, and submodules.
pub fn folders(git: &Git, packages: &[Found], touched: &PathSet) -> Vec<String> {
    let bundle_of = |file: &str| Some(file[..format!("/{file}").find("/manifests/")?].trim_end_matches('/').to_owned());
    let mut folders: BTreeSet<String> =
        touched.iter().filter_map(bundle_of).map(|bundle| parent_of(&bundle).to_owned()).collect();
    folders.extend(touched.iter().filter(|path| git.root().join(path).is_dir()).map(str::to_owned));
    for found in packages {
        // The package of a bundle that is the repository's root lies outside it.
        let dir = git.relative(&found.dir).unwrap_or_default();
        folders.insert(inner_repository(git, &dir).unwrap_or(&dir).to_owned());
        let linked = found.bundles.iter().filter(|bundle| bundle.is_symlink());
        folders.extend(linked.filter_map(|bundle| git.relative(bundle).ok()));
    }
    if folders.len() > MOST_PATHS { vec![String::new()] } else { Vec::from_iter(folders) }
}

/// The files and folders of a package that are judged, from the root.
pub fn judged_paths(git: &Git, found: &Found, package: &Package) -> Vec<String> {
    let mut paths = Vec::new();
    let mut add = |dir: &Path, names: &[&str]| {
        let prefix = git.relative(dir).map(|dir| folder_prefix(&dir));
        paths.extend(prefix.iter().flat_map(|prefix| names.iter().map(move |name| format!("{prefix}{name}"))));
    };
    found.asked.iter().for_each(|bundle| add(bundle, &JUDGED));
    add(&found.dir, &PACKAGE_FILES[..2]);
    let used: Vec<&str> = crate::olm::graph::used_templates(package).map(|file| file.relative.as_str()).collect();
    add(&found.dir, &used);
    // One that is gone shows in the channels that are lost.
    if package.catalog_templates().count() == used.len() {
        add(&found.dir, &PACKAGE_FILES[2..]);
    }
    // Packages of one project often link to a shared one.
    paths.extend(package.ci_file().and_then(|file| git.relative(&file.path).ok()));
    paths
}
