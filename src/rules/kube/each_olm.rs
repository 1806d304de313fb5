//! Running one check for both OLMs, so that each finding says on which of them it holds.

use crate::finding::{Finding, Findings};
use crate::olm::platform::{Olm, Platforms};
use crate::olm::render::Rendered;
use crate::rules::BundleContext;

/// Judges what each OLM makes of the bundle.
pub fn on_rendered(context: &BundleContext<'_>, findings: &mut Findings, check: impl Fn(&Rendered, &mut Findings)) {
    on_each_olm(context.options.uses(Olm::V1), findings, |olm, findings| check(context.bundle.rendered(olm), findings));
}

/// What both OLMs share is one finding. OLM v1 is tried if it is chosen, or to tell whether a fault holds there too.
pub fn on_each_olm(uses_v1: bool, findings: &mut Findings, mut check: impl FnMut(Olm, &mut Findings)) {
    let (mut on_v0, mut on_v1) = (Findings::default(), Findings::default());
    check(Olm::V0, &mut on_v0);
    if uses_v1 || !on_v0.list.is_empty() {
        check(Olm::V1, &mut on_v1);
    }
    let identity = |it: &Finding| (it.rule.id, it.location.clone(), it.message.clone());
    let mut of_v1_alone: foldhash::HashSet<_> = on_v1.list.iter().map(identity).collect();
    let of_v1 = of_v1_alone.clone();
    for finding in &mut on_v0.list {
        let key = identity(finding);
        of_v1_alone.remove(&key);
        if !of_v1.contains(&key) {
            narrow(finding, Platforms::V0);
        }
    }
    on_v1.list.retain(|finding| of_v1_alone.contains(&identity(finding)));
    on_v1.list.iter_mut().for_each(|finding| narrow(finding, Platforms::V1));
    on_v0.append(on_v1);
    on_v0.list.retain(|finding| !finding.claim.holds.is_empty());
    findings.append(on_v0);
}

/// Makes the findings from `start` on hold for one OLM only.
pub fn only_on(olm: Olm, findings: &mut Findings, start: usize) {
    findings.list[start..].iter_mut().for_each(|finding| narrow(finding, Platforms::with(olm)));
}

fn narrow(finding: &mut Finding, platforms: Platforms) {
    finding.claim.holds = finding.claim.holds & platforms;
}
