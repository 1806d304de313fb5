//! The bundles of a file-based catalog, as the resolver sees them.

use rayon::prelude::*;
use serde_json::Value;

use crate::catalog::{METADATA_PROPERTY, Members, OBJECT_PROPERTY, by_package, field, name_of, properties, version_of};
use crate::finding::Findings;
use crate::olm::File;
use crate::olm::graph::Channel;
use crate::olm::install::InstallMode;
use crate::olm::platform::Platforms;
use crate::olm::resolve::{Condition, Dependency, Index, Offer, ProvidedApi, offered_channels};
use crate::yaml::{Node, decode_base64};

/// Resolves, within one catalog and those beside it, the dependencies of each bundle that a channel offers.
pub fn check_catalog(files: &[File], others: &[Vec<Offer>], findings: &mut Findings) {
    let own = offers_of_catalog(files);
    let index = Index::new(std::iter::once(&own).chain(others).map(Vec::as_slice));
    let mut found = Findings::default();
    super::check(&index, own.iter().filter(|offer| offer.is_offered()), &mut found);
    found
        .list
        .iter_mut()
        .for_each(|finding| finding.blocks = (finding.fails_on() & Platforms::GENERIC).iter().collect());
    findings.append(found);
}

/// Every bundle of the catalog that `files` make up.
pub fn offers_of_catalog(files: &[File]) -> Vec<Offer> {
    let packages = by_package(files.iter().flat_map(File::documents));
    packages.par_iter().flat_map_iter(|(name, members)| offers_of_package(name, members)).collect()
}

fn offers_of_package(package: &str, members: &Members<'_>) -> Vec<Offer> {
    let channels: Vec<Channel> = members.channels.iter().copied().map(Channel::from_node).collect();
    let mut offered = offered_channels(&channels);
    let default = members.packages.first().map(|&it| field(it, "defaultChannel").text().into_owned());
    let offer = |&bundle: &Node<'_>| {
        let name = name_of(bundle);
        let mut entries = channels.iter().flat_map(|channel| &channel.entries).filter(|entry| entry.name == name);
        let mut offer = Offer {
            version: version_of(bundle),
            follows: entries.find_map(|entry| entry.replaces.as_ref()).map(|link| link.text.clone()),
            channels: offered.remove(name).unwrap_or_default(),
            default_channel: default.clone(),
            labels: properties(bundle, "olm.label").map(|it| field(it, "label").str().to_owned()).collect(),
            ..Offer::new(package, name, field(bundle, "name").location())
        };
        describe(bundle, &mut offer);
        offer
    };
    members.bundles.iter().map(offer).collect()
}

fn describe(bundle: Node<'_>, offer: &mut Offer) {
    let (modes, crds, deployments) = from_csv(bundle);
    let crd_of = |list: &str, group: &str, kind: &str| {
        let names = items(&crds[list]).filter(|entry| entry["kind"] == kind).filter_map(|entry| entry["name"].as_str());
        names.into_iter().find(|name| name.split_once('.').is_some_and(|(_, own)| own == group))
    };
    for api in properties(bundle, "olm.gvk") {
        let [group, version, kind] = ["group", "version", "kind"].map(|key| field(api, key).str());
        offer.apis.push(ProvidedApi::new([group, version, kind], crd_of("owned", group, kind), true));
    }
    for property in field(bundle, "properties").items() {
        let kind = field(property, "type").str();
        let Some(kind) = kind.strip_suffix(".required").or((kind == "olm.constraint").then_some(kind)) else {
            continue;
        };
        let Some(condition) = Condition::parse(kind, &field(property, "value").to_json()) else { continue };
        let crd = match &condition {
            Condition::Api { group, kind, .. } => crd_of("required", group, kind).map(str::to_owned),
            _ => None,
        };
        offer.dependencies.push(Dependency { condition, at: property.location(), crd });
    }
    let is_supported =
        |mode: &InstallMode| items(&modes).any(|it| it["type"] == mode.name() && it["supported"] == true);
    offer.modes = InstallMode::ALL.into_iter().filter(is_supported).collect();
    offer.deployments = items(&deployments).filter_map(|it| it["name"].as_str().map(str::to_owned)).collect();
}

/// The CSV's install modes, its descriptions of CRDs and its deployments, as far as the catalog has them.
fn from_csv(bundle: Node<'_>) -> (Value, Value, Value) {
    if let Some(metadata) = properties(bundle, METADATA_PROPERTY).next() {
        return (field(metadata, "installModes").to_json(), field(metadata, "crdDescriptions").to_json(), Value::Null);
    }
    let objects = properties(bundle, OBJECT_PROPERTY).filter_map(|object| decode_base64(field(object, "data").str()));
    let likely = objects.filter(|bytes| memchr::memmem::find(bytes, b"\"ClusterServiceVersion\"").is_some());
    let mut decoded = likely.filter_map(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let mut csv = decoded.find(|object| object["kind"] == "ClusterServiceVersion").unwrap_or_default();
    let mut take = |pointer: &str| csv.pointer_mut(pointer).map(Value::take).unwrap_or_default();
    (take("/spec/installModes"), take("/spec/customresourcedefinitions"), take("/spec/install/spec/deployments"))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
