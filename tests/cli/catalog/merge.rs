//! `catalog render --into`.

use serde_json::{Value, json};

use super::{IMAGES, find};
use crate::support::{Run, Sandbox, documents, kettle, tree};

const FILE: &str = "catalog/kettle/catalog.yaml";

const WRITTEN_BY_HAND: &str = "\
# Kept by the platform team.
schema: olm.package
name: kettle
defaultChannel: stable
---
schema: olm.channel
entries:
    # The first release.
    - {name: kettle.v1.0.0}

# Do not rename.
name: stable
package: kettle
--- # Mirrored.
schema: olm.bundle
name: kettle.v1.0.0
package: kettle
image: mirror.example.com/kettle:1.0.0
properties:
    - {type: olm.package, value: {packageName: kettle, version: 1.0.0}}
    - {type: olm.csv.metadata, value: {}}
";

fn add(sandbox: &Sandbox, path: &str) -> Run {
    sandbox.olmkit(&["catalog", "render", path, IMAGES, "--into", "catalog"])
}

fn entries(sandbox: &Sandbox) -> Value {
    find(&documents(&sandbox.read(FILE)), "olm.channel", "stable")["entries"].clone()
}

#[test]
fn a_release_only_adds_lines_and_can_be_added_again() {
    for line_end in ["\n", "\r\n"] {
        let sandbox = Sandbox::new();
        kettle::releases(&sandbox, &["", ""]);
        sandbox.write(FILE, WRITTEN_BY_HAND.replace('\n', line_end));
        add(&sandbox, "kettle/1.1.0").exits(0);

        let first = "    - {name: kettle.v1.0.0}\n";
        let with_entry = format!("{first}    - name: kettle.v1.1.0\n      replaces: kettle.v1.0.0\n");
        let bundle = sandbox.olmkit(&["catalog", "render", "kettle/1.1.0", IMAGES, "--bundle-format=csv-metadata"]);
        let expected = (WRITTEN_BY_HAND.replace(first, &with_entry) + &bundle.stdout).replace('\n', line_end);
        assert_eq!(sandbox.read(FILE), expected);
        for path in ["kettle/1.1.0", "kettle"] {
            add(&sandbox, path).exits(0).says("Added 0 releases");
            assert_eq!(sandbox.read(FILE), expected);
        }
    }
}

#[test]
fn adding_releases_one_by_one_gives_the_catalog_of_the_package() {
    for format in ["yaml", "json"] {
        let sandbox = Sandbox::new();
        sandbox.write("catalog/pot/notes.yaml", "schema: example.notes # Untouched.");
        let args = ["catalog", "render", "kettle", IMAGES, "--format", format];
        let edits = ["", "", "annotations: {/operators.operatorframework.io.bundle.channels.v1: 'stable,fast'}"];
        for count in 1..=edits.len() {
            kettle::releases(&sandbox, &edits[..count]);
            sandbox.olmkit(&[&args[..], &["--into", "catalog"]].concat()).exits(0);
        }
        assert_eq!(sandbox.read(format!("catalog/kettle/catalog.{format}")), sandbox.olmkit(&args).stdout);
        assert_eq!(sandbox.read("catalog/pot/notes.yaml"), "schema: example.notes # Untouched.");
    }
}

#[test]
fn a_catalog_that_opm_reads_only_in_part_is_not_added_to() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", ""]);
    sandbox.write(FILE, WRITTEN_BY_HAND.replace('\n', "\r"));
    add(&sandbox, "kettle/1.1.0").exits(1).says("drops the rest");
}

#[test]
fn a_release_without_edges_takes_its_place_by_version() {
    let sandbox = Sandbox::new();
    sandbox.write(FILE, WRITTEN_BY_HAND);
    for version in ["1.2.0", "1.0.1"] {
        kettle::bundle(&sandbox, "bundle", version, None, &Value::Null);
        add(&sandbox, "bundle").exits(0);
    }
    let expected = json!([
        {"name": "kettle.v1.0.0"},
        {"name": "kettle.v1.2.0", "replaces": "kettle.v1.0.1"},
        {"name": "kettle.v1.0.1", "replaces": "kettle.v1.0.0"},
    ]);
    assert_eq!(entries(&sandbox), expected);
}

#[test]
fn a_release_that_would_break_the_catalog_changes_nothing() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", "", ""]);
    sandbox.write(FILE, WRITTEN_BY_HAND);
    let before = tree(&sandbox.path("catalog"));
    add(&sandbox, "kettle/1.2.0").exits(1).says("catalog-channel-head");
    add(&sandbox, "kettle/1.0.0").exits(2).says("already has `kettle.v1.0.0`, and it differs");
    assert_eq!(tree(&sandbox.path("catalog")), before);
}
