//! What OLM v1 refuses.

use super::Group;

pub const GROUPS: &[Group] = &[];
