//! Whether a bundle installs and upgrades on a platform.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::Finding;
use super::scope::Stage;
use crate::olm::platform::{Platform, Platforms};

/// How an install or an upgrade ends. The order is that of the variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outlook {
    /// Nothing was found that gets in its way.
    Ok,
    /// It depends on the cluster, on users' objects, or on releases that were not given.
    Depends,
    /// It fails, loses data or leaves the operator broken.
    Fails,
}

impl fmt::Display for Outlook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Depends => "depends",
            Self::Fails => "fails",
        })
    }
}

/// What becomes of one bundle on one platform.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The bundle's folder or image.
    pub bundle: Arc<Path>,
    /// The OLM and the cluster.
    pub platform: Platform,
    /// A first install.
    pub install: Outlook,
    /// The upgrades that lead to this bundle. They are never better off than the install.
    pub upgrade: Outlook,
    /// The first finding that decides `install`.
    pub(crate) install_cause: Option<Arc<Finding>>,
    /// The first finding that decides `upgrade`. There is none if that depends on releases that were not given.
    pub(crate) upgrade_cause: Option<Arc<Finding>>,
    pub(crate) release: Arc<JudgedRelease>,
}

/// The release that verdicts are about.
#[derive(Debug, PartialEq)]
pub struct JudgedRelease {
    pub package: String,
    /// Its version, else its folder.
    pub label: String,
    /// Whether it is the newest of its package among those that were checked.
    pub is_newest: bool,
}

impl Verdict {
    /// One for each platform, on which the install is `ok` until findings are weighed.
    pub(crate) fn before_findings(
        bundle: &Arc<Path>,
        release: JudgedRelease,
        platforms: Platforms,
        upgrade: Outlook,
    ) -> Vec<Self> {
        let release = Arc::new(release);
        let on = |platform| Self {
            bundle: Arc::clone(bundle),
            platform,
            install: Outlook::Ok,
            upgrade,
            install_cause: None,
            upgrade_cause: None,
            release: Arc::clone(&release),
        };
        platforms.iter().map(on).collect()
    }

    /// Worsens one bundle's verdicts by a finding in it, to `worst` at most.
    pub(crate) fn weigh(verdicts: &mut [Self], finding: &Finding, worst: Outlook) {
        let (fails, depends) = (finding.fails_on(), finding.depends_on());
        if (fails | depends).is_empty() {
            return;
        }
        let mut shared = None;
        for verdict in verdicts.iter_mut().filter(|verdict| (fails | depends).contains(verdict.platform)) {
            let outlook = if fails.contains(verdict.platform) { worst } else { Outlook::Depends };
            let mut cause = || Some(Arc::clone(shared.get_or_insert_with(|| Arc::new(finding.clone()))));
            if outlook > verdict.upgrade || (outlook == verdict.upgrade && verdict.upgrade_cause.is_none()) {
                (verdict.upgrade, verdict.upgrade_cause) = (outlook, cause());
            }
            if outlook > verdict.install && finding.rule.scope.stage == Some(Stage::Install) {
                (verdict.install, verdict.install_cause) = (outlook, cause());
            }
        }
    }
}
