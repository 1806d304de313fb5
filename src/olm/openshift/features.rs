//! What the OLMs of each OpenShift release support. All of it was read in the source of the release's branch, and
//! none of it was run.

use super::OpenShiftRelease;
use crate::olm::platform::{Olm, Platform, Platforms};

/// The releases that olmkit has facts about, oldest first: the branches of openshift/operator-framework-olm from
/// `release-4.12` on.
pub const KNOWN: &[OpenShiftRelease] = &[
    OpenShiftRelease::four(12),
    OpenShiftRelease::four(13),
    OpenShiftRelease::four(14),
    OpenShiftRelease::four(15),
    OpenShiftRelease::four(16),
    OpenShiftRelease::four(17),
    OpenShiftRelease::four(18),
    OpenShiftRelease::four(19),
    OpenShiftRelease::four(20),
    OpenShiftRelease::four(21),
    OpenShiftRelease::four(22),
    OpenShiftRelease::four(23),
    OpenShiftRelease { major: 5, minor: 0 },
    OpenShiftRelease { major: 5, minor: 1 },
];

/// The first release in which OLM v1 is on by default: `NewOLM` in `features.md` of openshift/api.
pub const FIRST_WITH_V1: OpenShiftRelease = OpenShiftRelease::four(18);

/// Something that a bundle may have, and that not every release installs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature<'a> {
    Kind(&'a str),
    Webhooks,
}

/// When one OLM of OpenShift learnt of a feature.
#[derive(Debug)]
pub struct Support {
    pub feature: Feature<'static>,
    pub olm: Olm,
    /// The first release that has it from its start.
    pub since: OpenShiftRelease,
    /// The oldest release that has it at all, if only in later patches.
    pub patched_back_to: OpenShiftRelease,
}

const fn since(minor: u64, olm: Olm, feature: Feature<'static>) -> Support {
    Support { feature, olm, since: OpenShiftRelease::four(minor), patched_back_to: OpenShiftRelease::four(minor) }
}

/// Sources, each on the branches `release-4.N`:
///
/// - kinds on OLM v0: openshift/operator-framework-olm,
///   `staging/operator-lifecycle-manager/pkg/controller/operators/catalog/supportedresources.go`
/// - kinds on OLM v1: openshift/operator-framework-operator-controller,
///   `vendor/github.com/operator-framework/operator-registry/pkg/lib/bundle/supported_resources.go`
/// - webhooks: `NewOLMWebhookProviderOpenshiftServiceCA` in `features.md` of openshift/api
///
/// `NewOLMOwnSingleNamespace` is on in no release's default set, so OLM v1 needs AllNamespaces in all of them.
const SUPPORT: &[Support] = &[
    since(10, Olm::V0, Feature::Kind("ConsoleCLIDownload")),
    since(10, Olm::V0, Feature::Kind("ConsoleLink")),
    since(10, Olm::V0, Feature::Kind("ConsoleQuickStart")),
    since(20, Olm::V0, Feature::Kind("ConsolePlugin")),
    // The change is of May 2025, and was picked into the older branches.
    Support { patched_back_to: OpenShiftRelease::four(12), ..since(20, Olm::V0, Feature::Kind("NetworkPolicy")) },
    since(20, Olm::V1, Feature::Kind("ConsolePlugin")),
    since(20, Olm::V1, Feature::Kind("NetworkPolicy")),
    since(21, Olm::V1, Feature::Kind("PodMonitor")),
    since(21, Olm::V1, Feature::Webhooks),
];

impl Feature<'_> {
    /// For each OLM that has not always had it.
    pub fn support(self) -> impl Iterator<Item = &'static Support> {
        SUPPORT.iter().filter(move |support| support.feature == self)
    }
}

impl Support {
    /// The platforms with this OLM on an OpenShift older than `release`.
    pub fn before(&self, release: OpenShiftRelease) -> Platforms {
        let is_older = |platform: Platform| platform.openshift().is_some_and(|own| own < release);
        (Platforms::OPENSHIFT & Platforms::with(self.olm)).filter(is_older)
    }
}
