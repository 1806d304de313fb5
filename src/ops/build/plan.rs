//! From a command line to the bundles that it means: their folders, versions, flags and history.

use std::path::{Path, PathBuf};

use semver::Version;

use super::{Build, Job, Order, parse_version};
use crate::config::lock::{Flags, Lock, Record};
use crate::config::{self, Config, variables};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::load::git::{self, Git};
use crate::load::source::tidy;
use crate::load::{Store, assets, discover, folder, source};
use crate::olm::{Bundle, version};
use crate::ops::{history, validate};

/// Where a configuration puts its bundles.
enum Layout {
    /// In a folder for each version, below this one.
    Versions(PathBuf),
    Single(PathBuf),
}

impl Layout {
    fn of(config: &Config, dir: &Path) -> Self {
        let Some(out) = &config.settings.out else { return Self::Versions(dir.to_owned()) };
        match variables::above_version(out) {
            Some(parent) => Self::Versions(tidy(&config.dir().join(parent))),
            None => Self::Single(tidy(&config.dir().join(out))),
        }
    }

    /// The bundle that stands for it when no version is named.
    fn newest(&self) -> Option<PathBuf> {
        let version =
            |dir: &PathBuf| version::tolerant(&dir.file_name()?.to_string_lossy()).or_else(|| version_in(dir));
        match self {
            Self::Versions(dir) => discover::releases(dir).into_iter().max_by_key(version),
            Self::Single(dir) => Some(dir.clone()).filter(|dir| discover::is_bundle(dir)),
        }
    }
}

fn version_in(bundle: &Path) -> Option<Version> {
    folder::bundle(bundle, &Store::default()).version().cloned()
}

impl Order {
    fn reads_existing(&self) -> bool {
        matches!(self.job, Job::Try | Job::Check { .. })
    }

    /// One order for each bundle that this one means.
    ///
    /// Without `--target` and `--out`, that is the top level's. Where that has no source, or existing bundles are
    /// looked at, it is also that of each target with a folder of its own.
    fn variants(&self, config: &Config, lock: &Lock) -> Result<Vec<Self>> {
        if self.out.is_some() || !self.flags.targets.is_empty() {
            return Ok(vec![self.clone()]);
        }
        let own = config.settings.targets.iter().filter(|(_, target)| target.0.out.is_some());
        let targeted = own.map(|(name, _)| Self {
            flags: Flags { targets: vec![name.clone()], ..self.flags.clone() },
            ..self.clone()
        });
        let mut all: Vec<Self> = targeted.collect();
        if all.is_empty() || config.settings.source.is_some() || config.settings.out.is_some() {
            all.retain(|_| self.reads_existing() && self.from.is_empty());
            all.insert(0, self.clone());
        }
        if all.len() > 1 && !self.from.is_empty() {
            return Err(Error::new("`--from` gives the manifests of one bundle, and the configuration has several")
                .with_help("choose one with `--target`"));
        }
        if !self.reads_existing() {
            return Ok(all);
        }
        let mut existing: Vec<(Self, PathBuf)> = Vec::new();
        for order in &all {
            let layout = Layout::of(&config.clone().with_targets(&order.flags.targets)?, &self.dir);
            existing.extend(layout.newest().map(|bundle| (order.clone(), bundle)));
        }
        for (key, _) in lock.bundles.iter().filter(|(_, record)| record.released && record.follows.is_some()) {
            let bundle = tidy(&config.dir().join(key));
            if discover::is_bundle(&bundle) && !existing.iter().any(|(_, known)| source::is_same(known, &bundle)) {
                existing.push((Self { out: Some(bundle.clone()), ..self.clone() }, bundle));
            }
        }
        Ok(if existing.is_empty() { all } else { existing.into_iter().map(|(order, _)| order).collect() })
    }

    fn version(&self, config: &Config, layout: &Layout) -> Result<Version> {
        if let Some(text) = &self.version {
            return parse_version(text);
        }
        let existing = self.out.clone().or_else(|| layout.newest()).and_then(|bundle| version_in(&bundle));
        let initial = config.settings.source.as_ref().and_then(|source| source.initial.clone());
        match (self.job, existing) {
            (Job::Check { .. } | Job::Try, Some(version)) => Ok(version),
            (Job::Try, None) => Ok(initial.map_or(Version::new(0, 0, 0), |initial| initial.0)),
            (Job::Check { .. }, None) => {
                Err(Error::new(format!("{} has no release to check", self.dir.display())).with_help("name a version"))
            }
            _ => Err(Error::new("no version was given").with_help("name the version to generate")),
        }
    }
}

impl Build {
    /// One for each bundle that the order means.
    pub fn open(order: &Order) -> Result<Vec<Self>> {
        let order =
            Order { dir: order.dir.components().collect(), out: order.out.as_deref().map(tidy), ..order.clone() };
        let missing = || {
            let dir = order.dir.display();
            Error::new(format!("there is no {}", order.dir.join(config::FILE_NAME).display())).with_help(format!(
                "write one with `olmkit init {dir} --from MANIFESTS --package NAME`, or in an operator-sdk project \
                 with `olmkit init {dir}`"
            ))
        };
        let config = assets::config(&order.dir, order.config.as_deref())?.ok_or_else(missing)?;
        let lock = assets::lock(&config.dir())?;
        order.variants(&config, &lock)?.into_iter().map(|order| Self::new(order, &config, &lock)).collect()
    }

    fn new(order: Order, written: &Config, lock: &Lock) -> Result<Self> {
        let chosen = written.clone().with_targets(&order.flags.targets)?;
        let layout = Layout::of(&chosen, &order.dir);
        let version = order.version(&chosen, &layout)?;
        let store = Store::default();
        let (mut package, usual) = match &layout {
            Layout::Single(out) => (folder::package(&order.dir, &[], &store), out.clone()),
            Layout::Versions(dir) => {
                let package = folder::package(dir, &discover::releases(dir), &store);
                let existing = package.bundles.iter().find(|bundle| bundle.version() == Some(&version));
                let usual = existing.map_or_else(|| dir.join(version.to_string()), |bundle| bundle.dir.to_path_buf());
                (package, usual)
            }
        };
        let out = order.out.clone().unwrap_or(usual.clone());
        let recorded = |dir: &Path| lock.bundles.get(&source::relative(&written.dir(), dir).ok()?);
        let is_own_series = order.out.is_some()
            && !discover::is_named_for_a_version(&out)
            && (order.job == Job::Release || recorded(&out).is_some_and(|it| it.released && it.follows.is_some()));
        let single = match layout {
            Layout::Single(usual) if !(is_own_series && discover::is_bundle(&out)) => Some(usual),
            _ => Some(out.clone()).filter(|_| is_own_series),
        };
        let is_this_version = |record: &&Record| version::tolerant(&record.version).as_ref() == Some(&version);
        let record = recorded(&out).or(single.as_deref().and_then(recorded)).filter(is_this_version).cloned();

        let mut flags = order.flags.clone();
        if let Some(record) = record.as_ref().filter(|record| record.released || order.reads_existing()) {
            flags = flags.or(&record.flags);
        }
        flags.overrides.check()?;
        flags.namespace.as_deref().map(validate::checked_namespace).transpose()?;
        let config = written.clone().for_run(&flags, &version)?;
        history::add(&mut package, &config, &order.previous, &store)?;
        let mut build = Self {
            joins_package: order.out.is_none() && single.is_none(),
            held: single.as_deref().filter(|dir| discover::is_bundle(dir)).map(|dir| folder::bundle(dir, &store)),
            written: written.clone(),
            lock: lock.clone(),
            unread: Findings::default(),
            manifests: None,
            dockerfile: None,
            config,
            version,
            out,
            package,
            flags,
            single,
            order,
            record,
            store,
        };
        build.add_past_of_single()?;
        Ok(build)
    }

    /// What the single folder holds, if that is this same version.
    pub fn current(&self) -> Option<&Bundle> {
        self.held.as_ref().filter(|held| held.version() == Some(&self.version))
    }

    /// Adds the earlier releases that the single folder holds, or held in git.
    fn add_past_of_single(&mut self) -> Result<()> {
        let Some(dir) = &self.single else { return Ok(()) };
        // The new bundle takes the folder's name, so the one that is there now needs another.
        let mut earlier = Vec::from_iter(self.held.as_ref().map(|held| {
            let files = held.files.iter().filter_map(|file| Some((file.relative.clone(), file.bytes()?.to_vec())));
            self.store.bundle(Path::new(&format!("{}@{}", dir.display(), held.label())), files)
        }));
        // A version that is made again keeps its edges, so reading the history would only cost time.
        let is_needed = self.order.job == Job::Release
            || self.current().is_none()
            || self.config.settings.upgrade.keep_stored_versions;
        if let Some(git) = Git::open(dir).ok().filter(|_| is_needed)
            && let Some(head) = git.commit("HEAD")?
        {
            earlier.extend(git::releases_before(&git, &head, &git.relative(dir)?, &self.store, &mut self.unread)?);
        }
        earlier.retain(|release| {
            Some(release.package()) == self.config.settings.package.as_deref()
                && release.version().is_some_and(|version| *version < self.version)
                && git::defect(release).is_none()
        });
        self.package.is_partial |= !earlier.is_empty();
        self.package.extend(earlier);
        Ok(())
    }
}
