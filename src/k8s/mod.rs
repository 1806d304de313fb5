//! What Kubernetes knows: objects, names, quantities, pods, RBAC, CRDs and their schemas, and what each release
//! removed. It is data, with no I/O.
//!
//! [`Object`], [`Deployment`] and [`Crd`] are views of a YAML node rather than decoded structures. They keep every
//! unknown field and every position, and they can be asked about a malformed object without failing.

pub mod change;
pub mod claims;
pub mod crd;
pub mod decode;
pub mod defaults;
mod deployment;
pub mod image;
pub mod kinds;
pub mod labels;
pub mod names;
pub mod object;
pub mod pod;
pub mod quantity;
pub mod rbac;
pub mod removals;
pub mod schema;
pub mod served;
pub mod shape;

pub use crd::Crd;
pub use deployment::Deployment;
pub use object::Object;
