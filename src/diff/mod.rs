//! Two bundles to classified changes. File names, order and formatting are no change.

pub mod catalog;
mod change;
mod classify;
mod files;
mod grants;
mod ignore;
mod lists;
mod objects;
mod reach;
mod routine;
mod trail;
mod walk;
mod wording;

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

pub use change::{Change, Class, Comparison, Excuse};
use ignore::Filter;
use trail::Token;

use crate::config::Config;
use crate::k8s::Object;
use crate::olm::Bundle;
use crate::yaml::{Document, Node};

/// What changes for a cluster or a catalog that goes from `old` to `new`.
pub fn compare(old: &Bundle, new: &Bundle, config: &Config) -> Comparison {
    let mut ledger = SortedChanges::new(new, config);
    let (before, after): (Vec<_>, Vec<_>) = (old.objects().collect(), new.objects().collect());
    objects::compare(&before, &after, &new.into(), &mut ledger);
    files::compare_metadata(old, new, &mut ledger);
    files::compare_strays(old, new, &mut ledger);
    let installed = ledger.changes.len();
    objects::compare(&files::uninstalled(old), &files::uninstalled(new), &new.into(), &mut ledger);
    routine::mark(&mut ledger.changes, old, new);
    ledger.changes[installed..].iter_mut().for_each(|change| change.message += " (not installed by OLM)");
    ledger.finish(new, Some(Arc::clone(&old.dir)))
}

/// All that a first release brings.
pub fn compare_with_nothing(new: &Bundle, config: &Config) -> Comparison {
    let mut ledger = SortedChanges::new(new, config);
    objects::compare(&[], &new.objects().collect::<Vec<_>>(), &new.into(), &mut ledger);
    ledger.finish(new, None)
}

/// From what a cluster has to `wanted`, the objects that its OLM reads of `bundle`.
pub fn compare_with_cluster(live: &[Document], wanted: &[Document], bundle: &Bundle, config: &Config) -> Comparison {
    let [old, new] = [live, wanted].map(|side| side.iter().map(|it| Object::of(it.root())).collect::<Vec<_>>());
    let mut ledger = SortedChanges::new(bundle, config);
    objects::compare(&old, &new, &bundle.into(), &mut ledger);
    ledger.finish(bundle, Some(Path::new("the cluster").into()))
}

/// Sorts changes into those that count and those that are ignored.
struct SortedChanges<'a> {
    filter: Filter<'a>,
    /// The install namespace, if one is chosen or the new side suggests one.
    namespace: Option<String>,
    changes: Vec<Change>,
    ignored: Vec<(Change, Excuse)>,
}

impl<'a> SortedChanges<'a> {
    fn new(new: &Bundle, config: &'a Config) -> Self {
        Self {
            filter: Filter::new(&config.settings.diff.ignore, new.version()),
            namespace: config.settings.namespace.clone().or_else(|| new.csv()?.suggested_namespace()),
            changes: Vec::new(),
            ignored: Vec::new(),
        }
    }

    fn add(&mut self, object: Object<'_>, deployment: Option<Node<'_>>, path: &[Token<'_>], change: Change) {
        match self.filter.excuse(object, deployment, path) {
            Some(excuse) => self.ignored.push((change, excuse)),
            None => self.changes.push(change),
        }
    }

    /// For a change that is known only by its pointer.
    fn add_at_path(&mut self, object: Object<'_>, change: Change) {
        let mut node = *object;
        let follow = |token: &str| {
            let token = token.replace("~1", "/").replace("~0", "~");
            let index = token.parse().ok().filter(|_| node.is_seq());
            node = index.map_or_else(|| node.get(&token), |index| node.item(index));
            let name = index.and_then(|_| node.get("name").as_str().or(node.get("serviceAccountName").as_str()));
            (token.into(), name)
        };
        let path: Vec<Token<'_>> = change.path.split('/').skip(1).map(follow).collect();
        self.add(object, None, &path, change);
    }

    fn finish(mut self, new: &Bundle, against: Option<Arc<Path>>) -> Comparison {
        let order = |change: &Change| (Reverse(change.class), change.kind.clone(), change.name.clone());
        self.changes.sort_by_cached_key(order);
        self.ignored.sort_by_cached_key(|(change, _)| order(change));
        Comparison { bundle: Arc::clone(&new.dir), against, changes: self.changes, ignored: self.ignored }
    }
}
