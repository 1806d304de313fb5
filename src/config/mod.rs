//! `olmkit.yaml`: its keys, its schema, and the selectors and patches that it holds.
//!
//! Doc comments on these types are the descriptions in the published JSON Schema.

pub mod diff;
pub mod policy;
pub mod publish;
pub mod selector;
pub mod upgrade;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::model::File;
use crate::model::rule::Severity;
use crate::yaml::{self, Document, Node, Oddity};

pub const FILE_NAME: &str = "olmkit.yaml";

/// How olmkit builds and checks one package.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(title = "olmkit.yaml")]
pub struct Settings {
    /// The package's name in catalogs. Needed to generate.
    pub package: Option<String>,
    /// The namespace that the operator is meant to be installed in.
    pub namespace: Option<String>,
    /// The channels of new releases. The default is `stable`.
    pub channels: Vec<String>,
    /// The default is the first of `channels`.
    pub default_channel: Option<String>,
    /// Earlier releases that are not folders of this package: bundles, packages or image references.
    pub previous: Vec<String>,
    /// Findings to leave out, each with its reason.
    pub allow: Vec<policy::Allow>,
    /// Another severity for a rule, by its id.
    pub severity: BTreeMap<String, Severity>,
    /// Upgrade edges and stored versions.
    pub upgrade: upgrade::Upgrade,
    /// What `diff` leaves out.
    pub diff: diff::Diff,
    /// Catalogs and hub submissions.
    pub publish: publish::Publish,
}

/// The settings, with the tree that they were read from so that a finding can point at an entry.
#[derive(Clone, Debug)]
pub struct Config {
    pub settings: Settings,
    document: Document,
}

impl Config {
    pub fn parse(file: &File) -> Result<Self> {
        if let Some(error) = file.syntax_error() {
            return Err(error.in_file(&file.path));
        }
        let (Some(tree), Some(root)) = (file.tree(), file.root()) else {
            return Ok(Self { document: Document::from_json(&serde_json::Value::Null, &file.path), ..Self::default() });
        };
        if let Some(second) = file.documents().nth(1) {
            return Err(Error::new("the configuration has a second document")
                .at(second)
                .with_help("remove the `---` above it"));
        }
        for oddity in tree.oddities() {
            if let Oddity::DuplicateKey { key, first, second, .. } = oddity {
                let message = format!("the key `{key}` is already on line {}", first.line);
                return Err(Error::new(message).at(file.location(*second)).with_help("merge the two entries"));
            }
        }
        Ok(Self { settings: yaml::deserialize(root)?, document: Document::new(tree, root) })
    }

    /// The file's tree.
    pub fn node(&self) -> Node<'_> {
        self.document.root()
    }
}

impl Default for Config {
    fn default() -> Self {
        Self { settings: Settings::default(), document: Document::from_json(&serde_json::Value::Null, FILE_NAME) }
    }
}

/// The JSON Schema of `olmkit.yaml`.
pub fn schema() -> serde_json::Value {
    schemars::schema_for!(Settings).to_value()
}
