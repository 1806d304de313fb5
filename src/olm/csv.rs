//! A ClusterServiceVersion.

use std::ops::Deref;

use semver::Version;

use super::version;
use crate::k8s::{Deployment, Object};
use crate::yaml::Node;

pub const SUGGESTED_NAMESPACE: &str = "operatorframework.io/suggested-namespace";
pub const NAMESPACE_TEMPLATE: &str = "operatorframework.io/suggested-namespace-template";
pub const SKIP_RANGE: &str = "olm.skipRange";
pub const EXAMPLES: &str = "alm-examples";

/// The install modes, in their customary order.
pub const INSTALL_MODES: [&str; 4] = {
    let [own, single, multi, all] = super::install::InstallMode::ALL;
    [own.name(), single.name(), multi.name(), all.name()]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Csv<'a>(Object<'a>);

impl<'a> Object<'a> {
    /// By `kind` alone, as OLM tells.
    pub fn as_csv(self) -> Option<Csv<'a>> {
        (self.kind() == "ClusterServiceVersion").then_some(Csv(self))
    }
}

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

impl<'a> Deref for Csv<'a> {
    type Target = Object<'a>;

    fn deref(&self) -> &Object<'a> {
        &self.0
    }
}
