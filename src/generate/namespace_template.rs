//! The Namespace that the bundle suggests.

use std::path::Path;

use serde_json::{Value, json};

use super::edit;
use super::remedy::Remedy;
use super::run::Run;
use crate::finding::fate::Fate;
use crate::olm::csv::NAMESPACE_TEMPLATE;
use crate::rules::generation::content::POD_SECURITY;
use crate::rules::generation::losses::UNSUPPORTED;
use crate::text::list;
use crate::yaml::{self, Node};

/// The Namespace that the console should create, if the bundle suggests one.
pub fn build(run: &mut Run<'_>, base: &Value) -> Option<Value> {
    // Read as YAML, which forgives the trailing commas of hand-written JSON.
    let inherited = yaml::parse(edit::text(&base["metadata"]["annotations"][NAMESPACE_TEMPLATE]).as_bytes());
    let path = Path::new(NAMESPACE_TEMPLATE).into();
    let mut template =
        inherited.ok().and_then(|tree| tree.documents(&path).next().map(Node::to_json)).unwrap_or_default();
    json_patch::merge(&mut template, &json!({"apiVersion": "v1", "kind": "Namespace"}));
    for item in run.open("", "Namespace") {
        if !run.own_namespaces.contains(item.name()) {
            let message = format!("{} is not the operator's own, and a bundle cannot create a namespace", item.object);
            run.stop(
                &UNSUPPORTED,
                item.object,
                message,
                vec![
                    Remedy::exclude(item.object, "a bundle cannot create a namespace")
                        .loses(&format!("{} is not created", item.object)),
                ],
            );
            run.block(item);
            continue;
        }
        json_patch::merge(&mut template, &json!({"metadata": edit::portable(item.object)["metadata"]}));
        edit::remove(&mut template, "/metadata/labels", "kubernetes.io/metadata.name");
        let levels: Vec<String> = (item.labels().entries())
            .filter_map(|(key, value)| {
                Some(format!("{}={}", key.strip_prefix("pod-security.kubernetes.io/")?, value.str()))
            })
            .collect();
        if !levels.is_empty() {
            let message = format!("OLM does not set the pod security labels of {}: {}", item.object, list(levels));
            run.findings.add(&POD_SECURITY, item.labels(), message);
        }
        match run.namespace {
            Some(_) => run.settle(item, Fate::Inlined, "in the CSV's suggested namespace and its template"),
            None => {
                run.settle(item, Fate::Dropped, "the bundle suggests no namespace; set `namespace` to keep its labels")
            }
        }
    }
    edit::set(&mut template, &["metadata"], "name", run.namespace?);
    Some(template)
}
