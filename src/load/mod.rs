//! Manifests, bundles and packages from files, a URL, a command, git or an image.

pub mod assets;
pub mod bundles;
pub mod catalog;
pub mod discover;
pub mod folder;
pub mod git;
pub mod http;
pub mod image;
pub mod offline;
pub mod source;
pub mod tls;

pub use crate::olm::Store;
