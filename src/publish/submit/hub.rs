//! The two community repositories.

use crate::finding::rule::Suite;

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

    /// By the last part of the address or path of a clone, which forks keep.
    pub(crate) fn named(address: &str) -> Option<Self> {
        let name = address.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next()?;
        let is_it = |hub: &Self| hub.repository().split_once('/').is_some_and(|(_, own)| own == name);
        [Self::OperatorHub, Self::OpenShift].into_iter().find(is_it)
    }
}
