//! What it means for a cluster when an object changes: shared by the upgrade rules, the diff and preflight.

pub mod immutable;
mod keyword;
pub mod schema;
