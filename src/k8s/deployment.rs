//! A Deployment.

use crate::yaml::Node;

/// An entry of `spec.install.spec.deployments`, or a Deployment object: both hold a `spec`.
#[derive(Clone, Copy, Debug)]
pub struct Deployment<'a>(pub Node<'a>);

impl<'a> Deployment<'a> {
    pub fn name(self) -> &'a str {
        self.0.get("name").as_str().unwrap_or_else(|| self.0.get("metadata").get("name").str())
    }

    pub fn spec(self) -> Node<'a> {
        self.0.get("spec")
    }

    pub fn pod_labels(self) -> Node<'a> {
        self.spec().at("template.metadata.labels")
    }

    pub fn pod(self) -> Node<'a> {
        self.spec().get("template").get("spec")
    }

    /// Init containers first.
    pub fn containers(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.pod().get("initContainers").items().chain(self.pod().get("containers").items())
    }

    /// The field that names the pod's account, which may be the deprecated `serviceAccount`.
    pub fn account_node(self) -> Node<'a> {
        let (current, old) = (self.pod().get("serviceAccountName"), self.pod().get("serviceAccount"));
        if current.is_empty() && !old.is_empty() { old } else { current }
    }

    /// The account that its pods run as.
    pub fn account(self) -> &'a str {
        Some(self.account_node().str()).filter(|name| !name.is_empty()).unwrap_or("default")
    }
}
