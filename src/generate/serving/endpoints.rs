//! What the bundle serves, as the other steps need to know it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::backend::Backend;
use super::olm_volume::OlmVolume;
use crate::generate::remedy::Remedy;
use crate::generate::run::Item;
use crate::generate::workloads;
use crate::k8s::pod;
use crate::olm::platform::Olm;
use crate::olm::serving::secret_name;

/// One thing that the API server calls: a webhook of a configuration, a CRD's conversion, or an APIService.
#[derive(Clone)]
pub struct Endpoint<'a> {
    pub item: Item<'a>,
    /// As `exclude` names it; `None` for an APIService.
    pub webhook: Option<&'a str>,
    pub backend: Backend<'a>,
}

#[derive(Default)]
pub struct Serving<'a> {
    /// The CSV's `webhookdefinitions`.
    pub webhooks: Vec<Value>,
    /// The CSV's `apiservicedefinitions.owned`.
    pub api_services: Vec<Value>,
    /// The CRDs, by item index, whose conversion webhook the configuration leaves out.
    pub dropped_conversions: BTreeSet<usize>,
    /// For a Deployment's index, the label by which webhooks spare it.
    pub sparing_labels: BTreeMap<usize, (&'a str, &'a str)>,
    /// The Deployments behind an APIService that is waiting for its entry under `apiServices`.
    pub(super) waiting: Vec<Item<'a>>,
    /// The entries of `certificates` that apply.
    pub(super) volumes: Vec<OlmVolume<'a>>,
    /// Upstream's Secrets that OLM's takes the place of in some pod.
    pub(super) replaced_secrets: BTreeSet<&'a str>,
    pub(super) endpoints: Vec<Endpoint<'a>>,
    /// For each serving Deployment's index, the volumes that OLM's take the place of.
    pub(super) replaced_volumes: BTreeMap<usize, Vec<&'a str>>,
}

impl<'a> Serving<'a> {
    pub fn serves(&self, deployment: Item<'_>) -> bool {
        self.replaced_volumes.contains_key(&deployment.index)
    }

    /// Whether a serving Deployment runs as this account.
    pub fn runs_as(&self, account: &str) -> bool {
        let serving = self.endpoints.iter().map(|endpoint| &endpoint.backend.deployment);
        serving.chain(&self.waiting).any(|deployment| deployment.as_deployment().account() == account)
    }

    /// The serving Deployment that OLM makes the Secret of this name for.
    pub fn issuer_of(&self, secret: &str) -> Option<Item<'a>> {
        let mut serving = self.endpoints.iter().map(|endpoint| endpoint.backend.deployment);
        serving.find(|deployment| secret_name(Olm::V0, deployment.name()) == secret)
    }

    pub fn volumes_of(&self, deployment: Item<'_>) -> impl Iterator<Item = &OlmVolume<'a>> {
        let index = deployment.index;
        self.volumes.iter().filter(move |volume| volume.deployment.index == index)
    }

    /// Whether OLM's certificate takes the place of this volume, at OLM's own path or by the configuration.
    pub fn replaces(&self, deployment: Item<'_>, volume: &str) -> bool {
        self.replaced_volumes(deployment).contains(&volume)
            || self.volumes_of(deployment).any(|it| it.entry.volume.as_deref() == Some(volume))
    }

    /// Whether `deployment` still refers to upstream's `secret`, where OLM's does not take its place.
    pub fn still_needs(&self, deployment: Item<'_>, secret: &str) -> bool {
        let mut references = pod::references(deployment.as_deployment().pod()).into_iter();
        references
            .any(|it| it.name.str() == secret && !it.volume.is_some_and(|(_, name)| self.replaces(deployment, name)))
    }

    /// Whether OLM's certificate takes the place of `secret` wherever one of `deployments` has it.
    pub fn supersedes(&self, secret: &str, deployments: &[Item<'_>]) -> bool {
        let has_use = |it: &Item<'_>| self.still_needs(*it, secret) || workloads::is_told_of(*it, secret);
        self.replaced_secrets.contains(secret) && !deployments.iter().any(has_use)
    }

    /// Whether a workload is told the name of a Secret that OLM's takes the place of.
    pub fn replaces_work_of(&self, workload: Item<'_>) -> bool {
        self.replaced_secrets.iter().any(|secret| workloads::is_told_of(workload, secret))
    }

    pub(super) fn endpoints_of(&self, deployment: Item<'_>) -> Vec<&Endpoint<'a>> {
        self.endpoints.iter().filter(|endpoint| endpoint.backend.deployment.index == deployment.index).collect()
    }

    pub fn replaced_volumes(&self, deployment: Item<'_>) -> &[&'a str] {
        self.replaced_volumes.get(&deployment.index).map_or(&[], Vec::as_slice)
    }
}

/// The entries that leave out `endpoints`: whole objects where every webhook of one goes, else single webhooks.
pub fn exclusions(endpoints: &[&Endpoint<'_>], reason: &str) -> Vec<Remedy> {
    let of_object = |same: &[&Endpoint<'_>]| {
        let item = same[0].item;
        if item.as_crd().is_none() && same.len() >= item.get("webhooks").len() {
            return vec![Remedy::exclude(item.object, reason).loses(&format!("{} is never called", item.object))];
        }
        same.iter()
            .filter_map(|endpoint| Some(Remedy::exclude_webhook(item.object, endpoint.webhook?, reason)))
            .collect()
    };
    endpoints.chunk_by(|a, b| a.item.index == b.item.index).flat_map(of_object).collect()
}
