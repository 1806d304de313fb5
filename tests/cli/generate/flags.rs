//! What a Makefile passes for one run.

use serde_json::json;

use crate::support::project::{MANIFESTS, Written, project};
use crate::support::{Sandbox, documents};

fn generated(sandbox: &Sandbox, flags: &[&str]) -> Written {
    sandbox.olmkit(&[&["generate", "pkg", "1.2.3"], flags].concat()).exits(0);
    Written::read(sandbox.path("pkg/1.2.3"))
}

/// The manifests with a second Deployment, `agent`, that runs `image`.
fn with_agent(image: &str) -> String {
    let mut agent = documents(MANIFESTS).into_iter().find(|object| object["kind"] == "Deployment").unwrap();
    agent["metadata"]["name"] = json!("agent");
    let variables = json!([{"name": "RELATED_IMAGE_FILTER", "value": "example.com/filter:1"}]);
    agent["spec"]["template"]["spec"]["containers"] = json!([{"name": "agent", "image": image, "env": variables}]);
    format!("{MANIFESTS}---\n{agent}\n")
}

#[test]
fn the_image_reaches_each_container_of_its_repository_and_no_other() {
    let sandbox = project("");
    let image = |written: &Written, name: &str| written.pod(name)["containers"][0]["image"].clone();
    sandbox.write("in.yaml", with_agent("example.com/kettle/operator:old"));
    let written = generated(&sandbox, &["--image", "example.com/new:2"]);
    let shown = written.csv["metadata"]["annotations"]["containerImage"].clone();
    assert_eq!([image(&written, "kettle"), image(&written, "agent"), shown], ["example.com/new:2"; 3]);

    sandbox.write("in.yaml", with_agent("example.com/agent:1"));
    let written =
        generated(&sandbox, &["--image", "example.com/new:2", "--image=RELATED_IMAGE_FILTER=example.com/f:2"]);
    assert_eq!(image(&written, "agent"), "example.com/agent:1");
    assert!(written.csv["spec"]["relatedImages"].to_string().contains("example.com/f:2"));
    assert_eq!(image(&generated(&sandbox, &["--image", "agent=example.com/a:3"]), "agent"), "example.com/a:3");
    assert_eq!(image(&generated(&sandbox, &["--image=agent=operator", "--image=a.io/b:4"]), "agent"), "a.io/b:4");
    sandbox.olmkit(&["generate", "pkg", "1.2.3", "--image", "agnet=example.com/a:3"]).exits(1).says("`agnet`");
    sandbox.olmkit(&["generate", "pkg", "1.2.3", "--image", "example.com/a:"]).exits(2).says("is not an image");
}

#[test]
fn a_side_channel_does_not_become_the_default() {
    let sandbox = project("");
    for (flags, channels, default) in [
        (&["--channels=fast,stable"][..], "fast,stable", json!("stable")),
        (&["--channels=candidate"], "candidate", json!(null)),
        (&["--channels=a,b", "--default-channel=b"], "a,b", json!("b")),
        (&["--channels="], "stable", json!("stable")),
    ] {
        generated(&sandbox, flags);
        let annotations = &sandbox.yaml("pkg/1.2.3/metadata/annotations.yaml")["annotations"];
        assert_eq!(annotations["operators.operatorframework.io.bundle.channels.v1"], channels);
        assert_eq!(annotations["operators.operatorframework.io.bundle.channel.default.v1"], default);
    }
}

#[test]
fn variables_edges_and_image_labels_go_where_they_belong() {
    let sandbox = project(
        "variables: {tap: 1.0.0}\nchannels: ['stable-{{ major }}.{{ minor }}']\ncsv: {description: {file: about.md}}\n\
         dependencies: [{type: olm.package, value: {packageName: tap, version: '>={{ tap }}'}}]",
    );
    sandbox.write("pkg/about.md", "Kettle {{ version }} needs tap {{ tap }}; {{ .Go }} stays.\n");
    let written = generated(&sandbox, &["--set", "tap=2.0.0", "--replaces", "1.0.0", "--image-label", "vcs-ref=abc"]);
    assert_eq!(written.csv["spec"]["description"], "Kettle 1.2.3 needs tap 2.0.0; {{ .Go }} stays.\n");
    assert_eq!(written.csv["spec"]["replaces"], "kettle.v1.0.0");
    assert_eq!(sandbox.yaml("pkg/1.2.3/metadata/dependencies.yaml")["dependencies"][0]["value"]["version"], ">=2.0.0");
    let dockerfile = sandbox.read("pkg/1.2.3/bundle.Dockerfile");
    assert!(dockerfile.contains("LABEL vcs-ref=abc") && dockerfile.contains("channels.v1=stable-1.2"));
    assert!(!sandbox.read("pkg/1.2.3/metadata/annotations.yaml").contains("vcs-ref"));
    sandbox.olmkit(&["generate", "pkg", "--check"]).exits(0);
    sandbox.olmkit(&["generate", "pkg", "1.2.3", "--set", "version=2"]).exits(2).says("olmkit sets");
}

#[test]
fn another_configuration_can_be_named_and_a_lone_bundle_finds_its_own() {
    let sandbox = project("allow: [{rule: csv-min-kube-version-missing, reason: any will do}]");
    sandbox.olmkit(&["generate", ".", "1.0.0", "--config", "pkg/olmkit.yaml", "--out", "bundle"]).exits(0);
    assert!(sandbox.json(&["validate", "bundle"]).findings_of("csv-min-kube-version-missing").is_empty());
    sandbox.olmkit(&["generate", "pkg", "1.0.0", "--config", "none.yaml"]).exits(2).says("cannot read none.yaml");
}

#[test]
fn a_mistake_in_a_target_is_shown_at_its_own_line() {
    let sandbox = project("targets:\n  a:\n    csv:\n      displayName: '{{ verison }}'\n");
    let found = sandbox.json(&["generate", "pkg", "1.0.0", "--target", "a"]).findings_of("config-variable-unexpanded");
    assert_eq!((&found[0]["line"], &found[0]["help"]), (&json!(6), &json!("did you mean `version`?")));
    project("targets: {a: {properties: [{type: olm.maxOpenShiftVersion, value: 4.20}]}}")
        .olmkit(&["generate", "pkg", "1.0.0"])
        .exits(2)
        .says("read as 4.2");
}
