//! Real manifests, published bundles and cases observed on real OLM.

mod catalog;
mod diff;
mod hubs;
mod peers;
mod upgrade;
