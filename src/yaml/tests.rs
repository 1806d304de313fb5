use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

use super::*;

fn path() -> Arc<Path> {
    Path::new("in.yaml").into()
}

fn read_all(source: impl AsRef<[u8]>) -> Vec<Json> {
    parse(source.as_ref()).unwrap().documents(&path()).map(Node::to_json).collect()
}

fn read(source: &str) -> Json {
    read_all(source).remove(0)
}

fn refusal(source: impl AsRef<[u8]>) -> (u32, String) {
    let error = parse(source.as_ref()).unwrap_err();
    (error.span.line, error.message)
}

#[test]
fn bare_scalars_mean_what_they_mean_to_kubectl() {
    assert_eq!(read("[y, No, ON, off, yEs, ~, '']"), json!([true, false, true, false, "yEs", null, ""]));
    assert_eq!(read("[0644, 0o644, 089, 0x1F, 0b11, 1_000, +1, -0x10]"), json!([420, 420, 89, 31, 3, 1000, 1, -16]));
    assert_eq!(read("[1e3, 1.0, 5., 1.10, 1234e56, .5]"), json!([1000, 1, 5, 1.1, 1234e56, 0.5]));
    assert_eq!(
        read("[=, <<, 1:30, 2024-01-02, 12e4567, 1.2.3]"),
        json!(["=", "<<", "1:30", "2024-01-02", "12e4567", "1.2.3"])
    );
    assert_eq!(read("9007199254740993"), json!(9_007_199_254_740_993_i64));
    assert_eq!(read("[!!str 1, !!binary aGk=, !foo bar, !!int '7']"), json!(["1", "hi", "bar", 7]));
}

#[test]
fn keys_become_strings_and_repeats_are_recorded() {
    let tree = parse(b"on: 1\n010: 2\na: {x: 1}\na: {z: 2}\n80: http").unwrap();
    assert_eq!(
        tree.documents(&path()).next().unwrap().to_json(),
        json!({"true": 1, "8": 2, "a": {"z": 2}, "80": "http"})
    );
    assert!(matches!(
        tree.key_problems(),
        [
            KeyProblem::CoercedKey { .. },
            KeyProblem::CoercedKey { .. },
            KeyProblem::DuplicateKey { first: Span { line: 3, .. }, second: Span { line: 4, .. }, top_level: true, .. }
        ]
    ));
}

#[test]
fn a_merge_beats_earlier_keys_and_yields_to_later_ones() {
    let value = read("a: &a {p: 1, q: 1}\nb: &b {p: 2, r: 2}\nc: {p: 0, <<: [*a, *b], q: 3, '<<': 4}");
    assert_eq!(value["c"], json!({"p": 1, "q": 3, "r": 2, "<<": 4}));
}

#[test]
fn streams_in_every_form_give_the_same_documents() {
    let expected = vec![json!({"a": "x\ny\n"}), json!({"b": "é"})];
    let clean = "a: |\n  x\n  y\n---\nb: é\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_all(utf16), expected);
    for source in [
        clean.replace('\n', "\r\n"),
        format!("\u{FEFF}{}", clean.replace("---\n", "---\n\u{FEFF}")),
        format!("---\n# note\n---\nnull\n--- # c\n{clean}---\n"),
        clean.replace("---", "..."),
        "{\n\t\"a\": \"x\\ny\\n\"\n}\n\t{\"b\":\"\\u00e9\"}".to_owned(),
    ] {
        assert_eq!(read_all(&source), expected, "{source:?}");
    }
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    for (source, line, cause) in [
        (&b"a: 1\nb: .inf"[..], 2, "JSON cannot hold"),
        (b"a: 1\n~: 2", 2, "key is null"),
        (b"a:\n\tb: 1", 2, "tab"),
        (b"a: 1\nb: \x07", 2, "U+0007"),
        (b"a: 1\nb: caf\xE9", 2, "not UTF-8"),
        (b"a\0:\0 \x001\0", 1, "UTF-16"),
        (b"a: 1\nb: {{ .Values.b }}", 2, "unrendered template"),
        (b"<!DOCTYPE html>\n<p>", 1, "HTML"),
        (b"```yaml\na: 1\n```", 1, "code fence"),
        (b"---\ra: 1\r---\rb: 2\r", 1, "bare CR"),
        (b"a:\xC2\xA01\nb: 2", 1, "no-break space"),
        (b"a: &a [*a]", 1, "contains it"),
        (b"a: 1\n<<<<<<< HEAD\nb: 2\n", 2, "merge conflict"),
    ] {
        let (found, message) = refusal(source);
        assert!(found == line && message.contains(cause), "{cause}: line {found}: {message}");
    }
}

#[test]
fn forms_outside_the_standard_are_read_as_kubectl_reads_them() {
    for (source, expected) in [
        ("a: [--config, -]", json!(["--config", "-"])),
        ("a: \"it\\'s\"# note", json!("it's")),
        ("a: [b:, c:d, \"e\":f,\ng: h]", json!(["b:", "c:d", {"e": "f"}, {"g": "h"}])),
        ("a: |\n  last", json!("last\n")),
        ("a:\n>-\n x\n y\n\n  z\n", json!("x y\n\n z")),
        ("a: b\n  \t\n  c\u{2028}  d", json!("b\nc\u{2028}d")),
        ("a: {1.50: x, 1e6: y, 0x10: z, .Inf: w}", json!({"1.5": "x", "1e+06": true, "16": "z", ".inf": "w"})),
        ("{\"a\": \"\\/\u{7F}\\ud83d\\ude00\\ud800\"}", json!("/\u{7F}😀\u{FFFD}")),
    ] {
        assert_eq!(read(source)["a"], expected, "{source:?}");
    }
}

#[test]
fn standard_yaml_that_kubectl_refuses_is_read_only_in_settings() {
    for (source, line, cause) in [
        ("a: b\n\t\nc: d", 2, "tab"),
        ("a: 'b'\n\t# note\nc: d", 2, "tab"),
        ("a: [https://example.com/?b=c]", 1, "no `?` here"),
        ("a: [--listen, :8080]", 1, "no `:` here"),
        ("a: \"b \\/ c\"", 1, "escape `\\/`"),
        ("%YAML 1.2\n---\na: b", 1, "directives"),
        ("a: b\n--- {c: d}", 2, "only a comment after `---`"),
        ("a: &b.c d", 1, "name of letters"),
    ] {
        let (found, message) = refusal(source);
        assert!(found == line && message.contains(cause), "{cause}: line {found}: {message}");
        assert!(parse_settings(source.as_bytes()).is_ok(), "{source:?}");
    }
}

#[test]
fn text_that_kubernetes_passes_over_is_refused_or_marked() {
    assert!(matches!(refusal("  a: 1\nb: 2"), (2, message) if message.contains("would drop this")));
    for (source, expected) in [
        ("---\n# note\na: 1\n---\n", None),
        ("# note\n---\na: 1", Some((Leniency::EmptyDocument, 2))),
        ("a: 1\n---\n\n", Some((Leniency::EmptyDocument, 3))),
        ("a: 1\n...\n---\nb: 2\n...\n", None),
        ("{}\nnull", Some((Leniency::EmptyDocument, 2))),
        ("\u{FEFF}", Some((Leniency::EmptyDocument, 1))),
        ("a: 1\n...\nb: 2", Some((Leniency::AfterEnd, 3))),
        ("\u{FEFF}{}\n{}", Some((Leniency::AfterEnd, 2))),
        ("a: 1\n\u{FEFF}---\nb: 2", Some((Leniency::MarkBeforeSeparator, 2))),
    ] {
        let tree = parse(source.as_bytes()).unwrap();
        let found: Vec<_> = tree.leniencies().iter().map(|&(kind, span)| (kind, span.line)).collect();
        assert_eq!(found, Vec::from_iter(expected), "{source:?}");
    }
}

#[test]
fn expansion_and_nesting_are_bounded() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    assert!(refusal(format!("a0: &a0 [x]\n{}", (1..12).map(level).collect::<String>())).1.contains("aliases expand"));
    assert!(refusal("[".repeat(210) + &"]".repeat(210)).1.contains("deeper"));
    assert!(refusal("---\na\n".repeat(100_001)).1.contains("100000 documents"));
    let nested = |inner: &str| "[".repeat(110) + inner + &"]".repeat(110);
    assert!(refusal(format!("a: &a {}\nb: {}", nested("x"), nested("*a"))).1.contains("deeper"));
}

#[test]
fn nodes_are_located_even_when_absent_or_edited() {
    let (tree, path) = (parse(b"spec:\n  size: 3\n  list:\n  - name: a\n").unwrap(), path());
    let root = tree.documents(&path).next().unwrap();
    assert_eq!(root.at("spec.size").location().to_string(), "in.yaml:2:9");
    assert_eq!(root.at("spec.list").item(0).get("absent").location().to_string(), "in.yaml:4:5");
    let edited = Document::edited(&json!({"spec": {"size": 4, "new": 1}}), root);
    assert_eq!(edited.root().at("spec.size").location().to_string(), "in.yaml:2:9");
    assert_eq!(edited.root().at("spec.new").location().to_string(), "in.yaml:1:1");
}

fn any_json() -> impl Strategy<Value = Json> {
    let text = prop_oneof![
        "[-+0-9_.:eExob]{0,6}",
        "(y|n|on|Off|null|~|<<|=|---|\\.inf|2024-01-02)",
        "[a \t\n\r#:'\"\\\\|>%&*\u{85}\u{2028}\u{FEFF}\u{7}é-]{0,8}",
        "[ab \n]{0,10}",
    ];
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<i64>().prop_map(Json::from),
        (-1000..1000).prop_map(|n| Json::from(f64::from(n) + 0.25)),
        text.clone().prop_map(Json::from),
    ];
    leaf.prop_recursive(3, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            prop::collection::vec((text.clone(), inner), 0..4).prop_map(Json::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_makes_the_reader_panic(source in "([-?:,#&*!|>'\"%\\\\{}\\[\\]aé1 \t\r\n\u{2028}\u{FEFF}]|: |- |\n---|\n\\.\\.\\.){0,16}") {
        let lines = source.matches(['\n', '\r']).count() as u32 + 2;
        prop_assert!(parse(source.as_bytes()).err().is_none_or(|error| (1..=lines).contains(&error.span.line)));
    }

    #[test]
    fn what_is_written_reads_back_the_same_here_and_in_another_reader(value in any_json()) {
        let value = json!({"root": value});
        prop_assert_eq!(&read(&to_flow(&value)), &value);
        let written = to_string(&value);
        prop_assert_eq!(&read(&written), &value, "{}", written);
        prop_assert_eq!(&yaml_serde::from_str::<Json>(&written).unwrap(), &value, "{}", written);
    }
}
