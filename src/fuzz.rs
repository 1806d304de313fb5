//! What `scripts/fuzz.sh` feeds with arbitrary bytes: each parser that this crate has, and what uses its result.

use serde_json::{Value, json};

use crate::config::Config;
use crate::config::patch::PatchBody;
use crate::config::selector::Selector;
use crate::generate::markers::{self, MarkedVersion};
use crate::generate::{Request, generate};
use crate::k8s::Object;
use crate::load::source;
use crate::olm::range::Range;
use crate::olm::{Package, version};
use crate::rules::hub::npm::NpmRange;
use crate::rules::hub::yaml::{mend, usual};
use crate::yaml::edit::{NewValue, Operation, Segment, edit};
use crate::yaml::{self, Document, Node};

/// A target panics where it finds a fault.
pub type FuzzTarget = fn(&[u8]);

/// By the name of their folder in `fuzz/seeds`.
pub const TARGETS: &[(&str, FuzzTarget)] = &[
    ("yaml", tree),
    ("edit", edits),
    ("style", style),
    ("range", range),
    ("selector", selector),
    ("patch", patch),
    ("markers", go_markers),
    ("config", config),
];

const MANIFESTS: &str = "
{apiVersion: v1, kind: Service, metadata: {name: web, namespace: home}, spec: {selector: {app: web}, ports: [{port: 443}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: home, labels: {tier: front}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: manager, image: 'example.com/web:1', args: [--peer=web.home.svc], env: [{name: A, value: b}]}]}
";

fn documents(bytes: &[u8]) -> Vec<Value> {
    source::file("input", bytes.to_vec()).documents().map(Node::to_json).collect()
}

fn each_object(visit: impl FnMut(Object<'_>)) {
    source::file("manifests", MANIFESTS.into()).documents().map(Object::of).for_each(visit);
}

/// Whatever is read must be written so that it reads back the same.
fn tree(bytes: &[u8]) {
    for value in documents(bytes) {
        for written in [yaml::to_string(&value), yaml::to_flow(&value)] {
            // Flow style has no way to write a very long key, and is used for short entries only.
            if written.len() < 1000 || written.ends_with('\n') {
                assert_eq!(documents(written.as_bytes()), std::slice::from_ref(&value), "{written}");
            }
        }
        assert_eq!(Document::from_json(&value, "").root().to_json(), value);
    }
}

/// An edit checks its own result, so this looks for a panic on the way there.
fn edits(bytes: &[u8]) {
    fn paths(value: &Value, path: Vec<Segment>, all: &mut Vec<Vec<Segment>>) {
        let keyed = value.as_object().into_iter().flatten().map(|(key, child)| (Segment::Key(key.clone()), child));
        let listed = value.as_array().into_iter().flatten().enumerate().map(|(at, child)| (Segment::Index(at), child));
        keyed.chain(listed).for_each(|(segment, child)| paths(child, [path.as_slice(), &[segment]].concat(), all));
        all.push(path);
    }
    let Ok(text) = str::from_utf8(bytes) else { return };
    let (mut all, new) = (Vec::new(), NewValue::from(json!({"new": ["a: b"]})));
    paths(&documents(bytes).into(), Vec::new(), &mut all);
    for path in all.iter().take(12) {
        for operation in [Operation::Set(&new), Operation::Append(&new), Operation::Remove, Operation::RenameKey("k")] {
            _ = edit(text, yaml::parse, path, operation);
        }
    }
}

/// Mending a file's style for the hubs' linter keeps its meaning, and the shortcut past that linter misses nothing.
fn style(bytes: &[u8]) {
    _ = str::from_utf8(bytes).map(usual::passes_rightly);
    if let Some(mended) = mend::in_place(bytes) {
        assert_eq!(documents(&mended), documents(bytes));
    }
}

fn go_markers(bytes: &[u8]) {
    let [name, group, version, kind] = ["webs.example.com", "example.com", "v1", "Web"].map(str::to_owned);
    let files = [source::file("api/v1/types.go", bytes.to_vec())];
    _ = markers::apply(&files, &mut Vec::new(), &[MarkedVersion { name, group, version, kind }]);
}

fn range(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (range, version) = text.split_once('\n').unwrap_or((&text, "1.2.3"));
    if let (Some(range), Some(version)) = (NpmRange::parse(range), version::tolerant(version)) {
        range.contains(&version);
    }
    if let (Ok(range), Some(version)) = (Range::parse(range), version::tolerant(version)) {
        assert_eq!(version::tolerant(&version.to_string()).as_ref(), Some(&version));
        range.contains(&version);
    }
}

fn selector(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for key in ["labelSelector", "name"] {
        if let Ok(selector) = serde_json::from_value::<Selector>(json!({key: text})) {
            each_object(|object| _ = selector.matches(object));
        }
    }
}

fn patch(bytes: &[u8]) {
    for change in documents(bytes).into_iter().filter_map(|content| PatchBody::new(content).ok()) {
        each_object(|object| _ = (change.names(object), change.apply(object)));
    }
}

/// A configuration can patch and add objects, so this reaches all of generation.
fn config(bytes: &[u8]) {
    let Ok(config) = Config::parse(&source::file("olmkit.yaml", bytes.to_vec())) else { return };
    let _ = generate(&Request {
        config: &config,
        package: "web",
        version: &semver::Version::new(1, 0, 0),
        manifests: &[source::file("manifests", MANIFESTS.into())],
        assets: &Default::default(),
        history: &Package::new(std::path::Path::new("web").into(), Vec::new(), Vec::new()),
        lock: &Default::default(),
        created_at: None,
    });
}

/// The seeds include each input that once made a target fail.
#[test]
fn no_seed_makes_its_target_panic() {
    for (name, target) in TARGETS {
        let seeds: Vec<_> =
            std::fs::read_dir(format!("{}/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap().collect();
        assert!(!seeds.is_empty());
        seeds.into_iter().for_each(|seed| target(&std::fs::read(seed.unwrap().path()).unwrap()));
    }
}
