//! Webhooks and APIServices: what the API server calls, and OLM must therefore put a certificate on.

mod api_services;
mod backend;
mod cert_manager;
mod certificate_path;
mod certificates;
mod endpoints;
mod host_names;
mod olm_volume;
mod rotation;
mod scope;
mod signs;
mod webhooks;

use serde_json::Value;

use super::run::Run;
use crate::olm::platform::Olm;
use crate::olm::serving::service_name;
use crate::rules::generation::serving::SERVICE_TAKEN;
pub use certificates::authority_entry;
pub use endpoints::Serving;

pub use scope::lost_scope;
pub use signs::reads_elsewhere;

pub fn plan<'a>(run: &mut Run<'a>, base: &Value, modes: &[&str]) -> Serving<'a> {
    let mut serving = Serving::default();
    webhooks::admission(run, &mut serving);
    webhooks::conversion(run, &mut serving, modes);
    api_services::define(run, &mut serving, base);
    let mut servers = run.deployments();
    servers.retain(|deployment| !serving.endpoints_of(*deployment).is_empty());
    serving.replaced_volumes = servers.iter().map(|it| (it.index, signs::at_olm_paths(it.as_deployment()))).collect();
    certificates::resolve_entries(run, &mut serving);
    for deployment in servers {
        certificate_path::check(run, deployment, &serving);
        let taken = service_name(Olm::V0, deployment.name());
        for service in run.kept("", "Service").into_iter().filter(|service| service.name() == taken) {
            let message = format!("OLM makes a Service of its own for {}, over {}", deployment.object, service.object);
            run.findings.add(&SERVICE_TAKEN, service.object, message);
        }
    }
    cert_manager::settle(run, &serving);
    rotation::check(run, &serving);
    serving
}
