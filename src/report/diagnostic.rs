//! One finding, or a list of like ones, as a terminal shows it.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use anstream::adapter::strip_str;

use super::fold::Folded;
use super::{Quote, Report};
use crate::error::Error;
use crate::finding::Finding;
use crate::finding::rule::Severity;
use crate::text::{one_line, printable};
use crate::yaml::Location;

/// Writes why a command could not run. `line` is what its location points at.
pub fn write_error(error: &Error, line: Option<&Quote>, out: &mut dyn Write) -> io::Result<()> {
    let (headline, detail) = error.message().split_once('\n').unwrap_or((error.message(), ""));
    let group = Group::with_title(Level::ERROR.primary_title(one_line(headline)))
        .elements(error.location().into_iter().flat_map(|at| snippet(at, line, AnnotationKind::Primary, None)))
        .elements((!detail.is_empty()).then(|| Level::NOTE.message(printable(detail))))
        .elements(error.help().map(|help| Level::HELP.message(printable(help))));
    writeln!(out, "{}", Renderer::styled().render(&[group]))
}

/// A finding on one line.
pub fn headline(finding: &Finding) -> String {
    let colour = if finding.severity == Severity::Note { "1" } else { "1;33" };
    format!("\x1b[{colour}m{}[{}]\x1b[0m: {}", finding.severity, finding.rule.id, one_line(&finding.message))
}

/// `first` with its source lines, then a line for each of `like`, and the count of those that are `unlisted`.
pub fn render(report: &Report, first: &Folded<'_>, like: &[&Folded<'_>], unlisted: usize) -> String {
    let finding = first.newest;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let quoted = |at, kind, label| snippet(at, report.quotes.get(at), kind, label);
    let evidence = finding.related.iter().flat_map(|(at, shows)| quoted(at, AnnotationKind::Context, Some(shows)));
    let mut items: Vec<String> = like.iter().map(|other| item(other, finding)).collect();
    items.extend((unlisted > 0).then(|| format!("and {unlisted} more")));
    let list = (!items.is_empty()).then(|| Level::NOTE.with_name("also").message(items.join("\n")));
    let group = Group::with_title(level.primary_title(one_line(&finding.message)).id(finding.rule.id))
        .elements(quoted(&finding.location, AnnotationKind::Primary, finding.label.as_ref()))
        .elements(evidence)
        .elements(finding.notes.iter().map(|note| Level::NOTE.message(printable(note))))
        .elements(first.also().map(|also| Level::NOTE.message(one_line(&also))))
        .element(Level::HELP.message(printable(&finding.help)))
        .elements(list);
    Renderer::styled().render(&[group])
}

/// A diagnostic without the empty lines around its snippets.
pub fn tighten(diagnostic: &str) -> String {
    let has_text = |line: &&str| strip_str(line).to_string().trim() != "|";
    diagnostic.lines().filter(has_text).collect::<Vec<_>>().join("\n")
}

/// A finding in the list below `first`, with its place and with what else it does not share.
fn item(folded: &Folded<'_>, first: &Finding) -> String {
    let (finding, at) = (folded.newest, &folded.newest.location);
    let place = match at.line().filter(|_| at.path == first.location.path) {
        Some(line) => format!("line {line}"),
        None => at.to_string(),
    };
    let also = folded.also().map(|also| format!("; {also}")).unwrap_or_default();
    // A snippet for `olmkit.yaml` follows a sentence that is the same for all.
    let help = match (finding.help.split_once('\n'), first.help.split_once('\n')) {
        _ if finding.help == first.help => String::new(),
        (Some((lead, snippet)), Some((same, _))) if lead == same => format!("; likewise:\n{snippet}"),
        _ => format!("; {}", finding.help),
    };
    format!("{}{}", one_line(&format!("{} ({place}{also})", finding.message)), printable(&help))
}

/// The line with its span marked, or just the place if the line is not known.
fn snippet(
    at: &Location,
    quote: Option<&Quote>,
    kind: AnnotationKind,
    label: Option<&String>,
) -> Vec<Element<'static>> {
    let (path, line) = (one_line(&at.path().to_string_lossy()), at.span.line as usize);
    let origin = match Origin::path(path.clone()) {
        origin if at.span.is_known() => origin.line(line).char_column(at.span.column as usize),
        origin => origin,
    };
    let Some(quote) = quote else { return vec![origin.into()] };
    let marked = kind.span(quote.marked.clone()).label(label.map(|label| one_line(label)));
    let source = Snippet::source(quote.text.clone()).line_start(line).annotation(marked);
    // A snippet counts its column from the text that it has.
    if quote.is_cut { vec![origin.into(), source.into()] } else { vec![source.path(path).into()] }
}
