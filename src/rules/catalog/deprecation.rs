//! A package's `olm.deprecations` object.

use std::collections::BTreeSet;

use super::{group, repeats};
use crate::catalog::{BUNDLE, CHANNEL, Members, PACKAGE, field, name_of, package_of};
use crate::finding::Findings;
use crate::rules::Group;
use crate::yaml::Node;

rules! {
    DUPLICATE: "catalog-deprecation-duplicate", Catalog, Error,
        "A package has two `olm.deprecations` objects, or one deprecates something twice.",
        "opm refuses the whole catalog.",
        "merge them into one";
    REFERENCE: "catalog-deprecation-reference", Catalog, Error,
        "A deprecation does not refer to the package or to one of its channels or bundles.",
        "opm refuses the whole catalog.",
        "use `olm.package` with no name, or `olm.channel` or `olm.bundle` with the name of one";
    MESSAGE: "catalog-deprecation-message", Catalog, Error,
        "A deprecation has no message.",
        "The message is all that users see of it, and opm refuses the whole catalog.",
        "say what to use instead";
}

pub const GROUP: Group = group(RULES);

pub fn check(members: &Members<'_>, findings: &mut Findings) {
    let Some((&first, others)) = members.deprecations.split_first() else { return };
    for &other in others {
        let message = format!("the package `{}` has a second `olm.deprecations`", package_of(other));
        findings.add(&DUPLICATE, field(other, "schema"), message).related(field(first, "schema"), "the first");
    }
    let named = members.channels.iter().chain(&members.bundles).map(|&object| target(object));
    let known: BTreeSet<_> = named.chain([(PACKAGE, "")]).collect();
    for entries in members.deprecations.iter().map(|&object| field(object, "entries").items()) {
        for (first, second) in repeats(entries.clone().map(|entry| field(entry, "reference")), target) {
            findings.add(&DUPLICATE, second, "this is deprecated twice").related(first, "first here");
        }
        for entry in entries {
            let reference = field(entry, "reference");
            if !known.contains(&target(reference)) {
                findings.add(&REFERENCE, reference, unknown(reference));
            }
            if field(entry, "message").is_empty() {
                findings.add(&MESSAGE, field(entry, "message"), "this deprecation has no message");
            }
        }
    }
}

fn target(node: Node<'_>) -> (&str, &str) {
    (field(node, "schema").str(), name_of(node))
}

fn unknown(reference: Node<'_>) -> String {
    match target(reference) {
        (PACKAGE, name) => format!("a deprecation of the package takes no name, but has `{name}`"),
        (CHANNEL, name) => format!("the deprecated channel `{name}` does not exist"),
        (BUNDLE, name) => format!("the deprecated bundle `{name}` does not exist"),
        (schema, _) => format!("an object of the schema `{schema}` cannot be deprecated"),
    }
}
