//! `olmkit.lock`: the digest that each image tag had when it was first pinned, and the flags that made each bundle.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::{Error, Result};
use crate::k8s::image;
use crate::olm::File;
use crate::yaml;

pub const FILE_NAME: &str = "olmkit.lock";
const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Lock {
    /// From a reference, as the manifests write it, to its digest.
    pub images: BTreeMap<String, String>,
    /// By the bundle's folder, as seen from the lock's.
    pub bundles: BTreeMap<String, Record>,
}

/// How one bundle was made, where the configuration alone does not tell.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    pub version: String,
    /// It was made by `release`, so generating it again takes these flags too.
    #[serde(skip_serializing_if = "is_default")]
    pub released: bool,
    /// In a folder that holds one release after another: the CSV that it replaces, or `""`.
    #[serde(skip_serializing_if = "is_default")]
    pub follows: Option<String>,
    /// `--from`, as seen from the lock's folder.
    #[serde(skip_serializing_if = "is_default")]
    pub from: Vec<String>,
    #[serde(flatten)]
    pub flags: Flags,
}

/// The flags that bear on a bundle's content.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
pub struct Flags {
    #[serde(skip_serializing_if = "is_default")]
    pub targets: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub namespace: Option<String>,
    #[serde(flatten)]
    pub overrides: Overrides,
}

/// What one run changes in the configuration, as a Makefile would pass it.
#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Overrides {
    /// Each is the operator's image, or `NAME=IMAGE` as in the key `images.set`.
    #[serde(skip_serializing_if = "is_default")]
    pub images: Vec<String>,
    /// In the place of the configured channels.
    #[serde(skip_serializing_if = "is_default")]
    pub channels: Vec<String>,
    /// `""` names none.
    #[serde(skip_serializing_if = "is_default")]
    pub default_channel: Option<String>,
    /// A version or a CSV's name; `""` for none.
    #[serde(skip_serializing_if = "is_default")]
    pub replaces: Option<String>,
    /// Values for `{{ name }}`.
    #[serde(skip_serializing_if = "is_default")]
    pub variables: BTreeMap<String, String>,
    /// Whether tags are replaced by digests.
    #[serde(skip_serializing_if = "is_default")]
    pub pin: Option<bool>,
    /// Labels for the bundle image alone.
    #[serde(skip_serializing_if = "is_default")]
    pub image_labels: BTreeMap<String, String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Flags {
    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    /// These flags, and those of `earlier` that they leave open.
    pub fn or(self, earlier: &Self) -> Self {
        let (new, old) = (self.overrides, earlier.overrides.clone());
        let either = |new: Vec<String>, old: Vec<String>| if new.is_empty() { old } else { new };
        let name = |image: &str| image.split_once('=').map(|(name, _)| name.to_owned());
        let mut images = old.images;
        images.retain(|old| new.images.iter().all(|new| name(new) != name(old)));
        images.extend(new.images);
        Self {
            targets: either(self.targets, earlier.targets.clone()),
            namespace: self.namespace.or(earlier.namespace.clone()),
            overrides: Overrides {
                images,
                default_channel: new.default_channel.or(old.default_channel.filter(|_| new.channels.is_empty())),
                channels: either(new.channels, old.channels),
                replaces: new.replaces.or(old.replaces),
                variables: old.variables.into_iter().chain(new.variables).collect(),
                pin: new.pin.or(old.pin),
                image_labels: old.image_labels.into_iter().chain(new.image_labels).collect(),
            },
        }
    }

    /// As they are typed.
    pub fn to_arguments(&self) -> Vec<String> {
        let Overrides { images, channels, default_channel, replaces, variables, pin, image_labels } = &self.overrides;
        let list = |items: &[String]| Some(items.join(",")).filter(|text| !text.is_empty());
        let single = [
            ("target", list(&self.targets)),
            ("namespace", self.namespace.clone()),
            ("channels", list(channels)),
            ("default-channel", default_channel.clone()),
            ("replaces", replaces.clone()),
        ];
        let pairs = [("set", variables), ("image-label", image_labels)]
            .into_iter()
            .flat_map(|(flag, map)| map.iter().map(move |(name, value)| (flag, format!("{name}={value}"))));
        let quoted = |value: String| match value.chars().all(|c| c.is_alphanumeric() || "._-+/,:@=".contains(c)) {
            true if !value.is_empty() => value,
            _ => format!("'{}'", value.replace('\'', r"'\''")),
        };
        (single.into_iter().filter_map(|(flag, value)| Some((flag, value?))))
            .chain(images.iter().map(|image| ("image", image.clone())))
            .chain(pairs)
            .map(|(flag, value)| format!("--{flag} {}", quoted(value)))
            .chain(pin.map(|pin| if pin { "--pin" } else { "--no-pin" }.to_owned()))
            .collect()
    }
}

impl Lock {
    pub fn parse(file: &File) -> Result<Self> {
        let tree = yaml::parse_settings(file.bytes().unwrap_or_default()).map_err(|error| error.in_file(&file.path))?;
        let Some(root) = tree.documents(&file.path).next() else { return Ok(Self::default()) };
        if root.get("format").as_int() != Some(FORMAT.into()) {
            let help = "upgrade olmkit, or delete the file to pin every image anew";
            return Err(Error::new(format!("this is not a lock file of format {FORMAT}"))
                .at(root.get("format"))
                .with_help(help));
        }
        if let Some((_, digest)) = root.get("images").entries().find(|(_, digest)| !image::is_digest(digest.str())) {
            return Err(Error::new(format!("{digest} is not a digest"))
                .at(digest)
                .with_help("delete the line to pin this image anew"));
        }
        yaml::deserialize(root)
    }

    pub fn to_text(&self) -> String {
        let images = yaml::to_string(&json!({"format": FORMAT, "images": self.images}));
        let mut text = format!("# Written by olmkit. Delete a line to pin that image anew.\n{images}");
        if !self.bundles.is_empty() {
            text += "# How each bundle was made, so that `olmkit generate --check` can make it again.\n";
            text += &yaml::to_string(&json!({"bundles": self.bundles}));
        }
        text
    }
}
