//! Making a bundle again of what the cluster holds, and putting it through `validate` and `preflight`.

use std::path::Path;
use std::rc::Rc;

use serde_json::json;

use crate::cluster::plans::{self, Manifests};
use crate::cluster::{self, Client, Site};
use crate::config::Config;
use crate::error::Result;
use crate::finding::{Finding, Findings};
use crate::k8s::Object;
use crate::olm::bundle::key;
use crate::olm::platform::{Olm, Platform};
use crate::olm::{Bundle, Csv, Store};
use crate::ops::preflight::{against_cluster, offline, own_faults};
use crate::rules::Options;
use crate::rules::doctor::State;
use crate::rules::doctor::cause::{self, Examination};
use crate::rules::doctor::state::condition;
use crate::rules::doctor::stuck::{self, Stuck};
use crate::rules::preflight::existing::Listing;
use crate::rules::preflight::records::Records;
use crate::text::count;

/// The properties that OLM's resolver had for a release, its requirements among them.
const PROPERTIES: &str = "operatorframework.io/properties";

pub struct Examiner<'a> {
    client: &'a Client,
    state: &'a State,
    records: Rc<Records>,
}

impl<'a> Examiner<'a> {
    pub fn new(client: &'a Client, state: &'a State) -> Self {
        Self { client, state, records: cluster::state::records(state) }
    }

    /// One for each of `stuck`. At most `budget` of them cost requests, and first those whose cause is still unknown.
    /// What could not be read goes to `unread`.
    pub fn examine_all(&self, stuck: &[Stuck<'_>], budget: usize, unread: &mut Findings) -> Result<Vec<Examination>> {
        let is_enough = stuck.len() <= budget;
        let mut all = stuck.iter().map(|it| self.examine(it, is_enough, unread)).collect::<Result<Vec<_>>>()?;
        if !is_enough {
            let mut order: Vec<_> = stuck.iter().zip(&mut all).collect();
            order.sort_by_cached_key(|(it, seen)| (seen.has_obstacle(it), cause::is_explained(it), it.is_recent));
            for (it, seen) in order.into_iter().take(budget) {
                *seen = self.examine(it, true, unread)?;
            }
            unread.not_checked(
                format!("further obstacles on the cluster to {}", count(stuck.len() - budget, "stuck release")),
                "one run looks closely at a few; `--namespace` or `--repair --dry-run` looks at the others",
            );
        }
        Ok(all)
    }

    fn examine(&self, stuck: &Stuck<'_>, may_ask: bool, unread: &mut Findings) -> Result<Examination> {
        let mut seen = Examination { saw_cluster: may_ask, ..Examination::default() };
        // A plan installs a release together with those that it requires, and any of them can stop it.
        let others = stuck.plan.filter(|_| stuck.is_in_plan).into_iter().flat_map(stuck::releases);
        for release in [stuck.release].into_iter().chain(others.filter(|name| *name != stuck.release)) {
            let (files, is_whole) = match stuck.plan.map(|plan| plans::manifests(plan, release)) {
                Some(Manifests::Inline { files, is_whole }) => (files, is_whole),
                Some(Manifests::Unpacked(_)) if !may_ask => continue,
                Some(Manifests::Unpacked(address)) => {
                    let files = plans::unpacked(self.client, &address);
                    let files = files.map_err(|why| unread.not_checked(format!("the manifests of `{release}`"), why));
                    (files.unwrap_or_default(), true)
                }
                None => (Vec::new(), false),
            };
            let bundle = bundle(release, self.package(stuck, release), files, None);
            let crds = bundle.documents(Olm::V0).into_iter().filter(|it| Object::of(it.root()).as_crd().is_some());
            seen.crds.extend(crds);
            if is_whole && bundle.csv().is_some() {
                self.check(&bundle, stuck, may_ask, &mut seen, unread)?;
            } else {
                seen.lacks_manifests = true;
            }
        }
        seen.saw_cluster &= !seen.lacks_manifests;
        if let Some(csv) =
            stuck.csv.filter(|_| seen.lacks_manifests && !stuck.is_in_plan && !cause::is_explained(stuck))
        {
            seen.findings = of_csv(csv, self.state, Olm::V0)?;
        }
        Ok(seen)
    }

    fn package<'s>(&'s self, stuck: &Stuck<'_>, release: &'s str) -> &'s str {
        let mut subscriptions = self.state.subscriptions.iter().filter(|it| it.namespace() == stuck.namespace);
        let subscription = subscriptions.find(|it| it.at("status.currentCSV").str() == release);
        subscription.map_or_else(|| stem(release), |it| it.at("spec.name").str())
    }

    fn check(
        &self,
        bundle: &Bundle,
        stuck: &Stuck<'_>,
        may_ask: bool,
        seen: &mut Examination,
        unread: &mut Findings,
    ) -> Result<()> {
        let config = Config::default();
        if !may_ask {
            let options = Options { namespace: Some(stuck.namespace.to_owned()), ..Options::default() };
            seen.findings.extend(in_manifests(bundle, own_faults(bundle, &config, options)?.findings));
            return Ok(());
        }
        let facts = Site::within(self.client, bundle, stuck.namespace, &self.records).facts(self.client, bundle);
        let own = offline(bundle, &config, &facts)?;
        let live = against_cluster(bundle, &facts, &own);
        seen.saw_cluster &= live.not_checked.is_empty();
        seen.missed_objects |= facts.scans.iter().any(|scan| matches!(scan.listing, Listing::Unknown(_)));
        seen.findings.extend(in_manifests(bundle, own.findings).chain(live.list));
        unread.not_checked.extend(live.not_checked);
        let deployments = facts.objects.values().flatten().flatten().map(|document| Object::of(document.root()));
        let refusals =
            deployments.filter(|_| !stuck.is_in_plan).filter_map(|it| condition(it, "ReplicaFailure", "True"));
        seen.refusals.extend(refusals.map(|it| it.get("message").str().to_owned()));
        Ok(())
    }
}

/// What keeps an installed release from OLM v1, as far as its CSV tells.
pub fn on_v1(csv: Csv<'_>, state: &State) -> Result<Vec<Finding>> {
    of_csv(csv, state, Olm::V1)
}

/// The cluster's CRDs stand in for the bundle's, and are not judged.
fn of_csv(csv: Csv<'_>, state: &State, olm: Olm) -> Result<Vec<Finding>> {
    let owned: std::collections::BTreeSet<_> = csv.owned_crds().items().map(|it| it.get("name").str()).collect();
    let stand_in = |name| json!({"kind": "CustomResourceDefinition", "metadata": {"name": name}});
    let crds = owned.into_iter().map(|name| state.crd(name).map_or_else(|| stand_in(name), |crd| crd.to_json()));
    let metadata = json!({"name": csv.name(), "annotations": csv.annotations().to_json()});
    let spec = csv.spec().to_json();
    let written = json!({"apiVersion": csv.api_version(), "kind": csv.kind(), "metadata": metadata, "spec": spec});
    let files = [written].into_iter().chain(crds).map(|object| object.to_string().into_bytes());
    let bundle = bundle(csv.name(), stem(csv.name()), files.collect(), csv.annotations().get(PROPERTIES).as_str());
    let options = Options { platforms: Platform::any(olm).into(), ..Options::default() };
    let mut findings = own_faults(&bundle, &Config::default(), options)?.findings;
    let is_judged = |path: &Path| path.ends_with(file_name(0)) || path.ends_with("metadata/properties.yaml");
    findings.retain(|finding| is_judged(finding.location.path()));
    // The CSV and the properties both list what it requires.
    findings.dedup_by(|a, b| a.message == b.message);
    Ok(findings)
}

fn stem(release: &str) -> &str {
    release.split('.').next().unwrap_or_default()
}

fn file_name(index: usize) -> String {
    format!("manifests/{index:04}.yaml")
}

fn bundle(release: &str, package: &str, manifests: Vec<Vec<u8>>, properties: Option<&str>) -> Bundle {
    let annotations =
        json!({"annotations": {key::MEDIA_TYPE: "registry+v1", key::PACKAGE: package, key::CHANNELS: "any"}});
    let metadata = [("annotations", Some(annotations.to_string())), ("properties", properties.map(str::to_owned))];
    let metadata =
        metadata.into_iter().filter_map(|(name, text)| Some((format!("metadata/{name}.yaml"), text?.into())));
    let files = manifests.into_iter().enumerate().map(|(index, bytes)| (file_name(index), bytes));
    Store::default().bundle(Path::new(release), files.chain(metadata))
}

/// The rest of the bundle is made up here, and OLM has already unpacked it whatever its size.
fn in_manifests(bundle: &Bundle, findings: Vec<Finding>) -> impl Iterator<Item = Finding> {
    let folder = bundle.dir.join("manifests");
    findings.into_iter().filter(move |finding| finding.location.path().parent() == Some(&folder))
}
