//! `--format sarif`: SARIF 2.1.0.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Report, portable_path, severity_of};
use crate::diff::{Change, Class};
use crate::finding::Finding;
use crate::finding::rule::{Rule, Severity};
use crate::yaml::Location;

/// GitHub refuses a file with more results in one run.
const MOST_RESULTS: usize = 25_000;

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'a str,
    version: &'a str,
    runs: [SarifRun<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun<'a> {
    tool: Value,
    invocations: [Value; 1],
    column_kind: &'a str,
    /// Built one at a time, as a catalog has many thousands.
    #[serde(serialize_with = "results")]
    results: (&'a Report, usize),
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_at_most(MOST_RESULTS, report, out)
}

fn write_at_most(most: usize, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rules: BTreeMap<&str, &Rule> = report.findings.iter().map(|finding| (finding.rule.id, finding.rule)).collect();
    let classes = Class::ALL.into_iter().filter(|&class| shown_changes(report).any(|change| change.class == class));
    let rules: Vec<Value> = rules.into_values().map(describe_rule).chain(classes.map(describe_class)).collect();
    let skipped = report.not_checked.iter().map(|skipped| format!("not checked: {}: {}", skipped.what, skipped.why));
    let left_out = (report.findings.len() + shown_changes(report).count()).saturating_sub(most);
    let cut = format!("the least grave results are left out, {left_out} in all; `--format json` gives them all");
    let notifications: Vec<Value> = skipped
        .chain((left_out > 0).then_some(cut))
        .chain(report.actions.iter().cloned())
        .map(|text| json!({"level": "note", "message": message(&text)}))
        .collect();
    let run = SarifRun {
        tool: json!({"driver": {"name": "olmkit", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}}),
        invocations: [json!({"executionSuccessful": true, "toolExecutionNotifications": notifications})],
        column_kind: "unicodeCodePoints",
        results: (report, most),
    };
    let log = Log { schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
    serde_json::to_writer_pretty(&mut *out, &log)?;
    writeln!(out)
}

/// Each result becomes an alert that somebody has to close, which a new description is not worth.
fn shown_changes(report: &Report) -> impl Iterator<Item = &Change> {
    report.each_change().filter(|change| change.class > Class::Cosmetic && !report.alerts_on_findings_only)
}

fn results<S: Serializer>(&(report, most): &(&Report, usize), serializer: S) -> Result<S::Ok, S::Error> {
    let (leading, rest): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| report.leads_with(finding));
    let of_level = |level: Severity| {
        let findings = rest.iter().copied().filter(move |finding| finding.severity == level).map(of_finding);
        findings.chain(shown_changes(report).filter(move |change| severity_of(change.class) == level).map(of_change))
    };
    let gravest_first = [Severity::Error, Severity::Warning, Severity::Note].into_iter().flat_map(of_level);
    serializer.collect_seq(leading.into_iter().map(of_finding).chain(gravest_first).take(most))
}

fn describe_rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.why},
        "help": {"text": rule.help},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": [rule.suite]},
    })
}

fn describe_class(class: Class) -> Value {
    json!({
        "id": format!("change-{class}"),
        "shortDescription": {"text": format!("A change of the class `{class}`.")},
        "help": {"text": "review it; an entry under `diff.ignore` in olmkit.yaml accepts it"},
        "defaultConfiguration": {"level": severity_of(class)},
    })
}

fn result(rule: &str, level: Severity, text: &str, at: &Location) -> Value {
    json!({"ruleId": rule, "level": level, "message": message(text), "locations": [place(at)]})
}

fn of_finding(finding: &Finding) -> Value {
    let notes: String = finding.notes.iter().map(|note| format!("\nnote: {note}")).collect();
    let text = format!("{}{notes}\nhelp: {}", finding.message, finding.help);
    let mut result = result(finding.rule.id, finding.severity, &text, &finding.location);
    let related = finding.related.iter().enumerate().map(|(id, (location, shows))| {
        json!({"id": id, "message": message(shows), "physicalLocation": place(location)["physicalLocation"]})
    });
    if !finding.related.is_empty() {
        result["relatedLocations"] = related.collect();
    }
    result
}

fn of_change(change: &Change) -> Value {
    let rule = format!("change-{}", change.class);
    let mut result = result(&rule, severity_of(change.class), &change.message, &change.location);
    result["properties"] = json!({"kind": change.kind, "name": change.name, "path": change.path});
    result
}

/// Even in plain text, SARIF reads `[text](target)` as a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (")})
}

fn place(location: &Location) -> Value {
    let mut physical = json!({"artifactLocation": {"uri": uri(location.path())}});
    if let Some((line, column)) = location.line().zip(location.column()) {
        physical["region"] = json!({"startLine": line, "startColumn": column});
        if location.span.length > 0 {
            physical["region"]["endColumn"] = json!(column + location.span.length);
        }
    }
    json!({"physicalLocation": physical})
}

fn uri(path: &Path) -> String {
    let encode = |byte: u8| match byte {
        b'-' | b'.' | b'/' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let encoded: String = portable_path(path).bytes().map(encode).collect();
    if path.is_absolute() { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Findings;

    #[test]
    fn the_gravest_results_are_kept_and_the_rest_counted() -> io::Result<()> {
        let (mut findings, mut report, mut out) = (Findings::default(), Report::default(), Vec::new());
        for severity in [Severity::Note, Severity::Warning, Severity::Note, Severity::Error] {
            findings.add(&crate::rules::diff::STRANDED, Path::new("a.yaml"), "a fault").severity(severity);
        }
        report.add(findings);
        write_at_most(2, &report, &mut out)?;
        let run = &serde_json::from_slice::<Value>(&out)?["runs"][0];
        let levels = [0, 1, 2].map(|index| run["results"][index]["level"].as_str());
        assert_eq!(levels, [Some("error"), Some("warning"), None]);
        assert!(run["invocations"].to_string().contains("left out, 2 in all"));
        Ok(())
    }
}
