//! What a check reports.

pub mod fate;
pub mod rule;

use std::path::Path;
use std::sync::Arc;

use self::rule::{Rule, Severity};
use crate::yaml::Location;

/// One fault at one place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of fault.
    pub rule: &'static Rule,
    /// After the configuration's overrides.
    pub severity: Severity,
    /// A headline that stands alone in a log.
    pub message: String,
    /// The next step.
    pub help: String,
    /// What to edit.
    pub location: Location,
    /// The bundle that it belongs to, if any.
    pub bundle: Option<Arc<Path>>,
    /// Other places that are evidence, each with what it shows.
    pub related: Vec<(Location, String)>,
    /// The consequence, or further detail.
    pub notes: Vec<String>,
    pub(crate) label: Option<String>,
    /// OLM installs it, and a tool that the hubs run refuses it.
    pub(crate) hub_only: bool,
}

/// Something that could not be judged. It is said, never passed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct NotChecked {
    /// The check or the object.
    pub what: String,
    /// What was missing.
    pub why: String,
}

/// Where checks put what they find.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub list: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
}

impl Findings {
    /// Adds a finding with the rule's severity and help. The result refines it, and may be dropped.
    pub fn add(&mut self, rule: &'static Rule, at: impl Into<Location>, message: impl Into<String>) -> Draft<'_> {
        Draft(self.list.push_mut(Finding {
            rule,
            severity: rule.severity,
            message: message.into(),
            help: rule.help.to_owned(),
            location: at.into(),
            bundle: None,
            related: Vec::new(),
            notes: Vec::new(),
            label: None,
            hub_only: false,
        }))
    }

    pub fn not_checked(&mut self, what: impl Into<String>, why: impl Into<String>) {
        self.not_checked.push(NotChecked { what: what.into(), why: why.into() });
    }

    pub fn append(&mut self, mut other: Self) {
        self.list.append(&mut other.list);
        self.not_checked.append(&mut other.not_checked);
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(|finding| finding.severity == Severity::Error)
    }
}

/// The finding that was just added.
pub struct Draft<'a>(&'a mut Finding);

impl Draft<'_> {
    /// Text beside the carets.
    pub fn label(self, label: impl Into<String>) -> Self {
        self.0.label = Some(label.into());
        self
    }

    pub fn related(self, at: impl Into<Location>, shows: impl Into<String>) -> Self {
        self.0.related.push((at.into(), shows.into()));
        self
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Replaces the rule's help with one for this case.
    pub fn help(self, help: impl Into<String>) -> Self {
        self.0.help = help.into();
        self
    }

    pub fn severity(self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// OLM installs this and operator-sdk refuses it: a warning, but an error under the suite of either hub.
    /// The message gains a clause that says so.
    pub fn hub_only(self) -> Self {
        self.0.hub_only = true;
        self.severity(Severity::Warning)
    }

    /// Names the bundle, for a finding that is located outside it. Otherwise the location tells.
    pub fn bundle(self, bundle: &crate::olm::Bundle) -> Self {
        self.0.bundle = Some(Arc::clone(&bundle.dir));
        self
    }
}
