//! File-based catalogs and hub submissions.

use super::Group;

pub const GROUPS: &[Group] = &[];
