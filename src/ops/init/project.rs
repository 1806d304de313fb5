//! Finding the bundles of an operator-sdk or kubebuilder project, and the kustomization that makes each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::makefile::Makefile;
use super::{InitOptions, Trial, checked_package};
use crate::error::{Error, Result};
use crate::generate::starter::project::{self, Variant};
use crate::load::{Store, assets, discover, folder, source};
use crate::olm::{Bundle, File};
use crate::publish::bundle::DOCKERFILE;

/// Whether `dir` has kubebuilder's layout.
pub fn is_project(dir: &Path) -> bool {
    dir.join("config").is_dir()
        && (dir.join("PROJECT").is_file() || source::kustomization(&dir.join("config/default")).is_some())
}

/// One trial for each of the project's bundles, with the name that it has as a target. `home` will hold the configuration.
pub fn trials(options: &InitOptions, root: &Path, home: &Path) -> Result<Vec<(String, Trial)>> {
    let mut files = source::below(&root.join("config"), &[])?;
    for file in &mut files {
        file.relative = source::relative(home, &file.path)?;
    }
    let built: Vec<_> = candidates(root, &files).into_par_iter().map(|dir| (source::kustomize(&dir), dir)).collect();
    let described = assets::optional(&root.join("PROJECT"))?;
    let project_name = described.as_ref().and_then(File::root).and_then(|root| root.get("projectName").as_str());

    let markers = marked_folders(root, home)?;

    let mut trials = Vec::new();
    for (name, out) in bundle_folders(root) {
        let out = source::tidy(&out);
        let committed = discover::is_bundle(&out).then(|| folder::bundle(&out, &Store::default()));
        let judged = built.iter().filter_map(|(manifests, dir)| {
            let manifests = manifests.as_ref().ok()?;
            let is_named = dir.file_name().is_some_and(|own| own.to_string_lossy().split('-').any(|part| part == name));
            let distance = project::distance(manifests, committed.as_ref())?;
            Some(((!is_named || name == "default", distance, dir.components().count()), dir, manifests))
        });
        let Some((_, dir, manifests)) = judged.min_by(|a, b| a.0.cmp(&b.0)) else {
            return Err(built.into_iter().find_map(|(manifests, _)| manifests.err()).unwrap_or_else(|| {
                Error::new(format!("no kustomization in {} gives a Deployment", root.join("config").display()))
                    .with_help("name the manifests with `--from`")
            }));
        };
        let known = committed.as_ref().map(Bundle::package).filter(|name| !name.is_empty()).or(project_name);
        let relative = |path: &Path| source::relative(home, path);
        let outer = if name == "default" { root.join(DOCKERFILE) } else { out.with_added_extension("Dockerfile") };
        let has_outer = outer.exists() || (name == "default" && !out.join(DOCKERFILE).exists());
        let samples = root.join("config/samples");
        let starter = project::start(&Variant {
            package: checked_package(options.package.as_deref().or(known))?,
            namespace: options.namespace.as_deref(),
            kustomization: relative(dir)?,
            manifests,
            out: relative(&out)?,
            committed: committed.as_ref(),
            dockerfile: has_outer.then(|| relative(&outer)).transpose()?,
            files: &files,
            markers: &markers,
            samples: samples.is_dir().then(|| relative(&samples)).transpose()?,
        });
        let version = committed.as_ref().and_then(Bundle::version).cloned();
        trials.push((name, Trial { starter, manifests: vec![manifests.clone()], version, committed }));
    }
    Ok(trials)
}

/// The folders whose Go types have markers, unless the Makefile shows that the project does not use those.
fn marked_folders(root: &Path, home: &Path) -> Result<Vec<String>> {
    let is_used = Makefile::read(root)?.may_use_markers();
    let mut folders = Vec::new();
    for folder in ["api", "apis", "pkg/apis"].into_iter().filter(|folder| is_used && root.join(folder).is_dir()) {
        let has_marker =
            |file: &File| memchr::memmem::find(file.bytes().unwrap_or_default(), b"+operator-sdk:csv:").is_some();
        if assets::go_files(root, folder)?.iter().any(has_marker) {
            folders.push(source::relative(home, &root.join(folder))?);
        }
    }
    Ok(folders)
}

/// `bundle/`, each bundle in it, and those beside it such as `bundle-openshift/`. With none yet, `bundle/`.
fn bundle_folders(root: &Path) -> Vec<(String, PathBuf)> {
    let children = |dir: &Path| -> BTreeSet<String> {
        let entries = std::fs::read_dir(dir.join(".")).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    };
    let mut folders = Vec::new();
    for name in children(root) {
        let dir = root.join(&name);
        match name.strip_prefix("bundle") {
            Some("" | "s") if discover::is_bundle(&dir) => folders.push(("default".to_owned(), dir)),
            Some("" | "s") => folders.extend(children(&dir).into_iter().map(|name| (name.clone(), dir.join(name)))),
            Some(rest) if rest.starts_with(['-', '_', '.']) => folders.push((rest[1..].to_owned(), dir)),
            _ => {}
        }
    }
    folders.retain(|(_, dir)| discover::is_bundle(dir) && !discover::is_named_for_a_version(dir));
    if folders.is_empty() { vec![("default".to_owned(), root.join("bundle"))] } else { folders }
}

/// The kustomizations that may be meant for OLM: those below `config/manifests`, and those that take in a CSV.
/// Failing that, the one that installs the operator.
fn candidates(root: &Path, files: &[File]) -> Vec<PathBuf> {
    fn folder(file: &File) -> &Path {
        file.path.parent().unwrap_or(&file.path)
    }
    let is_kustomization = |file: &&File| source::kustomization(folder(file)).is_some_and(|path| path == *file.path);
    let all: Vec<&File> = files.iter().filter(is_kustomization).collect();
    let mut chosen: BTreeSet<&Path> = BTreeSet::new();
    loop {
        let is_for_olm = |file: &&&File| {
            let lists = file.root().into_iter().flat_map(|root| ["resources", "bases"].map(|key| root.get(key)));
            let leads_to_csv = |entry: &str| {
                entry.contains("clusterserviceversion")
                    || chosen.iter().any(|dir| source::is_same(dir, &folder(file).join(entry)))
            };
            folder(file).starts_with(root.join("config/manifests"))
                || lists.flat_map(|it| it.strings()).any(leads_to_csv)
        };
        let more: BTreeSet<&Path> = all.iter().filter(is_for_olm).map(|file| folder(file)).collect();
        if more.len() == chosen.len() {
            break;
        }
        chosen = more;
    }
    if chosen.is_empty() { vec![root.join("config/default")] } else { chosen.into_iter().map(Path::to_owned).collect() }
}
