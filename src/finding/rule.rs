//! What a rule is. The rules themselves are in [`crate::rules`].

use serde::Serialize;

use super::scope::Scope;
pub use crate::config::severity::Severity;

/// A set of rules that run together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Suite {
    /// Everything that decides whether OLM v0 installs and upgrades. It always runs.
    Default,
    /// What OperatorHub.io demands.
    Operatorhub,
    /// What the OpenShift community pipeline demands.
    Community,
    /// Advice.
    GoodPractices,
    /// APIs that Kubernetes has removed.
    DeprecatedApis,
    /// What OLM v1 refuses.
    OlmV1,
    /// The platforms of the images. It needs their registries.
    Multiarch,
    /// Reported by `init`, `generate` and `release`.
    Generate,
    /// Reported by `diff`.
    Diff,
    /// Reported by `catalog` and `submit`.
    Catalog,
    /// Reported by `preflight`.
    Preflight,
    /// What Red Hat's certified catalog adds.
    Certified,
    /// That each image exists. It needs their registries.
    Images,
}

impl Suite {
    /// The suites of `validate` that need no network, which `--suite all` stands for.
    pub const OFFLINE: &[Self] =
        &[Self::Default, Self::Operatorhub, Self::Community, Self::GoodPractices, Self::DeprecatedApis, Self::OlmV1];

    /// As `--suite` and the JSON output spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Operatorhub => "operatorhub",
            Self::Community => "community",
            Self::Certified => "certified",
            Self::GoodPractices => "good-practices",
            Self::DeprecatedApis => "deprecated-apis",
            Self::OlmV1 => "olm-v1",
            Self::Multiarch => "multiarch",
            Self::Images => "images",
            Self::Generate => "generate",
            Self::Diff => "diff",
            Self::Catalog => "catalog",
            Self::Preflight => "preflight",
        }
    }
}

impl Serialize for Suite {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One kind of fault. It feeds `explain`, the rule list, the reference pages and SARIF.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// Never changes once released.
    pub id: &'static str,
    /// The suite that turns it on.
    pub suite: Suite,
    /// The usual severity; a finding may have another.
    pub severity: Severity,
    /// What is found, in one sentence.
    pub summary: &'static str,
    /// What breaks, and for whom.
    pub why: &'static str,
    /// The usual fix.
    pub help: &'static str,
    #[serde(skip)]
    pub(crate) scope: Scope,
}
