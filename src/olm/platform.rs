//! Where a bundle is installed: one of the two OLMs, on some cluster.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};
use std::str::FromStr;

use super::openshift::{self, OpenShiftRelease};
use super::version;
use crate::error::{Error, Result};
use crate::k8s::removals::NEWEST_KNOWN;
use crate::text;

/// The two generations of the Operator Lifecycle Manager.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Olm {
    /// operator-lifecycle-manager, with Subscriptions and CSVs.
    #[default]
    V0,
    /// operator-controller, with ClusterExtensions.
    V1,
}

impl Olm {
    /// As `--platform` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::V0 => "olm-v0",
            Self::V1 => "olm-v1",
        }
    }
}

impl fmt::Display for Olm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::V0 => "OLM v0",
            Self::V1 => "OLM v1",
        })
    }
}

/// What an OLM runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Distribution {
    /// A current Kubernetes cluster of no particular release.
    Any,
    /// Kubernetes of this minor release.
    Kubernetes(u64),
    OpenShift(OpenShiftRelease),
}

/// One OLM on one kind of cluster, written as `olm-v0`, `olm-v1`, `kubernetes-1.34` or `openshift-4.20`.
///
/// The last two mean OLM v0, unless `-olm-v1` follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Platform {
    pub(crate) olm: Olm,
    pub(crate) on: Distribution,
}

/// Minor releases above these share the last place in a [`Platforms`].
const LAST_KUBERNETES: u64 = 63;
const LAST_OPENSHIFT: u64 = 31;

impl Platform {
    pub(crate) const fn any(olm: Olm) -> Self {
        Self { olm, on: Distribution::Any }
    }

    /// The minor of its Kubernetes, if it has a particular one.
    pub(crate) fn kubernetes(self) -> Option<u64> {
        match self.on {
            Distribution::Any => None,
            Distribution::Kubernetes(minor) => Some(minor),
            Distribution::OpenShift(release) => Some(release.kubernetes().minor),
        }
    }

    pub(crate) fn openshift(self) -> Option<OpenShiftRelease> {
        if let Distribution::OpenShift(release) = self.on { Some(release) } else { None }
    }

    /// Fails for an OpenShift release that does not come with this OLM.
    pub(crate) fn new(olm: Olm, on: Distribution) -> Result<Self> {
        match on {
            Distribution::OpenShift(release) if olm == Olm::V1 && release < openshift::FIRST_WITH_V1 => {
                Err(Error::new(format!("OpenShift {release} has no OLM v1"))
                    .with_help(format!("it comes with {} and later", openshift::FIRST_WITH_V1)))
            }
            _ => Ok(Self { olm, on }),
        }
    }

    /// Whether it is the next release after `last`, with the same OLM.
    pub(crate) fn follows(self, last: Self) -> bool {
        let is_next = match (last.on, self.on) {
            (Distribution::Kubernetes(last), Distribution::Kubernetes(own)) => last + 1 == own,
            (Distribution::OpenShift(last), Distribution::OpenShift(own)) => last.next() == own,
            _ => false,
        };
        is_next && last.olm == self.olm
    }

    fn bit(self) -> u64 {
        match self.on {
            Distribution::Any => 0,
            Distribution::Kubernetes(minor) => minor.clamp(1, LAST_KUBERNETES),
            Distribution::OpenShift(OpenShiftRelease { major, minor }) => {
                (if major > 4 { 96 } else { 64 }) + minor.min(LAST_OPENSHIFT)
            }
        }
    }

    fn at_bit(olm: Olm, bit: u64) -> Self {
        let on = match bit {
            0 => Distribution::Any,
            1..64 => Distribution::Kubernetes(bit),
            _ => Distribution::OpenShift(OpenShiftRelease { major: bit / 32 + 2, minor: bit % 32 }),
        };
        Self { olm, on }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.on {
            Distribution::Any => return f.write_str(self.olm.name()),
            Distribution::Kubernetes(minor) => write!(f, "kubernetes-1.{minor}")?,
            Distribution::OpenShift(release) => write!(f, "openshift-{release}")?,
        }
        f.write_str(if self.olm == Olm::V1 { "-olm-v1" } else { "" })
    }
}

impl serde::Serialize for Platform {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl FromStr for Platform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase();
        let named = [Olm::V0, Olm::V1].into_iter().find_map(|olm| Some((olm, name.strip_suffix(olm.name())?)));
        let (olm, cluster) = match named {
            Some((olm, "")) => return Ok(Self::any(olm)),
            Some((olm, cluster)) => (olm, cluster.strip_suffix('-').unwrap_or_default()),
            None => (Olm::V0, name.as_str()),
        };
        let on = cluster.split_once('-').and_then(|(product, number)| {
            let version = version::tolerant(number).filter(|it| number.contains('.') && it.pre.is_empty())?;
            match (product, version.major, version.minor) {
                ("kubernetes", 1, 1..=LAST_KUBERNETES) => Some(Distribution::Kubernetes(version.minor)),
                ("openshift", 4 | 5, ..=LAST_OPENSHIFT) => {
                    Some(Distribution::OpenShift(OpenShiftRelease::of(&version)))
                }
                _ => None,
            }
        });
        let unknown = || {
            Error::new(format!("`{text}` is not a platform")).with_help(
                "write `olm-v0`, `olm-v1`, `kubernetes-1.34`, `openshift-4.20`, `openshift-4.20-olm-v1` or `all`",
            )
        };
        Self::new(olm, on.ok_or_else(unknown)?)
    }
}

/// A set of platforms: for each OLM, one bit for each distribution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Platforms([u128; 2]);

impl Platforms {
    pub const NONE: Self = Self([0, 0]);
    pub const EVERY: Self = Self([u128::MAX, u128::MAX]);
    /// OLM v0, on whatever cluster.
    pub const V0: Self = Self([u128::MAX, 0]);
    /// OLM v1, on whatever cluster.
    pub const V1: Self = Self([0, u128::MAX]);
    /// Either OLM on any OpenShift release.
    pub const OPENSHIFT: Self = Self([u128::MAX << 64; 2]);
    /// Just `olm-v0` and `olm-v1`, which name no release.
    pub const GENERIC: Self = Self([1, 1]);

    pub const fn with(olm: Olm) -> Self {
        match olm {
            Olm::V0 => Self::V0,
            Olm::V1 => Self::V1,
        }
    }

    /// What `all` stands for: both OLMs, each known OpenShift release with the OLMs that it has, and Kubernetes
    /// from the oldest of those on.
    pub fn known() -> Self {
        let oldest = openshift::KNOWN[0].kubernetes().minor;
        Self::EVERY.filter(|platform| match platform.on {
            Distribution::Any => true,
            Distribution::Kubernetes(minor) => platform.olm == Olm::V0 && (oldest..=NEWEST_KNOWN).contains(&minor),
            Distribution::OpenShift(release) => {
                openshift::KNOWN.contains(&release) && (platform.olm == Olm::V0 || release >= openshift::FIRST_WITH_V1)
            }
        })
    }

    /// One platform's name, or `all`.
    pub fn parse(name: &str) -> Result<Self> {
        if name.trim().eq_ignore_ascii_case("all") {
            Ok(Self::known())
        } else {
            name.parse::<Platform>().map(Self::from)
        }
    }

    /// What `--platform` was given.
    pub fn parse_all(names: &[String]) -> Result<Self> {
        names.iter().try_fold(Self::NONE, |all, name| Ok(all | Self::parse(name)?))
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub fn contains(self, platform: Platform) -> bool {
        self.meets(platform.into())
    }

    /// Whether the two have a platform in common.
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn filter(self, keep: impl Fn(Platform) -> bool) -> Self {
        self.iter().filter(|&platform| keep(platform)).collect()
    }

    /// Those with OLM v0 first; then Kubernetes before OpenShift, oldest first.
    pub fn iter(self) -> impl Iterator<Item = Platform> + Clone {
        [Olm::V0, Olm::V1].into_iter().zip(self.0).flat_map(|(olm, bits)| {
            let remaining = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
            remaining.take_while(|&bits| bits != 0).map(move |bits| Platform::at_bit(olm, bits.trailing_zeros().into()))
        })
    }
}

/// Neighbouring releases are folded, as in "olm-v0 and openshift-4.12 to 4.15".
impl fmt::Display for Platforms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all: Vec<Platform> = self.iter().collect();
        let runs = all.chunk_by(|&last, next| next.follows(last));
        f.write_str(&text::list(runs.map(|run| match (run[0], run[run.len() - 1]) {
            (first, last) if first == last => first.to_string(),
            (first, last) => {
                let olm = if first.olm == Olm::V1 { " with OLM v1" } else { "" };
                let [first, last] = [first, last].map(|platform| Platform { olm: Olm::V0, ..platform }.to_string());
                format!("{first} to {}{olm}", last.split_once('-').map_or("", |(_, release)| release))
            }
        })))
    }
}

impl From<Platform> for Platforms {
    fn from(platform: Platform) -> Self {
        Self([1 << platform.bit(); 2]) & Self::with(platform.olm)
    }
}

impl FromIterator<Platform> for Platforms {
    fn from_iter<I: IntoIterator<Item = Platform>>(platforms: I) -> Self {
        platforms.into_iter().fold(Self::NONE, |set, platform| set | platform.into())
    }
}

impl BitOr for Platforms {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

impl BitAnd for Platforms {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

impl Sub for Platforms {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self([self.0[0] & !other.0[0], self.0[1] & !other.0[1]])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_known_platform_is_read_back_from_its_name() {
        for platform in Platforms::known().iter() {
            assert_eq!(platform.to_string().parse::<Platform>().ok(), Some(platform));
        }
        assert_eq!(Platforms::EVERY.iter().collect::<Platforms>(), Platforms::EVERY);
    }

    #[test]
    fn names_are_read_as_people_type_them() {
        for name in ["OpenShift-4.20", " openshift-v4.20", "openshift-4.20.3", "openshift-4.20-olm-v0"] {
            assert_eq!(name.parse::<Platform>().map(|it| it.to_string()).ok().as_deref(), Some("openshift-4.20"));
        }
        for name in ["", "olm", "olm-v2", "openshift", "openshift-4", "openshift-3.11", "kubernetes-4.20", "xolm-v1"] {
            assert!(name.parse::<Platform>().is_err(), "{name}");
        }
        assert!("openshift-4.17-olm-v1".parse::<Platform>().is_err());
    }

    #[test]
    fn neighbouring_releases_are_folded() {
        assert_eq!(
            Platforms::known().to_string(),
            format!(
                "olm-v0, kubernetes-1.25 to 1.{NEWEST_KNOWN}, openshift-4.12 to 5.1, olm-v1 and \
                 openshift-4.18 to 5.1 with OLM v1"
            )
        );
    }
}
