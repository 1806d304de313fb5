//! What OLM v1 refuses to install.

mod content;
mod order;
mod webhooks;

pub use content::can_install;
pub use order::reordered;

use super::Group;

pub const GROUPS: &[Group] = &[content::GROUP, webhooks::GROUP];
