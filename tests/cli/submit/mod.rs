//! `submit`, in real git repositories.

mod checks;
mod git;
mod guide;
mod hub;
mod modes;
mod style;

use crate::support::{Sandbox, kettle};
use hub::Hub;

const CLASSIC: &str = "updateGraph: replaces-mode\nreviewers: [kettle-project]\n";
const BRANCH: &str = "kettle-1.1.0";

/// The package `kettle` with 1.0.0 and an edited 1.1.0, and a clone of the OpenShift hub that has 1.0.0 and `files`.
fn hub_with<'a>(sandbox: &'a Sandbox, edit: &str, files: &[(&str, &str)]) -> Hub<'a> {
    kettle::releases(sandbox, &["", edit]);
    sandbox.copy(sandbox.path("kettle/1.0.0"), "hub/operators/kettle/1.0.0");
    sandbox.write("hub/catalogs/v4.20/.keep", "");
    for (path, content) in [("ci.yaml", CLASSIC)].iter().chain(files) {
        sandbox.write(format!("hub/operators/kettle/{path}"), content);
    }
    Hub::new(sandbox, "hub")
}

fn added(version: &str, more: &[&str]) -> Vec<String> {
    let files = [kettle::CSV, kettle::CRD, kettle::ANNOTATIONS].map(|path| format!("{version}/{path}"));
    files.iter().map(String::as_str).chain(more.iter().copied()).map(|it| format!("A\toperators/kettle/{it}")).collect()
}
