//! The source follows the version.

use crate::support::project::{MANIFESTS, Written};
use crate::support::{Run, Sandbox, text};

#[test]
fn a_version_in_the_files_name_becomes_a_variable() {
    let sandbox = Sandbox::new();
    sandbox.write("kettle-0.4.0.yaml", MANIFESTS);
    sandbox.olmkit(&["init", "pkg", "--from", "kettle-0.4.0.yaml", "--package", "kettle"]).exits(0);
    sandbox.olmkit(&["release", "pkg", "1.0.0"]).exits(0).says("source-stands-in");
    sandbox.olmkit(&["generate", "pkg", "--check"]).exits(0);
    sandbox.olmkit(&["release", "pkg", "1.1.0"]).exits(2).says("kettle-1.1.0.yaml");

    sandbox.write("kettle-1.1.0.yaml", MANIFESTS.replace(":0.4.0", ":1.1.0"));
    assert!(sandbox.json(&["release", "pkg", "1.1.0"]).exits(0).findings_of("source-stands-in").is_empty());
    let shown = &Written::read(sandbox.path("pkg/1.1.0")).csv["metadata"]["annotations"]["containerImage"];
    assert_eq!(shown, "example.com/kettle/operator:1.1.0");
}

#[test]
fn the_same_images_are_refused_until_they_are_meant_and_an_older_configuration_only_warns() {
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", MANIFESTS);
    sandbox.olmkit(&["init", "pkg", "--from", "in.yaml", "--package", "kettle"]).exits(0);
    sandbox.olmkit(&["release", "pkg", "1.0.0"]).exits(0);
    let refused = sandbox.json(&["release", "pkg", "1.1.0"]).exits(1).findings_of("release-images-unchanged");
    let (_, entry) = text(&refused[0]["help"]).split_once('\n').unwrap();
    sandbox.write("pkg/olmkit.yaml", sandbox.read("pkg/olmkit.yaml") + entry);
    sandbox.olmkit(&["release", "pkg", "1.1.0"]).exits(0);
    assert!(sandbox.json(&["generate", "pkg", "--check"]).exits(0).findings_of("config-allow-unused").is_empty());
    sandbox.olmkit(&["release", "pkg", "1.2.0"]).exits(1);

    sandbox.write("pkg/olmkit.yaml", "package: kettle\nsource: {paths: [../in.yaml]}\n");
    sandbox.olmkit(&["release", "pkg", "1.2.0"]).exits(0).says("warning[release-images-unchanged]");
}

#[test]
fn piped_manifests_never_stand_in_silently() {
    let sandbox = Sandbox::new();
    sandbox.write("in.yaml", MANIFESTS);
    let piped = |args: &[&str]| {
        Run::of(
            sandbox.command(args).args(["--from", "-"]).stdin(std::fs::File::open(sandbox.path("in.yaml")).unwrap()),
        )
    };
    piped(&["init", "pkg", "--package", "kettle"]).exits(0);
    sandbox.olmkit(&["generate", "pkg", "1.0.0"]).exits(0).says("source-stands-in");
    sandbox.olmkit(&["generate", "pkg", "--check"]).exits(2).says("cannot show drift");
    piped(&["generate", "pkg", "--check"]).exits(0);
}
