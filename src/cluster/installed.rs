//! The cluster's side of `diff --live`: what is installed, written as a bundle would have it.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::client::Client;
use super::defaults::settle;
use super::kubeconfig::Target;
use super::survey::{self, Site, document, usual_api_version};
use crate::config::Config;
use crate::error::Result;
use crate::finding::Findings;
use crate::k8s::Object;
use crate::olm::{Bundle, Csv, kinds};
use crate::rules::preflight::facts::{Address, Api, known};
use crate::yaml::Document;

/// The live counterparts of a bundle's objects.
pub struct Installed {
    /// The CSV holds the specs of the live Deployments.
    pub objects: Vec<Document>,
    /// What was not checked.
    pub findings: Findings,
    /// False if something could not be read. The bundle's own object then stands in, so that it shows no change.
    pub is_complete: bool,
}

struct Reader {
    client: Client,
    site: Site,
    unread: Findings,
}

pub fn installed(bundle: &Bundle, config: &Config, target: &Target) -> Result<Installed> {
    let client = Client::connect(target)?;
    let site = survey::site(&client, bundle, config, target);
    let mut reader = Reader { client, site, unread: Findings::default() };
    let (mut objects, mut findings) = (Vec::new(), Findings::default());
    let mut converted = BTreeSet::new();
    if let Some(wanted) = bundle.csv() {
        let csv = reader.csv(bundle, wanted, &mut findings);
        if let Some(csv) = Object::of(csv.root()).as_csv() {
            let owned: BTreeSet<_> = csv.owned_crds().items().map(|entry| entry.get("name").str()).collect();
            let dropped = owned.into_iter().filter(|name| bundle.crds().all(|crd| crd.name() != *name));
            objects.extend(dropped.filter_map(|name| reader.dropped_crd(name)));
            let names = csv.webhooks().items().flat_map(|webhook| webhook.get("conversionCRDs").strings());
            converted.extend(names.map(str::to_owned));
        }
        objects.push(csv);
    }
    for wanted in bundle.objects().filter(|object| object.as_csv().is_none()) {
        objects.extend(reader.manifest(wanted, converted.contains(wanted.name())));
    }
    let is_complete = reader.unread.not_checked.is_empty();
    findings.append(reader.unread);
    Ok(Installed { objects, findings, is_complete })
}

impl Reader {
    /// The outer `None` means that it could not be read, which is put on record.
    fn read(&mut self, api_version: &str, kind: &str, name: &str) -> Option<Option<Value>> {
        let address = Address::new(kind, &self.site.namespace, name);
        let found = survey::object(&self.client, api_version, &address);
        found.map_err(|why| self.unread.not_checked(address.to_string(), why)).ok()
    }

    fn manifest(&mut self, object: Object<'_>, is_converted_by_olm: bool) -> Option<Document> {
        let api = Api::new(object.group(), object.version(), object.kind());
        // OLM installs no other kinds, and nothing can exist of a kind that is not served.
        kinds::supported(object.kind()).filter(|_| self.site.apis.serves(&api) != Ok(false))?;
        let wanted = object.to_json();
        let Some(found) = self.read(object.api_version(), object.kind(), object.name()) else {
            return Some(document(&wanted));
        };
        let mut live = found?;
        if object.kind() == "Secret" {
            hide_secret(&mut live, &wanted);
        }
        if is_converted_by_olm && live["spec"]["conversion"]["strategy"] == "Webhook" {
            // OLM points the conversion at a Service of its own.
            put(&mut live, "/spec", "conversion", wanted["spec"].get("conversion"));
        }
        Some(document(&as_manifest(live, &wanted)))
    }

    fn dropped_crd(&mut self, name: &str) -> Option<Document> {
        let kind = "CustomResourceDefinition";
        let live = self.read(&usual_api_version(kind), kind, name)??;
        Some(document(&as_manifest(live, &Value::Null)))
    }

    fn csv(&mut self, bundle: &Bundle, wanted: Csv<'_>, findings: &mut Findings) -> Document {
        let is_listed = known(&self.site.olm.operators, "the installed CSV", &mut self.unread).is_some();
        let name = self.site.olm.installed(bundle, &self.site.namespace).map(|operator| operator.name.clone());
        if is_listed && name.is_none() {
            let why = format!("the namespace `{}` has no CSV of this package", self.site.namespace);
            findings.not_checked("the CSV, apart from its Deployments", why);
        }
        let found = name.and_then(|name| self.read(&usual_api_version(wanted.kind()), wanted.kind(), &name)?);
        let wanted = wanted.to_json();
        let mut csv = found.unwrap_or_else(|| wanted.clone());
        if csv["metadata"]["name"] == wanted["metadata"]["name"] {
            // OLM writes the name of the release that it really replaced.
            put(&mut csv, "/spec", "replaces", wanted["spec"].get("replaces"));
        }
        let annotations = csv["metadata"]["annotations"].clone();
        if let Some(Value::Array(entries)) = csv.pointer_mut("/spec/install/spec/deployments") {
            entries.retain_mut(|entry| self.fill_deployment(entry, &annotations));
        }
        document(&as_manifest(csv, &wanted))
    }

    /// Puts the live Deployment's spec in a CSV's entry. False if there is no such Deployment.
    fn fill_deployment(&mut self, entry: &mut Value, of_csv: &Value) -> bool {
        let name = entry["name"].as_str().unwrap_or_default();
        let Some(found) = self.read("apps/v1", "Deployment", name) else { return true };
        let Some(mut live) = found else { return false };
        let declared = &entry["spec"];
        // OLM copies the CSV's annotations to the pods, and keeps one old revision whatever the CSV says.
        if let Some(Value::Object(annotations)) = live.pointer_mut("/spec/template/metadata/annotations") {
            let own = &declared["template"]["metadata"]["annotations"];
            annotations.retain(|key, value| own.get(key).is_some() || of_csv.get(key) != Some(value));
        }
        if live["spec"]["revisionHistoryLimit"] == 1 {
            put(&mut live, "/spec", "revisionHistoryLimit", declared.get("revisionHistoryLimit"));
        }
        put(entry, "", "spec", live.get("spec"));
        true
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

fn as_manifest(mut live: Value, wanted: &Value) -> Value {
    let mut metadata = json!({"metadata": wanted["metadata"].as_object().cloned().unwrap_or_default()});
    for key in ["name", "labels", "annotations"] {
        put(&mut metadata, "/metadata", key, live["metadata"].get(key));
    }
    put(&mut live, "", "metadata", metadata.get("metadata"));
    put(&mut live, "", "status", wanted.get("status"));
    let kind = live["kind"].as_str().unwrap_or_default().to_owned();
    settle(&kind, &mut live, wanted);
    live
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
