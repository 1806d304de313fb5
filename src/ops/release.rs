//! `release`.

use std::path::PathBuf;

use super::build::{Build, Job, Order, drift};
use super::diff::known;
use crate::config::lock::{Flags, Overrides};
use crate::error::Result;
use crate::finding::Findings;
use crate::finding::rule::{Severity, Suite};
use crate::generate::marks;
use crate::load::{Store, folder};
use crate::olm::Bundle;
use crate::olm::graph::Graph;
use crate::olm::platform::Platforms;
use crate::report::Report;
use crate::rules::Options;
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
    /// What this run changes in the configuration.
    pub overrides: Overrides,
    /// A project's single bundle folder. The default is the configuration's `out`, else a folder for the version.
    pub out: Option<PathBuf>,
    /// Earlier releases elsewhere: bundles, packages, images or a hub's checkout.
    pub previous: Vec<PathBuf>,
    /// Where it must work, as `--platform` spells them. The default is the configuration's, else `olm-v0`.
    pub platforms: Vec<String>,
    /// Suites to run beside the default one.
    pub suites: Vec<Suite>,
    /// The lowest severity that keeps the version out. The default is an error.
    pub fail_on: Option<Severity>,
}

/// Generates a version, checks it against the package's history, and adds it only if it passes.
///
/// A version that is there already is never replaced: the same content is a success, and other content an error.
/// Where a configuration has several variants, either all of them pass or none is written.
pub fn release(options: &ReleaseOptions) -> Result<Report> {
    let ReleaseOptions { dir, config, version, from, namespace, targets, overrides, out, previous, .. } =
        options.clone();
    let flags = Flags { targets, namespace, overrides };
    let order = Order { dir, config, version: Some(version), from, out, previous, flags, job: Job::Release };
    let platforms = Platforms::parse_all(&options.platforms)?;
    let gate = Options { suites: options.suites.clone(), platforms, ..Options::default() };

    let (mut report, mut judged) = (Report::default(), Vec::new());
    for mut build in Build::open(&order)? {
        let (mut own, bundle) = build.render()?;
        if let Some(bundle) = &bundle {
            judge(&build, bundle, &gate, &mut own)?;
        }
        let mut marked = Findings::default();
        marks::refuse(&build.config, &mut marked);
        own.findings.retain(|finding| !marks::is_announcement(finding));
        own.add(marked);
        let is_there = bundle.as_ref().is_some_and(|bundle| is_released(&build, bundle, &mut own));
        report.merge(own);
        judged.push((build, bundle, is_there));
    }
    let passes = !report.fails(options.fail_on.unwrap_or(Severity::Error));
    for (build, bundle, is_there) in &judged {
        let out = build.out.display();
        let action = match bundle {
            Some(bundle) if passes && !is_there && write(build, bundle, &mut report)? => format!("Released {out}."),
            Some(bundle) if *is_there || (passes && is_released(build, bundle, &mut report)) => {
                if passes {
                    build.finish_writing(bundle, &mut report)?;
                }
                format!("{out} is released already; nothing changed.")
            }
            _ => format!("{} was not released, and nothing was written.", build.version),
        };
        if report.actions.last() != Some(&action) {
            report.actions.push(action);
        }
    }
    Ok(report.finish())
}

/// Checks the bundle and the upgrades to it, and says what it changes.
fn judge(build: &Build, bundle: &Bundle, gate: &Options, report: &mut Report) -> Result<()> {
    let (checked, package) = build.check(bundle, gate)?;
    report.merge(checked);
    let Some(index) = package.bundles.iter().position(|known| known.dir == bundle.dir) else { return Ok(()) };
    let previous = Graph::new(&package).predecessor(index).map(|index| &package.bundles[index]);
    report.changes = previous.map(|previous| vec![diff::compare(previous, bundle, &build.config)]);
    known::fold(report, &package, index, &bundle.dir, &build.config, gate)
}

/// Whether this run wrote it. Another may have been quicker.
fn write(build: &Build, bundle: &Bundle, report: &mut Report) -> Result<bool> {
    if build.single.is_none() {
        return build.add(bundle, report);
    }
    build.replace(bundle, report)?;
    let replaces = bundle.csv().and_then(|csv| csv.spec().get("replaces").as_str());
    if let Some(name) = replaces.filter(|_| build.flags.overrides.replaces.is_none()) {
        report.actions.push(format!("It replaces {name}. If that was never published, pass `--replaces`."));
    }
    Ok(true)
}

/// Whether the bundle's folder has this version already, as it is. Reports any release that stands in its way.
fn is_released(build: &Build, bundle: &Bundle, report: &mut Report) -> bool {
    let (version, mut findings) = (&build.version, Findings::default());
    let there = (!publish::bundle::is_vacant(&bundle.dir)).then(|| folder::bundle(&bundle.dir, &Store::default()));
    let there = there.filter(|there| build.single.is_none() || there.version() >= Some(version));
    let other_content = match &there {
        Some(later) if build.single.is_some() && later.version() > Some(version) => {
            let message = format!("{} holds {}, which is later than {version}", bundle.dir.display(), later.label());
            let help = "release a later version; if that one was never published, `olmkit generate` replaces it";
            findings.add(&VERSION_EXISTS, bundle, message).help(help).bundle(bundle);
            None
        }
        Some(there) => {
            let mut differences = Findings::default();
            drift::differences(there, bundle, &VERSION_EXISTS, &mut differences);
            summary(differences.list.into_iter().map(|finding| finding.message))
        }
        None => (build.package.bundles.iter().find(|it| build.single.is_some() && it.version() == Some(version)))
            .and_then(|it| summary(diff::compare(it, bundle, &build.config).changes.into_iter().map(|it| it.message))),
    };
    if let Some(how) = other_content {
        let message = format!("{version} is released already, with other content: {how}");
        findings.add(&VERSION_EXISTS, bundle, message).bundle(bundle);
    }
    let is_same = there.is_some() && findings.list.is_empty();
    report.add(findings);
    is_same
}

/// The first difference, and how many more there are.
fn summary(mut differences: impl Iterator<Item = String>) -> Option<String> {
    let first = differences.next()?;
    Some(match differences.count() {
        0 => first,
        more => format!("{first}, and {more} more"),
    })
}
