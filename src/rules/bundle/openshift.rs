//! The OpenShift releases that a bundle declares, and those that can install it.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::finding::Findings;
use crate::finding::rule::Suite;
use crate::k8s::removals;
use crate::olm::bundle::key;
use crate::olm::openshift::{Feature, OpenShiftRelease, Versions};
use crate::olm::platform::{Platform, Platforms};
use crate::olm::properties::Properties;
use crate::olm::{Bundle, version};
use crate::rules::{BundleContext, Check, Group};
use crate::text;
use crate::yaml::Node;

rules! {
    TARGET_EXCLUDED: "openshift-target-excluded", Default, Warning,
        "The target OpenShift release is outside the bundle's `com.redhat.openshift.versions`.",
        "The OpenShift catalog of that release does not get the bundle.",
        "widen the range, or name another target", Depends;
    MAX_EXCEEDED: "openshift-max-version-exceeded", Default, Warning,
        "The target OpenShift release is past the bundle's `olm.maxOpenShiftVersion`.",
        "OLM installs it there, but the bundle says that it does not work, and it keeps clusters from upgrading to \
         that release and from it.",
        "raise the limit, or name another target", Depends;
    NOT_YET_SUPPORTED: "openshift-feature-unsupported", Default, Error,
        "The bundle has a kind or a webhook that the OLM of the target OpenShift release does not install yet.",
        "The install fails. Where later patches of that release have it, this is a warning.",
        "begin `com.redhat.openshift.versions` at a later release, or have the operator create the object";
    MAX_MISSING: "openshift-max-version-missing", DeprecatedApis, Warning,
        "A bundle with an API removed in 1.22 has no `olm.maxOpenShiftVersion`.",
        "Nothing stops a cluster that runs it from upgrading to OpenShift 4.9, where that API is gone.",
        "add the property `olm.maxOpenShiftVersion` with the value `\"4.8\"`";
    MAX_INVALID: "openshift-max-version-invalid", DeprecatedApis, Warning,
        "`olm.maxOpenShiftVersion` is not a version.",
        "OLM blocks every upgrade of a cluster that runs the operator.",
        "write a quoted major and minor, such as `\"4.18\"`";
    MAX_TRUNCATED: "openshift-max-version-truncated", DeprecatedApis, Warning,
        "`olm.maxOpenShiftVersion` has more than a major and a minor.",
        "The rest has no effect, and newer releases of OLM refuse it.",
        "write a quoted major and minor, such as `\"4.18\"`";
    MAX_TOO_HIGH: "openshift-max-version-too-high", DeprecatedApis, Warning,
        "A bundle with an API removed in 1.22 has an `olm.maxOpenShiftVersion` of 4.9 or later.",
        "It lets the cluster upgrade to a release where that API is gone.",
        "lower it to `\"4.8\"`, or move to the API's successor";
    VERSIONS_LABEL: "openshift-versions-label", DeprecatedApis, Warning,
        "A bundle with an API removed in 1.22 is offered to OpenShift 4.9 or later.",
        "It lands in catalogs of releases on which it cannot be installed.",
        "end `com.redhat.openshift.versions` at `v4.8`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

const MAXIMUM: &str = "olm.maxOpenShiftVersion";

/// The last release with the APIs that Kubernetes 1.22 removed.
const LAST_WITH_BETAS: OpenShiftRelease = OpenShiftRelease::four(8);

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let targets = context.options.chosen() & Platforms::OPENSHIFT;
    if !targets.is_empty() {
        check_targets(bundle, targets, findings);
    }
    let Some(annotation) = bundle.annotation(key::OPENSHIFT_VERSIONS) else { return };
    let versions = Versions::of(bundle);
    if !context.options.has(Suite::DeprecatedApis) {
        return;
    }
    let mut used = bundle.objects().filter_map(|object| removals::find(object.api_version(), object.kind()));
    let needs_betas = used.any(|removal| removal.release == 22);
    check_maximum(bundle, needs_betas, findings);
    if needs_betas && versions.and_then(|versions| versions.max).is_none_or(|max| max > LAST_WITH_BETAS) {
        let message = "the bundle needs an API that OpenShift 4.9 removed, but its range does not end before that";
        findings.add(&VERSIONS_LABEL, annotation, message);
    }
}

fn check_targets(bundle: &Bundle, targets: Platforms, findings: &mut Findings) {
    let those = |test: &dyn Fn(OpenShiftRelease) -> bool| {
        Some(targets.filter(|platform| platform.openshift().is_some_and(test))).filter(|found| !found.is_empty())
    };
    if let Some((annotation, versions)) = bundle.annotation(key::OPENSHIFT_VERSIONS).zip(Versions::of(bundle))
        && let Some(excluded) =
            those(&|release| release < versions.min || versions.max.is_some_and(|max| release.exceeds(max)))
    {
        let message = format!("`{}` leaves out OpenShift {}", annotation.text(), releases(excluded));
        findings.add(&TARGET_EXCLUDED, annotation, message).only_on(excluded);
    }
    let properties = Properties::of(bundle);
    if let Some((entry, at)) = properties.entries().find(|(entry, _)| entry.get("type").str() == MAXIMUM)
        && let Some(limit) = OpenShiftRelease::parse(&entry.get("value").text())
        && let Some(past) = those(&|release| release.exceeds(limit))
    {
        let message = format!("`{MAXIMUM}` is {limit}, which rules out OpenShift {}", releases(past));
        findings.add(&MAX_EXCEEDED, at, message).only_on(past);
    }
    for object in bundle.objects() {
        check_feature(Feature::Kind(object.kind()), object.get("kind"), &object, findings);
    }
    if let Some(webhooks) = bundle.csv().map(|csv| csv.webhooks()).filter(|webhooks| !webhooks.is_empty()) {
        check_feature(Feature::Webhooks, webhooks, &"webhooks", findings);
    }
}

fn check_feature(feature: Feature<'_>, at: Node<'_>, what: &dyn Display, findings: &mut Findings) {
    for support in feature.support() {
        let (older, lacking) = (support.before(support.since), support.before(support.patched_back_to));
        let message = format!("OpenShift's {} installs {what} only from {} on", support.olm, support.since);
        let draft = findings.add(&NOT_YET_SUPPORTED, at, message).only_on(older).blocks(lacking).depends_on(older);
        if older != lacking {
            draft.note(format!("later patches of the releases from {} on have it too", support.patched_back_to));
        }
    }
}

/// As in "4.12 to 4.15 and 4.20".
fn releases(platforms: Platforms) -> String {
    let releases: BTreeSet<OpenShiftRelease> = platforms.iter().filter_map(Platform::openshift).collect();
    let releases = Vec::from_iter(releases);
    text::list(releases.chunk_by(|last, next| last.next() == *next).map(|run| match run {
        [first, .., last] => format!("{first} to {last}"),
        _ => text::list(run),
    }))
}

fn check_maximum(bundle: &Bundle, needs_betas: bool, findings: &mut Findings) {
    let properties = Properties::of(bundle);
    let found = properties.entries().find(|(entry, _)| entry.get("type").str() == MAXIMUM);
    let Some((entry, at)) = found else {
        if let Some(csv) = bundle.csv().filter(|_| needs_betas) {
            let message = "the bundle needs an API that OpenShift 4.9 removed, and has no `olm.maxOpenShiftVersion`";
            findings.add(&MAX_MISSING, csv.annotations(), message);
        }
        return;
    };
    let text = entry.get("value").text();
    let (rule, fault) = match version::tolerant(&text) {
        None => (&MAX_INVALID, "which is no version"),
        Some(maximum) if maximum.patch != 0 || !maximum.pre.is_empty() => (&MAX_TRUNCATED, "not a major and a minor"),
        Some(maximum) if needs_betas && OpenShiftRelease::of(&maximum) > LAST_WITH_BETAS => {
            (&MAX_TOO_HIGH, "but the bundle needs an API that 4.9 removed")
        }
        Some(_) => return,
    };
    findings.add(rule, at, format!("`olm.maxOpenShiftVersion` is `{text}`, {fault}"));
}
