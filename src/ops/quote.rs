//! Reading the source lines that a report or an error points at.

pub use crate::report::write_error;
