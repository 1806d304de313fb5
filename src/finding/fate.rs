//! What became of each input object.

use serde::Serialize;

use crate::yaml::Location;

/// Where an input object ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Fate {
    /// A file of the bundle.
    File,
    /// Part of the CSV.
    Inlined,
    /// OLM makes its own.
    Replaced,
    /// Not in the bundle.
    Dropped,
}

impl Fate {
    /// As the JSON output spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Inlined => "inlined",
            Self::Replaced => "replaced",
            Self::Dropped => "dropped",
        }
    }
}

/// One input object and its fate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Accounted {
    /// Its kind.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Where it ended.
    pub fate: Fate,
    /// Why, or exactly where.
    pub reason: String,
    /// Where it was read.
    pub location: Location,
}
