//! Manifests to a bundle: a pure function.
//!
//! Each step takes the input objects that it is responsible for and settles their fate in the [`Run`]. Steps
//! read input as nodes, which know their lines, and build output as JSON values. A stop does not end the run, so
//! that one report lists everything that stands in the way.

mod crds;
mod csv;
mod deployments;
mod edit;
mod examples;
mod files;
pub mod history;
mod homes;
mod images;
mod input;
mod labels;
mod namespace;
mod patches;
mod rbac;
mod references;
mod remedy;
mod run;
mod serving;
pub mod starter;
mod templates;
mod triage;

use std::collections::{BTreeMap, BTreeSet};

use semver::Version;

use crate::config::lock::Lock;
use crate::config::{Assets, Config};
use crate::error::Result;
use crate::finding::Findings;
use crate::finding::fate::Accounted;
use crate::olm::{File, Package};
use run::Run;

pub use remedy::Remedy;

/// Everything that a bundle is made from.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// With the targets and the command line's namespace folded in.
    pub config: &'a Config,
    pub package: &'a str,
    pub version: &'a Version,
    pub manifests: &'a [File],
    pub assets: &'a Assets,
    pub history: &'a Package,
    pub lock: &'a Lock,
    /// For the `createdAt` annotation, unless the configuration sets it.
    pub created_at: Option<&'a str>,
}

#[derive(Default)]
pub struct Output {
    /// The bundle, by relative path. Empty after a stop.
    pub files: BTreeMap<String, Vec<u8>>,
    pub objects: Vec<Accounted>,
    pub findings: Findings,
    /// The configuration entries that would accept the stops.
    pub remedies: Vec<Remedy>,
    /// Images that are to be pinned and that the lock lacks. The files are not final until this is empty.
    pub unpinned: BTreeSet<String>,
}

/// The error is a fault in a template or another of the package's own files.
pub fn generate(request: &Request<'_>) -> Result<Output> {
    let mut findings = Findings::default();
    let mut input = input::read(request.manifests, request.config, &mut findings);
    if findings.has_errors() {
        return Ok(Output { findings, ..Output::default() });
    }
    patches::apply(&mut input, request, &mut findings)?;
    input::check_and_sort(&mut input, &mut findings);

    let mut run = Run::new(request, &input, findings);
    triage::leave_out(&mut run);
    let base = csv::base(&mut run)?;
    let modes = csv::install_modes(&run, &base);
    let serving = serving::plan(&mut run, &base, &modes);
    let access = rbac::plan(&mut run, &serving, &modes);
    let mut deployments = deployments::build(&mut run, &serving, &access, &modes);
    let owned = crds::ship(&mut run, &base, &serving);
    let examples = examples::gather(&mut run, &base);
    let scorecard = files::scorecard(&mut run)?;
    let mut namespace = namespace::template(&mut run, &base);
    triage::place_the_rest(&mut run);
    references::check(&mut run, &serving);
    namespace::report_fixed(&mut run);
    let labels = labels::inject(&mut run, &mut deployments, namespace.as_mut());

    let mut csv = csv::assemble(
        &mut run,
        &base,
        csv::Parts { modes, serving, access, deployments, owned, examples, namespace, labels },
    )?;
    let unpinned = images::relate(&mut run, &mut csv);
    run.report_unused_entries();
    let files = if run.findings.has_errors() { BTreeMap::new() } else { files::render(&run, &csv, scorecard)? };
    Ok(Output { files, unpinned, ..run.finish() })
}
