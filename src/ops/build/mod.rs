//! What `generate`, `release` and `fix` share, so that all make the same bytes.

pub mod drift;
mod plan;
mod render;
mod write;

use std::path::PathBuf;

use semver::Version;

use super::validate;
use crate::config::Config;
use crate::config::lock::{Flags, Lock, Record};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::load::{Store, source};
use crate::olm::{Bundle, File, Package};
use crate::report::Report;
use crate::rules::Options;

pub use render::keep_sources;

/// What a bundle is rendered for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Job {
    /// To see what would come of it. No registry is asked, and there need be no release yet.
    #[default]
    Try,
    /// To compare it with the one on disk.
    Check {
        may_run_command: bool,
    },
    Generate,
    Release,
}

/// What the command line asks for.
#[derive(Clone, Debug, Default)]
pub struct Order {
    /// The package's folder.
    pub dir: PathBuf,
    /// `--config`.
    pub config: Option<PathBuf>,
    /// The default is that of the existing bundle.
    pub version: Option<String>,
    /// In the place of the configured source.
    pub from: Vec<PathBuf>,
    pub out: Option<PathBuf>,
    /// Earlier releases, beside those that the configuration names.
    pub previous: Vec<PathBuf>,
    pub flags: Flags,
    pub job: Job,
}

/// One bundle to make: its configuration, its history and its place.
pub struct Build {
    /// As this run sees it.
    pub config: Config,
    pub version: Version,
    /// The bundle's folder, whether or not it exists yet.
    pub out: PathBuf,
    pub package: Package,
    /// With those that the lock remembers.
    pub flags: Flags,
    /// Whether `out` is where the package keeps this release, and not a scratch folder.
    pub joins_package: bool,
    /// The folder that holds one release after another, in a project that has one.
    pub single: Option<PathBuf>,
    /// What that folder holds now.
    pub held: Option<Bundle>,
    order: Order,
    /// The configuration as the file has it.
    written: Config,
    lock: Lock,
    /// What the lock says about this version in this folder.
    record: Option<Record>,
    store: Store,
    /// What could not be read of the history.
    unread: Findings,
    /// The source, once it has been read, with what there is to say about it.
    manifests: Option<(Vec<File>, Findings)>,
    /// The Dockerfile outside the bundle, and the text that it should have.
    dockerfile: Option<(PathBuf, String)>,
}

/// A version as typed. It must have three numbers, as it names the folder and the CSV.
pub fn parse_version(text: &str) -> Result<Version> {
    Version::parse(text.strip_prefix(['v', 'V']).unwrap_or(text)).map_err(|why| {
        Error::new(format!("`{text}` is not a version: {why}"))
            .with_help("write it as MAJOR.MINOR.PATCH, such as 1.4.0")
    })
}

impl Build {
    /// Takes another text of `olmkit.yaml`. The source is not read again.
    pub fn reconfigure(&mut self, file: &File) -> Result<()> {
        self.written = Config::parse(file)?;
        self.config = self.written.clone().for_run(&self.flags, &self.version)?;
        Ok(())
    }

    /// Runs the rules on a rendered bundle, as the next release of the package.
    pub fn check(&self, bundle: &Bundle, options: &Options) -> Result<(Report, Package)> {
        let mut package = self.package.clone();
        let index = package.insert(bundle.clone());
        let asked: Vec<bool> = (0..package.bundles.len()).map(|place| place == index).collect();
        let options = Options { are_new: true, ..options.clone() };
        let mut report = validate::check(&package, &asked, &self.config, &options, &|| {})?;
        report.bundles = 0;
        report.keep_sources(bundle);
        report.add(self.unread.clone());
        Ok((report, package))
    }

    /// The command that makes this bundle again.
    pub fn command(&self) -> String {
        let named = |flag: &str, path: &Option<PathBuf>| Some(format!("--{flag} {}", path.as_ref()?.display()));
        let words =
            [format!("olmkit generate {} {}", source::tidy(&self.order.dir).display(), self.version)].into_iter();
        let words = words.chain(named("config", &self.order.config)).chain(named("out", &self.order.out));
        words.chain(self.flags.to_arguments()).collect::<Vec<_>>().join(" ")
    }
}

pub fn has_errors(report: &Report) -> bool {
    report.fails(Severity::Error)
}
