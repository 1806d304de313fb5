//! Channels, templates, `release-config.yaml` and rendered catalogs against a base.

use super::{branch, each, errors, gate, git, release, replace};
use crate::support::{Sandbox, kettle};

pub const TEMPLATE: &str = "kettle/catalog-templates/basic.yaml";
pub const CATALOG: &str = "catalogs/v4.18/kettle/catalog.yaml";

pub const CI: &str = "\
fbc:
  enabled: true
  catalog_mapping:
  - {template_name: basic.yaml, catalog_names: [v4.18], type: olm.template.basic}
";

pub const BASIC: &str = "\
schema: olm.template.basic
entries:
- {schema: olm.package, name: kettle, defaultChannel: stable}
- schema: olm.channel
  package: kettle
  name: stable
  entries:
  - {name: kettle.v1.0.0}
  - {name: kettle.v1.1.0, replaces: kettle.v1.0.0}
  - {name: kettle.v1.2.0, replaces: kettle.v1.1.0}
- {schema: olm.channel, package: kettle, name: fast, entries: [{name: kettle.v1.2.0}]}
- {schema: olm.bundle, image: 'example.com/kettle-bundle:1.0.0'}
- {schema: olm.bundle, image: 'example.com/kettle-bundle:1.1.0'}
- {schema: olm.bundle, image: 'example.com/kettle-bundle:1.2.0'}
";

const FAST: &str = "- {schema: olm.channel, package: kettle, name: fast, entries: [{name: kettle.v1.2.0}]}\n";

/// Three releases, a template and the catalog that it gives.
pub fn write_repository(sandbox: &Sandbox) {
    kettle::releases(sandbox, &["", "", ""]);
    sandbox.write("kettle/ci.yaml", CI);
    sandbox.write(TEMPLATE, BASIC);
    render(sandbox);
}

fn render(sandbox: &Sandbox) {
    sandbox
        .olmkit(&["catalog", "render", TEMPLATE, "--bundle-format", "csv-metadata", "--out", "catalogs/v4.18"])
        .exits(0);
}

fn published() -> Sandbox {
    let sandbox = Sandbox::new();
    write_repository(&sandbox);
    branch(&sandbox);
    sandbox
}

#[test]
fn a_release_that_strands_a_published_one_has_one_finding() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", ""]);
    sandbox.write("kettle/ci.yaml", "updateGraph: replaces-mode\n");
    branch(&sandbox);
    release(&sandbox, "kettle/1.2.0", "1.2.0", Some("1.0.0"), "");
    let run = gate(&sandbox, "kettle").exits(1);
    assert_eq!(each(&run, "findings", "message"), ["1.1.0 no longer has an upgrade in `stable`"]);

    sandbox.write("kettle/olmkit.yaml", "allow: [{rule: diff-release-stranded, version: 1.1.0, reason: withdrawn}]");
    gate(&sandbox, "kettle").exits(0);
    std::fs::remove_file(sandbox.path("kettle/olmkit.yaml")).unwrap();
    release(&sandbox, "kettle/1.2.0", "1.2.0", Some("1.0.0"), "csv: {/spec/skips: [kettle.v1.1.0]}");
    gate(&sandbox, "kettle").exits(0);
}

#[test]
fn a_template_that_gives_no_valid_catalog_fails() {
    let sandbox = published();
    for (path, from, to, rule) in [
        (TEMPLATE, "defaultChannel: stable", "defaultChannel: stabel", "catalog-default-channel"),
        (TEMPLATE, "{name: kettle.v1.2.0}", "{name: kettle.v1.2.1}", "catalog-entry-no-bundle"),
        (TEMPLATE, "olm.bundle, image: 'example.com/kettle-bundle:1.0.0'", "olm.bundle", "diff-template-invalid"),
        (TEMPLATE, "1.2.0, replaces: kettle.v1.1.0", "1.2.0", "graph-multiple-heads"),
        (TEMPLATE, FAST, "", "diff-channel-removed"),
        ("kettle/ci.yaml", "basic.yaml", "basci.yaml", "diff-template-missing"),
    ] {
        replace(&sandbox, path, from, to);
        assert_eq!(errors(&gate(&sandbox, "kettle").exits(1)), [rule]);
        git(&sandbox, "checkout --quiet .");
    }
}

#[test]
fn a_template_may_be_renamed_and_may_list_images_that_are_not_at_hand() {
    let sandbox = published();
    git(&sandbox, &format!("mv {TEMPLATE} kettle/catalog-templates/all.yaml"));
    replace(&sandbox, "kettle/ci.yaml", "basic.yaml", "all.yaml");
    let run = gate(&sandbox, ".").exits(0);
    assert_eq!((each(&run, "changes", "message"), each(&run, "notChecked", "what")), (vec![], vec![]));
    replace(&sandbox, "kettle/catalog-templates/all.yaml", ":1.0.0", &format!("@sha256:{}", "a".repeat(64)));
    gate(&sandbox, ".").exits(0).says("1 image in ./kettle/catalog-templates/all.yaml");
}

#[test]
fn a_release_config_is_judged_as_the_hub_will_apply_it() {
    let sandbox = published();
    release(&sandbox, "kettle/1.3.0", "1.3.0", Some("1.2.0"), "");
    let announce = |item: &str| {
        sandbox.write(
            "kettle/1.3.0/release-config.yaml",
            format!("catalog_templates: [{{channels: [stable], {item}}}]\n"),
        );
        gate(&sandbox, "kettle")
    };
    announce("template_name: basic.yaml, replaces: kettle.v1.2.0")
        .exits(0)
        .says("1.3.0 joins `stable`, and replaces 1.2.0");
    announce("template_name: basic.yaml, replaces: kettle.v1.1.0").exits(1).says("would be a head");
    assert_eq!(errors(&announce("template_name: other.yaml").exits(1)), ["pipeline-release-config-mapping"]);
}

#[test]
fn a_rendered_catalog_is_checked_with_all_that_opm_would_read() {
    let sandbox = published();
    replace(&sandbox, CATALOG, "defaultChannel: stable", "defaultChannel: stabel");
    for path in [".", "catalogs", "catalogs/v4.18/kettle"] {
        assert_eq!(errors(&gate(&sandbox, path).exits(1)), ["catalog-default-channel"]);
    }
    git(&sandbox, "checkout --quiet .");
    gate(&sandbox, "catalogs").exits(0);
    sandbox.write("catalogs/README.md", "Our catalogs.");
    assert_eq!(each(&gate(&sandbox, ".").exits(0), "notChecked", "what"), ["catalogs/README.md"]);
    sandbox.write("catalogs/v4.18/README.md", "This catalog.");
    assert_eq!(errors(&gate(&sandbox, ".").exits(1)), ["catalog-parse"]);
    sandbox.write("catalogs/v4.18/.indexignore", "README.md\n");
    gate(&sandbox, ".").exits(0);
    sandbox.write("catalogs/v4.18/copy/catalog.yaml", sandbox.read(CATALOG));
    gate(&sandbox, ".").exits(1).says("catalog-package-duplicate");
}

#[test]
fn changes_to_a_rendered_catalog_are_told_in_meaning() {
    let sandbox = published();
    replace(&sandbox, TEMPLATE, FAST, "");
    replace(&sandbox, TEMPLATE, "  - {name: kettle.v1.1.0, replaces: kettle.v1.0.0}\n", "");
    replace(&sandbox, TEMPLATE, "replaces: kettle.v1.1.0", "replaces: kettle.v1.0.0");
    replace(&sandbox, TEMPLATE, "- {schema: olm.bundle, image: 'example.com/kettle-bundle:1.1.0'}\n", "");
    render(&sandbox);
    let run = gate(&sandbox, "catalogs").exits(1);
    assert_eq!(
        each(&run, "changes", "message"),
        [
            "the channel `fast` is gone",
            "1.1.0 no longer has an upgrade in `stable`",
            "in `stable`, 1.2.0 replaces 1.0.0 (before: replaces 1.1.0)",
            "1.1.0 leaves `stable`",
        ]
    );
    assert_eq!(errors(&run), ["diff-channel-removed", "diff-release-stranded"]);

    git(&sandbox, "rm --quiet --force -r catalogs");
    assert_eq!(errors(&gate(&sandbox, "catalogs").exits(1)), ["diff-package-removed"]);
    sandbox.write("olmkit.yaml", "allow: [{rule: diff-package-removed, reason: that release is out of support}]");
    gate(&sandbox, "catalogs").exits(0).says("this branch allows");
}

#[test]
fn a_catalog_file_among_other_files_stands_alone() {
    let sandbox = Sandbox::new();
    write_repository(&sandbox);
    sandbox.write("hack/index.yaml", sandbox.read(CATALOG));
    ["hack/a.sh", "hack/b.sh"].iter().for_each(|path| sandbox.write(path, "true"));
    branch(&sandbox);
    sandbox.write("hack/c.sh", "true");
    gate(&sandbox, ".").exits(0);
    replace(&sandbox, "hack/index.yaml", "defaultChannel: stable", "defaultChannel: stabel");
    assert_eq!(errors(&gate(&sandbox, ".").exits(1)), ["catalog-default-channel"]);
}
