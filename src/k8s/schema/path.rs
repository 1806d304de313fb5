//! Where a walk has got to. It lives on the stack, and costs nothing until it is shown.

use std::fmt;

#[derive(Clone, Copy, Debug)]
pub enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
    /// Every item of a list, or every value of a map.
    Each(&'a Path<'a>),
}

impl<'a> Path<'a> {
    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    pub fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }

    pub fn is_root(&self) -> bool {
        matches!(self, Self::Root)
    }
}

/// `spec.ports[0].name`; nothing for the root.
impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Key(Self::Root, key) => f.write_str(key),
            Self::Key(parent, key) => write!(f, "{parent}.{key}"),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
            Self::Each(parent) => write!(f, "{parent}[*]"),
        }
    }
}
