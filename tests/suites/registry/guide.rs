//! The commands of docs/images.md, with a local registry in the place of the public ones.

use crate::services::registry::Registry;
use crate::support::Run;
use crate::support::manual::{checkout, prompts, shell};

#[test]
fn the_manual_pushes_an_image_and_checks_its_platforms() {
    let (registry, sandbox) = (Registry::start(), checkout());
    let [push, multiarch] = prompts("images.md");

    assert!(push.contains("ghcr.io"));
    let pushed = Run::of(&mut shell(&sandbox, &push.replace("ghcr.io", &registry.host))).exits(0);
    assert_eq!(registry.crane(&["digest", &registry.reference("example/kettle-bundle:0.3.0")]), pushed.stdout.trim());

    let csv = "bundles/kettle/0.3.0/manifests/kettle.clusterserviceversion.yaml";
    let (public, local) = ("example.com/kettle/operator:0.3.0", "operator:0.3.0");
    assert!(sandbox.read(csv).contains(public));
    sandbox.write(csv, sandbox.read(csv).replace(public, &registry.push_index(local, &["linux/amd64", "linux/arm64"])));
    Run::of(&mut shell(&sandbox, &multiarch)).exits(0).says("multiarch-arch-label-missing");
}
