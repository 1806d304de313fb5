//! What the API server demands of a CRD.

use super::Group;

pub const GROUPS: &[Group] = &[];
