//! Turns Kubernetes manifests into OLM operator bundles, and proves that they install and upgrade.
//!
//! ```no_run
//! let mut options = olmkit::ValidateOptions::default();
//! options.paths.push("bundles/flux".into());
//! let report = olmkit::validate(&options)?;
//! for finding in &report.findings {
//!     println!("{}: {}", finding.location, finding.message);
//! }
//! assert!(!report.fails(olmkit::Severity::Error));
//! # Ok::<(), olmkit::Error>(())
//! ```

mod catalog;
mod cluster;
mod config;
mod diff;
mod error;
mod finding;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;
mod generate;
mod k8s;
mod limits;
mod load;
mod olm;
mod ops;
mod publish;
mod report;
mod rules;
mod text;
mod yaml;

pub use config::lock::Overrides;
pub use diff::{Change, Class, Comparison};
pub use error::{Error, Result};
pub use finding::fate::{Accounted, Fate};
pub use finding::fix::Fix;
pub use finding::rule::{Rule, Severity, Suite};
pub use finding::verdict::{Outlook, Verdict};
pub use finding::{Finding, NotChecked};
pub use olm::platform::Platform;
pub use ops::Progress;
pub use ops::generate::{GenerateOptions, generate};
pub use ops::release::{ReleaseOptions, release};
pub use ops::validate::{ValidateOptions, validate};
pub use report::{Format, Report};
pub use rules::{all as rules, find as rule};
pub use yaml::Location;

/// What the `olmkit` binary needs beyond the library's API. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::config::schema;
    pub use crate::load::offline::go_offline;
    pub use crate::ops::quote::write_error;
    pub use crate::ops::{
        catalog, describe, diff, doctor, fix, graph, image, init, migrate, preflight, render, submit, subscription,
    };
}
