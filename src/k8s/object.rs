//! Any Kubernetes object.

use std::fmt;
use std::ops::Deref;

use super::Crd;
use crate::yaml::{Location, Node};

/// A document that has a `kind`. Fields that are absent or not strings read as `""`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object<'a>(Node<'a>);

impl<'a> Object<'a> {
    pub fn new(node: Node<'a>) -> Option<Self> {
        (!node.get("kind").str().is_empty()).then_some(Self(node))
    }

    /// For a node that is known to have a `kind`.
    pub fn of(node: Node<'a>) -> Self {
        Self(node)
    }

    pub fn node(self) -> Node<'a> {
        self.0
    }

    pub fn kind(self) -> &'a str {
        self.0.get("kind").str()
    }

    pub fn api_version(self) -> &'a str {
        self.0.get("apiVersion").str()
    }

    /// `""` for the core group.
    pub fn group(self) -> &'a str {
        split_api_version(self.api_version()).0
    }

    pub fn version(self) -> &'a str {
        split_api_version(self.api_version()).1
    }

    pub fn is(self, group: &str, kind: &str) -> bool {
        self.kind() == kind && self.group() == group
    }

    pub fn name(self) -> &'a str {
        self.name_node().str()
    }

    pub fn name_node(self) -> Node<'a> {
        self.0.get("metadata").get("name")
    }

    pub fn namespace(self) -> &'a str {
        self.0.get("metadata").get("namespace").str()
    }

    pub fn labels(self) -> Node<'a> {
        self.0.get("metadata").get("labels")
    }

    pub fn annotations(self) -> Node<'a> {
        self.0.get("metadata").get("annotations")
    }

    /// By `kind` alone, as OLM tells.
    pub fn as_crd(self) -> Option<Crd<'a>> {
        (self.kind() == "CustomResourceDefinition").then_some(Crd(self))
    }
}

/// The items of a `List`, at any depth; for any other document, itself.
pub fn flattened(document: Node<'_>) -> Vec<Node<'_>> {
    let items = document.get("items");
    if items.is_seq() { items.items().flat_map(flattened).collect() } else { vec![document] }
}

/// The group and the version.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

impl<'a> Deref for Object<'a> {
    type Target = Node<'a>;

    fn deref(&self) -> &Node<'a> {
        &self.0
    }
}

/// An object is located at its name.
impl From<Object<'_>> for Location {
    fn from(object: Object<'_>) -> Self {
        object.name_node().location()
    }
}

/// As messages name it: ``Service `web` ``.
impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind() {
            "CustomResourceDefinition" => "CRD",
            "ClusterServiceVersion" => "CSV",
            other => other,
        };
        write!(f, "{kind} `{}`", self.name_node().text())
    }
}
