//! What `catalog render` and `catalog build` do to what is there already.

use std::process::Stdio;

use serde_json::json;

use super::{IMAGES, find};
use crate::support::{Run, Sandbox, documents, items, kettle, tree};

const FILE: &str = "catalog/kettle/catalog.yaml";

fn render(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.olmkit(&[&["catalog", "render", IMAGES], args].concat())
}

/// A catalog of the first release, and a second release that it lacks.
fn behind() -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    render(&sandbox, &["kettle", "--out", "catalog"]).exits(0);
    kettle::releases(&sandbox, &["", ""]);
    sandbox
}

#[cfg(unix)]
#[test]
fn runs_at_the_same_time_all_add_their_release() {
    let sandbox = behind();
    let versions = ["1.2.0", "1.3.0", "1.4.0", "1.5.0", "1.6.0", "1.7.0"];
    versions.iter().for_each(|it| kettle::bundle(&sandbox, &format!("{it}/bundle"), it, None, &json!(null)));
    let start = |version| {
        let args = ["catalog", "render", &format!("{version}/bundle"), IMAGES, "--into", "catalog"];
        sandbox.command(&args).stderr(Stdio::null()).spawn().unwrap()
    };
    for mut run in versions.map(start) {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(items(&find(&documents(&sandbox.read(FILE)), "olm.channel", "stable")["entries"]).len(), 7);
    sandbox.olmkit(&["catalog", "validate", "catalog"]).exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_kill_in_the_middle_of_a_write_leaves_the_catalog_as_it_was() {
    let sandbox = behind();
    let before = tree(&sandbox.path("catalog"));
    let script = format!("ulimit -c 0 -f 1; olmkit catalog render kettle '{IMAGES}' --into catalog");
    assert_ne!(Run::of(&mut crate::support::manual::shell(&sandbox, &script)).code, 0);
    assert_eq!(tree(&sandbox.path("catalog")), before);
}

#[test]
fn the_next_run_mends_what_a_kill_left() {
    let whole = |sandbox: &Sandbox| documents(&render(sandbox, &["kettle"]).stdout);
    let sandbox = behind();
    let [package, old_channel, _] = &documents(&sandbox.read(FILE))[..] else { panic!() };
    let [_, channel, first, second] = &whole(&sandbox)[..] else { panic!() };
    // The channel and the bundles are in two files, and only one of them was written.
    for (channel, bundles) in [(channel, format!("{first}")), (old_channel, format!("{first}{second}"))] {
        sandbox.write(FILE, format!("{package}{bundles}"));
        sandbox.write("catalog/kettle/channel.json", channel.to_string());
        sandbox.write("catalog/kettle/.olmkit-Ab12Cd", "schema: olm.pack");
        render(&sandbox, &["kettle/1.1.0", "--into", "catalog"]).exits(0).says("Removed catalog/kettle/.olmkit-Ab12Cd");
        assert_eq!(documents(&render(&sandbox, &["kettle", "--from", "catalog"]).exits(0).stdout), whole(&sandbox));
    }
}

#[test]
fn out_neither_doubles_a_package_nor_loses_one() {
    let sandbox = behind();
    sandbox.write("catalog/README.md", "The olm.package of kettle: see: below");
    render(&sandbox, &["kettle", "--out", "catalog"]).exits(0);
    let before = tree(&sandbox.path("catalog"));
    render(&sandbox, &["kettle", "--out", "catalog", "--format=json"]).exits(2).says(FILE).says("have it twice");
    assert_eq!(tree(&sandbox.path("catalog")), before);

    sandbox.write(FILE, sandbox.read(FILE) + "---\nschema: olm.package\nname: pot\n");
    render(&sandbox, &["kettle", "--out", "catalog"]).exits(2).says("holds `pot`, which would be lost");
    sandbox.write("other/.indexignore", "*.yaml");
    render(&sandbox, &["kettle", "--out", "other"]).exits(2).says("`.indexignore` excludes it");
}

#[test]
fn the_bundle_format_follows_the_openshift_release_of_the_folder() {
    let sandbox = behind();
    for (folder, has_objects) in [("catalogs/v4.16", true), ("catalogs/v4.17", false), ("v5.0/catalog", false)] {
        render(&sandbox, &["kettle", "--out", folder]).exits(0);
        assert_eq!(sandbox.read(format!("{folder}/kettle/catalog.yaml")).contains("olm.bundle.object"), has_objects);
    }
    render(&sandbox, &["kettle", "--out", "catalogs/v4.18", "--bundle-format=object"])
        .exits(1)
        .says("catalog-bundle-format");
    assert!(!sandbox.path("catalogs/v4.18").exists());
    render(&sandbox, &["kettle", "--out", "v4.18", "--bundle-format=object"]).exits(0).says("warning");
}

#[test]
fn images_give_the_catalog_of_their_folders() {
    let sandbox = behind();
    for (bundle, image) in [("kettle/1.0.0", "first"), ("kettle/1.1.0", "second")] {
        sandbox.olmkit(&["image", "build", bundle, "--out", image]).exits(0);
    }
    sandbox.olmkit(&["catalog", "build", "catalog", "--base=scratch", "--out=index"]).exits(0);
    let expected = render(&sandbox, &["kettle"]).exits(0).stdout;
    assert_eq!(render(&sandbox, &["second", "first"]).exits(0).stdout, expected);
    assert_eq!(render(&sandbox, &["second", "--from", "index"]).exits(0).stdout, expected);
    for _ in 0..2 {
        render(&sandbox, &["second", "--from", "index", "--out", "next"]).exits(0);
        assert_eq!(sandbox.read("next/kettle/catalog.yaml"), expected);
    }
    render(&sandbox, &["first", "--out", "lone"]).exits(0);
    assert_eq!(sandbox.read("lone/kettle/catalog.yaml"), sandbox.read(FILE));
    render(&sandbox, &["second", "--into", "catalog"]).exits(0);
    assert_eq!(sandbox.read(FILE), expected);

    sandbox.olmkit(&["catalog", "validate", "index"]).exits(0);
    render(&sandbox, &["second", "--into", "index"]).exits(2).says("--from IMAGE");
    render(&sandbox, &["second", "--from", "first"]).exits(2).says("not a catalog image");
    render(&sandbox, &["index"]).exits(2).says("not a bundle image");
}

#[test]
fn the_catalog_of_a_base_image_is_hidden() {
    let sandbox = behind();
    sandbox.write("old/index.yaml", sandbox.read(FILE));
    sandbox.write("old/notes/a.yaml", "schema: example.notes");
    sandbox.write("old/kettle/more.yaml", "schema: example.notes");
    sandbox.olmkit(&["catalog", "build", "old", "--base=scratch", "--out=base"]).exits(0);
    sandbox.olmkit(&["catalog", "build", "catalog", "--base=base", "--out=image"]).exits(0);
    render(&sandbox, &["kettle/1.0.0", "--from", "image", "--out", "served"]).exits(0);
    assert_eq!(tree(&sandbox.path("served")), tree(&sandbox.path("catalog")));
}
