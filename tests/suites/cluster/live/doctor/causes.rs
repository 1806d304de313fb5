//! Each cause is named by its rule, `preflight` would have stopped it, and `--repair` leaves it alone.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;

pub fn all(cluster: &Cluster) {
    let scene = Scene::new(cluster, "", "");
    let big = yaml("{apiVersion: kettle.example.com/v1, kind: Kettle, metadata: {name: big}, spec: {litres: 9}}");
    cluster.apply(&big, "tea").unwrap();
    with(cluster, &scene.healthy(), "tea", || {
        assert_eq!(warnings(scene.look().says("1 Subscription, 1 CSV and 0 ClusterExtensions")), [""; 0]);
        is_clean(scene.preflight());
    });
    items(&yaml(include_str!("causes.yaml"))).iter().for_each(|case| judge(cluster, case));
    an_unpacked_bundle_is_read_from_its_config_map(cluster);
}

fn judge(cluster: &Cluster, case: &Value) {
    let (rule, scene) = (text(&case["rule"]), Scene::new(cluster, &case["old"].to_string(), &case["new"].to_string()));
    println!("{rule}");
    fails_on(with(cluster, &scene.healthy(), "tea", || scene.preflight()), rule, "");
    let mut objects = match items(&case["csv"]) {
        [phase, reason, message] => scene.upgrading("", [phase, reason, message].map(text)),
        _ => scene.failed_plan(text(&case["plan"])),
    };
    with(cluster, &objects, "tea", || {
        fails_on(scene.look().says(text(&case["says"])), rule, "the upgrade to `kettle.v1.1.0` in `tea` is stuck");
        let before = cluster.get(PLAN);
        fails_on(scene.repair().says("nothing that is safe to repair"), rule, "");
        assert_eq!(cluster.get(PLAN), before);
    });
    for step in objects[3]["status"]["plan"].as_array_mut().unwrap() {
        step["resource"]["manifest"] = json!("");
    }
    fails_on(scene.look_with(&objects), case["unaided"].as_str().unwrap_or(rule), "");
}

/// As on every cluster whose catalog points at bundle images. OLM's message names no object here.
fn an_unpacked_bundle_is_read_from_its_config_map(cluster: &Cluster) {
    let new = "files: {manifests/steam.yaml: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: steam}}}";
    let scene = Scene::new(cluster, "", new);
    let packed = |(path, bytes): (std::path::PathBuf, Vec<u8>)| {
        let mut zip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        zip.write_all(&bytes).unwrap();
        (path.display().to_string(), json!(STANDARD.encode(STANDARD.encode(zip.finish().unwrap()))))
    };
    let files: Value = tree(&scene.sandbox.path("kettle/1.1.0/manifests")).into_iter().map(packed).collect();
    let rest = json!({"metadata": {"annotations": {"olm.contentEncoding": "gzip+base64"}}, "binaryData": files});
    let map = records::object("v1", "ConfigMap", "unpacked", rest);
    let mut objects = scene.failed_plan("the InstallPlan contains invalid data");
    let reference =
        json!({"kind": "ConfigMap", "name": "unpacked", "namespace": "default", "catalogSourceName": "shelf"});
    for step in objects[3]["status"]["plan"].as_array_mut().unwrap() {
        step["resource"]["manifest"] = json!(reference.to_string());
    }
    let run = with(cluster, &[map], "default", || scene.look_with(&objects));
    fails_on(run, "bundle-unsupported-kind", "steam");
    fails_on(scene.look_with(&objects).says("`default/unpacked` is gone"), "bundle-unsupported-kind", "");
}
