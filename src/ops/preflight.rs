//! `preflight`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::validate::checked_namespace;
use crate::cluster::{self, Client, Site};
use crate::config::Config;
use crate::error::Result;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::finding::scope::Stage;
use crate::load::{Store, assets, bundles};
use crate::olm::graph::Mode;
use crate::olm::platform::{Olm, Platform};
use crate::olm::{Bundle, Package};
use crate::report::Report;
use crate::rules::preflight::facts::{self, ClusterFacts, known};
use crate::rules::upgrade::{crd, csv, objects, schema, stored};
use crate::rules::{self, Options};
use crate::text::one_line;

pub use crate::cluster::ClusterChoice;

/// The version of the release that stands for the cluster. It comes before every other.
const INSTALLED: &str = "0.0.0-0";

/// What [`preflight`] found.
#[derive(Debug)]
pub struct PreflightResult {
    /// The bundle's own faults, and those that the cluster shows.
    pub report: Report,
    /// False if something that matters is among what was not checked.
    pub is_complete: bool,
}

/// What to check against which cluster.
#[derive(Clone, Debug)]
pub struct PreflightOptions {
    /// A bundle, a bundle image, or a package for its newest release.
    pub path: PathBuf,
    /// The cluster.
    pub target: ClusterChoice,
    /// As `--platform` spells it. The cluster is what it is, so this only chooses the OLM.
    pub platform: String,
    /// In the place of the package's `olmkit.yaml`.
    pub config: Option<PathBuf>,
}

/// Checks one bundle against a cluster, whose state takes the place of the bundle's history. It only reads.
pub fn preflight(options: &PreflightOptions) -> Result<PreflightResult> {
    let (target, olm) = (&options.target, options.platform.parse::<Platform>()?.olm);
    target.namespace.as_deref().map(checked_namespace).transpose()?;
    let (bundle, config) = open(&options.path, options.config.as_deref())?;
    let client = Client::connect(target)?;
    let mut facts = Site::find(&client, &bundle, &config, target, olm, true).facts(&client, &bundle);
    facts.failed_plans = cluster::failed_plans(&client, &bundle, &facts);

    let mut report = offline(&bundle, &config, &facts)?;
    // An `allow` entry is a maintainer's guess about clusters, so it has no say over what this one shows.
    let mut live = against_cluster(&bundle, &facts, &report);
    if olm == Olm::V1 {
        live.append(changes_on_v1(&bundle, &facts)?);
    }
    let is_complete = live.not_checked.is_empty();
    live.list.iter_mut().for_each(|finding| finding.bundle = Some(bundle.dir.clone()));
    for (api_version, why) in facts.apis.unavailable() {
        live.not_checked(format!("the API `{api_version}`"), why);
    }
    // They say how the bundle does on clusters in general, which this one may contradict.
    report.verdicts.clear();
    report.add(live);
    report.keep_sources(&bundle);
    report.actions.push(summary(&bundle, &facts, &client.server()));
    Ok(PreflightResult { report: report.finish(), is_complete })
}

/// A package stands for its newest release.
pub(super) fn open(path: &Path, config: Option<&Path>) -> Result<(Bundle, Config)> {
    let (bundle, found) = bundles::newest(path, &Store::default())?;
    let config = match found {
        Some(found) => assets::config_of(&found, config)?,
        None if config.is_some() => assets::config(path, config)?.unwrap_or_default(),
        None => Config::default(),
    };
    Ok((bundle, config))
}

/// What `validate` finds in a bundle without its history.
pub(super) fn own_faults(bundle: &Bundle, config: &Config, options: Options) -> Result<Report> {
    let alone = Package::new(bundle.dir.clone(), vec![bundle.clone()], Vec::new());
    super::validate::check(&alone, &[true], config, &Options { without_history: true, ..options }, &|| {})
}

/// The bundle's own faults, less those that the cluster decides.
pub(super) fn offline(bundle: &Bundle, config: &Config, facts: &ClusterFacts) -> Result<Report> {
    let options = Options {
        namespace: Some(facts.namespace.clone()),
        platforms: Platform::any(facts.olm()).into(),
        kubernetes: facts.version.clone().ok(),
        ..Options::default()
    };
    let mut report = own_faults(bundle, config, options)?;
    report.findings.retain(|finding| !rules::preflight::supersedes(finding.rule));
    report.allowed.retain(|(finding, _)| !rules::preflight::supersedes(finding.rule));
    Ok(report)
}

/// OLM v1 compares each CRD with the cluster's, and deletes those of its own that the bundle lacks. So the cluster's
/// CRDs and Deployments are made a release before the bundle, and judged by the rules on upgrades.
fn changes_on_v1(bundle: &Bundle, facts: &ClusterFacts) -> Result<Findings> {
    let mut findings = Findings::default();
    known(&facts.extension_crds, "the CRDs that the upgrade would delete", &mut findings);
    let shipped = facts.rendered.objects.iter().filter(|created| created.object().as_crd().is_some());
    let mut crds: Vec<_> = shipped.filter_map(|created| facts.counterpart(created, &mut findings)).collect();
    crds.extend(facts::objects(&facts.extension_crds).filter(|old| bundle.crds().all(|new| new.name() != old.name())));
    let deployments = facts.rendered.of_kind("Deployment").filter_map(|it| facts.counterpart(it, &mut findings));
    let deployments: Vec<_> =
        deployments.map(|it| json!({"name": it.name(), "spec": it.get("spec").to_json()})).collect();
    let csv = json!({
        "kind": "ClusterServiceVersion", "metadata": {"name": "installed"},
        "spec": {"version": INSTALLED, "installModes": [{"type": "AllNamespaces", "supported": true}],
            "install": {"spec": {"deployments": deployments}}},
    });
    let manifests = crds.iter().map(|crd| (crd.name(), crd.to_json())).chain([("csv", csv)]);
    let files = manifests.map(|(name, object)| (format!("manifests/{name}.json"), object.to_string().into_bytes()));
    let metadata =
        bundle.files_in("metadata").filter(|file| file.root().is_some_and(|it| it.get("annotations").is_map()));
    let metadata = metadata.filter_map(|file| Some((file.relative.clone(), file.bytes()?.to_vec())));
    let installed = Store::default().bundle(Path::new("the cluster"), files.chain(metadata));
    let mut package = Package::new(bundle.dir.clone(), vec![installed, bundle.clone()], Vec::new());
    package.default_mode = Some(Mode::Semver);
    let asked: Vec<_> = package.bundles.iter().map(|it| it.dir == bundle.dir).collect();
    let options = Options { platforms: Platform::any(Olm::V1).into(), ..Options::default() };
    let report = super::validate::check(&package, &asked, &Config::default(), &options, &|| {})?;

    let extension = facts.records.extension(bundle.package(), &facts.namespace);
    let is_unchecked = extension.is_some_and(rules::preflight::has_no_crd_safety);
    for mut finding in report.findings {
        let rule = finding.rule;
        let is_judged_live = objects::GROUP.rules.contains(&rule)
            || [&stored::STORED_VERSION_REMOVED, &crd::CRD_RENAMED].contains(&rule);
        // The earlier CSV is made up here.
        let is_moot =
            is_judged_live || csv::GROUP.rules.contains(&rule) || (is_unchecked && schema::GROUP.rules.contains(&rule));
        if finding.severity == Severity::Error && rule.scope.stage == Some(Stage::Upgrade) && !is_moot {
            finding.related.clear();
            for text in finding.notes.iter_mut().chain([&mut finding.message]) {
                *text = text.replace(INSTALLED, "what the cluster has");
            }
            findings.list.push(finding);
        }
    }
    Ok(findings)
}

/// What the cluster shows beyond `offline`. A removed API, for one, is an error both offline and in discovery.
pub(super) fn against_cluster(bundle: &Bundle, facts: &ClusterFacts, offline: &Report) -> Findings {
    let mut live = rules::preflight::check(bundle, facts);
    let errors = || offline.findings.iter().filter(|finding| finding.severity == Severity::Error);
    live.list.retain(|finding| {
        *finding.rule != rules::preflight::requirements::KIND_NOT_SERVED
            || errors().all(|error| error.location != finding.location)
    });
    live
}

fn summary(bundle: &Bundle, facts: &ClusterFacts, server: &str) -> String {
    let version = facts.version.as_ref().map(|version| format!(" (Kubernetes {version})")).unwrap_or_default();
    let extension = facts.records.extension(bundle.package(), &facts.namespace);
    let of_v1 = extension.and_then(|it| it.at("status.install.bundle.name").as_str());
    let role = match facts.records.installed(bundle, &facts.namespace).map(|it| it.name.as_str()).or(of_v1) {
        Some(installed) if installed == bundle.name() => ", where it is installed already".to_owned(),
        Some(installed) => format!(", replacing `{installed}`"),
        None if facts.records.is_installed() => String::new(),
        None => format!("; the cluster has no {}", facts.olm()),
    };
    one_line(&format!(
        "Checked {} against {server}{version} for the namespace `{}`{role}.",
        bundle.label(),
        facts.namespace
    ))
}
