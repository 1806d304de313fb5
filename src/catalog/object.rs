//! The objects that a catalog is made of: their schemas, and how they are told apart and grouped.
//!
//! Source: operator-registry in openshift/operator-framework-olm ebb467559, alpha/declcfg/declcfg.go.

use std::collections::BTreeMap;

use semver::Version;
use serde_json::Value;

use crate::olm::graph::field;
use crate::yaml::Node;

pub const PACKAGE: &str = "olm.package";
pub const CHANNEL: &str = "olm.channel";
pub const BUNDLE: &str = "olm.bundle";
pub const DEPRECATIONS: &str = "olm.deprecations";

pub const OBJECT_PROPERTY: &str = "olm.bundle.object";
pub const METADATA_PROPERTY: &str = "olm.csv.metadata";

/// The objects of a catalog that belong to one package.
#[derive(Default)]
pub struct Members<'a> {
    pub packages: Vec<Node<'a>>,
    pub channels: Vec<Node<'a>>,
    pub bundles: Vec<Node<'a>>,
    pub deprecations: Vec<Node<'a>>,
}

/// The package that an object is or belongs to.
pub fn package_of(object: Node<'_>) -> &str {
    field(object, if field(object, "schema").str() == PACKAGE { "name" } else { "package" }).str()
}

pub fn name_of(object: Node<'_>) -> &str {
    field(object, "name").str()
}

/// Sorts objects by package. Those of other schemas are left out.
pub fn by_package<'a>(objects: impl Iterator<Item = Node<'a>>) -> BTreeMap<&'a str, Members<'a>> {
    let mut packages: BTreeMap<&str, Members<'_>> = BTreeMap::new();
    for object in objects {
        let schema = field(object, "schema").str();
        if [PACKAGE, CHANNEL, BUNDLE, DEPRECATIONS].contains(&schema) {
            let members = packages.entry(package_of(object)).or_default();
            match schema {
                PACKAGE => members.packages.push(object),
                CHANNEL => members.channels.push(object),
                BUNDLE => members.bundles.push(object),
                _ => members.deprecations.push(object),
            }
        }
    }
    packages
}

/// The values of a bundle's properties of one type.
pub fn properties<'a>(bundle: Node<'a>, wanted: &'a str) -> impl Iterator<Item = Node<'a>> {
    let all = field(bundle, "properties").items();
    all.filter(move |&property| field(property, "type").str() == wanted).map(|property| field(property, "value"))
}

pub fn version_of(bundle: Node<'_>) -> Option<Version> {
    Version::parse(field(properties(bundle, PACKAGE).next()?, "version").str()).ok()
}

/// What tells an object from the others. It sorts as opm orders them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    pub package: String,
    rank: u8,
    schema: String,
    name: String,
}

impl Identity {
    pub fn of(object: &Value) -> Self {
        let text = |key: &str| {
            let mut entries = object.as_object().into_iter().flatten();
            entries.find(|(name, _)| name.eq_ignore_ascii_case(key)).and_then(|(_, it)| it.as_str()).unwrap_or_default()
        };
        let rank = match text("schema") {
            PACKAGE => 0,
            CHANNEL => 1,
            BUNDLE => 2,
            DEPRECATIONS => 4,
            _ => 3,
        };
        let package = text(if rank == 0 { "name" } else { "package" });
        Self { package: package.to_owned(), rank, schema: text("schema").to_owned(), name: text("name").to_owned() }
    }
}
