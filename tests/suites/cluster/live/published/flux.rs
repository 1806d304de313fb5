//! The published Flux bundles, whose 0.37.0 drops versions that 0.15.3 stored.

use std::collections::BTreeSet;

use super::*;
use crate::services::corpus;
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
