//! `generate`.

use std::path::PathBuf;

use semver::Version;

use super::build::{self, Build, Order};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::load::{Store, folder};
use crate::olm::Bundle;
use crate::publish;
use crate::report::Report;
use crate::rules::generation::input::DRIFT;

/// What [`generate`] renders, and where to.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GenerateOptions {
    /// The package's folder, which holds `olmkit.yaml`.
    pub dir: PathBuf,
    /// In the place of the `olmkit.yaml` in `dir`.
    pub config: Option<PathBuf>,
    /// The version to render. With `check`, the default is the newest.
    pub version: Option<String>,
    /// Files, folders, URLs or `-`, in the place of the configured source.
    pub from: Vec<PathBuf>,
    /// In the place of the configured namespace.
    pub namespace: Option<String>,
    /// The configuration's targets to turn on.
    pub targets: Vec<String>,
    /// The default is the version's folder in the package.
    pub out: Option<PathBuf>,
    /// Write nothing, and report where the existing bundle differs.
    pub check: bool,
    /// With `check`, run the configured source command.
    pub allow_command: bool,
}

/// Renders one bundle, replacing what is there. After an error finding, nothing is written.
///
/// ```no_run
/// let mut options = olmkit::GenerateOptions::default();
/// options.dir = "bundles/kettle".into();
/// options.version = Some("0.4.0".to_owned());
/// for object in olmkit::generate(&options)?.objects.unwrap_or_default() {
///     println!("{} {}: {}", object.kind, object.name, object.fate.name());
/// }
/// # Ok::<(), olmkit::Error>(())
/// ```
pub fn generate(options: &GenerateOptions) -> Result<Report> {
    let mut build =
        Build::open(&options.dir, options.config.as_deref(), options.namespace.as_deref(), &options.targets)?;
    let version = version(options, &build)?;
    let out = options.out.as_ref().map_or_else(|| build.folder_of(&version), |out| out.components().collect());
    let order = Order {
        version: &version,
        from: &options.from,
        out: &out,
        may_run: !options.check || options.allow_command,
        may_pin: !options.check,
    };
    let (mut report, bundle) = build.render(&order)?;
    if let Some(bundle) = &bundle {
        report.merge(validation(&build, bundle, options)?);
    }
    match bundle {
        Some(bundle) if options.check => {
            let mut drift = Findings::default();
            build::differences(&bundle, &DRIFT, &mut drift);
            if drift.list.is_empty() {
                report.actions.push(format!("{} is what the source gives.", out.display()));
            }
            // The drift is in the files on disk, so those are the ones to quote.
            report.sources.retain(|path, _| drift.list.iter().all(|finding| finding.location.path != *path));
            report.add(drift);
        }
        Some(bundle) if !build::has_errors(&report) => {
            build.save_lock(&mut report)?;
            publish::bundle::replace(&bundle)?;
            report.actions.push(format!("Wrote {}.", out.display()));
        }
        _ => report.actions.push("Nothing was written.".to_owned()),
    }
    Ok(report.finish())
}

/// What the validator says of the bundle. Judging is for `validate` and `release`, so its errors become warnings,
/// except for a bundle that is too large, and one that would join the package without a stored version.
fn validation(build: &Build, bundle: &Bundle, options: &GenerateOptions) -> Result<Report> {
    let (mut report, _) = build.check(bundle, &[])?;
    for finding in report.findings.iter_mut().filter(|finding| finding.severity == Severity::Error) {
        let stops = match finding.rule.id {
            "bundle-size-exceeded" => true,
            "upgrade-stored-version-removed" => options.out.is_none(),
            _ => false,
        };
        if !stops {
            finding.severity = Severity::Warning;
            finding.notes.push("`validate` and `release` report this as an error".to_owned());
        }
    }
    Ok(report)
}

fn version(options: &GenerateOptions, build: &Build) -> Result<Version> {
    if let Some(text) = &options.version {
        return build::parse_version(text);
    }
    let existing = match &options.out {
        Some(out) => folder::bundle(out, &Store::default()).version().cloned(),
        None => build.package.newest().and_then(|bundle| bundle.version().cloned()),
    };
    match existing {
        Some(version) if options.check => Ok(version),
        None if options.check => {
            Err(Error::new(format!("{} has no release to check", build.dir.display())).with_help("name a version"))
        }
        _ => Err(Error::new("no version was given").with_help("name the version to generate")),
    }
}
