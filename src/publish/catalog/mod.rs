//! The former place of [`crate::catalog`].

pub use crate::catalog::{Syntax, package, template};
