//! What OLM v1 refuses to install.

mod content;
mod webhooks;

use super::Group;

pub const GROUPS: &[Group] = &[content::GROUP, webhooks::GROUP];
