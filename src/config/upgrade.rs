//! The `upgrade` section.

use schemars::JsonSchema;
use semver::Version;
use serde::Deserialize;

use crate::olm::range::Range;
use crate::olm::version;

/// How new releases join the upgrade graph, and what earlier ones did to stored versions.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Upgrade {
    /// When the manifests drop a CRD version that clusters may have stored, put it back from the release history
    /// with `served: false`.
    pub keep_stored_versions: bool,
    /// Releases whose operator rewrites the objects of an old version and takes it off `status.storedVersions`.
    pub migrations: Vec<Migration>,
    /// Give each new release an `olm.skipRange` over the earlier ones, back to the latest migrating release.
    pub skip_range: bool,
    /// Edges of single releases, in place of the derived ones.
    pub edges: Vec<Explicit>,
}

/// The version of a release, such as `1.4.0`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Release(#[schemars(with = "String")] pub Version);

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        version::tolerant(&text).map(Self).ok_or_else(|| format!("`{text}` is not a version such as `1.4.0`"))
    }
}

/// A range in OLM's grammar, such as `>=1.2.0 <1.4.0`. An empty one stands for none.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct SkipRange(pub String);

impl TryFrom<String> for SkipRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match Range::parse(&text) {
            Err(why) if !text.is_empty() => Err(format!("`{text}` is not a range that OLM reads: {why}")),
            _ => Ok(Self(text)),
        }
    }
}

/// One release that migrates one CRD away from some versions.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Migration {
    /// It must still list the versions, and store another.
    pub release: Release,
    /// The CRD's name, such as `widgets.example.com`.
    pub crd: String,
    /// The API versions that are no longer stored once the release has run.
    pub versions: Vec<String>,
}

/// The edges into one release. A key that is left out is derived.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Explicit {
    pub release: Release,
    /// A version or a CSV name; `""` for none.
    pub replaces: Option<String>,
    /// Versions or CSV names.
    pub skips: Option<Vec<String>>,
    pub skip_range: Option<SkipRange>,
}

impl Upgrade {
    /// The releases that are declared to migrate `crd` away from `version`.
    pub fn migrating<'a>(&'a self, crd: &'a str, version: &'a str) -> impl Iterator<Item = &'a Version> + Clone {
        let covers = move |migration: &&Migration| {
            migration.crd == crd && migration.versions.iter().any(|listed| listed == version)
        };
        self.migrations.iter().filter(covers).map(|migration| &migration.release.0)
    }
}
