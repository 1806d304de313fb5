//! Taking over an operator-sdk or kubebuilder project, whose own files stay the source.
//!
//! The committed bundle supplies only what those files do not: what the Makefile passes or adds afterwards.

use std::collections::{BTreeMap, BTreeSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::text::ConfigDraft;
use super::{Starter, adopt, listing};
use crate::finding::Findings;
use crate::generate::files::{SCORECARD_FILE, SCORECARD_GROUP};
use crate::generate::{csv, edit, images, input, recipes};
use crate::k8s::{Deployment, Object};
use crate::olm::csv::{EXAMPLES, SKIP_RANGE};
use crate::olm::{Bundle, Csv, File};
use crate::rules::bundle::dockerfile;
use crate::text::quoted_list;
use crate::yaml::{self, Document, Node};

/// One of a project's bundles, and what it is made from. Paths are as the configuration will write them.
pub struct Variant<'a> {
    pub package: &'a str,
    pub namespace: Option<&'a str>,
    pub kustomization: String,
    /// What that kustomization prints.
    pub manifests: &'a File,
    pub out: String,
    /// The bundle that `out` holds.
    pub committed: Option<&'a Bundle>,
    pub dockerfile: Option<String>,
    /// Every file below `config/`, with `relative` as the configuration would write it.
    pub files: &'a [File],
    /// The folders of Go types that the project takes its descriptors from.
    pub markers: &'a [String],
    /// The folder of samples, for a kustomization that includes none.
    pub samples: Option<String>,
}

fn documents(manifests: &File) -> Vec<Document> {
    // Generation reports the faults of the input.
    input::objects(std::slice::from_ref(manifests), &mut Findings::default())
}

fn objects(documents: &[Document]) -> Vec<Object<'_>> {
    documents.iter().map(|document| Object::of(document.root())).collect()
}

fn find<'a>(objects: &[Object<'a>], kind: &str, name: &str) -> Option<Object<'a>> {
    objects.iter().copied().find(|object| object.kind() == kind && object.name() == name)
}

/// Each container of the committed CSV, with its Deployment's name and the same container in the source.
fn pairs<'a>(csv: Csv<'a>, objects: &[Object<'a>]) -> Vec<(&'a str, Node<'a>, Option<Node<'a>>)> {
    let of = |deployment: Deployment<'a>| {
        let source = find(objects, "Deployment", deployment.name()).map(|object| Deployment(object.node()));
        deployment.containers().map(move |container| {
            let same = source.and_then(|it| it.containers().find(|it| it.get("name") == container.get("name")));
            (deployment.name(), container, same)
        })
    };
    csv.deployments().flat_map(of).collect()
}

/// How far a kustomization's output is from the committed bundle; less is nearer. `None` if it has no Deployment.
pub fn distance(manifests: &File, committed: Option<&Bundle>) -> Option<impl Ord + use<>> {
    let documents = documents(manifests);
    let objects = objects(&documents);
    objects.iter().find(|object| object.kind() == "Deployment")?;
    let shipped = committed.into_iter().flat_map(Bundle::objects).filter(|object| object.as_csv().is_none());
    let missing = shipped.filter(|object| find(&objects, object.kind(), object.name()).is_none()).count();
    let containers = committed.and_then(Bundle::csv).map(|csv| pairs(csv, &objects)).unwrap_or_default();
    let changed = containers.iter().filter(|(_, it, source)| source.is_none_or(|s| s.get("args") != it.get("args")));
    let is_for_olm = objects.iter().any(|object| object.as_csv().is_some() || object.group() == SCORECARD_GROUP);
    Some((missing + changed.count(), !is_for_olm, committed.map(|_| objects.len())))
}

pub fn start(variant: &Variant<'_>) -> Starter {
    let documents = documents(variant.manifests);
    let objects = objects(&documents);
    let (mut starter, mut outline) = (Starter::default(), ConfigDraft::default());
    outline.set("package", variant.package);
    outline.set("namespace", variant.namespace);
    outline.set_inner(&["source"], "kustomize", variant.kustomization.as_str());
    outline.set("out", variant.out.as_str());
    outline.set("dockerfile", variant.dockerfile.clone());
    outline.set("channels", json!(["stable"]));
    let base = base(variant, &objects, &mut outline, &mut starter);
    outline.set_inner(&["csv"], "markers", variant.markers.to_vec());
    let crds = || objects.iter().filter_map(|object| object.as_crd());
    let samples: Vec<_> = objects.iter().filter(|object| crds().any(|crd| crd.defines(**object))).collect();
    let inherits_examples = edit::text(&base["metadata"]["annotations"][EXAMPLES]).contains('{');
    outline.set(
        "examples",
        Value::from_iter(variant.samples.clone().filter(|_| samples.is_empty() && !inherits_examples)),
    );
    let deployments: Vec<_> = objects.iter().copied().filter(|object| object.kind() == "Deployment").collect();
    let main = images::main_deployment(&deployments);
    outline.set_inner(&["csv"], "mainDeployment", main.map(Object::name).filter(|_| deployments.len() > 1));

    match variant.committed.and_then(|bundle| Some((bundle, bundle.csv()?))) {
        Some((bundle, csv)) => {
            adopt::channels(bundle, variant.package, &mut outline);
            if csv.supported_modes().collect::<Vec<_>>() != ["AllNamespaces"] && base["spec"]["installModes"].is_null()
            {
                outline.set("installModes", Value::from_iter(csv.supported_modes()));
            }
            added_metadata(variant, bundle, csv, &base, &mut outline);
            let has_more = |sample: &&Object<'_>| !sample.namespace().is_empty() || sample.get("status").is_set();
            outline.set_inner(&["csv"], "verbatimExamples", samples.iter().any(has_more).then_some(true));
            images(bundle, csv, &objects, main, &base, &mut outline, &mut starter);
            kept(variant, bundle, &objects, &mut outline, &mut starter.questions);
            adopt::behaviour(bundle, csv, Some(&objects), &mut outline);
        }
        None => {
            for (key, value, comment) in recipes::for_new_package(&objects).into_iter().filter(|it| it.0 != "targets") {
                outline.set_with_comment(key, value, comment);
            }
        }
    }
    listing::ask_in_base(&base, &outline, &mut starter.questions);
    starter.finish(outline)
}

/// The base CSV: the one that the kustomization includes, else the nearest one beside it, else one made from the bundle.
fn base(variant: &Variant<'_>, objects: &[Object<'_>], outline: &mut ConfigDraft, starter: &mut Starter) -> Value {
    if let Some(csv) = objects.iter().find(|object| object.as_csv().is_some()) {
        return csv::metadata_of(*csv);
    }
    let candidates = variant.files.iter().filter(|file| file.name().contains("clusterserviceversion"));
    let candidates = candidates.filter_map(|file| Some((file, file.root().and_then(Object::new)?.as_csv()?)));
    let nearness = |file: &File| {
        let shared = file.relative.split('/').zip(variant.kustomization.split('/')).take_while(|(a, b)| a == b).count();
        (shared, file.relative.contains("/bases/"), file.name().starts_with(&format!("{}.", variant.package)))
    };
    if let Some((file, csv)) = candidates.max_by_key(|(file, _)| nearness(file)) {
        outline.set_inner(&["csv"], "base", file.relative.as_str());
        return csv::metadata_of(*csv);
    }
    let Some(csv) = variant.committed.and_then(Bundle::csv) else { return Value::Null };
    let path = format!("{}/bases/{}.clusterserviceversion.yaml", variant.kustomization, variant.package);
    let base = adopt::base(csv);
    outline.set_inner(&["csv"], "base", path.as_str());
    starter.files.insert(path, yaml::to_string(&base));
    base
}

/// What the Makefile adds to the CSV. What the base CSV says is never overruled, so that an edit there always counts,
/// unless it is a placeholder for the content of another of the project's files.
fn added_metadata(variant: &Variant<'_>, bundle: &Bundle, csv: Csv<'_>, base: &Value, outline: &mut ConfigDraft) {
    let is_derived = |key: &str| {
        matches!(key, EXAMPLES | "createdAt" | "containerImage" | "operators.operatorframework.io/builder")
            || key == "operators.operatorframework.io/project_layout"
    };
    for section in ["annotations", "labels"] {
        for (key, value) in csv.get("metadata").get(section).entries().filter(|(key, _)| !is_derived(key)) {
            let (own, templated) =
                (&base["metadata"][section][key], adopt::with_version_variable(&value.text(), bundle));
            // A range that ends at this version is worked out for each release, whatever the base holds in its place.
            if own.is_null() || (key == SKIP_RANGE && templated.is_some() && own != value.str()) {
                outline.set_inner(&["csv", section], key, templated.unwrap_or(value.text().into_owned()));
            }
        }
    }
    let oldest = csv.spec().get("minKubeVersion").as_str().filter(|_| base["spec"]["minKubeVersion"].is_null());
    outline.set_inner(&["csv"], "minKubeVersion", oldest);
    let file_with = |content: &[u8]| {
        let mut files = variant.files.iter().filter(|_| !content.trim_ascii().is_empty());
        let file = files.find(|file| file.bytes().is_some_and(|bytes| bytes.trim_ascii() == content.trim_ascii()));
        file.map(|file| json!({"file": file.relative}))
    };
    let (description, icon) = (csv.spec().get("description").str(), csv.spec().get("icon").item(0).get("base64data"));
    if base["spec"]["description"] != description {
        outline.set_inner(&["csv"], "description", file_with(description.as_bytes()));
    }
    if base["spec"]["icon"][0]["base64data"] != icon.str() {
        outline.set_inner(
            &["csv"],
            "icon",
            BASE64_STANDARD.decode(icon.str()).ok().and_then(|bytes| file_with(&bytes)),
        );
    }
}

/// The images that the Makefile puts in.
fn images(
    bundle: &Bundle,
    csv: Csv<'_>,
    objects: &[Object<'_>],
    main: Option<Object<'_>>,
    base: &Value,
    outline: &mut ConfigDraft,
    starter: &mut Starter,
) {
    // By the name that `images.set` takes: the source's image, and the committed one.
    let mut places: BTreeMap<String, (&str, &str)> = BTreeMap::new();
    for (deployment, container, source) in pairs(csv, objects) {
        let Some(source) = source else { continue };
        let name = format!("{deployment}/{}", container.get("name").str());
        places.insert(name, (source.get("image").str(), container.get("image").str()));
        for variable in container.get("env").items().filter(|it| it.get("name").str().contains("IMAGE")) {
            let same = source.get("env").items().find(|it| it.get("name") == variable.get("name"));
            let values = same.map(|same| (same.get("value").str(), variable.get("value").str()));
            places.extend(
                values.filter(|(_, it)| it.contains('/')).map(|it| (variable.get("name").str().to_owned(), it)),
            );
        }
    }
    let is_pinned = places.values().all(|(_, committed)| committed.contains('@'))
        && places.values().any(|(source, committed)| source != committed);
    let main =
        main.and_then(|main| images::main_container(Deployment(main.node()).pod())).map(|it| it.get("image").str());
    let operator = places.values().find(|(source, _)| Some(*source) == main).copied();
    for (name, (source, committed)) in places.iter().filter(|(_, (source, committed))| source != committed) {
        let is_like_operator =
            |it: (&str, &str)| it.1 == *committed && images::repository(it.0) == images::repository(source);
        match committed.split_once('@') {
            Some((_, digest)) if is_pinned && images::repository(source) == images::repository(committed) => {
                starter.digests.insert((*source).to_owned(), digest.to_owned());
            }
            _ if operator.is_some_and(is_like_operator) => {
                outline.set_inner(&["images"], "operator", adopt::templated_image(committed, bundle));
            }
            _ if operator.is_some_and(|it| it.1 == *committed) => {
                outline.set_inner(&["images", "set"], name, images::OPERATOR);
            }
            _ => outline.set_inner(&["images", "set"], name, adopt::templated_image(committed, bundle)),
        }
    }
    outline.set_inner(&["images"], "pin", (!starter.digests.is_empty()).then_some(true));
    let listed: Vec<&str> = csv.spec().get("relatedImages").items().map(|it| it.get("image").str()).collect();
    let mut containers = csv.deployments().flat_map(Deployment::containers);
    let lists_all = containers.all(|container| listed.contains(&container.get("image").str()));
    outline.set_inner(&["images"], "listContainers", (!lists_all).then_some(false));
    let mut more = adopt::unseen_images(bundle, csv);
    more.retain(|entry| edit::items(&base["spec"]["relatedImages"]).iter().all(|own| own["name"] != entry["name"]));
    outline.set_inner(&["images"], "related", more);
}

/// The files of the committed bundle that nothing in the source stands for.
fn kept(
    variant: &Variant<'_>,
    bundle: &Bundle,
    objects: &[Object<'_>],
    outline: &mut ConfigDraft,
    questions: &mut Vec<String>,
) {
    let path = |file: &File| format!("{}/{}", variant.out, file.relative);
    let is_own =
        |object: Object<'_>| object.as_csv().is_none() && find(objects, object.kind(), object.name()).is_none();
    let manifests: Vec<&File> =
        bundle.manifests().filter(|(_, object)| is_own(*object)).map(|(file, _)| file).collect();
    if !manifests.is_empty() {
        questions.push(format!(
            "the source does not give {}; take out of `source.keep` any that is only left over",
            quoted_list(manifests.iter().map(|file| path(file)))
        ));
    }
    let in_tests = bundle.files.iter().filter(|file| file.relative.starts_with("tests/") && file.content().is_some());
    let (scorecard, tests): (Vec<_>, Vec<_>) = in_tests.partition(|file| file.relative == SCORECARD_FILE);
    // Whole folders, so that a test which is added later stays too.
    let tests: BTreeSet<String> = (tests.iter().map(|file| file.relative.splitn(4, '/').take(3).collect::<Vec<_>>()))
        .map(|parts| format!("{}/{}", variant.out, parts.join("/")))
        .collect();
    outline.set_inner(&["source"], "keep", Value::from_iter(manifests.into_iter().map(path).chain(tests)));
    if objects.iter().all(|object| object.group() != SCORECARD_GROUP) {
        outline.set("scorecard", scorecard.into_iter().next().map(path));
    }
    let text = bundle.file("bundle.Dockerfile").and_then(|file| csv::text_of(file).ok()).unwrap_or_default();
    for label in dockerfile::labels(&text) {
        if !label.key.starts_with("operators.operatorframework.io.")
            && bundle.annotation(&label.key).is_none_or(|it| !it.is_set())
        {
            outline.set_inner(&["imageLabels"], &label.key, label.value);
        }
    }
}
