//! `spec.minKubeVersion`.

use semver::Version;

use super::on_csv;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::removals::NEWEST_KNOWN;
use crate::olm::Csv;
use crate::olm::platform::{Distribution, Olm, Platform, Platforms};
use crate::rules::{Group, Options, fixes};

rules! {
    #![V0]
    MISSING: "csv-min-kube-version-missing", Default, Warning,
        "The CSV does not say which Kubernetes release it needs.",
        "OLM then installs it on any, however old.",
        "set `spec.minKubeVersion` to the oldest release that the operator is tested on";
    INVALID: "csv-min-kube-version-invalid", Default, Error,
        "`minKubeVersion` is not a semantic version of three numbers.",
        "The CSV stays Pending. OLM does accept a leading `v`, which only operator-sdk refuses.",
        "write three numbers, as in `1.27.0`";
    TOO_HIGH: "csv-min-kube-version-too-high", Default, Warning,
        "`minKubeVersion` is later than every known Kubernetes release, or than the target version.",
        "The CSV stays Pending on an older cluster. With a target version that is an error.",
        "lower it; it is a version of Kubernetes, not of OpenShift", Depends;
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

fn check(csv: Csv<'_>, options: &Options, findings: &mut Findings) {
    let node = csv.spec().get("minKubeVersion");
    if node.is_empty() {
        findings.add(&MISSING, node, "the CSV has no `minKubeVersion`");
        return;
    }
    let text = node.text();
    let Ok(minimum) = Version::parse(text.strip_prefix('v').unwrap_or(&text)) else {
        findings
            .add(&INVALID, node, format!("`minKubeVersion` is `{text}`, which OLM cannot compare"))
            .fix(fixes::three_numbers(node, "`minKubeVersion`"));
        return;
    };
    if text.starts_with('v') {
        findings
            .add(&INVALID, node, format!("`minKubeVersion` is `{text}`, with a leading `v`"))
            .hub_only()
            .fix(fixes::three_numbers(node, "`minKubeVersion`"));
    }
    let is_too_old = |platform: Platform| {
        let is_short = |minor| (minimum.major, minimum.minor) > (1, minor);
        // A target without a patch number stands for the whole of that minor release.
        let exact = options.kubernetes.as_ref().filter(|target| platform.on == Distribution::Kubernetes(target.minor));
        platform.kubernetes().is_some_and(is_short) || exact.is_some_and(|target| target.patch > 0 && minimum > *target)
    };
    let too_old = (options.chosen() & Platforms::V0).filter(is_too_old);
    if let Some(newest) = too_old.iter().filter_map(Platform::kubernetes).max() {
        let exact = options.kubernetes.clone().filter(|target| target.minor == newest);
        let target = exact.map_or_else(|| format!("1.{newest}"), |target| target.to_string());
        let message = format!("`minKubeVersion` is `{text}`, but the target is Kubernetes {target}");
        findings.add(&TOO_HIGH, node, message).only_on(too_old).severity(Severity::Error);
    }
    if (minimum.major, minimum.minor) > (1, NEWEST_KNOWN) {
        let message = format!("`minKubeVersion` is `{text}`, and the newest known Kubernetes is 1.{NEWEST_KNOWN}");
        findings.add(&TOO_HIGH, node, message).only_on(Platform::any(Olm::V0).into());
    }
}
