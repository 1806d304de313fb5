//! Turns the rules' test cases into the examples that `explain` and the reference show.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::manual::assert_current;
use crate::rule_cases::cases_in;
use crate::support::{items, kettle, repository, text, tree};

/// What each key of a case edits, as the comment above it says.
const HEADINGS: &[(&str, &str)] = &[
    ("csv", "the CSV"),
    ("deployment", "the CSV's deployment"),
    ("pod", "its pod's spec"),
    ("container", "its container"),
    ("crd", "the CRD"),
    ("schema", "the schema of `spec` in the CRD"),
    ("annotations", "metadata/annotations.yaml"),
    ("config", "olmkit.yaml"),
    ("add", "more manifests"),
];

const WIDTH: usize = 100;

fn cases_by_rule() -> BTreeMap<String, Vec<Value>> {
    let mut files = [tree(&repository().join("tests/rules")), tree(&repository().join("tests/generation"))].concat();
    files.extend(
        tree(&repository().join("tests/cli/catalog")).into_iter().filter(|(path, _)| path.ends_with("cases.yaml")),
    );
    let mut all: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for (_, bytes) in files {
        for (id, cases) in cases_in(&bytes).into_iter().filter(|(id, _)| olmkit::rule(id).is_ok()) {
            all.entry(id).or_default().extend(cases);
        }
    }
    all
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

fn flow(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Array(items) => format!("[{}]", joined(items.iter().map(flow).collect())),
        Value::Object(map) => {
            format!("{{{}}}", joined(ordered(map).map(|(key, it)| format!("{}: {}", word(key), flow(it))).collect()))
        }
        Value::String(text) => word(text),
        other => other.to_string(),
    }
}

fn word(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && !["y", "n", "yes", "no", "on", "off", "true", "false", "null"].contains(&text.to_lowercase().as_str());
    match text.char_indices().nth(WIDTH) {
        Some((cut, _)) => json!(format!("{}… ({} bytes)", &text[..cut], text.len())).to_string(),
        None if is_plain => text.to_owned(),
        None => json!(text).to_string(),
    }
}

/// What identifies an object comes first.
fn ordered(map: &Map<String, Value>) -> impl Iterator<Item = (&String, &Value)> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_by_key(|(key, _)| {
        ["apiVersion", "kind", "metadata", "name"].iter().position(|it| it == key).unwrap_or(9)
    });
    entries.into_iter()
}

/// Block style for as long as a line would be too wide.
fn block(value: &Value, indent: &str) -> String {
    let line = |lead: String, child: &Value| match flow(child) {
        short if indent.len() + lead.len() + short.len() < WIDTH || !(child.is_object() || child.is_array()) => {
            format!("{indent}{lead} {short}\n")
        }
        _ if lead == "-" => format!("{indent}- {}", block(child, &format!("{indent}  ")).trim_start()),
        _ => format!("{indent}{lead}\n{}", block(child, &format!("{indent}  "))),
    };
    match value {
        Value::Object(map) if !map.is_empty() => {
            ordered(map).map(|(key, child)| line(format!("{}:", word(key)), child)).collect()
        }
        Value::Array(items) if !items.is_empty() => items.iter().map(|child| line("-".to_owned(), child)).collect(),
        Value::String(text) => text
            .lines()
            .map(|line| format!("{}\n", line.escape_debug().to_string().replace("\\\"", "\"").replace("\\'", "'")))
            .collect(),
        other => format!("{indent}{}\n", flow(other)),
    }
}

/// Edits by JSON pointer, as the fragment that they amount to.
fn fragment<'v>(edits: impl Iterator<Item = (&'v String, &'v Value)>) -> String {
    let (mut nested, mut removed) = (Value::Null, String::new());
    for (pointer, value) in edits {
        if value == "~remove" {
            removed += &format!("# without `{}`\n", pointer[1..].replace('/', ".").replace("~1", "/"));
        } else {
            let tokens = pointer.split('/').map(|token| if token.parse::<usize>().is_ok() { "0" } else { token });
            kettle::set(&mut nested, &tokens.collect::<Vec<_>>().join("/"), value.clone());
        }
    }
    if nested.is_null() { removed } else { removed + &block(&nested, "") }
}

fn release(edit: &Value) -> String {
    let mut out = String::new();
    let mut add = |heading: &str, body: String| out += &format!("# {heading}\n{body}");
    for (key, heading) in HEADINGS.iter().filter(|(key, _)| !edit[key].is_null()) {
        let body = if matches!(*key, "config" | "add") { block(&edit[key], "") } else { fragment(entries(&edit[key])) };
        add(heading, body);
    }
    entries(&edit["edit"]).for_each(|(kind, edits)| add(&format!("the {kind}"), fragment(entries(edits))));
    for (path, content) in entries(&edit["files"]).chain(entries(&edit["package"])) {
        match text(content).split_once(' ') {
            _ if content.is_null() => add(&format!("without {path}"), String::new()),
            Some(("~noise", size)) => add(&format!("{path} has {size} bytes that do not compress"), String::new()),
            Some(("~link", target)) => add(&format!("{path} is a link to {target}"), String::new()),
            _ => add(path, block(content, "")),
        }
    }
    for (pointer, value) in entries(edit).filter(|(key, _)| key.starts_with('/')) {
        let (object, rest) = pointer[1..].split_at(pointer[1..].find('/').unwrap_or(pointer.len() - 1));
        let heading = object
            .parse::<usize>()
            .map_or("one more object in the catalog".to_owned(), |at| format!("object {} of the catalog", at + 1));
        let is_removed = rest.is_empty() && value == "~remove";
        add(
            &heading,
            if is_removed { "# is left out\n".to_owned() } else { fragment([(&rest.to_owned(), value)].into_iter()) },
        );
    }
    if let Some(version) = edit["version"].as_str() {
        add(&format!("its version is {version}"), String::new());
    }
    if out.is_empty() { "# nothing differs\n".to_owned() } else { out }
}

fn shown(case: &Value) -> String {
    let args: Vec<&str> = items(&case["args"]).iter().map(text).collect();
    let mut out = if args.is_empty() { String::new() } else { format!("# checked with {}\n", args.join(" ")) };
    for (minor, earlier) in items(&case["before"]).iter().enumerate() {
        out += &format!("### release 1.{minor}.0\n{}", release(earlier));
    }
    let heading = if items(&case["before"]).is_empty() { "" } else { "### the new release\n" };
    out + heading + &release(case)
}

/// Of all pairs of a case that fires and one that passes, the shortest in which least differs.
fn example(cases: &[Value]) -> Option<Value> {
    let with =
        |key: &'static str| cases.iter().filter(move |case| case[key].is_string()).map(|case| (case, shown(case)));
    let pairs = with("fires").flat_map(|failing| with("passes").map(move |passing| (failing.clone(), passing)));
    let cost = |(case, failing): &(&Value, String), passing: &str| {
        let words =
            |text: &'_ str| text.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect::<BTreeSet<_>>();
        let unusual = if case["severity"].is_string() { 200 } else { 0 };
        40 * words(failing).symmetric_difference(&words(passing)).count() + failing.len() + passing.len() + unusual
    };
    let ((_, failing), (near_miss, passing)) = pairs.min_by_key(|(failing, (_, passing))| cost(failing, passing))?;
    let fix = cases.iter().filter_map(|case| case["fix"].as_str()).min();
    Some(json!({"failing": failing, "passing": passing, "because": near_miss["passes"], "fix": fix}))
}

#[test]
fn the_examples_are_current() {
    let examples: Map<String, Value> =
        cases_by_rule().into_iter().filter_map(|(id, cases)| Some((id, example(&cases)?))).collect();
    assert!(examples.len() > 400);
    assert_current("src/rules/examples.json", &format!("{:#}\n", Value::Object(examples)));
}
