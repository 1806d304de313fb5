//! `olmkit migrate`.

use super::output::Outcome;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> olmkit::Result<Outcome> {
    todo!()
}
