//! Rights that a release gains. `diff` lists them; this only says that there are some.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::UpgradeStep;
use crate::finding::Findings;
use crate::olm::Bundle;
use crate::olm::platform::Olm;
use crate::olm::rights::{self, Grant, GrantScope, Holder, Rights};
use crate::rules::{Check, Group};
use crate::yaml::Location;

rules! {
    #![Upgrade]
    PERMISSIONS_WIDENED: "upgrade-permissions-widened", Default, Note,
        "The operator's accounts gain a right.",
        "Where the OperatorGroup names a service account that cannot grant it, the InstallPlan retries for ever.",
        "announce the new rights in the release notes; `olmkit diff` lists them";
}

pub const GROUP: Group = Group { rules: RULES, check: Check::Elsewhere };

/// Of all accounts together, as whoever installs the operator must hold them all.
fn grants(bundle: &Bundle) -> Vec<Grant<'_>> {
    let mut all = rights::grants(bundle.rendered(Olm::V0), "");
    let of_accounts = all.iter_mut().filter(|(holder, _)| matches!(holder, Holder::Account(_)));
    of_accounts.flat_map(|(_, grants)| std::mem::take(grants)).collect()
}

pub(super) fn check_step(step: UpgradeStep<'_>, findings: &mut Findings) {
    let Some(old_csv) = step.old.csv() else { return };
    let (before, after) = (grants(step.old), grants(step.new));
    let held = [GrantScope::Namespace, GrantScope::Cluster].map(|_| OnceCell::new());
    let is_covered = |&(index, grant): &(usize, &Grant<'_>)| {
        let is_same = |old: &Grant<'_>| old.scope >= grant.scope && old.rights == grant.rights;
        before.get(index).is_some_and(is_same)
            || match grant.rights {
                Rights::Rule(rule) => {
                    held[grant.scope as usize].get_or_init(|| rights::index(&before, grant.scope)).covers(rule)
                }
                Rights::Role(_) => before.iter().any(is_same),
            }
    };
    let gained = after.iter().enumerate().filter(|grant| !is_covered(grant));
    let places: BTreeSet<Location> = gained.map(|(_, grant)| grant.source.node.location()).collect();
    if let Some(first) = places.first() {
        let message = format!("the operator gains rights through {}", crate::text::count(places.len(), "rule"));
        step.before(findings.add(&PERMISSIONS_WIDENED, first, message), old_csv.install(), "grants less");
    }
}
