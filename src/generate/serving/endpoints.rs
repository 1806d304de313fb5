//! What the bundle serves, as the other steps need to know it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::backend::Backend;
use crate::generate::remedy::Remedy;
use crate::generate::run::Item;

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
        self.endpoints.iter().any(|endpoint| endpoint.backend.deployment.as_deployment().account() == account)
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
            return vec![Remedy::exclude(item.object, reason)];
        }
        same.iter()
            .filter_map(|endpoint| Some(Remedy::exclude_webhook(item.object, endpoint.webhook?, reason)))
            .collect()
    };
    endpoints.chunk_by(|a, b| a.item.index == b.item.index).flat_map(of_object).collect()
}
