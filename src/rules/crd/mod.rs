//! What the API server demands of a CRD, and what the CSV says about the CRD's resources.

pub mod cel;
mod conversion;
mod definition;
mod examples;
mod field_path;
mod openapi;
mod versions;

use super::Group;

pub const GROUPS: &[Group] = &[definition::GROUP, versions::GROUP, conversion::GROUP, openapi::GROUP, examples::GROUP];
