//! The CSV, and what OLM demands of it.

mod admission;
mod copied;
mod decode;
mod deployments;
pub mod examples;
mod identity;
pub mod kube_version;
mod metadata;
mod modes;
pub mod webhooks;

pub use decode::UNPARSABLE;

use super::Group;

/// The `Check` that runs a function of the CSV, the options and the findings on each CSV.
macro_rules! on_csv {
    ($check:path) => {
        $crate::rules::Check::Object(|object, options, findings| {
            if let Some(csv) = object.as_csv() {
                $check(csv, options, findings);
            }
        })
    };
}
pub(super) use on_csv;

pub const GROUPS: &[Group] = &[
    copied::GROUP,
    decode::GROUP,
    identity::GROUP,
    examples::GROUP,
    modes::GROUP,
    kube_version::GROUP,
    deployments::GROUP,
    webhooks::GROUP,
    admission::GROUP,
    metadata::GROUP,
];
