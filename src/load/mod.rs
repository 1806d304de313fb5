//! Manifests, bundles and packages from files, a URL, a command, git or an image.

pub mod discover;
pub mod folder;
pub mod git;
pub mod http;
pub mod image;
mod store;

pub use store::Store;
