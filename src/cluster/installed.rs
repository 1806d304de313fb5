//! The cluster's side of `diff --live`: what is installed, written as a bundle would have it.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::client::Client;
use super::kubeconfig::ClusterChoice;
use super::objects::{self, CRD, document, usual_api_version};
use super::survey::Site;
use super::unrender::{Author, undo, unstamp};
use crate::config::Config;
use crate::error::Result;
use crate::finding::Findings;
use crate::k8s::Object;
use crate::k8s::decode::decoded;
use crate::k8s::defaults::settle;
use crate::olm::install::{InstallMode, Placement};
use crate::olm::platform::Olm;
use crate::olm::render::{self, Created, Rendered, TARGET_NAMESPACES};
use crate::olm::{Bundle, Csv, csv_shape, kinds, overrides};
use crate::rules::preflight::facts::{self, Address, known};
use crate::rules::preflight::ownership::EXTENSION_LABEL;
use crate::rules::preflight::records::needed_modes;
use crate::rules::preflight::referenced::SERVICE_CA_GROUP;
use crate::rules::preflight::requirements::api_written_to;
use crate::yaml::Document;

/// The live counterparts of a bundle's objects.
pub struct Installed {
    /// The CSV holds the specs of the live Deployments.
    pub objects: Vec<Document>,
    /// The bundle's side, as the cluster's OLM reads it.
    pub wanted: Vec<Document>,
    /// What was not checked.
    pub findings: Findings,
    /// False if something could not be read. The bundle's own object then stands in, so that it shows no change.
    pub is_complete: bool,
}

struct LiveReader {
    client: Client,
    site: Site,
    unread: Findings,
}

pub fn installed(bundle: &Bundle, config: &Config, target: &ClusterChoice) -> Result<Installed> {
    let client = Client::connect(target)?;
    let site = Site::find(&client, bundle, config, target, Olm::V0, false);
    let mut reader = LiveReader { client, site, unread: Findings::default() };
    let (mut objects, mut findings) = (Vec::new(), Findings::default());
    let mut converted = BTreeSet::new();
    if let Some(wanted) = bundle.csv() {
        let csv = reader.csv(bundle, wanted, &mut findings);
        if let Some(csv) = Object::of(csv.root()).as_csv() {
            let owned: BTreeSet<_> = csv.owned_crds().items().map(|entry| entry.get("name").str()).collect();
            let dropped = owned.into_iter().filter(|name| bundle.crds().all(|crd| crd.name() != *name));
            objects.extend(dropped.filter_map(|name| reader.dropped_crd(name)));
            converted.extend(bundle.crds().map(|crd| crd.name()).filter(|name| csv.conversion_of(name).is_some()));
        }
        objects.push(csv);
    }
    let mode = InstallMode::usual(bundle.csv());
    let renders = [Olm::V0, Olm::V1].map(|olm| bundle.render(Placement::new(olm, &reader.site.namespace, mode)));
    // Only OLM v0 leaves a CSV, and only it stops at a file's first document.
    let olm = reader.site.records.installed(bundle, &reader.site.namespace).map_or(Olm::V1, |_| Olm::V0);
    let wanted = bundle.documents(olm);
    for object in wanted.iter().map(|it| Object::of(it.root())).filter(|object| object.as_csv().is_none()) {
        objects.extend(reader.manifest(object, &renders, converted.contains(object.name())));
    }
    let is_complete = reader.unread.not_checked.is_empty();
    findings.append(reader.unread);
    Ok(Installed { objects, wanted, findings, is_complete })
}

/// The OLM that has written a live object, if one has.
fn author_of(live: &Value) -> Option<Olm> {
    let has_label = |key: &str| live["metadata"]["labels"].get(key).is_some();
    let of_v0 = (has_label("olm.managed") || has_label("olm.owner")).then_some(Olm::V0);
    has_label(EXTENSION_LABEL).then_some(Olm::V1).or(of_v0)
}

impl LiveReader {
    /// The outer `None` means that it could not be read, which is put on record.
    fn read(&mut self, api_version: &str, kind: &str, name: &str) -> Option<Option<Value>> {
        let address = Address::new(kind, &self.site.namespace, name);
        let found = objects::object(&self.client, api_version, &address);
        found.map_err(|why| self.unread.not_checked(address.to_string(), why)).ok()
    }

    /// `renders` are those of OLM v0 and v1.
    fn manifest(&mut self, object: Object<'_>, renders: &[Rendered; 2], is_converted_by_olm: bool) -> Option<Document> {
        // OLM installs no other kinds.
        kinds::supported(object.kind())?;
        let wanted = object.to_json();
        let found = renders.iter().find_map(|it| Some((it.find(object.kind(), object.name())?, it)));
        let Some((created, among)) = found.filter(|(it, _)| !it.has_generated_name) else {
            // Nothing tells which of the cluster's objects it became.
            return Some(document(&wanted));
        };
        let api = api_written_to(created, among);
        if self.site.apis.serves(&api) == Ok(false) {
            return None;
        }
        let api_version = crate::olm::requirements::api_version(&api.group, &api.version);
        let Some(found) = self.read(&api_version, object.kind(), object.name()) else {
            return Some(document(&wanted));
        };
        let mut live = found?;
        let rendered = author_of(&live).map(|olm| &renders[usize::from(olm == Olm::V1)]);
        let made = rendered.and_then(|it| Some(it.to_json(it.find(object.kind(), object.name())?)));
        let mut made = as_written(made.unwrap_or_else(|| wanted.clone()), &wanted);
        if object.kind() == "Secret" {
            hide_secret(&mut live, &wanted);
        }
        if is_converted_by_olm && live["spec"]["conversion"]["strategy"] == "Webhook" {
            // OLM points the conversion at a Service of its own, and a certificate is put in.
            for side in [&mut live, &mut made] {
                put(side, "/spec", "conversion", wanted["spec"].get("conversion"));
            }
        }
        Some(document(&undo(object.kind(), as_written(live, &wanted), &made, &wanted, Author::Olm)))
    }

    fn dropped_crd(&mut self, name: &str) -> Option<Document> {
        let mut live = as_written(self.read(&usual_api_version(CRD), CRD, name)??, &Value::Null);
        settle(CRD, &mut live, &Value::Null);
        Some(document(&live))
    }

    fn csv(&mut self, bundle: &Bundle, wanted: Csv<'_>, findings: &mut Findings) -> Document {
        let is_listed = known(&self.site.records.operators, "the installed CSV", &mut self.unread).is_some();
        let name = self.site.records.installed(bundle, &self.site.namespace).map(|operator| operator.name.clone());
        if is_listed && name.is_none() {
            let why = format!("the namespace `{}` has no CSV of this package", self.site.namespace);
            findings.not_checked("the CSV, apart from its Deployments", why);
        }
        let found = name.and_then(|name| self.read(&usual_api_version(wanted.kind()), wanted.kind(), &name)?);
        let (olm, written) = (found.is_some().then_some(Olm::V0), wanted.to_json());
        // What OLM's own types lack is dropped on the way to the cluster.
        let decoded = decoded(&csv_shape::CSV, **wanted).finish(**wanted).root().to_json();
        let mut csv = found.unwrap_or_else(|| decoded.clone());
        let installed = document(&csv);
        if csv["metadata"]["name"] == written["metadata"]["name"] {
            // OLM writes the name of the release that it really replaced.
            put(&mut csv, "/spec", "replaces", written["spec"].get("replaces"));
        }
        if let Some(Value::Array(entries)) = csv.pointer_mut("/spec/install/spec/deployments") {
            entries.retain_mut(|entry| self.fill_deployment(entry, &installed, olm));
        }
        let (csv, decoded) = (as_written(csv, &written), as_written(decoded, &written));
        document(&undo(wanted.kind(), csv, &decoded, &written, Author::Olm))
    }

    /// Puts the live Deployment's spec in a CSV's entry. False if there is no such Deployment.
    fn fill_deployment(&mut self, entry: &mut Value, csv: &Document, olm: Option<Olm>) -> bool {
        let name = entry["name"].as_str().unwrap_or_default();
        let Some(found) = self.read("apps/v1", "Deployment", name) else { return true };
        let Some(mut live) = found else { return false };
        let (olm, mut spec, declared) = (olm.or(author_of(&live)), live["spec"].take(), &entry["spec"]);
        if let Some(template) = spec.get_mut("template") {
            unstamp(template, &declared["template"]);
        }
        let rendered = olm.map(|olm| render::render(vec![csv.clone()], self.placement(olm, csv)));
        if let Some(created) = rendered.as_ref().and_then(|it| it.find("Deployment", name)) {
            spec = self.unrendered(spec, created, declared, csv);
        }
        put(entry, "", "spec", Some(&spec));
        true
    }

    fn unrendered(&self, mut live: Value, created: &Created, declared: &Value, csv: &Document) -> Value {
        let mut made = created.object().get("spec").to_json();
        let name = Object::of(csv.root()).name();
        let is_its = |it: &Object<'_>| {
            it.namespace() == self.site.namespace
                && ["status.installedCSV", "status.currentCSV"].iter().any(|at| it.at(at).str() == name)
        };
        let subscription = facts::objects(&self.site.records.subscriptions).find(is_its);
        if let Some(template) = made.get_mut("template") {
            unstamp(template, &declared["template"]);
        }
        let mut configured = made.clone();
        if let Some((subscription, template)) = subscription.zip(configured.get_mut("template")) {
            overrides::apply(&subscription.at("spec.config").to_json(), template);
        }
        if self.site.apis.resources(SERVICE_CA_GROUP).is_ok_and(|served| !served.is_empty()) {
            with_proxy_of(&live, &mut configured);
        }
        live = undo("spec", live, &configured, &made, Author::Subscription);
        undo("spec", live, &made, declared, Author::Olm)
    }

    /// OLM v0 records in the CSV which namespaces it watches.
    fn placement(&self, olm: Olm, csv: &Document) -> Placement {
        let watched = Object::of(csv.root()).annotations().get(TARGET_NAMESPACES).str();
        let targets: Vec<_> = watched.split(',').collect();
        let mode = needed_modes(&self.site.namespace, &targets)[0];
        let targets = targets.into_iter().map(str::to_owned).collect();
        Placement { targets, ..Placement::new(olm, &self.site.namespace, mode) }
    }
}

/// Gives `spec` the proxy variables that OpenShift's OLM has put in `live`.
fn with_proxy_of(live: &Value, spec: &mut Value) {
    let variables = live["template"]["spec"]["containers"][0]["env"].as_array().into_iter().flatten();
    let of_proxy = variables.filter(|it| overrides::PROXY_VARIABLES.iter().any(|name| it["name"] == *name));
    if let Some(template) = spec.get_mut("template") {
        overrides::apply(&json!({"env": of_proxy.collect::<Vec<_>>()}), template);
    }
}

/// Sets or removes `key` in the map at `pointer`, if that is one.
fn put(target: &mut Value, pointer: &str, key: &str, value: Option<&Value>) {
    if let Some(Value::Object(map)) = target.pointer_mut(pointer) {
        match value {
            Some(value) => map.insert(key.to_owned(), value.clone()),
            None => map.remove(key),
        };
    }
}

/// With the `apiVersion`, the `status` and the server's part of the metadata as `wanted` has them.
fn as_written(mut object: Value, wanted: &Value) -> Value {
    let mut metadata = json!({"metadata": wanted["metadata"].as_object().cloned().unwrap_or_default()});
    for key in ["name", "labels", "annotations"] {
        put(&mut metadata, "/metadata", key, object["metadata"].get(key));
    }
    put(&mut object, "", "metadata", metadata.get("metadata"));
    put(&mut object, "", "status", wanted.get("status"));
    if let Some(api_version) = wanted.get("apiVersion") {
        put(&mut object, "", "apiVersion", Some(api_version));
    }
    unstamp(&mut object, wanted);
    object
}

/// Spells a Secret's entries as the bundle does, and keeps each value that the bundle lacks out of the report.
fn hide_secret(live: &mut Value, wanted: &Value) {
    let mut sections = json!({"data": {}, "stringData": {}});
    for (key, value) in live["data"].as_object().into_iter().flatten() {
        let (section, encoded) = match wanted["stringData"][key].as_str() {
            Some(plain) => ("stringData", json!(STANDARD.encode(plain))),
            None => ("data", wanted["data"][key].clone()),
        };
        sections[section][key] = if encoded == *value { wanted[section][key].clone() } else { json!("(hidden)") };
    }
    for section in ["data", "stringData"] {
        put(live, "", section, sections.get(section).filter(|entries| **entries != json!({})));
    }
}
