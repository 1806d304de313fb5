//! What every file and object of a catalog must be.

use super::{group, repeats};
use crate::catalog::shape::CatalogShape::{self, Any, List, Record, Text};
use crate::catalog::shape::{ICON, RELATED_IMAGE};
use crate::catalog::{BUNDLE, CHANNEL, DEPRECATIONS, PACKAGE, field};
use crate::finding::Findings;
use crate::olm::File;
use crate::olm::file::FolderEntry;
use crate::rules::Group;
use crate::yaml::{Leniency, Node};

rules! {
    PARSE: "catalog-parse", Catalog, Error,
        "A file is not a stream of objects, or a known field has the wrong type.",
        "opm reads every file below the catalog's root, whatever its name, and serves nothing if one fails.",
        "correct the value, or list a file that is no part of the catalog in `.indexignore`";
    SCHEMA_MISSING: "catalog-schema-missing", Catalog, Error,
        "An object has no `schema`, or a document is empty or has only comments.",
        "opm refuses the whole catalog.",
        "set `schema`, or list a file that is no part of the catalog in `.indexignore`";
    DUPLICATE_KEY: "catalog-duplicate-key", Catalog, Error,
        "Two top-level keys of an object differ only in case.",
        "opm matches keys without regard to case, and refuses the catalog rather than choose.",
        "remove one of them";
}

pub const GROUP: Group = group(RULES);

const PROPERTIES: (&str, CatalogShape) = ("properties", List(&Record(&[("type", Text), ("value", Any)])));
const ENTRY: CatalogShape = Record(&[("name", Text), ("replaces", Text), ("skips", List(&Text)), ("skipRange", Text)]);
const NOTICE: CatalogShape = Record(&[("reference", Record(&[("schema", Text), ("name", Text)])), ("message", Text)]);
const COMMON: CatalogShape = Record(&[("schema", Text), ("package", Text), ("name", Text)]);

fn shape(schema: &str) -> CatalogShape {
    match schema {
        PACKAGE => Record(&[("defaultChannel", Text), ("icon", ICON), ("description", Text), PROPERTIES]),
        CHANNEL => Record(&[("entries", List(&ENTRY)), PROPERTIES]),
        BUNDLE => Record(&[("image", Text), ("relatedImages", List(&RELATED_IMAGE)), PROPERTIES]),
        DEPRECATIONS => Record(&[("entries", List(&NOTICE))]),
        _ => Any,
    }
}

pub fn check_file(file: &File, findings: &mut Findings) {
    if let FolderEntry::Unreadable(why) = &file.entry {
        findings.add(&PARSE, file, format!("`{}` cannot be read: {why}", file.name()));
    } else if let Some(error) = file.syntax_error() {
        let message = format!("`{}` does not parse: {}", file.name(), error.message);
        let help = format!("{}; or list the file in `.indexignore`, if it is no part of the catalog", error.help);
        findings.add(&PARSE, file.location(error.span), message).help(help);
    }
    for &(leniency, span) in file.tree().map_or(&[][..], |tree| tree.leniencies()) {
        let (cause, help) = leniency.explain();
        let rule = if leniency == Leniency::EmptyDocument { &SCHEMA_MISSING } else { &PARSE };
        findings.add(rule, file.location(span), cause).help(help);
    }
}

pub fn check(object: Node<'_>, findings: &mut Findings) {
    if !object.is_map() {
        findings.add(&PARSE, object, format!("this document is {}, not an object", object.type_name()));
        return;
    }
    for ((first, earlier), (second, value)) in repeats(object.entries(), |(key, _)| key.to_lowercase()) {
        findings
            .add(&DUPLICATE_KEY, value.key_location(), format!("the keys `{first}` and `{second}` differ only in case"))
            .related(earlier.key_location(), "the other one");
    }
    let schema = field(object, "schema");
    if schema.is_empty() {
        findings.add(&SCHEMA_MISSING, schema, "this object has no `schema`");
    }
    if let Some((at, why)) = COMMON.misfit(object, "").or_else(|| shape(schema.str()).misfit(object, "")) {
        findings.add(&PARSE, at, why);
    }
}
