//! A run's result, and the formats that it is written in. Nothing here knows an individual rule.

mod json;
mod snippet;
mod terminal;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use crate::model::Bundle;
use crate::model::fate::Accounted;
use crate::model::file::Content;
use crate::model::finding::{Finding, Findings, NotChecked};
use crate::model::rule::Severity;

pub use terminal::write_error;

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
}

/// What a command found and did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Sorted by bundle, place and rule.
    pub findings: Vec<Finding>,
    /// What could not be judged.
    pub not_checked: Vec<NotChecked>,
    /// The number of bundles that were asked for, without those read as history.
    pub bundles: usize,
    /// The fate of each input object, from a command that generates.
    pub objects: Option<Vec<Accounted>>,
    /// Findings that `allow` entries took out, each with its reason.
    pub(crate) allowed: Vec<(Finding, String)>,
    /// What was written or decided, one sentence each.
    pub(crate) actions: Vec<String>,
    /// The text of files that findings point at and that may not be on disk.
    pub(crate) sources: BTreeMap<Arc<Path>, Arc<Content>>,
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

    /// Writes it. The same report always gives the same bytes.
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Terminal => terminal::write(self, false, out),
            Format::Verbose => terminal::write(self, true, out),
            Format::Json => json::write(self, out),
        }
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
        self.allowed.extend(other.allowed);
        self.actions.extend(other.actions);
        self.sources.extend(other.sources);
    }

    /// Keeps the files of a bundle that is not on disk, for snippets.
    pub(crate) fn keep_sources(&mut self, bundle: &Bundle) {
        self.sources
            .extend(bundle.files.iter().filter_map(|file| Some((Arc::clone(&file.path), Arc::clone(file.content()?)))));
    }

    /// Puts it in its final order, without repeats.
    pub(crate) fn finish(mut self) -> Self {
        // Releases of one package sort by version, so that a fault shows first where it began.
        self.findings.sort_by_cached_key(|finding| {
            let bundle = finding.bundle.as_deref();
            let version = bundle.and_then(|dir| crate::model::version::tolerant(dir.file_name()?.to_str()?));
            let package = bundle.and_then(Path::parent).map(|dir| dir.as_os_str().to_owned());
            let file = finding.location.path.as_os_str().to_owned();
            (package, version, file, finding.location.span, finding.rule.id, finding.message.clone())
        });
        self.findings.dedup();
        self.not_checked.sort();
        self.not_checked.dedup();
        self
    }
}
