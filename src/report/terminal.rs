//! Diagnostics for a person to read.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer};
use foldhash::HashMap;

use super::Report;
use super::fold::{Folded, fold, tally};
use super::snippet::Sources;
use crate::diff::{Class, Comparison};
use crate::error::Error;
use crate::finding::Finding;
use crate::finding::fate::{Accounted, Fate};
use crate::finding::rule::Severity;
use crate::text::{count, list, one_line, printable};

/// The most diagnostics that are shown without `--verbose`. Past it, a table gives the count of each rule.
const SHOWN_FINDINGS: usize = 40;

/// The most changes of one comparison that are shown without `--verbose`, by class.
fn shown_changes(class: Class) -> usize {
    match class {
        Class::Breaking | Class::Privilege => 100,
        Class::Notable => 40,
        Class::Cosmetic => 5,
    }
}

pub fn write(report: &Report, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    for comparison in report.comparisons() {
        write_changes(comparison, verbose, report.shows_ignored, out)?;
    }
    write_findings(report, verbose, out)?;
    if let Some(objects) = &report.objects {
        write_objects(objects, verbose, out)?;
    }
    write_summary(report, verbose, out)
}

fn write_findings(report: &Report, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let folded = fold(&report.findings);
    let mut shown = if verbose { folded.iter().collect() } else { sample(&folded) };
    // Errors come last, where they are still on the screen.
    shown.sort_by_key(|group| group.newest.severity);
    let mut sources = Sources::new(&report.sources);
    for group in &shown {
        if group.newest.severity == Severity::Note && !verbose {
            writeln!(out, "note[{}]: {}\n", group.newest.rule.id, one_line(&group.newest.message))?;
        } else {
            writeln!(out, "{}\n", diagnostic(group, &mut sources))?;
        }
    }
    let hidden = report.findings.len() - shown.iter().map(|group| 1 + group.others.len()).sum::<usize>();
    if hidden > 0 {
        write_counts(&report.findings, out)?;
        writeln!(out, "{} not shown; `--verbose` or `--format json` gives them all.\n", count(hidden, "finding"))?;
    }
    Ok(())
}

/// The gravest diagnostics, and among those of one severity one of each rule before a second of any.
fn sample<'f, 'a>(folded: &'f [Folded<'a>]) -> Vec<&'f Folded<'a>> {
    let mut seen: HashMap<(&str, Severity), usize> = HashMap::default();
    let rank = |(index, group): (usize, &Folded<'a>)| {
        let Finding { rule, severity, .. } = *group.newest;
        (Reverse(severity), *seen.entry((rule.id, severity)).and_modify(|n| *n += 1).or_default(), index)
    };
    let mut ranks: Vec<_> = folded.iter().enumerate().map(rank).collect();
    ranks.sort_unstable();
    let mut chosen: Vec<usize> = ranks.into_iter().take(SHOWN_FINDINGS).map(|(.., index)| index).collect();
    chosen.sort_unstable();
    chosen.into_iter().map(|index| &folded[index]).collect()
}

fn write_changes(comparison: &Comparison, verbose: bool, ignored: bool, out: &mut dyn Write) -> io::Result<()> {
    let bundle = one_line(&comparison.bundle.to_string_lossy());
    match &comparison.against {
        Some(old) => writeln!(out, "{bundle}, compared with {}:", one_line(&old.to_string_lossy()))?,
        None => writeln!(out, "{bundle}, all new:")?,
    }
    let told = if verbose { comparison.changes.iter().map(Cow::Borrowed).collect() } else { comparison.digest() };
    for changes in told.chunk_by(|a, b| a.class == b.class) {
        let class = changes[0].class;
        let colour = match class {
            Class::Breaking => "1;31",
            Class::Privilege => "1;33",
            Class::Notable => "1",
            Class::Cosmetic => "2",
        };
        let shown = if verbose { changes.len() } else { changes.len().min(shown_changes(class)) };
        for change in &changes[..shown] {
            writeln!(out, "  \x1b[{colour}m{class:<9}\x1b[0m  {}", one_line(&change.message))?;
            if verbose || class >= Class::Privilege {
                let place = format!("{} {}", change.location, change.path);
                writeln!(out, "{:13}\x1b[2m{}\x1b[0m", "", one_line(place.trim_end()))?;
            }
        }
        if shown < changes.len() {
            writeln!(out, "  {class:<9}  {} more; `--verbose` lists them", changes.len() - shown)?;
        }
    }
    if comparison.changes.is_empty() {
        writeln!(out, "  nothing changes")?;
    }
    for (change, excuse) in comparison.ignored.iter().filter(|_| ignored) {
        writeln!(out, "  ignored    {}", one_line(&format!("{} ({excuse})", change.message)))?;
    }
    writeln!(out)
}

/// Writes why a command could not run, with the line that caused it.
pub fn write_error(error: &Error, out: &mut dyn Write) -> io::Result<()> {
    let (headline, detail) = error.message().split_once('\n').unwrap_or((error.message(), ""));
    let mut group = Group::with_title(Level::ERROR.primary_title(one_line(headline)));
    if let Some(location) = error.location() {
        group = group.element(Sources::new(&BTreeMap::new()).element(location, AnnotationKind::Primary, None));
    }
    group = group.elements(
        Some(detail).filter(|detail| !detail.is_empty()).map(|detail| Level::NOTE.message(printable(detail))),
    );
    group = group.elements(error.help().map(|help| Level::HELP.message(printable(help))));
    writeln!(out, "{}", Renderer::styled().render(&[group]))
}

fn diagnostic(folded: &Folded<'_>, sources: &mut Sources<'_>) -> String {
    let finding = folded.newest;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(one_line(&finding.message)).id(finding.rule.id))
        .element(sources.element(&finding.location, AnnotationKind::Primary, finding.label.as_deref()));
    for (location, shows) in &finding.related {
        group = group.element(sources.element(location, AnnotationKind::Context, Some(shows)));
    }
    group = group.elements(finding.notes.iter().map(|note| Level::NOTE.message(printable(note))));
    group = group.elements(folded.also().map(|also| Level::NOTE.message(one_line(&also))));
    Renderer::styled().render(&[group.element(Level::HELP.message(printable(&finding.help)))])
}

fn write_counts(findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
    for ((severity, rule), total) in tally(findings) {
        writeln!(out, "{total:>8}  {severity:<7}  {rule}")?;
    }
    writeln!(out)
}

fn write_objects(objects: &[Accounted], verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut fates: BTreeMap<Fate, Vec<&Accounted>> = BTreeMap::new();
    for object in objects {
        fates.entry(object.fate).or_default().push(object);
    }
    let totals = fates.iter().map(|(&fate, objects)| match fate {
        Fate::File => count(objects.len(), "file"),
        _ => format!("{} {}", objects.len(), fate.name()),
    });
    if !objects.is_empty() {
        writeln!(out, "{}: {}.", count(objects.len(), "input object"), list(totals))?;
    }
    for object in fates.values().flatten().filter(|object| verbose || object.fate >= Fate::Replaced) {
        writeln!(
            out,
            "  {:<8}  {}",
            object.fate.name(),
            one_line(&format!("{} {}: {}", object.kind, object.name, object.reason))
        )?;
    }
    Ok(())
}

fn write_summary(report: &Report, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let shown = if verbose { usize::MAX } else { 10 };
    for skipped in report.not_checked.iter().take(shown) {
        writeln!(out, "not checked: {}: {}", one_line(&skipped.what), one_line(&skipped.why))?;
    }
    if report.not_checked.len() > shown {
        writeln!(out, "not checked: {} more; `--verbose` lists them", report.not_checked.len() - shown)?;
    }
    for (finding, reason) in report.allowed.iter().filter(|_| verbose) {
        writeln!(out, "allowed[{}]: {} ({})", finding.rule.id, one_line(&finding.message), one_line(reason))?;
    }
    let failing = report.findings.iter().filter(|finding| finding.severity > Severity::Note);
    match (report.totals(), failing.max_by_key(|finding| finding.severity)) {
        (Some(totals), Some(worst)) => writeln!(out, "{totals} For details, run `olmkit explain {}`.", worst.rule.id)?,
        (Some(totals), None) => writeln!(out, "{totals}")?,
        (None, _) => {}
    }
    report.actions.iter().try_for_each(|action| writeln!(out, "{}", printable(action)))
}
