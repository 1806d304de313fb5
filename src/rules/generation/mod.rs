//! What generation stops at or gives up.

use super::Group;

pub const GROUPS: &[Group] = &[];
