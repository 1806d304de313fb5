//! File-based catalogs as data: their objects, rendering, merging and templates. It does no I/O.

pub mod bundle;
pub mod exclusions;
pub mod merge;
mod object;
pub mod openshift;
pub mod package;
pub mod shape;
mod stream;
mod syntax;
pub mod template;

pub use crate::olm::graph::field;
pub use object::{
    BUNDLE, CHANNEL, DEPRECATIONS, Identity, METADATA_PROPERTY, Members, OBJECT_PROPERTY, PACKAGE, by_package, name_of,
    package_of, properties, version_of,
};
pub use syntax::Syntax;
