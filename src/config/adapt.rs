//! Changes to the manifests that name what they change, and so survive upstream's next version.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::policy::{Mark, Reason};

/// A change that olmkit works out anew for each version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Adaptation {
    /// A webhook that covers only the operator's own kinds goes without its `namespaceSelector`.
    OwnKindWebhooks,
    /// A webhook that fails closed on pods or Deployments gets an `objectSelector` that spares the operator, in the
    /// place of a `namespaceSelector` that spared some namespaces.
    SpareOwnPods,
    /// Any other webhook goes without a `namespaceSelector` that only spared some namespaces.
    WiderWebhooks,
    /// Leader election, and the rights for it, move from another namespace into the install namespace.
    LeaderElection,
    /// What the operator's accounts may do in another namespace, they may do in every namespace.
    ForeignRoles,
    /// The scaffold's namespaces `system`, `myproject` and `my-namespace` stand for the install namespace.
    PlaceholderNamespaces,
    /// `system:serviceaccount:NAMESPACE:NAME` in a flag or a variable follows the install namespace.
    AccountNames,
    /// `runAsUser`, `runAsGroup` and `fsGroup` are removed, as OpenShift assigns them.
    RemoveFixedIds,
}

/// The flags or the environment variables of one container.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ContainerSettings {
    pub deployment: String,
    /// The default is `manager`, else the first that is not a proxy.
    pub container: Option<String>,
    /// Values by name. They may hold `{{ version }}`, and `$(POD_NAMESPACE)`. A flag with `null` gets no value.
    #[serde(default)]
    pub set: BTreeMap<String, Option<Scalar>>,
    /// Names to remove. That comes first.
    #[serde(default)]
    pub remove: Vec<String>,
}

/// Text, a whole number or a boolean.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(!try_from, extend("type" = ["string", "integer", "boolean"]))]
pub struct Scalar(#[schemars(with = "Value")] pub String);

impl TryFrom<Value> for Scalar {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Bool(_) => Ok(Self(value.to_string())),
            Value::Number(number) if number.is_i64() => Ok(Self(number.to_string())),
            _ => Err("this value must be text, a whole number or a boolean; put it in quotes"),
        }
    }
}

/// Settings in a YAML or JSON file that a ConfigMap holds. The file loses its comments.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ConfigFile {
    pub config_map: String,
    /// The key under `data`. It may be left out if there is only one.
    pub file: Option<String>,
    /// Values by their keys, joined with dots. `null` removes a key.
    pub set: BTreeMap<String, Value>,
}

/// OLM's serving certificate in a place where a program expects its own. Give `volume` or `path`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    pub deployment: String,
    /// A volume of its pods, which gets OLM's certificate in the place of what it held.
    pub volume: Option<String>,
    /// A folder at which each container gets a new volume with the certificate.
    pub path: Option<String>,
    /// The Deployment that OLM issues the certificate for, if this one serves no webhook or APIService itself.
    pub from: Option<String>,
    /// More file names, beside `tls.crt`, `tls.key` and `ca.crt`, each with what it holds.
    #[serde(default)]
    pub files: BTreeMap<String, CertificatePart>,
    pub breaks: Option<Mark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum CertificatePart {
    Certificate,
    Key,
    Ca,
}

/// Helm's hook Jobs stay out, with what only they use. Other hooks become ordinary objects.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HelmHooks {
    pub reason: Reason,
    pub breaks: Option<Mark>,
}

/// The API groups that webhooks cover in the place of `*`, which OLM refuses.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WildcardGroups {
    /// `""` is the core group.
    pub groups: Vec<String>,
    pub breaks: Option<Mark>,
}
