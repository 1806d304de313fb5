//! A first `olmkit.yaml`: what can be inferred from manifests or adopted from a published bundle, and no more.

mod adopt;
mod draft;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::own_namespaces::OwnNamespaces;
use super::{input, rbac};
use crate::error::Result;
use crate::finding::Findings;
use crate::k8s::{Deployment, Object};
use crate::olm::csv::EXAMPLES;
use crate::olm::{Bundle, Csv, File};
use crate::text::{list, quoted_list};
use crate::yaml;
use text::Outline;

pub use text::with_entry;

const EXAMPLES_FILE: &str = "examples.yaml";

/// What is known when a package starts.
pub struct Seed<'a> {
    pub package: &'a str,
    pub namespace: Option<&'a str>,
    /// The `source` section.
    pub source: Option<Value>,
    pub manifests: &'a [File],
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
}

pub fn start(seed: &Seed<'_>) -> Result<Starter> {
    // Generation reports the faults of the input.
    let documents = input::objects(seed.manifests, &mut Findings::default());
    let objects: Vec<Object<'_>> = documents.iter().map(|document| Object::of(document.root())).collect();
    let published = seed.adopted.or(seed.newest);
    let suggested = published.and_then(Bundle::csv).and_then(Csv::suggested_namespace);
    let inferred = OwnNamespaces::infer(&objects).suggestion().filter(|_| seed.adopted.is_none());
    let namespace = seed.namespace.or(suggested.as_deref()).or(inferred);

    let (mut starter, mut outline) = (Starter::default(), Outline::default());
    outline.set("package", seed.package);
    outline.set("namespace", json!(namespace));
    outline.set("source", json!(seed.source));
    outline.set("channels", json!(["stable"]));
    if seed.source.is_none() {
        starter
            .questions
            .push("there is no `source`; add one with `paths`, `url` or `command`, or pass `--from`".to_owned());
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
        ask_for_metadata(&objects, &mut outline, &mut starter.questions);
    }
    Ok(Starter { config: outline.to_text(), ..starter })
}

fn draft_examples(objects: &[Object<'_>], outline: &mut Outline, starter: &mut Starter) {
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

fn ask_for_metadata(objects: &[Object<'_>], outline: &mut Outline, questions: &mut Vec<String>) {
    const WANTED: [(&str, &str); 8] = [
        ("displayName", "NAME"),
        ("description", "{file: description.md}"),
        ("icon", "{file: icon.svg}"),
        ("provider", "{name: NAME}"),
        ("maintainers", "[{name: NAME, email: ADDRESS}]"),
        ("links", "[{name: Source, url: ADDRESS}]"),
        ("keywords", "[WORD]"),
        ("minKubeVersion", "X.Y.Z"),
    ];
    let base = objects
        .iter()
        .find(|object| object.as_csv().is_some())
        .map(|csv| super::csv::metadata_of(*csv))
        .unwrap_or_default();
    // What operator-sdk's scaffolding fills in.
    let is_filler = |value: &Value| {
        ["your@email.com", "Provider Name", "TODO", ".domain\""].iter().any(|filler| value.to_string().contains(filler))
    };
    let open: Vec<_> =
        WANTED.iter().filter(|(key, _)| base["spec"][key].is_null() || is_filler(&base["spec"][key])).collect();
    let mut hints: Vec<String> = open.iter().map(|(key, sample)| format!("{key}: {sample}")).collect();
    if !open.is_empty() {
        questions.push(format!("under `csv`, the hubs want {}", quoted_list(open.iter().map(|(key, _)| key))));
    }
    let deployments: Vec<&str> =
        objects.iter().filter(|object| object.kind() == "Deployment").map(|object| object.name()).collect();
    if deployments.len() > 1 {
        hints.push("mainDeployment: NAME".to_owned());
        questions.push(format!(
            "`csv.mainDeployment` picks the image that the hubs show, from {}",
            quoted_list(deployments)
        ));
    }
    outline.hint("csv", hints);
}
