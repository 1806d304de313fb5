//! `preflight`.

use std::path::Path;

use super::validate::checked_namespace;
use crate::cluster::{self, Client};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::load::{Store, assets, discover, folder, image};
use crate::olm::{Bundle, Package};
use crate::report::Report;
use crate::rules::preflight::facts::Facts;
use crate::rules::{self, Options};
use crate::text::one_line;

pub use crate::cluster::Target;

/// What [`preflight`] found.
#[derive(Debug)]
pub struct Verdict {
    /// The bundle's own faults, and those that the cluster shows.
    pub report: Report,
    /// False if something that matters is among what was not checked.
    pub is_complete: bool,
}

/// Checks one bundle against a cluster, whose state takes the place of the bundle's history. It only reads.
pub fn preflight(path: &Path, target: &Target) -> Result<Verdict> {
    target.namespace.as_deref().map(checked_namespace).transpose()?;
    let (bundle, config) = open(path)?;
    let client = Client::connect(target)?;
    let facts = cluster::facts(&client, &bundle, &config, target);

    let mut report = offline(&bundle, &config, &facts)?;
    // An `allow` entry is a maintainer's guess about clusters, so it has no say over what this one shows.
    let mut live = rules::preflight::check(&bundle, &facts);
    let is_complete = live.not_checked.is_empty();
    drop_repeats(&mut live, &report);
    live.list.iter_mut().for_each(|finding| finding.bundle = Some(bundle.dir.clone()));
    for (api_version, why) in facts.apis.unavailable() {
        live.not_checked(format!("the API `{api_version}`"), why);
    }
    report.add(live);
    report.keep_sources(&bundle);
    report.actions.push(summary(&bundle, &facts, &client.server()));
    Ok(Verdict { report: report.finish(), is_complete })
}

/// A package stands for its newest release.
pub(super) fn open(path: &Path) -> Result<(Bundle, Config)> {
    let store = Store::default();
    if let Some(reference) = path.to_str().filter(|text| image::looks_like_reference(text)) {
        return Ok((image::bundle(reference, &store)?, Config::default()));
    }
    let packages = discover::packages(&[path.to_owned()])?;
    let [found] = packages.as_slice() else {
        return Err(Error::new(format!("{} holds {} packages", path.display(), packages.len()))
            .with_help("name one bundle, or one package for its newest release"));
    };
    let bundles = found.asked.iter().map(|dir| folder::bundle(dir, &store));
    let newest = bundles.max_by(|a, b| a.version().cmp(&b.version()));
    let newest = newest.ok_or_else(|| Error::new(format!("{} holds no bundle", path.display())))?;
    Ok((newest, assets::config_of(found, None)?))
}

/// What `validate` finds in a bundle without its history.
pub(super) fn own_faults(bundle: &Bundle, config: &Config, options: Options) -> Result<Report> {
    let alone = Package::new(bundle.dir.clone(), vec![bundle.clone()], Vec::new());
    super::validate::check(&alone, &[true], config, &Options { without_history: true, ..options }, &|| {})
}

/// The bundle's own faults, less those that the cluster decides.
fn offline(bundle: &Bundle, config: &Config, facts: &Facts) -> Result<Report> {
    let options = Options {
        namespace: Some(facts.namespace.clone()),
        kubernetes: facts.version.clone().ok(),
        ..Options::default()
    };
    let mut report = own_faults(bundle, config, options)?;
    report.findings.retain(|finding| !rules::preflight::supersedes(finding.rule));
    report.allowed.retain(|(finding, _)| !rules::preflight::supersedes(finding.rule));
    Ok(report)
}

/// A removed API, for one, is an error both offline and in discovery.
fn drop_repeats(live: &mut Findings, offline: &Report) {
    let errors = || offline.findings.iter().filter(|finding| finding.severity == Severity::Error);
    live.list.retain(|finding| {
        finding.rule.id != rules::preflight::requirements::KIND_NOT_SERVED.id
            || errors().all(|error| error.location != finding.location)
    });
}

fn summary(bundle: &Bundle, facts: &Facts, server: &str) -> String {
    let version = facts.version.as_ref().map(|version| format!(" (Kubernetes {version})")).unwrap_or_default();
    let role = match facts.olm.installed(bundle, &facts.namespace) {
        Some(installed) if installed.name == bundle.name() => ", where it is installed already".to_owned(),
        Some(installed) => format!(", replacing `{}`", installed.name),
        None if facts.olm.is_installed() => String::new(),
        None => "; the cluster has no OLM v0".to_owned(),
    };
    one_line(&format!(
        "Checked {} against {server}{version} for the namespace `{}`{role}.",
        bundle.label(),
        facts.namespace
    ))
}
