//! What the OpenShift community pipeline demands of a bundle against the others of its package
//! (redhat-openshift-ecosystem/operator-pipelines 422dfd6, operatorcert/static_tests/common/bundle.py and
//! community/operator.py).

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::pipeline::split_name;
use super::uses_fbc;
use crate::finding::Findings;
use crate::finding::rule::{Severity, Suite};
use crate::olm::bundle::key;
use crate::olm::openshift::{OpenShiftRelease, Versions};
use crate::olm::{Bundle, Package};
use crate::rules::{Check, Group, PackageContext};
use crate::text::quoted_list;

rules! {
    NAME_INCONSISTENT: "pipeline-name-inconsistent", Community, Error,
        "A bundle's package name or operator name differs from those of the package's other bundles.",
        "The pipeline fails the pull request if the others agree, and warns if they do not. Two operator names fail it \
         in any case, unless the package uses file-based catalogs.",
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
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Package(check) };

/// Catalogs of earlier releases were not built from bundles.
const FIRST_WITH_BUNDLES: OpenShiftRelease = OpenShiftRelease::four(6);

fn check(context: &PackageContext<'_>, findings: &mut Findings) {
    let package = context.package;
    let must_be_one = context.options.has(Suite::Community) && !uses_fbc(package);
    let answering = context.newest_asked().filter(|_| must_be_one);
    check_names(package, "package", Bundle::package, None, findings);
    check_names(package, "operator", |it| split_name(it.name()).map_or("", |(name, _)| name), answering, findings);
    if !uses_fbc(package) {
        check_replaces(package, findings);
    }
}

/// For `answering` a second name is an error, whichever release has it.
fn check_names(
    package: &Package,
    what: &str,
    name_of: fn(&Bundle) -> &str,
    answering: Option<&Bundle>,
    findings: &mut Findings,
) {
    let named = || package.bundles.iter().map(|bundle| (bundle, name_of(bundle))).filter(|(_, name)| !name.is_empty());
    let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
    named().for_each(|(_, name)| *uses.entry(name).or_default() += 1);
    for (bundle, name) in named().filter(|_| uses.len() > 1) {
        let others = uses.keys().filter(|&&other| other != name).take(3);
        let is_refused = (uses.len() == 2 && uses[name] == 1) || answering.is_some_and(|it| it.dir == bundle.dir);
        findings
            .add(
                &NAME_INCONSISTENT,
                bundle,
                format!("the {what} is named `{name}` here, and {} in other releases", quoted_list(others)),
            )
            .severity(if is_refused { Severity::Error } else { Severity::Warning });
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
            let at = bundle.annotation(key::OPENSHIFT_VERSIONS).unwrap_or(node);
            let unreadable = replaced.annotation(key::OPENSHIFT_VERSIONS).filter(|_| Versions::of(replaced).is_none());
            // The pipeline asks Red Hat's index about two ranges unless they are the same text.
            if let Some(range) = unreadable.filter(|range| *range != at) {
                findings
                    .add(&REPLACES_RANGE, at, format!("`{name}`, which the bundle replaces, has no readable range"))
                    .related(range, "this names no OpenShift release")
                    .help("ask the hub's maintainers to mend that release, or skip it and replace an earlier one");
            } else if let Some(release) = first_uncovered(bundle, replaced) {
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
fn first_uncovered(bundle: &Bundle, replaced: &Bundle) -> Option<OpenShiftRelease> {
    let (own, theirs) = (Versions::of(bundle)?, Versions::of(replaced)?);
    let past_theirs = theirs.max.map(|max| OpenShiftRelease { minor: max.minor.saturating_add(1), ..max });
    let mut edges = [own.min.max(FIRST_WITH_BUNDLES)]
        .into_iter()
        .chain(past_theirs.filter(|&release| release > FIRST_WITH_BUNDLES));
    edges.find(|&release| own.contains(release) && !theirs.contains(release))
}
