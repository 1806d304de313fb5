//! What a bundle requires of other bundles and of the cluster, wherever in the bundle that is written.

use std::fmt;

use super::properties::Properties;
use super::{Bundle, Csv};
use crate::yaml::{Location, Node};

/// What OLM's resolver must find.
#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    Api {
        group: String,
        version: String,
        kind: String,
    },
    Package {
        name: String,
        range: String,
    },
    /// A label, or a constraint of any form.
    Constraint,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub need: Need,
    pub location: Location,
    /// The type that it is written with, less `.required`, and its value. An entry of the CSV counts as `olm.gvk`.
    pub written: (String, serde_json::Value),
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Api { group, version, kind } => write!(f, "the API `{kind}` of `{}`", api_version(group, version)),
            Self::Package { name, range } => write!(f, "the package `{name}` at `{range}`"),
            Self::Constraint => f.write_str("a bundle that meets a constraint"),
        }
    }
}

/// From the CSV's required CRDs and API services, the dependencies and the properties.
pub fn of(bundle: &Bundle) -> Vec<Requirement> {
    let mut found = Vec::new();
    if let Some(csv) = bundle.csv() {
        let crds = csv.required_crds().items().map(|entry| (crd_group(entry), entry));
        let services =
            csv.spec().at("apiservicedefinitions.required").items().map(|entry| (entry.get("group").str(), entry));
        found.extend(crds.chain(services).map(|(group, entry)| Requirement {
            need: api(group, entry),
            location: entry.location(),
            written: ("olm.gvk".to_owned(), entry.to_json()),
        }));
    }
    let dependencies = bundle.metadata("dependencies").into_iter().flat_map(Node::items);
    found.extend(dependencies.filter_map(|entry| {
        let kind = entry.get("type").str().trim_end_matches(".required");
        requirement(kind, entry.get("value"), entry.location())
    }));
    found.extend(Properties::of(bundle).entries().filter_map(|(entry, location)| {
        let kind = entry.get("type").str();
        let kind = kind.strip_suffix(".required").or(Some(kind).filter(|&kind| kind == "olm.constraint"))?;
        requirement(kind, entry.get("value"), location)
    }));
    found
}

fn requirement(kind: &str, value: Node<'_>, location: Location) -> Option<Requirement> {
    Some(Requirement { need: need(kind, value)?, location, written: (kind.to_owned(), value.to_json()) })
}

fn crd_group(entry: Node<'_>) -> &str {
    entry.get("name").str().split_once('.').map_or("", |(_, group)| group)
}

fn api(group: &str, entry: Node<'_>) -> Need {
    Need::Api {
        group: group.to_owned(),
        version: entry.get("version").str().to_owned(),
        kind: entry.get("kind").str().to_owned(),
    }
}

fn need(kind: &str, value: Node<'_>) -> Option<Need> {
    match kind {
        "olm.gvk" => Some(api(value.get("group").str(), value)),
        "olm.package" => {
            let range = value.get("versionRange").as_str().unwrap_or(value.get("version").str());
            Some(Need::Package { name: value.get("packageName").str().to_owned(), range: range.to_owned() })
        }
        "olm.label" | "olm.constraint" => Some(Need::Constraint),
        _ => None,
    }
}

/// Each entry of `nativeAPIs`, with its `apiVersion`.
pub fn native_apis(csv: Csv<'_>) -> impl Iterator<Item = (String, Node<'_>)> {
    let entries = csv.spec().get("nativeAPIs").items();
    entries.map(|entry| (api_version(entry.get("group").str(), entry.get("version").str()), entry))
}

pub fn api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}
