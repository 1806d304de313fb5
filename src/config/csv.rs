//! What the maintainer says about the operator.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Fields of the ClusterServiceVersion. They outrank those of a base CSV.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Csv {
    /// A file with a CSV to take metadata from, in place of one among the manifests.
    pub base: Option<String>,
    /// The CSV's name. The default is `{{ package }}.v{{ version }}`.
    pub name: Option<String>,
    /// The default is the package's name.
    pub display_name: Option<String>,
    /// The long description, in Markdown.
    pub description: Option<Text>,
    /// An SVG, PNG, JPEG or GIF file.
    pub icon: Option<FileName>,
    pub keywords: Option<Vec<String>>,
    pub maintainers: Option<Vec<Maintainer>>,
    pub provider: Option<Provider>,
    pub links: Option<Vec<Link>>,
    pub maturity: Option<String>,
    /// Three numbers, such as `1.30.0`.
    pub min_kube_version: Option<String>,
    /// Such as `capabilities`, `categories`, `description`, `repository`, `support` and `createdAt`.
    pub annotations: BTreeMap<String, String>,
    /// Labels for the CSV alone, such as `operatorframework.io/arch.arm64`.
    pub labels: BTreeMap<String, String>,
    /// The Deployment whose image is the `containerImage` annotation. Needed when there are several.
    pub main_deployment: Option<String>,
    /// Hand-written entries for owned CRDs, matched by `name`: display names, descriptions, descriptors.
    pub owned: Vec<Map<String, Value>>,
    /// Folders of Go types, such as `api`, whose `+operator-sdk:csv` markers describe the owned CRDs. They take the place
    /// of the base CSV's entries. A `PROJECT` file beside this one limits that to the kinds that it lists.
    pub markers: Vec<String>,
    /// Put samples into `alm-examples` as they are written, with their namespace and status, as operator-sdk does.
    pub verbatim_examples: bool,
    /// CRDs that other operators must provide.
    pub required: Option<Vec<RequiredCrd>>,
    /// Built-in APIs that the cluster must serve.
    #[serde(rename = "nativeAPIs")]
    pub native_apis: Option<Vec<NativeApi>>,
}

/// Text, or `{file: PATH}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text, or `{file: PATH}`")]
pub enum Text {
    Inline(String),
    File(FileName),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileName {
    /// Relative to this file.
    pub file: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Maintainer {
    pub name: String,
    pub email: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub name: String,
    pub url: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RequiredCrd {
    /// `PLURAL.GROUP`.
    pub name: String,
    pub version: String,
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NativeApi {
    pub group: String,
    pub version: String,
    pub kind: String,
}

/// A kind that an APIService of the manifests serves. OLM waits until discovery lists it.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ApiService {
    pub group: String,
    /// The plural name of the resource.
    pub name: String,
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// An entry of `dependencies.yaml` or `properties.yaml`.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Property {
    pub r#type: String,
    pub value: Value,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Images {
    /// The operator's image, for the main container and every other that runs the same repository.
    pub operator: Option<String>,
    /// More images, each by the name of a container, `DEPLOYMENT/CONTAINER`, the name of a variable such as
    /// `RELATED_IMAGE_AGENT`, or the repository as the manifests write it. The value `operator` stands for the
    /// operator's own image.
    pub set: BTreeMap<String, String>,
    /// `false` leaves the containers' own images out of `relatedImages`, as operator-sdk does. Pinning lists them anyway.
    pub list_containers: Option<bool>,
    /// Images that the operator runs and that olmkit cannot find by itself. They may hold `{{ version }}`.
    pub related: Vec<RelatedImage>,
    /// Replace each tag by its digest, and record the digests in `olmkit.lock`.
    pub pin: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RelatedImage {
    pub name: String,
    pub image: String,
}
