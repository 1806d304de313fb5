//! APIs and packages that the cluster or a catalog must supply.

use crate::finding::Findings;
use crate::k8s::{Crd, removals, served};
use crate::olm::platform::Platforms;
use crate::olm::range::Range;
use crate::olm::requirements::api_version;
use crate::olm::requirements::{Need, Requirement, native_apis, of};
use crate::olm::{Bundle, kinds};
use crate::rules::{BundleContext, Check, Group};
use crate::yaml::Node;

rules! {
    #![V0, Depends]
    DEPENDENCY: "reference-dependency", Default, Warning,
        "The bundle requires an API or a package from another bundle.",
        "Unless an installed operator or a catalog on the cluster provides it, the Subscription reports \
         ResolutionFailed and nothing is installed. A CRD that no bundle provides does not count.",
        "make sure that the catalog has a provider, or look for the API at run time instead";
    UNSATISFIABLE: "dependencies-unsatisfiable", Default, Error,
        "The bundle requires what no bundle can provide: an API of Kubernetes itself, or another version of its own package.",
        "OLM's resolver looks only at bundles and takes one of each package, so the Subscription reports ResolutionFailed.",
        "remove the requirement; a built-in API belongs under the CSV's `nativeAPIs`";
    NOT_SERVED: "required-crd-not-served", Default, Error,
        "The CSV requires one of the bundle's own CRDs under another name, or at a version that it does not serve.",
        "OLM looks for a CRD of that name that serves that version, so the CSV stays `Pending`.",
        "require a version that is served, or remove the entry";
    NATIVE_API: "reference-native-api", Default, Warning,
        "`nativeAPIs` lists an API that is not a stable part of Kubernetes.",
        "The CSV stays Pending on a cluster that does not serve it.",
        "check the group, version and kind, or remove the entry";
    KIND_EXTERNAL: "bundle-kind-external", Default, Warning,
        "An object is of a kind that another project serves, such as ServiceMonitor.",
        "The whole install fails on a cluster without that project's CRD.",
        "have the operator create it where the API exists, or require that API in the CSV", Both;
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let bundle = context.bundle;
    let shipped =
        |group: &str, kind: &str| bundle.crds().find(|crd| crd.api_group() == group && crd.api_kind() == kind);
    // The resolver counts every version of a CRD, served or not.
    let provides = |group: &str, version: &str, kind: &str| {
        let is_it = |api: Node<'_>| {
            [("group", group), ("version", version), ("kind", kind)].iter().all(|(key, it)| api.get(key).str() == *it)
        };
        shipped(group, kind).is_some_and(|crd| crd.find_version(version).is_some())
            || bundle.csv().is_some_and(|csv| csv.owned_api_services().items().any(is_it))
    };
    check_own_crds(bundle, findings);
    let required = of(bundle);
    for Requirement { need, location, .. } in &required {
        let is_itself =
            |range: &str| Range::parse(range).ok().zip(bundle.version()).is_none_or(|(range, own)| range.contains(own));
        let (rule, why) = match need {
            Need::Api { group, version, kind } if provides(group, version, kind) => continue,
            Need::Api { group, version, kind } if served::is_stable(&api_version(group, version), kind) => {
                (&UNSATISFIABLE, "which is built into Kubernetes and so in no bundle")
            }
            Need::Package { name, range } if name == bundle.package() && is_itself(range) => continue,
            Need::Package { name, .. } if name == bundle.package() => (&UNSATISFIABLE, "but is another version of it"),
            _ => (&DEPENDENCY, "which another bundle must provide"),
        };
        findings.add(rule, location, format!("the bundle requires {need}, {why}"));
    }
    for object in bundle.objects() {
        let Some(provider) = kinds::provider(object.kind()) else { continue };
        let is_required =
            required.iter().any(|it| matches!(&it.need, Need::Api { group, kind, .. } if object.is(group, kind)));
        if !is_required && shipped(object.group(), object.kind()).is_none() {
            let message = format!("{object} installs only on a cluster that has {provider}");
            // OpenShift comes with its console and with the Prometheus operator.
            let is_in_openshift = matches!(object.group(), "console.openshift.io" | "monitoring.coreos.com");
            let served = if is_in_openshift { Platforms::OPENSHIFT } else { Platforms::NONE };
            let installed = if kinds::supported(object.kind()).is_some() { Platforms::EVERY } else { Platforms::V1 };
            findings.add(&KIND_EXTERNAL, object.get("kind"), message).only_on(installed - served);
        }
    }
    for (api_version, entry) in bundle.csv().into_iter().flat_map(native_apis) {
        let kind = entry.get("kind").str();
        let known = served::is_stable(&api_version, kind) || removals::find(&api_version, kind).is_some();
        if let Some(crd) = shipped(entry.get("group").str(), kind) {
            check_served(crd, entry, "`nativeAPIs` lists", findings);
        } else if !known {
            let message = format!("`nativeAPIs` lists `{kind}` of `{api_version}`, which not every cluster serves");
            findings.add(&NATIVE_API, entry, message);
        }
    }
}

/// Once the resolver is content, OLM waits for a CRD of the required name that serves the required version.
///
/// Source: operator-lifecycle-manager v0.46, `pkg/controller/operators/olm/requirements.go`.
fn check_own_crds(bundle: &Bundle, findings: &mut Findings) {
    for entry in bundle.csv().into_iter().flat_map(|csv| csv.required_crds().items()) {
        let (name, kind) = (entry.get("name"), entry.get("kind").str());
        let group = name.str().split_once('.').map_or("", |(_, group)| group);
        if let Some(crd) = bundle.crds().find(|crd| crd.name() == name.str()) {
            check_served(crd, entry, "the CSV requires", findings);
        } else if let Some(crd) = bundle.crds().find(|crd| crd.api_group() == group && crd.api_kind() == kind) {
            let message =
                format!("the CSV requires the CRD `{}`, but the bundle has that kind in {}", name.str(), *crd);
            findings.add(&NOT_SERVED, name, message).related(*crd, "it is shipped here");
        }
    }
}

fn check_served(crd: Crd<'_>, entry: Node<'_>, lead: &str, findings: &mut Findings) {
    let version = entry.get("version");
    if !version.is_empty() && crd.find_version(version.str()).is_none_or(|it| !it.served) {
        let message =
            format!("{lead} `{}` of {}, which the bundle ships and which does not serve it", version.text(), *crd);
        findings.add(&NOT_SERVED, version, message).related(crd.at("spec.versions"), "these are its versions");
    }
}
