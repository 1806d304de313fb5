//! The CSV's name, version and annotations, and the names of the releases that it follows.

use semver::{Prerelease, Version};

use super::UNPARSABLE;
use crate::finding::Findings;
use crate::finding::fix::Place;
use crate::k8s::names::Grammar;
use crate::olm::Csv;
use crate::olm::csv::SKIP_RANGE;
use crate::olm::properties;
use crate::rules::{BundleContext, Check, Group, fixes};
use crate::text::closest;

rules! {
    NAME_INVALID: "csv-name-invalid", Default, Error,
        "The CSV's name is not both a DNS name and a label value.",
        "OLM puts it in labels on what it creates, so the install fails.",
        "use at most 63 lower-case letters, digits, `-` and `.`, with a letter or digit at each end", V0;
    REPLACES_INVALID: "csv-replaces-invalid", Default, Warning,
        "`replaces` is not a name that a CSV can have.",
        "It matches no release, and operator-sdk refuses the bundle.",
        "use the `metadata.name` of the earlier CSV";
    SKIPS_INVALID: "csv-skips-invalid", Default, Warning,
        "An item of `skips` is not a name that a CSV can have.",
        "It matches no release, so nothing is skipped.",
        "list the `metadata.name` of each skipped CSV; a range belongs in the annotation `olm.skipRange`";
    SELF_REFERENCE: "csv-self-reference", Default, Warning,
        "The CSV replaces or skips itself.",
        "Where the catalog takes its edges from the CSVs, the channel is left without a head.",
        "name the earlier release", V0;
    API_VERSION_MISSING: "csv-api-version-missing", Default, Error,
        "The CSV has no `apiVersion`.",
        "OLM makes no InstallPlan for it.",
        "set it to `operators.coreos.com/v1alpha1`";
    API_VERSION_UNKNOWN: "csv-api-version-unknown", Default, Warning,
        "The CSV's `apiVersion` is not `operators.coreos.com/v1alpha1`.",
        "OLM goes by the kind, but the file cannot be applied directly and other tools pass it over.",
        "set it to `operators.coreos.com/v1alpha1`";
    VERSION_INVALID: "csv-version-invalid", Default, Error,
        "`spec.version` is absent, or is not a strict semantic version.",
        "opm refuses a catalog with such a bundle, although operator-sdk reads `v1.2` as 1.2.0.",
        "write three numbers, without a `v` or leading zeros";
    RELEASE_NAME: "bundle-release-name", Default, Error,
        "A CSV with a `release` is not named `PACKAGE-vVERSION-RELEASE`.",
        "opm refuses a catalog with such a bundle.",
        "rename the CSV, or remove `spec.release`";
    RELEASE_SUBSTITUTES: "opm-release-substitutes", Default, Error,
        "The CSV has both a `release` and the annotation `olm.substitutesFor`.",
        "They are two ways to order rebuilds of one version, and opm refuses both at once.",
        "remove the annotation";
    RELEASE_BUILD: "opm-release-build", Default, Error,
        "The CSV has a `release`, and its version has build metadata.",
        "opm refuses a catalog with such a bundle.",
        "remove the `+` and what follows it from the version";
    CRD_NAME_UNSPLITTABLE: "opm-crd-name-unsplittable", Default, Error,
        "The name of a required CRD has no dot.",
        "opm takes the group from it, and refuses the bundle.",
        "write it as `PLURAL.GROUP`";
    OWNED_CRD_NAME: "csv-owned-crd-name", Default, Error,
        "The name of an owned CRD has no dot.",
        "opm takes the group from it, and refuses the bundle.",
        "write it as `PLURAL.GROUP`", V0;
    ANNOTATION_CASE: "csv-annotation-case", Default, Warning,
        "An annotation's key differs from one of OLM's only in case.",
        "OLM ignores it, and operator-sdk refuses the bundle.",
        "correct the key";
    ANNOTATION_MISSPELT: "csv-annotation-misspelt", Default, Warning,
        "An annotation's key is nearly one that OLM or the console reads.",
        "Unknown keys are ignored, so the setting has no effect.",
        "correct the key";
    PROPERTIES_ANNOTATION: "csv-properties-annotation", Default, Warning,
        "The CSV declares properties in the annotation `olm.properties`.",
        "It works, but JSON inside a string is easy to break, and opm then ignores it.",
        "move them to `metadata/properties.yaml`";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

const API_VERSION: &str = "operators.coreos.com/v1alpha1";
const LONGEST_RELEASE: usize = 20;

const CASE_MATTERS: [&str; 5] =
    [SKIP_RANGE, "olm.operatorGroup", "olm.operatorNamespace", "olm.targetNamespaces", "olm.providedAPIs"];
const OFTEN_MISSPELT: [&str; 4] =
    [SKIP_RANGE, properties::ANNOTATION, crate::olm::csv::EXAMPLES, crate::olm::csv::SUGGESTED_NAMESPACE];

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let Some(csv) = context.bundle.csv() else { return };
    let set_api_version = || fixes::write(Place::of(csv.node()).key("apiVersion"), "`apiVersion`", API_VERSION);
    if csv.version().is_empty() {
        findings.add(&API_VERSION_MISSING, csv.get("apiVersion"), "the CSV has no `apiVersion`").fix(set_api_version());
    } else if csv.api_version() != API_VERSION {
        findings
            .add(&API_VERSION_UNKNOWN, csv.get("apiVersion"), format!("the CSV is of `{}`", csv.api_version()))
            .fix(set_api_version());
    }
    check_names(csv, findings);
    check_version(csv, findings);
    check_release(csv, context.bundle.package(), findings);
    check_annotations(csv, findings);
    for (list, rule) in [(csv.owned_crds(), &OWNED_CRD_NAME), (csv.required_crds(), &CRD_NAME_UNSPLITTABLE)] {
        for name in
            list.items().map(|entry| entry.get("name")).filter(|name| !name.is_empty() && !name.str().contains('.'))
        {
            findings.add(rule, name, format!("the CRD name `{}` has no group", name.text()));
        }
    }
}

/// Why `name` cannot be a CSV's.
fn name_fault(name: &str) -> Option<String> {
    if !Grammar::Subdomain.accepts(name) {
        return Some("is not a DNS name".to_owned());
    }
    (!Grammar::LabelValue.accepts(name)).then(|| format!("has {} characters, and a label value at most 63", name.len()))
}

fn check_names(csv: Csv<'_>, findings: &mut Findings) {
    if let Some(fault) = name_fault(csv.name()) {
        findings.add(&NAME_INVALID, *csv, format!("the CSV's name `{}` {fault}", csv.name_node().text()));
    }
    let replaces = std::iter::once(("replaces", csv.spec().get("replaces")));
    let skips = csv.spec().get("skips").items().map(|name| ("skips", name));
    for (verb, name) in replaces.chain(skips).filter(|(_, name)| !name.str().is_empty()) {
        let message = |fault: String| format!("the CSV {verb} `{}`, which {fault}", name.str());
        match name_fault(name.str()) {
            Some(fault) if verb == "skips" => {
                findings.add(&SKIPS_INVALID, name, message(fault));
            }
            Some(fault) => {
                findings.add(&REPLACES_INVALID, name, message(fault)).hub_only();
            }
            None if name.str() == csv.name() => {
                findings.add(&SELF_REFERENCE, name, message("is itself".into()));
            }
            None => {}
        }
    }
}

fn check_version(csv: Csv<'_>, findings: &mut Findings) {
    let version = csv.spec().get("version");
    if !version.is_set() {
        findings.add(&VERSION_INVALID, version, "the CSV has no `spec.version`");
    } else if let Some(text) = version.as_str().filter(|text| Version::parse(text).is_err()) {
        let message = format!("the CSV's version `{text}` is not a semantic version");
        match csv.semver() {
            Some(read) => findings
                .add(&VERSION_INVALID, version, message)
                .help(format!("write `{read}`"))
                .fix(fixes::three_numbers(version, "the version")),
            None => findings.add(&UNPARSABLE, version, message).help(VERSION_INVALID.help),
        };
    }
}

fn check_release(csv: Csv<'_>, package: &str, findings: &mut Findings) {
    let node = csv.spec().get("release");
    let Some((release, version)) = node.as_str().filter(|text| !text.is_empty()).zip(csv.semver()) else { return };
    if release.len() > LONGEST_RELEASE || Prerelease::new(release).is_err() {
        findings
            .add(&UNPARSABLE, node, format!("the CSV's release `{release}` does not parse"))
            .help("use at most 20 letters, digits, `-` and `.`, with no leading zero in a number");
        return;
    }
    let expected = format!("{package}-v{version}-{release}");
    if csv.name() != expected {
        findings.add(&RELEASE_NAME, *csv, format!("{} has a release, so it must be named `{expected}`", *csv));
    }
    if !version.build.is_empty() {
        findings.add(&RELEASE_BUILD, node, format!("the version `{version}` has build metadata as well as a release"));
    }
    let substitutes = csv.annotations().get("olm.substitutesFor");
    if !substitutes.is_empty() {
        findings.add(&RELEASE_SUBSTITUTES, substitutes, "the CSV has both `olm.substitutesFor` and a release");
    }
}

fn check_annotations(csv: Csv<'_>, findings: &mut Findings) {
    let annotations = csv.annotations();
    let absent = OFTEN_MISSPELT.into_iter().filter(|known| !annotations.get(known).exists());
    for (key, value) in annotations.entries() {
        if key == properties::ANNOTATION {
            findings.add(&PROPERTIES_ANNOTATION, value.key_location(), "properties are declared in an annotation");
        } else if let Some(meant) = CASE_MATTERS.iter().find(|known| known.eq_ignore_ascii_case(key) && **known != key)
        {
            let message = format!("the annotation `{key}` is ignored, as it is spelt `{meant}`");
            findings
                .add(&ANNOTATION_CASE, value.key_location(), message)
                .hub_only()
                .fix(fixes::respell_key(value, key, meant));
        } else if let Some(meant) = closest(key, absent.clone()).filter(|_| key != "olm.examples") {
            findings
                .add(&ANNOTATION_MISSPELT, value.key_location(), format!("the annotation `{key}` has no meaning"))
                .help(format!("did you mean `{meant}`?"))
                .fix(fixes::respell_key(value, key, meant));
        }
    }
}
