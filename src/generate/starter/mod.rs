//! A first `olmkit.yaml`: what can be inferred from manifests or adopted from a published bundle, and no more.

mod adopt;
mod draft;
mod listing;
pub mod project;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use super::own_namespaces::OwnNamespaces;
use super::{csv, input, rbac, recipes};
use crate::error::Result;
use crate::finding::Findings;
use crate::k8s::{Deployment, Object};
use crate::olm::csv::EXAMPLES;
use crate::olm::{Bundle, File};
use crate::rules::generation::input::IMAGES_UNCHANGED;
use crate::text::{list, quoted_list};
use crate::yaml::{self, Node};
use text::ConfigDraft;

const EXAMPLES_FILE: &str = "examples.yaml";

/// What is known when a package starts.
pub struct Seed<'a> {
    pub package: &'a str,
    pub namespace: Option<&'a str>,
    /// The `source` section.
    pub source: Option<Value>,
    pub manifests: &'a [File],
    /// The `Chart.yaml` of the chart that they come from.
    pub chart: Option<Node<'a>>,
    /// A published bundle to take everything from that the manifests do not hold.
    pub adopted: Option<&'a Bundle>,
    /// The newest release in the package's folder, which a new one must be able to follow.
    pub newest: Option<&'a Bundle>,
}

#[derive(Default)]
pub struct Starter {
    pub config: String,
    /// The files that it names, by relative path.
    pub files: BTreeMap<String, String>,
    /// What is left for the maintainer to decide.
    pub questions: Vec<String>,
    /// For the lock: the digests that a committed bundle has pinned.
    pub digests: BTreeMap<String, String>,
    /// What `config` was first written from.
    pub outline: ConfigDraft,
}

impl Starter {
    fn finish(self, mut outline: ConfigDraft) -> Self {
        let comment = "Refuse a release that runs only the images of the one before.";
        outline.set_with_comment("severity", json!({IMAGES_UNCHANGED.id: "error"}), comment);
        Self { config: outline.to_text(), outline, ..self }
    }
}

/// One starter from those of a project's bundles, each of which becomes a target of its name. A single one stays as it is.
pub fn combine(mut variants: Vec<(String, Starter)>) -> Starter {
    if variants.len() == 1 {
        return variants.remove(0).1;
    }
    let (mut all, mut settings) = (Starter::default(), Vec::new());
    for (name, starter) in variants {
        let (tree, path) = (yaml::parse_settings(starter.config.as_bytes()).unwrap_or_default(), Path::new("").into());
        settings.extend(tree.documents(&path).next().map(|root| (name, root.to_json())));
        all.files.extend(starter.files);
        all.digests.extend(starter.digests);
        all.questions.retain(|question| !starter.questions.contains(question));
        all.questions.extend(starter.questions);
        all.outline = starter.outline;
    }
    Starter { config: all.outline.clone().with_targets(settings).to_text(), ..all }
}

pub fn start(seed: &Seed<'_>) -> Result<Starter> {
    // Generation reports the faults of the input.
    let documents = input::objects(seed.manifests, &mut Findings::default());
    let objects: Vec<Object<'_>> = documents.iter().map(|document| Object::of(document.root())).collect();
    let published = seed.adopted.or(seed.newest);
    let inferred = OwnNamespaces::infer(&objects).suggestion().filter(|_| seed.adopted.is_none());
    let namespace = seed.namespace.or(inferred);

    let (mut starter, mut outline) = (Starter::default(), ConfigDraft::default());
    outline.set("package", seed.package);
    outline.set("namespace", json!(namespace));
    outline.set("source", json!(seed.source));
    outline.set("channels", json!(["stable"]));
    if seed.source.is_none() {
        starter.questions.push(
            "there is no `source`; add one with `paths`, `url`, `kustomize`, `chart` or `command`, or pass `--from`"
                .to_owned(),
        );
    }
    if let Some(bundle) = published {
        adopt::continuity(bundle, seed.package, &mut outline);
    }
    if let Some(bundle) = seed.adopted {
        adopt::everything(bundle, &mut outline, &mut starter.files)?;
    } else {
        if namespace.is_none() {
            starter
                .questions
                .push("the manifests name no namespace of their own; set `namespace` to suggest one".to_owned());
        }
        let kept = rbac::roles_bound_by_name(&objects);
        if !kept.is_empty() {
            outline.set_with_comment(
                "keepRoles",
                json!(kept),
                "The operator creates bindings, so it may bind these by name.",
            );
            starter.questions.push(
                "`keepRoles` lists every role that the operator might bind; remove those that it does not".to_owned(),
            );
        }
        draft_examples(&objects, &mut outline, &mut starter);
        starter.questions.extend(watching_question(&objects));
        for (key, value, comment) in recipes::for_new_package(&objects) {
            // The modes of an earlier release stand, even where they are the default and so are not written.
            if outline.get(key).is_null() && (key != "installModes" || published.is_none()) {
                outline.set_with_comment(key, value, comment);
            }
        }
        if let Some(chart) = seed.chart {
            listing::from_chart(chart, &mut outline);
        }
    }
    let base = seed.adopted.and_then(Bundle::csv).or_else(|| objects.iter().find_map(|object| object.as_csv()));
    let base = base.map(|csv| csv::metadata_of(*csv)).unwrap_or_default();
    let deployments: Vec<&str> = objects.iter().filter(|it| it.kind() == "Deployment").map(|it| it.name()).collect();
    listing::ask(&base, &deployments, &mut outline, &mut starter.questions);
    Ok(starter.finish(outline))
}

fn draft_examples(objects: &[Object<'_>], outline: &mut ConfigDraft, starter: &mut Starter) {
    let base = objects.iter().find_map(|object| object.as_csv());
    let inherited: Vec<Value> =
        base.and_then(|csv| serde_json::from_str(csv.annotations().get(EXAMPLES).str()).ok()).unwrap_or_default();
    let (mut drafts, mut undrafted) = (BTreeMap::new(), Vec::new());
    for crd in objects.iter().filter_map(|object| object.as_crd()) {
        if objects.iter().any(|object| crd.defines(*object))
            || inherited.iter().any(|example| example["kind"] == crd.api_kind())
        {
            continue;
        }
        match draft::example(crd) {
            Some(example) => drop(drafts.insert(crd.name(), format!("---\n{}", yaml::to_string(&example)))),
            None => undrafted.push(crd.api_kind()),
        }
    }
    if !drafts.is_empty() {
        let header =
            "# Drafts: the least that each schema accepts. Make them into examples that a user would try.\n".to_owned();
        starter.files.insert(EXAMPLES_FILE.to_owned(), header + &drafts.into_values().collect::<String>());
        outline.set("examples", json!([EXAMPLES_FILE]));
        starter.questions.push(format!("the examples in {EXAMPLES_FILE} are drafts; replace their placeholder values"));
    }
    if !undrafted.is_empty() {
        starter
            .questions
            .push(format!("no valid example could be drafted for {}; add one under `examples`", list(undrafted)));
    }
}

fn watching_question(objects: &[Object<'_>]) -> Option<String> {
    let containers = objects
        .iter()
        .filter(|object| object.kind() == "Deployment")
        .flat_map(|object| Deployment(object.node()).containers());
    let names: BTreeSet<&str> = containers
        .flat_map(|container| container.get("env").items())
        .map(|variable| variable.get("name").str())
        .collect();
    let is_the_pods_own =
        |name: &str| ["POD", "OPERATOR", "RUNTIME", "LEASE", "LEADER", "SYSTEM"].iter().any(|word| name.contains(word));
    let candidates: Vec<_> =
        names.iter().filter(|name| name.contains("_NAMESPACE") && !is_the_pods_own(name)).collect();
    (!candidates.is_empty() && !names.contains("WATCH_NAMESPACE")).then(|| {
        format!(
            "list under `watchNamespaceVariables` whichever of {} tells the operator what to watch",
            quoted_list(candidates)
        )
    })
}
