//! The state of one generation: the input objects, their fates, and what was found.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::edit;
pub use super::input::Item;
use super::ledger::Ledger;
use super::own_namespaces::OwnNamespaces;
use super::remedy::{self, Cost, Remedy};
use super::request::Request;
use crate::config::Settings;
use crate::finding::fate::{Accounted, Fate};
use crate::finding::rule::{Rule, Severity};
use crate::finding::{Draft, Findings};
use crate::rules::generation::input::ENTRY_UNUSED;
use crate::yaml::Location;

/// What the steps read is behind shared references. They write the ledger, the findings and the files.
pub struct Run<'a> {
    pub request: &'a Request<'a>,
    pub settings: &'a Settings,
    /// Sorted by identity, so that the order of the input does not matter.
    pub items: &'a [Item<'a>],
    pub own_namespaces: &'a OwnNamespaces<'a>,
    /// The namespace that the bundle suggests.
    pub namespace: Option<&'a str>,
    pub findings: Findings,
    /// The manifest files other than the CSV, by item.
    pub files: BTreeMap<usize, Value>,
    /// What cannot be carried but can be applied beside the bundle, by item.
    pub extras: BTreeMap<usize, Value>,
    /// The entries of the configuration that get past the stops.
    pub remedies: Vec<Remedy>,
    ledger: Ledger,
    /// The configuration's entries that matched something, by list and index.
    used: BTreeSet<(&'static str, usize)>,
}

impl<'a> Run<'a> {
    pub fn new(
        request: &'a Request<'a>,
        items: &'a [Item<'a>],
        own_namespaces: &'a OwnNamespaces<'a>,
        ledger: Ledger,
        findings: Findings,
    ) -> Self {
        let settings = &request.config.settings;
        let suggested = own_namespaces.suggestion().filter(|_| settings.automatic.namespace);
        let namespace = settings.namespace.as_deref().or(suggested);
        let (files, extras, remedies, used) = Default::default();
        Self { request, settings, items, own_namespaces, namespace, findings, files, extras, ledger, remedies, used }
    }

    /// The objects whose fate is not settled yet.
    pub fn unsettled(&self) -> Vec<Item<'a>> {
        self.items.iter().copied().filter(|item| self.ledger.is_open(*item)).collect()
    }

    /// Those of [`Self::unsettled`] that are of one kind.
    pub fn open(&self, group: &str, kind: &str) -> Vec<Item<'a>> {
        self.items.iter().copied().filter(|item| self.ledger.is_open(*item) && item.is(group, kind)).collect()
    }

    /// The objects of one kind that have not been dropped.
    pub fn kept(&self, group: &str, kind: &str) -> Vec<Item<'a>> {
        let is_kept = |item: &Item<'_>| !self.is_dropped(*item) && !self.ledger.is_duplicate(*item);
        self.items.iter().copied().filter(|item| item.is(group, kind) && is_kept(item)).collect()
    }

    pub fn deployments(&self) -> Vec<Item<'a>> {
        self.kept("apps", "Deployment")
    }

    pub fn is_dropped(&self, item: Item<'_>) -> bool {
        self.ledger.is_dropped(item)
    }

    pub fn settle(&mut self, item: Item<'_>, fate: Fate, reason: impl Into<String>) {
        self.ledger.settle(item, fate, reason.into());
    }

    /// Records that a stop keeps it out of the bundle.
    pub fn block(&mut self, item: Item<'_>) {
        self.ledger.block(item);
    }

    /// Makes it a manifest file, and returns the content for further edits.
    pub fn ship(&mut self, item: Item<'_>, reason: impl Into<String>) -> &mut Value {
        self.settle(item, Fate::File, reason);
        self.files.entry(item.index).or_insert_with(|| edit::portable(item.object))
    }

    /// Reports a stop, with the entries that get past it in its help. They are its fix, unless one is a loss.
    pub fn stop(
        &mut self,
        rule: &'static Rule,
        at: impl Into<Location>,
        message: impl Into<String>,
        remedies: Vec<Remedy>,
    ) -> Draft<'_> {
        let fix = remedy::fix(&remedies, &self.request.config.path());
        let draft = self.findings.add(rule, at, message);
        let draft = match remedies.iter().map(|remedy| remedy.cost).max() {
            None => draft,
            Some(Cost::Loss) => draft.help(format!(
                "{}. Only you can decide whether the operator can do without it. To go on all the same, add to \
                 olmkit.yaml:\n{}",
                rule.help,
                fix.snippet()
            )),
            Some(_) => draft
                .help(format!("{}. `olmkit fix --unsafe` will add to olmkit.yaml:\n{}", rule.help, fix.snippet()))
                .fix(fix),
        };
        for remedy in remedies {
            if !self.remedies.contains(&remedy) {
                self.remedies.push(remedy);
            }
        }
        draft
    }

    /// Why the configuration accepts this rule for `item`, if it does.
    pub fn acceptance(&mut self, rule: &Rule, item: Item<'_>) -> Option<&'a str> {
        let mut entries = self.settings.accept.iter().enumerate();
        let (index, entry) = entries.find(|(_, entry)| entry.rule == rule.id && entry.target.matches(item.object))?;
        self.mark_used("accept", index);
        Some(&entry.reason.0)
    }

    /// Reports a stop that the configuration accepts.
    pub fn accepted(&mut self, rule: &'static Rule, at: impl Into<Location>, message: &str, reason: &str) -> Draft<'_> {
        let draft = self.findings.add(rule, at, format!("{message} (accepted: {reason})"));
        draft.severity(Severity::Warning).help("check that the reason still holds")
    }

    /// Reports a stop that `accept` can turn into a warning for `item`, and returns whether it does.
    pub fn stop_unless_accepted(
        &mut self,
        rule: &'static Rule,
        item: Item<'_>,
        at: impl Into<Location>,
        message: String,
        remedies: Vec<Remedy>,
    ) -> bool {
        let reason = self.acceptance(rule, item);
        match reason {
            Some(reason) => self.accepted(rule, at, &message, reason),
            None => self.stop(rule, at, message, remedies),
        };
        reason.is_some()
    }

    /// Reports what the manifests suggest and do not prove: a stop under `strict`, else a warning.
    pub fn stop_if_strict(
        &mut self,
        rule: &'static Rule,
        item: Item<'_>,
        at: impl Into<Location>,
        message: String,
        remedies: Vec<Remedy>,
    ) {
        let severity = if self.settings.strict { Severity::Error } else { Severity::Warning };
        match self.acceptance(rule, item) {
            Some(reason) => self.accepted(rule, at, &message, reason),
            None => self.stop(rule, at, message, remedies).severity(severity),
        };
    }

    /// The reason that the configuration gives for leaving out `item`, or one `webhook` of it.
    pub fn exclusion(&mut self, item: Item<'_>, webhook: Option<&str>) -> Option<&'a str> {
        let mut reason = None;
        for (index, entry) in self.settings.exclude.iter().enumerate() {
            if entry.webhook.as_deref() == webhook && entry.target.matches(item.object) {
                self.mark_used("exclude", index);
                reason.get_or_insert(entry.reason.0.as_str());
            }
        }
        reason
    }

    pub fn mark_used(&mut self, list: &'static str, index: usize) {
        self.used.insert((list, index));
    }

    pub fn report_unused_entries(&mut self) {
        for list in ["exclude", "accept", "keepBindings", "keepRoles", "apiServices", "certificates"] {
            for (_, entry) in
                self.request.config.entries(list).enumerate().filter(|(index, _)| !self.used.contains(&(list, *index)))
            {
                self.findings.add(&ENTRY_UNUSED, entry, format!("this entry of `{list}` matches nothing"));
            }
        }
    }

    /// Each input object with its fate.
    pub fn accounts(&self) -> Vec<Accounted> {
        self.items.iter().map(|item| self.ledger.account(*item)).collect()
    }
}
