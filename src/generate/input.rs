//! Files to objects, as kubectl reads them but losing nothing silently.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use serde_json::json;

use super::edit;
use crate::config::Config;
use crate::finding::Findings;
use crate::k8s::{Deployment, Object};
use crate::limits;
use crate::olm::{File, kinds};
use crate::rules::generation::input::{
    CONFLICT, KEY_MISREAD, NO_DEPLOYMENT, NOT_A_STRING, NOT_AN_OBJECT, PREAMBLE, SEPARATOR_MISSING, UNPARSABLE,
};
use crate::yaml::{Document, KeyProblem, Location, Node, Tree};

pub const SCORECARD_GROUP: &str = "scorecard.operatorframework.io";

/// An input object.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    pub index: usize,
    pub object: Object<'a>,
}

impl<'a> Deref for Item<'a> {
    type Target = Object<'a>;

    fn deref(&self) -> &Object<'a> {
        &self.object
    }
}

impl<'a> Item<'a> {
    pub fn as_deployment(self) -> Deployment<'a> {
        Deployment(self.node())
    }
}

pub fn items(input: &[InputObject]) -> Vec<Item<'_>> {
    input.iter().enumerate().map(|(index, input)| Item { index, object: input.object() }).collect()
}

/// An object while the configuration may still edit it.
pub struct InputObject {
    pub document: Document,
    /// A patch has deleted it.
    pub is_deleted: bool,
    /// The index of an identical object, whose fate it shares.
    pub duplicate_of: Option<usize>,
}

impl InputObject {
    pub fn object(&self) -> Object<'_> {
        Object::of(self.document.root())
    }
}

/// The objects of the manifests, then those of the configuration.
pub fn read(files: &[File], config: &Config, findings: &mut Findings) -> Vec<InputObject> {
    let mut documents = objects(files, findings);
    if documents.is_empty() && !findings.has_errors() {
        let at = files.first().map_or_else(|| config.node().get("source").location(), Location::from);
        findings.add(&NO_DEPLOYMENT, at, "the source holds no object");
    }
    for node in config.entries("objects").filter(|node| is_complete(*node, findings)) {
        documents.push(Document::edited(&node.to_json(), node));
    }
    documents.into_iter().map(|document| InputObject { document, is_deleted: false, duplicate_of: None }).collect()
}

/// Every object of the files, with lists expanded.
pub fn objects(files: &[File], findings: &mut Findings) -> Vec<Document> {
    let mut documents = Vec::new();
    for file in files {
        if let Some(error) = file.syntax_error() {
            findings.add(&UNPARSABLE, file.location(error.span), &error.message).help(error.help);
        }
        let Some(tree) = file.tree() else { continue };
        report_key_problems(file, tree, findings);
        for root in file.documents() {
            if root.is_map() && root.has_children() && root.entries().all(|(key, _)| key == "Pulled" || key == "Digest")
            {
                findings.add(&PREAMBLE, root, "Helm's `Pulled:` and `Digest:` lines are skipped");
            } else {
                expand(tree, root, &mut documents, findings);
            }
        }
    }
    documents
}

fn report_key_problems(file: &File, tree: &Tree, findings: &mut Findings) {
    for problem in tree.key_problems() {
        match problem {
            KeyProblem::DuplicateKey { key, first, second, top_level } => {
                let (rule, message) = if *top_level && key == "kind" {
                    (&SEPARATOR_MISSING, "a second object starts without `---`".to_owned())
                } else {
                    (
                        &KEY_MISREAD,
                        format!("the key `{key}` is on lines {} and {}; the later one wins", first.line, second.line),
                    )
                };
                findings.add(rule, file.location(*second), message).related(file.location(*first), "this one is lost");
            }
            KeyProblem::CoercedKey { written, read, span } => {
                findings.add(
                    &KEY_MISREAD,
                    file.location(*span),
                    format!("the bare key `{written}` is read as `{read}`"),
                );
            }
        }
    }
}

fn expand(tree: &Arc<Tree>, node: Node<'_>, documents: &mut Vec<Document>, findings: &mut Findings) {
    let list_of = node.get("kind").str().strip_suffix("List").filter(|_| node.get("items").exists());
    if list_of.is_none() && !node.is_seq() {
        documents.extend(is_complete(node, findings).then(|| Document::new(tree, node)));
        return;
    }
    let items = if node.is_seq() { node } else { node.get("items") };
    if items.is_set() && !items.is_seq() {
        findings.add(&NOT_AN_OBJECT, items, format!("`items` is {}, not a list", items.type_name()));
    }
    if items.len() > limits::ITEMS {
        findings.add(&UNPARSABLE, items, format!("the list has more than {} items", limits::ITEMS));
        return;
    }
    for item in items.items() {
        // A server leaves the type out of the items of a typed list.
        let Some(kind) = list_of.filter(|kind| !kind.is_empty() && item.is_map() && !item.get("kind").is_set()) else {
            expand(tree, item, documents, findings);
            continue;
        };
        let mut value = item.to_json();
        edit::set(&mut value, &[], "kind", kind);
        edit::set(&mut value, &[], "apiVersion", node.get("apiVersion").to_json());
        documents.extend(Some(Document::edited(&value, item)).filter(|typed| is_complete(typed.root(), findings)));
    }
}

fn is_complete(node: Node<'_>, findings: &mut Findings) -> bool {
    let name = node.at("metadata.name");
    let is_scorecard = Object::of(node).group() == SCORECARD_GROUP;
    let (at, message) = match Object::new(node) {
        _ if node.str().contains("{{") => (node, "`{{` shows that this is an unrendered template".to_owned()),
        _ if !node.is_map() => (node, format!("this document is {}, not an object", node.type_name())),
        None => (node, "this document has no `kind`".to_owned()),
        Some(object) if object.group() == "kustomize.config.k8s.io" => {
            (node.get("kind"), "this is a kustomization; render it first, with `kustomize build`".to_owned())
        }
        Some(object) if object.api_version().is_empty() => (node, format!("{object} has no `apiVersion`")),
        Some(object) if name.is_set() && name.as_str().is_none() => {
            (name, format!("the name of {object} is {}; quote it", name.type_name()))
        }
        Some(object) if name.str().contains("{{") => (name, format!("{object} is from an unrendered template")),
        Some(object) if name.is_empty() && !is_scorecard && !node.at("metadata.generateName").is_set() => {
            (name, format!("this {} has no `metadata.name`", object.kind()))
        }
        Some(_) => return true,
    };
    findings.add(&NOT_AN_OBJECT, at, message);
    false
}

/// Sorts by identity, merges identical copies, and reports what Kubernetes would refuse in any object.
pub fn check_and_sort(input: &mut [InputObject], findings: &mut Findings) {
    fn identity<'a>(input: &'a InputObject, custom: &BTreeSet<String>) -> (bool, [&'a str; 5]) {
        let object = input.object();
        // A sample is never created, so one name may serve for each version of its kind.
        let version = if custom.contains(object.group()) { object.version() } else { "" };
        (input.is_deleted, [object.kind(), object.group(), object.name(), object.namespace(), version])
    }
    let crds: Vec<_> = input.iter().filter_map(|input| input.object().as_crd()).collect();
    let is_sample =
        |object: &Object<'_>| kinds::supported(object.kind()).is_none() && crds.iter().any(|crd| crd.defines(*object));
    let samples = input.iter().map(InputObject::object).filter(is_sample);
    let custom: BTreeSet<String> = samples.map(|object| object.group().to_owned()).collect();
    input.sort_by(|a, b| identity(a, &custom).cmp(&identity(b, &custom)));
    for index in 0..input.len() {
        if input[index].is_deleted {
            continue;
        }
        let object = input[index].object();
        let first = index.checked_sub(1).map(|before| input[before].duplicate_of.unwrap_or(before));
        match first.filter(|&first| {
            identity(&input[first], &custom) == identity(&input[index], &custom) && !object.name().is_empty()
        }) {
            Some(first) => {
                let original = input[first].object();
                if edit::portable(original) != edit::portable(object) {
                    findings
                        .add(&CONFLICT, object, format!("{object} is defined twice, differently"))
                        .related(original, "the other definition");
                }
                input[index].duplicate_of = Some(first);
            }
            None => check_strings(object, findings),
        }
    }
}

fn check_strings(object: Object<'_>, findings: &mut Findings) {
    let is_deployment = object.is("apps", "Deployment");
    // The peers turn such values in a CSV into text, and other kinds are not carried.
    if !is_deployment
        && (kinds::supported(object.kind()).is_none() && !object.is("", "Namespace") || object.as_csv().is_some())
    {
        return;
    }
    let mut check = |what: &str, node: Node<'_>| {
        if node.is_set() && node.as_str().is_none() {
            let help = format!("write it in quotes, as in {}", json!(node.text()));
            let draft =
                findings.add(&NOT_A_STRING, node, format!("{what} of {object} is {}, not a string", node.type_name()));
            if !node.text().is_empty() {
                draft.help(format!("{help}, spelt as it was meant"));
            }
        }
    };
    let pod_metadata = is_deployment.then(|| object.at("spec.template.metadata"));
    for metadata in std::iter::once(object.get("metadata")).chain(pod_metadata) {
        metadata.get("labels").entries().for_each(|(key, value)| check(&format!("the label `{key}`"), value));
        metadata.get("annotations").entries().for_each(|(key, value)| check(&format!("the annotation `{key}`"), value));
    }
    for container in Deployment(object.node()).containers().filter(|_| is_deployment) {
        container.get("command").items().chain(container.get("args").items()).for_each(|arg| check("an argument", arg));
        for variable in container.get("env").items() {
            check(&format!("the value of `{}`", variable.get("name").str()), variable.get("value"));
        }
    }
}
