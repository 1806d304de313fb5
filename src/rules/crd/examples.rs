//! The CSV's examples and descriptors, against the schemas of the bundle's CRDs.

use super::definition::preserves_unknown_fields;
use crate::finding::Findings;
use crate::finding::rule::Suite;
use crate::k8s::Object;
use crate::k8s::schema::{self, JudgedBy, PRESERVE_UNKNOWN};
use crate::olm::csv::EXAMPLES;
use crate::olm::{Bundle, Csv};
use crate::rules::{BundleContext, Check, Group};
use crate::text::closest;
use crate::yaml::{Document, Node};

rules! {
    EXAMPLE_INVALID: "csv-example-invalid", Default, Warning,
        "An example in `alm-examples` breaks the schema of its CRD.",
        "Consoles offer the example as the starting point for a new resource, and the API server refuses it.",
        "correct the example, or the schema";
    EXAMPLE_UNKNOWN_FIELD: "csv-example-unknown-field", Default, Warning,
        "An example in `alm-examples` has a field that the schema of its CRD does not declare.",
        "The API server drops the field, and `kubectl` refuses the resource.",
        "correct the field's name, or declare it in the schema";
    DESCRIPTOR_PATH: "csv-descriptor-path-unknown", GoodPractices, Warning,
        "The `path` of a spec or status descriptor is not in the schema of its CRD.",
        "The console has no field to show for it.",
        "correct the path, which starts below `spec` or `status`, or remove the descriptor";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let Some(csv) = context.bundle.csv() else { return };
    examples(context.bundle, csv.annotations().get(EXAMPLES), findings);
    if context.options.has(Suite::GoodPractices) {
        descriptors(context.bundle, csv, findings);
    }
}

fn examples(bundle: &Bundle, annotation: Node<'_>, findings: &mut Findings) {
    let Ok(json) = serde_json::from_str(annotation.str()) else { return };
    let parsed = Document::from_json(&json, EXAMPLES);
    for example in parsed.root().items().filter_map(Object::new) {
        let Some(crd) = bundle.crds().find(|crd| crd.defines(example)) else { continue };
        let Some(version) = crd.find_version(example.version()).filter(|version| version.schema.is_map()) else {
            continue;
        };
        // The server sets a new resource's status aside, where the CRD has that subresource.
        let has_status = [version.node, crd.get("spec")].iter().any(|holder| holder.at("subresources.status").is_set());
        let counts = |path: &str| !(has_status && path.split('.').next() == Some("status"));

        let violations = schema::validate(version.schema, example.node(), JudgedBy::Write);
        if let Some((first, more)) = first_and_more(violations.iter().filter(|violation| counts(&violation.path))) {
            findings.add(
                &EXAMPLE_INVALID,
                annotation.key_location(),
                format!("in the example {example}, {first}{more}"),
            );
        }
        let pruned =
            if preserves_unknown_fields(crd) { vec![] } else { schema::pruned(version.schema, example.node(), true) };
        if let Some((first, more)) = first_and_more(pruned.iter().filter(|field| counts(&field.path))) {
            let message = format!("in the example {example}, `{}` is not in the schema{more}", first.path);
            let draft = findings.add(&EXAMPLE_UNKNOWN_FIELD, annotation.key_location(), message);
            if let Some(near) = &first.suggestion {
                draft.help(format!("did you mean `{near}`?"));
            }
        }
    }
}

/// All faults of an example lie in one annotation, so they make one finding.
fn first_and_more<T>(mut faults: impl Iterator<Item = T>) -> Option<(T, String)> {
    let first = faults.next()?;
    Some((
        first,
        Some(faults.count()).filter(|&more| more > 0).map_or_else(String::new, |more| format!(" (and {more} more)")),
    ))
}

fn descriptors(bundle: &Bundle, csv: Csv<'_>, findings: &mut Findings) {
    for owned in csv.owned_crds().items() {
        let crd = bundle.crds().find(|crd| crd.name() == owned.get("name").str());
        let Some(crd) = crd.filter(|&crd| !preserves_unknown_fields(crd)) else { continue };
        let Some(version) = crd.find_version(owned.get("version").str()) else { continue };
        for (list, part) in [("specDescriptors", "spec"), ("statusDescriptors", "status")] {
            let paths = owned.get(list).items().map(|descriptor| descriptor.get("path"));
            // Consoles differ in how they read an escaped dot.
            let paths = paths.filter(|path| !path.str().contains('\\'));
            let unknown = paths.filter_map(|path| Some((path, dead_end(version.schema, part, path.as_str()?)?)));
            let Some(((path, (name, holder)), more)) = first_and_more(unknown) else { continue };
            let message = format!("a descriptor names `{part}.{}`, which {} does not declare{more}", path.str(), *crd);
            let draft = findings.add(&DESCRIPTOR_PATH, path, message);
            if let Some(near) = closest(name, holder.get("properties").entries().map(|(known, _)| known)) {
                draft.help(format!("did you mean `{near}` for `{name}`?"));
            }
        }
    }
}

/// The first name along `path` that the schema lacks, and the schema that lacks it. Indexes are optional.
fn dead_end<'a>(mut schema: Node<'a>, part: &'a str, path: &'a str) -> Option<(&'a str, Node<'a>)> {
    let names = path.split(['.', '[', ']']).filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit()));
    for name in [part].into_iter().chain(names) {
        while schema.get("items").is_map() && !schema.get(PRESERVE_UNKNOWN).is_true() {
            schema = schema.get("items");
        }
        let is_open =
            !schema.is_map() || schema.get(PRESERVE_UNKNOWN).is_true() || schema.get("additionalProperties").is_set();
        match schema.get("properties").get(name) {
            declared if declared.exists() => schema = declared,
            _ => return (!is_open).then_some((name, schema)),
        }
    }
    None
}
