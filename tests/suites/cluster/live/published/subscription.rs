//! The install manifests of Flux.

use std::collections::BTreeSet;

use reqwest::Method;

use crate::services::cluster::Cluster;
use crate::services::testdata;
use crate::support::{Sandbox, documents, repository, text};

#[test]
fn the_server_accepts_the_namespace_and_what_the_bundle_left_out() {
    let (cluster, sandbox) = (Cluster::start(), Sandbox::new());
    sandbox.copy(repository().join("bundles/flux"), "flux");
    sandbox.olmkit(&["release", "flux", "2.8.8", "--from", &testdata("upstream/flux/flux-2.8.8.yaml")]).exits(0);
    let objects = documents(&sandbox.olmkit(&["subscription", "flux"]).exits(0).stdout);

    let mut created = BTreeSet::new();
    for object in objects.iter().filter(|object| !text(&object["apiVersion"]).starts_with("operators.coreos.com/")) {
        let collection = cluster.collection(object, text(&object["metadata"]["namespace"])).unwrap();
        let (status, answer) = cluster.request(Method::POST, &format!("{collection}?fieldValidation=Strict"), object);
        assert_eq!(status, 201, "{object}: {answer}");
        created.insert(text(&object["kind"]));
    }
    assert_eq!(created, BTreeSet::from(["Namespace", "NetworkPolicy", "ResourceQuota"]));
    let found = cluster.get("/api/v1/namespaces?labelSelector=app.kubernetes.io/part-of=flux");
    assert_eq!(found["items"][0]["metadata"]["name"], "flux-system");
}
