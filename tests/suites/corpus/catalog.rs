//! Catalogs against opm's output, and submissions of published bundles.

#[path = "../../cli/submit/hub.rs"]
pub mod hub;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::services::{corpus, free_port};
use crate::support::{Sandbox, documents, items, text, tree};
use hub::Hub;

fn folders(dir: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_dir());
    paths.sort();
    paths
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

#[test]
fn a_rendered_bundle_equals_opms() {
    let (sandbox, mut compared) = (Sandbox::new(), 0);
    for release in folders(corpus("opm-render")).into_iter().flat_map(folders) {
        let bundle = corpus(&format!("operators/{}/{}", name(release.parent().unwrap()), name(&release)));
        for format in ["object", "csv-metadata"] {
            let images = "--image-template=example.com/{{ package }}:{{ version }}";
            let ours = sandbox.json(&["catalog", "render", &bundle, images, "--bundle-format", format]).exits(0).json();
            let theirs: Value =
                serde_json::from_slice(&fs::read(release.join(format!("{format}.json"))).unwrap()).unwrap();
            assert!(ours == theirs, "{bundle} as {format}");
            compared += 1;
        }
    }
    assert_eq!(compared, 58);
}

#[test]
fn published_catalogs_have_no_error() {
    let catalogs = [corpus("catalogs/v4.16"), corpus("catalogs/v4.20")];
    let run = Sandbox::new().json(&["catalog", "validate", &catalogs[0], &catalogs[1]]).exits(0);
    assert_eq!(run.json()["summary"]["bundles"], 831);
}

/// Whether an entry skips what it replaces, as it did with an earlier opm that chose its `skips` otherwise.
fn has_old_skips(catalog: &[Value]) -> bool {
    let mut entries = catalog.iter().flat_map(|object| items(&object["entries"]));
    entries.any(|entry| items(&entry["skips"]).contains(&entry["replaces"]))
}

/// What a template decides.
fn outline(catalog: &[Value], with_skips: bool) -> Vec<Value> {
    let entry = |entry: &Value| {
        let skips: BTreeSet<&str> = items(&entry["skips"]).iter().filter(|_| with_skips).map(text).collect();
        json!([entry["name"], entry["replaces"], skips])
    };
    let object = |it: &Value| {
        let entries: Vec<Value> = items(&it["entries"]).iter().map(entry).collect();
        json!([it["schema"], it["name"], it["defaultChannel"], it["image"], entries])
    };
    catalog.iter().map(object).collect()
}

#[test]
fn semver_templates_give_the_published_channels() {
    let (sandbox, mut compared) = (Sandbox::new(), Vec::new());
    // Every image has a folder. Should one be pulled all the same, that must not reach the real registry.
    let nowhere = format!("127.0.0.1:{}/", free_port());
    let read = |path: &Path| fs::read_to_string(path).map(|text| text.replace("quay.io/", &nowhere));
    for published in folders(corpus("catalogs/v4.20")) {
        let package = PathBuf::from(corpus("operators")).join(name(&published));
        let Ok(template) = read(&package.join("catalog-templates/semver.yaml")) else { continue };
        let path = format!("{}/semver.yaml", name(&package));
        sandbox.copy(&package, name(&package));
        sandbox.write(&path, template);
        let run = sandbox.olmkit(&["catalog", "render", &path, "--bundle-format=csv-metadata"]).exits(0);
        let theirs = documents(&read(&published.join("catalog.yaml")).unwrap());
        let with_skips = !has_old_skips(&theirs);
        assert_eq!(outline(&documents(&run.stdout), with_skips), outline(&theirs, with_skips));
        compared.push(with_skips);
    }
    assert_eq!((compared.len(), compared.iter().filter(|&&with_skips| with_skips).count()), (6, 4));
}

/// A hub that has the published `packages` but for one release, which is in the folder `own/PACKAGE` instead.
fn hub_before<'a>(sandbox: &'a Sandbox, packages: &[&str], (package, version): (&str, &str)) -> Hub<'a> {
    for package in packages {
        sandbox.copy(corpus(&format!("operators/{package}")), format!("hub/operators/{package}"));
    }
    sandbox.copy(corpus("catalogs/v4.20/kairos-operator"), "hub/catalogs/v4.20/kairos-operator");
    sandbox.copy(corpus(&format!("operators/{package}/{version}")), format!("own/{package}/{version}"));
    let _ = fs::remove_dir_all(sandbox.path(format!("hub/operators/{package}/{version}")));
    Hub::new(sandbox, "hub")
}

/// Submits and pushes the release, and asserts that the fork then has it as it was published.
fn submit_as_published(hub: &Hub<'_>, (package, version): (&str, &str), more: &[&str]) {
    hub.submit(&format!("own/{package}"), version, &["--push"]).exits(0);
    let branch = format!("origin/{package}-{version}");
    let mut expected: Vec<String> = more.iter().map(|path| format!("A\toperators/{package}/{path}")).collect();
    for (path, bytes) in tree(Path::new(&corpus(&format!("operators/{package}/{version}")))) {
        let path = format!("operators/{package}/{version}/{}", path.display());
        let (ours, theirs) = (hub.git(&["show", &format!("{branch}:{path}")]), String::from_utf8(bytes).unwrap());
        if path.ends_with("release-config.yaml") {
            assert_eq!(documents(&ours)[0]["catalog_templates"], documents(&theirs)[0]["catalog_templates"]);
        } else {
            assert!(ours == theirs.trim(), "{path}");
        }
        expected.push(format!("A\t{path}"));
    }
    expected.sort();
    assert_eq!(hub.changes(&branch), expected);
}

#[test]
fn a_classic_package_is_submitted() {
    let (sandbox, release) = (Sandbox::new(), ("kruize-operator", "0.0.7"));
    submit_as_published(&hub_before(&sandbox, &["kruize-operator"], release), release, &[]);
}

#[test]
fn a_file_based_package_is_submitted_with_the_release_config_that_its_authors_wrote() {
    let (sandbox, release) = (Sandbox::new(), ("kairos-operator", "2.2.0"));
    let hub = hub_before(&sandbox, &["kairos-operator"], release);
    let template = "hub/operators/kairos-operator/catalog-templates/semver.yaml";
    let before: Vec<String> = sandbox.read(template).lines().map(|line| format!("{line}\n")).collect();
    sandbox.write(template, before.into_iter().filter(|line| !line.contains(":2.2.0")).collect::<String>());
    hub.commit();
    fs::remove_file(sandbox.path("own/kairos-operator/2.2.0/release-config.yaml")).unwrap();
    submit_as_published(&hub, release, &[]);
}

#[test]
fn a_new_package_is_submitted() {
    let (sandbox, release) = (Sandbox::new(), ("kruize-operator", "0.0.3"));
    let hub = hub_before(&sandbox, &["kairos-operator"], release);
    // Its sidecar's registry has closed since it was published.
    hub.submit("own/kruize-operator", "0.0.3", &[]).exits(1).says("needs-image-registry-closed");
    let allow = "allow: [{rule: needs-image-registry-closed, reason: as published}]";
    sandbox.write("own/kruize-operator/olmkit.yaml", allow);
    submit_as_published(&hub, release, &["ci.yaml"]);
}

#[test]
fn a_release_that_breaks_the_hubs_history_is_stopped() {
    let sandbox = Sandbox::new();
    let hub = hub_before(&sandbox, &["flux"], ("flux", "0.37.0"));
    let before = hub.state();
    let run = hub.submit("own/flux", "0.37.0", &["--pr", "--format=json"]).exits(1);
    assert!(
        run.findings_of("upgrade-stored-version-removed").iter().any(|it| text(&it["message"]).contains("v1alpha2"))
    );
    assert!(hub.state() == before && hub.opened().is_none());
}
