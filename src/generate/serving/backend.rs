//! Following a service reference to the one Deployment behind it.

use serde_json::Value;

use crate::generate::run::{Item, Run};
use crate::k8s::labels;
use crate::olm::platform::Olm;
use crate::olm::serving::service_name;
use crate::text::quoted_list;
use crate::yaml::Node;

#[derive(Clone, PartialEq)]
pub struct Ports {
    pub service: i64,
    /// A number or a name.
    pub target: Value,
}

#[derive(Clone)]
pub struct Backend<'a> {
    pub service: Item<'a>,
    pub deployment: Item<'a>,
    pub ports: Ports,
}

impl<'a> Backend<'a> {
    /// `reference` has a `name`, and perhaps a `namespace` and a `port`. The error says why OLM cannot serve it.
    pub fn find(run: &Run<'a>, reference: Node<'_>) -> Result<Self, String> {
        if !reference.is_set() {
            return Err("it names no Service, and OLM serves only from the bundle's Deployments".to_owned());
        }
        let (name, namespace) = (reference.get("name").str(), reference.get("namespace").str());
        // kustomize often leaves a stale namespace in such references, so one is foreign only if a Service is there.
        let is_foreign =
            run.items.iter().any(|item| item.is("", "Service") && item.name() == name && item.namespace() == namespace)
                && !run.own_namespaces.contains(namespace);
        let service = run.kept("", "Service").into_iter().find(|service| service.name() == name && !is_foreign);
        let service = service.ok_or_else(|| format!("its Service `{name}` is not in the bundle"))?;
        let deployment = selected(run, service)?;
        check_name(deployment)?;

        let wanted = reference.get("port").as_int().unwrap_or(443);
        let port = service.at("spec.ports").items().find(|port| port.get("port").as_int() == Some(wanted));
        let target = port.ok_or_else(|| format!("{} has no port {wanted}", service.object))?.get("targetPort");
        let target = if target.is_empty() || target.as_int() == Some(0) { wanted.into() } else { target.to_json() };
        Ok(Self { service, deployment, ports: Ports { service: wanted, target } })
    }

    /// The number of the port on the pod.
    pub fn pod_port(&self) -> Option<i64> {
        self.ports.target.as_i64().or_else(|| {
            let mut ports =
                self.deployment.as_deployment().containers().flat_map(|container| container.get("ports").items());
            ports.find(|port| self.ports.target == port.get("name").str())?.get("containerPort").as_int()
        })
    }
}

fn selected<'a>(run: &Run<'a>, service: Item<'_>) -> Result<Item<'a>, String> {
    let selector = service.at("spec.selector");
    let mut found = run.deployments();
    found.retain(|item| !selector.is_empty() && labels::contains_all(item.as_deployment().pod_labels(), selector));
    // Of several, a Service that is named as OLM names them says which it is for.
    let named_for = found.iter().find(|item| service.name() == service_name(Olm::V0, item.name()));
    match (found.as_slice(), named_for) {
        ([only], _) | (_, Some(only)) => Ok(*only),
        ([], _) => Err(format!("{} selects no Deployment of the bundle", service.object)),
        (several, _) => Err(format!(
            "{} selects several Deployments, {}",
            service.object,
            quoted_list(several.iter().map(|item| item.name()))
        )),
    }
}

fn check_name(deployment: Item<'_>) -> Result<(), String> {
    let service = service_name(Olm::V0, deployment.name());
    if service.len() > 63 || service.contains('.') {
        Err(format!("OLM would name its Service `{service}`, which must have at most 63 characters and no dot"))
    } else if deployment.at("spec.selector.matchLabels").is_empty() {
        Err(format!("OLM selects its pods by `matchLabels`, and {} has none", deployment.object))
    } else {
        Ok(())
    }
}
