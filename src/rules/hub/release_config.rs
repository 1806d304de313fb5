//! `release-config.yaml`, which tells the OpenShift pipeline where in the catalog templates a bundle goes.
//!
//! From redhat-openshift-ecosystem/operator-pipelines 422dfd6, under operatorcert/:
//! schemas/release-config-schema.json, static_tests/common/bundle.py and entrypoints/add_bundle_to_fbc.py.

use std::sync::LazyLock;

use super::schema::FileSchema;
use super::uses_fbc;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::olm::Package;
use crate::olm::range::Range;
use crate::rules::kube::field::{Field, Judge};
use crate::rules::{Check, Group, PackageContext};
use crate::text::closest;
use crate::yaml::Node;

rules! {
    SCHEMA: "pipeline-release-config-schema", Community, Error,
        "`release-config.yaml` does not have the shape that the pipeline reads.",
        "The pipeline fails the pull request, or the update of the catalogs that follows it. It passes over an \
         unknown key in an item, which is a warning.",
        "list `catalog_templates`, each with a `template_name` and `channels`";
    MAPPING: "pipeline-release-config-mapping", Community, Error,
        "`release-config.yaml` does not fit the catalog mapping in `ci.yaml`.",
        "The pipeline fails the pull request.",
        "set `fbc.enabled`, and name templates of `fbc.catalog_mapping`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

pub const FILE: &str = "release-config.yaml";

const ITEM_KEYS: [&str; 6] = ["template_name", "channels", "defaultChannel", "replaces", "skipRange", "skips"];

static SHAPE: LazyLock<FileSchema> =
    LazyLock::new(|| FileSchema::new(FILE, include_str!("release-config.schema.json")));

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    for file in context.asked_bundles().filter_map(|bundle| bundle.file(FILE)) {
        if let Some(error) = file.syntax_error() {
            findings.add(&SCHEMA, file.location(error.span), format!("`{FILE}` does not parse: {}", error.message));
        } else if let Some(root) = file.root().filter(|root| !root.is_empty()) {
            SHAPE.check(root, &SCHEMA, findings);
            root.get("catalog_templates").items().for_each(|item| check_item(item, findings));
            Judge { subject: &FILE, findings }.run(&MAPPING, root, |config| check_mapping(config, context.package));
        }
    }
}

/// What the schema lets through, and the update of the catalogs fails on or loses.
fn check_item(item: Node<'_>, findings: &mut Findings) {
    let (default, range) = (item.get("defaultChannel"), item.get("skipRange"));
    if !default.str().is_empty() && item.get("channels").strings().all(|channel| channel != default.str()) {
        findings
            .add(&SCHEMA, default, format!("the default channel {default} is not among the item's `channels`"))
            .help("name one of them, or remove `defaultChannel`");
    }
    if let Err(why) = Range::parse(range.str())
        && !range.str().is_empty()
    {
        findings
            .add(&SCHEMA, range, format!("the skipRange {range} is invalid: {why}"))
            .help("write full versions with spaces between the terms, as in `>=1.0.0 <1.4.0`");
    }
    for (key, value) in item.entries().filter(|(key, _)| !ITEM_KEYS.contains(key)) {
        findings
            .add(&SCHEMA, value.key_location(), format!("the pipeline passes over the key `{key}`"))
            .severity(Severity::Warning)
            .help(
                closest(key, ITEM_KEYS)
                    .map_or_else(|| "remove it".to_owned(), |near| format!("did you mean `{near}`?")),
            );
    }
}

fn check_mapping(config: Field<'_>, package: &Package) {
    if !uses_fbc(package) {
        return config.fault("needs `fbc.enabled: true` in `ci.yaml`");
    }
    let mappings = package.ci().into_iter().flat_map(|ci| ci.at("fbc.catalog_mapping").items());
    for template in config.get("catalog_templates").items() {
        let name = template.get("template_name");
        match mappings.clone().find(|mapping: &Node<'_>| mapping.get("template_name").str() == name.str()) {
            None => name.must_be("a template of `fbc.catalog_mapping` in `ci.yaml`"),
            Some(mapping) if mapping.get("type").str() == "olm.semver" => {
                for channel in template.get("channels").items() {
                    channel.one_of(&["Fast", "Candidate", "Stable"]);
                }
            }
            Some(_) => {}
        }
    }
}
