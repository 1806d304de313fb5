//! Injecting labels, without changing what any selector matches.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::edit;
use super::run::{Item, Run};
use crate::finding::fix::Fix;
use crate::finding::rule::Severity;
use crate::k8s::labels;
use crate::rules::generation::content::LABEL_SELECTED;
use crate::yaml::{Document, Node};

/// A selector of the input, and the kind of object that it chooses among.
struct InputSelector<'a> {
    chooses: &'static str,
    node: Node<'a>,
    owner: Item<'a>,
}

impl InputSelector<'_> {
    fn matches(&self, candidate: &Value) -> bool {
        let candidate = Document::from_json(candidate, "");
        match self.owner.kind() {
            "Service" => labels::contains_all(candidate.root(), self.node),
            _ => labels::selects(self.node, candidate.root()),
        }
    }

    fn mentions(&self, key: &str) -> bool {
        let in_expression =
            self.node.get("matchExpressions").items().any(|expression| expression.get("key").str() == key);
        in_expression || self.node.get(key).exists() || self.node.get("matchLabels").get(key).exists()
    }
}

struct Injector<'a> {
    wanted: BTreeMap<String, String>,
    selectors: Vec<InputSelector<'a>>,
}

/// Labels the files, the Deployments, their pods and the namespace template, and returns the labels for the CSV.
pub fn inject<'a>(
    run: &mut Run<'a>,
    deployments: &mut [(Item<'a>, Value)],
    namespace: Option<&mut Value>,
) -> BTreeMap<String, String> {
    let injector = Injector { wanted: wanted(run), selectors: selectors(run) };
    if injector.wanted.is_empty() {
        return injector.wanted;
    }
    let mut files = std::mem::take(&mut run.files);
    for (&index, file) in &mut files {
        let item = run.items[index];
        injector.label(run, edit::map_at(file, &["metadata", "labels"]), Some((item, item.kind())));
    }
    run.files = files;
    for (item, entry) in deployments {
        injector.label(run, edit::map_at(entry, &["label"]), None);
        injector.label(run, edit::map_at(entry, &["spec", "template", "metadata", "labels"]), Some((*item, "Pod")));
    }
    if let Some(namespace) = namespace {
        injector.label(run, edit::map_at(namespace, &["metadata", "labels"]), None);
    }
    injector.wanted
}

fn wanted(run: &Run<'_>) -> BTreeMap<String, String> {
    let mut wanted = BTreeMap::new();
    if run.settings.automatic.labels {
        let crds: Vec<_> = run.items.iter().filter_map(|item| item.as_crd()).collect();
        let is_sample = |item: &Item<'_>| crds.iter().any(|crd| crd.defines(item.object));
        // Where upstream agrees on one value, the objects that lack it get the same.
        for key in ["app.kubernetes.io/instance", "app.kubernetes.io/part-of"] {
            let carried = run.items.iter().filter(|item| !run.is_dropped(**item) && !is_sample(item));
            let upstream: BTreeSet<&str> = carried.filter_map(|item| item.labels().get(key).as_str()).collect();
            let agreed = upstream
                .first()
                .filter(|_| upstream.len() == 1 && !run.settings.override_labels.iter().any(|listed| listed == key));
            wanted.insert(key.to_owned(), agreed.unwrap_or(&run.request.package).to_string());
        }
        let version: String = run.request.version.to_string().replace('+', "_").chars().take(63).collect();
        wanted.insert("app.kubernetes.io/version".to_owned(), version.trim_end_matches(['-', '_', '.']).to_owned());
    }
    wanted.extend(run.settings.labels.clone());
    wanted
}

fn selectors<'a>(run: &Run<'a>) -> Vec<InputSelector<'a>> {
    fn of_pods<'a>(node: Node<'a>, found: &mut Vec<Node<'a>>) {
        for (key, child) in node.entries() {
            if matches!(key, "selector" | "podSelector" | "labelSelector") {
                found.push(child)
            } else {
                of_pods(child, found)
            }
        }
        node.items().for_each(|child| of_pods(child, found));
    }
    let mut all = Vec::new();
    for &owner in run.items {
        let mut nodes = Vec::new();
        let chooses = match owner.kind() {
            "ServiceMonitor" => {
                nodes.push(owner.at("spec.selector"));
                "Service"
            }
            "ClusterRole" => {
                nodes.extend(owner.at("aggregationRule.clusterRoleSelectors").items());
                "ClusterRole"
            }
            "Deployment" | "Service" | "PodDisruptionBudget" | "NetworkPolicy" | "PodMonitor" => {
                of_pods(owner.get("spec"), &mut nodes);
                "Pod"
            }
            _ => continue,
        };
        all.extend(nodes.into_iter().map(|node| InputSelector { chooses, node, owner }));
    }
    all
}

impl Injector<'_> {
    /// `bearer` is the input object that the labels come from and the kind that carries them, if selectors see them.
    fn label(&self, run: &mut Run<'_>, labels: &mut Map<String, Value>, bearer: Option<(Item<'_>, &str)>) {
        for (key, value) in &self.wanted {
            let replaces = labels.contains_key(key);
            if replaces && !run.settings.override_labels.contains(key) {
                continue;
            }
            let disturbed = bearer.and_then(|(item, kind)| {
                let is_disturbed = |selector: &&InputSelector<'_>| {
                    let (before, mut after) = (json!(labels), json!(labels));
                    edit::set(&mut after, &[], key, value.as_str());
                    selector.matches(&before) != selector.matches(&after)
                };
                let selector = self
                    .selectors
                    .iter()
                    .filter(|selector| selector.chooses == kind && selector.mentions(key))
                    .find(is_disturbed)?;
                Some((item, selector))
            });
            let Some((item, selector)) = disturbed else {
                labels.insert(key.clone(), value.as_str().into());
                continue;
            };
            let (verb, severity) =
                if replaces { ("cannot be replaced", Severity::Error) } else { ("is not added", Severity::Note) };
            let message =
                format!("the label `{key}` {verb} on {}: {} selects by it", item.object, selector.owner.object);
            let listed = run.request.config.entries("overrideLabels").find(|listed| replaces && listed.str() == key);
            let draft = run.findings.add(&LABEL_SELECTED, selector.node, message).severity(severity);
            if let Some(listed) = listed {
                draft.fix(Fix::choice(format!("keep upstream's values of `{key}`")).remove(listed));
            }
        }
    }
}
