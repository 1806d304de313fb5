//! The CSV, and what OLM demands of it.

use super::Group;

pub const GROUPS: &[Group] = &[];
