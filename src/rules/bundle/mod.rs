//! A bundle's layout, metadata and objects.

mod annotations;
mod collisions;
mod constraints;
mod dependencies;
pub mod dockerfile;
mod documents;
mod layout;
pub mod near_miss;
mod objects;
mod openshift;
pub mod owned;
mod pods;
pub mod properties;
pub mod references;
mod removed;
pub mod requirements;
mod size;

use super::Group;

pub const GROUPS: &[Group] = &[
    layout::GROUP,
    near_miss::GROUP,
    documents::GROUP,
    size::GROUP,
    annotations::GROUP,
    dockerfile::GROUP,
    dependencies::GROUP,
    constraints::GROUP,
    properties::GROUP,
    objects::GROUP,
    collisions::GROUP,
    owned::GROUP,
    references::GROUP,
    requirements::GROUP,
    removed::GROUP,
    openshift::GROUP,
    pods::GROUP,
];
