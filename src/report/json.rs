//! `--format json`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::Report;
use crate::diff::{Change, Class, Comparison};
use crate::finding::fate::{Accounted, Fate};
use crate::finding::rule::Severity;
use crate::finding::verdict::{Outlook, Verdict};
use crate::finding::{Finding, NotChecked};
use crate::olm::platform::Platform;
use crate::yaml::Location;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonReport<'a> {
    findings: Vec<JsonFinding<'a>>,
    not_checked: &'a [NotChecked],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    verdicts: Vec<JsonVerdict<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    allowed: Vec<JsonAllowed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    objects: Option<Vec<JsonObject<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    compared: Option<Vec<Compared<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<Vec<Changed<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ignored: Option<Vec<Changed<'a>>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    actions: &'a [String],
    summary: Summary,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    severity: Severity,
    blocks: &'a [Platform],
    message: &'a str,
    help: &'a str,
    bundle: Option<Cow<'a, str>>,
    #[serde(flatten)]
    place: JsonPlace<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Related<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    fixes: Vec<JsonFix<'a>>,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    title: &'a str,
    safe: bool,
}

#[derive(Serialize)]
struct JsonVerdict<'a> {
    bundle: Cow<'a, str>,
    platform: Platform,
    install: Outlook,
    upgrade: Outlook,
}

#[derive(Serialize)]
struct JsonPlace<'a> {
    file: Cow<'a, str>,
    line: Option<u32>,
    column: Option<u32>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: JsonPlace<'a>,
}

#[derive(Serialize)]
struct JsonAllowed<'a> {
    #[serde(flatten)]
    finding: JsonFinding<'a>,
    reason: &'a str,
}

#[derive(Serialize)]
struct JsonObject<'a> {
    kind: &'a str,
    name: &'a str,
    fate: Fate,
    reason: &'a str,
    #[serde(flatten)]
    place: JsonPlace<'a>,
}

#[derive(Serialize)]
struct Compared<'a> {
    bundle: Cow<'a, str>,
    against: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
struct Changed<'a> {
    class: Class,
    kind: &'a str,
    name: &'a str,
    path: &'a str,
    old: &'a Value,
    new: &'a Value,
    message: &'a str,
    bundle: Cow<'a, str>,
    #[serde(flatten)]
    place: JsonPlace<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize)]
struct Summary {
    bundles: usize,
    errors: usize,
    warnings: usize,
    notes: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<BTreeMap<Class, usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ignored: Option<usize>,
}

fn place(location: &Location) -> JsonPlace<'_> {
    JsonPlace { file: location.path().to_string_lossy(), line: location.line(), column: location.column() }
}

fn entry(finding: &Finding) -> JsonFinding<'_> {
    JsonFinding {
        rule: finding.rule.id,
        severity: finding.severity,
        blocks: &finding.blocks,
        message: &finding.message,
        help: &finding.help,
        bundle: finding.bundle.as_ref().map(|dir| dir.to_string_lossy()),
        place: place(&finding.location),
        related: finding
            .related
            .iter()
            .map(|(location, message)| Related { message, place: place(location) })
            .collect(),
        notes: &finding.notes,
        fixes: finding.fixes.iter().map(|fix| JsonFix { title: &fix.title, safe: fix.safe }).collect(),
    }
}

fn judged(verdict: &Verdict) -> JsonVerdict<'_> {
    let &Verdict { platform, install, upgrade, .. } = verdict;
    JsonVerdict { bundle: verdict.bundle.to_string_lossy(), platform, install, upgrade }
}

fn object(object: &Accounted) -> JsonObject<'_> {
    let Accounted { kind, name, fate, reason, location } = object;
    JsonObject { kind, name, fate: *fate, reason, place: place(location) }
}

fn compared(comparison: &Comparison) -> Compared<'_> {
    let against = comparison.against.as_ref().map(|old| old.to_string_lossy());
    Compared { bundle: comparison.bundle.to_string_lossy(), against }
}

fn changed<'a>(comparison: &'a Comparison, change: &'a Change, reason: Option<String>) -> Changed<'a> {
    let Change { class, kind, name, path, old, new, message, location, .. } = change;
    let bundle = comparison.bundle.to_string_lossy();
    Changed { class: *class, kind, name, path, old, new, message, bundle, place: place(location), reason }
}

fn changes(comparison: &Comparison) -> impl Iterator<Item = Changed<'_>> {
    comparison.changes.iter().map(|change| changed(comparison, change, None))
}

fn ignored(comparison: &Comparison) -> impl Iterator<Item = Changed<'_>> {
    comparison.ignored.iter().map(|(change, excuse)| changed(comparison, change, Some(excuse.to_string())))
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let comparisons = report.changes.as_deref();
    let output = JsonReport {
        findings: report.findings.iter().map(entry).collect(),
        not_checked: &report.not_checked,
        verdicts: report.verdicts.iter().map(judged).collect(),
        allowed: report
            .allowed
            .iter()
            .map(|(finding, reason)| JsonAllowed { finding: entry(finding), reason })
            .collect(),
        objects: report.objects.as_ref().map(|objects| objects.iter().map(object).collect()),
        compared: comparisons.map(|all| all.iter().map(compared).collect()),
        changes: comparisons.map(|all| all.iter().flat_map(changes).collect()),
        ignored: comparisons.filter(|_| report.shows_ignored).map(|all| all.iter().flat_map(ignored).collect()),
        actions: &report.actions,
        summary: Summary {
            bundles: report.bundles,
            errors: report.count(Severity::Error),
            warnings: report.count(Severity::Warning),
            notes: report.count(Severity::Note),
            changes: comparisons.map(|_| Class::ALL.map(|class| (class, report.count_changes(class))).into()),
            ignored: comparisons.map(|_| report.count_ignored()),
        },
    };
    serde_json::to_writer_pretty(&mut *out, &output)?;
    writeln!(out)
}
