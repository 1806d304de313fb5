//! A ClusterServiceVersion.

use std::ops::Deref;

use semver::Version;

use super::{Object, version};
use crate::yaml::Node;

pub const SUGGESTED_NAMESPACE: &str = "operatorframework.io/suggested-namespace";
pub const NAMESPACE_TEMPLATE: &str = "operatorframework.io/suggested-namespace-template";
pub const SKIP_RANGE: &str = "olm.skipRange";
pub const EXAMPLES: &str = "alm-examples";

/// The install modes, in their customary order.
pub const INSTALL_MODES: [&str; 4] = ["OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Csv<'a>(pub(super) Object<'a>);

/// An entry of `spec.install.spec.deployments`, or a Deployment object: both hold a `spec`.
#[derive(Clone, Copy, Debug)]
pub struct Deployment<'a>(pub Node<'a>);

impl<'a> Csv<'a> {
    pub fn spec(self) -> Node<'a> {
        self.get("spec")
    }

    /// `spec.version`, read as tolerantly as OLM reads it.
    pub fn semver(self) -> Option<Version> {
        version::tolerant(self.spec().get("version").as_str()?)
    }

    pub fn install(self) -> Node<'a> {
        self.spec().get("install").get("spec")
    }

    pub fn deployments(self) -> impl Iterator<Item = Deployment<'a>> + Clone {
        self.install().get("deployments").items().map(Deployment)
    }

    /// The entries of `permissions`, then those of `clusterPermissions`.
    pub fn all_permissions(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.install().get("permissions").items().chain(self.install().get("clusterPermissions").items())
    }

    pub fn owned_crds(self) -> Node<'a> {
        self.spec().get("customresourcedefinitions").get("owned")
    }

    pub fn required_crds(self) -> Node<'a> {
        self.spec().get("customresourcedefinitions").get("required")
    }

    pub fn webhooks(self) -> Node<'a> {
        self.spec().get("webhookdefinitions")
    }

    /// The types of the install modes that are supported.
    pub fn supported_modes(self) -> impl Iterator<Item = &'a str> + Clone {
        self.spec()
            .get("installModes")
            .items()
            .filter(|mode| mode.get("supported").is_true())
            .map(|mode| mode.get("type").str())
    }

    pub fn supports(self, mode: &str) -> bool {
        self.supported_modes().any(|supported| supported == mode)
    }

    /// The namespace that the console offers. The template's name comes first, as it does there.
    pub fn suggested_namespace(self) -> Option<String> {
        let template = serde_json::from_str::<serde_json::Value>(self.annotations().get(NAMESPACE_TEMPLATE).str()).ok();
        let from_template = template.as_ref().and_then(|namespace| namespace["metadata"]["name"].as_str());
        let plain = self.annotations().get(SUGGESTED_NAMESPACE).as_str();
        from_template.into_iter().chain(plain).find(|name| !name.is_empty()).map(str::to_owned)
    }
}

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

impl<'a> Deref for Csv<'a> {
    type Target = Object<'a>;

    fn deref(&self) -> &Object<'a> {
        &self.0
    }
}
