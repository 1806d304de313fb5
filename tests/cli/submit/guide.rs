//! The commands at the top of the manual's page, and `make submit`.

use super::hub::Hub;
use crate::support::manual::{prompts, shell};
use crate::support::{Run, Sandbox, binary, repository};

/// A copy of the example package, and clones of both hubs that have its releases so far.
fn hubs(sandbox: &Sandbox) -> [Hub<'_>; 2] {
    let package = repository().join("bundles/kettle");
    sandbox.copy(&package, "bundles/kettle");
    ["community-operators", "community-operators-prod"].map(|dir| {
        for version in ["0.1.0", "0.2.0", "0.3.0"] {
            sandbox.copy(package.join(version), format!("{dir}/operators/kettle/{version}"));
        }
        sandbox.write(format!("{dir}/operators/kettle/ci.yaml"), sandbox.read("bundles/kettle/ci.yaml"));
        Hub::new(sandbox, dir)
    })
}

#[test]
fn three_commands_lead_from_an_upstream_version_to_both_pull_requests() {
    let sandbox = Sandbox::new();
    let hubs = hubs(&sandbox);

    for command in prompts::<3>("submitting.md") {
        Run::of(&mut shell(&sandbox, &command)).exits(0);
    }

    let repositories = ["k8s-operatorhub/community-operators", "redhat-openshift-ecosystem/community-operators-prod"];
    for (hub, repository) in hubs.iter().zip(repositories) {
        let changes = hub.changes("origin/kettle-0.4.0");
        assert!(changes.len() > 2 && changes.iter().all(|line| line.starts_with("A\toperators/kettle/0.4.0/m")));
        let opened = hub.opened().unwrap();
        assert!(opened.contains(&format!("--repo\n{repository}\n")), "{opened}");
        assert!(opened.contains("--title=operator kettle (0.4.0)\n") && opened.contains("## Changes since 0.3.0"));
    }
}

#[test]
fn make_wraps_the_command() {
    let sandbox = Sandbox::new();
    let [hub, _] = hubs(&sandbox);
    for target in ["release", "submit"] {
        let mut make = sandbox.program("make");
        make.arg("--file").arg(repository().join("Makefile")).arg(format!("OLMKIT={}", binary().display()));
        Run::of(make.args([target, "PACKAGE=kettle", "VERSION=0.4.0", "REPO=community-operators"])).exits(0);
    }
    assert!(!hub.changes("kettle-0.4.0").is_empty());
}
