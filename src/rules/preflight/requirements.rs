//! What the bundle asks of the cluster: a version, APIs and other operators.

use std::collections::BTreeSet;

use super::facts::{ApiKind, ClusterFacts, known};
use super::records::{InstalledCsv, listed_apis};
use super::referenced::has_service_ca;
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::k8s::Object;
use crate::k8s::object::split_api_version;
use crate::olm::platform::Olm;
use crate::olm::range::Range;
use crate::olm::render::{Created, Lifetime, Origin, Rendered};
use crate::olm::requirements::{self, Need, Requirement};
use crate::olm::{Bundle, kinds};
use crate::rules::bundle::requirements::DEPENDENCY;
use crate::rules::upgrade::csv::MIN_KUBE_VERSION_RAISED;
use crate::rules::{Check, Group};
use crate::yaml::Node;

rules! {
    KIND_NOT_SERVED: "upgrade-kind-not-served", Preflight, Error,
        "The cluster does not serve the kind and version of one of the bundle's objects.",
        "The InstallPlan fails at that object, after it has updated the CRDs.",
        "install what serves it first, use a version that is served, or drop the object";
    NATIVE_API_MISSING: "upgrade-native-api-missing", Preflight, Error,
        "The cluster does not serve an API in the CSV's `nativeAPIs`.",
        "OLM never installs a provider for a native API, so the CSV stays pending.",
        "install what serves it first, or remove the entry";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// What the catalogs that serve the install namespace hold.
#[derive(Default)]
pub struct Offers {
    packages: BTreeSet<String>,
    /// Groups and kinds. Only the head of each channel is listed, and an older release may have another version.
    kinds: BTreeSet<(String, String)>,
}

impl Offers {
    pub fn add(&mut self, package_manifest: Object<'_>) {
        self.packages.insert(package_manifest.name().to_owned());
        for channel in package_manifest.at("status.channels").items() {
            let owned = listed_apis(channel.get("currentCSVDesc"), "owned");
            self.kinds.extend(owned.map(|(api, _)| (api.group, api.kind)));
        }
    }

    /// Until the package itself is in a catalog, the one that brings it may bring the provider too.
    fn rule_out(&self, need: &Need, package: &str) -> bool {
        self.packages.contains(package)
            && match need {
                Need::Api { group, kind, .. } => !self.kinds.contains(&(group.clone(), kind.clone())),
                Need::Package { name, .. } => !self.packages.contains(name),
                Need::Constraint => false,
            }
    }
}

fn native_apis(bundle: &Bundle) -> impl Iterator<Item = (ApiKind, Node<'_>)> {
    bundle.csv().into_iter().flat_map(requirements::native_apis).map(|(api_version, entry)| {
        let (group, version) = split_api_version(&api_version);
        (ApiKind::new(group, version, entry.get("kind").str()), entry)
    })
}

/// Whether a cluster may lack its kind. Every cluster serves what else OLM makes.
fn is_in_doubt(created: &Created) -> bool {
    match created.origin {
        Origin::Manifest => created.lifetime != Lifetime::Never && kinds::supported(created.kind()).is_some(),
        _ => is_of_cert_manager(created),
    }
}

pub fn is_of_cert_manager(created: &Created) -> bool {
    created.origin == Origin::Serving && created.object().group() == "cert-manager.io"
}

/// The API that OLM writes it to, which is not always the one that the manifest names.
pub fn api_written_to(created: &Created, rendered: &Rendered) -> ApiKind {
    let whole = created.object().as_crd().is_none().then(|| rendered.to_json(created));
    let api_version = whole.as_ref().and_then(|it| it["apiVersion"].as_str()).unwrap_or(created.object().api_version());
    let (group, version) = split_api_version(api_version);
    ApiKind::new(group, version, created.kind())
}

fn api_of(need: &Need) -> Option<ApiKind> {
    if let Need::Api { group, version, kind } = need { Some(ApiKind::new(group, version, kind)) } else { None }
}

/// The API groups that any check asks about.
pub fn groups(bundle: &Bundle, olm: Olm) -> BTreeSet<String> {
    let required =
        requirements::of(bundle).into_iter().filter_map(|requirement| Some(api_of(&requirement.need)?.group));
    let made = bundle.rendered(olm).objects.iter().filter(|it| is_in_doubt(it));
    let shipped = made.map(|created| created.object().group()).chain(bundle.crds().map(|crd| crd.api_group()));
    shipped.map(str::to_owned).chain(native_apis(bundle).map(|(api, _)| api.group)).chain(required).collect()
}

pub fn check(bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    let required = requirements::of(bundle);
    // OLM installs the provider of a required API first, so that one is judged as a requirement.
    let is_missing = |api: &ApiKind, findings: &mut Findings| {
        required.iter().all(|requirement| api_of(&requirement.need).as_ref() != Some(api))
            && is_served(api, bundle, facts, findings) == Some(false)
    };
    for created in facts.rendered.objects.iter().filter(|created| is_in_doubt(created)) {
        let api = api_written_to(created, &facts.rendered);
        // OpenShift's OLM v1 has its own source of certificates.
        if !(is_of_cert_manager(created) && has_service_ca(facts)) && is_missing(&api, findings) {
            let message = format!("the cluster does not serve {api}, so {created} cannot be created");
            findings.add(&KIND_NOT_SERVED, created.object().get("apiVersion"), message);
        }
    }
    // OLM v1 reads none of the rest, or refuses it whatever the cluster has.
    if facts.olm() == Olm::V1 {
        return;
    }
    check_version(bundle, facts, findings);
    for (api, entry) in native_apis(bundle) {
        if is_missing(&api, findings) {
            findings.add(&NATIVE_API_MISSING, entry, format!("the cluster does not serve the native API {api}"));
        }
    }
    for requirement in unmet(bundle, facts, findings) {
        report_unmet(&requirement, bundle, facts, findings);
    }
}

fn check_version(bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    let Some(node) = bundle.csv().map(|csv| csv.spec().get("minKubeVersion")) else { return };
    // One that does not parse is an offline error.
    let Some(least) = super::release(node.str()) else { return };
    if let Some(server) = known(&facts.version, "`minKubeVersion`", findings).filter(|server| **server < least) {
        findings
            .add(&MIN_KUBE_VERSION_RAISED, node, format!("`minKubeVersion` is {least}, and the cluster runs {server}"))
            .severity(Severity::Error)
            .note("OLM updates the CRDs first, and then leaves the CSV pending")
            .help("upgrade the cluster first, or lower `minKubeVersion`");
    }
}

/// Whether `api` will be served once the bundle's own CRDs are applied; `None` if that is unknown.
fn is_served(api: &ApiKind, bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) -> Option<bool> {
    match bundle.crds().find(|crd| crd.api_group() == api.group && crd.api_kind() == api.kind) {
        Some(crd) => Some(crd.find_version(&api.version).is_some_and(|version| version.served)),
        None => known(&facts.apis.serves(api), format_args!("whether the cluster serves {api}"), findings).copied(),
    }
}

/// The requirements that nothing on the cluster meets yet.
pub fn unmet(bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) -> Vec<Requirement> {
    // The resolver looks for providers among the CSVs of the install namespace only.
    let mut neighbours: Vec<&InstalledCsv> = facts.records.others(bundle, &facts.namespace);
    neighbours.retain(|operator| operator.namespace == facts.namespace);
    let mut is_met = |need: &Need| match need {
        Need::Api { group, version, kind } => {
            let api = ApiKind::new(group, version, kind);
            let is_own = bundle.crds().any(|crd| crd.api_group() == group && crd.api_kind() == kind);
            let has_provider =
                is_own || !facts.records.is_installed() || neighbours.iter().any(|other| other.owned.contains(&api));
            has_provider && is_served(&api, bundle, facts, findings) == Some(true)
        }
        Need::Package { name, range } => Range::parse(range).is_ok_and(|range| {
            let fits = |other: &&InstalledCsv| other.version.as_ref().is_some_and(|version| range.contains(version));
            neighbours.iter().copied().filter(fits).any(|other| facts.records.is_from(other, name))
        }),
        Need::Constraint => false,
    };
    requirements::of(bundle).into_iter().filter(|requirement| !is_met(&requirement.need)).collect()
}

fn report_unmet(requirement: &Requirement, bundle: &Bundle, facts: &ClusterFacts, findings: &mut Findings) {
    let needed = &requirement.need;
    if *needed == Need::Constraint {
        let message = format!("the bundle requires {needed}, which only OLM's resolver can judge");
        findings.add(&DEPENDENCY, &requirement.location, message);
        return;
    }
    let lacking = format!("the bundle requires {needed}, which no operator in `{}` provides", facts.namespace);
    let note = match &facts.catalogs {
        Some(Ok(offers)) if offers.rule_out(&requirement.need, bundle.package()) && facts.records.operators.is_ok() => {
            findings
                .add(&DEPENDENCY, &requirement.location, format!("{lacking} and no catalog offers"))
                .severity(Severity::Error)
                .note("the Subscription reports `ResolutionFailed`, and no InstallPlan is made");
            return;
        }
        Some(Err(why)) => format!("OLM may still fetch a provider from a catalog; those could not be read: {why}"),
        _ => "OLM may still fetch a provider from a catalog".to_owned(),
    };
    findings.add(&DEPENDENCY, &requirement.location, lacking).note(note);
}
