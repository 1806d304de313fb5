//! `metadata/properties.yaml`, and the CSV's annotation `olm.properties`, which opm merges with it.

use super::{constraints, dependencies};
use crate::finding::Findings;
use crate::olm::Bundle;
use crate::rules::{BundleContext, Check, Group};
use crate::yaml::{Document, Location, Node};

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

pub const ANNOTATION: &str = "olm.properties";

/// The properties that a bundle declares.
pub struct Properties<'a> {
    file: Option<Node<'a>>,
    /// The annotation, and the list inside its text.
    inline: Option<(Node<'a>, Document)>,
    /// Sources that could not be read, each with the reason.
    pub faults: Vec<(Location, String)>,
}

impl<'a> Properties<'a> {
    pub fn of(bundle: &'a Bundle) -> Self {
        let mut faults = Vec::from_iter(dependencies::unreadable_list(bundle, "properties"));
        let annotation = bundle.csv().map(|csv| csv.annotations().get(ANNOTATION)).filter(|node| !node.is_empty());
        let inline = annotation.and_then(|node| {
            let list = serde_json::from_str::<Vec<serde_json::Map<_, _>>>(node.str())
                .map_err(|why| faults.push((node.location(), format!("`{ANNOTATION}` is no JSON list of maps: {why}"))))
                .ok()?;
            Some((node, Document::from_json(&list.into(), node.location().path())))
        });
        Self { file: bundle.metadata("properties"), inline, faults }
    }

    /// Each `{type, value}`, with the place to report it at.
    pub fn entries(&self) -> impl Iterator<Item = (Node<'_>, Location)> {
        let listed = self.file.into_iter().flat_map(Node::items).map(|entry| (entry, entry.location()));
        let inline = self.inline.iter().flat_map(|(at, list)| list.root().items().map(|entry| (entry, at.location())));
        listed.chain(inline)
    }
}

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let properties = Properties::of(context.bundle);
    for (at, why) in &properties.faults {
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
