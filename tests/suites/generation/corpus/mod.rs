//! What becomes of each real input.

mod round_trip;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{CLOUDNATIVE_PG, FLUX, Generated, KEDA, generate, inputs, release};
use crate::services::{corpus, testdata};
use crate::support::manual::{checkout, prompts, shell};
use crate::support::project::identity;
use crate::support::web::serve;
use crate::support::{Run, Sandbox, items, repository, text};

fn fates(generated: &Generated, fate: &str) -> Vec<String> {
    let report = generated.report.json();
    let chosen = items(&report["objects"]).iter().filter(|object| fate.is_empty() || object["fate"] == fate);
    let mut names: Vec<_> =
        chosen.map(|object| format!("{}/{}", text(&object["kind"]), text(&object["name"]))).collect();
    names.sort();
    names
}

fn assert_faithful(generated: &Generated) {
    let mut expected: Vec<_> = generated.input.iter().map(identity).collect();
    expected.sort();
    assert_eq!(fates(generated, ""), expected, "{}", generated.name);
    generated.sandbox.olmkit(&["validate", "pkg", "--namespace", "operators"]).exits(0);
    for crd in generated.input.iter().filter(|object| object["kind"] == "CustomResourceDefinition") {
        let shipped = generated.bundle.objects.iter().find(|object| identity(object) == identity(crd)).unwrap();
        let mut spec = crd["spec"].clone();
        spec.pointer_mut("/conversion/webhook/clientConfig")
            .and_then(|config| config.as_object_mut()?.remove("caBundle"));
        assert!(shipped["spec"] == spec, "{}: {}", generated.name, identity(crd));
        assert!(!shipped.to_string().contains("cert-manager.io/inject"));
    }
}

fn admission_webhooks(generated: &Generated) -> (BTreeSet<&str>, BTreeSet<&str>) {
    let upstream =
        generated.input.iter().flat_map(|object| items(&object["webhooks"])).map(|webhook| text(&webhook["name"]));
    let carried = generated.bundle.webhooks().iter().filter(|definition| definition["type"] != "ConversionWebhook");
    (upstream.collect(), carried.map(|definition| text(&definition["generateName"])).collect())
}

#[test]
fn every_input_gives_a_valid_bundle_and_loses_only_what_cannot_be_carried() {
    assert_eq!(inputs().len(), 13);
    for input in inputs() {
        let generated = generate(&input, &["--accept-losses"], "");
        assert_faithful(&generated);
        let lost: BTreeSet<String> =
            fates(&generated, "dropped").iter().map(|name| name.split('/').next().unwrap().to_owned()).collect();
        let expected: &[&str] = match input.split('/').next().unwrap() {
            "flux" => &["NetworkPolicy", "ResourceQuota"],
            "metallb" => &["DaemonSet"],
            "memcached" if input.ends_with("manifests.yaml") => &["Certificate"],
            "opentelemetry-operator" => &["Pod"],
            _ => &[],
        };
        assert_eq!(Vec::from_iter(&lost), expected, "{input}");
        let (upstream, carried) = admission_webhooks(&generated);
        assert_eq!(upstream, carried, "{input}");
    }
}

#[test]
fn metallb_stops_on_its_daemon_set_and_names_what_is_left_without_a_user() {
    let sandbox = Sandbox::new();
    sandbox
        .olmkit(&[
            "init",
            "pkg",
            "--from",
            &testdata("upstream/metallb/metallb-native-0.16.1.yaml"),
            "--package",
            "metallb",
        ])
        .exits(0);
    let run = sandbox.olmkit(&["generate", "pkg", "0.16.1"]).exits(1);
    run.says("DaemonSet `speaker`")
        .says("ClusterRole `metallb-system:speaker`")
        .says("ServiceAccount `speaker` without a user");
}

#[test]
fn keda_and_cloudnative_pg_keep_everything_with_a_few_lines() {
    let (keda, postgres) =
        (generate("keda/keda-2.20.2.yaml", &[], KEDA), release("cloudnative-pg", &CLOUDNATIVE_PG, &[]));
    for generated in [&keda, &postgres] {
        assert_faithful(generated);
        let (upstream, carried) = admission_webhooks(generated);
        assert!(upstream == carried && fates(generated, "dropped").is_empty());
    }
    assert_eq!(keda.bundle.csv["spec"]["apiservicedefinitions"]["owned"][0]["containerPort"], 6443);
    let variables = items(&postgres.bundle.pod("cnpg-controller-manager")["containers"][0]["env"]);
    assert!(variables.contains(&json!({"name": "WEBHOOK_CERT_DIR", "value": "/apiserver.local.config/certificates"})));
    assert_eq!(postgres.bundle.csv["spec"]["replaces"], "cloudnative-pg.v1.29.1");
}

#[test]
fn flux_binds_no_account_to_its_namespace() {
    for generated in [release("flux", &FLUX, &[]), generate(FLUX[1].1, &[], "")] {
        assert_faithful(&generated);
        assert_eq!(generated.input.len(), 39);
        assert!(generated.bundle.objects.iter().all(|object| !object["subjects"].to_string().contains("flux-system")));
    }
}

#[test]
fn the_flux_targets_set_their_flags_and_free_the_ids() {
    let generated = release("flux", &FLUX[1..], &["--target", "lockdown,openshift", "--suite", "operatorhub"]);
    let with_flag = |flag: &str| -> Vec<&str> {
        let has_it = |entry: &&Value| {
            items(&generated.bundle.pod(text(&entry["name"]))["containers"][0]["args"]).contains(&json!(flag))
        };
        generated
            .bundle
            .install("deployments")
            .iter()
            .filter(has_it)
            .map(|entry| text(&entry["name"]).trim_end_matches("-controller"))
            .collect()
    };
    assert_eq!(
        with_flag("--no-cross-namespace-refs=true"),
        ["helm", "image-automation", "image-reflector", "kustomize", "notification"]
    );
    assert_eq!(with_flag("--no-remote-bases=true"), ["kustomize"]);
    assert_eq!(with_flag("--default-service-account=default"), ["helm", "kustomize"]);
    generated.sandbox.olmkit(&["validate", "pkg", "--openshift-version", "4.18"]).exits(0);
    assert!(!generated.bundle.csv["spec"]["install"].to_string().contains("fsGroup"));
}

#[test]
fn the_manual_releases_flux_from_its_url_and_from_a_file() {
    let manifests = std::fs::read_to_string(testdata("upstream/flux/flux-2.8.8.yaml")).unwrap();
    let mirror = serve("/v2.8.8/install.yaml", manifests.clone());
    for command in prompts::<2>("releasing.md") {
        let (sandbox, config) = (checkout(), "bundles/flux/olmkit.yaml");
        assert!(sandbox.read(config).contains("url: https://github.com/"));
        sandbox.write(config, sandbox.read(config).replace("url: https://github.com", &format!("url: {mirror}")));
        sandbox.write("install.yaml", &manifests);
        Run::of(&mut shell(&sandbox, &command)).exits(0);
        let csv = sandbox.read("bundles/flux/2.8.8/manifests/flux.clusterserviceversion.yaml");
        assert_eq!(csv.contains("--no-remote-bases=true"), command.contains("lockdown"));
    }
}

#[test]
fn published_flux_shows_both_faults_and_refuses_its_successor() {
    let (sandbox, published) = (Sandbox::new(), corpus("operators/flux"));
    let stored = sandbox.json(&["validate", &published]).exits(1).findings_of("upgrade-stored-version-removed");
    let at =
        |version: &str| stored.iter().filter(|finding| text(&finding["bundle"]).ends_with(version)).collect::<Vec<_>>();
    assert!(at("0.36.0").is_empty());
    assert!(at("0.37.0").iter().any(|finding| text(&finding["file"]).contains("imagepolicy")
        && text(&finding["related"][0]["file"]).contains("/0.15.3/")));

    let newest = format!("{published}/2.3.0");
    let subjects = |args: &[&str]| {
        let run = sandbox.json(&[&["validate", &newest], args].concat());
        ["rbac-subject-namespace", "rbac-subject-pinned"].map(|rule| run.findings_of(rule).len())
    };
    assert_eq!((subjects(&["--namespace", "operators"]), subjects(&[])), ([2, 0], [0, 2]));

    sandbox.copy(&published, "flux");
    sandbox.copy(repository().join("bundles/flux"), "flux");
    let refused =
        sandbox.json(&["release", "flux", "2.8.8", "--from", &testdata("upstream/flux/flux-2.8.8.yaml")]).exits(1);
    assert_eq!(refused.findings_of("upgrade-stored-version-removed").len(), 19);
    assert_eq!(refused.json()["summary"]["errors"], 19);
    refused.says("keepStoredVersions");
    assert!(!sandbox.path("flux/2.8.8").exists());
}
