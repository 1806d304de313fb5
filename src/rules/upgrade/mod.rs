//! What goes wrong between two releases.

use super::Group;

pub const GROUPS: &[Group] = &[];
