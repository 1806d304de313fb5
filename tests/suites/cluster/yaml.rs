//! Generated YAML, well-formed and damaged, read by olmkit and by the real kubectl.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::support::{Run, Sandbox, kettle, text, web};

const FILES: usize = 3000;

#[rustfmt::skip]
const SCALARS: &[&str] = &[
    "a", "x y", "é", "1", "-1", "1.50", "1e6", "1e-7", "0x1f", "0b-1", "1_0", ".5_0", "._5", "010", "089", "y", "No", "~",
    "12345678901234567890", "-0x8000000000000001", ".inf", "2024-01-02", "<<", "-", "--x", ":80", "a:b", "a?b", "?x", "a#b",
    "\"q\"", "\"a\\n\\x41\\u00e9\"", "'it''s'", "\"\\/\"", "\"\\'\"", "\"\\ud800\"", "\"\"", "\"a\n   b\"", "'a \n\n b'",
    "\"a\\\n  b\"", "a\n      b", "*base", "*word", "aGk=",
];
const PROPERTIES: &[&str] =
    &["&word ", "!!str ", "!t ", "! ", "!!int ", "!!float ", "!!binary ", "!!null ", "!!timestamp ", "&p\n      "];
#[rustfmt::skip]
const DAMAGE: &[&str] = &[
    " ", "  ", "\n", "\n\n", "\t", "\n\t", "\n      \t", "#c", " #c\n", ":", ": ", "- ", "? ", "?", ",", "[", "]", "{", "}",
    "\"", "'", "|", ">", "\\", "\r", "\r\n", "%", "@", "&", "*", "!", "\u{2028}", "\u{85}", "\u{FEFF}", "\u{A0}", "\u{7}",
];
const SEPARATORS: &[&str] = &["---", "---", "--- # c", "---\t", "---#c", "...\n---", "%YAML 1.1\n---", "--- a", "----"];

fn scalar() -> impl Strategy<Value = String> + Clone {
    let properties = prop_oneof![9 => Just(""), 1 => select(PROPERTIES)];
    (properties, prop_oneof![select(&SCALARS[..6]), select(SCALARS)])
        .prop_map(|(before, text)| format!("{before}{text}"))
}

/// Each key is unlike its neighbours, as Go settles at random between keys that become one string.
fn entries<T: std::fmt::Debug>(value: impl Strategy<Value = T>) -> impl Strategy<Value = Vec<(String, T)>> {
    (prop_oneof![2 => Just("k0".to_owned()), 1 => scalar()], prop::collection::vec(value, 1..4)).prop_map(
        |(first, values)| [first].into_iter().chain((1..).map(|index| format!("k{index}"))).zip(values).collect(),
    )
}

fn flow() -> impl Strategy<Value = String> {
    scalar().prop_recursive(2, 6, 3, |inner| {
        let commas = || select(&[", ", ",", ",\n    ", ",\n"][..]);
        let map =
            (entries(inner.clone()), select(&[": ", ": ", ":", " : "][..]), commas(), select(&["{}", "{}", "[]"][..]));
        prop_oneof![
            (prop::collection::vec(inner, 0..3), commas())
                .prop_map(|(items, comma)| format!("[{}]", items.join(comma))),
            map.prop_map(|(entries, colon, comma, brackets)| {
                let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key}{colon}{value}")).collect();
                format!("{}{}{}", &brackets[..1], entries.join(comma), &brackets[1..])
            }),
        ]
    })
}

/// What follows a `key:` or a `-` that starts its line.
fn value() -> impl Strategy<Value = String> {
    let lines = prop::collection::vec(select(&["  t", "  t u", "", "   v", "  \tw", "  # n", " ", " x"][..]), 0..4);
    let block = (select(&["|", ">", "|-", ">+", "|2", ">1-", "| #c"][..]), lines);
    let leaf = prop_oneof![
        3 => flow().prop_map(|text| format!(" {text}")),
        1 => block.prop_map(|(header, lines)| format!(" {header}\n{}", lines.join("\n"))),
    ];
    leaf.prop_recursive(2, 6, 3, |inner| {
        (entries(inner), 0..4, select(&["  ", "  ", " ", "    "][..])).prop_map(|(entries, style, indent)| {
            let line = |(key, value): &(String, String)| match style {
                0 => format!("\n-{value}"),
                1 if key == "k0" => format!("\n<<: *base\n? {key}\n:{value}"),
                _ => format!("\n{key}:{value}"),
            };
            entries.iter().map(line).collect::<String>().replace('\n', &format!("\n{indent}"))
        })
    })
}

/// An object that both kubectl and a catalog take, with `NAME` for its name.
fn document() -> impl Strategy<Value = String> {
    let damage = prop::collection::vec((any::<prop::sample::Index>(), select(DAMAGE)), 0..2);
    (value(), damage).prop_map(|(mut value, damage)| {
        for (place, piece) in damage {
            value.insert_str(value.floor_char_boundary(place.index(value.len() + 1)), piece);
        }
        let head = "apiVersion: example.com/v1\nkind: Probe\nmetadata: {name: NAME}\nschema: example.probe";
        format!("{head}\nknown: [&base {{k1: 0, z: 0}}, &word w]\ndata:{value}")
    })
}

fn file() -> impl Strategy<Value = String> {
    let second = prop::option::weighted(0.15, (select(SEPARATORS), document()));
    (select(&["", "", "", "---\n", "\u{FEFF}"][..]), document(), second, select(&["\n", "\n", ""][..]), 0..8).prop_map(
        |(start, first, second, end, form)| {
            let second = second.map(|(separator, text)| format!("\n{separator}\n{}", text.replace("NAME", "NAME-2")));
            let text = format!("{start}{first}{}{end}", second.unwrap_or_default());
            if form == 0 { text.replace('\n', "\r\n") } else { text }
        },
    )
}

/// The probes among a stream of JSON objects, by name.
fn probes(printed: &str) -> BTreeMap<String, Value> {
    let objects = serde_json::Deserializer::from_str(printed).into_iter::<Value>().map(Result::unwrap);
    let probes = objects.filter(|object| object["kind"] == "Probe");
    probes.map(|mut probe| (text(&probe["metadata"].take()["name"]).to_owned(), as_in_go(probe))).collect()
}

/// Go prints a large float without an exponent, which reads back here as an integer.
fn as_in_go(value: Value) -> Value {
    match value {
        Value::Number(number) if !number.is_i64() => json!(number.as_f64()),
        Value::Array(items) => items.into_iter().map(as_in_go).collect(),
        Value::Object(entries) => entries.into_iter().map(|(key, value)| (key, as_in_go(value))).collect(),
        other => other,
    }
}

#[test]
fn kubectl_and_olmkit_agree_on_every_verdict_and_value() {
    let (sandbox, mut runner, strategy) = (Sandbox::new(), TestRunner::deterministic(), file());
    let names: Vec<String> = (0..FILES).map(|index| format!("probe{index}")).collect();
    let path = |name: &str| format!("files/{name}.yaml");
    for name in &names {
        sandbox.write(path(name), strategy.new_tree(&mut runner).unwrap().current().replace("NAME", name));
    }
    let server = format!("--server={}", web::serve("/nothing", String::new()));
    let kubectl =
        Run::of(sandbox.program("kubectl").args([&server, "label", "--local", "-f", "files", "a=b", "-ojson"]));
    let report = sandbox.json(&["catalog", "validate", "files"]).findings();
    let refused: BTreeSet<&str> = report.iter().map(|finding| text(&finding["file"])).collect();

    let mut differences = Vec::new();
    for file in names.iter().map(|name| path(name)) {
        if kubectl.stderr.contains(&file) != refused.contains(&*file) {
            differences.push(format!("olmkit refuses it: {}\n{:?}", refused.contains(&*file), sandbox.read(&file)));
        }
        if refused.contains(&*file) {
            std::fs::remove_file(sandbox.path(file)).unwrap();
        }
    }
    kettle::releases(&sandbox, &[""]);
    sandbox.olmkit(&["catalog", "render", "kettle", "--out", "files"]).exits(0);
    let ours =
        probes(&sandbox.olmkit(&["catalog", "render", "kettle", "--from", "files", "--format=json"]).exits(0).stdout);
    let mut theirs = probes(&kubectl.stdout);
    theirs.retain(|name, _| !refused.contains(&*path(name.trim_end_matches("-2"))));
    for name in ours.keys().chain(theirs.keys()).filter(|&name| ours.get(name) != theirs.get(name)) {
        let source = sandbox.read(path(name.trim_end_matches("-2")));
        differences.push(format!("olmkit {:?}\nkubectl {:?}\n{source:?}", ours.get(name), theirs.get(name)));
    }
    println!(
        "{FILES} files: {} refused, {} objects read, {} differences",
        refused.len(),
        ours.len(),
        differences.len()
    );
    assert!(differences.is_empty(), "{}", differences[..differences.len().min(10)].join("\n\n"));
    assert!((FILES / 4..FILES * 3 / 4).contains(&refused.len()), "too few files of one verdict");
}
