//! Reading objects by their kind. A read that fails gives its cause as text, for the list of what was not checked.

use http::StatusCode;
use serde_json::Value;

use super::client::{Answer, Client};
use super::paging::{LARGE_ITEMS, PAGE_ITEMS};
use super::path::{Resource, escape};
use crate::k8s::object::split_api_version;
use crate::olm::kinds;
use crate::rules::preflight::facts::{Address, Apis, Known};
use crate::yaml::Document;

pub const OLM_V0: &str = "operators.coreos.com";
pub const OLM_V1: &str = "olm.operatorframework.io";
pub const CRD: &str = "CustomResourceDefinition";

/// The items of a list of Kubernetes' own objects have no kind.
pub fn typed(mut item: Value, kind: &str) -> Value {
    item["apiVersion"] = usual_api_version(kind).into();
    item["kind"] = kind.into();
    item
}

/// Takes `key` out of the map at `pointer`, if that is one.
pub fn remove(target: &mut Value, pointer: &str, key: &str) {
    if let Some(Value::Object(map)) = target.pointer_mut(pointer) {
        map.remove(key);
    }
}

/// The object at `address`, if there is one.
pub fn object(client: &Client, api_version: &str, address: &Address) -> Known<Option<Value>> {
    // The server answers 400 to a name that nothing can have.
    let is_impossible = |name: &str| matches!(name, "." | "..") || name.contains(['/', '%']);
    if address.name.is_empty() || is_impossible(&address.name) || is_impossible(&address.namespace) {
        return Ok(None);
    }
    let resource = Resource::of_kind(api_version, &address.kind);
    explained(client.find(&resource.object(&address.namespace, &address.name)), "get", resource.plural())
}

pub fn usual_api_version(kind: &str) -> String {
    match (kind, kinds::supported(kind).map_or("", |kind| kind.group)) {
        ("Deployment", _) => "apps/v1".to_owned(),
        ("RuntimeClass", _) => "node.k8s.io/v1".to_owned(),
        ("APIService", _) => "apiregistration.k8s.io/v1".to_owned(),
        ("MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration", _) => {
            "admissionregistration.k8s.io/v1".to_owned()
        }
        ("Certificate" | "Issuer", _) => "cert-manager.io/v1".to_owned(),
        ("PodMonitor", _) => "monitoring.coreos.com/v1".to_owned(),
        ("OperatorCondition", _) => format!("{OLM_V0}/v2"),
        ("CatalogSource" | "ClusterServiceVersion" | "InstallPlan" | "Subscription", _) => format!("{OLM_V0}/v1alpha1"),
        ("OperatorGroup", _) => format!("{OLM_V0}/v1"),
        ("ClusterCatalog" | "ClusterExtension", _) => format!("{OLM_V1}/v1"),
        (_, "") => "v1".to_owned(),
        (_, group) => format!("{group}/v1"),
    }
}

pub fn document(object: &Value) -> Document {
    Document::from_json(object, "the cluster")
}

pub fn explained<T>(answer: Answer<T>, verb: &str, resource: &str) -> Known<T> {
    answer.map_err(|failure| format!("cannot {verb} {resource}: {failure}"))
}

/// Whether this is the kind of an add-on that the cluster lacks. Discovery has to say so, as RBAC refuses even a read
/// of what does not exist.
pub fn is_unserved(apis: &Apis, kind: &str) -> bool {
    let api_version = usual_api_version(kind);
    let group = split_api_version(&api_version).0;
    let is_built_in = !group.contains('.') || (group.ends_with(".k8s.io") && group != "autoscaling.k8s.io");
    !is_built_in && apis.resources(group).is_ok_and(|served| served.iter().all(|it| it.kind != kind))
}

/// What `keep` makes of the objects of a kind in `namespace`, or in all if that is empty. `None` where the kind is not
/// served. OLM's copies of CSVs are left out.
pub fn list<T>(
    client: &Client,
    apis: &Apis,
    kind: &str,
    namespace: &str,
    keep: impl Fn(Value) -> Option<T>,
) -> Option<Known<Vec<T>>> {
    let api_version = usual_api_version(kind);
    if is_unserved(apis, kind) {
        return None;
    }
    let resource = Resource::of_kind(&api_version, kind);
    let mut path = resource.collection(namespace);
    if kind == "ClusterServiceVersion" {
        path += &format!("?labelSelector={}", escape("!olm.copiedFrom"));
    }
    let is_undiscovered = apis.resources(split_api_version(&api_version).0).is_err();
    let items = if matches!(kind, "ClusterServiceVersion" | "InstallPlan" | CRD) { LARGE_ITEMS } else { PAGE_ITEMS };
    match client.fold_pages(&path, items, Vec::new, |kept, object| kept.extend(keep(typed(object, kind)))) {
        Err(failure) if failure.is(StatusCode::NOT_FOUND) && is_undiscovered => None,
        answer => Some(explained(answer, "list", resource.plural())),
    }
}
