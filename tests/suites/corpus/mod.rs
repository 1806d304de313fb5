//! Real manifests, published bundles and cases observed on real OLM.

mod catalog;
mod diff;
mod hubs;
mod olm_v0;
mod peers;
mod upgrade;
