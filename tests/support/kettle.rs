//! The healthy bundle in `tests/fixtures`, and edits to it.
//!
//! An edit is a YAML map. Each of these keys takes a map from JSON pointers to new values, where `-` appends
//! to a list, missing parents are created and the value `~remove` deletes:
//!
//! | Key | The pointer starts at |
//! |---|---|
//! | `csv`, `crd` | The object |
//! | `annotations` | The map in `metadata/annotations.yaml` |
//! | `deployment`, `pod`, `container` | The CSV's first deployment entry, its pod spec, its first container |
//! | `schema` | The schema of `spec` in the CRD's first version |
//!
//! `files` maps paths in the bundle to an object, to text, or to null to leave that file or folder out.
//! The text `~noise N` stands for a ConfigMap with N bytes that do not compress, and `~link TARGET` for a symbolic
//! link. `version` names the release.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Sandbox, documents, text};

pub const CSV: &str = "manifests/kettle.clusterserviceversion.yaml";
pub const CRD: &str = "manifests/kettle.example.com_kettles.yaml";
pub const ANNOTATIONS: &str = "metadata/annotations.yaml";

const DEPLOYMENT: &str = "/spec/install/spec/deployments/0";

/// Writes the package `kettle`, a release for each edit: 1.0.0, then 1.1.0 replacing it, and so on.
/// Returns the bundles' folders.
pub fn package(sandbox: &Sandbox, edits: &[Value]) -> Vec<String> {
    let mut previous = None;
    let write = |(minor, edit): (usize, &Value)| {
        let version = edit["version"].as_str().map_or_else(|| format!("1.{minor}.0"), str::to_owned);
        let dir = format!("kettle/{version}");
        bundle(sandbox, &dir, &version, previous.replace(version.clone()).as_deref(), edit);
        dir
    };
    edits.iter().enumerate().map(write).collect()
}

/// Like [`package`], with each edit as YAML text.
pub fn releases(sandbox: &Sandbox, edits: &[&str]) -> Vec<String> {
    package(sandbox, &edits.iter().map(|edit| documents(edit).pop().unwrap_or_default()).collect::<Vec<_>>())
}

/// The keys of an edit, each with its file and its pointer there. The innermost come first.
pub fn roots() -> [(&'static str, &'static str, String); 7] {
    [
        ("container", CSV, format!("{DEPLOYMENT}/spec/template/spec/containers/0")),
        ("pod", CSV, format!("{DEPLOYMENT}/spec/template/spec")),
        ("deployment", CSV, DEPLOYMENT.to_owned()),
        ("csv", CSV, String::new()),
        ("schema", CRD, "/spec/versions/0/schema/openAPIV3Schema/properties/spec".to_owned()),
        ("crd", CRD, String::new()),
        ("annotations", ANNOTATIONS, "/annotations".to_owned()),
    ]
}

pub fn bundle(sandbox: &Sandbox, dir: &str, version: &str, replaces: Option<&str>, edit: &Value) {
    let mut files: BTreeMap<&str, Value> = [
        (CSV, include_str!("../fixtures/csv.yaml")),
        (CRD, include_str!("../fixtures/crd.yaml")),
        (ANNOTATIONS, include_str!("../fixtures/annotations.yaml")),
    ]
    .map(|(path, source)| (path, documents(source).remove(0)))
    .into();
    let csv = files.get_mut(CSV).unwrap();
    csv["metadata"]["name"] = json!(format!("kettle.v{version}"));
    csv["spec"]["version"] = json!(version);
    if let Some(replaces) = replaces {
        csv["spec"]["replaces"] = json!(format!("kettle.v{replaces}"));
    }
    let roots = roots();
    for key in entries(edit).map(|(key, _)| key) {
        assert!(
            ["files", "version"].contains(&key.as_str()) || roots.iter().any(|root| root.0 == key),
            "unknown edit `{key}`"
        );
    }
    for (key, file, root) in roots {
        for (pointer, value) in entries(&edit[key]) {
            set(files.get_mut(file).unwrap(), &format!("{root}{pointer}"), value.clone());
        }
    }
    for (path, content) in entries(&edit["files"]) {
        files.retain(|known, _| !std::path::Path::new(known).starts_with(path));
        files.insert(path, content.clone());
    }
    for (path, content) in files.iter().filter(|(_, content)| !content.is_null()) {
        write(sandbox, &format!("{dir}/{path}"), content);
    }
}

fn write(sandbox: &Sandbox, path: &str, content: &Value) {
    match text(content).split_once(' ') {
        Some(("~noise", size)) => {
            let data = json!({"noise": noise(size.parse().unwrap())});
            write(
                sandbox,
                path,
                &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "noise"}, "data": data}),
            );
        }
        #[cfg(unix)]
        Some(("~link", target)) => {
            std::fs::create_dir_all(sandbox.path(path).parent().unwrap()).unwrap();
            std::os::unix::fs::symlink(target, sandbox.path(path)).unwrap();
        }
        _ if content.is_string() => sandbox.write(path, text(content)),
        // JSON is YAML, and no reader can take its strings for anything else.
        _ => sandbox.write(path, format!("{content:#}\n")),
    }
}

/// Letters and digits from a fixed seed.
pub fn noise(size: usize) -> String {
    let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    let states =
        std::iter::successors(Some(1u64), |state| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1)));
    states.skip(1).take(size).map(|state| alphabet[(state >> 33) as usize % alphabet.len()]).collect()
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// Sets the value at a JSON pointer, as described above.
pub fn set(target: &mut Value, pointer: &str, value: Value) {
    let Some(rest) = pointer.strip_prefix('/') else {
        assert!(pointer.is_empty(), "`{pointer}` is not a JSON pointer");
        return *target = value;
    };
    let (token, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let token = token.replace("~1", "/").replace("~0", "~");
    let remove = rest.is_empty() && value == "~remove";
    if target.is_null() && (token == "-" || token == "0") {
        *target = json!([]);
    }
    match target {
        Value::Array(list) if remove => drop(list.remove(token.parse().unwrap())),
        Value::Array(list) => {
            let index = token.parse().unwrap_or(list.len());
            list.resize(list.len().max(index + 1), Value::Null);
            set(&mut list[index], rest, value);
        }
        Value::Object(map) if remove => drop(map.remove(&token).expect("nothing to remove")),
        _ => set(&mut target[token], rest, value),
    }
}
