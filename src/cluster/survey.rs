//! Reading what `preflight` judges. Each read fails by itself, and none is made that the bundle does not need.

use std::collections::BTreeMap;
use std::rc::Rc;

use http::StatusCode;
use semver::Version;
use serde_json::Value;

use super::client::{Client, RequestFailure};
use super::discovery::discover;
use super::kubeconfig::ClusterChoice;
use super::objects::{
    CRD, OLM_V0, OLM_V1, document, explained, is_unserved, list, object, remove, typed, usual_api_version,
};
use super::path::{Resource, escape};
use crate::config::Config;
use crate::finding::Findings;
use crate::k8s::Object;
use crate::olm::Bundle;
use crate::olm::install::{InstallMode, Placement};
use crate::olm::platform::Olm;
use crate::rules::preflight as rules;
use crate::rules::preflight::claims;
use crate::rules::preflight::existing::{self, Listing, Probe, Scan, Seen};
use crate::rules::preflight::facts::{Address, ApiKind, Apis, ClusterFacts, Known};
use crate::rules::preflight::ownership::EXTENSION_LABEL;
use crate::rules::preflight::records::{InstalledCsv, Records};
use crate::rules::preflight::requirements::{self, Offers};
use crate::yaml::Document;

const PACKAGES: &str = "packages.operators.coreos.com";

/// What every command that looks for an installed bundle needs first.
pub struct Site {
    pub olm: Olm,
    pub apis: Apis,
    pub records: Rc<Records>,
    pub namespace: String,
}

impl Site {
    /// Finds the install namespace. The OperatorGroups are read only `with_groups`.
    pub fn find(
        client: &Client,
        bundle: &Bundle,
        config: &Config,
        target: &ClusterChoice,
        olm: Olm,
        with_groups: bool,
    ) -> Self {
        let apis = apis_for(client, bundle, olm);
        let whole = |kind| list(client, &apis, kind, "", |object| Some(document(&object)));
        let mut records =
            Records { operators: Ok(Vec::new()), subscriptions: Ok(Vec::new()), groups: None, extensions: None };
        if olm == Olm::V0 {
            let operator = |csv| Object::of(document(&csv).root()).as_csv().map(InstalledCsv::new);
            records.operators = list(client, &apis, "ClusterServiceVersion", "", operator).unwrap_or(Ok(Vec::new()));
            records.subscriptions = whole("Subscription").unwrap_or(Ok(Vec::new()));
            records.groups = with_groups.then(|| whole("OperatorGroup")).flatten();
        } else {
            records.extensions = whole("ClusterExtension");
        }
        // A context that names no namespace reads as `default`, and few that name `default` mean anything by it.
        let of_context = Some(client.context_namespace()).filter(|name| !matches!(*name, "" | "default"));
        let known = target.namespace.as_deref().or(of_context).or_else(|| records.home(bundle));
        let named = known.or(config.settings.namespace.as_deref()).map(str::to_owned);
        let namespace = named.or_else(|| bundle.csv()?.suggested_namespace()).unwrap_or_else(|| "default".to_owned());
        Self { olm, apis, records: Rc::new(records), namespace }
    }

    /// For a caller that has read OLM v0's records already.
    pub fn within(client: &Client, bundle: &Bundle, namespace: &str, records: &Rc<Records>) -> Self {
        let apis = apis_for(client, bundle, Olm::V0);
        Self { olm: Olm::V0, apis, records: Rc::clone(records), namespace: namespace.to_owned() }
    }

    pub fn facts(self, client: &Client, bundle: &Bundle) -> ClusterFacts {
        let Self { olm, apis, records, namespace } = self;
        let rendered = bundle.render(Placement::new(olm, &namespace, InstallMode::usual(bundle.csv())));
        let read = |address: Address| {
            let api_version = usual_api_version(&address.kind);
            let found =
                if is_unserved(&apis, &address.kind) { Ok(None) } else { object(client, &api_version, &address) };
            (address, found.map(|found| found.map(|object| document(&object))))
        };
        let objects: BTreeMap<_, _> = rules::wanted(bundle, &rendered, &records).into_iter().map(read).collect();
        let extension = records.extension(bundle.package(), &namespace);
        let mut scans = Vec::new();
        // While OLM v1 compares the schemas, it lets no change pass that could harm an object.
        for new in bundle.crds().filter(|_| olm == Olm::V0 || extension.is_some_and(rules::has_no_crd_safety)) {
            let found = objects.get(&Address::new(new.kind(), "", new.name())).into_iter().flatten().flatten();
            for live in found.filter_map(|document| Object::of(document.root()).as_crd()) {
                scans.extend(existing::probes(bundle, live, new).iter().map(|probe| scan(client, probe)));
            }
        }
        let extension_crds = extension.map_or(Ok(Vec::new()), |extension| {
            let selector = escape(&format!("{EXTENSION_LABEL}={}", extension.name()));
            let path = format!("{}?labelSelector={selector}", Resource::crds().collection(""));
            explained(client.list(&path, |crd| document(&typed(crd, CRD))), "list", Resource::crds().plural())
        });
        let holders = claims::kinds(&rendered).into_iter().map(|kind| holders(client, kind));
        let holders = holders.collect::<Known<Vec<_>>>().map(|lists| lists.concat());
        let (version, failed_plans) = (version(client), Ok(Vec::new()));
        let mut facts = ClusterFacts {
            namespace,
            rendered,
            version,
            apis,
            objects,
            scans,
            records,
            failed_plans,
            holders,
            extension_crds,
            catalogs: None,
        };
        if olm == Olm::V0 && !requirements::unmet(bundle, &facts, &mut Findings::default()).is_empty() {
            facts.catalogs = catalogs(client, &facts);
        }
        facts
    }
}

fn apis_for(client: &Client, bundle: &Bundle, olm: Olm) -> Apis {
    let mut groups = requirements::groups(bundle, olm);
    groups.extend([OLM_V0, OLM_V1, PACKAGES, rules::referenced::SERVICE_CA_GROUP].map(str::to_owned));
    discover(client, &groups)
}

/// Those of the install namespace, if the package is there at all.
pub fn failed_plans(client: &Client, bundle: &Bundle, facts: &ClusterFacts) -> Known<Vec<Document>> {
    let (records, namespace) = (&facts.records, facts.namespace.as_str());
    let is_here = records.installed(bundle, namespace).is_some()
        || records.subscriptions_to(bundle.package()).any(|it| it.namespace() == namespace);
    let failed = |mut plan: Value| {
        remove(&mut plan, "/status", "plan");
        (plan["status"]["phase"] == "Failed").then(|| document(&plan))
    };
    is_here.then(|| list(client, &facts.apis, "InstallPlan", namespace, failed)).flatten().unwrap_or(Ok(Vec::new()))
}

fn holders(client: &Client, kind: &str) -> Known<Vec<Document>> {
    let resource = Resource::of_kind(&usual_api_version(kind), kind);
    let brief = |mut object: Value| {
        remove(&mut object, "/metadata", "managedFields");
        document(&typed(object, kind))
    };
    explained(client.list(&resource.collection(""), brief), "list", resource.plural())
}

fn version(client: &Client) -> Known<Version> {
    let answer = explained(client.get("/version"), "get", "`/version`")?;
    let text = answer["gitVersion"].as_str().unwrap_or_default();
    rules::release(text).ok_or_else(|| format!("the server gives its version as `{text}`"))
}

fn catalogs(client: &Client, facts: &ClusterFacts) -> Option<Known<Offers>> {
    let api = ApiKind::new(PACKAGES, "v1", "PackageManifest");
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
    let cause = |failure: RequestFailure| format!("cannot list {} in all namespaces: {failure}", probe.crd.name());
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
