//! The published Flux bundles, whose 0.37.0 drops versions that 0.15.3 stored.

use std::collections::BTreeSet;

use super::*;
use crate::services::{corpus, testdata};
use crate::support::manual::{prompts, shell};

const STORED: &str = "upgrade-stored-version-removed";
const POLICIES: &str = "imagepolicies.image.toolkit.fluxcd.io";

fn bundle(version: &str) -> String {
    corpus(&format!("operators/flux/{version}"))
}

fn policies(cluster: &Cluster) -> Vec<Value> {
    let list = cluster.get("/apis/image.toolkit.fluxcd.io/v1beta1/imagepolicies");
    let content =
        |policy: &Value| json!([name(policy), policy["metadata"]["uid"], policy["metadata"]["labels"], policy["spec"]]);
    items(&list["items"]).iter().map(content).collect()
}

pub fn story(cluster: &Cluster) {
    let (sandbox, newest) = (Sandbox::new(), crds(bundle("0.37.0")));
    let names: Vec<&str> = newest.iter().map(name).collect();
    grant(cluster, "reader", "olmkit-preflight", &names);
    let check = || preflight(&sandbox, &bundle("0.37.0"), "flux-system", &cluster.kubeconfig("reader"));
    let apply = |version| crds(bundle(version)).iter().for_each(|crd| define(cluster, crd));

    apply("0.36.0");
    assert_eq!(check().exits(0).findings_of(STORED), [Value::Null; 0]);
    crds(bundle("0.36.0")).iter().for_each(|crd| delete(cluster, crd, ""));

    apply("0.15.3");
    cluster.create_namespace("flux-system");
    for (index, namespace) in ["default", "flux-system", "flux-system"].into_iter().enumerate() {
        let policy = json!({
            "apiVersion": "image.toolkit.fluxcd.io/v1alpha2", "kind": "ImagePolicy",
            "metadata": {"name": format!("app-{index}"), "labels": {"team": "tea"}},
            "spec": {"imageRepositoryRef": {"name": "app"}, "policy": {"semver": {"range": format!("{index}.x")}}},
        });
        cluster.apply(&policy, namespace).unwrap();
    }
    apply("0.36.0");
    let before = policies(cluster);
    assert_eq!(before.len(), 3);

    let found = check().exits(1).findings_of(STORED);
    let is_named = |crd: &&str| found.iter().any(|finding| text(&finding["message"]).contains(*crd));
    let predicted: BTreeSet<&str> = names.iter().copied().filter(is_named).collect();
    let is_refused = |crd: &&Value| cluster.apply(crd, "").is_err_and(|why| why.contains("status.storedVersions"));
    assert_eq!(predicted, newest.iter().filter(is_refused).map(name).collect());
    assert!(predicted.contains(POLICIES));

    let [before_migrating, migrate, after_migrating, _restore] = prompts("clusters.md");
    let typed = |user, line: &str| Run::of(shell(&sandbox, line).env("KUBECONFIG", cluster.kubeconfig(user)));
    sandbox.copy(bundle("0.37.0"), "bundles/flux/0.37.0");
    typed("reader", &before_migrating).exits(1).says(POLICIES);
    for crd in predicted {
        grant(cluster, "migrator", "olmkit-migrate", &[crd]);
        typed("migrator", &format!("{} --yes", migrate.replace(POLICIES, crd))).exits(0);
    }
    typed("reader", &after_migrating).exits(0);
    assert_eq!(check().exits(0).findings_of(STORED), [Value::Null; 0]);
    apply("0.37.0");
    assert_eq!(policies(cluster), before);
    assert!(in_etcd(cluster, POLICIES).iter().all(|policy| text(&policy["apiVersion"]).ends_with("/v1beta1")));
}

#[test]
fn flux_upgrades_over_its_published_history_with_stored_versions_kept() {
    let sandbox = Sandbox::new();
    sandbox.copy(repository().join("bundles/flux"), "flux");
    sandbox.copy(corpus("operators/flux"), "flux");
    let upstream = testdata("upstream/flux/flux-2.8.8.yaml");
    let release = ["release", "flux", "2.8.8", "--from", &upstream];
    assert_eq!(sandbox.json(&release).exits(1).findings_of("upgrade-stored-version-removed").len(), 19);
    sandbox.write("flux/olmkit.yaml", sandbox.read("flux/olmkit.yaml") + "\nupgrade: {keepStoredVersions: true}\n");
    sandbox.olmkit(&release).exits(0);

    let cluster = Cluster::start();
    let route = sandbox.json(&["graph", "flux", "--from", "0.16.0"]).exits(0).json()["route"].take();
    assert_eq!(route["reaches"], "2.8.8");
    let mut applied = Vec::new();
    for version in items(&route["steps"]).iter().map(|hop| text(&hop["from"])) {
        let shipped = crds(sandbox.path(format!("flux/{version}")));
        for crd in shipped.iter().filter(|crd| !applied.contains(*crd)) {
            cluster.apply(crd, "").unwrap_or_else(|error| panic!("{version}: {error}"));
        }
        applied = shipped;
    }
    let plain = documents(&std::fs::read_to_string(&upstream).unwrap());
    let source = plain.iter().find(|it| it["metadata"]["name"] == "buckets.source.toolkit.fluxcd.io").unwrap();
    assert!(cluster.apply(source, "").unwrap_err().contains("status.storedVersions"));
    for crd in crds(sandbox.path("flux/2.8.8")) {
        cluster.apply(&crd, "").unwrap_or_else(|error| panic!("{error}"));
    }
}

pub fn has_no_drift(cluster: &Cluster) {
    let flux = bundle("2.3.0");
    grant(cluster, "migrator", "olmkit-diff", &[]);
    cluster.create_namespace("flux-system");
    install(cluster, &flux, "flux-system");
    assert_eq!(drift::changes(&drift::diff(cluster, &Sandbox::new(), &flux, "flux-system", "migrator")), [""; 0]);
}
