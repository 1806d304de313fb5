//! Real manifests, published bundles and cases observed on real OLM.

mod catalog;
mod diff;
mod peers;
mod upgrade;
