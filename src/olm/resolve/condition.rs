//! What a dependency asks of one bundle.

use std::fmt;

use serde_json::Value;

use super::Offer;
use crate::olm::range::Range;
use crate::olm::requirements::api_version;

#[derive(Debug)]
pub enum Condition {
    Api {
        group: String,
        version: String,
        kind: String,
    },
    Package {
        name: String,
        range: Range,
        written: String,
    },
    Label(String),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    /// None of them.
    Not(Vec<Condition>),
}

impl Condition {
    /// From a dependency's type, less `.required`, and its value. `None` for one that is malformed or has a CEL rule.
    pub fn parse(kind: &str, value: &Value) -> Option<Self> {
        let text = |key: &str| value[key].as_str().map(str::to_owned);
        match kind {
            "olm.gvk" => Some(Self::Api { group: text("group")?, version: text("version")?, kind: text("kind")? }),
            "olm.package" => {
                let written = text("versionRange").or_else(|| text("version"))?;
                Some(Self::Package { name: text("packageName")?, range: Range::parse(&written).ok()?, written })
            }
            "olm.label" => text("label").map(Self::Label),
            "olm.constraint" => Self::constraint(value),
            _ => None,
        }
    }

    fn constraint(value: &Value) -> Option<Self> {
        let key = ["gvk", "package", "all", "any", "not"].into_iter().find(|&key| !value[key].is_null())?;
        let parts = || value[key]["constraints"].as_array()?.iter().map(Self::constraint).collect::<Option<Vec<_>>>();
        match key {
            "all" => parts().map(Self::All),
            "any" => parts().map(Self::Any),
            "not" => parts().map(Self::Not),
            _ => Self::parse(&format!("olm.{key}"), &value[key]),
        }
    }

    pub fn is_met_by(&self, offer: &Offer) -> bool {
        match self {
            Self::Api { .. } => self.api_of(offer).is_some(),
            Self::Package { name, range, .. } => {
                offer.package == *name && offer.version.as_ref().is_some_and(|version| range.contains(version))
            }
            Self::Label(label) => offer.labels.contains(label),
            Self::All(parts) => parts.iter().all(|part| part.is_met_by(offer)),
            Self::Any(parts) => parts.iter().any(|part| part.is_met_by(offer)),
            Self::Not(parts) => !parts.iter().any(|part| part.is_met_by(offer)),
        }
    }

    /// The bundle's API that this names, if it names one.
    pub fn api_of<'a>(&self, offer: &'a Offer) -> Option<&'a super::ProvidedApi> {
        let Self::Api { group, version, kind } = self else { return None };
        offer.apis.iter().find(|api| api.kind == *kind && api.version == *version && api.group == *group)
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Api { group, version, kind } => write!(f, "the API `{kind}` of `{}`", api_version(group, version)),
            Self::Package { name, written, .. } => write!(f, "the package `{name}` at `{written}`"),
            Self::Label(label) => write!(f, "a bundle with the label `{label}`"),
            _ => f.write_str("a bundle that meets a constraint"),
        }
    }
}
