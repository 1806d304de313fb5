//! File-based catalogs and hub submissions.
//!
//! These are the checks of `opm validate`. It stops at the first fault in loading; here all are reported.

mod bundle;
mod channel;
mod deprecation;
mod object;
pub mod openshift;
mod package;
pub mod submission;

use super::{Check, Group, repeats};
use crate::catalog::by_package;
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::olm::File;
use crate::yaml::Node;

pub const GROUPS: &[Group] = &[
    object::GROUP,
    package::GROUP,
    channel::GROUP,
    bundle::GROUP,
    deprecation::GROUP,
    openshift::GROUP,
    submission::GROUP,
];

const fn group(rules: &'static [&'static Rule]) -> Group {
    Group { rules, check: Check::Elsewhere }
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
