//! What OperatorHub.io and the OpenShift community pipeline demand.

mod fields;
mod history;
mod listing;
mod pipeline;

mod release_config;
mod syntax;

use super::Group;

pub const GROUPS: &[Group] = &[listing::GROUP, fields::GROUP, pipeline::GROUP, history::GROUP, release_config::GROUP];

const CAPABILITIES: [&str; 5] = ["Basic Install", "Seamless Upgrades", "Full Lifecycle", "Deep Insights", "Auto Pilot"];

const ICON_TYPES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/svg+xml"];

/// OperatorHub.io's. The pipeline's own list has `Drivers and plugins` in place of `Observability`.
const CATEGORIES: [&str; 16] = [
    "AI/Machine Learning",
    "Application Runtime",
    "Big Data",
    "Cloud Provider",
    "Database",
    "Developer Tools",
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
