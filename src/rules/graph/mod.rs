//! The upgrade graph.

use super::Group;

pub const GROUPS: &[Group] = &[];
