//! The upgrade graph of a package, as OLM computes it.
//!
//! A release is its index in [`Package::bundles`], so a higher index is a higher version.

mod channel;
mod edges;
mod mode;
mod route;
mod stored;
mod templates;

use foldhash::HashMap;
use semver::Version;

pub use channel::{Channel, ChannelShape, DeclaredEdge, Entry, field};
pub use edges::{Edges, ReleaseSet, Via};
pub use mode::{Mode, members};
pub use stored::Stored;
pub use templates::{semver_channels, used as used_templates};

use super::range::Range;
use super::{Bundle, File, Package, file};
use crate::yaml::Location;

/// A part of `ci.yaml` or of a template from which no edges could be read.
#[derive(Clone, Debug)]
pub struct Unreadable {
    pub at: Location,
    pub why: String,
    /// The catalog's build fails on it too.
    pub is_fault: bool,
}

impl Unreadable {
    fn file(file: &File) -> Option<Self> {
        if let file::FolderEntry::Unreadable(why) = &file.entry {
            return Some(Self { at: file.into(), why: format!("it cannot be read: {why}"), is_fault: false });
        }
        let error = file.syntax_error()?.in_file(&file.path);
        let at = error.location().cloned().unwrap_or_else(|| file.into());
        Some(Self { at, why: format!("`{}` does not parse: {}", file.relative, error.message()), is_fault: true })
    }
}

#[derive(Debug)]
pub struct Graph<'a> {
    pub package: &'a Package,
    pub mode: Mode,
    pub channels: Vec<Channel>,
    /// For each release, the entry that its CSV describes.
    pub declared: Vec<Entry>,
    pub unreadable: Vec<Unreadable>,
    /// The releases that the templates do not list.
    pub unlisted: ReleaseSet,
    pub edges: Edges,
    by_name: HashMap<String, usize>,
}

impl<'a> Graph<'a> {
    pub fn new(package: &'a Package) -> Self {
        let declared = mode::declared(package);
        let mut unreadable = Vec::new();
        let mode = Mode::of(package, &declared, &mut unreadable);
        let channels = match mode {
            Mode::Templates => templates::channels(package, &mut unreadable),
            _ => mode::channels(package, mode, &declared),
        };
        Self { unreadable, ..Self::assemble(package, mode, channels, declared) }
    }

    /// The graph of a file-based catalog with these channels, whose entries are matched to releases by name.
    pub fn with_channels(package: &'a Package, channels: Vec<Channel>) -> Self {
        Self::assemble(package, Mode::Templates, channels, mode::declared(package))
    }

    fn assemble(package: &'a Package, mode: Mode, mut channels: Vec<Channel>, declared: Vec<Entry>) -> Self {
        let by_name: HashMap<String, usize> =
            declared.iter().enumerate().map(|(release, entry)| (entry.name.clone(), release)).collect();
        let mut unlisted = ReleaseSet::with_capacity(declared.len());
        unlisted.set_range(.., mode == Mode::Templates);
        for entry in channels.iter_mut().flat_map(|channel| &mut channel.entries) {
            entry.release = entry.release.or_else(|| by_name.get(&entry.name).copied());
            entry.release.into_iter().for_each(|release| unlisted.remove(release));
        }
        let (unreadable, edges) = (Vec::new(), Edges::new(0));
        let graph = Self { package, mode, channels, declared, unreadable, unlisted, edges, by_name };
        Self { edges: graph.connect(), ..graph }
    }

    pub fn bundle(&self, release: usize) -> &'a Bundle {
        &self.package.bundles[release]
    }

    /// The release whose CSV has this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The release that `entry` replaces.
    pub fn replaced_by(&self, entry: &Entry) -> Option<usize> {
        self.find(&entry.replaces.as_ref()?.text)
    }

    /// The release to compare this one with: the one that it replaces, else the newest that leads to it, else the
    /// one before it.
    pub fn predecessor(&self, release: usize) -> Option<usize> {
        let replaced = self.edges.replaced(release).filter(|&from| from < release);
        let newest = || self.edges.predecessors(release).ones().rev().find(|&from| from < release);
        replaced.max().or_else(newest).or(release.checked_sub(1))
    }

    /// The releases whose version is in `range`.
    pub fn matching(&self, range: &Range) -> ReleaseSet {
        let bundles = &self.package.bundles;
        // Releases are sorted, and the answer changes only at a bound, so one release answers for each stretch.
        let mut cuts = vec![bundles.partition_point(|bundle| bundle.version().is_none()), bundles.len()];
        for bound in range.bounds() {
            let order = |bundle: &Bundle| bundle.version().map(|version| version.cmp_precedence(bound));
            cuts.push(bundles.partition_point(|bundle| order(bundle).is_none_or(|order| order.is_lt())));
            cuts.push(bundles.partition_point(|bundle| order(bundle).is_none_or(|order| order.is_le())));
        }
        cuts.sort_unstable();
        cuts.dedup();
        let mut matching = ReleaseSet::with_capacity(bundles.len());
        for stretch in cuts.windows(2) {
            if bundles[stretch[0]].version().is_some_and(|version| range.contains(version)) {
                matching.insert_range(stretch[0]..stretch[1]);
            }
        }
        matching
    }

    /// The releases that `entry` is a successor of.
    pub fn covered_by(&self, entry: &Entry) -> ReleaseSet {
        let mut covered = self.in_skip_range(entry);
        covered.extend(entry.named().filter_map(|link| self.find(&link.text)));
        covered
    }

    /// OLM ignores a range that does not parse.
    fn in_skip_range(&self, entry: &Entry) -> ReleaseSet {
        let range = entry.skip_range.as_ref().and_then(|link| Range::parse(&link.text).ok());
        range.map_or_else(|| ReleaseSet::with_capacity(self.declared.len()), |range| self.matching(&range))
    }

    /// The entry's version, which for one that is not in the package is the end of its name.
    pub fn version_of(&self, entry: &Entry) -> Option<Version> {
        match entry.release {
            Some(release) => self.bundle(release).version().cloned(),
            None => super::version::tolerant(entry.name.split_once('.')?.1),
        }
    }

    fn connect(&self) -> Edges {
        let mut edges = Edges::new(self.declared.len());
        for entry in self.channels.iter().flat_map(|channel| &channel.entries) {
            self.add(entry, &mut edges);
        }
        // Users switch channel, and a release that has dropped out of the catalog was once in it.
        for entry in self.declared.iter().filter(|_| self.mode.follows_csvs()) {
            self.add(entry, &mut edges);
        }
        match self.mode {
            Mode::Templates => self.connect_unlisted(&mut edges),
            Mode::Semver | Mode::SemverSkipPatch => self.connect_channels(&mut edges),
            _ => {}
        }
        self.connect_neighbours(&mut edges);
        edges
    }

    /// Order by version says nothing of the way into a channel, so there the CSV's word is taken.
    fn connect_channels(&self, edges: &mut Edges) {
        for (release, entry) in self.declared.iter().enumerate() {
            if let Some(from) = self.replaced_by(entry).filter(|_| edges.predecessors(release).is_clear()) {
                edges.add(from, release, Via::Assumed);
            }
        }
    }

    /// History from elsewhere was named as leading to the package's own releases, perhaps by way of others.
    fn connect_neighbours(&self, edges: &mut Edges) {
        let folder = |release: usize| self.bundle(release).dir.parent();
        let mut leads_on = edges.none();
        (0..self.declared.len()).for_each(|release| leads_on.union_with(edges.predecessors(release)));
        for release in 1..self.declared.len() {
            let is_borrowed = self.package.is_partial || folder(release - 1) != folder(release);
            let is_loose = edges.predecessors(release).is_clear() || !leads_on.contains(release - 1);
            if (is_borrowed && is_loose) || self.mode == Mode::Implied {
                edges.add(release - 1, release, Via::Assumed);
            }
        }
    }

    /// A release joins the templates only once it is published, and may leave them when it is old. Clusters
    /// take its edges all the same.
    fn connect_unlisted(&self, edges: &mut Edges) {
        for (release, declared) in self.declared.iter().enumerate() {
            if self.unlisted.contains(release) {
                let announced = templates::announced(self.package, release, declared);
                let entries = if announced.is_empty() { std::slice::from_ref(declared) } else { &announced };
                entries.iter().for_each(|entry| self.add(entry, edges));
            } else if edges.predecessors(release).is_clear()
                && let Some(pruned) = self.replaced_by(declared).filter(|&from| self.unlisted.contains(from))
            {
                edges.add(pruned, release, Via::Assumed);
            }
        }
        let loose: ReleaseSet =
            self.unlisted.ones().filter(|&release| edges.predecessors(release).is_clear()).collect();
        for releases in members(self.package).values() {
            for pair in releases.windows(2).filter(|pair| loose.contains(pair[1])) {
                edges.add(pair[0], pair[1], Via::Assumed);
            }
        }
    }

    fn add(&self, entry: &Entry, edges: &mut Edges) {
        let Some(release) = entry.release else { return };
        let replaces = entry.replaces.iter().map(|link| (link, Via::Replaces));
        for (link, via) in replaces.chain(entry.skips.iter().map(|link| (link, Via::Skips))) {
            if let Some(from) = self.find(&link.text) {
                edges.add(from, release, via);
            }
        }
        // A range that reaches later releases is a fault of its own, and no reason to blame this one for them.
        let mut in_range = self.in_skip_range(entry);
        in_range.remove_range(release..);
        edges.add_range(&in_range, release);
    }
}
