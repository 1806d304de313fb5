//! `--format github`: workflow commands, which GitHub Actions shows as annotations.
//!
//! Text from a bundle appears only inside a command, where it is escaped, so it cannot start one of its own.

use std::io::{self, Write};

use foldhash::HashSet;

use super::fold::{Folded, fold};
use super::{Report, full_text, portable_path, severity_of};
use crate::diff::Class;
use crate::finding::rule::Severity;
use crate::text::printable;
use crate::yaml::Location;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let folded = fold(report.findings.iter().filter(|finding| report.history.shared_with(finding).is_none()));
    let (leading, rest): (Vec<_>, Vec<_>) = folded.iter().partition(|group| report.leads_with(group.newest));
    leading.into_iter().try_for_each(|group| annotate_finding(group, out))?;
    // GitHub keeps only the first few annotations, so the gravest come first and lesser changes get none.
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let mut marked = HashSet::default();
        for group in rest.iter().filter(|group| group.newest.severity == severity) {
            annotate_finding(group, out)?;
            marked.insert(&group.newest.location);
        }
        // A finding at the same place says the same, with its consequence.
        let grave = report.each_change().filter(|it| it.class >= Class::Privilege && !marked.contains(&it.location));
        for change in grave.filter(|change| severity_of(change.class) == severity) {
            annotate(severity, Some(&change.location), &format!("{} change", change.class), &change.message, out)?;
        }
    }
    if let Some(summary) = report.history.summary(&report.findings) {
        annotate(Severity::Note, None, "olmkit", &summary, out)?;
    }
    for skipped in report.skipped() {
        annotate(Severity::Note, None, "not checked", &format!("{}: {}", skipped.what, skipped.why), out)?;
    }
    for action in &report.actions {
        annotate(Severity::Note, None, "olmkit", action, out)?;
    }
    report.totals().iter().chain(&report.outcome).try_for_each(|sentence| writeln!(out, "{sentence}"))
}

fn annotate_finding(group: &Folded<'_>, out: &mut dyn Write) -> io::Result<()> {
    let finding = group.newest;
    let also = group.also().map(|also| format!("\nnote: {also}")).unwrap_or_default();
    annotate(finding.severity, Some(&finding.location), finding.rule.id, &(full_text(finding) + &also), out)
}

fn annotate(severity: Severity, at: Option<&Location>, title: &str, text: &str, out: &mut dyn Write) -> io::Result<()> {
    let command = match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    write!(out, "::{command} ")?;
    if let Some(at) = at {
        write!(out, "file={},", property(&portable_path(at.path())))?;
        if let Some((line, column)) = at.line().zip(at.column()) {
            write!(out, "line={line},col={column},")?;
        }
    }
    writeln!(out, "title={}::{}", property(title), data(text))
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
