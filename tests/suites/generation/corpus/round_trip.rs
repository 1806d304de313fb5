//! Each package's newest bundle, turned back into plain manifests, must generate to the same meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::generation::olm;
use crate::services::newest_bundles;
use crate::support::project::{Written, identity};
use crate::support::{Sandbox, items, text, tree};

#[test]
fn at_least_95_percent_of_the_newest_bundles_survive_a_round_trip() {
    let bundles = newest_bundles();
    let unequal: Vec<String> =
        bundles.par_iter().filter_map(|dir| Some(format!("{}: {}", dir.display(), round_trip(dir).err()?))).collect();
    println!("{} of {} are equal\n{}", bundles.len() - unequal.len(), bundles.len(), unequal.join("\n"));
    assert!(bundles.len() > 200 && unequal.len() * 20 <= bundles.len());
}

fn round_trip(dir: &Path) -> Result<(), String> {
    let published = Written::read(dir);
    // Where its bindings expect it to be installed, if they say.
    let accounts = accounts(&published);
    let mut subjects = published.objects.iter().flat_map(|object| items(&object["subjects"]));
    let pinned = subjects
        .find(|subject| accounts.contains(text(&subject["name"])))
        .and_then(|subject| subject["namespace"].as_str());
    let namespace = pinned.unwrap_or("round-trip");
    let mut manifests = olm::objects(&published, namespace);
    for object in manifests
        .iter_mut()
        .filter(|object| !text(&object["kind"]).starts_with("Cluster") && object["kind"] != "CustomResourceDefinition")
    {
        object["metadata"]["namespace"] = namespace.into();
    }
    let sandbox = Sandbox::new();
    sandbox.write("in.json", json!(manifests).to_string());
    let version = text(&published.csv["spec"]["version"]);
    for args in [
        &["init", "pkg", "--from-bundle", dir.to_str().unwrap(), "--from", "in.json"][..],
        &["generate", "pkg", version, "--out", "out"],
    ] {
        let run = sandbox.json(args);
        if run.code != 0 {
            let findings = if run.code == 1 { run.findings() } else { Vec::new() };
            let errors = findings.iter().filter(|finding| finding["severity"] == "error");
            return Err(errors
                .map(|error| format!("[{}] {} ", text(&error["rule"]), text(&error["message"])))
                .take(2)
                .collect::<String>()
                + &run.stderr);
        }
    }
    let (before, after) = (
        meaning(&published, dir, namespace),
        meaning(&Written::read(sandbox.path("out")), &sandbox.path("out"), namespace),
    );
    let is_missing =
        |key: &&String| after.get(*key) != before.get(*key) && (before.contains_key(*key) || !is_derived(key));
    let differing: BTreeSet<&String> = before.keys().chain(after.keys()).filter(is_missing).collect();
    if differing.is_empty() {
        Ok(())
    } else {
        Err(format!("differs in {:?}", Vec::from_iter(differing.iter().take(4))))
    }
}

/// What olmkit fills in where the published bundle has nothing.
fn is_derived(key: &str) -> bool {
    [
        "owned ",
        "related ",
        "annotation containerImage",
        "annotation alm-examples",
        "annotation operatorframework.io/suggested-namespace",
    ]
    .iter()
    .any(|prefix| key.starts_with(prefix))
}

fn accounts(bundle: &Written) -> BTreeSet<&str> {
    let entries = bundle.install("permissions").iter().chain(bundle.install("clusterPermissions"));
    let shipped = bundle.objects.iter().filter(|object| object["kind"] == "ServiceAccount");
    entries
        .map(|entry| text(&entry["serviceAccountName"]))
        .chain(shipped.map(|account| text(&account["metadata"]["name"])))
        .collect()
}

/// Without nulls and empty collections at the top of a map, which mean nothing in the places that this is used.
fn pruned(value: &Value) -> Value {
    let entries = value.as_object().into_iter().flatten();
    entries
        .filter(|(_, value)| !value.is_null() && **value != json!([]) && **value != json!({}))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

/// A bundle as facts by name: what OLM would create, who may do what, and the metadata.
fn meaning(bundle: &Written, dir: &Path, namespace: &str) -> BTreeMap<String, Value> {
    let mut facts = BTreeMap::new();
    let objects = olm::objects(bundle, namespace);
    for object in &objects {
        let mut content = pruned(object);
        content.as_object_mut().unwrap().retain(|key, _| key != "metadata" && key != "status");
        match text(&object["kind"]) {
            "RoleBinding" | "ClusterRoleBinding" => {
                facts.extend(grants(object, &objects, namespace).into_iter().map(|grant| (grant, json!(true))))
            }
            // A bound role counts through its grants.
            "Role" | "ClusterRole"
                if objects.iter().any(|binding| binding["roleRef"]["name"] == object["metadata"]["name"]) => {}
            "ServiceAccount" if object["metadata"]["name"] == "default" => {}
            "ServiceAccount" => drop(facts.insert(identity(object), json!(true))),
            _ => {
                content["labels"] = pruned(&object["metadata"]["labels"]);
                content.pointer_mut("/webhooks/0").into_iter().for_each(|webhook| *webhook = pruned(webhook));
                facts.insert(identity(object), content);
            }
        }
    }
    let (csv, spec) = (&bundle.csv, &bundle.csv["spec"]);
    for key in [
        "displayName",
        "description",
        "icon",
        "keywords",
        "maintainers",
        "provider",
        "links",
        "maturity",
        "minKubeVersion",
        "nativeAPIs",
    ] {
        let is_blank = spec[key][0]["base64data"] == "" || spec[key].is_null();
        facts.extend((!is_blank).then(|| (format!("spec {key}"), spec[key].clone())));
    }
    facts.insert("name".to_owned(), csv["metadata"]["name"].clone());
    facts.insert("required".to_owned(), json!(items(&spec["customresourcedefinitions"]["required"])));
    facts.extend(
        items(&spec["installModes"])
            .iter()
            .filter(|mode| mode["supported"] == true)
            .map(|mode| (format!("mode {}", mode["type"]), json!(true))),
    );
    facts.extend(
        items(&spec["relatedImages"]).iter().map(|related| (format!("related {}", related["image"]), json!(true))),
    );
    for owned in items(&spec["customresourcedefinitions"]["owned"]) {
        let fields = pruned(owned);
        facts.extend(
            fields
                .as_object()
                .unwrap()
                .iter()
                .map(|(key, value)| (format!("owned {} {} {key}", owned["name"], owned["version"]), value.clone())),
        );
    }
    let as_text = |value: &Value| json!(value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    let of_this_release = ["createdAt", "olm.skipRange"];
    for (section, label) in [("annotations", "annotation"), ("labels", "label")] {
        let entries = pruned(&csv["metadata"][section]);
        let lasting = entries
            .as_object()
            .unwrap()
            .iter()
            .filter(|(key, value)| !of_this_release.contains(&key.as_str()) && **value != "");
        facts.extend(lasting.map(|(key, value)| {
            let is_json = key.ends_with("-template") || key == "alm-examples";
            (
                format!("{label} {key}"),
                serde_json::from_str(text(value)).ok().filter(|_| is_json).unwrap_or_else(|| as_text(value)),
            )
        }));
    }
    // opm finds these by their content, and passes over a file that does not parse.
    let parse = |(_, bytes): &(_, Vec<u8>)| yaml_serde::from_slice::<Value>(bytes).ok();
    let metadata: Vec<Value> = tree(&dir.join("metadata")).iter().filter_map(parse).collect();
    for file in ["annotations", "dependencies", "properties"] {
        let content =
            metadata.iter().map(|root| root[file].clone()).find(|content| !content.is_null()).unwrap_or_default();
        facts.extend(items(&content).iter().map(|entry| (format!("{file} {entry}"), json!(true))));
        let about_the_bundle = content
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(key, _)| key.contains(".bundle.") || key.contains("openshift"));
        facts.extend(
            about_the_bundle
                .map(|(key, value)| (format!("{file} {key}"), json!(text(&as_text(value)).replace(' ', "")))),
        );
    }
    facts
}

/// One line for each subject and rule of a binding; the role's name stands for rules that are not known.
fn grants(binding: &Value, objects: &[Value], namespace: &str) -> Vec<String> {
    let reference = &binding["roleRef"];
    let role =
        objects.iter().find(|role| role["kind"] == reference["kind"] && role["metadata"]["name"] == reference["name"]);
    let create =
        |group: &str, resource: &str| json!({"apiGroups": [group], "resources": [resource], "verbs": ["create"]});
    let rules = match (role, text(&reference["name"])) {
        (Some(role), _) => items(&role["rules"]).to_vec(),
        (None, "cluster-admin") => vec![
            json!({"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}),
            json!({"nonResourceURLs": ["*"], "verbs": ["*"]}),
        ],
        (None, "system:auth-delegator") => vec![
            create("authentication.k8s.io", "tokenreviews"),
            create("authorization.k8s.io", "subjectaccessreviews"),
        ],
        (None, name) => vec![json!(name)],
    };
    let line = |subject: &Value, rule: &Value| {
        let place = subject["namespace"].as_str().unwrap_or(namespace);
        format!("grant {} {place}/{} {rule}", text(&binding["kind"]), text(&subject["name"]))
    };
    items(&binding["subjects"]).iter().flat_map(|subject| rules.iter().map(move |rule| line(subject, rule))).collect()
}
