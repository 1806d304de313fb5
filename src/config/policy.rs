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

/// What will not work because of this entry. `release` and `submit` refuse until you have removed this key.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Mark(pub String);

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

/// Input that stays out of the bundle.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exclude {
    pub target: Selector,
    /// Only this webhook of a webhook configuration, or `conversion` for a CRD's.
    pub webhook: Option<String>,
    pub reason: Reason,
    pub breaks: Option<Mark>,
}

/// Input that goes into the bundle although generation would stop at it. The stop becomes a warning.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Accept {
    /// The id of the stop.
    pub rule: String,
    pub target: Selector,
    pub reason: Reason,
    pub breaks: Option<Mark>,
}

/// Bindings that stay files, with their roles, instead of becoming permissions of the CSV.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeepBinding {
    pub target: Selector,
    pub reason: Reason,
    pub breaks: Option<Mark>,
}
