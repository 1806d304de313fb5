//! What only a live cluster shows: pure functions of a bundle and the [`Facts`] read for it.
//!
//! Whatever these checks record as not checked matters to the verdict.

pub mod existing;
pub mod facts;
pub mod migration;
pub mod operators;
pub mod referenced;
mod replaced;
pub mod requirements;
pub mod tally;

use std::collections::BTreeSet;

use semver::Version;

use super::bundle::{references, requirements as offline};
use super::{Group, csv, subjects};
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::olm::Bundle;
use facts::{Address, Facts};
use operators::Olm;

pub const GROUPS: &[Group] = &[existing::GROUP, requirements::GROUP, operators::GROUP, migration::GROUP];

/// The single objects that [`check`] looks up.
pub fn wanted(bundle: &Bundle, olm: &Olm, namespace: &str) -> BTreeSet<Address> {
    replaced::addresses(bundle, namespace)
        .chain(referenced::addresses(bundle, namespace))
        .chain(operators::condition(bundle, olm, namespace))
        .collect()
}

pub fn check(bundle: &Bundle, facts: &Facts) -> Findings {
    let mut findings = Findings::default();
    for check in [replaced::check, existing::check, requirements::check, referenced::check, operators::check] {
        check(bundle, facts, &mut findings);
    }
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
