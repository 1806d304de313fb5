//! `olmkit doctor`.

use super::output::Outcome;

/// Say what is stuck on a cluster, why, and the way out
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> olmkit::Result<Outcome> {
    Ok(Outcome::CouldNotRun)
}
