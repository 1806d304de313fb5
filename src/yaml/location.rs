//! Places in files.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// A run of characters on one line. Lines and columns count from 1; line 0 means "unknown".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub line: u32,
    pub column: u32,
    /// In characters; 0 runs to the end of the line.
    pub length: u32,
}

impl Span {
    pub const UNKNOWN: Self = Self { line: 0, column: 0, length: 0 };

    pub fn is_known(self) -> bool {
        self.line != 0
    }
}

/// A file or folder, and a position in it where one is known.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub(crate) path: Arc<Path>,
    pub(crate) span: Span,
}

impl Location {
    pub(crate) fn new(path: &Arc<Path>, span: Span) -> Self {
        Self { path: Arc::clone(path), span }
    }

    /// The path as the caller named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line, from 1. `None` when the location is a whole file or folder.
    pub fn line(&self) -> Option<u32> {
        self.span.is_known().then_some(self.span.line)
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> Option<u32> {
        self.span.is_known().then_some(self.span.column)
    }
}

impl From<&Path> for Location {
    fn from(path: &Path) -> Self {
        Self { path: path.into(), span: Span::UNKNOWN }
    }
}

impl From<&Location> for Location {
    fn from(location: &Location) -> Self {
        location.clone()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if self.span.is_known() {
            write!(f, ":{}:{}", self.span.line, self.span.column)?;
        }
        Ok(())
    }
}
