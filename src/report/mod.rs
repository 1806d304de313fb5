//! A run's result, and the formats that it is written in. Nothing here knows an individual rule.

mod diagnostic;
mod fold;
mod github;
pub mod graph;
pub mod html;
mod json;
mod markdown;
mod quote;
mod sarif;
mod terminal;
mod verdicts;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use crate::diff::{Change, Class, Comparison};
use crate::finding::fate::Accounted;
use crate::finding::rule::{Rule, Severity};
use crate::finding::verdict::Verdict;
use crate::finding::{Finding, Findings, NotChecked};
use crate::olm::Bundle;
use crate::olm::file::Content;
use crate::text::count;
use crate::yaml::Location;

pub use diagnostic::write_error;
pub use fold::{EarlierFindings, Past};
pub use quote::Quote;

/// How a [`Report`] is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Diagnostics with source snippets, in ANSI colour. A long report is shortened.
    Terminal,
    /// The same, with every finding and every input object.
    Verbose,
    /// One JSON object.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// Workflow commands, which GitHub Actions shows as annotations.
    Github,
    /// For a pull request's comment or a job summary. It is cut to fit GitHub's limit.
    Markdown,
    /// One file for a browser, which needs no network.
    Html,
}

/// What a command found and did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Sorted by bundle, place and rule, after any exceptions that a branch makes for itself.
    pub findings: Vec<Finding>,
    /// What could not be judged.
    pub not_checked: Vec<NotChecked>,
    /// The number of bundles that were asked for, without those read as history.
    pub bundles: usize,
    /// The fate of each input object, from a command that generates.
    pub objects: Option<Vec<Accounted>>,
    /// What changed in each bundle, from a command that compares.
    pub changes: Option<Vec<Comparison>>,
    /// Whether each bundle installs and upgrades on each chosen platform.
    pub verdicts: Vec<Verdict>,
    /// The packages' upgrade graphs, where they were asked for.
    pub(crate) graphs: Vec<graph::UpgradeGraph>,
    /// Whether ignored changes are listed, and not just counted.
    pub(crate) shows_ignored: bool,
    /// Whether SARIF leaves out the changes, each of which would be an alert.
    pub(crate) alerts_on_findings_only: bool,
    /// Findings that `allow` entries took out, each with its reason.
    pub(crate) allowed: Vec<(Finding, String)>,
    /// What was written or decided, one sentence each.
    pub(crate) actions: Vec<String>,
    /// Whether a gate passed, and why not. It is the last line.
    pub(crate) outcome: Option<String>,
    /// Which findings the release before had too.
    pub(crate) history: EarlierFindings,
    /// The rules whose findings come before all else.
    pub(crate) leading: Vec<&'static Rule>,
    /// The text of files that findings point at and that may not be on disk.
    pub(crate) sources: BTreeMap<Arc<Path>, Arc<Content>>,
    /// The lines that findings and changes point at.
    pub(crate) quotes: HashMap<Location, Quote>,
}

impl Report {
    /// The number of findings of this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// Whether any finding is at or above `threshold`.
    pub fn fails(&self, threshold: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity >= threshold)
    }

    /// Whether any change is at or above `threshold`.
    pub fn has_change(&self, threshold: Class) -> bool {
        self.each_change().any(|change| change.class >= threshold)
    }

    /// Writes it. The same report always gives the same bytes.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Terminal => terminal::write(self, false, out),
            Format::Verbose => terminal::write(self, true, out),
            Format::Json => json::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Github => github::write(self, out),
            Format::Markdown => markdown::write(self, out),
            Format::Html => html::write(self, out),
        }
    }

    fn comparisons(&self) -> &[Comparison] {
        self.changes.as_deref().unwrap_or_default()
    }

    fn each_change(&self) -> impl Iterator<Item = &Change> + Clone {
        self.comparisons().iter().flat_map(|comparison| &comparison.changes)
    }

    fn leads_with(&self, finding: &Finding) -> bool {
        self.leading.contains(&finding.rule)
    }

    /// The places whose lines it would show and does not have. What changes in a Secret is never shown.
    pub(crate) fn unquoted(&self) -> impl Iterator<Item = &Location> {
        let evidence = self.findings.iter().flat_map(|finding| &finding.related).map(|(location, _)| location);
        let changes = self.each_change().filter(|change| change.kind != "Secret").map(|change| &change.location);
        let places = self.findings.iter().map(|finding| &finding.location).chain(evidence).chain(changes);
        places.filter(|place| place.span.is_known() && !self.quotes.contains_key(place))
    }

    pub(crate) fn count_changes(&self, class: Class) -> usize {
        self.each_change().filter(|change| change.class == class).count()
    }

    fn count_ignored(&self) -> usize {
        self.comparisons().iter().map(|comparison| comparison.ignored.len()).sum()
    }

    /// The counts in a sentence or two, with no text from a bundle. `None` if nothing was checked or compared.
    fn totals(&self) -> Option<String> {
        let mut sentences = Vec::new();
        if self.changes.is_some() {
            let classes = Class::ALL.map(|class| (self.count_changes(class), class));
            let classes: Vec<_> =
                classes.iter().filter(|(n, _)| *n > 0).map(|(n, class)| format!("{n} {class}")).collect();
            let mut sentence = match self.each_change().count() {
                0 => "No changes".to_owned(),
                total => format!("{}: {}", count(total, "change"), classes.join(", ")),
            };
            if self.count_ignored() > 0 {
                sentence += &format!("; {} ignored", self.count_ignored());
            }
            sentences.push(sentence);
        }
        if self.bundles > 0 || !self.findings.is_empty() || !self.allowed.is_empty() {
            let lead = if self.bundles > 0 { format!("{}: ", count(self.bundles, "bundle")) } else { String::new() };
            let (errors, warnings) = (self.count(Severity::Error), self.count(Severity::Warning));
            let mut sentence = format!("{lead}{}, {}", count(errors, "error"), count(warnings, "warning"));
            if !self.allowed.is_empty() {
                sentence += &format!(", {} allowed", self.allowed.len());
            }
            sentences.push(sentence);
        }
        (!sentences.is_empty()).then(|| sentences.join(". ") + ".")
    }

    /// What was not checked, with all that has one reason together.
    fn skipped(&self) -> Vec<NotChecked> {
        fold::by_reason(&self.not_checked)
    }

    pub(crate) fn add(&mut self, findings: Findings) {
        self.findings.extend(findings.list);
        self.not_checked.extend(findings.not_checked);
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.not_checked.extend(other.not_checked);
        self.bundles += other.bundles;
        self.objects = self.objects.take().or(other.objects);
        if let Some(changes) = other.changes {
            self.changes.get_or_insert_default().extend(changes);
        }
        self.verdicts.extend(other.verdicts);
        self.graphs.extend(other.graphs);
        self.allowed.extend(other.allowed);
        self.actions.extend(other.actions);
        self.history.append(other.history);
        self.leading.extend(other.leading);
        self.sources.extend(other.sources);
        self.quotes.extend(other.quotes);
    }

    /// Keeps the files of a bundle that is not on disk, for snippets.
    pub(crate) fn keep_sources(&mut self, bundle: &Bundle) {
        self.sources
            .extend(bundle.files.iter().filter_map(|file| Some((Arc::clone(&file.path), Arc::clone(file.content()?)))));
    }

    /// Puts it in its final order, without repeats.
    pub(crate) fn sort(&mut self) {
        // Releases of one package sort by version, so that a fault shows first where it began.
        self.findings.sort_by_cached_key(|finding| {
            let bundle = finding.bundle.as_deref();
            let version = bundle.and_then(|dir| crate::olm::version::tolerant(dir.file_name()?.to_str()?));
            let package = bundle.and_then(Path::parent).map(|dir| dir.as_os_str().to_owned());
            let file = finding.location.path.as_os_str().to_owned();
            let follows = !self.leading.contains(&finding.rule);
            (follows, package, version, file, finding.location.span, finding.rule.id, finding.message.clone())
        });
        self.findings.dedup();
        self.not_checked.sort();
        self.not_checked.dedup();
    }
}

/// The level at which a format that knows only severities shows a change.
fn severity_of(class: Class) -> Severity {
    match class {
        Class::Breaking => Severity::Error,
        Class::Privilege => Severity::Warning,
        Class::Notable | Class::Cosmetic => Severity::Note,
    }
}

/// A finding's message, evidence, notes and help, a line each.
fn full_text(finding: &Finding) -> String {
    let related = finding.related.iter().map(|(location, shows)| format!("\n{location}: {shows}"));
    let notes = finding.notes.iter().map(|note| format!("\nnote: {note}"));
    format!("{}{}\nhelp: {}", finding.message, related.chain(notes).collect::<String>(), finding.help)
}

/// With `/` between its parts and no leading `./`, as GitHub names the files of a repository.
fn portable_path(path: &Path) -> String {
    let path = path.strip_prefix(".").ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
