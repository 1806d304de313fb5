//! Which APIs the cluster serves. A group that cannot be asked is unknown, never absent.

use std::collections::BTreeSet;

use http::StatusCode;

use super::client::{Client, parse};
use super::path;
use crate::k8s::object::split_api_version;
use crate::rules::preflight::facts::{Apis, Served};
use crate::yaml::{Document, Node};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
    application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";

const STALE: &str = "its discovery data is stale, so the server behind its APIService is unavailable";

/// A server without aggregated discovery costs a request for each version, so it is asked only about `groups`.
pub fn discover(client: &Client, groups: &BTreeSet<String>) -> Apis {
    let mut apis = Apis::default();
    for root in ["/api", "/apis"] {
        match client.get_bytes(root, AGGREGATED).and_then(|bytes| parse(&bytes)) {
            Ok(answer) => {
                let answer = Document::from_json(&answer, root);
                match answer.root().get("kind").str() {
                    "APIGroupDiscoveryList" => add_aggregated(answer.root(), &mut apis),
                    "APIVersions" | "APIGroupList" => add_legacy(client, answer.root(), groups, &mut apis),
                    _ => apis.set_unlisted(root == "/api", format!("`{root}` is not a discovery document")),
                }
            }
            Err(failure) if root == "/api" && failure.is(StatusCode::NOT_FOUND) => {}
            Err(failure) => apis.set_unlisted(root == "/api", format!("cannot get `{root}`: {failure}")),
        }
    }
    apis
}

fn add_aggregated(answer: Node<'_>, apis: &mut Apis) {
    for group in answer.get("items").items() {
        for version in group.get("versions").items() {
            let resources = version
                .get("resources")
                .items()
                .map(|resource| served(resource, resource.at("responseKind.kind"), ["resource", "singularResource"]));
            let is_stale = version.get("freshness").str() == "Stale";
            let resources = if is_stale { Err(STALE.to_owned()) } else { Ok(resources.collect()) };
            apis.insert(group.at("metadata.name").str(), version.get("version").str(), resources);
        }
    }
}

fn add_legacy(client: &Client, answer: Node<'_>, groups: &BTreeSet<String>, apis: &mut Apis) {
    let named = answer.get("groups").items().flat_map(|group| group.get("versions").items());
    for api_version in answer.get("versions").strings().chain(named.map(|version| version.get("groupVersion").str())) {
        let (group, version) = split_api_version(api_version);
        if !groups.contains(group) {
            continue;
        }
        let resources = client.get(&path::group_version(api_version)).map(|list| {
            let list = Document::from_json(&list, api_version);
            let whole = list.root().get("resources").items().filter(|item| !item.get("name").str().contains('/'));
            whole.map(|resource| served(resource, resource.get("kind"), ["name", "singularName"])).collect()
        });
        apis.insert(group, version, resources.map_err(|failure| failure.to_string()));
    }
}

fn served(resource: Node<'_>, kind: Node<'_>, [plural, singular]: [&str; 2]) -> Served {
    let aliases = resource.get("shortNames").strings().chain(resource.get(singular).as_str());
    Served {
        kind: kind.str().to_owned(),
        plural: resource.get(plural).str().to_owned(),
        aliases: aliases.map(str::to_owned).collect(),
    }
}
