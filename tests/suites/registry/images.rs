//! Images between olmkit and crane, in both directions.

use std::io::Read;

use serde_json::{Value, json};

use crate::services::registry::{PASSWORD, Registry, archive, login};
use crate::support::{Sandbox, kettle, tree};

/// The files of an image as crane flattens it, sorted, with their modes.
pub fn exported(registry: &Registry, sandbox: &Sandbox, reference: &str) -> Vec<(String, u32, Vec<u8>)> {
    let path = sandbox.path("export.tar");
    registry.crane(&["export", reference, path.to_str().unwrap()]);
    let mut archive = tar::Archive::new(std::fs::File::open(path).unwrap());
    let mut files = Vec::new();
    for mut entry in archive.entries().unwrap().map(Result::unwrap).filter(|it| it.header().entry_type().is_file()) {
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        files.push((entry.path().unwrap().display().to_string(), entry.header().mode().unwrap(), bytes));
    }
    files.sort();
    files
}

pub fn config(registry: &Registry, reference: &str) -> Value {
    serde_json::from_str(&registry.crane(&["config", reference])).unwrap()
}

#[test]
fn crane_reads_what_olmkit_pushed() {
    for registry in [Registry::start(), Registry::start_with_password()] {
        let sandbox = Sandbox::new();
        sandbox.write(".docker/config.json", login(&registry.host, PASSWORD));
        kettle::releases(&sandbox, &["files: {tests/scorecard/config.yaml: 'stages: []'}"]);
        let published: Vec<_> = tree(&sandbox.path("kettle/1.0.0"))
            .into_iter()
            .map(|(path, bytes)| (path.display().to_string(), 0o644, bytes))
            .collect();
        sandbox.write("kettle/1.0.0/extras.yaml", "kind: ResourceQuota");
        sandbox.write("kettle/1.0.0/bundle.Dockerfile", "FROM scratch");
        let reference = registry.reference("tea/kettle:1.0.0");

        let built = sandbox.olmkit(&["image", "build", "kettle/1.0.0", "--out", "layout"]).exits(0).stdout;
        let pushed = sandbox.olmkit(&["image", "push", "kettle/1.0.0", &reference]).exits(0).stdout;

        assert_eq!(built, pushed);
        assert_eq!(registry.crane(&["digest", &reference]), built.trim());
        assert!(registry.crane(&["validate", "--remote", &reference]).starts_with("PASS"));
        assert_eq!(exported(&registry, &sandbox, &reference), published);
        let config = config(&registry, &reference);
        assert_eq!(config["config"]["Labels"], sandbox.yaml("kettle/1.0.0/metadata/annotations.yaml")["annotations"]);
        assert_eq!([&config["os"], &config["architecture"]], ["linux", "amd64"]);

        let copy = registry.reference("tea/from-layout:1");
        registry.crane(&["push", sandbox.path("layout").to_str().unwrap(), &copy]);
        assert_eq!(registry.crane(&["digest", &copy]), built.trim());
    }
}

#[test]
fn olmkit_reads_what_crane_assembled() {
    for registry in [Registry::start(), Registry::start_with_password()] {
        let sandbox = Sandbox::new();
        sandbox.write(".docker/config.json", login(&registry.host, PASSWORD));
        kettle::releases(&sandbox, &["", "crd: {/spec/scope: Cluster}"]);
        let file = |path: &str| sandbox.read(format!("kettle/1.0.0/{path}"));
        let (csv, crd, annotations) = (file(kettle::CSV), file(kettle::CRD), file(kettle::ANNOTATIONS));
        let layers = [
            archive(&[(kettle::CSV, b"stale"), (kettle::CRD, crd.as_bytes()), ("manifests/gone.yaml", b"[")]),
            archive(&[(kettle::ANNOTATIONS, annotations.as_bytes())]),
            archive(&[(kettle::CSV, csv.as_bytes()), ("manifests/.wh.gone.yaml", b"")]),
        ];
        let (image, index) = (registry.reference("kettle:1.0.0"), registry.reference("kettle:index"));
        let mut args = vec!["append".to_owned(), format!("--new_tag={image}")];
        for (number, layer) in layers.iter().enumerate() {
            sandbox.write(format!("{number}.tar"), layer);
            args.push(format!("--new_layer={}", sandbox.path(format!("{number}.tar")).display()));
        }
        let pinned = registry.crane(&args.iter().map(String::as_str).collect::<Vec<_>>());
        registry.crane(&["index", "append", "--manifest", &image, "--tag", &index]);

        for reference in [&image, &pinned, &index] {
            assert_eq!(sandbox.json(&["validate", reference]).exits(0).json()["summary"]["bundles"], 1);
            assert_eq!(sandbox.json(&["diff", reference, "kettle/1.0.0"]).exits(0).json()["changes"], json!([]));
        }
        sandbox.copy(sandbox.path("kettle/1.1.0"), "bundle");
        sandbox.olmkit(&["validate", "bundle"]).exits(0);
        sandbox.olmkit(&["validate", "bundle", "--previous", &image]).exits(1).says("upgrade-crd-scope-changed");
        sandbox.olmkit(&["validate", &registry.reference("kettle:absent")]).exits(2).says("404");
        let other = registry.push_image("operator:1", "linux/amd64");
        sandbox.olmkit(&["validate", &other]).exits(2).says("is not a bundle image");
    }
}

#[test]
fn the_images_suite_tells_a_missing_image_from_one_that_cannot_be_asked_about() {
    let (open, closed, sandbox) = (Registry::start(), Registry::start_with_password(), Sandbox::new());
    for (image, expected) in [
        (open.push_image("operator:1", "linux/amd64"), None),
        (open.reference("operator:2"), Some("image-missing")),
        (closed.reference("operator:1"), Some("image-unconfirmed")),
    ] {
        kettle::releases(&sandbox, &[""]);
        let csv = format!("kettle/1.0.0/{}", kettle::CSV);
        sandbox.write(&csv, sandbox.read(&csv).replace("example.com/kettle/operator:1.0.0", &image));
        let run = sandbox.json(&["validate", "kettle", "--suite", "images", "--offline"]);
        for rule in ["image-missing", "image-unconfirmed"] {
            assert_eq!(!run.findings_of(rule).is_empty(), expected == Some(rule), "{}", run.stdout);
        }
    }
}
