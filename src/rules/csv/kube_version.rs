//! `spec.minKubeVersion`.

use semver::Version;

use super::on_csv;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::removals::NEWEST_KNOWN;
use crate::olm::Csv;
use crate::olm::openshift::Release;
use crate::rules::{Group, Options};

rules! {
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
        "lower it; it is a version of Kubernetes, not of OpenShift";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

/// The Kubernetes release that the user named, itself or through OpenShift's.
pub fn target(options: &Options) -> Option<Version> {
    options.kubernetes.clone().or_else(|| Some(Release::of(options.openshift.as_ref()?).kubernetes()))
}

fn check(csv: Csv<'_>, options: &Options, findings: &mut Findings) {
    let node = csv.spec().get("minKubeVersion");
    if node.is_empty() {
        findings.add(&MISSING, node, "the CSV has no `minKubeVersion`");
        return;
    }
    let text = node.text();
    let Ok(minimum) = Version::parse(text.strip_prefix('v').unwrap_or(&text)) else {
        findings.add(&INVALID, node, format!("`minKubeVersion` is `{text}`, which OLM cannot compare"));
        return;
    };
    if text.starts_with('v') {
        findings.add(&INVALID, node, format!("`minKubeVersion` is `{text}`, with a leading `v`")).hub_only();
    }
    let release = |version: &Version| (version.major, version.minor);
    match target(options) {
        // A target without a patch number stands for the whole of that minor release.
        Some(target) if release(&minimum) > release(&target) || (target.patch > 0 && minimum > target) => {
            let message = format!("`minKubeVersion` is `{text}`, but the target is Kubernetes {target}");
            findings.add(&TOO_HIGH, node, message).severity(Severity::Error);
        }
        None if release(&minimum) > (1, NEWEST_KNOWN) => {
            let message = format!("`minKubeVersion` is `{text}`, and the newest known Kubernetes is 1.{NEWEST_KNOWN}");
            findings.add(&TOO_HIGH, node, message);
        }
        _ => {}
    }
}
