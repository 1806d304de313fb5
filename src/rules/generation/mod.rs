//! What generation stops at, gives up or changes. [`crate::generate`] reports these.

pub mod access;
pub mod certificates;
pub mod content;
pub mod input;
pub mod losses;
pub mod serving;

use super::Group;

pub const GROUPS: &[Group] =
    &[input::GROUP, losses::GROUP, access::GROUP, serving::GROUP, certificates::GROUP, content::GROUP];
