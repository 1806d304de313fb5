//! What the OpenShift community pipeline demands of a bundle against the others of its package.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::pipeline::{split_name, uses_fbc};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::olm::bundle::key;
use crate::olm::graph::Graph;
use crate::olm::openshift::{Release, Versions};
use crate::olm::{Bundle, Package};
use crate::rules::{Check, Group, PackageContext};
use crate::text::quoted_list;

rules! {
    NAME_INCONSISTENT: "pipeline-name-inconsistent", Community, Error,
        "A bundle's package name or operator name differs from those of the package's other bundles.",
        "The pipeline fails the pull request if the others agree, and warns if they do not.",
        "use one name in every release";
    REPLACES_SELF: "pipeline-replaces-self", Community, Error,
        "`replaces` names the bundle's own version.",
        "The pipeline fails the pull request, unless the package uses file-based catalogs.",
        "name the earlier release";
    REPLACES_MISSING: "pipeline-replaces-missing", Community, Error,
        "`replaces` names a version that the package does not have.",
        "The pipeline fails the pull request, unless the package uses file-based catalogs.",
        "name a published release, or remove `replaces`";
    REPLACES_RANGE: "pipeline-replaces-openshift-range", Community, Error,
        "A bundle is offered to an OpenShift release that the one it replaces is not.",
        "That release's catalog would lack the replaced bundle, so the pipeline fails the pull request, unless the \
         package uses file-based catalogs.",
        "narrow this bundle's `com.redhat.openshift.versions`, or widen the other's";
    DANGLING: "pipeline-dangling-bundle", Community, Error,
        "In one of its channels, a bundle other than the newest has no successor.",
        "It drops out of the catalog, so the pipeline fails the pull request, unless the package uses file-based \
         catalogs.",
        "replace or skip it from a later release";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

/// Catalogs of earlier releases were not built from bundles.
const FIRST_WITH_BUNDLES: Release = Release::four(6);

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let package = context.package;
    check_names(package, "package", Bundle::package, findings);
    check_names(package, "operator", |bundle| split_name(bundle.name()).map_or("", |(name, _)| name), findings);
    if !uses_fbc(package) {
        check_replaces(package, findings);
        check_successors(package, findings);
    }
}

fn check_names(package: &Package, what: &str, name_of: fn(&Bundle) -> &str, findings: &mut Findings) {
    let named = || package.bundles.iter().map(|bundle| (bundle, name_of(bundle))).filter(|(_, name)| !name.is_empty());
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    named().for_each(|(_, name)| *uses.entry(name).or_default() += 1);
    for (bundle, name) in named().filter(|_| uses.len() > 1) {
        let others = uses.keys().filter(|&&other| other != name).take(3);
        let all_others_agree = uses.len() == 2 && uses[name] == 1;
        findings
            .add(
                &NAME_INCONSISTENT,
                bundle,
                format!("the {what} is named `{name}` here, and {} in other releases", quoted_list(others)),
            )
            .severity(if all_others_agree { Severity::Error } else { Severity::Warning });
    }
}

fn check_replaces(package: &Package, findings: &mut Findings) {
    let by_version: HashMap<&str, &Bundle> =
        package.bundles.iter().filter_map(|bundle| Some((split_name(bundle.name())?.1, bundle))).collect();
    for bundle in &package.bundles {
        let Some(node) = bundle.csv().map(|csv| csv.spec().get("replaces")).filter(|node| !node.is_empty()) else {
            continue;
        };
        let name = node.str();
        let version = name.split_once(".v").or(name.split_once('.')).map_or(name, |(_, version)| version);
        if split_name(bundle.name()).is_some_and(|(_, own)| own == version) {
            findings.add(&REPLACES_SELF, node, format!("`{name}` has this bundle's own version"));
        } else if let Some(replaced) = by_version.get(version) {
            if let Some(release) = first_uncovered(bundle, replaced) {
                let at = bundle.annotation(key::OPENSHIFT_VERSIONS).unwrap_or(node);
                findings.add(
                    &REPLACES_RANGE,
                    at,
                    format!("the bundle is offered to OpenShift {release}, but `{name}`, which it replaces, is not"),
                );
            }
        } else {
            findings.add(&REPLACES_MISSING, node, format!("the package has no release `{version}` to replace"));
        }
    }
}

/// The first OpenShift release that gets `bundle` and not `replaced`.
fn first_uncovered(bundle: &Bundle, replaced: &Bundle) -> Option<Release> {
    let (own, theirs) = (Versions::of(bundle)?, Versions::of(replaced)?);
    let past_theirs = theirs.max.map(|max| Release { minor: max.minor.saturating_add(1), ..max });
    let mut edges = [own.min.max(FIRST_WITH_BUNDLES)]
        .into_iter()
        .chain(past_theirs.filter(|&release| release > FIRST_WITH_BUNDLES));
    edges.find(|&release| own.contains(release) && !theirs.contains(release))
}

/// Reported at the channel's newest release, whose pull request is the one that fails.
fn check_successors(package: &Package, findings: &mut Findings) {
    let graph = Graph::new(package);
    if !graph.mode.follows_csvs() {
        return;
    }
    let mut channels: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (release, bundle) in package.bundles.iter().enumerate() {
        bundle.channels().into_iter().for_each(|name| channels.entry(name).or_default().push(release));
    }
    for (channel, releases) in channels {
        let Some(&head) = releases.last() else { continue };
        let mut succeeded = graph.edges.set([head]);
        releases.iter().for_each(|&release| succeeded.union_with(graph.edges.predecessors(release)));
        for dangling in
            releases.iter().filter(|&&release| !succeeded.contains(release)).map(|&release| graph.bundle(release))
        {
            let message = format!("in the channel `{channel}`, nothing replaces or skips {}", dangling.label());
            findings.add(&DANGLING, graph.bundle(head), message);
        }
    }
}
