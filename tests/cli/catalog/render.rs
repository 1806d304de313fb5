//! Catalogs from folders and from templates.

use serde_json::{Value, json};

use super::{IMAGES, find};
use crate::support::{Sandbox, documents, items, kettle, text};

fn render(sandbox: &Sandbox, args: &[&str]) -> Vec<Value> {
    documents(&sandbox.olmkit(&[&["catalog", "render"], args].concat()).exits(0).stdout)
}

fn types(bundle: &Value) -> Vec<&str> {
    items(&bundle["properties"]).iter().map(|property| text(&property["type"])).collect()
}

#[test]
fn a_bundle_gives_one_entry_with_its_apis_dependencies_and_images() {
    let sandbox = Sandbox::new();
    let edit = r#"
      csv:
        /spec/customresourcedefinitions/required: [{name: taps.water.example.com, version: v2, kind: Tap}]
        /metadata/annotations/olm.properties: '[{"type": "olm.maxOpenShiftVersion", "value": "4.20"}]'
        /spec/provider/motto: dropped
      pod: {/initContainers: [{name: fill, image: example.com/fill}]}
      files:
        metadata/needs.yaml:
          dependencies:
            - {type: olm.package, value: {packageName: water, version: ">1.0.0"}}
            - {type: olm.gvk, value: {group: water.example.com, version: v2, kind: Tap}}"#;
    kettle::releases(&sandbox, &[edit]);

    let objects = render(&sandbox, &["kettle/1.0.0", IMAGES, "--bundle-format=csv-metadata"]);
    let [bundle] = &objects[..] else { panic!("{objects:?}") };
    let described = ["olm.gvk", "olm.gvk.required", "olm.maxOpenShiftVersion", "olm.package", "olm.package.required"];
    assert_eq!(types(bundle), [&described[..], &["olm.csv.metadata"]].concat());
    assert_eq!(bundle["properties"][4]["value"], json!({"packageName": "water", "versionRange": ">1.0.0"}));
    assert_eq!(bundle["properties"][5]["value"]["provider"], json!({"name": "Kettle project"}));
    let related = json!([
        {"name": "", "image": "example.com/fill"},
        {"name": "manager", "image": "example.com/kettle/operator:1.0.0"},
        {"name": "", "image": "example.com/kettle:1.0.0"},
    ]);
    assert_eq!(bundle["relatedImages"], related);
    assert_eq!(types(&render(&sandbox, &["kettle/1.0.0", IMAGES])[0])[5..], ["olm.bundle.object"; 2]);
}

#[test]
fn images_are_named_before_they_are_pushed() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["version: 1.0.0+7"]);
    let digest = sandbox.olmkit(&["image", "build", "kettle/1.0.0+7", "--out", "out"]).exits(0).stdout;
    sandbox.write("kettle/olmkit.yaml", "publish: {imageTemplate: 'example.com/{{ package }}@{{ digest }}'}");
    assert_eq!(render(&sandbox, &["kettle/1.0.0+7"])[0]["image"], format!("example.com/kettle@{}", digest.trim()));
    assert_eq!(render(&sandbox, &["kettle/1.0.0+7", IMAGES])[0]["image"], "example.com/kettle:1.0.0_7");
    for (template, said) in [("a/{{ tag }}", "does not render"), ("A/B:{{ version }}", "gives `A/B:1.0.0_7`")] {
        sandbox.olmkit(&["catalog", "render", "kettle", "--image-template", template]).exits(2).says(said);
    }
}

#[test]
fn a_package_gives_a_whole_catalog_in_opms_order() {
    let sandbox = Sandbox::new();
    let channels = "annotations: {/operators.operatorframework.io.bundle.channels.v1: 'stable,fast'}";
    kettle::releases(&sandbox, &["version: 1.9.0", &format!("version: 1.10.0\n{channels}")]);
    let notices = "[{version: <1.10.0, message: Leaks.}, {channel: fast, message: Use stable.}]";
    sandbox.write("kettle/olmkit.yaml", format!("publish: {{deprecations: {notices}}}"));

    let objects = render(&sandbox, &["kettle", IMAGES]);
    let names: Vec<&str> = objects.iter().map(|object| text(&object["name"])).collect();
    assert_eq!(names, ["kettle", "fast", "stable", "kettle.v1.10.0", "kettle.v1.9.0", ""]);
    assert_eq!([&objects[0]["defaultChannel"], &objects[0]["icon"]["mediatype"]], ["stable", "image/svg+xml"]);
    let stable = json!([{"name": "kettle.v1.9.0"}, {"name": "kettle.v1.10.0", "replaces": "kettle.v1.9.0"}]);
    assert_eq!(objects[2]["entries"], stable);
    assert_eq!(objects[5]["entries"][0]["reference"], json!({"schema": "olm.bundle", "name": "kettle.v1.9.0"}));

    render(&sandbox, &["kettle", IMAGES, "--out", "catalog"]);
    assert_eq!(documents(&sandbox.read("catalog/kettle/catalog.yaml")), objects);
    sandbox.olmkit(&["catalog", "validate", "catalog"]).exits(0);
}

#[test]
fn a_faulty_catalog_is_never_written() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", "", "csv: {/spec/replaces: ~remove}"]);
    let write = || sandbox.olmkit(&["catalog", "render", "kettle", "--out", "catalog"]);
    write().exits(1).says("catalog-channel-head");
    sandbox.write("kettle/1.2.0/manifests/broken.yaml", "a: [");
    write().exits(2).says("broken.yaml");
    sandbox.write(format!("kettle/1.0.0/{}", kettle::CRD), "");
    write().exits(2).says("no CRD in it matches the owned");
    assert!(!sandbox.path("catalog").exists());
}

fn listed(versions: &[&str]) -> Value {
    json!({"Bundles": versions.iter().map(|it| json!({"Image": format!("example.com/kettle:{it}")})).collect::<Value>()})
}

#[test]
fn a_semver_template_gives_channels_and_edges() {
    let sandbox = Sandbox::new();
    let versions = ["1.0.0", "1.0.1", "1.1.0", "1.1.1", "2.0.0"];
    kettle::package(&sandbox, &versions.map(|version| json!({"version": version})));
    let path = "kettle/catalog-templates/semver.yaml";
    let mut template =
        json!({"Schema": "olm.semver", "Candidate": listed(&versions), "stable": listed(&versions[..4])});
    sandbox.write(path, template.to_string());

    let objects = render(&sandbox, &[path]);
    assert_eq!(find(&objects, "olm.package", "kettle")["defaultChannel"], "stable-v1.1");
    let newest =
        json!({"name": "kettle.v1.1.1", "replaces": "kettle.v1.0.1", "skips": ["kettle.v1.0.0", "kettle.v1.1.0"]});
    assert_eq!(find(&objects, "olm.channel", "stable-v1.1")["entries"], json!([{"name": "kettle.v1.1.0"}, newest]));
    assert_eq!(find(&objects, "olm.channel", "candidate-v2.0")["entries"], json!([{"name": "kettle.v2.0.0"}]));
    assert_eq!(render(&sandbox, &["kettle", IMAGES]), objects);

    template["GenerateMajorChannels"] = true.into();
    sandbox.write(path, template.to_string());
    assert_eq!(render(&sandbox, &[path])[0]["defaultChannel"], "stable-v1");
    for (key, value, said) in [
        ("DefaultChannelTypePreference", json!("minor"), "no channels of the type"),
        ("Stabel", listed(&[]), "`Stabel` is not one of"),
        ("Fast", listed(&["1.0.0", "1.0.0"]), "lists this image twice"),
        ("Fast", listed(&["v1.0.0"]), "cannot be ordered"),
    ] {
        let mut faulty = template.clone();
        faulty[key] = value;
        sandbox.write(path, faulty.to_string());
        sandbox.olmkit(&["catalog", "render", path]).exits(2).says(said);
    }
}

#[test]
fn a_basic_template_is_copied_but_for_its_bundles() {
    let sandbox = Sandbox::new();
    kettle::releases(&sandbox, &["", ""]);
    let path = "kettle/catalog-templates/basic.yaml";
    let mut template = json!({"schema": "olm.template.basic", "entries": [
        {"schema": "olm.package", "name": "kettle", "defaultChannel": "lts"},
        {"schema": "olm.channel", "package": "kettle", "name": "lts", "entries": [{"name": "kettle.v1.0.0"}]},
        {"schema": "olm.bundle", "image": "example.com/kettle:1.0.0"},
        {"schema": "olm.deprecations", "package": "kettle", "entries": []},
    ]});
    sandbox.write(path, template.to_string());

    let mut expected = items(&template["entries"]).to_vec();
    expected[2] = render(&sandbox, &["kettle/1.0.0", IMAGES]).remove(0);
    assert_eq!(render(&sandbox, &[path]), expected);
    assert_eq!(render(&sandbox, &["kettle", IMAGES]), expected);
    sandbox.olmkit(&["catalog", "render", "kettle"]).says("Left out 1.1.0");
    sandbox.olmkit(&["catalog", "render", "kettle", "--template", "other.yaml"]).exits(2).says("it has `basic.yaml`");

    template["entries"][2]["package"] = "kettle".into();
    sandbox.write(path, template.to_string());
    sandbox.olmkit(&["catalog", "render", path]).exits(2).says("cannot have `package`");
}
