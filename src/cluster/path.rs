//! Request paths. Names come from bundles, so each part is escaped.

use crate::k8s::Crd;
use crate::k8s::object::split_api_version;

/// Percent-encodes one path segment or query value.
pub fn escape(text: &str) -> String {
    let only_dots = text.bytes().all(|byte| byte == b'.');
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || (b"-_.:".contains(&byte) && !only_dots);
    text.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}

pub fn group_version(api_version: &str) -> String {
    match split_api_version(api_version) {
        ("", version) => format!("/api/{}", escape(version)),
        (group, version) => format!("/apis/{}/{}", escape(group), escape(version)),
    }
}

/// One resource at one version.
pub struct Resource {
    base: String,
    plural: String,
}

impl Resource {
    /// For a kind whose plural is regular, as is that of every kind that a bundle may hold.
    pub fn of_kind(api_version: &str, kind: &str) -> Self {
        let kind = kind.to_lowercase();
        let plural = match kind.strip_suffix('y') {
            Some(stem) => format!("{stem}ies"),
            None if kind.ends_with('s') => format!("{kind}es"),
            None => format!("{kind}s"),
        };
        Self { base: group_version(api_version), plural: escape(&plural) }
    }

    pub fn defined_by(crd: Crd<'_>, version: &str) -> Self {
        Self { base: group_version(&format!("{}/{version}", crd.api_group())), plural: escape(crd.plural()) }
    }

    pub fn crds() -> Self {
        Self::of_kind("apiextensions.k8s.io/v1", "CustomResourceDefinition")
    }

    pub fn plural(&self) -> &str {
        &self.plural
    }

    /// An empty `namespace` stands for all of them, or for a resource that has none.
    pub fn collection(&self, namespace: &str) -> String {
        match namespace {
            "" => format!("{}/{}", self.base, self.plural),
            _ => format!("{}/namespaces/{}/{}", self.base, escape(namespace), self.plural),
        }
    }

    pub fn object(&self, namespace: &str, name: &str) -> String {
        format!("{}/{}", self.collection(namespace), escape(name))
    }
}
