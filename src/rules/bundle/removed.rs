//! Uses of APIs that Kubernetes has removed.

use semver::Version;

use crate::finding::rule::{Rule, Severity, Suite};
use crate::finding::{Draft, Findings};
use crate::k8s::kinds::RBAC;
use crate::k8s::object::split_api_version;
use crate::k8s::removals::{self, REMOVALS, Removal};
use crate::olm::openshift::{OpenShiftRelease, Versions};
use crate::olm::platform::{Olm, Platform, Platforms};
use crate::olm::requirements::native_apis;
use crate::olm::{Csv, version};
use crate::rules::csv::examples;
use crate::rules::{BundleContext, Check, Group, hub};
use crate::yaml::Node;

rules! {
    REMOVED_1_16: "api-removed-1-16", Default, Error,
        "The bundle needs an API that Kubernetes 1.16 removed, such as the workload betas.",
        "It does not install from that release on. It is a warning on older platforms, and on `olm-v0` if the \
         bundle's OpenShift range ends before then.",
        "move to the API's successor";
    REMOVED_1_22: "api-removed-1-22", Default, Error,
        "The bundle needs an API that Kubernetes 1.22 removed, such as v1beta1 CRDs and RBAC.",
        "It does not install from that release on. It is a warning on older platforms, and on `olm-v0` if the \
         bundle's OpenShift range ends before then.",
        "move to the API's successor";
    REMOVED_1_25: "api-removed-1-25", Default, Error,
        "The bundle needs an API that Kubernetes 1.25 removed, such as `policy/v1beta1` and `batch/v1beta1`.",
        "It does not install from that release on. It is a warning on older platforms, and on `olm-v0` if the \
         bundle's OpenShift range ends before then.",
        "move to the API's successor";
    REMOVED_1_26: "api-removed-1-26", Default, Error,
        "The bundle needs an API that Kubernetes 1.26 removed, such as `autoscaling/v2beta2`.",
        "It does not install from that release on. It is a warning on older platforms, and on `olm-v0` if the \
         bundle's OpenShift range ends before then.",
        "move to the API's successor";
    REMOVED_1_27: "api-removed-1-27", Default, Error,
        "The bundle needs an API that Kubernetes 1.27 removed, such as CSIStorageCapacity at v1beta1.",
        "It does not install from that release on. It is a warning on older platforms, and on `olm-v0` if the \
         bundle's OpenShift range ends before then.",
        "move to the API's successor";
    REMOVED_1_29: "api-removed-1-29", Default, Error,
        "The bundle needs an API that Kubernetes 1.29 removed, such as flow control at v1beta2.",
        "It does not install from that release on. It is a warning on older platforms, and on `olm-v0` if the \
         bundle's OpenShift range ends before then.",
        "move to the API's successor";
    REMOVED_1_32: "api-removed-1-32", Default, Error,
        "The bundle needs an API that Kubernetes 1.32 removed, such as flow control at v1beta3.",
        "It does not install from that release on. It is a warning on older platforms, and on `olm-v0` if the \
         bundle's OpenShift range ends before then.",
        "move to the API's successor";
    REMOVED_RBAC: "api-removed-1-25-rbac", DeprecatedApis, Warning,
        "The CSV asks for rights on PodSecurityPolicies.",
        "Kubernetes 1.25 removed them, so an operator that relies on them fails from then on.",
        "remove the rule, and use Pod Security admission";
    REMOVED_MENTION: "api-removed-mention", DeprecatedApis, Warning,
        "An example or a webhook rule names only an API version that Kubernetes has removed.",
        "The example cannot be created, and the webhook is not called for the versions that remain.",
        "move to the API's successor";
    MIN_KUBE_UNUSABLE: "api-min-kube-version-unusable", DeprecatedApis, Error,
        "`minKubeVersion` is no version, so removed APIs cannot be judged against it.",
        "operator-sdk's check for removed APIs refuses the bundle.",
        "write three numbers, as in `1.27.0`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn rule_for(removal: &Removal) -> &'static Rule {
    match removal.release {
        ..=16 => &REMOVED_1_16,
        17..=22 => &REMOVED_1_22,
        23..=25 => &REMOVED_1_25,
        26 => &REMOVED_1_26,
        27 => &REMOVED_1_27,
        28 | 29 => &REMOVED_1_29,
        _ => &REMOVED_1_32,
    }
}

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    for object in bundle.objects() {
        if let Some(removal) = removals::find(object.api_version(), object.kind()) {
            let draft = report(context, removal, object.get("apiVersion"), &format!("{object} is of"), findings);
            if object.group() == RBAC {
                // operator-lifecycle-manager v0.46, `ExecutePlan` in `pkg/controller/operators/catalog/operator.go`.
                let draft = draft
                    .blocks(without(context, removal) & Platforms::V1)
                    .depends_on(Platforms::NONE)
                    .note("OLM v0 reads it as `v1` and installs it; OLM v1 does not");
                if context.options.for_a_hub() && is_certain(context, removal) {
                    draft.hub_only();
                }
            }
        }
    }
    let Some(csv) = bundle.csv() else { return };
    for (api_version, entry) in native_apis(csv) {
        let kind = entry.get("kind").str();
        if let Some(removal) = removals::find(&api_version, kind) {
            report(context, removal, entry, &format!("`nativeAPIs` lists `{kind}` of"), findings)
                .only_on(Platforms::V0);
        }
    }
    if context.options.has(Suite::DeprecatedApis) || context.options.for_a_hub() {
        check_resources(context, csv, findings);
    }
    if context.options.has(Suite::DeprecatedApis) {
        check_mentions(csv, findings);
    }
}

fn report<'f>(
    context: &BundleContext<'_>,
    removal: &Removal,
    at: Node<'_>,
    what: &str,
    findings: &'f mut Findings,
) -> Draft<'f> {
    let (blocked, chosen) = (without(context, removal), context.options.chosen());
    let draft = findings.add(rule_for(removal), at, describe(what, removal)).help(advice(removal));
    let draft = draft.blocks(blocked).depends_on(Platforms::GENERIC);
    match chosen.iter().filter_map(|platform| newest_kubernetes(context, platform)).max() {
        Some(last) if !blocked.meets(chosen) => {
            draft.note(format!("the bundle is meant for Kubernetes 1.{last} at most"))
        }
        _ => draft,
    }
}

/// The platforms that no longer serve the API.
fn without(context: &BundleContext<'_>, removal: &Removal) -> Platforms {
    let oldest = context.bundle.csv().and_then(oldest_supported);
    if oldest >= Some(Version::new(1, removal.release, 0)) {
        return Platforms::EVERY;
    }
    Platforms::EVERY.filter(|platform| newest_kubernetes(context, platform).is_none_or(|last| last >= removal.release))
}

/// The minor of the newest Kubernetes that the platform stands for; `None` if there is no end. Only OLM v0's
/// catalogs are old enough for the bundle's OpenShift range to set one.
fn newest_kubernetes(context: &BundleContext<'_>, platform: Platform) -> Option<u64> {
    let declared = || Some(Versions::of(context.bundle)?.max.filter(|_| platform.olm == Olm::V0)?.kubernetes().minor);
    platform.kubernetes().or_else(declared)
}

/// Whether operator-sdk takes the removal to apply, and so refuses the bundle. It goes by `minKubeVersion`, and by the
/// newest OpenShift release of the bundle's range, which that hub passes to it (redhat-openshift-ecosystem/
/// operator-pipelines 422dfd6, operatorcert/static_tests/community/bundle.py).
fn is_certain(context: &BundleContext<'_>, removal: &Removal) -> bool {
    let last = Versions::of(context.bundle).and_then(|versions| versions.max);
    context.bundle.csv().and_then(oldest_supported) >= Some(Version::new(1, removal.release, 0))
        || (hub::for_openshift(context.options) && last.is_none_or(|last| last.kubernetes().minor >= removal.release))
}

fn oldest_supported(csv: Csv<'_>) -> Option<Version> {
    version::tolerant(&csv.spec().get("minKubeVersion").text())
}

fn describe(what: &str, removal: &Removal) -> String {
    let Removal { api_version, release, .. } = removal;
    let openshift = OpenShiftRelease::first_with_kubernetes(*release);
    format!("{what} `{api_version}`, which Kubernetes 1.{release} (OpenShift {openshift}) removed")
}

fn advice(removal: &Removal) -> String {
    removal.successor.map_or_else(|| "remove it; the kind has no successor".to_owned(), |to| format!("move to `{to}`"))
}

/// The `resources` of an API only describe it. operator-sdk refuses them once the removal is certain to apply.
fn check_resources(context: &BundleContext<'_>, csv: Csv<'_>, findings: &mut Findings) {
    let entries = csv.owned_crds().items().chain(csv.required_crds().items());
    for resource in entries.flat_map(|entry| entry.get("resources").items()) {
        let kind = resource.get("kind").str();
        let found = removals::find(resource.get("version").str(), kind);
        let Some(removal) = found.filter(|removal| removal.release == 25) else { continue };
        let draft = findings
            .add(
                &REMOVED_1_25,
                resource.get("version"),
                describe(&format!("an API's `resources` list `{kind}` of"), removal),
            )
            .help(advice(removal))
            .severity(Severity::Warning);
        let is_targeted = context.options.chosen().iter().any(|platform| platform.kubernetes() >= Some(25));
        if is_targeted || is_certain(context, removal) {
            draft.hub_only();
        }
    }
}

fn check_mentions(csv: Csv<'_>, findings: &mut Findings) {
    let minimum = csv.spec().get("minKubeVersion");
    if !minimum.is_empty() && oldest_supported(csv).is_none() {
        findings.add(
            &MIN_KUBE_UNUSABLE,
            minimum,
            format!("`minKubeVersion` is `{}`, which is no version", minimum.text()),
        );
    }
    let lists = |rule: Node<'_>, key: &str, wanted: &str| rule.get(key).strings().any(|item| item == wanted);
    for rule in csv.all_permissions().flat_map(|entry| entry.get("rules").items()) {
        if lists(rule, "resources", "podsecuritypolicies") && lists(rule, "apiGroups", "policy") {
            findings.add(&REMOVED_RBAC, rule, "this rule is for PodSecurityPolicies, which Kubernetes 1.25 removed");
        }
    }
    for rule in csv.webhooks().items().flat_map(|hook| hook.get("rules").items()) {
        let matches = |removal: &&Removal| {
            let (group, version) = split_api_version(removal.api_version);
            lists(rule, "apiGroups", group)
                && rule.get("apiVersions").strings().eq([version])
                && removal.kinds.iter().any(|kind| lists(rule, "resources", &plural(kind)))
        };
        if let Some(removal) = REMOVALS.iter().find(matches) {
            findings.add(&REMOVED_MENTION, rule, describe("this webhook rule is for", removal)).help(advice(removal));
        }
    }
    let annotation = examples::annotation(csv);
    if REMOVALS.iter().any(|removal| annotation.str().contains(removal.api_version)) {
        for example in examples::parse(annotation.str()).unwrap_or_default() {
            if let Some(removal) = removals::find(&example.api_version, &example.kind) {
                let message = describe(&format!("the example of `{}` is of", example.kind), removal);
                findings.add(&REMOVED_MENTION, annotation.key_location(), message).help(advice(removal));
            }
        }
    }
}

fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    match kind.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if kind.ends_with('s') => format!("{kind}es"),
        None => format!("{kind}s"),
    }
}
