//! The rights that the CSV gives to each account.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::generate::run::Item;

/// The rules that one account gets from one binding.
pub struct BoundRules<'a> {
    pub(super) account: &'a str,
    pub(super) binding: Item<'a>,
    pub(super) cluster_wide: bool,
    pub(super) rules: Vec<Value>,
}

/// What goes into the CSV's permissions.
#[derive(Default)]
pub struct Access<'a> {
    pub(super) grants: Vec<BoundRules<'a>>,
    /// Every account that needs an entry, with or without rules.
    pub(super) accounts: BTreeSet<&'a str>,
    /// The ServiceAccount objects that OLM's own stand in for.
    pub inlined_accounts: BTreeMap<&'a str, Item<'a>>,
}

impl Access<'_> {
    pub(super) fn rules(&self, account: &str, cluster_wide: bool) -> Vec<&Value> {
        let mut rules = Vec::new();
        for grant in self.grants.iter().filter(|grant| grant.account == account && grant.cluster_wide == cluster_wide) {
            let new: Vec<&Value> = grant.rules.iter().filter(|rule| !rules.contains(rule)).collect();
            rules.extend(new);
        }
        rules
    }

    /// The entries of `clusterPermissions` or of `permissions`. OLM creates only accounts that have an entry,
    /// so one without any rules gets an empty one.
    pub fn entries(&self, cluster_wide: bool) -> Vec<Value> {
        let entry = |account: &&str| {
            let rules = self.rules(account, cluster_wide);
            let is_needed = !rules.is_empty() || (!cluster_wide && self.rules(account, true).is_empty());
            is_needed.then(|| json!({"serviceAccountName": account, "rules": rules}))
        };
        self.accounts.iter().filter_map(entry).collect()
    }
}
