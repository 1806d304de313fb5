//! Advice that no tool enforces.

mod csv;
pub mod images;
mod objects;

use super::Group;
use crate::yaml::Node;

pub const GROUPS: &[Group] = &[csv::GROUP, images::GROUP, objects::GROUP];

/// Whether the list `key` of an RBAC rule has any of `wanted`.
fn lists(rule: Node<'_>, key: &str, wanted: &[&str]) -> bool {
    rule.get(key).strings().any(|item| wanted.contains(&item))
}
