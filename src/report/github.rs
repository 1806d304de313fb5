//! `--format github`: workflow commands, which GitHub Actions shows as annotations.
//!
//! Text from a bundle appears only inside a command, where it is escaped, so it cannot start one of its own.

use std::io::{self, Write};

use super::{Report, full_text, portable_path, severity_of};
use crate::diff::Class;
use crate::finding::rule::Severity;
use crate::text::printable;
use crate::yaml::Location;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // GitHub keeps only the first few annotations, so the gravest come first and lesser changes get none.
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        for finding in report.findings.iter().filter(|finding| finding.severity == severity) {
            annotate(severity, Some(&finding.location), finding.rule.id, &full_text(finding), out)?;
        }
        let grave = report.each_change().filter(|change| change.class >= Class::Privilege);
        for change in grave.filter(|change| severity_of(change.class) == severity) {
            annotate(severity, Some(&change.location), &format!("{} change", change.class), &change.message, out)?;
        }
    }
    for skipped in &report.not_checked {
        annotate(Severity::Note, None, "not checked", &format!("{}: {}", skipped.what, skipped.why), out)?;
    }
    for action in &report.actions {
        annotate(Severity::Note, None, "olmkit", action, out)?;
    }
    report.totals().map_or(Ok(()), |totals| writeln!(out, "{totals}"))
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
