//! Good practice.

use super::Group;

pub const GROUPS: &[Group] = &[];
