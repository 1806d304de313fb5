//! Variants of one configuration: its named targets, and the flags of one run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use semver::Version;
use serde::Deserialize;

use super::lock::Flags;
use super::upgrade::{Explicit, Release};
use super::{Config, Settings, checks};
use crate::error::{Error, Result};
use crate::text::quoted_list;
use crate::yaml::{self, Document, Node, Part};

/// The lists that a target adds to. It replaces any other.
const ADDED: [&str; 11] = [
    "patches",
    "objects",
    "exclude",
    "accept",
    "allow",
    "keepBindings",
    "adapt",
    "flags",
    "env",
    "configFiles",
    "certificates",
];

/// What `--target NAME` changes: any key but `targets`. Maps are merged, and lists of patches, objects, exceptions
/// and adaptations are added to. `source` and everything else is replaced.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Target(pub Settings);

impl Config {
    /// The file, as it was named.
    pub fn path(&self) -> Arc<Path> {
        self.node().location().path
    }

    /// The folder that the file's paths are relative to.
    pub fn dir(&self) -> PathBuf {
        self.path().parent().map(Path::to_owned).unwrap_or_default()
    }

    /// Whether the package's bundles are generated from a source, and not kept by hand.
    pub fn generates(&self) -> bool {
        self.settings.source.is_some() || self.settings.targets.values().any(|target| target.0.source.is_some())
    }

    /// The configuration with the named targets folded in, in order. Each value keeps its line.
    pub fn with_targets(mut self, names: &[String]) -> Result<Self> {
        for name in names {
            let (root, target) = (self.node(), self.node().get("targets").get(name));
            if !target.exists() {
                let help = match self.settings.targets.len() {
                    0 => "add it under `targets:`".to_owned(),
                    _ => format!("it has {}", quoted_list(self.settings.targets.keys())),
                };
                return Err(Error::new(format!("the configuration has no target `{name}`"))
                    .at(root.get("targets"))
                    .with_help(help));
            }
            let mut folded = Part::from(root);
            let (channels, default) = (target.get("channels"), root.get("defaultChannel").str());
            if channels.is_set() && channels.strings().all(|channel| channel != default) {
                folded.set("defaultChannel", Part::default());
            }
            for (key, value) in target.entries().filter(|(_, value)| value.is_set()) {
                let own = root.get(key);
                let new = match key {
                    "source" => value.into(),
                    _ if value.is_seq() && ADDED.contains(&key) => {
                        Part::list(own.items().chain(value.items())).at(value)
                    }
                    _ => merged(own, value),
                };
                folded.set(key, new);
            }
            let document = folded.finish(root);
            self = self.with_document(document)?;
        }
        Ok(self)
    }

    pub(super) fn with_document(mut self, document: Document) -> Result<Self> {
        self.settings = yaml::deserialize(document.root())?;
        self.document = document;
        checks::check(&self)?;
        Ok(self)
    }

    /// The configuration as one run sees it: with its targets, its variables filled in, and its flags on top.
    pub fn for_run(self, flags: &Flags, version: &Version) -> Result<Self> {
        let overrides = &flags.overrides;
        let mut config = self.with_targets(&flags.targets)?.expanded(&overrides.variables, version)?;
        let settings = &mut config.settings;
        settings.namespace = flags.namespace.clone().or(settings.namespace.take());
        settings.image_labels.extend(overrides.image_labels.clone());
        settings.images.pin = overrides.pin.unwrap_or(settings.images.pin);
        for image in &overrides.images {
            settings.csv.annotations.retain(|key, _| key != "containerImage" || image.contains('='));
            match image.split_once('=') {
                Some((name, image)) => drop(settings.images.set.insert(name.to_owned(), image.to_owned())),
                None => settings.images.operator = Some(image.clone()),
            }
        }
        if !overrides.channels.is_empty() {
            let default = settings.default_channel.take().or(settings.release_channels().into_iter().next());
            // A release into one side channel must not make that the package's default.
            let none = (overrides.channels.len() == 1).then(String::new);
            settings.default_channel = default.filter(|it| it.is_empty() || overrides.channels.contains(it)).or(none);
            settings.channels.clone_from(&overrides.channels);
        }
        settings.default_channel = overrides.default_channel.clone().or(settings.default_channel.take());
        if let Some(replaces) = overrides.replaces.clone() {
            let edges = &mut settings.upgrade.edges;
            match edges.iter_mut().rfind(|explicit| explicit.release.0 == *version) {
                Some(explicit) => explicit.replaces = Some(replaces),
                None => edges.push(Explicit {
                    release: Release(version.clone()),
                    replaces: Some(replaces),
                    skips: None,
                    skip_range: None,
                }),
            }
        }
        Ok(config)
    }
}

fn merged<'a>(base: Node<'a>, over: Node<'a>) -> Part<'a> {
    if !(base.is_map() && over.is_map()) {
        return over.into();
    }
    let mut part = Part::from(base);
    for (key, value) in over.entries().filter(|(_, value)| value.is_set()) {
        part.set(key, merged(base.get(key), value));
    }
    part
}
