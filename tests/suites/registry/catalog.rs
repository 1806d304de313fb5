//! Catalog images, and templates whose bundles are in a registry.

use serde_json::json;

use super::images::{config, exported};
use crate::services::registry::Registry;
use crate::support::manual::{checkout, prompts, shell};
use crate::support::{Run, Sandbox, documents, items, kettle};

#[test]
fn a_catalog_is_laid_on_each_platform_of_its_base() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    kettle::releases(&sandbox, &["", ""]);
    sandbox.olmkit(&["catalog", "render", "kettle", "--out", "catalog"]).exits(0);
    let (base, image) =
        (registry.push_index("opm:1", &["linux/amd64", "linux/arm64"]), registry.reference("catalog:1"));
    let build =
        |base: &str| sandbox.olmkit(&["catalog", "build", "catalog", "--base", base, "--push", &image]).exits(0);
    let catalog = ("configs/kettle/catalog.yaml".to_owned(), 0o644, sandbox.read("catalog/kettle/catalog.yaml").into());
    let labels = json!({"operators.operatorframework.io.index.configs.v1": "/configs"});

    assert_eq!(build(&base).stdout.trim(), registry.crane(&["digest", &image]));
    assert!(registry.crane(&["validate", "--remote", &image]).starts_with("PASS"));
    for architecture in ["amd64", "arm64"] {
        let digest = registry.crane(&["digest", "--platform", &format!("linux/{architecture}"), &image]);
        let member = registry.reference(&format!("catalog@{digest}"));
        let of_base = ("name".to_owned(), 0o644, format!("opm:1-linux-{architecture}").into());
        assert_eq!(exported(&registry, &sandbox, &member), [catalog.clone(), of_base]);
        let config = config(&registry, &member);
        assert_eq!(config["architecture"], architecture);
        assert_eq!(
            config["config"],
            json!({"Labels": labels, "Entrypoint": ["/bin/opm"], "Cmd": ["serve", "/configs"]})
        );
    }

    build("scratch");
    assert_eq!(exported(&registry, &sandbox, &image), [catalog]);
    assert_eq!(config(&registry, &image)["config"], json!({"Labels": labels}));
}

#[test]
fn a_templates_images_are_pulled_when_no_folder_has_them() {
    let (registry, sandbox) = (Registry::start(), Sandbox::new());
    let push = |bundle: &String| {
        let digest = sandbox.olmkit(&["image", "push", bundle, &registry.reference("kettle:new")]).exits(0).stdout;
        json!({"Image": registry.reference(&format!("kettle@{}", digest.trim()))})
    };
    let bundles: Vec<_> = kettle::releases(&sandbox, &["", ""]).iter().map(push).collect();
    let template = json!({"Schema": "olm.semver", "GenerateMajorChannels": true, "Stable": {"Bundles": bundles}});
    sandbox.write("elsewhere/semver.yaml", template.to_string());

    let objects = documents(&sandbox.olmkit(&["catalog", "render", "elsewhere/semver.yaml"]).exits(0).stdout);
    assert_eq!(objects[1]["entries"][1], json!({"name": "kettle.v1.1.0", "replaces": "kettle.v1.0.0"}));
    // The same entries come from the folders, as the digests are known without a registry.
    let images = registry.reference("kettle@{{ digest }}");
    let from_folders = sandbox.olmkit(&["catalog", "render", "kettle", "--image-template", &images]).exits(0);
    assert_eq!(documents(&from_folders.stdout)[2..], objects[2..]);
}

#[test]
fn the_manual_adds_a_bundle_image_to_a_catalog_image() {
    let (registry, sandbox) = (Registry::start(), checkout());
    let bundle = |version: &str| registry.reference(&format!("example/kettle-bundle:{version}"));
    let catalog = |tag: &str| registry.reference(&format!("example/catalog:{tag}"));
    for version in ["0.1.0", "0.2.0", "0.3.0"] {
        sandbox.olmkit(&["image", "push", &format!("bundles/kettle/{version}"), &bundle(version)]).exits(0);
    }
    // The first catalog keeps its package in a file of another name, as opm's users often do.
    sandbox.write(
        "first/index.yaml",
        sandbox.olmkit(&["catalog", "render", &bundle("0.1.0"), &bundle("0.2.0")]).exits(0).stdout,
    );
    let base = registry.push_image("opm:1", "linux/amd64");
    sandbox.olmkit(&["catalog", "build", "first", "--base", &base, "--push", &catalog("0.2.0")]).exits(0);

    for command in prompts::<2>("catalogs.md") {
        Run::of(&mut shell(&sandbox, &command.replace("ghcr.io", &registry.host))).exits(0);
    }
    let [(path, _, bytes), _] = &exported(&registry, &sandbox, &catalog("0.3.0"))[..] else { panic!("not two files") };
    let objects = documents(str::from_utf8(bytes).unwrap());
    assert_eq!((path.as_str(), &objects.last().unwrap()["image"]), ("configs/index.yaml", &json!(bundle("0.3.0"))));
    let entries = items(&objects.iter().find(|object| object["name"] == "stable").unwrap()["entries"]);
    assert_eq!((entries.len(), &entries[2]["replaces"]), (3, &json!("kettle.v0.2.0")));
    sandbox.olmkit(&["catalog", "validate", &catalog("0.3.0")]).exits(0);

    registry.crane(&["mutate", "--label", "operators.operatorframework.io.index.database.v1=/index.db", &base]);
    sandbox.olmkit(&["catalog", "render", &bundle("0.3.0"), "--from-index", &base]).exits(2).says("opm migrate");
}
