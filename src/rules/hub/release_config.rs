//! `release-config.yaml`, which tells the OpenShift community pipeline where in the catalog templates a bundle goes.

use super::pipeline::uses_fbc;
use crate::finding::Findings;
use crate::olm::Package;
use crate::rules::kube::field::{Field, Judge, unique, unique_by};
use crate::rules::{Check, Group, PackageContext};
use crate::text::quoted_list;
use crate::yaml::Node;

rules! {
    SCHEMA: "pipeline-release-config-schema", Community, Error,
        "`release-config.yaml` does not have the shape that the pipeline reads.",
        "The pipeline fails the pull request.",
        "list `catalog_templates`, each with a `template_name` and `channels`";
    MAPPING: "pipeline-release-config-mapping", Community, Error,
        "`release-config.yaml` does not fit the catalog mapping in `ci.yaml`.",
        "The pipeline fails the pull request.",
        "set `fbc.enabled`, and name templates of `fbc.catalog_mapping`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

const FILE: &str = "release-config.yaml";

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let package = context.package;
    for file in package.bundles.iter().filter_map(|bundle| bundle.file(FILE)) {
        if let Some(error) = file.syntax_error() {
            findings.add(&SCHEMA, file.location(error.span), format!("`{FILE}` does not parse: {}", error.message));
        } else if let Some(root) = file.root().filter(|root| !root.is_empty()) {
            let mut judge = Judge { subject: &FILE, findings };
            judge.run(&SCHEMA, root, check_shape);
            judge.run(&MAPPING, root, |config| check_mapping(config, package));
        }
    }
}

fn check_shape(config: Field<'_>) {
    check_keys(config, &["merge", "catalog_templates"]);
    let merge = config.get("merge");
    merge.fault_if(merge.exists() && merge.as_bool().is_none(), "must be a boolean");
    let templates = config.get("catalog_templates");
    templates.fault_if(!templates.is_seq() || templates.is_empty(), "must be a list that is not empty");
    unique_by(templates.items().map(|template| (template.get("template_name"), template.to_json().to_string())));
    for template in templates.items() {
        check_keys(template, &["template_name", "channels", "defaultChannel", "replaces", "skipRange", "skips"]);
        for (key, value) in template.entries() {
            if matches!(key, "channels" | "skips") {
                let is_list = value.is_seq() && !value.is_empty() && value.strings().count() == value.len();
                unique(value.fault_if(!is_list, "must be a list of strings that is not empty").items());
            } else {
                value.fault_if(value.as_str().is_none(), "must be a string");
            }
        }
        for required in ["template_name", "channels"].map(|key| template.get(key)) {
            required.fault_if(!required.exists(), "is required");
        }
    }
}

fn check_keys(map: Field<'_>, known: &[&str]) {
    for (_, value) in map.entries().filter(|(key, _)| !known.contains(key)) {
        value.key_fault(format_args!("but may have only {}", quoted_list(known)));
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
