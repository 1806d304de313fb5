//! Rights that a release gains. `diff` lists them; this only says that there are some.

use super::Step;
use crate::finding::Findings;
use crate::olm::Bundle;
use crate::olm::rbac::{self, Grant, Holder, Rights};
use crate::rules::{Check, Group};

rules! {
    PERMISSIONS_WIDENED: "upgrade-permissions-widened", Default, Note,
        "The operator's accounts gain a right.",
        "Where the OperatorGroup names a service account that cannot grant it, the InstallPlan retries for ever.",
        "announce the new rights in the release notes; `olmkit diff` lists them";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// A rule that spells out more permissions than this counts as new once it changes.
const MOST_PERMISSIONS: usize = 10_000;

/// Of all accounts together, as whoever installs the operator must hold them all.
fn grants(bundle: &Bundle) -> Vec<Grant<'_>> {
    let all = rbac::grants(&bundle.objects().collect::<Vec<_>>());
    all.into_iter().filter(|(holder, _)| matches!(holder, Holder::Account(_))).flat_map(|(_, grants)| grants).collect()
}

pub(super) fn check_step(step: Step<'_>, findings: &mut Findings) {
    let Some(old_csv) = step.old.csv() else { return };
    let before = grants(step.old);
    let after = grants(step.new);
    let mut gained = after.iter().filter(|grant| !is_covered(grant, &before));
    if let Some(first) = gained.next() {
        let message = format!("the operator gains rights through {}", crate::text::count(1 + gained.count(), "rule"));
        step.before(findings.add(&PERMISSIONS_WIDENED, first.source.node, message), old_csv.install(), "grants less");
    }
}

fn is_covered(grant: &Grant<'_>, held: &[Grant<'_>]) -> bool {
    let rights = || held.iter().filter(|held| held.scope >= grant.scope).map(|held| held.rights);
    let allowed =
        |permission| rights().any(|held| matches!(held, Rights::Rule(rule) if rbac::allows(rule, permission)));
    rights().any(|held| held == grant.rights)
        || matches!(grant.rights, Rights::Rule(rule)
            if rbac::permissions(rule).enumerate().all(|(count, it)| count < MOST_PERMISSIONS && allowed(it)))
}
