//! A bundle's layout, metadata and objects.

pub mod removals;

use super::Group;

pub const GROUPS: &[Group] = &[];
