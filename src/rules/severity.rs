//! The one place that decides how much a finding matters.
//!
//! A check says what it found and where that holds. The severity follows from the platforms that the finding blocks,
//! the chosen ones, the suites, the configuration and the command, in that order.

use super::{Options, Purpose};
use crate::config::Config;
use crate::finding::rule::{Severity, Suite};
use crate::finding::scope::Stage;
use crate::finding::{Finding, Findings};
use crate::olm::platform::Platforms;

/// Drops the findings that hold on no chosen platform, and gives the others their severity. Call it once for each.
pub fn derive(findings: &mut Findings, options: &Options, config: &Config) {
    let chosen = options.chosen();
    findings.list.retain(|finding| finding.claim.holds.meets(chosen));
    for finding in &mut findings.list {
        let fails = finding.fails_on();
        finding.blocks = (fails & (chosen | Platforms::GENERIC)).iter().collect();
        if fails.meets(chosen) && !(chosen - fails).is_empty() && finding.rule.suite != Suite::OlmV1 {
            finding.notes.push(format!("this blocks {}", fails & chosen));
        }
        finding.severity = on_platforms(finding, chosen);
        if finding.hub_only {
            finding.message.push_str("; OLM does not object, but the hubs' validator does");
            if options.for_a_hub() {
                finding.severity = Severity::Error;
            }
        }
        let is_for_the_hub = finding.hub_only || finding.rule.suite != Suite::Default;
        if let Some(&severity) = config.settings.severity.get(finding.rule.id)
            && !(options.purpose == Purpose::Submit && is_for_the_hub)
        {
            finding.severity = severity;
        }
        soften_for(options.purpose, finding);
    }
}

/// Whether the hub whose suite is on refuses a bundle for this, whatever the configuration allows.
pub fn hub_refuses(finding: &Finding) -> bool {
    finding.hub_only || (finding.rule.suite != Suite::Default && finding.severity == Severity::Error)
}

fn on_platforms(finding: &Finding, chosen: Platforms) -> Severity {
    match finding.rule.scope.stage {
        Some(_) if finding.fails_on().meets(chosen) => Severity::Error,
        Some(_) => finding.claim.severity.min(Severity::Warning),
        None => finding.claim.severity,
    }
}

fn soften_for(purpose: Purpose, finding: &mut Finding) {
    let scope = finding.rule.scope;
    match purpose {
        _ if finding.severity != Severity::Error => {}
        Purpose::Judge | Purpose::Submit => {}
        Purpose::Generate { joins_package } => {
            if !(scope.stops_generate && (joins_package || scope.stage != Some(Stage::Upgrade))) {
                finding.severity = Severity::Warning;
                finding.notes.push("`validate` and `release` report this as an error".to_owned());
            }
        }
        Purpose::Init => {
            finding.severity = Severity::Warning;
            finding.message.insert_str(0, "`generate` will stop: ");
        }
    }
}
