//! The table of platforms, for the terminal and for Markdown.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::finding::Finding;
use crate::finding::verdict::{Outlook, Verdict};
use crate::olm::platform::{Olm, Platform, Platforms};
use crate::text::{count, one_line};

/// A table with a line above it. No cell has text from a bundle; the title may.
struct Table {
    title: String,
    /// The heading first.
    rows: Vec<[String; 4]>,
}

/// The table as aligned lines. There is none if only `olm-v0` was judged, where the findings say it all.
pub fn terminal(verdicts: &[Verdict]) -> Vec<String> {
    let Some(Table { title, rows }) = table(verdicts, "") else { return Vec::new() };
    let [a, b, c] = [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |[platform, install, upgrade, cause]: &[String; 4]| {
        format!("  {platform:a$}  {install:b$}  {upgrade:c$}  {cause}").trim_end().to_owned()
    };
    std::iter::once(one_line(&title)).chain(rows.iter().map(line)).collect()
}

/// The table in Markdown, or nothing. `escape` makes a bundle's text safe to show.
pub fn markdown(verdicts: &[Verdict], escape: impl Fn(&str) -> String) -> String {
    let Some(Table { title, rows }) = table(verdicts, "`") else { return String::new() };
    let mut lines: Vec<String> = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    lines.insert(1, "|---|---|---|---|\n".to_owned());
    format!("{}\n\n{}", escape(&title), lines.concat())
}

/// Of each package the newest release counts, as that is what users get. `quote` goes around the ids of rules.
fn table(verdicts: &[Verdict], quote: &str) -> Option<Table> {
    if verdicts.iter().all(|verdict| verdict.platform == Platform::any(Olm::V0)) {
        return None;
    }
    let mut by_platform: BTreeMap<Platform, Vec<&Verdict>> = BTreeMap::new();
    for verdict in verdicts.iter().filter(|verdict| verdict.release.is_newest) {
        by_platform.entry(verdict.platform).or_default().push(verdict);
    }
    let mut releases: Vec<_> = by_platform.values().flatten().map(|verdict| &verdict.release).collect();
    releases.sort_by_key(|release| Arc::as_ptr(release));
    releases.dedup_by(|a, b| Arc::ptr_eq(a, b));
    let title = match releases[..] {
        [only] => format!("{} {} on each platform:", only.package, only.label).trim_start().to_owned(),
        _ => format!("The newest releases of {} on each platform:", count(releases.len(), "package")),
    };
    let cells = |judged: &[&Verdict]| {
        let (install, upgrade) = (tally(judged.iter().map(|it| it.install)), tally(judged.iter().map(|it| it.upgrade)));
        [install, upgrade, causes(judged, quote)]
    };
    let mut runs: Vec<(Platforms, Platform, [String; 3])> = Vec::new();
    for (&platform, judged) in &by_platform {
        let cells = cells(judged);
        match runs.last_mut() {
            Some((run, last, known)) if *known == cells && platform.follows(*last) => {
                (*run, *last) = (*run | platform.into(), platform);
            }
            _ => runs.push((platform.into(), platform, cells)),
        }
    }
    let heading = ["Platform", "Install", "Upgrade", "Because of"].map(str::to_owned);
    let rows = runs.into_iter().map(|(run, _, [install, upgrade, cause])| [run.to_string(), install, upgrade, cause]);
    Some(Table { title, rows: std::iter::once(heading).chain(rows).collect() })
}

/// One outlook, or how many there are of each.
fn tally(outlooks: impl ExactSizeIterator<Item = Outlook> + Clone) -> String {
    let counted =
        [(Outlook::Ok, "ok"), (Outlook::Depends, "depend"), (Outlook::Fails, "fail")].map(|(outlook, verb)| {
            match (outlooks.len(), outlooks.clone().filter(|&it| it == outlook).count()) {
                (_, 0) => None,
                (1, _) => Some(outlook.to_string()),
                (_, 1) => Some(format!("1 {outlook}")),
                (_, many) => Some(format!("{many} {verb}")),
            }
        });
    counted.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// The rules that decide one release's install and upgrade, or the one behind most of the worst verdicts of many.
fn causes(judged: &[&Verdict], quote: &str) -> String {
    let id = |cause: &Option<Arc<Finding>>| cause.as_ref().map(|finding| format!("{quote}{}{quote}", finding.rule.id));
    if let [only] = judged {
        let unknown = (only.upgrade > only.install).then(|| "no earlier release was given".to_owned());
        let mut causes: Vec<_> =
            id(&only.install_cause).into_iter().chain(id(&only.upgrade_cause).or(unknown)).collect();
        causes.dedup();
        return causes.join(", ");
    }
    let worst = judged.iter().map(|verdict| verdict.upgrade).max();
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for cause in judged.iter().filter(|it| Some(it.upgrade) == worst).filter_map(|it| id(&it.upgrade_cause)) {
        *counts.entry(cause).or_default() += 1;
    }
    let others = if counts.len() > 1 { " and others" } else { "" };
    let commonest = counts.into_iter().rev().max_by_key(|&(_, times)| times);
    commonest.map(|(cause, times)| format!("{cause} ({times}){others}")).unwrap_or_default()
}
