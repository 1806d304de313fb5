//! What the resolver knows of one bundle. It is small, so that those of a whole catalog can be kept.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use semver::Version;

use super::Condition;
use crate::olm::graph::{Channel, Graph};
use crate::olm::install::InstallMode;
use crate::olm::properties::Properties;
use crate::olm::requirements::{self, Need, api_version};
use crate::olm::{Bundle, Csv, Package};
use crate::yaml::Location;

#[derive(Debug)]
pub struct Offer {
    pub package: String,
    /// The CSV's name.
    pub name: String,
    pub version: Option<Version>,
    pub at: Location,
    /// Its folder, unless it is an entry of a catalog.
    pub dir: Option<Arc<Path>>,
    /// The CSV name of the release that it is the next step from.
    pub follows: Option<String>,
    /// The channels in which OLM can pick it, sorted.
    pub channels: Vec<String>,
    /// Its package's.
    pub default_channel: Option<String>,
    /// Whether all of its package's releases are at hand.
    pub is_of_whole_package: bool,
    pub apis: Vec<ProvidedApi>,
    pub labels: Vec<String>,
    pub dependencies: Vec<Dependency>,
    /// Empty if the catalog does not say.
    pub modes: Vec<InstallMode>,
    /// Empty if the catalog does not say.
    pub deployments: Vec<String>,
}

/// One version of a kind that a bundle provides.
#[derive(Debug)]
pub struct ProvidedApi {
    pub group: String,
    pub version: String,
    pub kind: String,
    /// The name of its CRD, where that is known.
    pub crd: Option<String>,
    pub is_served: bool,
}

#[derive(Debug)]
pub struct Dependency {
    pub condition: Condition,
    pub at: Location,
    /// The name of the CRD that the CSV waits for, if it lists one.
    pub crd: Option<String>,
}

impl Offer {
    /// One for each release of the package that has a CSV.
    pub fn all_of(package: &Package) -> Vec<Self> {
        let graph = Graph::new(package);
        let mut channels = offered_channels(&graph.channels);
        let default = package.bundles.iter().rev().find_map(Bundle::default_channel);
        let is_whole =
            !package.is_partial && (package.bundles.len() > 1 || graph.declared.iter().all(|it| !it.has_edges()));
        let offer = |(release, bundle): (usize, &Bundle)| {
            let mut channels = channels.remove(bundle.name()).unwrap_or_default();
            // A release that the templates do not list yet is on its way into them.
            if graph.unlisted.contains(release) {
                channels = bundle.channels();
            }
            Some(Self {
                follows: graph.edges.steps(release).first().map(|&from| graph.bundle(from).name().to_owned()),
                default_channel: default.clone(),
                channels,
                is_of_whole_package: is_whole,
                ..Self::of_bundle(bundle, bundle.csv()?)
            })
        };
        package.bundles.iter().enumerate().filter_map(offer).collect()
    }

    /// opm counts every version of every CRD as provided, owned or not.
    fn of_bundle(bundle: &Bundle, csv: Csv<'_>) -> Self {
        let of_crds = bundle.crds().flat_map(|crd| {
            crd.versions().map(move |version| {
                ProvidedApi::new(
                    [crd.api_group(), version.name.str(), crd.api_kind()],
                    Some(crd.name()),
                    version.served,
                )
            })
        });
        let services = csv.owned_api_services().items();
        let of_services = services
            .map(|api| ProvidedApi::new(["group", "version", "kind"].map(|key| api.get(key).str()), None, true));
        let properties = Properties::of(bundle);
        let labels = properties.entries().filter(|(entry, _)| entry.get("type").str() == "olm.label");
        let dependency = |required: requirements::Requirement| {
            let (kind, value) = &required.written;
            let condition = match required.need {
                Need::Api { group, version, kind } => Condition::Api { group, version, kind },
                _ => Condition::parse(kind, value)?,
            };
            let is_a_crd = csv.required_crds().items().any(|entry| entry.location() == required.location);
            let crd = value["name"].as_str().filter(|_| is_a_crd).map(str::to_owned);
            Some(Dependency { condition, at: required.location, crd })
        };
        Self {
            version: bundle.version().cloned(),
            dir: Some(Arc::clone(&bundle.dir)),
            apis: of_crds.chain(of_services).collect(),
            labels: labels.map(|(entry, _)| entry.at("value.label").str().to_owned()).collect(),
            dependencies: requirements::of(bundle).into_iter().filter_map(dependency).collect(),
            modes: InstallMode::ALL.into_iter().filter(|mode| csv.supports(mode.name())).collect(),
            deployments: csv.deployments().map(|deployment| deployment.name().to_owned()).collect(),
            ..Self::new(bundle.package(), csv.name(), csv.name_node().location())
        }
    }

    /// One that provides and requires nothing, and is in no channel.
    pub fn new(package: &str, name: &str, at: Location) -> Self {
        Self {
            package: package.to_owned(),
            name: name.to_owned(),
            version: None,
            at,
            dir: None,
            follows: None,
            channels: Vec::new(),
            default_channel: None,
            is_of_whole_package: true,
            apis: Vec::new(),
            labels: Vec::new(),
            dependencies: Vec::new(),
            modes: Vec::new(),
            deployments: Vec::new(),
        }
    }

    pub fn is_offered(&self) -> bool {
        !self.channels.is_empty()
    }

    /// The channel that OLM subscribes to for it: the default one if that offers it, else the first by name.
    pub fn usual_channel(&self) -> Option<&String> {
        self.default_channel.as_ref().filter(|default| self.channels.contains(default)).or(self.channels.first())
    }

    /// An API that both provide. OLM installs only one provider of each in a namespace.
    pub fn shared_api(&self, other: &Self) -> Option<&ProvidedApi> {
        let is_same =
            |a: &ProvidedApi, b: &ProvidedApi| a.kind == b.kind && a.version == b.version && a.group == b.group;
        self.apis.iter().find(|own| other.apis.iter().any(|theirs| is_same(own, theirs)))
    }
}

/// For each CSV name, the channels in which OLM can pick it: not where it is skipped or off the `replaces` chain.
/// A channel without exactly one head is a fault of its own, and counts as offering all that it has.
pub fn offered_channels(channels: &[Channel]) -> HashMap<&str, Vec<String>> {
    let mut offered: HashMap<&str, Vec<String>> = HashMap::default();
    for channel in channels {
        let shape = channel.shape();
        let chain = if shape.heads.len() == 1 { shape.chain } else { (0..channel.entries.len()).collect() };
        for index in chain {
            let names = offered.entry(&channel.entries[index].name).or_default();
            if let Err(place) = names.binary_search(&channel.name) {
                names.insert(place, channel.name.clone());
            }
        }
    }
    offered
}

impl ProvidedApi {
    pub fn new([group, version, kind]: [&str; 3], crd: Option<&str>, is_served: bool) -> Self {
        let [group, version, kind] = [group, version, kind].map(str::to_owned);
        Self { group, version, kind, crd: crd.map(str::to_owned), is_served }
    }
}

impl fmt::Display for ProvidedApi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` of `{}`", self.kind, api_version(&self.group, &self.version))
    }
}

impl fmt::Display for Offer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.name)
    }
}
