//! The tests that read published bundles, or the cases that real OLM ran. They need `OLMKIT_TESTDATA`.

mod cases;
mod flux;
mod subscription;

use super::*;

#[test]
fn published_bundles_and_observed_cases_get_olms_verdict() {
    let cluster = Cluster::start();
    flux::story(&cluster);
    cases::all(&cluster);
    flux::has_no_drift(&cluster);
}
