//! What only a live cluster shows: pure functions of a bundle and the [`ClusterFacts`] read for it.
//!
//! Whatever these checks record as not checked matters to the verdict.

pub mod claims;
pub mod existing;
pub mod facts;
pub mod migration;
pub mod operators;
pub mod ownership;
pub mod records;
pub mod referenced;
pub mod replaced;
pub mod requirements;
pub mod tally;

use std::collections::BTreeSet;

use semver::Version;

use super::bundle::{references, requirements as offline};
use super::{Group, csv, subjects};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::olm::Bundle;
use crate::olm::render::Rendered;
use facts::{Address, ClusterFacts};
use records::Records;

pub const GROUPS: &[Group] =
    &[existing::GROUP, requirements::GROUP, operators::GROUP, ownership::GROUP, migration::GROUP];

/// The single objects that [`check`] looks up.
pub fn wanted(bundle: &Bundle, rendered: &Rendered, records: &Records) -> BTreeSet<Address> {
    let namespace = &rendered.placement.namespace;
    replaced::written(rendered)
        .map(|created| Address::of(created, namespace))
        .chain(referenced::addresses(bundle, rendered.olm(), namespace))
        .chain(referenced::other_namespaces(rendered).map(|(_, address)| address))
        .chain(operators::condition(bundle, records, namespace))
        .collect()
}

pub fn check(bundle: &Bundle, facts: &ClusterFacts) -> Findings {
    let mut findings = Findings::default();
    let checks = [
        replaced::check,
        claims::check,
        ownership::check,
        existing::check,
        requirements::check,
        referenced::check,
        operators::check,
    ];
    checks.iter().for_each(|check| check(bundle, facts, &mut findings));
    findings
}

/// Whether [`check`] decides what this offline rule can only warn of.
pub fn supersedes(rule: &Rule) -> bool {
    let open = [
        &offline::DEPENDENCY,
        &offline::NATIVE_API,
        &offline::KIND_EXTERNAL,
        &csv::kube_version::TOO_HIGH,
        // With the install namespace known, a subject is either right or an error.
        &subjects::SUBJECT_PINNED,
    ];
    open.iter().chain(references::GROUP.rules).any(|open| open.id == rule.id)
}

/// A Kubernetes version as OLM compares it: without a leading `v`, or what follows the patch number.
pub fn release(text: &str) -> Option<Version> {
    Version::parse(text.strip_prefix('v').unwrap_or(text).split(['-', '+']).next()?).ok()
}

/// Whether a ClusterExtension has turned off OLM v1's comparison of CRDs.
pub fn has_no_crd_safety(extension: crate::k8s::Object<'_>) -> bool {
    extension.at("spec.install.preflight.crdUpgradeSafety.enforcement").str() == "None"
}
