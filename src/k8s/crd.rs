//! A CustomResourceDefinition, in its v1 or v1beta1 form.

use std::ops::Deref;

use super::Object;
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crd<'a>(pub(super) Object<'a>);

/// One API version of a CRD.
#[derive(Clone, Copy, Debug)]
pub struct CrdVersion<'a> {
    /// The item of `spec.versions`; absent for v1beta1's lone `spec.version`.
    pub node: Node<'a>,
    pub name: Node<'a>,
    pub served: bool,
    pub storage: bool,
    /// Its `openAPIV3Schema`, or the one that a v1beta1 CRD has for all versions.
    pub schema: Node<'a>,
}

impl<'a> Crd<'a> {
    pub fn is_v1beta1(self) -> bool {
        self.api_version() == "apiextensions.k8s.io/v1beta1"
    }

    /// The group that it defines.
    pub fn api_group(self) -> &'a str {
        self.get("spec").get("group").str()
    }

    /// The kind that it defines.
    pub fn api_kind(self) -> &'a str {
        self.at("spec.names.kind").str()
    }

    pub fn plural(self) -> &'a str {
        self.at("spec.names.plural").str()
    }

    /// `Namespaced` or `Cluster`, with v1beta1's default.
    pub fn scope(self) -> &'a str {
        match self.get("spec").get("scope").str() {
            "" if self.is_v1beta1() => "Namespaced",
            scope => scope,
        }
    }

    pub fn has_conversion_webhook(self) -> bool {
        self.at("spec.conversion.strategy").str() == "Webhook"
    }

    pub fn versions(self) -> impl Iterator<Item = CrdVersion<'a>> + Clone {
        let spec = self.get("spec");
        let shared = spec.get("validation").get("openAPIV3Schema");
        let (list, lone) = (spec.get("versions"), spec.get("version"));
        let is_v1beta1 = self.is_v1beta1();
        let listed = list.items().map(move |node| {
            let own = node.get("schema").get("openAPIV3Schema");
            CrdVersion {
                node,
                name: node.get("name"),
                served: node.get("served").is_true(),
                storage: node.get("storage").is_true(),
                schema: if is_v1beta1 && !own.is_set() && shared.is_set() { shared } else { own },
            }
        });
        let implied = CrdVersion { node: list.item(0), name: lone, served: true, storage: true, schema: shared };
        listed.chain((is_v1beta1 && list.is_empty() && !lone.is_empty()).then_some(implied))
    }

    pub fn find_version(self, name: &str) -> Option<CrdVersion<'a>> {
        self.versions().find(|version| version.name.str() == name)
    }

    pub fn storage_version(self) -> Option<CrdVersion<'a>> {
        self.versions().find(|version| version.storage)
    }

    /// Whether `object` is one of its resources, at any version.
    pub fn defines(self, object: Object<'_>) -> bool {
        object.is(self.api_group(), self.api_kind())
    }
}

impl<'a> Deref for Crd<'a> {
    type Target = Object<'a>;

    fn deref(&self) -> &Object<'a> {
        &self.0
    }
}

/// Kubernetes' order of API versions: those without its form, then alpha, beta and stable, each by number.
pub fn version_priority(name: &str) -> Option<(u8, u32, u32)> {
    let name = name.strip_prefix('v')?;
    let staged =
        [(0, "alpha"), (1, "beta")].into_iter().find_map(|(stage, word)| Some((stage, name.split_once(word)?)));
    let (stage, (major, minor)) = staged.unwrap_or((2, (name, "0")));
    Some((stage, major.parse().ok()?, minor.parse().ok()?))
}
