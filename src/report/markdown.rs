//! `--format markdown`: a pull request's comment, or a job summary.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::io::{self, Write};

use super::fold::{Folded, alike, fold, tally};
use super::{Report, verdicts};
use crate::diff::{Change, Class, Comparison};
use crate::finding::fate::Fate;
use crate::finding::rule::Severity;
use crate::text::{count, one_line};

/// GitHub refuses a comment of over 65,536 characters. The rest is room for headings and for a caller's own words.
const ITEM_BYTES: usize = 58_000;

/// Kept back for each later section, so that a flood of one kind hides no other.
const RESERVED_BYTES: usize = 2_500;

/// Past this, a list of like findings ends with a count.
const LIST_BYTES: usize = 6_000;

/// The longest piece of text that is shown.
const SHOWN_CHARS: usize = 600;

/// Past this many findings, a count for each rule comes before them.
const SHORT_REPORT: usize = 20;

struct Section<'a> {
    title: String,
    /// The number in the heading.
    count: usize,
    total: usize,
    items: Box<dyn Iterator<Item = String> + 'a>,
    collapsed: bool,
}

impl<'a> Section<'a> {
    fn new<T: 'a>(title: &str, items: impl IntoIterator<Item = T>, render: impl Fn(T) -> String + 'a) -> Self {
        let items: Vec<T> = items.into_iter().collect();
        Self {
            title: title.to_owned(),
            count: items.len(),
            total: items.len(),
            items: Box::new(items.into_iter().map(render)),
            collapsed: false,
        }
    }

    fn collapsed(self, collapsed: bool) -> Self {
        Self { collapsed, ..self }
    }

    /// Writes as many items as fit in `room`, and returns the bytes that they took.
    fn write(self, room: usize, out: &mut dyn Write) -> io::Result<usize> {
        let Self { title, count, total, items, collapsed } = self;
        if collapsed {
            writeln!(out, "\n<details><summary>{title} ({count})</summary>\n")?;
        } else {
            writeln!(out, "\n### {title} ({count})\n")?;
        }
        // What is folded away must leave room for what is not.
        let room = if collapsed { room.min(ITEM_BYTES / 3) } else { room };
        let mut used = 0;
        for (shown, item) in items.enumerate() {
            if used + item.len() + 3 > room {
                writeln!(out, "- {} more that do not fit here; `--format json` gives them all", total - shown)?;
                break;
            }
            writeln!(out, "- {item}")?;
            used += item.len() + 3;
        }
        if collapsed {
            writeln!(out, "\n</details>")?;
        }
        Ok(used)
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let outcome = report.outcome.as_ref().map(|outcome| format!("{outcome} ")).unwrap_or_default();
    let otherwise = if report.not_checked.is_empty() { "Nothing to report." } else { "Not everything was checked." };
    writeln!(out, "## olmkit\n\n**{outcome}{}**", report.totals().as_deref().unwrap_or(otherwise))?;
    let (old, new): (Vec<_>, Vec<_>) = report.findings.iter().partition(|it| report.history.shared_with(it).is_some());
    let (old, new) = (fold(old), fold(new));
    let mut sections = sections(report, &new, &old);
    sections.retain(|section| section.total > 0);
    let table = verdicts::markdown(&report.verdicts, prose);
    let mut room = ITEM_BYTES.saturating_sub(table.len());
    let mut later = sections.len();
    let leading = usize::from(new.iter().any(|group| report.leads_with(group.newest)));
    let mut write_section = |section: Section<'_>, out: &mut dyn Write| {
        later -= 1;
        section.write(room.saturating_sub(later * RESERVED_BYTES), out).map(|used| room -= used)
    };
    sections.drain(..leading).try_for_each(|section| write_section(section, out))?;
    if !table.is_empty() {
        write!(out, "\n{table}")?;
    }
    for section in sections {
        write_section(section, out)?;
    }
    Ok(())
}

/// The gravest first.
fn sections<'a>(report: &'a Report, folded: &'a [Folded<'a>], old: &'a [Folded<'a>]) -> Vec<Section<'a>> {
    let (leading, rest): (Vec<_>, Vec<_>) = folded.iter().partition(|group| report.leads_with(group.newest));
    let findings = |title, severity| {
        let lists = alike(rest.iter().copied().filter(|group| group.newest.severity == severity));
        // Each list is one item, but the heading counts findings.
        Section { count: lists.iter().map(Vec::len).sum(), ..Section::new(title, lists, |list| findings_item(&list)) }
    };
    let comparisons = report.comparisons();
    let changes = |title, class| {
        let all = comparisons.iter().flat_map(|of| of.digest().into_iter().map(move |change| (of, change)));
        let render = |(of, found): (_, Cow<'_, Change>)| change((comparisons.len() > 1).then_some(of), &found);
        let section = Section::new(title, all.filter(|(_, change)| change.class == class), render);
        let is_long = section.total > SHORT_REPORT;
        section.collapsed(class == Class::Cosmetic || (class == Class::Notable && is_long))
    };
    let mut rules: Vec<_> = tally(&report.findings).into_iter().filter(|_| folded.len() > SHORT_REPORT).collect();
    rules.sort_by_key(|&((severity, _), total)| Reverse((severity, total)));
    let ignored = comparisons.iter().flat_map(|of| &of.ignored).filter(|_| report.shows_ignored);
    let objects = report.objects.iter().flatten().filter(|object| object.fate >= Fate::Replaced);
    vec![
        Section::new("New exceptions", leading, |group| findings_item(&[group])),
        Section::new("Compared", comparisons, compared).collapsed(comparisons.len() > 5),
        Section::new("Findings by rule", rules, |((severity, rule), total)| {
            format!("`{rule}`: {}", count(total, &severity.to_string()))
        })
        .collapsed(true),
        findings("Errors", Severity::Error),
        changes("Breaking changes", Class::Breaking),
        changes("Wider privileges", Class::Privilege),
        Section::new("Not checked", report.skipped(), |it| format!("{}: {}", prose(&it.what), prose(&it.why))),
        changes("Notable changes", Class::Notable),
        findings("Warnings", Severity::Warning).collapsed(folded.len() > SHORT_REPORT),
        Section::new("Done", &report.actions, |action| prose(action)),
        Section::new("Objects that are not in the bundle", objects, |object| {
            format!(
                "{} {}: {}",
                code(&format!("{} {}", object.kind, object.name)),
                object.fate.name(),
                prose(&object.reason)
            )
        })
        .collapsed(true),
        findings("Notes", Severity::Note).collapsed(true),
        Section::new("Findings that are not new", old, |group| findings_item(&[group])).collapsed(true),
        changes("Cosmetic changes", Class::Cosmetic),
        Section::new("Allowed findings", &report.allowed, |(finding, reason)| {
            format!("{} ({})", prose(&finding.message), prose(reason))
        })
        .collapsed(true),
        Section::new("Ignored changes", ignored, |(change, excuse)| {
            format!("{} ({})", prose(&change.message), prose(&excuse.to_string()))
        })
        .collapsed(true),
    ]
}

fn compared(comparison: &Comparison) -> String {
    let bundle = code(&comparison.bundle.to_string_lossy());
    match &comparison.against {
        Some(old) => format!("{bundle} with {}", code(&old.to_string_lossy())),
        None => format!("{bundle}, all new"),
    }
}

/// The first of some like findings in full, and a line for each other.
fn findings_item(list: &[&Folded<'_>]) -> String {
    let place = |group: &Folded<'_>| {
        let also = group.also().map(|also| format!(", {}", prose(&also))).unwrap_or_default();
        code(&group.newest.location.to_string()) + &also
    };
    let first = list[0].newest;
    let (message, help) = (prose(&first.message), prose(&first.help));
    let mut item = format!("`{}`: {message}\n  - At {}\n  - Help: {help}", first.rule.id, place(list[0]));
    for (index, group) in list.iter().enumerate().skip(1) {
        if item.len() > LIST_BYTES {
            return format!("{item}\n  - {} more; `--format json` gives them all", list.len() - index);
        }
        let own_help = Some(&group.newest.help).filter(|help| **help != first.help);
        let own_help = own_help.map(|help| format!("; {}", prose(help))).unwrap_or_default();
        item += &format!("\n  - Also: {}, at {}{own_help}", prose(&group.newest.message), place(group));
    }
    item
}

fn change(among_several: Option<&Comparison>, change: &Change) -> String {
    let lead = among_several.map(|of| format!("{}: ", code(&of.bundle.to_string_lossy()))).unwrap_or_default();
    let is_grave = change.class >= Class::Privilege;
    let place = if is_grave { format!("\n  - At {}", code(&change.location.to_string())) } else { String::new() };
    format!("{lead}{}{place}", prose(&change.message))
}

fn clipped(text: &str) -> String {
    let end = text.char_indices().nth(SHOWN_CHARS).map_or(text.len(), |(at, _)| at);
    one_line(&text[..end]) + if end < text.len() { "…" } else { "" }
}

/// A code span, in which nothing is markup.
fn code(text: &str) -> String {
    format!("`{}`", clipped(text).replace('`', "'"))
}

/// A message whose backticks stay code spans, and in which nothing else is markup, a link or a mention.
fn prose(text: &str) -> String {
    let text = clipped(text);
    let mut runs: Vec<(bool, String)> = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        let words = part.split_inclusive(' ').flat_map(|word| <[&str; 2]>::from(word.split_at(word.trim_end().len())));
        for word in words.filter(|word| !word.is_empty()) {
            let is_code = index % 2 == 1 || ["@", "://", "www.", "#"].iter().any(|sign| word.contains(sign));
            // Two spans that touched would read as one with a double backtick in it.
            match runs.last_mut().filter(|(last, _)| *last == is_code) {
                Some((_, run)) => run.push_str(word),
                None => runs.push((is_code, word.to_owned())),
            }
        }
    }
    let rendered: String =
        runs.iter().map(|(is_code, run)| if *is_code { format!("`{run}`") } else { escaped(run) }).collect();
    // At the start of an item, spaces would open a code block and these marks a list or a rule.
    let rendered = rendered.trim_start();
    let (digits, rest) =
        rendered.split_at(rendered.len() - rendered.trim_start_matches(|c: char| c.is_ascii_digit()).len());
    let opens_list = if digits.is_empty() {
        rest.starts_with(['-', '+', '='])
    } else {
        rest.starts_with(". ") || rest.starts_with(") ")
    };
    format!("{digits}{}{rest}", if opens_list { "\\" } else { "" })
}

fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
