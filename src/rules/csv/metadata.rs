//! What the API server says of the CSV's metadata, and of the accounts that OLM names after its permissions.

use super::on_csv;
use crate::finding::Findings;
use crate::k8s::names::Grammar;
use crate::olm::Csv;
use crate::rules::kube::field::Judge;
use crate::rules::kube::metadata;
use crate::rules::{Group, Options};

rules! {
    METADATA_INVALID: "csv-metadata-invalid", Default, Error,
        "The CSV's labels or annotations break the rules for metadata.",
        "The API server refuses the CSV. Its annotations, the examples among them, may take 256 KiB in all.",
        "correct the entry, or shorten `alm-examples`", V0;
    ACCOUNT_NAME: "csv-account-name-invalid", Default, Error,
        "A `serviceAccountName` in the CSV's permissions is not a DNS name.",
        "OLM creates an account of that name, and the API server refuses it.",
        "rename the account, here and in the deployments";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

fn check(csv: Csv<'_>, _: &Options, findings: &mut Findings) {
    let mut judge = Judge { subject: &*csv, findings };
    judge.run(&METADATA_INVALID, csv.node(), |csv| metadata::check(csv.get("metadata")));
    metadata::check_exported(&METADATA_INVALID, csv.node(), &mut judge);
    for entry in csv.all_permissions() {
        judge.run(&ACCOUNT_NAME, entry, |entry| {
            entry.get("serviceAccountName").named(Grammar::Subdomain);
        });
    }
}
