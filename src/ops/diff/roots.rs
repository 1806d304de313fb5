//! Telling which files are catalogs or templates, and where each catalog begins.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use walkdir::WalkDir;

use super::base::MergeBase;
use crate::catalog::{BUNDLE, CHANNEL, DEPRECATIONS, PACKAGE, field, package_of, template};
use crate::load::git::{folder_prefix, parent_of};
use crate::load::{assets, discover};
use crate::olm::File;

/// What a file is, by its content.
#[derive(Clone, PartialEq)]
pub enum Sort {
    /// With the first package that it names.
    Catalog(String),
    Template,
    Other,
}

pub fn is_data(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending == *known))
}

pub fn sort_of(file: &File) -> Sort {
    if file.bytes().is_none_or(|bytes| memchr::memmem::find(bytes, b"olm.").is_none()) {
        return Sort::Other;
    }
    let schema = |object| field(object, "schema").str();
    // The first form of a basic template differs from a catalog only in that its bundles are bare.
    let is_bare =
        |object| schema(object) == BUNDLE && package_of(object).is_empty() && !field(object, "properties").exists();
    if file.documents().any(|it| [template::BASIC, template::SEMVER].contains(&schema(it)) || is_bare(it)) {
        return Sort::Template;
    }
    let first = file.documents().find(|&it| [PACKAGE, CHANNEL, BUNDLE, DEPRECATIONS].contains(&schema(it)));
    match first {
        Some(object) => Sort::Catalog(package_of(object).to_owned()),
        None if file.syntax_error().is_some() && file.name().starts_with("catalog.") => Sort::Catalog(String::new()),
        None => Sort::Other,
    }
}

pub fn on_disk(path: &Path) -> Option<File> {
    (is_data(path) && path.is_file()).then(|| assets::optional(path).ok().flatten())?
}

/// Whether a catalog or a template lies at or below `path`.
pub fn are_below(path: &Path) -> bool {
    let is_searched = |it: &walkdir::DirEntry| {
        it.depth() == 0 || !(it.file_name().as_encoded_bytes().starts_with(b".") || it.file_name() == "manifests")
    };
    let mut files = WalkDir::new(path).into_iter().filter_entry(is_searched).flatten();
    files.any(|entry| on_disk(entry.path()).is_some_and(|file| sort_of(&file) != Sort::Other))
}

/// Finds the catalog that a file belongs to. opm reads every file below a catalog's root, whatever it holds.
pub struct Roots<'a> {
    base: &'a MergeBase<'a>,
    /// What the touched files are, or were at the base.
    sorts: BTreeMap<&'a str, Sort>,
    /// Whether a folder holds a catalog's files and little else.
    known: BTreeMap<String, bool>,
}

impl<'a> Roots<'a> {
    pub fn new(base: &'a MergeBase<'a>, sorts: BTreeMap<&'a str, Sort>) -> Self {
        Self { base, sorts, known: BTreeMap::new() }
    }

    fn sort(&self, path: &str) -> Sort {
        let read = || on_disk(&self.base.git.root().join(path)).map_or(Sort::Other, |file| sort_of(&file));
        self.sorts.get(path).cloned().unwrap_or_else(read)
    }

    /// The visible entries of `dir` from the root, with those that the branch has deleted.
    fn entries(&self, dir: &str) -> BTreeSet<String> {
        let present = discover::children(&self.base.git.root().join(dir));
        let present = present.iter().filter_map(|path| path.file_name()?.to_str());
        let touched = self.base.touched.below(dir).filter_map(|below| below.split('/').next());
        present.chain(touched.filter(|name| !name.starts_with('.'))).map(|name| folder_prefix(dir) + name).collect()
    }

    /// Whether `path` is a catalog's file, or a package's folder of such files.
    fn is_part(&self, path: &str) -> bool {
        let is_named = |file: &String| matches!(self.sort(file), Sort::Catalog(name) if name.is_empty() || path.rsplit('/').next() == Some(&name));
        matches!(self.sort(path), Sort::Catalog(_)) || self.entries(path).iter().any(is_named)
    }

    /// Whether at least half of what `dir` had is catalog. So a catalog file beside a Makefile stands alone.
    fn is_catalog(&mut self, dir: &str) -> bool {
        if let Some(&known) = self.known.get(dir) {
            return known;
        }
        let (mut parts, mut others) = (0, 0);
        for entry in self.entries(dir) {
            match self.is_part(&entry) {
                true => parts += 1,
                false => others += usize::from(!self.sorts.contains_key(entry.as_str())),
            }
        }
        let is_catalog = !dir.is_empty()
            && parts > 0
            && parts >= others
            && discover::within(&self.base.git.root().join(dir)).is_empty();
        *self.known.entry(dir.to_owned()).or_insert(is_catalog)
    }

    /// The root of the catalog that has `file`, which may be the file itself.
    pub fn of(&mut self, file: &str) -> Option<String> {
        let mut folders = file.rmatch_indices('/').map(|(at, _)| &file[..at]);
        let Some(dir) = folders.find(|dir| self.is_catalog(dir)) else {
            return matches!(self.sort(file), Sort::Catalog(_)).then(|| file.to_owned());
        };
        // A package may keep its bundles in a folder of their own, and a catalog its packages.
        let above = dir.rmatch_indices('/').map(|(at, _)| &dir[..at]);
        let package = std::iter::once(dir).chain(above.take(1)).find(|dir| self.is_part(dir)).unwrap_or(dir);
        let is_in_catalog = self.is_part(package) && self.is_catalog(parent_of(package));
        Some(if is_in_catalog { parent_of(package) } else { package }.to_owned())
    }
}
