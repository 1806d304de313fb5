//! What the operator needs in order to run, once OLM has installed it.

use super::Group;

pub const GROUPS: &[Group] = &[];
