//! The registry: pure functions from the model to findings, one folder a family.
//!
//! A file declares related rules with [`rules!`] and a `GROUP` that pairs them with the function that finds
//! them; its family lists the group. Each rule has a case that fires and a near miss in `tests/rules/`.

/// Declares rules as constants, and `RULES` as the list of them:
///
/// ```text
/// rules! {
///     NAME_INVALID: "csv-name-invalid", Default, Error,
///         "What is found.", "What breaks, and for whom.", "the usual fix";
/// }
/// ```
///
/// [`Tag`](crate::finding::scope::Tag)s say which OLM a rule holds on and what it gets in the way of. A first line
/// such as `#![V0, Upgrade]` gives them to each rule of the file, and a rule's own follow its help, as in
/// `"the usual fix", Both, Depends;`.
macro_rules! rules {
    (
        $(#![$($shared:ident),+])?
        $($name:ident: $id:literal, $suite:ident, $severity:ident, $summary:literal, $why:literal, $help:literal
            $(, $tag:ident)*;)+
    ) => {
        const SHARED_TAGS: &[$crate::finding::scope::Tag] = &[$($($crate::finding::scope::Tag::$shared),+)?];
        $(pub const $name: $crate::finding::rule::Rule = $crate::finding::rule::Rule {
            id: $id,
            suite: $crate::finding::rule::Suite::$suite,
            severity: $crate::finding::rule::Severity::$severity,
            summary: $summary,
            why: $why,
            help: $help,
            scope: $crate::finding::scope::Scope::of($crate::finding::rule::Suite::$suite, module_path!())
                .with(SHARED_TAGS)
                .with(&[$($crate::finding::scope::Tag::$tag),*]),
        };)+
        const RULES: &[&$crate::finding::rule::Rule] = &[$(&$name),+];
    };
}

pub mod bundle;
pub mod catalog;
mod constraints;
pub mod crd;
pub mod csv;
pub mod dependencies;
pub mod diff;
pub mod doctor;
pub mod engine;
pub mod fixes;
pub mod generation;
pub mod graph;
pub mod hub;
pub mod kube;
pub mod multiarch;
pub mod needs;
pub mod olm_v1;
mod options;
pub mod policy;
pub mod practice;
pub mod preflight;
pub mod severity;
pub mod subjects;
pub mod upgrade;

use std::collections::BTreeMap;

pub use options::{Options, Purpose};

use crate::config::Config;
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::k8s::Object;
use crate::olm::{Bundle, Package};

const FAMILIES: &[&[Group]] = &[
    bundle::GROUPS,
    csv::GROUPS,
    crd::GROUPS,
    kube::GROUPS,
    &[subjects::GROUP, constraints::GROUP, dependencies::GROUP, policy::GROUP],
    needs::GROUPS,
    graph::GROUPS,
    upgrade::GROUPS,
    hub::GROUPS,
    practice::GROUPS,
    olm_v1::GROUPS,
    multiarch::GROUPS,
    generation::GROUPS,
    diff::GROUPS,
    catalog::GROUPS,
    preflight::GROUPS,
    &[doctor::GROUP],
];

/// Rules and the check that finds them. It runs when any of them is in a chosen suite.
pub struct Group {
    pub rules: &'static [&'static Rule],
    pub check: Check,
}

/// What a check needs to see.
pub enum Check {
    /// One manifest's object, the CSV and CRDs included. It runs once for identical files of a package.
    Object(fn(Object<'_>, &Options, &mut Findings)),
    /// Each bundle that was asked for.
    Bundle(fn(&BundleContext<'_>, &mut Findings)),
    /// The whole history, once. Findings in bundles that were not asked for are dropped.
    Package(fn(&PackageContext<'_>, &mut Findings)),
    /// The rules are reported by another group's check or by a command of their own.
    Elsewhere,
}

#[derive(Clone, Copy)]
pub struct PackageContext<'a> {
    pub package: &'a Package,
    /// For each of the package's bundles, whether it was asked for. The others are only history.
    pub asked: &'a [bool],
    pub config: &'a Config,
    pub options: &'a Options,
}

#[derive(Clone, Copy)]
pub struct BundleContext<'a> {
    pub bundle: &'a Bundle,
    pub options: &'a Options,
}

impl BundleContext<'_> {
    /// The namespace that the user named, else the one that the CSV suggests.
    pub fn install_namespace(&self) -> Option<String> {
        self.options.namespace.clone().or_else(|| self.bundle.csv()?.suggested_namespace())
    }
}

fn groups() -> impl Iterator<Item = &'static Group> {
    FAMILIES.iter().copied().flatten()
}

/// Every rule, sorted by suite and id.
pub fn all() -> Vec<&'static Rule> {
    let mut rules: Vec<_> = groups().flat_map(|group| group.rules).copied().collect();
    rules.sort_by_key(|rule| (rule.suite, rule.id));
    rules
}

/// The rule with this id. The error suggests a near one.
pub fn find(id: &str) -> crate::Result<&'static Rule> {
    let rules = || groups().flat_map(|group| group.rules).copied();
    rules().find(|rule| rule.id == id).ok_or_else(|| {
        let help = match crate::text::closest(id, rules().map(|rule| rule.id)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`olmkit rules` lists them".to_owned(),
        };
        crate::Error::new(format!("there is no rule `{id}`")).with_help(help)
    })
}

/// Each item that has the key of an earlier one, after that earlier one.
fn repeats<T: Copy, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(T) -> K) -> Vec<(T, T)> {
    let mut seen = BTreeMap::new();
    let repeat = |(index, item)| {
        let &mut (first_index, first) = seen.entry(key(item)).or_insert((index, item));
        (first_index != index).then_some((first, item))
    };
    items.into_iter().enumerate().filter_map(repeat).collect()
}
