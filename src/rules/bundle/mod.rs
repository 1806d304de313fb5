//! The files, folders and metadata of a bundle.

use super::Group;

pub const GROUPS: &[Group] = &[];
