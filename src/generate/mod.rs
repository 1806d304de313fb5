//! Manifests to a bundle: a pure function.
//!
//! Once the configuration has edited the input, it is read-only. Each step takes the objects that it is responsible
//! for and records their fate in the [`Ledger`]. Steps read input as nodes, which know their lines, and build output
//! as JSON values. A stop does not end the run, so that one report lists everything that stands in the way.

mod crds;
mod csv;
mod deployments;
mod edit;
mod examples;
mod files;
mod foreign;
pub mod history;
mod hooks;
mod images;
mod input;
mod labels;
mod ledger;
pub mod markers;
pub mod marks;
mod named;
mod namespace;
mod namespace_template;
mod own_namespaces;
mod patches;
mod pods;
mod rbac;
pub mod recipes;
mod references;
mod remedy;
mod request;
mod role_rules;
mod run;
mod serving;
pub mod starter;
mod templates;
mod triage;
mod workloads;

use std::collections::{BTreeMap, BTreeSet};

use crate::config::adapt::Adaptation;
use crate::error::Result;
use crate::finding::Findings;
use crate::finding::fate::Accounted;
use ledger::Ledger;
use own_namespaces::OwnNamespaces;
use remedy::Cost;
use run::Run;

pub use remedy::Remedy;
pub use request::Request;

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

impl Output {
    /// The entries that `init` writes before it tries again. The cheapest come first, as they may make others needless.
    pub fn next_remedies(&self, accept_losses: bool) -> Vec<&Remedy> {
        let cheapest = self.remedies.iter().map(|remedy| remedy.cost).min();
        let cheapest = cheapest.filter(|cost| accept_losses || *cost == Cost::Recipe);
        self.remedies.iter().filter(|remedy| Some(remedy.cost) == cheapest).collect()
    }
}

/// The error is a fault in a template or another of the package's own files.
pub fn generate(request: &Request<'_>) -> Result<Output> {
    let mut findings = Findings::default();
    let mut input = input::read(request.manifests, request.config, &mut findings);
    if findings.has_errors() {
        return Ok(Output { findings, ..Output::default() });
    }
    patches::apply(&mut input, request, &mut findings)?;
    named::apply(&mut input, request, &mut findings);
    images::set(&mut input, request, &mut findings);
    input::check_and_sort(&mut input, &mut findings);

    let items = input::items(&input);
    let own_namespaces = OwnNamespaces::infer(&items.iter().map(|item| item.object).collect::<Vec<_>>())
        .with_scaffolds(request.config.settings.adapts(Adaptation::PlaceholderNamespaces));
    let mut run = Run::new(request, &items, &own_namespaces, Ledger::new(&input), findings);
    triage::leave_out(&mut run);
    let hooks = hooks::set_aside(&mut run);
    let foreign = foreign::place(&mut run);
    triage::share_one_namespace(&mut run, &foreign);
    let base = csv::base(&mut run)?;
    let modes = csv::install_modes(&run, &base);
    let serving = serving::plan(&mut run, &base, &modes);
    hooks::report(&mut run, &hooks, &serving);
    let access = rbac::plan(&mut run, &serving, &foreign, &modes);
    let mut deployments = deployments::build(&mut run, &serving, &access, &modes);
    let owned = crds::ship(&mut run, &base, &serving);
    let examples = examples::gather(&mut run, &base);
    let scorecard = files::scorecard(&mut run)?;
    let mut namespace = namespace_template::build(&mut run, &base);
    triage::place_the_rest(&mut run, &serving);
    if run.settings.helm_hooks.is_some() {
        run.files.values_mut().for_each(hooks::remove_annotations);
    }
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
    marks::announce(request.config, &mut run.findings);
    let files = if run.findings.has_errors() { BTreeMap::new() } else { files::render(&run, &csv, scorecard)? };
    Ok(Output { files, unpinned, objects: run.accounts(), findings: run.findings, remedies: run.remedies })
}
