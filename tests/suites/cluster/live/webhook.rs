//! `migrate` through a real conversion webhook on loopback.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine;
use rustls::ServerConfig;

use super::migrate::Urns;
use super::proxy::{Listener, Request, Response};
use super::*;

/// `v2` calls the lid a cover. A lossy webhook forgets to carry it over.
fn convert(request: &Request, is_lossy: bool) -> Response {
    let mut review: Value = serde_json::from_slice(&request.body).unwrap();
    let mut asked = review["request"].take();
    let wanted = asked["desiredAPIVersion"].take();
    let (from, to) = if text(&wanted).ends_with("v2") { ("lid", "cover") } else { ("cover", "lid") };
    for urn in asked["objects"].as_array_mut().unwrap() {
        urn["apiVersion"] = wanted.clone();
        if let Some(value) = urn["spec"].as_object_mut().unwrap().remove(from).filter(|_| !is_lossy) {
            urn["spec"][to] = value;
        }
    }
    review["response"] =
        json!({"uid": asked["uid"], "result": {"status": "Success"}, "convertedObjects": asked["objects"]});
    Response::ok(review)
}

/// A self-signed server for 127.0.0.1, and its certificate as a `caBundle`.
fn identity() -> (Arc<ServerConfig>, String) {
    let sandbox = Sandbox::new();
    let args = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=webhook \
        -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
    Run::of(sandbox.program("openssl").args(args.split(' '))).exits(0);
    let tls = proxy::tls(&sandbox.path("cert.pem"), &sandbox.path("key.pem"));
    (tls, base64::engine::general_purpose::STANDARD.encode(sandbox.read("cert.pem")))
}

pub fn all(cluster: &Cluster) {
    let (tls, ca_bundle) = identity();
    let is_lossy = Arc::new(AtomicBool::new(true));
    let webhook = Listener::start(Some(tls), {
        let is_lossy = Arc::clone(&is_lossy);
        move |request| Some(convert(&request, is_lossy.load(Ordering::SeqCst)))
    });
    let mut urns = Urns::new(cluster, "converted.example.com");
    let client = json!({"url": format!("https://{}", webhook.address), "caBundle": ca_bundle});
    urns.crd["spec"]["conversion"] =
        json!({"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": client}});
    urns.store_as("v2");
    eventually("the webhook is in use", || urns.migrate(&["--dry-run"]).stdout.contains("`spec.lid` from 7 objects"));
    urns.migrate(&["--yes"]).exits(1).says("migrate-fields-lost");
    assert_eq!((urns.stored_as("v1"), urns.is_pruned()), (7, false));

    is_lossy.store(false, Ordering::SeqCst);
    // The server's cache holds what the lossy webhook made, until the CRD changes.
    urns.crd["spec"]["conversion"]["webhook"]["conversionReviewVersions"] = json!(["v1", "v1beta1"]);
    urns.store_as("v2");
    eventually("the cache is rebuilt", || {
        cluster.get("/apis/converted.example.com/v2/urns?resourceVersion=0")["items"][1]["spec"]["cover"] == "tin"
    });
    urns.migrate(&["--yes"]).exits(0);
    assert_eq!((urns.stored_as("v1"), urns.is_pruned()), (0, true));
    assert_eq!(in_etcd(cluster, name(&urns.crd)).iter().filter(|urn| urn["spec"]["cover"] == "tin").count(), 7);
}
