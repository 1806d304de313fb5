//! One entry of a bundle or package folder.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::yaml::{self, Location, Node, Span, SyntaxError, Tree};

/// The bytes of a file and, once asked for, their tree. Identical files of a package share one.
#[derive(Debug)]
pub struct Content {
    bytes: Vec<u8>,
    tree: OnceLock<Result<Arc<Tree>, SyntaxError>>,
    pub packed: Packed,
}

/// What has been worked out about the length of some bytes under gzip.
#[derive(Debug, Default)]
pub struct Packed {
    pub estimate: OnceLock<usize>,
    pub exact: OnceLock<usize>,
}

impl Content {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, tree: OnceLock::new(), packed: Packed::default() }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn tree(&self) -> Result<&Arc<Tree>, &SyntaxError> {
        self.tree.get_or_init(|| yaml::parse(&self.bytes).map(Arc::new)).as_ref()
    }
}

#[derive(Clone, Debug)]
pub enum FolderEntry {
    File(Arc<Content>),
    Folder,
    /// With the reason.
    Unreadable(String),
}

#[derive(Clone, Debug)]
pub struct File {
    /// As shown to the user.
    pub path: Arc<Path>,
    /// Below the bundle or package folder, with `/` between the parts.
    pub relative: String,
    pub entry: FolderEntry,
}

impl File {
    pub fn new(dir: &Path, relative: impl Into<String>, entry: FolderEntry) -> Self {
        let relative = relative.into();
        Self { path: dir.join(&relative).into(), relative, entry }
    }

    pub fn name(&self) -> &str {
        self.relative.rsplit('/').next().unwrap_or_default()
    }

    /// Whether it lies directly in `folder`.
    pub fn is_in(&self, folder: &str) -> bool {
        self.relative.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/')).is_some_and(|it| !it.contains('/'))
    }

    pub fn content(&self) -> Option<&Arc<Content>> {
        if let FolderEntry::File(content) = &self.entry { Some(content) } else { None }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        self.content().map(|content| content.bytes())
    }

    /// `None` when it is no readable file, or does not parse.
    pub fn tree(&self) -> Option<&Arc<Tree>> {
        self.content()?.tree().ok()
    }

    pub fn syntax_error(&self) -> Option<&SyntaxError> {
        self.content()?.tree().err()
    }

    pub fn documents(&self) -> impl Iterator<Item = Node<'_>> + Clone {
        self.tree().into_iter().flat_map(|tree| tree.documents(&self.path))
    }

    /// The first document, which is the only one that OLM v0 reads.
    pub fn root(&self) -> Option<Node<'_>> {
        self.tree()?.documents(&self.path).next()
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(&self.path, span)
    }
}

impl From<&File> for Location {
    fn from(file: &File) -> Self {
        file.location(Span::UNKNOWN)
    }
}
