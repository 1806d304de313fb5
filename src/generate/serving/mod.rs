//! Webhooks and APIServices: what the API server calls, and OLM must therefore put a certificate on.

mod api_services;
mod backend;
mod certificates;
mod endpoints;
mod webhooks;

use serde_json::Value;

use super::run::Run;
use crate::rules::generation::serving::SERVICE_TAKEN;
use endpoints::Endpoint;
pub use endpoints::Serving;

pub use certificates::reads_elsewhere;

pub fn plan<'a>(run: &mut Run<'a>, base: &Value, modes: &[&str]) -> Serving<'a> {
    let mut serving = Serving::default();
    webhooks::admission(run, &mut serving);
    webhooks::conversion(run, &mut serving, modes);
    api_services::define(run, &mut serving, base);
    for deployment in run.deployments() {
        let endpoints: Vec<&Endpoint<'a>> =
            serving.endpoints.iter().filter(|endpoint| endpoint.backend.deployment.index == deployment.index).collect();
        if endpoints.is_empty() {
            continue;
        }
        certificates::check_path(run, deployment, &endpoints);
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
