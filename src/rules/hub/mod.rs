//! What the hubs demand: OperatorHub.io, the OpenShift community catalog and Red Hat's certified catalog.
//!
//! All three run operator-sdk, so the rules of the suite `operatorhub` run for each. The last two share a pipeline, so
//! those of `community` run for both. A check that only one hub makes asks whether that hub's own suite was chosen.

mod certified;
pub mod ci;
mod edges;
pub mod existence;
mod features;
mod fields;
mod history;
mod labels;
mod listing;
pub mod npm;
mod numbers;
mod operatorhub;
mod pipeline;
pub mod release_config;
mod schema;
mod syntax;
pub mod yaml;

use std::path::Path;

use super::{Group, Options, PackageContext};
use crate::finding::rule::Suite;
use crate::olm::{Bundle, File, Package};

pub use pipeline::first_release_for;

pub const GROUPS: &[Group] = &[
    listing::GROUP,
    operatorhub::GROUP,
    labels::GROUP,
    features::GROUP,
    numbers::GROUP,
    yaml::GROUP,
    fields::GROUP,
    pipeline::GROUP,
    history::GROUP,
    edges::GROUP,
    ci::GROUP,
    release_config::GROUP,
    certified::GROUP,
    existence::GROUP,
];

const ANNOTATIONS_FILE: &str = "metadata/annotations.yaml";

const CAPABILITIES: [&str; 5] = ["Basic Install", "Seamless Upgrades", "Full Lifecycle", "Deep Insights", "Auto Pilot"];

const ICON_TYPES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/svg+xml"];

/// OperatorHub.io's (k8s-operatorhub/community-operators 3f276d3, categories.json).
pub const CATEGORIES: [&str; 17] = [
    "AI/Machine Learning",
    "Application Runtime",
    "Big Data",
    "Cloud Provider",
    "Database",
    "Developer Tools",
    OPERATORHUB_CATEGORY,
    "Integration & Delivery",
    "Logging & Tracing",
    "Modernization & Migration",
    "Monitoring",
    "Networking",
    "Observability",
    "OpenShift Optional",
    "Security",
    "Storage",
    "Streaming & Messaging",
];

/// The OpenShift pipeline runs operator-sdk with that tool's own list, which lacks this one (operator-framework/api,
/// as in openshift/operator-framework-olm ebb467559, pkg/validation/internal/standardcategories.go).
const OPERATORHUB_CATEGORY: &str = "Drivers and plugins";

/// Whether a catalog that the OpenShift pipeline builds was chosen.
pub fn for_openshift(options: &Options) -> bool {
    options.has(Suite::Community) || options.has(Suite::Certified)
}

/// Whether the package's catalogs are file-based, so that its edges are in templates.
pub fn uses_fbc(package: &Package) -> bool {
    package.ci().is_some_and(|ci| ci.at("fbc.enabled").is_true())
}

/// Whether the package lies as a hub has it, in `operators/`. Elsewhere its folder's name is the user's choice.
fn is_at_hub(package: &Package) -> bool {
    package.dir.parent().and_then(Path::file_name).is_some_and(|name| name == "operators")
}

/// Whether a hub's default mode would apply. A package of the user's own gets a `ci.yaml` when it is first submitted.
pub fn has_final_ci(package: &Package) -> bool {
    package.ci_file().is_some() || is_at_hub(package)
}

/// The file that the OpenShift pipeline takes for the CSV.
fn csv_file(bundle: &Bundle) -> Option<&File> {
    let named = |end| bundle.files_in("manifests").find(|file| file.name().ends_with(end));
    named(".clusterserviceversion.yaml").or_else(|| named(".clusterserviceversion.yml"))
}

impl<'a> PackageContext<'a> {
    fn asked_bundles(&self) -> impl DoubleEndedIterator<Item = &'a Bundle> + use<'a> {
        self.package.bundles.iter().zip(self.asked).filter_map(|(bundle, &asked)| asked.then_some(bundle))
    }

    fn newest_asked(&self) -> Option<&'a Bundle> {
        self.asked_bundles().next_back()
    }

    /// Some checks of the hubs read the whole package, so a fault of an old release fails a new one's pull request.
    /// This is the release that such a fault is reported for.
    fn answering_for(&self, release: usize) -> Option<&'a Bundle> {
        if self.asked[release] { Some(&self.package.bundles[release]) } else { self.newest_asked() }
    }
}
