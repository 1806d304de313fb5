//! APIs and packages that the cluster or a catalog must supply.

use std::fmt;

use super::properties::Properties;
use crate::finding::Findings;
use crate::k8s::{removals, served};
use crate::olm::range::Range;
use crate::olm::{Bundle, Csv, kinds};
use crate::rules::{BundleContext, Check, Group};
use crate::yaml::{Location, Node};

rules! {
    DEPENDENCY: "reference-dependency", Default, Warning,
        "The bundle requires an API or a package from another bundle.",
        "Unless an installed operator or a catalog on the cluster provides it, the Subscription reports \
         ResolutionFailed and nothing is installed. A CRD that no bundle provides does not count.",
        "make sure that the catalog has a provider, or look for the API at run time instead";
    UNSATISFIABLE: "dependencies-unsatisfiable", Default, Error,
        "The bundle requires what no bundle can provide: an API of Kubernetes itself, or another version of its own package.",
        "OLM's resolver looks only at bundles and takes one of each package, so the Subscription reports ResolutionFailed.",
        "remove the requirement; a built-in API belongs under the CSV's `nativeAPIs`";
    NATIVE_API: "reference-native-api", Default, Warning,
        "`nativeAPIs` lists an API that is not a stable part of Kubernetes.",
        "The CSV stays Pending on a cluster that does not serve it.",
        "check the group, version and kind, or remove the entry";
    KIND_EXTERNAL: "bundle-kind-external", Default, Warning,
        "An object is of a kind that another project serves, such as ServiceMonitor.",
        "The whole install fails on a cluster without that project's CRD.",
        "have the operator create it where the API exists, or require that API in the CSV";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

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
        found.extend(
            crds.chain(services)
                .map(|(group, entry)| Requirement { need: api(group, entry), location: entry.location() }),
        );
    }
    let dependencies = bundle.metadata("dependencies").into_iter().flat_map(Node::items);
    found.extend(dependencies.filter_map(|entry| {
        let kind = entry.get("type").str().trim_end_matches(".required");
        Some(Requirement { need: need(kind, entry.get("value"))?, location: entry.location() })
    }));
    found.extend(Properties::of(bundle).entries().filter_map(|(entry, location)| {
        let kind = entry.get("type").str();
        let kind = kind.strip_suffix(".required").or(Some(kind).filter(|&kind| kind == "olm.constraint"))?;
        Some(Requirement { need: need(kind, entry.get("value"))?, location })
    }));
    found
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

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let ships = |group: &str, kind: &str| bundle.crds().any(|crd| crd.api_group() == group && crd.api_kind() == kind);
    let required = of(bundle);
    for Requirement { need, location } in &required {
        let is_itself =
            |range: &str| Range::parse(range).ok().zip(bundle.version()).is_none_or(|(range, own)| range.contains(own));
        let (rule, why) = match need {
            Need::Api { group, kind, .. } if ships(group, kind) => continue,
            Need::Api { group, version, kind } if served::is_stable(&api_version(group, version), kind) => {
                (&UNSATISFIABLE, "which is built into Kubernetes and so in no bundle")
            }
            Need::Package { name, range } if name == bundle.package() && is_itself(range) => continue,
            Need::Package { name, .. } if name == bundle.package() => (&UNSATISFIABLE, "but is another version of it"),
            _ => (&DEPENDENCY, "which another bundle must provide"),
        };
        findings.add(rule, location, format!("the bundle requires {need}, {why}"));
    }
    for object in bundle.objects() {
        let Some(provider) = kinds::supported(object.kind()).and_then(|supported| supported.provider) else { continue };
        let is_required =
            required.iter().any(|it| matches!(&it.need, Need::Api { group, kind, .. } if object.is(group, kind)));
        if !is_required && !ships(object.group(), object.kind()) {
            findings.add(
                &KIND_EXTERNAL,
                object.get("kind"),
                format!("{object} installs only on a cluster that has {provider}"),
            );
        }
    }
    for (api_version, entry) in bundle.csv().into_iter().flat_map(native_apis) {
        let kind = entry.get("kind").str();
        let known = served::is_stable(&api_version, kind) || removals::find(&api_version, kind).is_some();
        if !known && !ships(entry.get("group").str(), kind) {
            let message = format!("`nativeAPIs` lists `{kind}` of `{api_version}`, which not every cluster serves");
            findings.add(&NATIVE_API, entry, message);
        }
    }
}

/// Each entry of `nativeAPIs`, with its `apiVersion`.
pub fn native_apis(csv: Csv<'_>) -> impl Iterator<Item = (String, Node<'_>)> {
    let entries = csv.spec().get("nativeAPIs").items();
    entries.map(|entry| (api_version(entry.get("group").str(), entry.get("version").str()), entry))
}

fn api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}
