//! `--format html` in a real browser. `OLMKIT_SCREENSHOTS=DIR` saves pictures of what it sees.

mod chromium;

use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};

use crate::support::{Sandbox, documents, kettle, repository};
use chromium::Browser;

const PACKAGE: &str = "/operators.operatorframework.io.bundle.package.v1";
const NAMES: &str = ".packages tbody th";
const MARKUP: &str = "</script><img src=x onerror=document.title='run'><!--";

fn report(sandbox: &Sandbox, args: &[&str]) -> PathBuf {
    let run = sandbox.olmkit(&[args, &["--format", "html"]].concat());
    assert!(run.code < 2, "{}", run.stderr);
    sandbox.write("report.html", run.stdout);
    sandbox.path("report.html")
}

/// `kettle`, whose last upgrade fails; `pot`, which is sound; and `urn`, which does not install.
fn three_packages() -> Sandbox {
    let sandbox = Sandbox::new();
    kettle::releases(
        &sandbox,
        &["", "", "deployment: {/spec/selector/matchLabels/tier: hot, /spec/template/metadata/labels/tier: hot}"],
    );
    for (name, mut edit) in [("pot", Value::Null), ("urn", documents("pod: {/serviceAccountName: nobody}").remove(0))] {
        edit["annotations"][PACKAGE] = json!(name);
        kettle::bundle(&sandbox, &format!("{name}/1.0.0"), "1.0.0", None, &edit);
    }
    sandbox
}

#[test]
fn a_keyboard_searches_filters_and_follows_links() {
    let (sandbox, mut browser) = (three_packages(), Browser::start());
    let file = report(&sandbox, &["validate", ".", "--platform", "olm-v0,olm-v1"]);
    browser.open(&file, "");
    browser.screenshot("small");
    assert_eq!(browser.texts(NAMES), ["kettle", "pot", "urn"]);
    let cells = browser.texts(".packages tbody td:nth-child(5)");
    assert_eq!(cells, ["↑ upgrade fails", "✓ ok", "✕ install fails"]);

    browser.type_text("/nobody");
    assert_eq!(browser.texts(NAMES), ["urn"]);
    browser.type_text("x");
    assert_eq!(browser.texts(".nothing"), ["No package matches."]);

    browser.open(&file, "");
    ["/", "Tab", "ArrowDown"].into_iter().for_each(|key| browser.press(key));
    assert_eq!(
        (browser.texts(NAMES), browser.evaluate("location.hash")),
        (vec!["kettle".into(), "urn".into()], json!("#severity=error"))
    );
    // Past the other menus and the table itself, to its first link.
    ["Tab", "Tab", "Tab", "Tab", "Enter"].into_iter().for_each(|key| browser.press(key));
    assert_eq!(browser.texts("h1:focus"), ["kettle"]);

    browser.open(&file, "#fails=olm-v0&q=ur");
    assert_eq!(browser.texts(NAMES), ["urn"]);
    browser.assert_quiet();
}

#[test]
fn a_link_opens_a_package_with_its_graph_and_source_lines() {
    let (sandbox, mut browser) = (three_packages(), Browser::start());
    browser.open(&report(&sandbox, &["validate", "."]), "#package=kettle");
    assert_eq!(browser.texts(".graph .version"), ["1.2.0", "1.1.0", "1.0.0"]);
    assert_eq!([".graph .edge", ".graph .edge.blocked"].map(|edges| browser.texts(edges).len()), [2, 1]);
    assert!(browser.texts(".edges")[0].contains("immutable") && browser.texts(".finding mark")[0].contains("selector"));

    browser.evaluate("document.querySelector('.graph [aria-current]').focus()");
    browser.press("ArrowDown");
    assert_eq!(
        (browser.texts("a:focus .version"), browser.texts(".nothing")),
        (vec!["1.1.0".into()], vec!["No findings.".into()])
    );

    let colours = ["light", "dark"].map(|scheme| {
        browser.prefer(scheme);
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(colours[0], colours[1]);

    browser.open(&report(&sandbox, &["diff", "kettle/1.1.0", "kettle/1.2.0"]), "");
    browser.screenshot("diff");
    assert!(
        browser.texts(".change pre")[0].contains("\"tier\": \"hot\"")
            && browser.texts(".summary")[0].contains("Failed on")
    );
    browser.open(&report(&sandbox, &["graph", "kettle", "--from", "1.0.0"]), "");
    assert!(browser.texts(".route")[0].contains("1.0.0 → 1.1.0, and gets no further"));
    assert_eq!(browser.texts(".graph .edge.blocked").len(), 1);
    browser.assert_quiet();
}

#[test]
fn markup_in_names_stays_text() {
    let (sandbox, mut browser) = (three_packages(), Browser::start());
    let channels = "/operators.operatorframework.io.bundle.channels.v1";
    let edit = json!({"annotations": {PACKAGE: MARKUP, channels: MARKUP}, "pod": {"/serviceAccountName": MARKUP}, "files": {"manifests/<b>.yaml": "["}});
    kettle::bundle(&sandbox, "<i>&#/1.0.0", "1.0.0", None, &edit);
    browser.open(&report(&sandbox, &["validate", "."]), "");
    assert_eq!(browser.texts(NAMES)[0], MARKUP);
    browser.evaluate("document.querySelector('.packages tbody a').focus()");
    browser.press("Enter");
    for selector in ["h1", ".channel", ".finding .message", ".finding pre"] {
        assert!(browser.texts(selector).iter().any(|text| text.contains(MARKUP)), "{selector}");
    }
    assert!(browser.texts(".where").concat().contains("<i>&#/1.0.0/manifests/<b>.yaml"));
    assert_eq!((browser.texts("img, i").len(), browser.texts("script").len()), (0, 2));
    browser.assert_quiet();
}

/// The picture in the manual is this one.
#[test]
fn the_example_package_has_a_verdict_on_every_platform() {
    let (sandbox, mut browser) = (Sandbox::new(), Browser::start());
    sandbox.copy(repository().join("bundles/kettle"), "bundles/kettle");
    let csv = format!("bundles/kettle/0.3.0/{}", kettle::CSV);
    sandbox.write(&csv, sandbox.read(&csv).replace("  app: kettle\n", "  app: teapot\n"));
    browser.open(&report(&sandbox, &["validate", "bundles", "--platform", "all"]), "");
    browser.screenshot("package");
    assert_eq!(browser.texts(".graph .edge.blocked").len(), 1);
    let [blocked, too_old] = browser.texts(".verdicts tbody th").try_into().unwrap();
    assert!(["OLM v0", "OLM v1", "OpenShift 4.16"].iter().all(|name| blocked.contains(name)), "{blocked}");
    assert!(["Kubernetes 1.25", "OpenShift 4.12"].iter().all(|name| too_old.contains(name)), "{too_old}");
    browser.assert_quiet();
}

/// Needs the corpus. The time is printed, not judged.
#[test]
fn the_whole_corpus_is_one_usable_page() {
    let corpus = PathBuf::from(std::env::var_os("OLMKIT_CORPUS").expect("OLMKIT_CORPUS names the unpacked corpus"));
    let (sandbox, mut browser) = (Sandbox::new(), Browser::start());
    let file = report(
        &sandbox,
        &["validate", corpus.join("operators").to_str().unwrap(), "--suite", "all", "--platform", "all"],
    );
    let (size, start) = (file.metadata().unwrap().len(), Instant::now());
    browser.open(&file, "");
    eprintln!("{size} bytes, drawn after {:?}", start.elapsed());
    browser.screenshot("corpus");
    assert!(size < 15_000_000 && browser.texts(NAMES).len() > 200, "{size} bytes");
    browser.type_text("/flux");
    assert!(browser.texts(NAMES).contains(&"flux".to_owned()) && browser.texts(NAMES).len() < 20);
    browser.open(&file, "#package=flux&release=0.37.0");
    browser.screenshot("corpus-package");
    assert!(!browser.texts(".graph .edge.blocked").is_empty());
    browser.assert_quiet();
}
