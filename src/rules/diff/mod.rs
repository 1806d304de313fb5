//! Changes to published releases.

use super::Group;

pub const GROUPS: &[Group] = &[];
