//! Which namespaces the manifests mean for the operator itself.

use std::collections::{BTreeMap, BTreeSet};

use crate::k8s::names::Grammar;
use crate::k8s::{Deployment, Object};

/// The namespaces that all become the install namespace.
#[derive(Debug, Default)]
pub struct OwnNamespaces<'a> {
    /// The likeliest first.
    names: Vec<&'a str>,
    /// Whether objects are placed there, rather than merely referring to it.
    is_stated: bool,
    /// Whether a scaffold's namespace counts too.
    has_scaffolds: bool,
}

impl<'a> OwnNamespaces<'a> {
    pub fn infer(objects: &[Object<'a>]) -> Self {
        let of_kind = |kind: &'static str| objects.iter().copied().filter(move |object| object.kind() == kind);
        let accounts: BTreeSet<&str> =
            of_kind("Deployment").map(|object| Deployment(object.node()).account()).collect();
        let placed = |objects: &mut dyn Iterator<Item = Object<'a>>| by_frequency(objects.map(Object::namespace));
        let mut names = placed(&mut of_kind("Deployment"));
        if names.is_empty() {
            names = placed(&mut of_kind("ServiceAccount").filter(|account| accounts.contains(account.name())));
        }
        let declared: Vec<&str> = of_kind("Namespace").map(Object::name).collect();
        if !names.is_empty() {
            return Self { names, is_stated: true, has_scaffolds: false };
        }
        // With no namespace on the objects, the references to them still name one.
        let services: BTreeSet<&str> = of_kind("Service").map(Object::name).collect();
        let own: BTreeSet<&str> =
            of_kind("ServiceAccount").filter(|account| account.namespace().is_empty()).map(Object::name).collect();
        let subjects = objects.iter().flat_map(|object| object.get("subjects").items());
        let subjects = subjects
            .filter(|subject| own.contains(subject.get("name").str()) || accounts.contains(subject.get("name").str()));
        let backends = objects
            .iter()
            .flat_map(|object| object.get("webhooks").items())
            .map(|webhook| webhook.at("clientConfig.service"));
        let backends = backends.filter(|service| services.contains(service.get("name").str()));
        let mut named = by_frequency(subjects.chain(backends).map(|reference| reference.get("namespace").str()));
        named.sort_by_key(|name| (!declared.contains(name), is_system(name)));
        let only_declared = if let [only] = declared[..] { Some(only) } else { None };
        let names: Vec<&str> = named.first().copied().or(only_declared).into_iter().collect();
        Self { is_stated: names.iter().any(|name| declared.contains(name)), names, has_scaffolds: false }
    }

    pub fn with_scaffolds(self, has_scaffolds: bool) -> Self {
        Self { has_scaffolds, ..self }
    }

    /// Whether an object or a reference with this namespace means the operator's.
    pub fn contains(&self, namespace: &str) -> bool {
        namespace.is_empty()
            || self.names.contains(&namespace)
            || is_blank_to_fill(namespace)
            || (self.has_scaffolds && is_scaffold(namespace))
    }

    pub fn names(&self) -> &[&'a str] {
        &self.names
    }

    /// The namespace that upstream really installs in, if it names one.
    pub fn suggestion(&self) -> Option<&'a str> {
        let is_generic = |name: &str| name == "default" || is_scaffold(name) || is_blank_to_fill(name);
        self.names.first().copied().filter(|name| self.is_stated && !is_generic(name))
    }
}

/// A name that scaffolds and samples write, for a later step to replace.
pub fn is_scaffold(namespace: &str) -> bool {
    matches!(namespace, "system" | "myproject" | "my-namespace")
}

pub fn is_system(namespace: &str) -> bool {
    matches!(namespace, "kube-system" | "kube-public" | "openshift-monitoring")
}

/// `placeholder`, `REPLACE_NAMESPACE`, `${NAMESPACE}` and their like.
fn is_blank_to_fill(namespace: &str) -> bool {
    matches!(namespace, "placeholder" | "changeme" | "replace-me") || !Grammar::Label.accepts(namespace)
}

fn by_frequency<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    names.filter(|name| !name.is_empty()).for_each(|name| *counts.entry(name).or_default() += 1);
    let mut names: Vec<&str> = counts.keys().copied().collect();
    names.sort_by_key(|name| std::cmp::Reverse(counts[name]));
    names
}
