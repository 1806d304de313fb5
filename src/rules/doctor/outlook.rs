//! Which of OLM v0's operators could move to OLM v1.

use super::state::{State, place};
use super::{V1_BLOCKED, V1_READY};
use crate::finding::rule::{Severity, Suite};
use crate::finding::{Finding, Findings};
use crate::olm::Csv;
use crate::rules::preflight::tally::name_of;
use crate::text::{count, quoted_list};

/// `judged` has each running CSV, with what the checks for OLM v1 found in it.
pub fn check(judged: &[(Csv<'_>, Vec<Finding>)], state: &State, findings: &mut Findings) {
    let mut ready = Vec::new();
    for (csv, found) in judged {
        let refusals = found.iter().filter(|it| it.severity == Severity::Error && it.rule.suite == Suite::OlmV1);
        let mut obstacles: Vec<_> = refusals.map(|it| format!("{} ({})", it.message, it.rule.id)).collect();
        if csv.supports("AllNamespaces") && !csv.annotations().get("olm.targetNamespaces").is_empty() {
            obstacles.push("it watches some namespaces now, and would watch all".to_owned());
        }
        let config = state.subscription_of(**csv).map(|it| it.at("spec.config"));
        if config.is_some_and(|config| config.entries().any(|(_, value)| !value.is_empty())) {
            obstacles.push("its Subscription has a `spec.config`, which only an experimental OLM v1 takes".to_owned());
        }
        if obstacles.is_empty() {
            ready.push(**csv);
        } else {
            let message = format!("`{}` cannot move to OLM v1: {}", name_of(**csv), obstacles.join("; "));
            findings.add(&V1_BLOCKED, place(**csv), message);
        }
    }
    // One note for each would bury the rest of the report on a large cluster.
    for some in ready.chunks(10) {
        let names = quoted_list(some.iter().map(|csv| name_of(*csv)));
        let message = format!("{} could move to OLM v1, judging by the CSV: {names}", count(some.len(), "operator"));
        findings.add(&V1_READY, place(some[0]), message);
    }
}
