//! Where a fault holds, and what it stops there.

use super::rule::{Severity, Suite};
use crate::olm::platform::Platforms;

/// What a fault gets in the way of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Any install of the bundle, and so each upgrade to it as well.
    Install,
    /// Only an upgrade from an earlier release.
    Upgrade,
}

/// What a rule's declaration may say beyond its suite and severity.
#[derive(Clone, Copy, Debug)]
pub enum Tag {
    /// It holds only on OLM v0.
    V0,
    /// It holds only on OLM v1.
    V1,
    /// It holds on both OLMs.
    Both,
    /// It concerns the install.
    Install,
    /// It concerns the upgrade.
    Upgrade,
    /// Its warnings mean that the outcome depends on the cluster. Other warnings are only advice.
    Depends,
    /// `generate` stops at it, where it only warns of other errors in the bundle that it made.
    StopsGenerate,
    /// `init` writes nothing after it, as the input is no basis for a configuration.
    StopsInit,
}

/// What a rule's [`Tag`]s come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    pub platforms: Platforms,
    /// `None` for a rule that blocks no platform, such as a hub's or a command's own.
    pub stage: Option<Stage>,
    pub depends: bool,
    pub stops_generate: bool,
    pub stops_init: bool,
    /// The path of the module that declares the rule, by which the reference pages are divided.
    pub module: &'static str,
}

impl Scope {
    /// Without tags, the default suite is about installing on either OLM, and `olm-v1` about installing there.
    pub const fn of(suite: Suite, module: &'static str) -> Self {
        let (platforms, stage) = match suite {
            Suite::Default => (Platforms::EVERY, Some(Stage::Install)),
            Suite::OlmV1 => (Platforms::V1, Some(Stage::Install)),
            _ => (Platforms::EVERY, None),
        };
        Self { platforms, stage, depends: false, stops_generate: false, stops_init: false, module }
    }

    /// Of two tags that disagree, the later counts.
    pub const fn with(mut self, tags: &[Tag]) -> Self {
        let [tag, rest @ ..] = tags else { return self };
        match tag {
            Tag::V0 => self.platforms = Platforms::V0,
            Tag::V1 => self.platforms = Platforms::V1,
            Tag::Both => self.platforms = Platforms::EVERY,
            Tag::Install => self.stage = Some(Stage::Install),
            Tag::Upgrade => self.stage = Some(Stage::Upgrade),
            Tag::Depends => self.depends = true,
            Tag::StopsGenerate => self.stops_generate = true,
            Tag::StopsInit => self.stops_init = true,
        }
        self.with(rest)
    }
}

/// What a check said of one finding, before the user's choices had their say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    pub severity: Severity,
    /// Where the finding is true. Elsewhere it is not reported.
    pub holds: Platforms,
    /// Where it is certain to fail. Unless the check says, that is wherever an error holds.
    pub fails: Option<Platforms>,
    /// Where the outcome depends on the cluster. Unless the check says, that follows from [`Tag::Depends`].
    pub depends: Option<Platforms>,
}
