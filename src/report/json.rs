//! `--format json`.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;

use super::Report;
use crate::model::fate::Fate;
use crate::model::finding::{Finding, NotChecked};
use crate::model::rule::Severity;
use crate::yaml::Location;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    findings: Vec<Entry<'a>>,
    not_checked: &'a [NotChecked],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    allowed: Vec<Allowed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    objects: Option<Vec<Object<'a>>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    actions: &'a [String],
    summary: Summary,
}

#[derive(Serialize)]
struct Entry<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    help: &'a str,
    bundle: Option<Cow<'a, str>>,
    #[serde(flatten)]
    place: Place<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<Related<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
}

#[derive(Serialize)]
struct Place<'a> {
    file: Cow<'a, str>,
    line: Option<u32>,
    column: Option<u32>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
struct Allowed<'a> {
    #[serde(flatten)]
    finding: Entry<'a>,
    reason: &'a str,
}

#[derive(Serialize)]
struct Object<'a> {
    kind: &'a str,
    name: &'a str,
    fate: Fate,
    reason: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
struct Summary {
    bundles: usize,
    errors: usize,
    warnings: usize,
    notes: usize,
}

fn place(location: &Location) -> Place<'_> {
    Place { file: location.path().to_string_lossy(), line: location.line(), column: location.column() }
}

fn entry(finding: &Finding) -> Entry<'_> {
    Entry {
        rule: finding.rule.id,
        severity: finding.severity,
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
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let output = Output {
        findings: report.findings.iter().map(entry).collect(),
        not_checked: &report.not_checked,
        allowed: report.allowed.iter().map(|(finding, reason)| Allowed { finding: entry(finding), reason }).collect(),
        objects: report.objects.as_ref().map(|objects| {
            let entries = objects.iter();
            entries
                .map(|o| Object {
                    kind: &o.kind,
                    name: &o.name,
                    fate: o.fate,
                    reason: &o.reason,
                    place: place(&o.location),
                })
                .collect()
        }),
        actions: &report.actions,
        summary: Summary {
            bundles: report.bundles,
            errors: report.count(Severity::Error),
            warnings: report.count(Severity::Warning),
            notes: report.count(Severity::Note),
        },
    };
    serde_json::to_writer_pretty(&mut *out, &output)?;
    writeln!(out)
}
