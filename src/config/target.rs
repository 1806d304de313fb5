//! Named variants of a package's bundle.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::csv::InstallMode;
use super::patch::Patch;
use super::policy::{Accept, Exclude};
use super::{Config, Settings};
use crate::error::{Error, Result};
use crate::text::quoted_list;

/// What `--target NAME` changes. Patches, objects, exceptions and labels are added; the rest replaces.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Target {
    pub patches: Vec<Patch>,
    pub objects: Vec<Map<String, Value>>,
    pub exclude: Vec<Exclude>,
    pub accept: Vec<Accept>,
    pub labels: BTreeMap<String, String>,
    pub namespace: Option<String>,
    pub channels: Option<Vec<String>>,
    pub install_modes: Option<Vec<InstallMode>>,
    pub openshift_versions: Option<String>,
}

impl Config {
    /// The file, as it was named.
    pub fn path(&self) -> Arc<Path> {
        self.node().location().path
    }

    /// The folder that the file's paths are relative to.
    pub fn dir(&self) -> PathBuf {
        self.path().parent().map(Path::to_owned).unwrap_or_default()
    }

    /// The configuration with the named targets folded in, in order.
    pub fn with_targets(mut self, names: &[String]) -> Result<Self> {
        for name in names {
            let Some(target) = self.settings.targets.get(name).cloned() else {
                let help = match self.settings.targets.len() {
                    0 => "add it under `targets:`".to_owned(),
                    _ => format!("it has {}", quoted_list(self.settings.targets.keys())),
                };
                return Err(Error::new(format!("the configuration has no target `{name}`"))
                    .at(self.node().get("targets"))
                    .with_help(help));
            };
            self.settings.fold(target);
            self.targets.push(name.clone());
        }
        Ok(self)
    }
}

impl Settings {
    fn fold(&mut self, target: Target) {
        self.patches.extend(target.patches);
        self.objects.extend(target.objects);
        self.exclude.extend(target.exclude);
        self.accept.extend(target.accept);
        self.labels.extend(target.labels);
        self.namespace = target.namespace.or(self.namespace.take());
        self.install_modes = target.install_modes.or(self.install_modes.take());
        self.openshift_versions = target.openshift_versions.or(self.openshift_versions.take());
        if let Some(channels) = target.channels {
            self.default_channel.take_if(|default| !channels.contains(default));
            self.channels = channels;
        }
    }
}
