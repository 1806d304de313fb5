//! What OLM v1 refuses, and what goes wrong when it installs and upgrades.

mod content;
mod hooks;
pub mod objects;
mod order;
mod upgrade;
mod webhooks;

pub use content::can_install;
pub use order::reordered;
pub use upgrade::blocked;

use super::Group;

pub const GROUPS: &[Group] = &[content::GROUP, webhooks::GROUP, objects::GROUP, hooks::GROUP, upgrade::GROUP];
