//! `olmkit gate`.

use std::path::PathBuf;

use olmkit::internal::diff::{DiffOptions, GateCheck, GateOptions, gate};
use olmkit::internal::write_error;

use super::diff::JudgingArgs;
use super::output::{FormatArgs, Outcome};

/// Run every check of a pull request: validation, the changes against a base, and drift
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit gate bundles --base origin/main --policy base --fail-on privilege")]
pub struct Args {
    /// A bundle, a package, or a folder of packages and catalogs
    path: PathBuf,
    /// Compare with the merge base of this git ref and HEAD
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The checks to run
    #[arg(long, value_enum, value_delimiter = ',', default_value = "drift,validate,diff", value_name = "CHECK")]
    checks: Vec<GateCheck>,
    /// Let the drift check run a configuration's source command
    #[arg(long)]
    allow_command: bool,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    format: FormatArgs,
}

pub fn run(args: Args) -> Outcome {
    let Args { path, base, checks, allow_command, judging, format } = args;
    let shared = DiffOptions { graphs: format.wants_graphs(), ..judging.options() };
    let (mut report, errors) = gate(&GateOptions { path, checks, base, allow_command, judging: shared });
    for error in &errors {
        // If standard error is closed, the report still says what could not run.
        let _ = write_error(error, &mut anstream::stderr());
    }
    let fails = judging.conclude(&mut report, errors.is_empty());
    format.finish(&report, fails).max(if errors.is_empty() { Outcome::Clean } else { Outcome::CouldNotRun })
}
