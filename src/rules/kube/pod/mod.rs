//! A pod's spec. Where releases of Kubernetes differ, the most permissive one counts.

mod container;
mod environment;
mod resources;
mod scheduling;
mod security;
mod volume;

pub use security::profile_annotations;

use super::field::{Field, unique, unique_by};
use crate::k8s::names::Grammar;
use crate::k8s::schema::format;

/// Init containers first.
pub fn containers(pod: Field<'_>) -> impl Iterator<Item = Field<'_>> + Clone {
    pod.get("initContainers").items().chain(pod.get("containers").items())
}

pub fn check(pod: Field<'_>) {
    unique(containers(pod).map(|container| container.get("name")));
    for container in pod.get("initContainers").items() {
        container::check(container, pod, true);
        volume::mounts(container, pod);
    }
    for container in pod.get("containers").required().items() {
        container::check(container, pod, false);
        volume::mounts(container, pod);
    }
    names(pod);
    host_ports(pod);
    dns(pod);
    resources::claims(pod);
    scheduling::check(pod);
    security::pod(pod);
    volume::check(pod.get("volumes"));
}

/// What the server takes in a Deployment, and then stops its pods at admission or on the node.
pub fn obstacles(pod: Field<'_>) {
    if pod.get("priorityClassName").is_empty() {
        let (priority, preemption) = (pod.get("priority"), pod.get("preemptionPolicy"));
        priority.forbidden_if(priority.int() != 0, "without `priorityClassName`");
        preemption.fault_if(preemption.str() == "Never", "may not be `Never` without `priorityClassName`");
    }
    pod.get("overhead").forbidden_if(pod.get("runtimeClassName").is_empty(), "without `runtimeClassName`");
    for container in containers(pod) {
        security::root_user(container.get("securityContext"), pod.get("securityContext"));
        container::probed_ports(container);
    }
}

fn names(pod: Field<'_>) {
    let account = if pod.get("serviceAccountName").is_empty() { "serviceAccount" } else { "serviceAccountName" };
    for key in [account, "nodeName", "priorityClassName"] {
        pod.get(key).named(Grammar::Subdomain);
    }
    pod.get("runtimeClassName").not_blank().named(Grammar::Subdomain);
    pod.get("hostname").named(Grammar::Label);
    pod.get("subdomain").named(Grammar::Label);
    for gate in pod.get("readinessGates").items() {
        gate.get("conditionType").required().named(Grammar::Qualified);
    }
    if let Some(os) = pod.get("os").given() {
        os.get("name").required().one_of(&["linux", "windows"]);
    }
}

fn host_ports(pod: Field<'_>) {
    let ports = pod.get("containers").items().flat_map(|container| container.get("ports").items());
    let bound = ports.filter(|port| port.get("hostPort").int() != 0);
    for port in bound.clone().filter(|_| pod.get("hostNetwork").is_true()) {
        let differs = port.get("hostPort").int() != port.get("containerPort").int();
        port.get("hostPort").fault_if(differs, "must equal `containerPort` on the host's network");
    }
    unique_by(bound.map(|port| {
        let number = port.get("hostPort");
        (number, (number.int(), port.get("protocol").or("TCP"), port.get("hostIP").str()))
    }));
}

fn dns(pod: Field<'_>) {
    let is_address = |text: &str| format::ip(text).is_some();
    let policy = pod.get("dnsPolicy").one_of(&["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);
    let config = pod.get("dnsConfig");
    let servers = config.get("nameservers").at_most_items(3);
    servers.fault_if(policy.str() == "None" && servers.is_empty(), "is required when `dnsPolicy` is `None`");
    for server in servers.items() {
        server.required().satisfies(is_address, "an IP address");
    }
    let is_domain = |name: &str| {
        name == "." || Grammar::Subdomain.accepts(&name.strip_suffix('.').unwrap_or(name).replace('_', "a"))
    };
    for domain in config.get("searches").at_most_items(32).items() {
        domain.required().satisfies(is_domain, Grammar::Subdomain.rule());
    }
    for option in config.get("options").items() {
        option.get("name").required();
    }
    for alias in pod.get("hostAliases").items() {
        alias.get("ip").required().satisfies(is_address, "an IP address");
        for name in alias.get("hostnames").items() {
            name.required().named(Grammar::Subdomain);
        }
    }
}

/// A path that stays below the folder that it is joined to.
fn descending(path: Field<'_>) -> Field<'_> {
    path.satisfies(|path| !path.starts_with('/') && !climbs(path), "a relative path without `..`")
}

fn climbs(path: &str) -> bool {
    path.split('/').any(|part| part == "..")
}
