//! Manifests to a bundle: a pure function.

pub mod history;
