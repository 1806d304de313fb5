//! The hubs' checks: olmkit's copy of yamllint against the real one, and Flux on its way to both hubs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::catalog::hub::Hub;
use crate::services::{newest_bundles, testdata};
use crate::support::{Run, Sandbox, documents, kettle, text, tree};

/// As the OpenShift pipeline has it.
const CONFIGURATION: &str =
    "{extends: default, rules: {line-length: {level: warning}, indentation: {indent-sequences: whatever}}}";

/// yamllint reads about 200 kB a second, so it gets a sample of this size.
const SAMPLE_BYTES: usize = 900_000;
const LARGEST_FILE: usize = 12_000;

/// The names of the files in `dir` in which yamllint finds an error.
fn refused_by_yamllint(sandbox: &Sandbox, dir: &str) -> BTreeSet<String> {
    let run = Run::of(sandbox.program("yamllint").args(["--no-warnings", "-f", "parsable", "-d", CONFIGURATION, dir]));
    assert!(run.stderr.is_empty() && run.stdout.is_empty() == (run.code == 0), "{run:?}");
    run.stdout.lines().map(|line| file_name(line.split(':').next().unwrap())).collect()
}

fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap().to_owned()
}

/// Numbers below each bound, from a fixed seed.
fn seeded() -> impl FnMut(usize) -> usize {
    let mut state = 14u64;
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    }
}

/// `text` with one slip of the kind that people make, which yamllint may or may not mind.
fn with_slip(text: &str, below: &mut impl FnMut(usize) -> usize) -> String {
    const SLIPS: [(&str, &str); 14] = [
        ("\n", " \n"),
        ("\n", "\n\n\n"),
        ("\n", "\n\n\n\n"),
        ("\n", "  # note\n"),
        ("\n", "\n "),
        ("\n  ", "\n"),
        (": ", ":  "),
        (": ", " : "),
        (": ", ":\t"),
        (": ", ":\n        "),
        (": ", ": &a "),
        ("- ", "-  "),
        (":\n", ": { }\n"),
        (":\n", ": [a,\n  b]\n"),
    ];
    let (old, new) = SLIPS[below(SLIPS.len())];
    let places: Vec<usize> = text.match_indices(old).map(|(at, _)| at).collect();
    let slipped = |&at: &usize| format!("{}{new}{}", &text[..at], &text[at + old.len()..]);
    places.get(below(places.len().max(1))).map_or_else(|| text.to_owned(), slipped)
}

#[test]
fn yamllint_and_its_rule_refuse_the_same_files() {
    let (sandbox, mut below) = (Sandbox::new(), seeded());
    kettle::releases(&sandbox, &[""]);
    let is_yaml = |path: &PathBuf| path.extension().is_some_and(|it| it == "yaml" || it == "yml");
    let files = newest_bundles().into_iter().flat_map(|bundle| tree(&bundle));
    let mut files: Vec<_> = files.filter(|(path, bytes)| is_yaml(path) && bytes.len() < LARGEST_FILE).collect();
    let (mut size, mut count) = (0, 0);
    while size < SAMPLE_BYTES {
        let published = String::from_utf8(files.swap_remove(below(files.len())).1).unwrap();
        // Few published files fail, so every other one gets a slip.
        let text = if count % 2 == 0 { published } else { with_slip(&published, &mut below) };
        sandbox.write(format!("kettle/1.0.0/tests/{count}.yaml"), &text);
        (size, count) = (size + text.len(), count + 1);
    }
    let found = sandbox.json(&["validate", "kettle", "--suite=community"]).findings_of("pipeline-yaml-style");
    let ours: BTreeSet<String> = found.iter().map(|finding| file_name(text(&finding["file"]))).collect();
    println!("{} of {count} files are refused", ours.len());
    assert_eq!(ours, refused_by_yamllint(&sandbox, "kettle"));
    assert!(ours.len() > count / 10 && ours.len() < count / 2);
}

/// What a maintainer would put in the place of `init`'s hints.
const ANSWERS: &str = "
openshiftVersions: v4.14
publish: {reviewers: [flux-project]}
csv:
  displayName: Flux
  description: Keeps a cluster in step with configuration in Git.
  icon: {file: icon.svg}
  provider: {name: Flux project}
  maintainers: [{name: Flux project, email: flux@example.com}]
  links: [{name: Source, url: 'https://example.com/flux'}]
  keywords: [gitops]
  minKubeVersion: 1.27.0
  mainDeployment: source-controller
  annotations:
    categories: Integration & Delivery
    capabilities: Basic Install
    description: Keeps a cluster in step with Git.
    repository: https://example.com/flux
    support: Flux project
";

fn assert_each_key_is_hinted(answers: &Value, config: &str) {
    for (key, value) in answers.as_object().into_iter().flatten() {
        assert!(config.contains(&format!("{key}:")), "`init` does not ask for `{key}`:\n{config}");
        assert_each_key_is_hinted(value, config);
    }
}

#[test]
fn flux_goes_from_init_to_both_hubs_whose_modes_differ() {
    let sandbox = Sandbox::new();
    let manifests = |version: &str| testdata(&format!("upstream/flux/flux-{version}.yaml"));
    sandbox.olmkit(&["init", "flux", "--package=flux", "--from", &manifests("2.8.3")]).exits(0);
    let config = sandbox.read("flux/olmkit.yaml");
    assert_each_key_is_hinted(&documents(ANSWERS)[0], &config);
    sandbox.write("flux/olmkit.yaml", config + ANSWERS);
    sandbox.write("flux/icon.svg", "<svg/>");
    sandbox.write("community-operators/operators/flux/ci.yaml", "reviewers: [flux-project]\n");
    let hubs = ["community-operators", "community-operators-prod"].map(|dir| Hub::new(&sandbox, dir));

    for version in ["2.8.3", "2.8.8"] {
        sandbox.olmkit(&["release", "flux", version, "--from", &manifests(version)]).exits(0);
        for hub in &hubs {
            hub.submit("flux", version, &[]).exits(0);
            hub.git(&["merge", &format!("flux-{version}")]);
        }
    }

    let csv = "operators/flux/2.8.8/manifests/flux.clusterserviceversion.yaml";
    let replaced = |hub: &str| sandbox.yaml(Path::new(hub).join(csv))["spec"]["replaces"].take();
    assert_eq!(
        [replaced("community-operators"), replaced("community-operators-prod")],
        [Value::Null, "flux.v2.8.3".into()]
    );
    assert!(fs::exists(sandbox.path("community-operators-prod/operators/flux/ci.yaml")).unwrap());
    assert_eq!(refused_by_yamllint(&sandbox, "community-operators-prod/operators/flux/2.8.8"), BTreeSet::new());
}
