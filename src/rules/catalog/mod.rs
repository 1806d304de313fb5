//! File-based catalogs and hub submissions.
//!
//! These are the checks of `opm validate`. It stops at the first fault in loading; here all are reported.

mod bundle;
mod channel;
mod deprecation;
mod object;
mod package;
pub mod shape;
pub mod submission;

use std::collections::BTreeMap;

use super::{Check, Group, repeats};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::olm::File;
use crate::yaml::Node;

pub use crate::olm::graph::field;
pub use bundle::{METADATA_PROPERTY, OBJECT_PROPERTY, properties, version_of};
pub use object::{BUNDLE, CHANNEL, DEPRECATIONS, PACKAGE};

pub const GROUPS: &[Group] =
    &[object::GROUP, package::GROUP, channel::GROUP, bundle::GROUP, deprecation::GROUP, submission::GROUP];

const fn group(rules: &'static [&'static Rule]) -> Group {
    Group { rules, check: Check::Elsewhere }
}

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

/// Checks the catalog that `files` make up, and returns the number of its bundles.
pub fn check(files: &[File], findings: &mut Findings) -> usize {
    files.iter().for_each(|file| object::check_file(file, findings));
    check_objects(files.iter().flat_map(File::documents), findings)
}

/// Like [`check`], for objects that are in no file.
pub fn check_objects<'a>(objects: impl Iterator<Item = Node<'a>> + Clone, findings: &mut Findings) -> usize {
    objects.clone().for_each(|object| object::check(object, findings));
    let packages = by_package(objects);
    for (name, members) in &packages {
        package::check(name, members, findings);
        bundle::check(members, findings);
        channel::check(members, findings);
        deprecation::check(members, findings);
    }
    packages.values().map(|members| members.bundles.len()).sum()
}
