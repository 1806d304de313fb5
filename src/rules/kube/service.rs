//! Services.

use std::net::IpAddr;

use super::field::{Field, PORTS, PROTOCOLS, unique, unique_by};
use super::metadata;
use crate::k8s::names::Grammar;
use crate::k8s::schema::format;

pub fn check(service: Field<'_>) {
    let spec = service.get("spec");
    let kind = spec.get("type").one_of(&["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]).or("ClusterIP");
    metadata::labels(spec.get("selector"));
    ports(spec, kind);
    addresses(spec, kind);
    traffic(spec, kind);
    load_balancer(spec, kind == "LoadBalancer");
}

/// What depends on the cluster's ranges.
pub fn pinned(service: Field<'_>) {
    let address = service.at("spec.clusterIP");
    address.fault_if(format::ip(address.str()).is_some(), "must lie in the cluster's range for Services");
    for number in service.at("spec.ports").items().map(|port| port.get("nodePort")) {
        let is_unusual = PORTS.contains(&number.int()) && !(30000..=32767).contains(&number.int());
        number.fault_if(is_unusual, "is outside 30000 to 32767, the range of most clusters");
    }
}

fn is_headless(spec: Field<'_>) -> bool {
    spec.get("clusterIP").str() == "None"
}

fn ports(spec: Field<'_>, kind: &str) {
    let ports = spec.get("ports");
    let needs_ports = kind != "ExternalName" && !is_headless(spec);
    ports.fault_if(needs_ports && ports.is_empty(), "is required unless the Service is headless");
    for port in ports.items() {
        let name = port.get("name").named(Grammar::Label);
        name.fault_if(ports.len() > 1 && name.is_empty(), "is required when there are several ports");
        port.get("port").required().within(PORTS);
        port.get("protocol").one_of(PROTOCOLS);
        port.get("appProtocol").not_blank().named(Grammar::Qualified);
        let target = port.get("targetPort");
        if !target.is_empty() && target.as_int() != Some(0) {
            target.port();
        }
        let node_port = port.get("nodePort").zero_or_within(PORTS);
        node_port.forbidden_if(kind == "ClusterIP" && node_port.int() != 0, "in a Service of type `ClusterIP`");
    }
    unique(ports.items().map(|port| port.get("name")));
    for key in ["port", "nodePort"] {
        let numbers = ports.items().map(|port| (port.get(key), (port.get(key).int(), port.get("protocol").or("TCP"))));
        unique_by(numbers.filter(|(_, (number, _))| *number != 0));
    }
}

fn addresses(spec: Field<'_>, kind: &str) {
    let is_address = |text: &str| text == "None" || format::ip(text).is_some();
    let (first, all) = (spec.get("clusterIP"), spec.get("clusterIPs").at_most_items(2));
    first.satisfies(is_address, "an IP address or `None`");
    first
        .fault_if(is_headless(spec) && matches!(kind, "NodePort" | "LoadBalancer"), "may not be `None` with this type");
    for address in all.items() {
        address.required().satisfies(is_address, "an IP address or `None`");
    }
    all.fault_if(!all.is_empty() && all.item(0).str() != first.str(), "must start with `clusterIP`");
    let families = spec.get("ipFamilies");
    for family in families.items() {
        family.required().one_of(&["IPv4", "IPv6"]);
    }
    unique(families.items());
    spec.get("ipFamilyPolicy").not_blank().one_of(&["SingleStack", "PreferDualStack", "RequireDualStack"]);
    for address in spec.get("externalIPs").items() {
        address.required().satisfies(|text| format::ip(text).is_some_and(is_routable), "a routable IP address");
    }
    if kind == "ExternalName" {
        let is_host = |name: &str| Grammar::Subdomain.accepts(name.strip_suffix('.').unwrap_or(name));
        spec.get("externalName").required().satisfies(is_host, Grammar::Subdomain.rule());
        for key in ["clusterIP", "ipFamilies", "ipFamilyPolicy"] {
            spec.get(key).forbidden_if(true, "in a Service of type `ExternalName`");
        }
    }
}

fn is_routable(address: IpAddr) -> bool {
    let is_link_local = match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    };
    !(is_link_local || address.is_loopback() || address.is_unspecified())
}

fn traffic(spec: Field<'_>, kind: &str) {
    if spec.get("sessionAffinity").one_of(&["None", "ClientIP"]).str() == "ClientIP" {
        spec.at("sessionAffinityConfig.clientIP.timeoutSeconds").within(1..=86400);
    }
    let is_external =
        matches!(kind, "NodePort" | "LoadBalancer") || (kind == "ClusterIP" && !spec.get("externalIPs").is_empty());
    let policy = spec.get("externalTrafficPolicy").one_of(&["Cluster", "Local"]);
    policy.forbidden_if(!is_external, "unless the Service can be reached from outside");
    spec.get("internalTrafficPolicy").not_blank().one_of(&["Cluster", "Local"]);
    spec.get("trafficDistribution").not_blank().one_of(&["PreferClose", "PreferSameZone", "PreferSameNode"]);
    let health = spec.get("healthCheckNodePort").zero_or_within(PORTS);
    let is_checked = kind == "LoadBalancer" && policy.str() == "Local";
    health.forbidden_if(health.int() != 0 && !is_checked, "without a load balancer whose traffic policy is `Local`");
}

fn load_balancer(spec: Field<'_>, is_one: bool) {
    for key in ["loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"] {
        spec.get(key).forbidden_if(!is_one, "unless the type is `LoadBalancer`");
    }
    spec.get("loadBalancerClass").not_blank().named(Grammar::Qualified);
    for range in spec.get("loadBalancerSourceRanges").items() {
        range.required().satisfies(|text| format::cidr(text.trim()).is_some(), "a range such as `10.0.0.0/8`");
    }
}
