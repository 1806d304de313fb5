//! What OLM knows: bundles, packages, the upgrade graph, and what an install does to a cluster. It is data, with
//! no I/O.

pub mod bundle;
pub mod csv;
pub mod csv_shape;
pub mod file;
pub mod graph;
pub mod install;
pub mod kinds;
pub mod openshift;
pub mod overrides;
pub mod package;
pub mod platform;
pub mod properties;
pub mod range;
pub mod render;
pub mod requirements;
pub mod resolve;
pub mod rights;
pub mod serving;
mod store;
pub mod upgrade;
pub mod version;

pub use bundle::Bundle;
pub use csv::Csv;
pub use file::File;
pub use package::Package;
pub use store::Store;
