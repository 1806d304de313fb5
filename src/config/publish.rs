//! The `publish` section.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Publish {
    /// The default of `--image-template`, such as `example.com/{{ package }}-bundle:{{ version }}`.
    pub image_template: Option<String>,
    /// What a rendered catalog marks as deprecated.
    pub deprecations: Vec<Deprecation>,
    /// GitHub logins for the `ci.yaml` of a first submission, if the package has no such file.
    pub reviewers: Vec<String>,
    /// Let `submit` fit the CSV's `replaces` and `skips` to each hub's graph mode. The default is true where `package`
    /// is set, so that the releases are generated.
    pub fit_edges: Option<bool>,
}

impl super::Settings {
    pub fn fits_edges(&self) -> bool {
        self.publish.fit_edges.unwrap_or(self.package.is_some())
    }
}

/// With neither `channel` nor `version`, the whole package is deprecated.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Deprecation {
    /// A channel's name.
    pub channel: Option<String>,
    /// A version, or a range such as `<2.0.0`.
    pub version: Option<String>,
    /// What users are told.
    pub message: String,
}
