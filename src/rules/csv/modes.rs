//! Install modes.

use foldhash::HashMap;

use super::on_csv;
use crate::finding::Findings;
use crate::k8s::decode::in_any_case;
use crate::olm::Csv;
use crate::olm::csv::INSTALL_MODES;
use crate::rules::{Group, Options, fixes};
use crate::text::{closest, quoted_list};

rules! {
    #![V0]
    MISSING: "csv-install-modes-missing", Default, Error,
        "The CSV has no install modes.",
        "No OperatorGroup fits it, so it fails with UnsupportedOperatorGroup.",
        "add `spec.installModes`, with at least one that is supported";
    DUPLICATE: "csv-install-modes-duplicate", Default, Error,
        "An install mode is listed twice.",
        "OLM fails the CSV with InvalidInstallModes.",
        "list each mode once";
    NONE: "csv-install-modes-none", Default, Error,
        "No install mode is supported.",
        "No OperatorGroup fits it, so it fails with UnsupportedOperatorGroup.",
        "set `supported: true` for the modes that the operator can run in";
    UNKNOWN: "csv-install-mode-unknown", Default, Warning,
        "An install mode has a type that OLM does not know.",
        "It is ignored, so the mode that was meant counts as unsupported.",
        "use `OwnNamespace`, `SingleNamespace`, `MultiNamespace` or `AllNamespaces`";
    CONVERSION: "csv-conversion-install-mode", Default, Error,
        "A CSV with a conversion webhook supports a mode other than AllNamespaces.",
        "A CRD has one conversion for the whole cluster, so OLM fails the CSV whichever mode is in use.",
        "support `AllNamespaces` and no other mode";
}

pub const GROUP: Group = Group { rules: RULES, check: on_csv!(check) };

fn check(csv: Csv<'_>, _: &Options, findings: &mut Findings) {
    let modes = csv.spec().get("installModes");
    if !modes.exists() && in_any_case(csv.spec(), "installModes").exists() {
        return findings.not_checked(format!("the install modes of {}", *csv), "their key is in the wrong case");
    }
    if modes.is_empty() {
        findings.add(&MISSING, modes, "the CSV has no install modes");
        return;
    }
    let mut seen = HashMap::default();
    for entry in modes.items() {
        let mode = entry.get("type");
        if let Some(earlier) = seen.insert(mode.str(), entry) {
            findings
                .add(&DUPLICATE, mode, format!("the install mode `{}` is listed twice", mode.str()))
                .related(earlier.get("type"), "first here")
                .fix(fixes::remove_repeat(earlier, entry, "install mode"));
        } else if !INSTALL_MODES.contains(&mode.str()) {
            let draft = findings.add(&UNKNOWN, mode, format!("`{}` is not an install mode", mode.text()));
            if let Some(near) = closest(mode.str(), INSTALL_MODES) {
                draft.help(format!("did you mean `{near}`?")).fix(fixes::respell_value(mode, near));
            }
        }
    }
    if !csv.supported_modes().any(|mode| INSTALL_MODES.contains(&mode)) {
        findings.add(&NONE, modes, "no install mode is supported");
    }
    check_conversion(csv, findings);
}

fn check_conversion(csv: Csv<'_>, findings: &mut Findings) {
    let others = || csv.supported_modes().filter(|&mode| mode != "AllNamespaces");
    if others().next().is_none() {
        return;
    }
    for hook in csv.webhooks().items().filter(|hook| !hook.get("conversionCRDs").is_empty()) {
        let message = format!(
            "a conversion webhook needs AllNamespaces as the only install mode, but the CSV supports {}",
            quoted_list(others())
        );
        let draft = findings
            .add(&CONVERSION, hook.get("conversionCRDs"), message)
            .related(csv.spec().get("installModes"), "the modes");
        // OLM reads `conversionCRDs` only on a webhook of this type.
        if hook.get("type").str() != "ConversionWebhook" {
            draft.hub_only();
        }
    }
}
