//! Diagnostics for a person to read.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer};
use foldhash::HashMap;

use super::Report;
use super::snippet::Sources;
use crate::error::Error;
use crate::model::fate::{Accounted, Fate};
use crate::model::finding::Finding;
use crate::model::rule::Severity;
use crate::text::{count, list, one_line, printable};

/// Past this many diagnostics, each rule shows only its first few and a table gives the counts.
const SHORT_REPORT: usize = 60;
const SHOWN_OF_A_RULE: usize = 3;

/// A finding, and those like it in other releases of its package.
struct Folded<'a> {
    newest: &'a Finding,
    others: Vec<&'a Finding>,
}

pub fn write(report: &Report, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut folded = fold(&report.findings);
    // Errors come last, where they are still on the screen.
    folded.sort_by_key(|group| group.newest.severity);
    let shortened = !verbose && folded.len() > SHORT_REPORT;
    let few_errors = folded.iter().filter(|group| group.newest.severity == Severity::Error).count() <= SHORT_REPORT;
    let mut sources = Sources::new(&report.sources);
    let mut seen: HashMap<(&str, Severity), usize> = HashMap::default();
    let mut hidden = 0;
    for group in &folded {
        let severity = group.newest.severity;
        let earlier = seen.entry((group.newest.rule.id, severity)).or_default();
        *earlier += 1;
        let quota = match severity {
            Severity::Error if few_errors => usize::MAX,
            Severity::Error => SHOWN_OF_A_RULE,
            _ => 1,
        };
        if shortened && *earlier > quota {
            hidden += 1 + group.others.len();
        } else if severity == Severity::Note && !verbose {
            writeln!(out, "note[{}]: {}\n", group.newest.rule.id, one_line(&group.newest.message))?;
        } else {
            writeln!(out, "{}\n", diagnostic(group, &mut sources))?;
        }
    }
    if hidden > 0 {
        write_counts(&report.findings, out)?;
        writeln!(out, "{} not shown; `--verbose` or `--format json` gives them all.\n", count(hidden, "finding"))?;
    }
    if let Some(objects) = &report.objects {
        write_objects(objects, verbose, out)?;
    }
    write_summary(report, verbose, out)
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

fn fold(findings: &[Finding]) -> Vec<Folded<'_>> {
    let mut groups: Vec<Folded<'_>> = Vec::new();
    let mut places: HashMap<_, usize> = HashMap::default();
    for finding in findings {
        let package = finding.bundle.as_deref().and_then(Path::parent);
        let key = (package, finding.rule.id, finding.severity, &finding.message);
        match places.get(&key).map(|&place| &mut groups[place]).filter(|group| group.newest.bundle != finding.bundle) {
            Some(group) => group.others.push(std::mem::replace(&mut group.newest, finding)),
            None => {
                places.insert(key, groups.len());
                groups.push(Folded { newest: finding, others: Vec::new() });
            }
        }
    }
    groups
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
    let releases: Vec<_> = folded
        .others
        .iter()
        .filter_map(|other| other.bundle.as_ref()?.file_name())
        .map(|name| name.display())
        .collect();
    let also = match releases.as_slice() {
        [] => None,
        [first, _, _, .., last] => Some(format!("also in {} other releases, from {first} to {last}", releases.len())),
        few => Some(format!("also in {}", list(few))),
    };
    group = group.elements(also.map(|also| Level::NOTE.message(one_line(&also))));
    Renderer::styled().render(&[group.element(Level::HELP.message(printable(&finding.help)))])
}

fn write_counts(findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
    let mut counts: BTreeMap<(Severity, &str), usize> = BTreeMap::new();
    for finding in findings {
        *counts.entry((finding.severity, finding.rule.id)).or_default() += 1;
    }
    for ((severity, rule), total) in counts {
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
    write!(out, "{}: ", count(report.bundles, "bundle"))?;
    write!(
        out,
        "{}, {}",
        count(report.count(Severity::Error), "error"),
        count(report.count(Severity::Warning), "warning")
    )?;
    if !report.allowed.is_empty() {
        write!(out, ", {} allowed", report.allowed.len())?;
    }
    match report
        .findings
        .iter()
        .filter(|finding| finding.severity > Severity::Note)
        .max_by_key(|finding| finding.severity)
    {
        Some(worst) => writeln!(out, ". For details, run `olmkit explain {}`.", worst.rule.id)?,
        None => writeln!(out, ".")?,
    }
    report.actions.iter().try_for_each(|action| writeln!(out, "{}", printable(action)))
}
