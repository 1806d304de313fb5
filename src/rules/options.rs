//! What the user chose for a run.

use semver::Version;

use crate::config::Config;
use crate::error::Result;
use crate::finding::rule::{Rule, Suite};
use crate::olm::openshift::OpenShiftRelease;
use crate::olm::platform::{Distribution, Olm, Platform, Platforms};

/// What the findings are wanted for, where that bears on their severity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// To say whether a bundle is sound, as `validate`, `release`, `diff` and `preflight` do.
    #[default]
    Judge,
    /// `generate`, which leaves judging to others. `joins_package` is false when it writes elsewhere.
    Generate { joins_package: bool },
    /// `init`, which only foretells where `generate` will stop.
    Init,
    /// `submit`: the hub does not read the configuration.
    Submit,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Beside the default suite.
    pub suites: Vec<Suite>,
    /// The platforms that were named. If none were, those of the configuration count, else `olm-v0`.
    pub platforms: Platforms,
    pub purpose: Purpose,
    /// `--namespace`, else the configuration's.
    pub namespace: Option<String>,
    /// Leaves out the checks over a package, for a caller that has a cluster's state in the place of history.
    pub without_history: bool,
    /// The releases that were asked for are being added, so they also answer for the upgrades that lead on from them.
    pub are_new: bool,
    /// The Kubernetes release that the bundle must install on.
    pub kubernetes: Option<Version>,
    /// The OpenShift release that the bundle must install on.
    pub openshift: Option<Version>,
}

impl Options {
    /// Fills in what the user left open from the configuration.
    pub fn or_configured(&self, config: &Config) -> Result<Self> {
        let mut configured = Platforms::NONE;
        for (index, name) in config.settings.platforms.iter().enumerate() {
            let at = config.node().get("platforms").item(index);
            configured = configured | Platforms::parse(name).map_err(|error| error.at(at))?;
        }
        let is_open = self.platforms.is_empty() && self.targets().next().is_none();
        Ok(Self {
            namespace: self.namespace.clone().or_else(|| config.settings.namespace.clone()),
            platforms: if is_open { configured } else { self.platforms },
            ..self.clone()
        })
    }

    /// The releases that `kubernetes` and `openshift` name.
    fn targets(&self) -> impl Iterator<Item = Distribution> {
        let kubernetes = self.kubernetes.iter().map(|version| Distribution::Kubernetes(version.minor));
        kubernetes.chain(self.openshift.iter().map(|version| Distribution::OpenShift(OpenShiftRelease::of(version))))
    }

    /// The platforms that the run is about.
    ///
    /// A target release narrows the OLMs that were named without one. The suite `olm-v1` adds that OLM, and a hub's
    /// suite the v0 that the hub tests with.
    pub fn chosen(&self) -> Platforms {
        let mut chosen = self.platforms;
        if self.targets().next().is_some() {
            let open = Some(chosen & Platforms::GENERIC).filter(|open| !open.is_empty());
            let olms = open.unwrap_or(Platform::any(Olm::V0).into()).iter().map(|platform| platform.olm);
            let narrowed = olms.flat_map(|olm| self.targets().map(move |on| Platform { olm, on }));
            chosen = (chosen - Platforms::GENERIC) | narrowed.collect();
        }
        if !chosen.meets(Platforms::V0) && (chosen.is_empty() || self.for_a_hub()) {
            chosen = chosen | Platform::any(Olm::V0).into();
        }
        if !chosen.meets(Platforms::V1) && self.suites.contains(&Suite::OlmV1) {
            chosen = chosen | Platform::any(Olm::V1).into();
        }
        chosen
    }

    /// Whether a chosen platform has this OLM.
    pub fn uses(&self, olm: Olm) -> bool {
        self.chosen().meets(Platforms::with(olm))
    }

    pub fn has(&self, suite: Suite) -> bool {
        match suite {
            Suite::Default => true,
            Suite::OlmV1 => self.uses(Olm::V1),
            _ => self.suites.contains(&suite),
        }
    }

    /// The OpenShift pipelines relay the errors of OperatorHub's validators, and the certified one is the community
    /// one with more checks.
    pub fn runs(&self, rule: &Rule) -> bool {
        self.has(rule.suite)
            || (rule.suite == Suite::Operatorhub && self.for_a_hub())
            || (rule.suite == Suite::Community && self.has(Suite::Certified))
    }

    /// Whether the rule runs, and holds on a chosen platform.
    pub fn looks_for(&self, rule: &Rule) -> bool {
        self.runs(rule) && rule.scope.platforms.meets(self.chosen())
    }

    /// Whether a hub's suite is on. Each hub runs operator-sdk.
    pub fn for_a_hub(&self) -> bool {
        self.suites.iter().any(|suite| matches!(suite, Suite::Operatorhub | Suite::Community | Suite::Certified))
    }
}
