//! The platforms of a bundle's images.

use super::Group;

pub const GROUPS: &[Group] = &[];
