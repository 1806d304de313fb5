//! The `diff` section.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::Deserialize;

use super::policy::Reason;
use super::selector::Selector;
use crate::olm::range::Range;
use crate::olm::version;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Diff {
    /// Changes to leave out, beside `caBundle`, `createdAt` and the fields that a server sets.
    pub ignore: Vec<Ignore>,
}

/// Changes that are counted, but neither shown nor judged.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    /// Only changes to these objects. The deployments of the CSV also match as objects of the kind `Deployment`.
    pub target: Option<Selector>,
    /// The fields, each with all that lies below it.
    pub paths: Vec<PathPattern>,
    /// Only changes that this release brings in, or a range in OLM's grammar. The default is every release.
    pub version: Option<Releases>,
    pub reason: Option<Reason>,
}

/// One version, or a range such as `<2.0.0`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Releases(#[schemars(with = "String")] pub Range);

impl TryFrom<String> for Releases {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let exact = version::tolerant(&text).map(|exact| exact.to_string());
        Range::parse(exact.as_deref().unwrap_or(&text))
            .map(Self)
            .map_err(|why| format!("`{text}` is neither a version nor a range: {why}"))
    }
}

/// A JSON pointer. `*` is any text within one step, `**` is any number of steps, and a list item may be given by name.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct PathPattern(#[schemars(with = "String")] Vec<String>);

impl PathPattern {
    /// Unescaped.
    pub(crate) fn steps(&self) -> &[String] {
        &self.0
    }
}

impl FromStr for PathPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.is_empty() && !text.starts_with('/') {
            return Err(format!("`{text}` is not a JSON pointer; start it with `/`, as in `/spec/replicas`"));
        }
        if text.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
            return Err(format!("`{text}` is not a JSON pointer; within a key, write `~` as `~0` and `/` as `~1`"));
        }
        Ok(Self(text.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect()))
    }
}

impl TryFrom<String> for PathPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
