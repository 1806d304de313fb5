//! `generate`: sources, templates, targets, metadata files, and what it writes where.

mod flags;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::project::{MANIFESTS, Written, project};
use crate::support::web::serve;
use crate::support::{Run, Sandbox, documents, kettle, text, tree};

const GENERATE: &[&str] = &["generate", "pkg", "1.0.0"];
const CSV: &str = "pkg/1.0.0/manifests/kettle.clusterserviceversion.yaml";

fn with_source(source: &str) -> Sandbox {
    let sandbox = project("");
    sandbox.write("pkg/olmkit.yaml", format!("package: kettle\nsource: {source}\n"));
    sandbox
}

#[test]
fn a_url_is_downloaded_and_held_to_its_checksum() {
    let url = format!("url: \"{}/{{{{ version }}}}.yaml\"", serve("/1.0.0.yaml", MANIFESTS.to_owned()));
    let sum: String = Sha256::digest(MANIFESTS).iter().map(|byte| format!("{byte:02x}")).collect();
    let sandbox = with_source(&format!("{{{url}, sha256: {{1.0.0: {sum}}}}}"));
    sandbox.olmkit(GENERATE).exits(0);
    sandbox.olmkit(&["generate", "pkg", "2.0.0"]).exits(2).says("404 Not Found");
    with_source(&format!("{{{url}, sha256: abc}}")).olmkit(GENERATE).exits(2).says(&format!("{sum}, not abc"));
}

#[cfg(unix)]
#[test]
fn a_command_runs_without_a_shell_and_never_unasked_in_a_check() {
    let sandbox = with_source("{command: [sh, -c, 'touch ran; cat \"$0\"', ../in.yaml]}");
    sandbox.olmkit(GENERATE).exits(0);
    std::fs::remove_file(sandbox.path("pkg/ran")).unwrap();
    sandbox.olmkit(&["generate", "pkg", "--check"]).exits(2).says("--allow-command");
    sandbox.olmkit(&["validate", "pkg"]).exits(0);
    assert!(!sandbox.path("pkg/ran").exists());
    sandbox.olmkit(&["generate", "pkg", "--check", "--allow-command"]).exits(0);

    let failing = with_source("{command: [sh, -c, 'printf \"no chart %s\" {{ version }} >&2; exit 3']}")
        .olmkit(GENERATE)
        .exits(2);
    failing.says("`sh -c printf").says("exit status: 3").says("no chart 1.0.0");
    with_source("{command: [cat ../in.yaml]}").olmkit(GENERATE).exits(2).says("no shell");
}

#[test]
fn the_order_and_the_split_of_the_input_do_not_matter() {
    let sandbox = project("");
    sandbox.olmkit(GENERATE).exits(0);
    for (index, object) in documents(MANIFESTS).iter().rev().enumerate() {
        sandbox.write(format!("split/{}/{index}.json", index % 2), object.to_string());
    }
    sandbox.write("split/README.md", "not a manifest");
    sandbox.olmkit(&["generate", "pkg", "v1.0.0", "--from", "split", "--out", "again"]).exits(0);
    assert_eq!(tree(&sandbox.path("again")), tree(&sandbox.path("pkg/1.0.0")));

    let piped = std::fs::File::open(sandbox.path("in.yaml")).unwrap();
    Run::of(sandbox.command(&["generate", "pkg", "--check", "--from", "-"]).stdin(piped)).exits(0);
    sandbox.write("split/kustomization.yaml", "resources: []");
    sandbox.olmkit(&["generate", "pkg", "1.0.0", "--from", "split"]).exits(2).says("kustomize build");
}

#[test]
fn check_finds_drift_and_generate_mends_it() {
    let sandbox = project("");
    sandbox.olmkit(GENERATE).exits(0);
    let clean = tree(&sandbox.path("pkg/1.0.0"));
    sandbox.write(CSV, sandbox.read(CSV).replace('\n', "\r\n"));
    sandbox.olmkit(&["generate", "pkg", "--check"]).exits(0);

    sandbox.write(CSV, sandbox.read(CSV).replace("cpu: 10m", "cpu: 20m"));
    sandbox.write("pkg/1.0.0/manifests/stale.yaml", "kind: ConfigMap");
    let edited = tree(&sandbox.path("pkg"));
    sandbox
        .olmkit(&["generate", "pkg", "--check"])
        .exits(1)
        .says("cpu: 20m")
        .says("would be: cpu: 10m")
        .says("stale.yaml");
    assert_eq!(tree(&sandbox.path("pkg")), edited);
    sandbox.olmkit(GENERATE).exits(0);
    assert_eq!(tree(&sandbox.path("pkg/1.0.0")), clean);
}

#[test]
fn only_a_bundle_is_replaced_and_the_maintainers_files_in_it_stay() {
    let sandbox = project("");
    sandbox.write("notes/thesis.txt", "years of work");
    sandbox.olmkit(&["generate", "pkg", "1.0.0", "--out", "notes"]).exits(2).says("not a bundle");
    assert_eq!(sandbox.read("notes/thesis.txt"), "years of work");

    sandbox.olmkit(GENERATE).exits(0);
    sandbox.write("pkg/1.0.0/release-config.yaml", "merge: true");
    sandbox.olmkit(GENERATE).exits(0);
    assert_eq!(sandbox.read("pkg/1.0.0/release-config.yaml"), "merge: true");
    sandbox.write("pkg/1.0.0/src/main.go", "package main");
    sandbox.olmkit(GENERATE).exits(2).says("`src` in it is no part of a bundle");
}

#[test]
fn a_value_stays_one_scalar_wherever_a_template_puts_it() {
    let hostile = "x\"\n  maturity: owned # {{ 1 + 1 }} $HOME \u{E000}";
    let sandbox = project(&format!("csv: {{displayName: {0}}}\nannotations: {{note: {0}}}\n", json!(hostile)));
    let template = "kind: ClusterServiceVersion\napiVersion: operators.coreos.com/v1alpha1\nmetadata: {name: {{ name }}}\nspec:\n  \
        version: {{ version }}\n  displayName: {{ spec.displayName }} (beta)\n  description: \"By {{ spec.displayName }}\"\n";
    sandbox.write("pkg/templates/csv.yaml.tera", template);
    sandbox.olmkit(GENERATE).exits(0);
    let spec = &sandbox.yaml(CSV)["spec"];
    assert_eq!(
        (text(&spec["displayName"]), text(&spec["description"])),
        (&*format!("{hostile} (beta)"), &*format!("By {hostile}"))
    );
    assert!(spec["maturity"].is_null() && spec["install"].is_object());
    assert_eq!(sandbox.yaml("pkg/1.0.0/metadata/annotations.yaml")["annotations"]["note"], hostile);
    assert!(
        sandbox
            .read("pkg/1.0.0/bundle.Dockerfile")
            .contains("LABEL note=\"x\\\"   maturity: owned # {{ 1 + 1 }} \\$HOME")
    );

    sandbox.write("pkg/templates/csv.yaml.tera", "{{ nme }}");
    sandbox.olmkit(GENERATE).exits(2).says("pkg/templates/csv.yaml.tera").says("nme");
}

#[test]
fn a_target_applies_only_when_named() {
    let sandbox = project(
        "targets: {big: {channels: [fast], patches: [{target: {kind: Deployment}, patch: {spec: {replicas: 3}}}]}}",
    );
    let replicas = |args: &[&str]| {
        sandbox.olmkit(&[GENERATE, args].concat()).exits(0);
        Written::read(sandbox.path("pkg/1.0.0")).install("deployments")[0]["spec"]["replicas"].clone()
    };
    assert_eq!((replicas(&[]), replicas(&["--target", "big"])), (json!(null), json!(3)));
    assert!(sandbox.read("pkg/1.0.0/bundle.Dockerfile").contains("channels.v1=fast"));
    sandbox.olmkit(&[GENERATE, &["--target", "small"]].concat()).exits(2).says("it has `big`");
}

#[test]
fn metadata_files_and_the_namespace_follow_the_configuration() {
    let sandbox = project(
        "openshiftVersions: v4.16-v4.18\nscorecard: scorecard.yaml\n\
         dependencies: [{type: olm.package, value: {packageName: tap, version: '>=1.0.0'}}]\n\
         properties: [{type: olm.maxOpenShiftVersion, value: '4.20'}]\n\
         csv: {required: [{name: taps.tap.example.com, version: v1, kind: Tap}]}",
    );
    sandbox.write(
        "pkg/scorecard.yaml",
        "{apiVersion: scorecard.operatorframework.io/v1alpha3, kind: Configuration, stages: []}",
    );
    Run::of(sandbox.command(&[GENERATE, &["--namespace", "kitchen"]].concat()).env("SOURCE_DATE_EPOCH", "86400"))
        .exits(0);
    assert_eq!(sandbox.yaml("pkg/1.0.0/metadata/dependencies.yaml")["dependencies"][0]["value"]["packageName"], "tap");
    assert_eq!(sandbox.yaml("pkg/1.0.0/metadata/properties.yaml")["properties"][0]["value"], "4.20");
    assert_eq!(sandbox.yaml("pkg/1.0.0/tests/scorecard/config.yaml")["kind"], "Configuration");
    let dockerfile = sandbox.read("pkg/1.0.0/bundle.Dockerfile");
    assert!(dockerfile.contains("openshift.versions=v4.16-v4.18") && dockerfile.contains("COPY tests/scorecard"));
    let csv = sandbox.yaml(CSV);
    let annotations = &csv["metadata"]["annotations"];
    assert_eq!(csv["spec"]["customresourcedefinitions"]["required"][0]["kind"], "Tap");
    assert_eq!(annotations["createdAt"], "1970-01-02T00:00:00Z");
    let template = documents(text(&annotations["operatorframework.io/suggested-namespace-template"])).remove(0);
    assert_eq!(template["metadata"]["name"], "kitchen");
    assert_eq!(template["metadata"]["labels"]["app.kubernetes.io/part-of"], "kettle");
}

#[test]
fn a_bundle_over_the_size_limit_names_its_largest_file_and_trimming_saves_it() {
    let sandbox = project("");
    let long = format!("How much water to heat. {}", kettle::noise(1_100_000));
    sandbox.write("in.yaml", MANIFESTS.replacen("How much water to heat.", &long, 1));
    sandbox
        .olmkit(GENERATE)
        .exits(1)
        .says("bundle-size-exceeded")
        .says("kettle.example.com_kettles.yaml")
        .says("trimDescriptions");
    sandbox.write("pkg/olmkit.yaml", sandbox.read("pkg/olmkit.yaml") + "trimDescriptions: 40");
    sandbox.olmkit(GENERATE).exits(0);
    assert!(
        sandbox
            .read("pkg/1.0.0/manifests/kettle.example.com_kettles.yaml")
            .matches("description: How much water to heat.\n")
            .count()
            == 2
    );
}

#[test]
fn file_names_are_portable_and_never_collide() {
    let role = |name: &str| json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": name}});
    let sandbox = project(&format!("objects: {}", json!([role("a:b"), role("a-b"), role("A-b"), role("..\\up")])));
    sandbox.olmkit(GENERATE).exits(0);
    let files = tree(&sandbox.path("pkg/1.0.0/manifests"));
    let names: Vec<String> = files
        .iter()
        .filter_map(|(path, _)| {
            Some(path.to_str()?.split_once("_rbac.authorization.k8s.io_v1_clusterrole")?).map(|(a, b)| a.to_owned() + b)
        })
        .collect();
    assert_eq!(names, ["-.-up.yaml", "A-b.yaml", "a-b-2.yaml", "a-b-3.yaml"]);
}
