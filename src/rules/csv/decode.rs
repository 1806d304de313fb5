//! The CSV against the structure that OLM decodes it into.

use super::on_csv;
use crate::finding::Findings;
use crate::finding::rule::Suite;
use crate::k8s::decode::{self, Mismatch, in_any_case};
use crate::k8s::schema::Path;
use crate::k8s::shape::Presence;
use crate::olm::{Csv, csv_shape};
use crate::rules::kube::decode::{unknown, wrong_type};
use crate::rules::{Group, Options};

rules! {
    UNPARSABLE: "csv-unparsable", Default, Error,
        "A field of the CSV has the wrong type, or its version or release does not parse.",
        "opm and OLM cannot decode the CSV. YAML reads a bare `1.10`, `true` or `no` as a number or a boolean, so \
         these need quotes wherever a string is wanted.",
        "give the field a value of its type";
    REQUIRED_FIELD: "csv-required-field", Default, Error,
        "The CSV lacks a field that it must have.",
        "The API server or OLM refuses the CSV. Only operator-sdk insists on `displayName`.",
        "add the field", V0;
    UNKNOWN_FIELD: "csv-unknown-field", Default, Warning,
        "The CSV has a field that OLM does not know.",
        "It is dropped without a word, so whatever it was meant to set is lost. The usual causes are a misspelling \
         and wrong indentation.",
        "correct the field's name or indentation, or remove it";
    FIELD_FILLED: "csv-field-implied", GoodPractices, Warning,
        "The CSV lacks a field that its CRD requires and that OLM fills with an empty value.",
        "OLM installs it, but the API server refuses the file when it is applied directly.",
        "add the field";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

fn check(csv: Csv<'_>, options: &Options, findings: &mut Findings) {
    decode::decode(&csv_shape::CSV, csv.node(), &Path::Root, &mut |mismatch, node, path| {
        let field = || format!("the CSV's `{path}`");
        match mismatch {
            Mismatch::WrongType(wanted) => wrong_type(&UNPARSABLE, &field(), node, wanted, findings),
            Mismatch::UnknownKey(key, fields) => {
                unknown(&UNKNOWN_FIELD, &field(), (key, node), fields.iter().map(|field| field.name), findings);
            }
            Mismatch::Missing(Presence::Filled) if !options.has(Suite::GoodPractices) => {}
            Mismatch::Missing(presence) => {
                let rule = if presence == Presence::Filled { &FIELD_FILLED } else { &REQUIRED_FIELD };
                findings.add(rule, node, format!("the CSV has no `{path}`"));
            }
        }
    });
    let name = in_any_case(csv.spec(), "displayName");
    if csv.spec().is_map() && name.is_empty() {
        findings.add(&REQUIRED_FIELD, name, "the CSV has no `spec.displayName`").hub_only();
    }
}
