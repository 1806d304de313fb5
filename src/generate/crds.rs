//! CRDs as files, and as the CSV's owned entries.

use serde_json::{Value, json};

use super::remedy::Remedy;
use super::run::Run;
use super::serving::Serving;
use super::{edit, history};
use crate::k8s::Crd;
use crate::k8s::crd::CrdVersion;
use crate::rules::generation::input::ENTRY_UNUSED;
use crate::rules::generation::losses::CRD_V1BETA1;
use crate::yaml::Node;

/// Ships each CRD whole, and returns an owned entry for each version that is served.
pub fn ship(run: &mut Run<'_>, base: &Value, serving: &Serving<'_>) -> Vec<Value> {
    let configured = run.settings.csv.owned.iter().cloned().map(Value::Object);
    let written: Vec<Value> =
        configured.chain(edit::items(&base["spec"]["customresourcedefinitions"]["owned"]).iter().cloned()).collect();
    let mut owned = Vec::new();
    for item in run.open("apiextensions.k8s.io", "CustomResourceDefinition") {
        let Some(crd) = item.as_crd() else { continue };
        if crd.is_v1beta1() {
            let message = format!("{} is `apiextensions.k8s.io/v1beta1`, which Kubernetes 1.22 removed", item.object);
            let remedy = Remedy::exclude(item.object, "Kubernetes no longer serves v1beta1 CRDs")
                .loses(&format!("the API {} does not exist", item.name()));
            run.stop_unless_accepted(&CRD_V1BETA1, item, item.get("apiVersion"), message, vec![remedy]);
        }
        let mut file = run.ship(item, "with all its versions, and owned by the CSV").take();
        remove_certificate_injection(&mut file);
        if serving.dropped_conversions.contains(&item.index) {
            edit::set(&mut file, &["spec"], "conversion", json!({"strategy": "None"}));
        }
        history::keep_stored_versions(
            &mut file,
            run.request.history,
            run.request.config,
            run.request.version,
            &mut run.findings,
        );
        if let Some(limit) = run.settings.trim_descriptions {
            let versions = file.pointer_mut("/spec/versions").and_then(Value::as_array_mut).into_iter().flatten();
            versions
                .filter_map(|version| version.pointer_mut("/schema/openAPIV3Schema"))
                .for_each(|schema| trim(schema, limit));
        }
        run.files.insert(item.index, file);
        let served = crd.versions().filter(|version| version.served);
        owned.extend(served.map(|version| entry(crd, version, &written, run.settings.automatic.descriptors)));
    }
    for (index, stale) in
        written.iter().enumerate().filter(|(_, entry)| owned.iter().all(|own| own["name"] != entry["name"]))
    {
        let message =
            format!("the hand-written entry for the CRD {} is left out: the source serves no such CRD", stale["name"]);
        run.findings.add(&ENTRY_UNUSED, run.request.config.node().at("csv.owned").item(index), message);
    }
    // The console shows them in this order, so the maintainer's comes first.
    let rank =
        |own: &Value, keys: &[&str]| written.iter().position(|entry| keys.iter().all(|key| entry[key] == own[key]));
    owned.sort_by_cached_key(|own| rank(own, &["name", "version"]).or(rank(own, &["name"])).unwrap_or(usize::MAX));
    owned
}

/// OLM puts in its own CA, and another injector would overwrite it.
fn remove_certificate_injection(crd: &mut Value) {
    edit::remove(crd, "/spec/conversion/webhook/clientConfig", "caBundle");
    edit::remove(crd, "/spec/conversion/webhookClientConfig", "caBundle");
    if let Some(metadata) = crd.get_mut("metadata") {
        edit::retain(metadata, "annotations", |key, _| {
            !key.starts_with("cert-manager.io/inject-") && !key.ends_with("/inject-cabundle")
        });
    }
}

/// Follows only the keywords that hold schemas, since a property may itself be called `description`.
fn trim(schema: &mut Value, limit: usize) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if limit == 0 {
        keywords.remove("description");
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("description", Value::String(text)) if text.chars().count() > limit => {
                let start: String = text.chars().take(limit).collect();
                *text =
                    start.rfind(". ").or(start.rfind(".\n")).map_or(start.trim_end(), |end| &start[..=end]).to_owned();
            }
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(|child| trim(child, limit)),
            ("items" | "additionalProperties", child) => trim(child, limit),
            _ => {}
        }
    }
}

/// A hand-written entry carries over to versions that it does not name.
fn entry(crd: Crd<'_>, version: CrdVersion<'_>, written: &[Value], derive_descriptors: bool) -> Value {
    let of_this_crd = || written.iter().filter(|entry| entry["name"] == crd.name());
    let fits = |entry: &&Value| entry["version"].is_null() || entry["version"] == version.name.str();
    let mut entry = json!({});
    // Reversed, so that the configuration's fields outrank the base CSV's.
    for layer in of_this_crd()
        .rev()
        .filter(fits)
        .chain(of_this_crd().take(1).filter(|_| !of_this_crd().any(|entry| fits(&entry))))
    {
        json_patch::merge(&mut entry, layer);
    }
    json_patch::merge(&mut entry, &json!({"name": crd.name(), "version": version.name.str(), "kind": crd.api_kind()}));
    if !derive_descriptors && of_this_crd().next().is_some() {
        return entry;
    }
    let mut defaults = vec![("displayName", json!(crd.api_kind())), ("description", json!(summary(version.schema)))];
    if derive_descriptors {
        let properties = version.schema.get("properties");
        defaults.push(("specDescriptors", descriptors(properties.get("spec"), spec_widgets)));
        defaults.push(("statusDescriptors", descriptors(properties.get("status"), status_widgets)));
    }
    for (key, value) in defaults.into_iter().filter(|(_, value)| *value != "" && *value != json!([])) {
        edit::map_at(&mut entry, &[]).entry(key).or_insert(value);
    }
    entry
}

/// The first sentence of a schema's description, on one line. OLM copies the CSV to every namespace, so it stays small.
fn summary(schema: Node<'_>) -> String {
    let paragraph = schema.get("description").str().split("\n\n").next().unwrap_or_default();
    let text = paragraph.split_whitespace().collect::<Vec<_>>().join(" ");
    let ends_a_sentence = |&(at, _): &(usize, &str)| text[at + 2..].starts_with(char::is_uppercase);
    let end = text.match_indices(". ").find(ends_a_sentence).map_or(text.len(), |(at, _)| at + 1);
    text[..end].to_owned()
}

fn descriptors(section: Node<'_>, widgets: fn(&str, Node<'_>) -> Vec<String>) -> Value {
    let mut properties: Vec<_> =
        section.get("properties").entries().filter(|(name, _)| !name.contains(['.', '[', ']'])).collect();
    properties.sort_by_key(|(name, _)| *name);
    let descriptor = |(name, schema): (&str, Node<'_>)| {
        let mut descriptor = json!({"path": name, "displayName": title(name)});
        if let Some(description) = Some(summary(schema)).filter(|text| !text.is_empty()) {
            edit::set(&mut descriptor, &[], "description", description);
        }
        let widgets = widgets(name, schema).into_iter().map(|widget| json!(format!("urn:alm:descriptor:{widget}")));
        edit::set_list(&mut descriptor, &[], "x-descriptors", widgets.collect());
        descriptor
    };
    properties.into_iter().map(descriptor).collect()
}

fn spec_widgets(name: &str, schema: Node<'_>) -> Vec<String> {
    let has = |property: &str| schema.get("properties").get(property).exists();
    let widget = match schema.get("type").str() {
        "string" if !schema.get("enum").is_empty() => {
            return schema.get("enum").strings().map(|choice| format!("com.tectonic.ui:select:{choice}")).collect();
        }
        "string" => "text",
        "boolean" => "booleanSwitch",
        "integer" if name == "replicas" => "podCount",
        "integer" | "number" => "number",
        "object" if has("limits") && has("requests") => "resourceRequirements",
        _ => return Vec::new(),
    };
    vec![format!("com.tectonic.ui:{widget}")]
}

fn status_widgets(name: &str, schema: Node<'_>) -> Vec<String> {
    match (name, schema.get("type").str()) {
        ("conditions", "array") => vec!["io.kubernetes.conditions".to_owned()],
        ("phase", "string") => vec!["io.kubernetes.phase".to_owned()],
        _ => Vec::new(),
    }
}

/// `maxURLLength` becomes `Max URL Length`.
fn title(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let mut title = String::new();
    for (index, &c) in chars.iter().enumerate() {
        let after_lower = index > 0 && chars[index - 1].is_lowercase();
        let starts_a_word =
            index > 0 && chars.get(index + 1..index + 3).is_some_and(|next| next.iter().all(|c| c.is_lowercase()));
        if c == '_' || c == '-' || (c.is_uppercase() && (after_lower || starts_a_word) && !title.ends_with(' ')) {
            title.push(' ');
        }
        if c != '_' && c != '-' {
            title.push(if title.is_empty() || title.ends_with(' ') { c.to_ascii_uppercase() } else { c });
        }
    }
    title.trim().to_owned()
}
