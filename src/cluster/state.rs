//! Reading what `doctor` judges: one list of each kind, however many operators there are.

use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;

use super::client::Client;
use super::discovery::discover;
use super::objects::{self, CRD, OLM_V0, OLM_V1, document, remove};
use crate::k8s::Object;
use crate::olm::csv::EXAMPLES;
use crate::rules::doctor::state::{Listed, State};
use crate::rules::doctor::stuck::is_settled;
use crate::rules::preflight::facts::Address;
use crate::rules::preflight::records::{InstalledCsv, Records};

/// What is in `namespace`, or in every one if that is empty. What is large and not needed is dropped at once.
pub fn read(client: &Client, namespace: &str) -> State {
    let apis = discover(client, &[OLM_V0, OLM_V1].map(str::to_owned).into());
    let list = |kind: &str, plural, namespace: &str, keep: &dyn Fn(&mut Value) -> bool| {
        let kept = |mut object: Value| {
            remove(&mut object, "/metadata", "managedFields");
            remove(&mut object, "/metadata/annotations", "kubectl.kubernetes.io/last-applied-configuration");
            keep(&mut object).then(|| document(&object))
        };
        let items = objects::list(client, &apis, kind, namespace, kept);
        Listed { plural, is_served: items.is_some(), items: items.unwrap_or(Ok(Vec::new())) }
    };
    let csvs = list("ClusterServiceVersion", "CSVs", namespace, &|csv| {
        remove(csv, "/spec", "icon");
        remove(csv, "/spec", "description");
        remove(csv, "/metadata/annotations", EXAMPLES);
        true
    });
    let plans = list("InstallPlan", "InstallPlans", namespace, &|plan| {
        let place = plan["metadata"]["namespace"].as_str().unwrap_or_default();
        let mut names = plan["spec"]["clusterServiceVersionNames"].as_array().into_iter().flatten();
        let is_open =
            names.any(|name| csvs.find(place, name.as_str().unwrap_or_default()).is_some_and(|it| !is_settled(it)));
        if !is_open && plan["status"]["phase"] != "Failed" && plan["status"]["phase"] != "Installing" {
            remove(plan, "/status", "plan");
        }
        true
    });
    let is_here = |extension: &mut Value| namespace.is_empty() || extension["spec"]["namespace"] == namespace;
    let extensions = list("ClusterExtension", "ClusterExtensions", "", &is_here);
    let subscriptions = list("Subscription", "Subscriptions", namespace, &|_| true);
    let has_operators = [&csvs, &plans, &extensions].iter().any(|listed| listed.iter().next().is_some());
    let without_schemas = |crd: &mut Value| {
        for version in crd.pointer_mut("/spec/versions").and_then(Value::as_array_mut).into_iter().flatten() {
            remove(version, "", "schema");
        }
        true
    };
    let no_crds = Listed { plural: "CRDs", is_served: true, items: Ok(Vec::new()) };
    State {
        now: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs().cast_signed()),
        groups: list("OperatorGroup", "OperatorGroups", namespace, &|_| true),
        catalog_sources: list("CatalogSource", "CatalogSources", "", &|_| true),
        cluster_catalogs: list("ClusterCatalog", "ClusterCatalogs", "", &|_| true),
        crds: if has_operators { list(CRD, "CRDs", "", &without_schemas) } else { no_crds },
        subscriptions,
        plans,
        csvs,
        extensions,
    }
}

/// The same lists, as the checks of `preflight` take them.
pub fn records(state: &State) -> Rc<Records> {
    let operators = state.csvs.iter().filter_map(Object::as_csv).map(InstalledCsv::new).collect();
    Rc::new(Records {
        operators: state.csvs.items.as_ref().map(|_| operators).map_err(Clone::clone),
        subscriptions: state.subscriptions.items.clone(),
        groups: Some(state.groups.items.clone()),
        extensions: None,
    })
}

/// False only if the server says that there is no such namespace.
pub fn may_have_namespace(client: &Client, name: &str) -> bool {
    objects::object(
        client,
        "v1",
        &Address { kind: "Namespace".to_owned(), namespace: String::new(), name: name.to_owned() },
    ) != Ok(None)
}
