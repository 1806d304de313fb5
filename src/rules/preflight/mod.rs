//! What only a live cluster shows.

use super::Group;

pub const GROUPS: &[Group] = &[];
