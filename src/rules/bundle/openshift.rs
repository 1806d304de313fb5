//! The OpenShift releases that a bundle declares.

use super::properties::Properties;
use crate::finding::Findings;
use crate::finding::rule::Suite;
use crate::k8s::removals;
use crate::olm::bundle::key;
use crate::olm::openshift::{Release, Versions};
use crate::olm::{Bundle, version};
use crate::rules::{BundleContext, Check, Group};

rules! {
    TARGET_EXCLUDED: "openshift-target-excluded", Default, Warning,
        "The target OpenShift release is outside the bundle's `com.redhat.openshift.versions`.",
        "The OpenShift catalog of that release does not get the bundle.",
        "widen the range, or name another target";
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

/// The last release with the APIs that Kubernetes 1.22 removed.
const LAST_WITH_BETAS: Release = Release::four(8);

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let Some(annotation) = bundle.annotation(key::OPENSHIFT_VERSIONS) else { return };
    let versions = Versions::of(bundle);
    if let (Some(versions), Some(target)) = (versions, context.options.openshift.as_ref().map(Release::of))
        && !versions.contains(target)
    {
        findings.add(&TARGET_EXCLUDED, annotation, format!("`{}` leaves out OpenShift {target}", annotation.text()));
    }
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

fn check_maximum(bundle: &Bundle, needs_betas: bool, findings: &mut Findings) {
    let properties = Properties::of(bundle);
    let found = properties.entries().find(|(entry, _)| entry.get("type").str() == "olm.maxOpenShiftVersion");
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
        Some(maximum) if needs_betas && Release::of(&maximum) > LAST_WITH_BETAS => {
            (&MAX_TOO_HIGH, "but the bundle needs an API that 4.9 removed")
        }
        Some(_) => return,
    };
    findings.add(rule, at, format!("`olm.maxOpenShiftVersion` is `{text}`, {fault}"));
}
