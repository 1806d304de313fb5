//! Objects, bundles, packages, versions and the upgrade graph: data, with no I/O.
//!
//! [`Object`], [`Csv`] and [`Crd`] are views of a YAML node rather than decoded structures. They keep every
//! unknown field and every position, and they can be asked about a malformed object without failing.

mod assets;
pub mod bundle;
pub mod change;
pub mod crd;
pub mod csv;
pub mod fate;
pub mod file;
pub mod finding;
pub mod graph;
pub mod image;
pub mod kinds;
pub mod labels;
pub mod names;
pub mod object;
pub mod openshift;
pub mod package;
pub mod range;
pub mod rbac;
pub mod rule;
mod store;
pub mod version;

pub use assets::Assets;
pub use bundle::Bundle;
pub use crd::Crd;
pub use csv::Csv;
pub use file::File;
pub use object::Object;
pub use package::Package;
pub use store::Store;
