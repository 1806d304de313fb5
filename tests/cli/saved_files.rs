//! Files as people and their tools save them give the same result as clean ones; the rest is refused by its cause.

use serde_json::{Value, json};

use crate::support::project::{MANIFESTS, project};
use crate::support::{Sandbox, documents, items, repository, text, tree};

type Form = (&'static str, fn(&str) -> Vec<u8>);

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(unit).collect()
}

/// Forms that any file may come in.
const FORMS: [Form; 7] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("BOM", |text| format!("\u{FEFF}{text}").into()),
    ("UTF-16LE", |text| utf16(text, u16::to_le_bytes)),
    ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
    ("JSON", |text| documents(text).iter().map(|document| format!("{document:#}")).collect::<String>().into()),
    ("empty documents", |text| format!("---\n{text}\n---\n# fin, café\n---\n").into()),
    ("no last line feed", |text| text.trim_end().into()),
];

/// Forms of a stream of objects.
const STREAM_FORMS: [Form; 4] = [
    ("List", |text| json!({"apiVersion": "v1", "kind": "List", "items": documents(text)}).to_string().into()),
    ("array", |text| json!(documents(text)).to_string().into()),
    ("Helm's preamble", |text| format!("Pulled: example.com/kettle:1\nDigest: sha256:0a\n---\n{text}").into()),
    ("concatenated with BOMs", |text| text.replace("---\n", "\u{FEFF}---\n").into()),
];

#[test]
fn manifests_and_configuration_in_any_form_give_the_same_bundle() {
    let sandbox = project("csv: {displayName: Bouilloire à thé}");
    sandbox.olmkit(&["generate", "pkg", "1.0.0", "--out", "clean"]).exits(0);
    let config = sandbox.read("pkg/olmkit.yaml");
    for (index, (name, save)) in FORMS.iter().chain(&STREAM_FORMS).enumerate() {
        sandbox.write("mes données/thé vert.yaml", save(MANIFESTS));
        sandbox.write("pkg/olmkit.yaml", FORMS[index % FORMS.len()].1(&config));
        sandbox
            .olmkit(&["generate", "pkg", "v1.0.0", "--from", "mes données/thé vert.yaml", "--out", "saved"])
            .exits(0);
        assert!(tree(&sandbox.path("saved")) == tree(&sandbox.path("clean")), "{name}");
    }
}

#[test]
fn a_package_in_any_form_gets_the_same_findings() {
    let verdict = |save: fn(&str) -> Vec<u8>| {
        let sandbox = Sandbox::new();
        for (path, bytes) in tree(&repository().join("bundles/kettle")) {
            let is_yaml = path.extension().is_some_and(|extension| extension == "yaml");
            sandbox.write(
                std::path::Path::new("mon thé").join(path),
                if is_yaml { save(str::from_utf8(&bytes).unwrap()) } else { bytes },
            );
        }
        let report = sandbox.json(&["validate", "mon thé"]).json();
        let mut found: Vec<_> = items(&report["findings"])
            .iter()
            .map(|finding| format!("{} {}", text(&finding["bundle"]), finding["message"]))
            .collect();
        found.sort();
        (found, sandbox.json(&["graph", "mon thé"]).exits(0).json())
    };
    let clean: (Vec<String>, Value) = verdict(|text| text.into());
    assert!(!clean.0.is_empty());
    for (name, save) in FORMS {
        let found = verdict(save);
        if name == "UTF-16LE" {
            assert!(found.0.iter().any(|finding| finding.contains("opm does not read UTF-16")), "{:?}", found.0);
        } else {
            assert_eq!(found, clean, "{name}");
        }
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let sandbox = project("");
    let laughs: String = (1..12).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9))).collect();
    for (content, cause) in [
        (format!("a0: &a0 [x]\n{laughs}"), "aliases expand to more than"),
        ("[".repeat(100_000), "deeper than"),
        ("- x\n".repeat(2_000_001), "more than 2000000 nodes"),
        // Kubernetes takes every second bare separator for the start of a document.
        ("---\n".repeat(200_002), "more than 100000 documents"),
        ("---\n{}\n".repeat(100_001), "more than 100000 documents"),
        ("- &a x\n".repeat(100_001), "more than 100000 anchors"),
        ("a: x\n".repeat(100_002), "more than 100000 repeated keys"),
        (format!("apiVersion: v1\nkind: List\nitems:\n{}", "- {}\n".repeat(100_001)), "more than 100000 items"),
    ] {
        sandbox.write("in.yaml", content);
        sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(1).says(cause);
    }
    std::fs::File::create(sandbox.path("in.yaml")).unwrap().set_len(1 << 30).unwrap();
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(2).says("larger than the limit of 64 MiB");
}

#[cfg(unix)]
#[test]
fn links_neither_loop_nor_leak() {
    let sandbox = project("");
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(0);
    sandbox.write("private.yaml", "password: [hunter2");
    std::os::unix::fs::symlink("../../../private.yaml", sandbox.path("pkg/1.0.0/manifests/out.yaml")).unwrap();
    std::os::unix::fs::symlink(".", sandbox.path("loop")).unwrap();
    let run = sandbox.olmkit(&["validate", "."]).exits(1).says("leads out of the bundle").says("1 bundle:");
    assert!(!run.stdout.contains("hunter2"));
    sandbox.olmkit(&["generate", "pkg", "1.0.0", "--from", "."]).exits(2).says("loop");
}
