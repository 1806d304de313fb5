//! What only one object of a cluster can have.
//!
//! Source: observed on kube-apiserver 1.34, with the packages in `tests/observed`.

use std::fmt;

use super::{Crd, Object};
use crate::yaml::Node;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exclusive<'a> {
    /// A kind or a list kind, within an API group.
    Kind {
        group: &'a str,
        name: String,
    },
    /// A plural, a singular or a short name, within an API group. These do not compete with kinds.
    ResourceName {
        group: &'a str,
        name: String,
    },
    /// A version of an API group. CRDs share it with each other, but not with an APIService.
    ApiVersion {
        group: &'a str,
        version: &'a str,
    },
    NodePort(i64),
    ClusterIp(&'a str),
    /// Being the PriorityClass of pods that name none.
    DefaultPriority,
}

/// Completes "… takes".
impl fmt::Display for Exclusive<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kind { name, .. } => write!(f, "the kind `{name}`"),
            Self::ResourceName { name, .. } => write!(f, "the name `{name}`"),
            Self::ApiVersion { group, version } => write!(f, "the API `{group}/{version}`"),
            Self::NodePort(port) => write!(f, "the node port {port}"),
            Self::ClusterIp(address) => write!(f, "the cluster IP {address}"),
            Self::DefaultPriority => f.write_str("the place of the default PriorityClass"),
        }
    }
}

impl Exclusive<'_> {
    /// Whether an object of this kind fails when another has it already. A CRD waits for a version to become free.
    pub fn stops(&self, kind: &str) -> bool {
        !matches!(self, Self::ApiVersion { .. }) || kind == "APIService"
    }

    pub fn is_name_of_crd(&self) -> bool {
        matches!(self, Self::Kind { .. } | Self::ResourceName { .. })
    }
}

/// All that `object` takes for itself, each with the field that asks for it.
pub fn of(object: Object<'_>) -> Vec<(Exclusive<'_>, Node<'_>)> {
    let spec = object.get("spec");
    match object.kind() {
        "Service" => {
            let ports =
                spec.get("ports").items().map(|port| port.get("nodePort")).chain([spec.get("healthCheckNodePort")]);
            let ports = ports.filter_map(|at| Some((Exclusive::NodePort(at.as_int().filter(|&port| port > 0)?), at)));
            let address = Some(spec.get("clusterIP")).filter(|at| !matches!(at.str(), "" | "None"));
            ports.chain(address.map(|at| (Exclusive::ClusterIp(at.str()), at))).collect()
        }
        "PriorityClass" => {
            let flag = Some(object.get("globalDefault")).filter(|flag| flag.is_true());
            Vec::from_iter(flag.map(|at| (Exclusive::DefaultPriority, at)))
        }
        "APIService" => {
            let version = spec.get("version");
            vec![(Exclusive::ApiVersion { group: spec.get("group").str(), version: version.str() }, version)]
        }
        _ => object.as_crd().map(of_crd).unwrap_or_default(),
    }
}

fn of_crd(crd: Crd<'_>) -> Vec<(Exclusive<'_>, Node<'_>)> {
    let (group, names) = (crd.api_group(), crd.at("spec.names"));
    let kind = names.get("kind");
    let or = |key: &str, default: String| match names.get(key) {
        node if node.is_empty() => (default, kind),
        node => (node.str().to_owned(), node),
    };
    let kinds = [or("kind", String::new()), or("listKind", format!("{}List", kind.str()))];
    let resources = [or("plural", String::new()), or("singular", kind.str().to_lowercase())];
    let short = names.get("shortNames").items().map(|node| (node.str().to_owned(), node));
    let served = crd.versions().filter(|version| version.served).map(|version| version.name);
    (kinds.into_iter().map(|(name, at)| (Exclusive::Kind { group, name }, at)))
        .chain(resources.into_iter().chain(short).map(|(name, at)| (Exclusive::ResourceName { group, name }, at)))
        .chain(served.map(|at| (Exclusive::ApiVersion { group, version: at.str() }, at)))
        .collect()
}
