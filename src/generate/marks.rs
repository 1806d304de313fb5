//! The entries of the configuration that are marked with what they break.

use crate::config::Config;
use crate::finding::{Finding, Findings};
use crate::rules::generation::losses::{MARKED, UNREVIEWED};
use crate::text::count;
use crate::yaml::Node;

/// Each mark's text and place.
fn marks(config: &Config) -> impl Iterator<Item = (&str, Node<'_>)> {
    config.settings.marks().into_iter().map(|(key, index, breaks)| {
        let entry = index.and_then(|index| config.entries(key).nth(index)).unwrap_or_else(|| config.node().get(key));
        (breaks, entry.get("breaks"))
    })
}

/// Reports an error for each mark. What releases or submits a bundle calls this, and no exception applies to it.
pub fn refuse(config: &Config, findings: &mut Findings) {
    for (breaks, at) in marks(config) {
        findings.add(
            &UNREVIEWED,
            at,
            format!("the configuration gives up something that the operator needs: {breaks}"),
        );
    }
}

/// Whether `finding` only says that [`refuse`] will refuse.
pub fn is_announcement(finding: &Finding) -> bool {
    *finding.rule == MARKED
}

/// One warning for all of them.
pub(super) fn announce(config: &Config, findings: &mut Findings) {
    let all: Vec<_> = marks(config).collect();
    if let Some((_, at)) = all.first() {
        let message =
            format!("`release` and `submit` refuse while the configuration has {}", count(all.len(), "`breaks` mark"));
        findings.add(&MARKED, *at, message).note(all.iter().map(|(breaks, _)| *breaks).collect::<Vec<_>>().join("\n"));
    }
}
