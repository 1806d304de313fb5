//! OpenShift releases, and the annotation that selects them.

pub mod constraints;
mod features;

use std::fmt;

use semver::Version;

pub use features::{FIRST_WITH_V1, Feature, KNOWN};

use super::bundle::key;
use super::{Bundle, version};

/// An OpenShift release such as 4.18.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OpenShiftRelease {
    pub major: u64,
    pub minor: u64,
}

impl OpenShiftRelease {
    /// The first release that has OLM.
    pub const FIRST: Self = Self::four(1);

    pub const fn four(minor: u64) -> Self {
        Self { major: 4, minor }
    }

    pub fn of(version: &Version) -> Self {
        Self { major: version.major, minor: version.minor }
    }

    /// `v4.12` or `4.12`. A patch number is allowed, and ignored.
    pub fn parse(text: &str) -> Option<Self> {
        version::tolerant(text).filter(|version| version.pre.is_empty()).as_ref().map(Self::of)
    }

    /// Whether it is past `limit`. 4.23 and 5.0 are one release under two names: `normalizeOCPVersion` in
    /// openshift/operator-framework-olm ebb467559, `pkg/controller/operators/openshift/helpers.go`.
    pub fn exceeds(self, limit: Self) -> bool {
        self > limit && self.kubernetes() != limit.kubernetes()
    }

    /// The release after this one.
    pub fn next(self) -> Self {
        let known = KNOWN.windows(2).find(|pair| pair[0] == self);
        known.map_or(Self { minor: self.minor + 1, ..self }, |pair| pair[1])
    }

    /// The Kubernetes release inside it. From 4.3 on they are 13 minors apart; 5.0 is level with 4.23.
    pub fn kubernetes(self) -> Version {
        let minor = match (self.major, self.minor) {
            (..4, _) | (4, ..2) => 13,
            (4, 2) => 14,
            (4, minor) => minor.saturating_add(13),
            (_, minor) => minor.saturating_add(36),
        };
        Version::new(1, minor, 0)
    }

    /// The first release whose Kubernetes is at least 1.`minor`.
    pub fn first_with_kubernetes(minor: u64) -> Self {
        match minor {
            ..14 => Self::FIRST,
            14 => Self::four(2),
            _ => Self::four((minor - 13).max(3)),
        }
    }
}

impl fmt::Display for OpenShiftRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The releases that `com.redhat.openshift.versions` selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions {
    pub min: OpenShiftRelease,
    /// Inclusive; `None` for all later releases.
    pub max: Option<OpenShiftRelease>,
}

impl Versions {
    /// What a bundle without the annotation gets.
    pub const ALL: Self = Self { min: OpenShiftRelease::FIRST, max: None };

    /// `v4.12` (and later), `v4.12-v4.15`, `=v4.12` (alone), or the obsolete `v4.5,v4.6` (the lowest and later).
    /// The error says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let release = |text: &str| {
            OpenShiftRelease::parse(text).ok_or_else(|| format!("`{}` is not a release like `v4.12`", text.trim()))
        };
        if let Some((min, max)) = text.split_once('-') {
            let (min, max) = (release(min)?, release(max)?);
            return if min <= max { Ok(Self { min, max: Some(max) }) } else { Err("it runs backwards".to_owned()) };
        }
        if let Some(only) = text.trim().strip_prefix('=') {
            return release(only).map(|only| Self { min: only, max: Some(only) });
        }
        let listed = text.split(',').map(release).collect::<Result<Vec<_>, _>>()?;
        Ok(Self { min: listed.into_iter().min().unwrap_or(OpenShiftRelease::FIRST), max: None })
    }

    /// The bundle's annotation, or [`Self::ALL`] if it has none. `None` if it does not parse.
    pub fn of(bundle: &Bundle) -> Option<Self> {
        match bundle.annotation(key::OPENSHIFT_VERSIONS).filter(|node| !node.is_empty()) {
            Some(node) => Self::parse(&node.text()).ok(),
            None => Some(Self::ALL),
        }
    }

    pub fn contains(self, release: OpenShiftRelease) -> bool {
        self.min <= release && self.max.is_none_or(|max| release <= max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_selects_its_releases() {
        for (text, min, max) in
            [("v4.12", 12, None), ("4.9-4.12", 9, Some(12)), ("=v4.10", 10, Some(10)), ("v4.6, v4.5", 5, None)]
        {
            assert_eq!(
                Versions::parse(text),
                Ok(Versions { min: OpenShiftRelease::four(min), max: max.map(OpenShiftRelease::four) })
            );
        }
        for text in ["", "latest", ">=v4.12", "v4.12-", "v4.15-v4.12", "v4.1-v4.2-v4.3", "=v4.5,v4.6"] {
            assert!(Versions::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn releases_map_to_kubernetes_and_back() {
        for (openshift, kubernetes) in [(1, 13), (2, 14), (3, 16), (9, 22), (21, 34)] {
            assert_eq!(OpenShiftRelease::four(openshift).kubernetes().minor, kubernetes);
            assert_eq!(OpenShiftRelease::first_with_kubernetes(kubernetes), OpenShiftRelease::four(openshift));
        }
    }
}
