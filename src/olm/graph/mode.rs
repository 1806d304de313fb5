//! Where a package's edges come from, and the channels that follow from its bundles alone.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::channel::{Channel, Entry};
use super::{Unreadable, templates};
use crate::olm::csv::SKIP_RANGE;
use crate::olm::{Bundle, Package};
use crate::yaml::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The files of `catalog-templates/`.
    Templates,
    /// The CSVs, walked from the highest version of each channel.
    Replaces,
    /// In each channel, a version replaces the next lower.
    Semver,
    /// As `Semver`, and the highest patch of a minor version skips the others.
    SemverSkipPatch,
    /// The CSVs, copied into a file-based catalog.
    Csv,
    /// No CSV has an edge, so each version replaces the one before.
    Implied,
}

impl Mode {
    /// The values of `updateGraph` in `ci.yaml`.
    const NAMED: [Self; 3] = [Self::Replaces, Self::Semver, Self::SemverSkipPatch];

    pub(super) fn of(package: &Package, declared: &[Entry], unreadable: &mut Vec<Unreadable>) -> Self {
        unreadable.extend(package.ci_file().and_then(Unreadable::file));
        if templates::used(package).next().is_some() {
            return Self::Templates;
        }
        if let Some(mode) = Self::named(package) {
            return mode;
        }
        if let Some(node) = package.ci().map(|ci| ci.get("updateGraph")).filter(|node| !node.is_empty()) {
            let why = format!("`updateGraph` is {node}, not `replaces-mode`, `semver-mode` or `semver-skippatch`");
            unreadable.push(Unreadable { at: node.location(), why, is_fault: true });
        }
        let by_csvs = || if declared.iter().any(Entry::has_edges) { Self::Csv } else { Self::Implied };
        package.default_mode.unwrap_or_else(by_csvs)
    }

    /// The mode that the package's `ci.yaml` names.
    pub fn named(package: &Package) -> Option<Self> {
        // The pipelines hand the value to opm, which spells the modes without `-mode`.
        let written = package.ci()?.get("updateGraph").str().trim_end_matches("-mode");
        Self::NAMED.into_iter().find(|mode| mode.name().trim_end_matches("-mode") == written)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Templates => "catalog-templates",
            Self::Replaces => "replaces-mode",
            Self::Semver => "semver-mode",
            Self::SemverSkipPatch => "semver-skippatch",
            Self::Csv => "csv",
            Self::Implied => "version-order",
        }
    }

    /// Whether the CSVs' `replaces` and `skips` are the edges.
    pub fn follows_csvs(self) -> bool {
        matches!(self, Self::Replaces | Self::Csv)
    }

    /// Whether the catalog holds the entries as written, so that `opm validate` judges them.
    pub fn is_file_based(self) -> bool {
        matches!(self, Self::Templates | Self::Csv)
    }
}

pub(super) fn declared(package: &Package) -> Vec<Entry> {
    package.bundles.iter().enumerate().map(|(release, bundle)| entry_of(release, bundle)).collect()
}

/// The entry that a bundle's CSV describes. Without a CSV name, the folder stands in for one.
fn entry_of(release: usize, bundle: &Bundle) -> Entry {
    let Some(csv) = bundle.csv().filter(|csv| !csv.name().is_empty()) else {
        return Entry::bare(bundle.dir.display().to_string(), bundle.into(), release);
    };
    let entry = Entry::new(csv.name().to_owned(), (*csv).into(), csv.spec(), csv.annotations().get(SKIP_RANGE));
    Entry { release: Some(release), ..entry }
}

/// The releases that name each channel, oldest first. One that names none is taken to be where its neighbour is,
/// so that this fault of its own does not also break the graph. One without a CSV is in no catalog.
pub fn members(package: &Package) -> BTreeMap<String, Vec<usize>> {
    let named: Vec<Vec<String>> = package.bundles.iter().map(Bundle::channels).collect();
    let fallback = vec!["stable".to_owned()];
    let mut current = named.iter().find(|names| !names.is_empty()).unwrap_or(&fallback);
    let mut members: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (release, names) in named.iter().enumerate() {
        current = if names.is_empty() { current } else { names };
        for name in current.iter().filter(|_| !package.bundles[release].name().is_empty()) {
            let releases = members.entry(name.clone()).or_default();
            if releases.last() != Some(&release) {
                releases.push(release);
            }
        }
    }
    members
}

/// The channels of a package that has no templates.
pub(super) fn channels(package: &Package, mode: Mode, declared: &[Entry]) -> Vec<Channel> {
    let by_name: HashMap<&str, &Entry> = declared.iter().map(|entry| (entry.name.as_str(), entry)).collect();
    let channel = |(name, releases): (String, Vec<usize>)| {
        let mut entries: Vec<Entry> = releases.iter().map(|&release| declared[release].clone()).collect();
        let at = entries.last().map_or_else(|| Location::from(&*package.dir), |newest| newest.at.clone());
        match mode {
            Mode::Replaces => entries = reached_from_newest(&entries, &by_name),
            Mode::Semver | Mode::Implied => link_in_order(&mut entries),
            Mode::SemverSkipPatch => {
                link_in_order(&mut entries);
                skip_patches(package, &mut entries, false);
            }
            Mode::Csv | Mode::Templates => {}
        }
        Channel { name, template: None, at, entries }
    };
    members(package).into_iter().map(channel).collect()
}

/// The `replaces` walk, which leads through other channels' releases too, and what its entries skip.
fn reached_from_newest(members: &[Entry], by_name: &HashMap<&str, &Entry>) -> Vec<Entry> {
    let mut reached: Vec<Entry> = Vec::new();
    let mut seen = HashSet::default();
    let mut next = members.last();
    while let Some(entry) = next.filter(|entry| seen.insert(entry.name.as_str())) {
        reached.push(entry.clone());
        next = entry.replaces.as_ref().and_then(|link| by_name.get(link.text.as_str()).copied());
    }
    let skips = reached.iter().flat_map(|entry| &entry.skips).filter_map(|link| by_name.get(link.text.as_str()));
    let skipped: Vec<Entry> =
        skips.filter(|entry| seen.insert(entry.name.as_str())).map(|&entry| entry.clone()).collect();
    reached.extend(skipped);
    reached.sort_by_key(|entry| entry.release);
    reached
}

fn link_in_order(entries: &mut [Entry]) {
    for index in 0..entries.len() {
        entries[index].replaces = index.checked_sub(1).map(|before| entries[before].linked_from(&entries[index]));
        entries[index].skips.clear();
    }
}

/// The highest patch of each minor version replaces that of the minor before, and skips its own lower patches,
/// or with `whole_major` every other lower version.
pub(super) fn skip_patches(package: &Package, entries: &mut [Entry], whole_major: bool) {
    let minor = |entry: &Entry| package.bundles[entry.release?].version().map(|version| (version.major, version.minor));
    let lengths: Vec<usize> = entries.chunk_by(|a, b| minor(a) == minor(b)).map(<[Entry]>::len).collect();
    let mut start = 0usize;
    for length in lengths {
        let (top, replaced) = (start + length - 1, start.checked_sub(1));
        let link = |index: usize| entries[index].linked_from(&entries[top]);
        let lower = if whole_major { 0..top } else { start..top };
        let edges = (replaced.map(link), lower.filter(|&index| Some(index) != replaced).map(link).collect());
        (entries[top].replaces, entries[top].skips) = edges;
        start += length;
    }
}
