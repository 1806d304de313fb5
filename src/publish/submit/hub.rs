//! The two community repositories.

use crate::finding::rule::Suite;
use crate::olm::graph::Mode;

/// A community repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Hub {
    /// Feeds OperatorHub.io.
    OperatorHub,
    /// Feeds OpenShift and OKD.
    OpenShift,
}

impl Hub {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::OperatorHub => "OperatorHub.io",
            Self::OpenShift => "the OpenShift community catalog",
        }
    }

    /// On GitHub.
    pub(crate) fn repository(self) -> &'static str {
        match self {
            Self::OperatorHub => "k8s-operatorhub/community-operators",
            Self::OpenShift => "redhat-openshift-ecosystem/community-operators-prod",
        }
    }

    pub(crate) fn suite(self) -> Suite {
        match self {
            Self::OperatorHub => Suite::Operatorhub,
            Self::OpenShift => Suite::Community,
        }
    }

    /// The mode of a package whose `ci.yaml` names none. From redhat-openshift-ecosystem/operator-test-playbooks
    /// 7324dfc, upstream/roles/build_operator_version_bundle/tasks/main.yml, and operator-pipelines 422dfd6,
    /// operatorcert/operator_repo/core.py.
    pub(crate) fn default_mode(self) -> Mode {
        match self {
            Self::OperatorHub => Mode::Semver,
            Self::OpenShift => Mode::Replaces,
        }
    }

    /// By the last part of the address or path of a clone, which forks keep.
    pub(crate) fn named(address: &str) -> Option<Self> {
        let name = address.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next()?;
        let is_it = |hub: &Self| hub.repository().split_once('/').is_some_and(|(_, own)| own == name);
        [Self::OperatorHub, Self::OpenShift].into_iter().find(is_it)
    }
}
