//! Webhooks and APIServices: what the API server calls, and OLM must therefore put a certificate on.

mod api_services;
mod backend;
mod certificates;
mod webhooks;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Remedy;
use super::run::{Item, Run};
use crate::rules::generation::serving::SERVICE_TAKEN;
use backend::Backend;

pub use certificates::reads_elsewhere;

/// One thing that the API server calls: a webhook of a configuration, a CRD's conversion, or an APIService.
#[derive(Clone)]
struct Front<'a> {
    item: Item<'a>,
    /// As `exclude` names it; `None` for an APIService.
    webhook: Option<&'a str>,
    backend: Backend<'a>,
}

#[derive(Default)]
pub struct Serving<'a> {
    /// The CSV's `webhookdefinitions`.
    pub webhooks: Vec<Value>,
    /// The CSV's `apiservicedefinitions.owned`.
    pub api_services: Vec<Value>,
    /// The CRDs, by item index, whose conversion webhook the configuration leaves out.
    pub dropped_conversions: BTreeSet<usize>,
    fronts: Vec<Front<'a>>,
    /// For each serving Deployment's index, the volumes that OLM's take the place of.
    replaced_volumes: BTreeMap<usize, Vec<&'a str>>,
}

impl<'a> Serving<'a> {
    pub fn serves(&self, deployment: Item<'_>) -> bool {
        self.replaced_volumes.contains_key(&deployment.index)
    }

    /// Whether a serving Deployment runs as this account.
    pub fn runs_as(&self, account: &str) -> bool {
        self.fronts.iter().any(|front| front.backend.deployment.as_deployment().account() == account)
    }

    pub fn replaced_volumes(&self, deployment: Item<'_>) -> &[&'a str] {
        self.replaced_volumes.get(&deployment.index).map_or(&[], Vec::as_slice)
    }
}

pub fn plan<'a>(run: &mut Run<'a>, base: &Value, modes: &[&str]) -> Serving<'a> {
    let mut serving = Serving::default();
    webhooks::admission(run, &mut serving);
    webhooks::conversion(run, &mut serving, modes);
    api_services::define(run, &mut serving, base);
    for deployment in run.deployments() {
        let fronts: Vec<&Front<'a>> =
            serving.fronts.iter().filter(|front| front.backend.deployment.index == deployment.index).collect();
        if fronts.is_empty() {
            continue;
        }
        certificates::check_path(run, deployment, &fronts);
        serving.replaced_volumes.insert(deployment.index, certificates::at_olm_paths(deployment.as_deployment()));
        let taken = format!("{}-service", deployment.name());
        for service in run.kept("", "Service").into_iter().filter(|service| service.name() == taken) {
            let message = format!("OLM makes a Service of its own for {}, over {}", deployment.object, service.object);
            run.findings.add(&SERVICE_TAKEN, service.object, message);
        }
    }
    certificates::settle_cert_manager(run, &serving);
    serving
}

/// The entries that leave out `fronts`: whole objects where every webhook of one goes, else single webhooks.
fn exclusions(fronts: &[&Front<'_>], reason: &str) -> Vec<Remedy> {
    let of_object = |same: &[&Front<'_>]| {
        let item = same[0].item;
        if item.as_crd().is_none() && same.len() >= item.get("webhooks").len() {
            return vec![Remedy::exclude(item.object, reason)];
        }
        same.iter().filter_map(|front| Some(Remedy::exclude_webhook(item.object, front.webhook?, reason))).collect()
    };
    fronts.chunk_by(|a, b| a.item.index == b.item.index).flat_map(of_object).collect()
}
