//! Every known release of one operator.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::{Bundle, File};
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub struct Package {
    pub dir: Arc<Path>,
    /// Oldest first. Those without a version come before all others.
    pub bundles: Vec<Bundle>,
    /// `ci.yaml` and the files of `catalog-templates/`.
    pub files: Vec<File>,
    /// Whether some releases were given one by one, or come from git, so that others may be missing between them.
    pub is_partial: bool,
    /// The graph mode where `ci.yaml` names none, once it is known which hub builds the catalog.
    pub default_mode: Option<super::graph::Mode>,
}

impl Package {
    pub fn new(dir: Arc<Path>, bundles: Vec<Bundle>, files: Vec<File>) -> Self {
        let mut package = Self { dir, bundles, files, is_partial: false, default_mode: None };
        package.sort();
        package
    }

    /// Adds a release, in place of any that has its version, and returns its index.
    pub fn insert(&mut self, bundle: Bundle) -> usize {
        let dir = Arc::clone(&bundle.dir);
        self.bundles
            .retain(|known| known.dir != dir && (known.version().is_none() || known.version() != bundle.version()));
        self.bundles.push(bundle);
        self.sort();
        self.bundles.iter().position(|known| known.dir == dir).unwrap_or_default()
    }

    /// Adds those of `earlier` whose version it lacks.
    pub fn extend(&mut self, earlier: Vec<Bundle>) {
        let mut known: BTreeSet<_> = self.bundles.iter().map(|bundle| bundle.version().cloned()).collect();
        self.bundles.extend(earlier.into_iter().filter(|bundle| known.insert(bundle.version().cloned())));
        self.sort();
    }

    fn sort(&mut self) {
        self.bundles.sort_by(|a, b| (a.version(), &a.dir).cmp(&(b.version(), &b.dir)));
    }

    pub fn newest(&self) -> Option<&Bundle> {
        self.bundles.last()
    }

    pub fn ci_file(&self) -> Option<&File> {
        self.files.iter().find(|file| file.relative == "ci.yaml")
    }

    /// The content of `ci.yaml`, if there is one that parses.
    pub fn ci(&self) -> Option<Node<'_>> {
        self.ci_file()?.root()
    }

    pub fn catalog_templates(&self) -> impl Iterator<Item = &File> + Clone {
        self.files.iter().filter(|file| file.relative.starts_with("catalog-templates/") && file.content().is_some())
    }
}
