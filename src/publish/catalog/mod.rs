//! File-based catalogs: rendering their objects, and writing them as opm does.

pub mod bundle;
pub mod merge;
pub mod package;
mod stream;
pub mod template;

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::rules::catalog::{BUNDLE, CHANNEL, DEPRECATIONS, PACKAGE};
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

/// What tells an object from the others. It sorts as opm orders them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    pub package: String,
    rank: u8,
    schema: String,
    name: String,
}

impl Identity {
    pub fn of(object: &Value) -> Self {
        let text = |key: &str| {
            let mut entries = object.as_object().into_iter().flatten();
            entries.find(|(name, _)| name.eq_ignore_ascii_case(key)).and_then(|(_, it)| it.as_str()).unwrap_or_default()
        };
        let rank = match text("schema") {
            PACKAGE => 0,
            CHANNEL => 1,
            BUNDLE => 2,
            DEPRECATIONS => 4,
            _ => 3,
        };
        let package = text(if rank == 0 { "name" } else { "package" });
        Self { package: package.to_owned(), rank, schema: text("schema").to_owned(), name: text("name").to_owned() }
    }
}
