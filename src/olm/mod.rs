//! What OLM knows: bundles, packages, the upgrade graph, and what an install does to a cluster. It is data, with
//! no I/O.

pub mod bundle;
pub mod csv;
pub mod file;
pub mod graph;
pub mod kinds;
pub mod openshift;
pub mod package;
pub mod platform;
pub mod range;
pub mod rbac;
mod store;
pub mod version;

pub use bundle::Bundle;
pub use csv::Csv;
pub use file::File;
pub use package::Package;
pub use store::Store;
