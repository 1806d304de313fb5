//! `release`.

use std::path::PathBuf;

use super::build::{self, Build, Order};
use crate::error::Result;
use crate::finding::Findings;
use crate::finding::rule::{Severity, Suite};
use crate::olm::Bundle;
use crate::olm::graph::Graph;
use crate::report::Report;
use crate::rules::generation::input::VERSION_EXISTS;
use crate::{diff, publish};

/// What [`release`] adds to a package.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReleaseOptions {
    /// The package's folder, which holds `olmkit.yaml` and the earlier releases.
    pub dir: PathBuf,
    /// In the place of the `olmkit.yaml` in `dir`.
    pub config: Option<PathBuf>,
    /// The new version.
    pub version: String,
    /// Files, folders, URLs or `-`, in the place of the configured source.
    pub from: Vec<PathBuf>,
    /// In the place of the configured namespace.
    pub namespace: Option<String>,
    /// The configuration's targets to turn on.
    pub targets: Vec<String>,
    /// Suites to run beside the default one.
    pub suites: Vec<Suite>,
    /// The lowest severity that keeps the version out. The default is an error.
    pub fail_on: Option<Severity>,
}

/// Generates a version, checks it against the package's history, and adds it only if it passes.
///
/// A version that is there already is never replaced: the same content is a success, and other content an error.
pub fn release(options: &ReleaseOptions) -> Result<Report> {
    let version = build::parse_version(&options.version)?;
    let mut build =
        Build::open(&options.dir, options.config.as_deref(), options.namespace.as_deref(), &options.targets)?;
    let out = build.folder_of(&version);
    let (mut report, bundle) =
        build.render(&Order { version: &version, from: &options.from, out: &out, may_run: true, may_pin: true })?;
    let refused = format!("{version} was not released, and nothing was written.");
    let Some(bundle) = bundle else {
        report.actions.push(refused);
        return Ok(report.finish());
    };

    let (checked, package) = build.check(&bundle, &options.suites)?;
    report.merge(checked);
    let index = package.bundles.iter().position(|known| known.dir == bundle.dir);
    let previous = index.and_then(|index| Graph::new(&package).predecessor(index)).map(|index| &package.bundles[index]);
    report.changes = previous.map(|previous| vec![diff::compare(previous, &bundle, &build.config)]);

    let passes = !report.fails(options.fail_on.unwrap_or(Severity::Error));
    let action = if passes && add(&build, &bundle, &mut report)? {
        format!("Released {}.", out.display())
    } else if !publish::bundle::is_vacant(&out) && is_unchanged(&bundle, &mut report) {
        format!("{} is released already; nothing changed.", out.display())
    } else {
        refused
    };
    report.actions.push(action);
    Ok(report.finish())
}

/// Whether this run added it. Another may have been quicker.
fn add(build: &Build, bundle: &Bundle, report: &mut Report) -> Result<bool> {
    if !publish::bundle::is_vacant(&bundle.dir) {
        return Ok(false);
    }
    build.save_lock(report)?;
    match publish::bundle::add(bundle) {
        Ok(()) => Ok(true),
        Err(error) if publish::bundle::is_vacant(&bundle.dir) => Err(error),
        Err(_) => Ok(false),
    }
}

fn is_unchanged(bundle: &Bundle, report: &mut Report) -> bool {
    let mut differences = Findings::default();
    build::differences(bundle, &VERSION_EXISTS, &mut differences);
    let Some(first) = differences.list.first() else { return true };
    let more = Some(differences.list.len() - 1)
        .filter(|&more| more > 0)
        .map(|more| format!(", and {more} more"))
        .unwrap_or_default();
    let mut findings = Findings::default();
    findings
        .add(
            &VERSION_EXISTS,
            bundle,
            format!("{} is released already, with other content: {}{more}", bundle.label(), first.message),
        )
        .bundle(bundle);
    report.add(findings);
    false
}
