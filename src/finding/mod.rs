//! What a check reports.

pub mod fate;
pub mod fix;
pub mod rule;
pub mod scope;
pub mod verdict;

use std::path::Path;
use std::sync::Arc;

use self::fix::Fix;
use self::rule::{Rule, Severity};
use self::scope::Claim;
use crate::olm::platform::{Platform, Platforms};
use crate::yaml::Location;

/// One fault at one place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of fault.
    pub rule: &'static Rule,
    /// On the chosen platforms, and after the configuration's overrides.
    pub severity: Severity,
    /// Where it is certain to fail, of the chosen platforms, `olm-v0` and `olm-v1`.
    pub blocks: Vec<Platform>,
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
    /// Ways to mend it. They are alternatives, of which `olmkit fix` applies the first that it may.
    pub fixes: Vec<Fix>,
    pub(crate) label: Option<String>,
    /// OLM installs it, and a tool that the hubs run refuses it.
    pub(crate) hub_only: bool,
    pub(crate) claim: Claim,
}

impl Finding {
    /// Every platform on which it is certain to fail, chosen or not.
    pub(crate) fn fails_on(&self) -> Platforms {
        let Claim { severity, holds, fails, .. } = self.claim;
        let by_default = if severity == Severity::Error { holds } else { Platforms::NONE };
        self.rule.scope.stage.map_or(Platforms::NONE, |_| fails.unwrap_or(by_default) & holds)
    }

    /// Every platform on which it may fail, depending on the cluster.
    pub(crate) fn depends_on(&self) -> Platforms {
        let Claim { severity, holds, depends, .. } = self.claim;
        let is_open = self.rule.scope.depends && severity == Severity::Warning && !self.hub_only;
        let by_default = if is_open { holds } else { Platforms::NONE };
        self.rule.scope.stage.map_or(Platforms::NONE, |_| (depends.unwrap_or(by_default) & holds) - self.fails_on())
    }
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
            blocks: Vec::new(),
            message: message.into(),
            help: rule.help.to_owned(),
            location: at.into(),
            bundle: None,
            related: Vec::new(),
            notes: Vec::new(),
            fixes: Vec::new(),
            label: None,
            hub_only: false,
            claim: Claim { severity: rule.severity, holds: rule.scope.platforms, fails: None, depends: None },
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

    /// Adds one more way to mend it.
    pub fn fix(self, fix: impl Into<Option<Fix>>) -> Self {
        self.0.fixes.extend(fix.into());
        self
    }

    /// In the place of the rule's usual severity.
    pub fn severity(self, severity: Severity) -> Self {
        (self.0.severity, self.0.claim.severity) = (severity, severity);
        self
    }

    /// It holds only here, whatever the rule's tags say, and is not reported for other platforms.
    pub fn only_on(self, platforms: Platforms) -> Self {
        self.0.claim.holds = platforms;
        self
    }

    /// It is certain to fail here, and so an error if one of these is chosen. Elsewhere it is at most a warning.
    pub fn blocks(self, platforms: Platforms) -> Self {
        self.0.claim.fails = Some(platforms);
        self
    }

    /// Here the outcome depends on the cluster.
    pub fn depends_on(self, platforms: Platforms) -> Self {
        self.0.claim.depends = Some(platforms);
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
