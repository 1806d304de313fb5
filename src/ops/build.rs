//! What `generate` and `release` share, so that both write the same bytes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use semver::Version;

use super::validate;
use crate::config::lock::{self, Lock};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::{Rule, Severity, Suite};
use crate::generate::{self, Request};
use crate::load::{Store, assets, discover, folder, image, source};
use crate::olm::range::Range;
use crate::olm::{Bundle, File, Package};
use crate::publish::{self, atomic};
use crate::report::Report;
use crate::rules::Options;
use crate::rules::policy::Policy;
use crate::yaml::{Location, Span};

/// One package, opened for generating.
pub struct Build {
    pub dir: PathBuf,
    pub config: Config,
    pub package: Package,
    store: Store,
    /// The lock with newly pinned images, until it is written.
    new_lock: Option<Lock>,
}

/// Which bundle to render.
pub struct Order<'a> {
    pub version: &'a Version,
    /// In the place of the configured source.
    pub from: &'a [PathBuf],
    pub out: &'a Path,
    /// Whether the configured command may run.
    pub may_run: bool,
    /// Whether registries may be asked for digests.
    pub may_pin: bool,
}

/// A version as typed. It must have three numbers, as it names the folder and the CSV.
pub fn parse_version(text: &str) -> Result<Version> {
    Version::parse(text.strip_prefix(['v', 'V']).unwrap_or(text)).map_err(|why| {
        Error::new(format!("`{text}` is not a version: {why}"))
            .with_help("write it as MAJOR.MINOR.PATCH, such as 1.4.0")
    })
}

impl Build {
    pub fn open(dir: &Path, named: Option<&Path>, namespace: Option<&str>, targets: &[String]) -> Result<Self> {
        let dir: PathBuf = dir.components().collect();
        let missing = || {
            Error::new(format!("there is no {}", dir.join(config::FILE_NAME).display()))
                .with_help(format!("write one with `olmkit init {} --from MANIFESTS --package NAME`", dir.display()))
        };
        let mut config = assets::config(&dir, named)?.ok_or_else(missing)?.with_targets(targets)?;
        if let Some(namespace) = namespace {
            config.settings.namespace = Some(validate::checked_namespace(namespace)?);
        }
        let store = Store::default();
        let mut package = folder::package(&dir, &discover::releases(&dir), &store);
        super::history::add(&mut package, &config, &[], &store)?;
        Ok(Self { dir, config, package, store, new_lock: None })
    }

    /// The folder of this version in the package, whether or not it exists yet.
    pub fn folder_of(&self, version: &Version) -> PathBuf {
        let existing = self
            .package
            .bundles
            .iter()
            .find(|bundle| bundle.version() == Some(version) && bundle.dir.parent() == Some(&self.dir));
        existing.map_or_else(|| self.dir.join(version.to_string()), |bundle| bundle.dir.to_path_buf())
    }

    /// Generates the bundle in memory. There is none after a stop.
    pub fn render(&mut self, order: &Order<'_>) -> Result<(Report, Option<Bundle>)> {
        let mut policy = Policy::new(&self.config)?;
        let Some(package) = self.config.settings.package.as_deref() else {
            return Err(Error::new("the configuration names no package")
                .at(self.config.node())
                .with_help("add `package: NAME`"));
        };
        let assets = assets::read(&self.config.dir(), &self.config, &BTreeMap::new())?;
        let manifests = match order.from {
            [] => source::configured(&self.config.dir(), &self.config, order.version, order.may_run)?,
            from => source::named(from)?,
        };
        let (mut lock, created_at) = (assets::lock(&self.config.dir())?, source_date()?);
        let run = |lock: &Lock| {
            let (config, history, created_at) = (&self.config, &self.package, created_at.as_deref());
            generate::generate(&Request {
                config,
                package,
                version: order.version,
                manifests: &manifests,
                assets: &assets,
                history,
                lock,
                created_at,
            })
        };
        let mut output = run(&lock)?;
        if let Some(first) = output.unpinned.first().filter(|_| !output.findings.has_errors()) {
            if !order.may_pin {
                return Err(Error::new(format!("{} has no digest for {first}", lock::FILE_NAME))
                    .with_help("run `olmkit generate` to pin it"));
            }
            let digests =
                output.unpinned.par_iter().map(|reference| Ok((reference.clone(), image::resolve_digest(reference)?)));
            lock.images.extend(digests.collect::<Result<Vec<_>>>()?);
            output = run(&lock)?;
            self.new_lock = Some(lock);
        }

        let bundle = (!output.findings.has_errors()).then(|| self.store.bundle(order.out, output.files));
        let mut findings = output.findings;
        findings.list.iter_mut().for_each(|finding| finding.bundle = Some(order.out.into()));
        let mut report = Report { bundles: 1, objects: Some(output.objects), ..Report::default() };
        // A stop has its own ways forward, and is never merely hidden.
        if let Some(bundle) = &bundle {
            report.allowed = policy.apply(&mut findings, std::slice::from_ref(bundle));
            let was_tried = |rule: &Rule, versions: Option<&Range>| {
                rule.suite == Suite::Generate && versions.is_none_or(|range| range.contains(order.version))
            };
            policy.report_unused(was_tried, &mut findings);
        }
        report.add(findings);
        keep_sources(&mut report, &manifests);
        Ok((report, bundle))
    }

    /// Runs the rules on a rendered bundle, as the next release of the package.
    pub fn check(&self, bundle: &Bundle, suites: &[Suite]) -> Result<(Report, Package)> {
        let mut package = self.package.clone();
        let index = package.insert(bundle.clone());
        let asked: Vec<bool> = (0..package.bundles.len()).map(|place| place == index).collect();
        let mut report = validate::check(
            &package,
            &asked,
            &self.config,
            &Options { suites: suites.to_vec(), are_new: true, ..Options::default() },
            &|| {},
        )?;
        report.bundles = 0;
        report.keep_sources(bundle);
        Ok((report, package))
    }

    /// Records the digests that this run pinned.
    pub fn save_lock(&self, report: &mut Report) -> Result<()> {
        let Some(lock) = &self.new_lock else { return Ok(()) };
        let path = self.config.dir().join(lock::FILE_NAME);
        atomic::write_file(&path, lock.to_text().as_bytes())?;
        report.actions.push(format!("Recorded new digests in {}.", path.display()));
        Ok(())
    }
}

/// Keeps the text of manifests that may have come from a pipe, a URL or a command.
pub fn keep_sources(report: &mut Report, files: &[File]) {
    report.sources.extend(files.iter().filter_map(|file| Some((Arc::clone(&file.path), Arc::clone(file.content()?)))));
}

pub fn has_errors(report: &Report) -> bool {
    report.fails(Severity::Error)
}

/// Reports under `rule` each file in which the bundle's folder differs from `bundle`. Line ends do not count.
pub fn differences(bundle: &Bundle, rule: &'static Rule, findings: &mut Findings) {
    let on_disk = folder::bundle(&bundle.dir, &Store::default());
    for file in bundle.files.iter().filter(|file| file.content().is_some()) {
        let Some(found) = on_disk.file(&file.relative).and_then(File::bytes) else {
            findings.add(rule, bundle, format!("`{}` is missing", file.relative)).bundle(bundle);
            continue;
        };
        let (wanted, found) =
            (String::from_utf8_lossy(file.bytes().unwrap_or_default()), String::from_utf8_lossy(found));
        if wanted.lines().ne(found.lines()) {
            let same = wanted.lines().zip(found.lines()).take_while(|(wanted, found)| wanted == found).count();
            let at = Location::new(&file.path, Span { line: same as u32 + 1, column: 1, length: 0 });
            let instead = wanted.lines().nth(same).map_or("the file should end before this".to_owned(), |line| {
                format!("this line would be: {}", line.trim().chars().take(200).collect::<String>())
            });
            findings
                .add(rule, at, format!("`{}` differs from what the source gives", file.relative))
                .note(instead)
                .bundle(bundle);
        }
    }
    for stale in
        on_disk.files.iter().filter(|file| publish::bundle::is_generated(file) && bundle.file(&file.relative).is_none())
    {
        findings.add(rule, stale, format!("`{}` is not made from the source", stale.relative)).bundle(bundle);
    }
}

/// `SOURCE_DATE_EPOCH` as a timestamp. The clock is never read, so that the same input gives the same bytes.
fn source_date() -> Result<Option<String>> {
    let Some(text) = std::env::var("SOURCE_DATE_EPOCH").ok().filter(|text| !text.is_empty()) else { return Ok(None) };
    let time = text.trim().parse().ok().and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
    time.map(|time| Some(time.to_string()))
        .ok_or_else(|| Error::new(format!("SOURCE_DATE_EPOCH is `{text}`, not a number of seconds")))
}
