//! Marks by which OLM takes a CSV for one of the copies that it puts in target namespaces.

use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::rules::{BundleContext, Check, Group, fixes};

rules! {
    #![V0]
    MARKED: "csv-marked-as-copy", Default, Error,
        "The CSV has the label `olm.copiedFrom`, or the annotation `olm.operatorNamespace` with another namespace.",
        "OLM sets these itself. It takes such a CSV for a copy and never installs it. Where the annotation names the \
         install namespace, or none is known, it is a warning: the bundle installs only there.",
        "remove it; it usually comes with a CSV that was exported from a cluster";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Bundle(check) };

fn check(context: &BundleContext<'_>, findings: &mut Findings) {
    let Some(csv) = context.bundle.csv() else { return };
    let label = csv.labels().get("olm.copiedFrom");
    if label.exists() {
        findings
            .add(&MARKED, label, "the label `olm.copiedFrom` marks the CSV as a copy, which OLM never installs")
            .fix(fixes::remove(label, "the label `olm.copiedFrom`"));
    }
    let pinned = csv.annotations().get("olm.operatorNamespace");
    if pinned.exists() {
        let message = format!("with `olm.operatorNamespace`, OLM installs the CSV only in `{}`", pinned.str());
        match context.install_namespace().filter(|namespace| namespace != pinned.str()) {
            Some(namespace) => findings.add(&MARKED, pinned, format!("{message}, and not in `{namespace}`")),
            None => findings.add(&MARKED, pinned, message).severity(Severity::Warning),
        }
        .fix(fixes::remove(pinned, "the annotation `olm.operatorNamespace`"));
    }
}
