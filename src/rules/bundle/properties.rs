//! `metadata/properties.yaml`, and the CSV's annotation `olm.properties`, which opm merges with it.

use super::{constraints, dependencies};
use crate::finding::Findings;
use crate::olm::Bundle;
use crate::olm::properties::Properties;
use crate::rules::{BundleContext, Check, Group};
use crate::yaml::{Location, Node};

rules! {
    UNPARSABLE: "properties-unparsable", Default, Warning,
        "`metadata/properties.yaml` or the annotation `olm.properties` is not a list of properties.",
        "opm passes over it, so the catalog lacks those properties.",
        "make it a list of `type` and `value`";
    INVALID: "properties-entry-invalid", Default, Error,
        "A property lacks its type or its value, or its value contradicts its type or the bundle.",
        "opm refuses the catalog.",
        "give each property a `type` and a `value`, and leave `olm.package` for opm to derive";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

/// The sources of properties that cannot be read, each with the reason.
pub fn unreadable(bundle: &Bundle) -> impl Iterator<Item = (Location, String)> {
    dependencies::unreadable_list(bundle, "properties").into_iter().chain(Properties::of(bundle).fault)
}

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let properties = Properties::of(context.bundle);
    for (at, why) in unreadable(context.bundle) {
        findings.add(&UNPARSABLE, at, format!("these properties are ignored: {why}"));
    }
    for (entry, at) in properties.entries() {
        let before = findings.list.len();
        check_entry(entry, context.bundle, findings);
        // What was read out of the annotation's text has no position of its own.
        for finding in findings.list[before..].iter_mut().filter(|finding| finding.location.line().is_none()) {
            finding.location = at.clone();
        }
    }
}

fn check_entry(entry: Node<'_>, bundle: &Bundle, findings: &mut Findings) {
    let (kind, value) = (entry.get("type").str(), entry.get("value"));
    if kind.is_empty() || !value.exists() {
        findings.add(
            &INVALID,
            entry,
            format!("a property has no `{}`", if kind.is_empty() { "type" } else { "value" }),
        );
        return;
    }
    match kind {
        "olm.package.required" => dependencies::check_package(value, "versionRange", findings),
        "olm.gvk.required" => dependencies::check_gvk(value, findings),
        "olm.constraint" => constraints::check(value, findings),
        "olm.gvk" if !value.is_map() => {
            findings.add(&INVALID, value, format!("the property `olm.gvk` is {}, not a map", value.type_name()));
        }
        "olm.package" if value.get("packageName").str() != bundle.package() => {
            let message = format!("the property `olm.package` does not name the package `{}`", bundle.package());
            findings.add(&INVALID, value, message);
        }
        _ => {}
    }
}
