//! The choices that an administrator makes when installing a bundle.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Csv;
use super::platform::Olm;

/// Which namespaces an operator watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum InstallMode {
    /// The one that it is installed in.
    OwnNamespace,
    /// One other.
    SingleNamespace,
    /// Several.
    MultiNamespace,
    /// All of them.
    AllNamespaces,
}

impl InstallMode {
    /// In their customary order.
    pub const ALL: [Self; 4] = [Self::OwnNamespace, Self::SingleNamespace, Self::MultiNamespace, Self::AllNamespaces];

    /// As the CSV spells it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::OwnNamespace => "OwnNamespace",
            Self::SingleNamespace => "SingleNamespace",
            Self::MultiNamespace => "MultiNamespace",
            Self::AllNamespaces => "AllNamespaces",
        }
    }

    /// The one that an install gets unless it asks for another: all namespaces if the CSV can, else its first.
    pub(crate) fn usual(csv: Option<Csv<'_>>) -> Self {
        let mut modes = std::iter::once(Self::AllNamespaces).chain(Self::ALL);
        modes.find(|mode| csv.is_some_and(|csv| csv.supports(mode.name()))).unwrap_or(Self::AllNamespaces)
    }
}

impl fmt::Display for InstallMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Where and how a bundle is installed.
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub olm: Olm,
    /// Empty when it is not known. OLM's own subjects then name no namespace, which reads as "where it is installed".
    pub namespace: String,
    pub mode: InstallMode,
    /// The namespaces that are watched in the modes SingleNamespace and MultiNamespace, as far as they are known.
    pub targets: Vec<String>,
}

impl Placement {
    pub fn new(olm: Olm, namespace: &str, mode: InstallMode) -> Self {
        Self { olm, namespace: namespace.to_owned(), mode, targets: Vec::new() }
    }

    /// The namespaces that the operator is told to watch. None stands for all.
    pub fn watched(&self) -> &[String] {
        match self.mode {
            InstallMode::AllNamespaces => &[],
            InstallMode::OwnNamespace => std::slice::from_ref(&self.namespace),
            InstallMode::SingleNamespace | InstallMode::MultiNamespace => &self.targets,
        }
    }
}
