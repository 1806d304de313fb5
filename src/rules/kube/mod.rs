//! What the API server demands of built-in objects.

use super::Group;

pub const GROUPS: &[Group] = &[];
