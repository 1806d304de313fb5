//! Programs that are told their own host name, and check their certificate against it.

use serde_json::json;

use super::endpoints::Endpoint;
use crate::generate::namespace;
use crate::generate::remedy::Remedy;
use crate::generate::run::{Item, Run};
use crate::olm::platform::Olm;
use crate::olm::serving::service_name;
use crate::rules::generation::certificates::HOST_NAME;
use crate::rules::needs::settings::{Setting, settings};

/// Each flag or variable that gives the name of upstream's Service, with the entry that makes it OLM's.
pub fn host_names<'a>(deployment: Item<'a>, endpoints: &[&Endpoint<'_>]) -> Vec<(Setting<'a>, Remedy)> {
    let olms = service_name(Olm::V0, deployment.name());
    let is_upstreams = |host: &str| host != olms && endpoints.iter().any(|it| it.backend.service.name() == host);
    let mut settings = settings(deployment.as_deployment().pod());
    settings.retain(|setting| setting.says(&["dns"]) && setting.value.split('.').next().is_some_and(is_upstreams));
    let host = format!("{olms}.$({}).svc", namespace::VARIABLE);
    let entry = |setting: Setting<'_>| {
        Remedy::setting(deployment, setting, ("set", json!({setting.name: host})))
            .because("OLM's certificate is for this name.")
    };
    settings.into_iter().map(|setting| (setting, entry(setting))).collect()
}

/// For a Deployment that serves with OLM's certificate.
pub fn check_host_names(run: &mut Run<'_>, deployment: Item<'_>, endpoints: &[&Endpoint<'_>]) {
    for (setting, entry) in host_names(deployment, endpoints) {
        let message = format!(
            "by `{}`, {} seems to expect a certificate for `{}`, and OLM's is for `{}`",
            setting.name,
            deployment.object,
            setting.value,
            service_name(Olm::V0, deployment.name())
        );
        run.stop_if_strict(&HOST_NAME, deployment, setting.at, message, vec![entry]);
    }
}
