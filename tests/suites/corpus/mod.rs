//! Real manifests, published bundles and cases observed on real OLM.

mod catalog;
mod diff;
mod fix;
mod hubs;
mod olm_v0;
mod peers;
mod platforms;
mod upgrade;
