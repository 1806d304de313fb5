//! Exceptions, each of which needs a reason.

use schemars::JsonSchema;
use serde::Deserialize;

use super::selector::Selector;

/// Why an exception is right. It is shown to whoever reads the report.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Reason(pub String);

impl TryFrom<String> for Reason {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() { Err("the reason is empty; say why this is acceptable") } else { Ok(Self(text)) }
    }
}

/// Findings that are known and accepted.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Allow {
    /// A rule id, as `olmkit rules` lists them.
    pub rule: String,
    /// One release, or a range in OLM's grammar such as `<2.0.0`. The default is every release.
    pub version: Option<String>,
    /// Only findings in the files of these objects.
    pub target: Option<Selector>,
    pub reason: Reason,
}
