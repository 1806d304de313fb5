//! The releases that a project's single bundle folder has held.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Git, Snapshot};
use crate::error::Result;
use crate::finding::Findings;
use crate::load::Store;
use crate::olm::Bundle;
use crate::olm::file::FolderEntry;

/// How many of the commits that changed the folder are read.
const COMMITS: usize = 200;

/// The last state that loads of each version that `dir` held up to `commit`, latest first. What could not be read is
/// said in `findings`.
pub fn releases_before(
    git: &Git,
    commit: &str,
    dir: &str,
    store: &Store,
    findings: &mut Findings,
) -> Result<Vec<Bundle>> {
    let limit = format!("--max-count={}", COMMITS + 1);
    let folder = if dir.is_empty() { "." } else { dir };
    let commits = git.run(&["rev-list", "--first-parent", &limit, commit, "--", folder])?;
    let what = || format!("upgrades from the earliest releases of {folder}");
    if commits.lines().count() > COMMITS {
        findings
            .not_checked(what(), format!("only its last {COMMITS} commits are read; name others with `--previous`"));
    } else if git.is_shallow()? {
        findings.not_checked(what(), "the clone is shallow; `git fetch --unshallow` brings them");
    }
    let mut seen = BTreeSet::new();
    let mut releases = Vec::new();
    for commit in commits.lines().take(COMMITS) {
        let snapshot = Snapshot::new(git, commit, dir)?;
        let shown = format!("{commit:.10}:{dir}");
        let shown = Path::new(&shown);
        // Most commits keep the version, which the CSV alone tells.
        let is_csv = |path: &str| path.starts_with("manifests/") && path.contains("clusterserviceversion");
        let glimpse = Bundle::new(shown.into(), snapshot.files(dir, shown, is_csv, store)?);
        if glimpse.csv().and_then(|csv| csv.semver()).is_some_and(|version| seen.contains(&version)) {
            continue;
        }
        let bundle = snapshot.bundle(dir, shown, store)?;
        if defect(&bundle).is_none() && bundle.version().is_some_and(|it| seen.insert(it.clone())) {
            releases.push(bundle);
        }
    }
    Ok(releases)
}

/// The lower versions of its package that the folder of `bundle` has held. None outside a repository.
pub fn earlier_releases(bundle: &Bundle, store: &Store, findings: &mut Findings) -> Result<Vec<Bundle>> {
    let Ok(git) = Git::open(&bundle.dir) else { return Ok(Vec::new()) };
    let Some(head) = git.commit("HEAD")? else { return Ok(Vec::new()) };
    let mut releases = releases_before(&git, &head, &git.relative(&bundle.dir)?, store, findings)?;
    releases.retain(|release| release.package() == bundle.package() && release.version() < bundle.version());
    Ok(releases)
}

/// Why `bundle` cannot stand for a release, as it is when a commit leaves it half edited.
pub fn defect(bundle: &Bundle) -> Option<String> {
    let mut read = bundle.files_in("manifests").chain(bundle.files_in("metadata"));
    let broken = read.find_map(|file| match (&file.entry, file.syntax_error()) {
        _ if ![".yaml", ".yml", ".json"].iter().any(|ending| file.name().ends_with(ending)) => None,
        (FolderEntry::Unreadable(why), _) => Some(format!("`{}` cannot be read: {why}", file.relative)),
        (_, error) => error.map(|error| format!("`{}` does not parse: {}", file.relative, error.message)),
    });
    broken.or_else(|| bundle.csv().is_none().then(|| "it has no CSV".to_owned()))
}
