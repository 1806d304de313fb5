//! YAML that the hubs' tools take: `generate` writes it, and `fix` makes it of a bundle that is kept by hand.

use serde_json::json;

use crate::support::project::project;
use crate::support::{Sandbox, documents, kettle};

const FILE: &str = "kettle/1.0.0/manifests/settings.yaml";
const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n";

fn passes(sandbox: &Sandbox, path: &str) -> bool {
    let run = sandbox.json(&["validate", path, "--suite=community"]);
    ["pipeline-yaml-style", "hub-yaml-unreadable"].iter().all(|rule| run.findings_of(rule).is_empty())
}

#[test]
fn fix_mends_style_in_place_and_keeps_values_and_comments() {
    for (written, mended) in [
        ("data: { a:  b , c: d } # kept \r\n\r\n", "data: {a: b, c: d} # kept\n"),
        (
            "data:\n     # kept\n     a: |\n        b\n          c\n     d: e",
            "data:\n  # kept\n  a: |\n     b\n       c\n  d: e\n",
        ),
        ("data: # kept\n  a: |\n    b \n     c\n  d: e\n", "data: # kept\n  a: \"b \\n\\\n    \\ c\\n\"\n  d: e\n"),
        (
            "data: # kept\n  a: |\n    b\n\n\n\n    c\n",
            "data: # kept\n  a: \"b\\n\\\n    \\n\\\n    \\n\\\n    \\n\\\n    c\\n\"\n",
        ),
        ("list: # kept\n-   a: b\n    c: [d,e]\n", "list: # kept\n- a: b\n  c: [d, e]\n"),
        ("data: # kept\n  a:\t=\n---\n", "data: # kept\n  a: \"=\"\n"),
    ] {
        let sandbox = Sandbox::new();
        kettle::releases(&sandbox, &[""]);
        sandbox.write(FILE, format!("{HEAD}{written}"));
        assert!(!passes(&sandbox, "kettle"), "{written:?}");
        sandbox.olmkit(&["fix", "kettle", "1.0.0"]);
        assert_eq!(sandbox.read(FILE), format!("{HEAD}{mended}"));
        assert_eq!(documents(written), documents(mended));
        assert!(passes(&sandbox, "kettle"), "{mended:?}");
    }
}

#[test]
fn which_of_two_keys_stays_is_a_choice() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &[""]);
    sandbox.write(FILE, format!("{HEAD}data:\n  a: b\n  a: c\n"));
    sandbox.olmkit(&["fix", "kettle", "1.0.0"]);
    assert!(!passes(&sandbox, "kettle"));
    sandbox.olmkit(&["fix", "kettle", "1.0.0", "--unsafe", "--suite=community"]);
    assert!(passes(&sandbox, "kettle"));
    assert_eq!(sandbox.yaml(FILE)["data"], json!({"a": "c"}));
}

#[test]
fn generated_files_pass_whatever_their_strings_hold() {
    let texts =
        ["a\n\n\n\nb", "a\n\n\nb\n", "a \nb", "a\r\nb", "\n\ta", "a\n\tb\n\n", "=", "<<", "2026-02-30", "a\tb", "4.20"];
    let data: serde_json::Map<_, _> =
        texts.iter().enumerate().map(|(key, text)| (format!("k{key}"), json!(text))).collect();
    let settings = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": data});
    let sandbox = project(&format!("objects: [{settings}]"));
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(0);
    assert_eq!(sandbox.yaml("pkg/1.0.0/manifests/settings_v1_configmap.yaml")["data"], settings["data"]);
    assert!(passes(&sandbox, "pkg"));
}

#[test]
fn a_bare_maximum_in_the_csv_keeps_its_digits_in_a_catalog() {
    let sandbox = Sandbox::new();
    let properties = r#"[{"value": 4.20, "type": "olm.maxOpenShiftVersion"}]"#;
    kettle::releases(&sandbox, &[&format!("csv: {{/metadata/annotations/olm.properties: '{properties}'}}")]);
    let render = ["catalog", "render", "kettle", "--image-template", "example.com/kettle:{{ version }}"];
    sandbox.olmkit(&render).exits(0).says("value: \"4.20\"");
}
