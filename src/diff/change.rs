//! What a comparison yields.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::yaml::Location;

/// How much a change matters. The order is that of the variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// Descriptions, icons and links.
    Cosmetic,
    /// Anything else that the cluster sees, and what cannot be classified.
    Notable,
    /// Wider grants, a pod gaining host access or capabilities, or a webhook reaching further.
    Privilege,
    /// Can stop an upgrade or a user's objects.
    Breaking,
}

impl Class {
    /// Every class, highest first.
    pub const ALL: [Self; 4] = [Self::Breaking, Self::Privilege, Self::Notable, Self::Cosmetic];
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cosmetic => "cosmetic",
            Self::Notable => "notable",
            Self::Privilege => "privilege",
            Self::Breaking => "breaking",
        })
    }
}

/// One difference in meaning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Change {
    /// How much it matters.
    pub class: Class,
    /// The kind of the object, else `Metadata` for what is in `metadata/` or `File` for what is no object.
    pub kind: String,
    /// The name of the object.
    pub name: String,
    /// A JSON pointer into the new object, or into the old one for what is gone. `""` is the whole object.
    pub path: String,
    /// Null for what is new.
    pub old: Value,
    /// Null for what is gone.
    pub new: Value,
    /// A sentence that stands alone in a log.
    pub message: String,
    /// The nearest place in the new bundle.
    pub location: Location,
}

/// Why a change is left out.
#[derive(Clone, Debug, PartialEq)]
pub enum Excuse {
    /// A tool or a server sets the field.
    Default,
    /// An ignore rule, with its reason if it gives one.
    Rule(Option<String>),
}

impl fmt::Display for Excuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Default => "ignored by default",
            Self::Rule(reason) => reason.as_deref().unwrap_or("matches an ignore rule"),
        })
    }
}

/// The changes from one bundle to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The new bundle's folder or image.
    pub bundle: Arc<Path>,
    /// What it was compared with. `None` for a first release, all of which is new.
    pub against: Option<Arc<Path>>,
    /// Highest class first.
    pub changes: Vec<Change>,
    pub(crate) ignored: Vec<(Change, Excuse)>,
}

impl Comparison {
    /// Whether the two mean the same, whatever the user chose to ignore.
    pub(crate) fn is_same(&self) -> bool {
        self.changes.is_empty() && self.ignored.iter().all(|(_, excuse)| *excuse == Excuse::Default)
    }
}
