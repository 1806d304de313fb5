//! A fix as data: edits to files, which `olmkit fix` applies and from which a help's snippet is printed.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::text::one_line;
pub use crate::yaml::edit::NewValue;
use crate::yaml::edit::indented;
use crate::yaml::{self, Location, Node};

/// One way to mend a finding. Its edits are applied together or not at all.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, in the imperative.
    pub title: String,
    /// A safe fix keeps what the maintainer meant. An unsafe one makes a choice for them, and needs `--unsafe`.
    pub safe: bool,
    pub(crate) edits: Vec<Edit>,
}

/// One change to one file.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Set(Place, NewValue),
    Append(Place, NewValue),
    Remove(Place),
    RenameKey(Place, String),
    Quote(Place),
    ReplaceText(PathBuf, String),
    CreateFile(PathBuf, String),
    Rewrite(PathBuf, Rewriter),
    DeleteFile(PathBuf),
}

impl Edit {
    /// Where in a YAML file, unless it changes a whole file.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Set(place, _) | Self::Append(place, _) | Self::RenameKey(place, _) => Some(place),
            Self::Remove(place) | Self::Quote(place) => Some(place),
            _ => None,
        }
    }

    /// The file that it changes.
    pub fn file(&self) -> &Path {
        match self {
            Self::ReplaceText(file, _) | Self::CreateFile(file, _) | Self::Rewrite(file, _) => file,
            Self::DeleteFile(file) => file,
            Self::Set(place, _)
            | Self::Append(place, _)
            | Self::Remove(place)
            | Self::RenameKey(place, _)
            | Self::Quote(place) => place.start.path(),
        }
    }
}

/// From a file's bytes to better ones, or `None` if there are none.
#[derive(Clone, Copy, Debug)]
pub struct Rewriter(pub fn(&[u8]) -> Option<Vec<u8>>);

/// Functions cannot be compared; a fix's title tells two apart.
impl PartialEq for Rewriter {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Fix {
    pub(crate) fn safe(title: impl Into<String>) -> Self {
        Self { title: title.into(), safe: true, edits: Vec::new() }
    }

    /// An unsafe fix.
    pub(crate) fn choice(title: impl Into<String>) -> Self {
        Self { safe: false, ..Self::safe(title) }
    }

    fn with(mut self, edit: Edit) -> Self {
        self.edits.push(edit);
        self
    }

    /// Gives the place this value. The maps that lead to it are made where they are missing.
    pub(crate) fn set(self, place: impl Into<Place>, content: impl Into<NewValue>) -> Self {
        self.with(Edit::Set(place.into(), content.into()))
    }

    /// Adds an item to the list at the place, unless it is there. A missing list is made.
    pub(crate) fn append(self, list: impl Into<Place>, item: impl Into<NewValue>) -> Self {
        self.with(Edit::Append(list.into(), item.into()))
    }

    /// Takes a key out of its map, or an item out of its list.
    pub(crate) fn remove(self, place: impl Into<Place>) -> Self {
        self.with(Edit::Remove(place.into()))
    }

    /// Gives the key that leads to the place another name.
    pub(crate) fn rename_key(self, place: impl Into<Place>, name: impl Into<String>) -> Self {
        self.with(Edit::RenameKey(place.into(), name.into()))
    }

    /// Makes a bare number or boolean the string that it is spelt as, so that `1.10` keeps its zero.
    pub(crate) fn quote(self, place: impl Into<Place>) -> Self {
        self.with(Edit::Quote(place.into()))
    }

    /// Writes the whole file, which need not exist.
    pub(crate) fn replace_text(self, file: &Path, text: impl Into<String>) -> Self {
        self.with(Edit::ReplaceText(file.into(), text.into()))
    }

    /// Like [`Self::replace_text`], for text that is too costly to work out unless the fix is applied.
    pub(crate) fn rewrite(self, file: &Path, rewriter: fn(&[u8]) -> Option<Vec<u8>>) -> Self {
        self.with(Edit::Rewrite(file.into(), Rewriter(rewriter)))
    }

    /// Never over a file that exists.
    pub(crate) fn create_file(self, file: &Path, text: impl Into<String>) -> Self {
        self.with(Edit::CreateFile(file.into(), text.into()))
    }

    pub(crate) fn delete_file(self, file: &Path) -> Self {
        self.with(Edit::DeleteFile(file.into()))
    }

    /// The edits as YAML for a help text. What cannot be shown as YAML is a comment.
    pub(crate) fn snippet(&self) -> String {
        let mut out = String::new();
        let mut open: Option<&Place> = None;
        for edit in &self.edits {
            let _ = match edit {
                Edit::Set(place, content) | Edit::Append(place, content) => {
                    let is_item = matches!(edit, Edit::Append(..));
                    let (parents, body) = match place.keys.split_last() {
                        Some((last, parents)) if !is_item => (parents, content.as_entry(last)),
                        _ if is_item => (&place.keys[..], content.as_item()),
                        _ => (&place.keys[..], content.text()),
                    };
                    let shared = match open.replace(place).filter(|open| open.start == place.start) {
                        Some(open) => open.keys.iter().zip(parents).take_while(|(a, b)| a == b).count(),
                        None if place.start.line().is_some() => {
                            let _ = writeln!(out, "# at {}", place.start);
                            0
                        }
                        None => 0,
                    };
                    for (depth, key) in parents.iter().enumerate().skip(shared) {
                        let _ = writeln!(out, "{}{}:", "  ".repeat(depth), yaml::to_flow(&key.as_str().into()));
                    }
                    write!(out, "{}", indented(&body, 2 * parents.len()))
                }
                Edit::Remove(place) => writeln!(out, "# remove {place}"),
                Edit::Quote(place) => writeln!(out, "# quote {place}"),
                Edit::RenameKey(place, name) => writeln!(out, "# rename {place} to `{}`", one_line(name)),
                Edit::ReplaceText(file, _) | Edit::Rewrite(file, _) => writeln!(out, "# rewrite {}", file.display()),
                Edit::CreateFile(file, _) => writeln!(out, "# create {}", file.display()),
                Edit::DeleteFile(file) => writeln!(out, "# delete {}", file.display()),
            };
        }
        out.trim_end().to_owned()
    }
}

/// A value in a YAML file: a node that is written there, or the top of the file, and keys to follow from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// Where the node's key, or the list item, begins. Without a line it is the file's first document.
    pub(crate) start: Location,
    pub(crate) keys: Vec<String>,
    /// Whether `start` names the node itself. A fix is not applied to a place that is only near.
    pub(crate) exact: bool,
}

impl Place {
    /// The top of a file, which need not exist.
    pub fn file(path: &Path) -> Self {
        Self { start: path.into(), keys: Vec::new(), exact: true }
    }

    /// A node that is written in a file. For one that may be absent, start above it and go on with [`Self::at`].
    pub fn of(node: Node<'_>) -> Self {
        let start = node.key_location();
        Self { exact: node.exists() && start.line().is_some(), start, keys: Vec::new() }
    }

    /// Follows keys joined by dots.
    pub fn at(self, path: &str) -> Self {
        path.split('.').fold(self, Self::key)
    }

    /// Follows one key, which may hold dots.
    pub fn key(mut self, key: &str) -> Self {
        self.keys.push(key.to_owned());
        self
    }
}

impl From<Node<'_>> for Place {
    fn from(node: Node<'_>) -> Self {
        Self::of(node)
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.keys[..] {
            [] => write!(f, "the entry at {}", self.start),
            _ => write!(f, "`{}` in {}", one_line(&self.keys.join(".")), self.start),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_snippet_shows_entries_as_they_would_stand_in_the_file() {
        let top = || Place::file(Path::new("olmkit.yaml"));
        let entry = |name| NewValue::fields([("target", json!({"name": name})), ("reason", json!("unused"))]);
        let fix = Fix::choice("leave both out")
            .append(top().at("exclude"), entry("a").comment("why"))
            .append(top().at("exclude"), entry("b"))
            .set(top().at("automatic.labels"), false)
            .remove(top().at("namespace"));
        let expected = "exclude:\n  # why\n  - target: {name: a}\n    reason: unused\n  - target: {name: b}\n    \
                        reason: unused\nautomatic:\n  labels: false\n# remove `namespace` in olmkit.yaml";
        assert_eq!(fix.snippet(), expected);
    }
}
