//! What the two community catalogs demand.

use super::Group;

pub const GROUPS: &[Group] = &[];
