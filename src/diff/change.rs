//! What a comparison yields.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::text::count;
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
    /// It only repeats the release's version or a container's image.
    pub(crate) is_routine: bool,
}

impl Change {
    /// Without values.
    pub(super) fn new(class: Class, (kind, name): (&str, &str), path: String, message: String, at: Location) -> Self {
        let (kind, name) = (kind.to_owned(), name.to_owned());
        Self { class, kind, name, path, old: Value::Null, new: Value::Null, message, location: at, is_routine: false }
    }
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
    /// The changes as a person reads them: with one in place of all the routine ones.
    pub(crate) fn digest(&self) -> Vec<Cow<'_, Change>> {
        let (routine, others): (Vec<_>, Vec<_>) = self.changes.iter().partition(|change| change.is_routine);
        let Some(&version) = routine.iter().find(|change| change.path == "/spec/version") else {
            return self.changes.iter().map(Cow::Borrowed).collect();
        };
        let echoes = count(routine.len() - 1, "other field");
        let message = format!("{}, with {echoes} following it or an image", version.message);
        let mut digest: Vec<_> = others.into_iter().map(Cow::Borrowed).collect();
        let first_notable = digest.partition_point(|change| change.class > Class::Notable);
        digest.insert(first_notable, Cow::Owned(Change { message, ..version.clone() }));
        digest
    }

    /// Whether the two mean the same, whatever the user chose to ignore.
    pub(crate) fn is_same(&self) -> bool {
        self.changes.is_empty() && self.ignored.iter().all(|(_, excuse)| *excuse == Excuse::Default)
    }
}
