//! Reading what `preflight` judges. Each read fails by itself, and none is made that the bundle does not need.

use std::collections::BTreeMap;

use http::StatusCode;
use semver::Version;
use serde_json::Value;

use super::client::{Answer, Client, Failure};
use super::discovery::discover;
use super::kubeconfig::Target;
use super::path::{Resource, escape};
use crate::config::Config;
use crate::finding::Findings;
use crate::k8s::Object;
use crate::olm::{Bundle, kinds};
use crate::rules::preflight as rules;
use crate::rules::preflight::existing::{self, Listing, Probe, Scan, Seen};
use crate::rules::preflight::facts::{Address, Api, Apis, Facts, Known};
use crate::rules::preflight::operators::{Olm, Operator};
use crate::rules::preflight::requirements::{self, Offers};
use crate::yaml::Document;

const OLM: &str = "operators.coreos.com";
const PACKAGES: &str = "packages.operators.coreos.com";

/// What every command that looks for an installed bundle needs first.
pub struct Site {
    pub apis: Apis,
    /// Without the OperatorGroups.
    pub olm: Olm,
    pub namespace: String,
}

pub fn site(client: &Client, bundle: &Bundle, config: &Config, target: &Target) -> Site {
    let mut groups = requirements::groups(bundle);
    groups.extend([OLM, PACKAGES, rules::referenced::SERVICE_CA_GROUP].map(str::to_owned));
    let apis = discover(client, &groups);
    let olm = olm(client, &apis);
    // A context that names no namespace reads as `default`, and few that name `default` mean anything by it.
    let of_context = Some(client.context_namespace()).filter(|name| !matches!(*name, "" | "default"));
    let known = target.namespace.as_deref().or(of_context).or_else(|| olm.home(bundle));
    let named = known.or(config.settings.namespace.as_deref()).map(str::to_owned);
    let namespace = named.or_else(|| bundle.csv()?.suggested_namespace()).unwrap_or_else(|| "default".to_owned());
    Site { apis, olm, namespace }
}

pub fn facts(client: &Client, bundle: &Bundle, config: &Config, target: &Target) -> Facts {
    let Site { apis, mut olm, namespace } = site(client, bundle, config, target);
    olm.groups = olm_list(client, &apis, "OperatorGroup", "", |object| Some(document(&object)));
    let read = |address: Address| {
        let found = object(client, &usual_api_version(&address.kind), &address);
        (address, found.map(|found| found.map(|object| document(&object))))
    };
    let objects: BTreeMap<_, _> = rules::wanted(bundle, &olm, &namespace).into_iter().map(read).collect();
    let mut scans = Vec::new();
    for new in bundle.crds() {
        let found = objects.get(&Address::new(new.kind(), "", new.name())).into_iter().flatten().flatten();
        for live in found.filter_map(|document| Object::of(document.root()).as_crd()) {
            scans.extend(existing::probes(bundle, live, new).iter().map(|probe| scan(client, probe)));
        }
    }
    let mut facts = Facts { namespace, version: version(client), apis, objects, scans, olm, catalogs: None };
    if !requirements::unmet(bundle, &facts, &mut Findings::default()).is_empty() {
        facts.catalogs = catalogs(client, &facts);
    }
    facts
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
        ("OperatorCondition", _) => format!("{OLM}/v2"),
        ("ClusterServiceVersion" | "Subscription", _) => format!("{OLM}/v1alpha1"),
        ("OperatorGroup", _) => format!("{OLM}/v1"),
        (_, "") => "v1".to_owned(),
        (_, group) => format!("{group}/v1"),
    }
}

pub fn document(object: &Value) -> Document {
    Document::from_json(object, "the cluster")
}

fn explained<T>(answer: Answer<T>, verb: &str, resource: &str) -> Known<T> {
    answer.map_err(|failure| format!("cannot {verb} {resource}: {failure}"))
}

fn version(client: &Client) -> Known<Version> {
    let answer = explained(client.get("/version"), "get", "`/version`")?;
    let text = answer["gitVersion"].as_str().unwrap_or_default();
    rules::release(text).ok_or_else(|| format!("the server gives its version as `{text}`"))
}

fn olm(client: &Client, apis: &Apis) -> Olm {
    let copies = format!("?labelSelector={}", escape("!olm.copiedFrom"));
    let operators = olm_list(client, apis, "ClusterServiceVersion", &copies, |csv| {
        Object::of(document(&csv).root()).as_csv().map(Operator::new)
    });
    let subscriptions = olm_list(client, apis, "Subscription", "", |object| Some(document(&object)));
    Olm {
        operators: operators.unwrap_or(Ok(Vec::new())),
        subscriptions: subscriptions.unwrap_or(Ok(Vec::new())),
        groups: None,
    }
}

/// `None` where the kind is not served. Discovery has to say so, as RBAC refuses even a list of what does not exist.
fn olm_list<T>(
    client: &Client,
    apis: &Apis,
    kind: &str,
    query: &str,
    keep: impl Fn(Value) -> Option<T>,
) -> Option<Known<Vec<T>>> {
    if apis.resources(OLM).is_ok_and(|served| served.iter().all(|resource| resource.kind != kind)) {
        return None;
    }
    let resource = Resource::of_kind(&usual_api_version(kind), kind);
    let path = resource.collection("") + query;
    match client.fold(&path, Vec::new, |kept, object| kept.extend(keep(object))) {
        Err(failure) if failure.is(StatusCode::NOT_FOUND) && apis.resources(OLM).is_err() => None,
        answer => Some(explained(answer, "list", resource.plural())),
    }
}

fn catalogs(client: &Client, facts: &Facts) -> Option<Known<Offers>> {
    let api = Api::new(PACKAGES, "v1", "PackageManifest");
    let list = |()| {
        let resource = Resource::of_kind(&format!("{PACKAGES}/v1"), &api.kind);
        let add = |offers: &mut Offers, package: Value| offers.add(Object::of(document(&package).root()));
        explained(client.fold(&resource.collection(&facts.namespace), Offers::default, add), "list", resource.plural())
    };
    facts.apis.serves(&api).map(|is_served| is_served.then_some(())).transpose().map(|served| served.and_then(list))
}

fn scan(client: &Client, probe: &Probe<'_>) -> Scan {
    let path = Resource::defined_by(probe.crd, probe.version).collection("");
    let judge = |seen: &mut Seen, object: Value| probe.judge(Object::of(document(&object).root()), seen);
    let is_gone = || matches!(client.find(&Resource::crds().object("", probe.crd.name())), Ok(None));
    let cause = |failure: Failure| format!("cannot list {} in all namespaces: {failure}", probe.crd.name());
    let listing = match client.fold(&path, Seen::default, judge) {
        Ok(seen) => Listing::Complete(seen),
        Err(failure) if failure.is(StatusCode::NOT_FOUND) && is_gone() => Listing::Complete(Seen::default()),
        Err(failure) if failure.is(StatusCode::INTERNAL_SERVER_ERROR) && probe.is_olms_too() => {
            Listing::Broken(failure.to_string())
        }
        Err(failure) => Listing::Unknown(cause(failure)),
    };
    Scan { crd: probe.crd.name().to_owned(), version: probe.version.to_owned(), listing }
}
