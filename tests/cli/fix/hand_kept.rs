//! Fixes to a bundle's own files.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::kettle::{self, ANNOTATIONS, CRD, CSV};
use crate::support::manual::{checkout, prompts, shell};
use crate::support::{Run, Sandbox, text, tree};

const DIR: &str = "kettle/1.0.0";
const SETTINGS: &str = "manifests/settings.yaml";
const DOCKERFILE: &str = "bundle.Dockerfile";

/// The rule that reports it, the file, the healthy text and the faulty one.
type Fault = (&'static str, &'static str, &'static str, &'static str);

/// Fixing each of these gives back the healthy bytes.
const SLIPS: &[Fault] = &[
    ("csv-api-version-unknown", CSV, "operators.coreos.com/v1alpha1", "operators.coreos.com/v1"),
    ("csv-version-invalid", CSV, "version: 1.0.0", "version: v1.0.0"),
    ("csv-min-kube-version-invalid", CSV, "minKubeVersion: 1.30.0", "minKubeVersion: v1.30"),
    ("csv-unknown-field", CSV, "displayName: Kettle #", "displayname: Kettle #"),
    ("csv-install-mode-unknown", CSV, "type: AllNamespaces", "type: AllNamespace"),
    ("csv-unparsable", CSV, "supported: true", "supported: 'true'"),
    ("csv-unparsable", CSV, "maturity: \"1.10\"", "maturity: 1.10"),
    ("csv-marked-as-copy", CSV, "  labels:\n", "  labels:\n    olm.copiedFrom: elsewhere\n"),
    ("opm-owned-crd-missing", CSV, "name: kettles.kettle", "name: kettle.kettle"),
    ("object-namespace-set", SETTINGS, "{name: settings}", "{name: settings, namespace: kitchen}"),
    ("object-unparsable", SETTINGS, "limit: \"100\"", "limit: 100"),
    ("bundle-key-coerced", SETTINGS, "\"on\":", "on:"),
    ("bundle-unsupported-kind", SETTINGS, "# Settings.\n", "# Settings.\n---\n"),
    ("annotations-media-type", ANNOTATIONS, "registry+v1", "plain"),
    ("annotations-channel-padded", ANNOTATIONS, "stable,fast", "stable, fast"),
    ("annotations-key-misspelt", ANNOTATIONS, "channel.default.v1", "channels.default.v1"),
    ("bundle-dockerfile-label", DOCKERFILE, "package.v1=kettle", "package.v1=pot"),
];

fn healthy() -> Sandbox {
    let sandbox = Sandbox::new();
    let prefix = "operators.operatorframework.io.bundle";
    let entries = [
        ("mediatype", "registry+v1"),
        ("manifests", "manifests/"),
        ("metadata", "metadata/"),
        ("package", "kettle"),
        ("channels", "stable,fast"),
        ("channel.default", "stable"),
    ];
    let lines = |start: &str, between: &str| {
        entries.map(|(key, value)| format!("{start}{prefix}.{key}.v1{between}{value}\n")).concat()
    };
    let settings = "# Settings.\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n    \
                    \"on\": boil   # or simmer\n    limit: \"100\"\n";
    for (file, content) in [
        (CSV, include_str!("csv.yaml")),
        (CRD, include_str!("../../fixtures/crd.yaml")),
        (SETTINGS, settings),
        (ANNOTATIONS, &format!("annotations:\n  # Read by opm.\n{}", lines("  ", ": "))),
        (DOCKERFILE, &format!("FROM scratch\n{}COPY manifests /manifests/\n", lines("LABEL ", "="))),
    ] {
        sandbox.write(format!("{DIR}/{file}"), content);
    }
    sandbox
}

fn with(faults: &[Fault]) -> Sandbox {
    let sandbox = healthy();
    for (_, file, good, bad) in faults {
        let path = format!("{DIR}/{file}");
        assert!(sandbox.read(&path).contains(good), "{good}");
        sandbox.write(&path, sandbox.read(&path).replacen(good, bad, 1));
    }
    sandbox
}

fn files(sandbox: &Sandbox) -> Vec<(String, String)> {
    let as_text =
        |(path, bytes): (std::path::PathBuf, _)| (path.display().to_string(), String::from_utf8(bytes).unwrap());
    tree(&sandbox.path("kettle")).into_iter().map(as_text).collect()
}

fn errors(sandbox: &Sandbox) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for finding in sandbox.json(&["validate", "kettle"]).findings().iter().filter(|it| it["severity"] == "error") {
        *counts.entry(text(&finding["rule"]).to_owned()).or_default() += 1;
    }
    counts
}

#[test]
fn each_slip_has_a_safe_fix_that_changes_nothing_else() {
    for fault in SLIPS {
        let sandbox = with(&[*fault]);
        let found = sandbox.json(&["validate", "kettle"]).findings_of(fault.0);
        assert!(found.iter().any(|finding| finding["fixes"][0]["safe"] == true), "{fault:?}: {found:?}");
        sandbox.olmkit(&["fix", "kettle"]).exits(0).says("Fixed ");
        assert_eq!(files(&sandbox), files(&healthy()), "{fault:?}");
    }
}

#[test]
fn files_saved_on_windows_stay_so() {
    let resave = |sandbox: Sandbox| {
        for (path, content) in files(&sandbox) {
            let mark = if path.ends_with(CSV) { "\u{FEFF}" } else { "" };
            sandbox.write(format!("kettle/{path}"), format!("{mark}{}", content.replace('\n', "\r\n")));
        }
        sandbox
    };
    let sandbox = resave(with(SLIPS));
    sandbox.olmkit(&["fix", DIR]).exits(0);
    assert_eq!(files(&sandbox), files(&resave(healthy())));
}

#[test]
fn a_dry_run_shows_the_diff_and_writes_nothing() {
    let sandbox = with(&SLIPS[1..2]);
    let before = files(&sandbox);
    sandbox.olmkit(&["fix", "kettle", "--dry-run"]).exits(0).says("-  version: v1.0.0").says("+  version: 1.0.0");
    assert_eq!(files(&sandbox), before);
}

#[test]
fn a_choice_is_made_only_on_request() {
    let sandbox = with(&[("", CSV, "serviceAccountName: kettle # runs", "serviceAccountName: stove # runs")]);
    sandbox.olmkit(&["fix", "kettle"]).exits(1).says("`--unsafe` would fix deployment-account-missing");
    sandbox.olmkit(&["fix", "kettle", "--unsafe"]).says("Fixed deployment-account-missing");
    assert_eq!(sandbox.json(&["validate", "kettle"]).findings_of("deployment-account-missing").len(), 0);
}

#[test]
fn documents_get_files_of_their_own_unless_that_adds_an_error() {
    let second = |kind: &str| format!("# Second.\napiVersion: v1\nkind: {kind}\nmetadata:\n  name: more\n");
    let joined = |text: String| {
        let (sandbox, path) = (healthy(), format!("{DIR}/{SETTINGS}"));
        sandbox.write(&path, format!("{}---\n{text}", sandbox.read(&path)));
        sandbox
    };
    let sandbox = joined(second("ConfigMap") + "  namespace: kitchen\n");
    sandbox.olmkit(&["fix", "kettle"]).exits(0);
    assert_eq!(sandbox.read(format!("{DIR}/manifests/more_configmap.yaml")), second("ConfigMap"));

    let sandbox = joined(second("Pod"));
    let before = files(&sandbox);
    sandbox.olmkit(&["fix", "kettle"]).exits(1).says("brings the error `bundle-unsupported-kind` to light");
    assert_eq!(files(&sandbox), before);

    let sandbox = joined(second("ConfigMap"));
    sandbox.write(format!("{DIR}/manifests/more_configmap.yaml"), second("ConfigMap").replace("more", "other"));
    sandbox.olmkit(&["fix", "kettle"]).exits(1).says("more_configmap.yaml exists");
}

#[test]
fn an_unowned_crd_becomes_owned() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["csv: {/spec/customresourcedefinitions: ~remove}"]);
    sandbox.olmkit(&["fix", "kettle"]).exits(0).says("Fixed bundle-crd-not-owned");
    assert_eq!(sandbox.yaml(format!("{DIR}/{CSV}"))["spec"]["customresourcedefinitions"]["owned"][0]["kind"], "Kettle");
}

#[test]
fn a_published_release_is_never_edited() {
    let sandbox = Sandbox::new();
    let slip = "csv: {/apiVersion: v1}";
    kettle::releases(&sandbox, &[slip, slip]);
    let api_version = |version: &str| sandbox.yaml(format!("kettle/{version}/{CSV}"))["apiVersion"].clone();
    sandbox.olmkit(&["fix", "kettle", "1.0.0"]).says("is published, as 1.1.0 follows it");
    sandbox.olmkit(&["fix", "kettle", "2.0.0"]).exits(2).says("it has 1.0.0 and 1.1.0");

    let git = "git init -qb main && git add . && git -c user.name=t -c user.email=t@example.com commit -qm all";
    Run::of(&mut shell(&sandbox, &format!("{git} && git checkout -qb next"))).exits(0);
    sandbox.olmkit(&["fix", "kettle", "--unsafe"]).says("is published, as `main` has it");
    kettle::releases(&sandbox, &[slip, slip, slip]);
    sandbox.olmkit(&["fix", "kettle"]).exits(0);
    assert_eq!(["1.0.0", "1.1.0", "1.2.0"].map(api_version), ["v1", "v1", "operators.coreos.com/v1alpha1"]);
}

#[test]
fn the_manual_runs() {
    let sandbox = checkout();
    let [copy, slip, show, mend, generated] = prompts("fixing.md").map(|line| Run::of(&mut shell(&sandbox, &line)));
    [copy, slip, generated].into_iter().for_each(|run| drop(run.exits(0)));
    show.exits(0).says("+  minKubeVersion: 1.29.0");
    mend.exits(0).says("Fixed csv-min-kube-version-invalid");
}

/// Faults that no safe fix mends, or whose fix would uncover an error.
const DAMAGE: &[Fault] = &[
    ("", CSV, "strategy: deployment", "strategy: helm"),
    ("", CSV, "serviceAccountName: kettle # runs", "serviceAccountName: stove # runs"),
    ("", CSV, "replicas: 1", "replica: -1"),
    ("", CSV, "image: example.com", "image: EXAMPLE com"),
    ("", CRD, "scope: Namespaced", "scope: Everywhere"),
    ("", SETTINGS, "\ndata:\n", "\n---\napiVersion: v1\nkind: Pod\nmetadata: {name: pod}\ndata:\n"),
];

proptest! {
    #![proptest_config(Config { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn fix_is_idempotent_and_its_safe_fixes_add_no_error(
        faults in prop::sample::subsequence([SLIPS, DAMAGE].concat(), 1..10),
    ) {
        let sandbox = with(&faults);
        let before = errors(&sandbox);
        for args in [&["fix", "kettle"][..], &["fix", "kettle", "--unsafe"]] {
            prop_assert!(sandbox.olmkit(args).code < 2);
            if args.len() == 2 {
                let after = errors(&sandbox);
                prop_assert!(after.iter().all(|(rule, n)| before.get(rule) >= Some(n)), "{before:?} became {after:?}");
            }
            let once = files(&sandbox);
            sandbox.olmkit(args).says("Nothing was changed");
            prop_assert_eq!(files(&sandbox), once);
        }
    }
}
