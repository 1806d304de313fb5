//! Advice on the CSV and the channels.

use std::collections::BTreeSet;

use semver::Version;

use super::lists;
use crate::finding::Findings;
use crate::olm::bundle::key;
use crate::olm::{Bundle, Csv};
use crate::rules::{BundleContext, Check, Group};
use crate::text::quoted_list;

rules! {
    NO_DEPLOYMENT: "practice-no-deployment", GoodPractices, Error,
        "The CSV has no list of deployments.",
        "There is no operator to run, and the API server refuses the CSV.",
        "add `spec.install.spec.deployments`";
    RESOURCE_REQUESTS: "practice-resource-requests", GoodPractices, Warning,
        "A container requests no CPU or no memory.",
        "A namespace with a quota refuses its pod, and elsewhere the pod is the first to be evicted.",
        "set `resources.requests.cpu` and `resources.requests.memory`";
    CRD_DESCRIPTION: "practice-crd-description", GoodPractices, Warning,
        "An owned or required CRD has no description in the CSV.",
        "Consoles show it on the API's card.",
        "say in a sentence what the API is for";
    CHANNEL_NAME: "practice-channel-name", GoodPractices, Warning,
        "A channel's name does not start with `candidate`, `fast` or `stable`.",
        "Users know from OpenShift's own channels what those three promise.",
        "use one of them, with a version if need be, as in `stable-v2`";
    CRD_PERMISSIONS: "practice-crd-permissions", GoodPractices, Warning,
        "The operator may create or patch CRDs.",
        "OLM cannot check upgrades of CRDs that it does not manage.",
        "ship the CRDs in the bundle, and require those of other operators";
    WILDCARD_GROUP: "practice-wildcard-group", GoodPractices, Warning,
        "A rule of the CSV may write to every resource of every API group.",
        "That covers CRDs, RBAC and security constraints, and checks that look for those by name miss it.",
        "name the API groups and resources";
    NAME_VERSION: "practice-name-version", GoodPractices, Warning,
        "The CSV's name does not end in a semantic version.",
        "People and tools read the version from the name.",
        "name it `PACKAGE.vVERSION`";
    NAME_FORMAT: "practice-name-format", GoodPractices, Warning,
        "The CSV's name does not have `.v` exactly once.",
        "Tools split the name there.",
        "name it `PACKAGE.vVERSION`";
    NAME_MISMATCH: "practice-name-mismatch", GoodPractices, Warning,
        "The CSV's name shows another version or package than the bundle's.",
        "OLM orders releases by `spec.version` and links them by name, so people are misled by one of the two.",
        "name it `PACKAGE.vVERSION`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    check_channels(context.bundle, findings);
    let Some(csv) = context.bundle.csv() else { return };
    check_deployments(csv, findings);
    check_permissions(csv, findings);
    check_name(csv, context.bundle.package(), findings);
    for entry in csv.owned_crds().items().chain(csv.required_crds().items()) {
        if entry.get("description").is_empty() {
            let name = entry.get("name");
            findings.add(&CRD_DESCRIPTION, name, format!("the CRD `{}` has no description", name.str()));
        }
    }
}

fn check_channels(bundle: &Bundle, findings: &mut Findings) {
    let is_customary = |name: &String| ["candidate", "fast", "stable"].iter().any(|start| name.starts_with(start));
    let odd: BTreeSet<String> =
        bundle.channels().into_iter().chain(bundle.default_channel()).filter(|name| !is_customary(name)).collect();
    if let Some(at) = bundle.annotation(key::CHANNELS).filter(|_| !odd.is_empty()) {
        findings.add(
            &CHANNEL_NAME,
            at,
            format!("channel names such as {} are not the customary ones", quoted_list(odd)),
        );
    }
}

fn check_deployments(csv: Csv<'_>, findings: &mut Findings) {
    let deployments = csv.install().get("deployments");
    if !deployments.is_set() {
        findings.add(&NO_DEPLOYMENT, deployments, "the CSV has no deployments");
    }
    for container in csv.deployments().flat_map(|deployment| deployment.pod().get("containers").items()) {
        let (requests, limits) = (container.at("resources.requests"), container.at("resources.limits"));
        // A limit stands in for its request, but operator-sdk asks for the map all the same.
        let is_requested =
            |resource| requests.get(resource).is_set() || (requests.is_set() && limits.get(resource).is_set());
        let lacking: Vec<&str> = ["cpu", "memory"].into_iter().filter(|&resource| !is_requested(resource)).collect();
        if !lacking.is_empty() {
            let name = container.get("name");
            findings.add(
                &RESOURCE_REQUESTS,
                name,
                format!("the container `{}` has no request for {}", name.str(), quoted_list(lacking)),
            );
        }
    }
}

fn check_permissions(csv: Csv<'_>, findings: &mut Findings) {
    let rules = csv.all_permissions().flat_map(|entry| entry.get("rules").items());
    let writes = rules.filter(|&rule| {
        lists(rule, "resources", &["customresourcedefinitions", "*", "[*]"])
            && lists(rule, "verbs", &["create", "patch", "*", "[*]"])
    });
    if let Some(rule) = writes.clone().find(|&rule| lists(rule, "apiGroups", &["apiextensions.k8s.io"])) {
        findings.add(&CRD_PERMISSIONS, rule, "this rule lets the operator create or patch CRDs");
    }
    if let Some(rule) = writes.clone().find(|&rule| lists(rule, "apiGroups", &["*"])) {
        findings.add(&WILDCARD_GROUP, rule, "this rule lets the operator write through the API group `*`");
    }
}

fn check_name(csv: Csv<'_>, package: &str, findings: &mut Findings) {
    let name = csv.name();
    let shown = version_in(name).and_then(|text| Version::parse(text).ok());
    if shown.is_none() {
        findings.add(&NAME_VERSION, *csv, format!("the CSV's name `{name}` does not end in a semantic version"));
    }
    // A release has a form of name of its own.
    if !csv.spec().get("release").is_empty() {
        return;
    }
    if name.matches(".v").count() != 1 {
        findings.add(&NAME_FORMAT, *csv, format!("the CSV's name `{name}` is not of the form `PACKAGE.vVERSION`"));
    }
    let core = |version: &Version| (version.major, version.minor, version.patch);
    if let Some((_, version)) = shown.zip(csv.semver()).filter(|(shown, version)| core(shown) != core(version)) {
        findings.add(&NAME_MISMATCH, *csv, format!("the CSV is named `{name}`, but its version is {version}"));
    } else if !name.starts_with(package) {
        findings.add(&NAME_MISMATCH, *csv, format!("the CSV is named `{name}`, but its package is `{package}`"));
    }
}

/// The longest ending of `name` that looks like a version.
fn version_in(name: &str) -> Option<&str> {
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    name.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| &name[at..]).find(|ending| {
        let numbers = ending.split(['-', '+']).next().unwrap_or_default().split('.');
        numbers.clone().count() == 3 && numbers.clone().all(is_number)
    })
}
