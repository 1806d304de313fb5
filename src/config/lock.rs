//! `olmkit.lock`: the digest that each image tag had when it was first pinned.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use crate::error::{Error, Result};
use crate::k8s::image;
use crate::olm::File;
use crate::yaml;

pub const FILE_NAME: &str = "olmkit.lock";
const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Lock {
    /// From a reference, as the manifests write it, to its digest.
    #[serde(default)]
    pub images: BTreeMap<String, String>,
}

impl Lock {
    pub fn parse(file: &File) -> Result<Self> {
        if let Some(error) = file.syntax_error() {
            return Err(error.in_file(&file.path));
        }
        let Some(root) = file.root() else { return Ok(Self::default()) };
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
        let content = yaml::to_string(&json!({"format": FORMAT, "images": self.images}));
        format!("# Written by olmkit. Delete a line to pin that image anew.\n{content}")
    }
}
