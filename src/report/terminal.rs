//! Diagnostics for a person to read.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use foldhash::{HashMap, HashSet};

use super::fold::{Folded, alike, fold, tally};
use super::{Report, diagnostic, verdicts};
use crate::diff::{Class, Comparison};
use crate::finding::Finding;
use crate::finding::fate::{Accounted, Fate};
use crate::finding::rule::Severity;
use crate::text::{count, list, one_line, printable};

/// The most diagnostics that are shown without `--verbose`. Past it, a table gives the count of each rule.
const SHOWN_DIAGNOSTICS: usize = 40;

/// The most findings that are listed below a like one. A report on what is new has room for more.
fn listed_findings(report: &Report, severity: Severity) -> usize {
    match severity {
        _ if report.changes.is_some() || report.objects.is_some() => 50,
        Severity::Error => 20,
        Severity::Warning | Severity::Note => 5,
    }
}

/// The most changes of one comparison that are shown without `--verbose`, by class.
fn shown_changes(class: Class) -> usize {
    match class {
        Class::Breaking | Class::Privilege => 100,
        Class::Notable => 40,
        Class::Cosmetic => 5,
    }
}

pub fn write(report: &Report, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    let (leading, rest): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| report.leads_with(finding));
    for finding in fold(leading) {
        writeln!(out, "{}\n", diagnostic::tighten(&diagnostic::render(report, &finding, &[], 0)))?;
    }
    for comparison in report.comparisons() {
        write_changes(comparison, verbose, report.shows_ignored, out)?;
    }
    if verbose {
        let mut folded = fold(rest);
        folded.sort_by_key(|group| group.newest.severity);
        folded.iter().try_for_each(|group| writeln!(out, "{}\n", diagnostic::render(report, group, &[], 0)))?;
    } else {
        write_findings(report, rest, out)?;
    }
    if let Some(objects) = &report.objects {
        write_objects(report, objects, verbose, out)?;
    }
    write_summary(report, verbose, out)
}

/// Headlines first and errors last, where they are still on the screen.
fn write_findings(report: &Report, mut findings: Vec<&Finding>, out: &mut dyn Write) -> io::Result<()> {
    findings.retain(|finding| report.history.shared_with(finding).is_none());
    let (old, new): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| report.history.of(finding).is_some());
    let (old, new) = (fold(old), fold(new));
    let lists = alike(&new);
    let (notes, mut graver): (Vec<_>, Vec<_>) =
        sample(&lists).into_iter().partition(|list| list[0].newest.severity == Severity::Note);
    graver.sort_by_key(|list| list[0].newest.severity);
    let room = |list: &[&Folded<'_>]| list.len().min(1 + listed_findings(report, list[0].newest.severity));
    let size = |group: &&Folded<'_>| 1 + group.others.len();

    let headlines: Vec<_> = notes.into_iter().flat_map(|list| &list[..room(list)]).copied().chain(&old).collect();
    headlines.iter().try_for_each(|group| writeln!(out, "{}", diagnostic::headline(group.newest)))?;
    if !headlines.is_empty() {
        writeln!(out)?;
    }
    let mut shown: usize = headlines.iter().map(size).sum();
    for list in graver {
        let (listed, unlisted) = list.split_at(room(list));
        let text = diagnostic::render(report, listed[0], &listed[1..], unlisted.iter().map(size).sum());
        let is_error = listed[0].newest.severity == Severity::Error;
        writeln!(out, "{}\n", if is_error { text } else { diagnostic::tighten(&text) })?;
        shown += listed.iter().map(size).sum::<usize>();
    }
    if lists.len() > SHOWN_DIAGNOSTICS {
        for ((severity, rule), total) in tally(findings.iter().copied()) {
            writeln!(out, "{total:>8}  {severity:<7}  {rule}")?;
        }
        writeln!(out)?;
    }
    match findings.len() - shown {
        0 => Ok(()),
        hidden => {
            writeln!(out, "{} not shown; `--verbose` or `--format json` gives them all.", count(hidden, "finding"))
        }
    }
}

/// The gravest lists, and among those of one severity one of each rule before a second of any.
fn sample<'l, 'f, 'a>(lists: &'l [Vec<&'f Folded<'a>>]) -> Vec<&'l [&'f Folded<'a>]> {
    let mut seen: HashMap<(&str, Severity), usize> = HashMap::default();
    let rank = |(index, list): (usize, &Vec<&Folded<'a>>)| {
        let Finding { rule, severity, .. } = *list[0].newest;
        (Reverse(severity), *seen.entry((rule.id, severity)).and_modify(|n| *n += 1).or_default(), index)
    };
    let mut ranks: Vec<_> = lists.iter().enumerate().map(rank).collect();
    ranks.sort_unstable();
    let mut chosen: Vec<usize> = ranks.into_iter().take(SHOWN_DIAGNOSTICS).map(|(.., index)| index).collect();
    chosen.sort_unstable();
    chosen.into_iter().map(|index| &lists[index][..]).collect()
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

fn write_objects(report: &Report, objects: &[Accounted], verbose: bool, out: &mut dyn Write) -> io::Result<()> {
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
    let reported: HashSet<_> = report.findings.iter().map(|finding| &finding.location).collect();
    let is_untold = |object: &Accounted| object.fate >= Fate::Replaced && !reported.contains(&object.location);
    for object in fates.values().flatten().filter(|object| verbose || is_untold(object)) {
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
    let (all, shown) = if verbose { (report.not_checked.clone(), usize::MAX) } else { (report.skipped(), 10) };
    for skipped in all.iter().take(shown) {
        writeln!(out, "not checked: {}: {}", one_line(&skipped.what), one_line(&skipped.why))?;
    }
    if all.len() > shown {
        writeln!(out, "not checked: {} more; `--verbose` lists them", all.len() - shown)?;
    }
    for (finding, reason) in report.allowed.iter().filter(|_| verbose) {
        writeln!(out, "allowed[{}]: {} ({})", finding.rule.id, one_line(&finding.message), one_line(reason))?;
    }
    if let Some(summary) = report.history.summary(&report.findings).filter(|_| !verbose) {
        writeln!(out, "{}; `--verbose` shows them.", one_line(&summary))?;
    }
    verdicts::terminal(&report.verdicts).iter().try_for_each(|line| writeln!(out, "{line}"))?;
    let is_shown = |finding: &&Finding| verbose || report.history.shared_with(finding).is_none();
    let failing = report.findings.iter().filter(is_shown).filter(|finding| finding.severity > Severity::Note);
    match (report.totals(), failing.max_by_key(|finding| finding.severity)) {
        (Some(totals), Some(worst)) => writeln!(out, "{totals} For details, run `olmkit explain {}`.", worst.rule.id)?,
        (Some(totals), None) => writeln!(out, "{totals}")?,
        (None, _) => {}
    }
    report.actions.iter().chain(&report.outcome).try_for_each(|sentence| writeln!(out, "{}", printable(sentence)))
}
