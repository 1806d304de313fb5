//! Writing a catalog's objects as opm does.

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::yaml;

/// How a catalog's objects are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// Documents that each start with `---`.
    #[default]
    Yaml,
    /// Objects one after another.
    Json,
}

impl Syntax {
    pub(crate) fn write(self, object: &Value) -> String {
        if self == Self::Yaml {
            return format!("---\n{}", yaml::to_string(object));
        }
        let mut bytes = Vec::new();
        // Writing a `Value` to memory cannot fail.
        let _ = object.serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(b"    ")));
        format!("{}\n", String::from_utf8_lossy(&bytes))
    }

    /// The customary place of a package's objects in a catalog.
    pub(crate) fn file_of(self, package: &str) -> String {
        format!("{package}/catalog.{}", if self == Self::Yaml { "yaml" } else { "json" })
    }
}
