//! The examples in the CSV's annotations, against the APIs that it provides.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::error::Category;

use super::on_csv;
use crate::finding::Findings;
use crate::k8s::object::split_api_version;
use crate::olm::Csv;
use crate::olm::csv::EXAMPLES;
use crate::rules::{Group, Options};
use crate::yaml::Node;

rules! {
    ANNOTATIONS_MISSING: "csv-annotations-missing", Default, Warning,
        "The CSV has no annotations.",
        "Consoles and hubs take examples, categories and a summary from them.",
        "add at least `alm-examples`";
    MISSING: "csv-examples-missing", Default, Warning,
        "The CSV has no examples.",
        "Consoles offer them as the starting point for a new resource.",
        "add the annotation `alm-examples`, a JSON list with an object of each owned API";
    BOTH: "csv-examples-both", Default, Warning,
        "The CSV has both `alm-examples` and `olm.examples`.",
        "Only the first is read.",
        "merge them into `alm-examples`";
    INVALID_JSON: "csv-examples-invalid-json", Default, Warning,
        "The examples are not JSON.",
        "Consoles show none, and operator-sdk refuses the bundle.",
        "write them as a JSON list";
    UNDECODABLE: "csv-examples-undecodable", Default, Warning,
        "The examples are not a list of objects that each have a `kind`.",
        "Consoles show none, and operator-sdk refuses the bundle.",
        "write them as a JSON list of Kubernetes objects";
    NOT_PROVIDED: "csv-example-not-provided", Default, Warning,
        "An example is of an API that the CSV does not own.",
        "Consoles do not show it, and operator-sdk refuses the bundle.",
        "correct its `apiVersion` and `kind`, or remove it";
    WITHOUT_EXAMPLE: "csv-api-without-example", Default, Warning,
        "An owned API has no example.",
        "Consoles start a new resource of it from an empty object. Outside the hubs' suites, none is needed for an \
         API that the CSV marks as internal, or for a kind that has one at another version.",
        "add one to `alm-examples`";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

const OLD_KEY: &str = "olm.examples";

/// A JSON list of the CRDs that consoles hide, since users are not meant to create their objects.
const INTERNAL: &str = "operators.operatorframework.io/internal-objects";

/// What an example is an example of.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct Example {
    #[serde(default)]
    pub api_version: String,
    pub kind: String,
}

/// The annotation that is read.
pub fn annotation(csv: Csv<'_>) -> Node<'_> {
    let (current, old) = (csv.annotations().get(EXAMPLES), csv.annotations().get(OLD_KEY));
    if current.exists() { current } else { old }
}

pub fn parse(text: &str) -> serde_json::Result<Vec<Example>> {
    if text.is_empty() {
        return Ok(Vec::new());
    }
    // Go lets a key repeat, as a `Value` does and a derived decoder does not.
    let leniently = |error| serde_json::from_str(text).and_then(serde_json::from_value).map_err(|_| error);
    serde_json::from_str::<Option<_>>(text).or_else(leniently).map(Option::unwrap_or_default)
}

fn check(csv: Csv<'_>, options: &Options, findings: &mut Findings) {
    let (annotations, node) = (csv.annotations(), annotation(csv));
    if annotations.is_empty() {
        findings.add(&ANNOTATIONS_MISSING, annotations, "the CSV has no annotations");
        return;
    }
    if !node.exists() {
        findings.add(&MISSING, annotations, "the CSV has no annotation `alm-examples`");
        return;
    }
    if annotations.get(EXAMPLES).exists() && annotations.get(OLD_KEY).exists() {
        findings.add(&BOTH, annotations.get(OLD_KEY).key_location(), "`olm.examples` is ignored beside `alm-examples`");
    }
    match parse(node.str()) {
        Ok(examples) => compare(csv, node, &examples, options, findings),
        Err(error) => {
            let is_json =
                error.classify() == Category::Data && serde_json::from_str::<serde::de::IgnoredAny>(node.str()).is_ok();
            let (rule, what) = if is_json { (&UNDECODABLE, "a list of objects") } else { (&INVALID_JSON, "JSON") };
            findings
                .add(rule, node.key_location(), format!("the examples are not {what}: {error} of the text"))
                .hub_only();
        }
    }
}

fn compare(csv: Csv<'_>, node: Node<'_>, examples: &[Example], options: &Options, findings: &mut Findings) {
    let crds = csv.owned_crds().items().filter_map(|entry| Some((entry.get("name").str().split_once('.')?.1, entry)));
    let services = csv.spec().at("apiservicedefinitions.owned").items().map(|entry| (entry.get("group").str(), entry));
    let shown: BTreeSet<_> =
        examples.iter().map(|example| (split_api_version(&example.api_version), example.kind.as_str())).collect();
    let kinds: BTreeSet<_> = shown.iter().map(|&((group, _), kind)| (group, kind)).collect();
    let internal: BTreeSet<String> = serde_json::from_str(csv.annotations().get(INTERNAL).str()).unwrap_or_default();
    let mut provided = BTreeSet::new();
    for (group, entry) in crds.chain(services) {
        let (version, kind) = (entry.get("version").str(), entry.get("kind").str());
        let is_spared = internal.contains(entry.get("name").str()) || kinds.contains(&(group, kind));
        // The hubs' validator asks for an example of every version, internal or not.
        let is_wanted = options.for_a_hub() || !is_spared;
        if provided.insert(((group, version), kind)) && is_wanted && !shown.contains(&((group, version), kind)) {
            findings.add(
                &WITHOUT_EXAMPLE,
                entry.get("kind"),
                format!("`{kind}` of `{group}/{version}` has no example"),
            );
        }
    }
    for ((group, version), kind) in shown.difference(&provided) {
        let slash = if group.is_empty() { "" } else { "/" };
        let message =
            format!("there is an example of `{kind}` of `{group}{slash}{version}`, which the CSV does not own");
        findings.add(&NOT_PROVIDED, node.key_location(), message).hub_only();
    }
}
