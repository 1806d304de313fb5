//! `olmkit doctor`.

use std::path::PathBuf;
use std::time::Duration;

use olmkit::internal::doctor::{Checkup, RepairOptions};

use super::migrate::{PaceArgs, is_confirmed};
use super::output::{self, Outcome, ReportArgs};
use super::preflight::{ClusterArgs, unless_incomplete};

/// Say what OLM is stuck on in a cluster, why, and the way out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit doctor\n  olmkit doctor --namespace flux-system --repair")]
pub struct Args {
    /// Look at this namespace only [default: all]
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Migrate the CRDs that are in the way and have failed plans run again, after asking. Nothing is deleted
    #[arg(long)]
    repair: bool,
    /// Do not ask before repairing
    #[arg(long, short, requires = "repair")]
    yes: bool,
    /// Show the repair's plan and change nothing
    #[arg(long, requires = "repair")]
    dry_run: bool,
    /// Where a repair backs objects up, as CRD.backup.json
    #[arg(long, value_name = "DIR", default_value = ".")]
    backup_dir: PathBuf,
    /// How long a repair watches a plan that runs again
    #[arg(long, value_name = "SECONDS", default_value = "20")]
    wait: u32,
    #[command(flatten)]
    pace: PaceArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let checkup = Checkup::new(args.cluster.target(args.namespace), args.repair)?;
    let verdict = if args.repair {
        let repair = checkup.plan_repair(RepairOptions {
            backup_dir: args.backup_dir,
            rate: args.pace.rate,
            settle: Duration::from_secs(args.pace.settle.into()),
            wait: Duration::from_secs(args.wait.into()),
        });
        if args.dry_run || !repair.can_run() {
            repair.into_verdict()
        } else if is_confirmed(&repair.describe(), args.yes) {
            repair.run(&output::progress("objects"))?
        } else {
            return Ok(Outcome::CouldNotRun);
        }
    } else {
        checkup.into_verdict()
    };
    Ok(unless_incomplete(args.report.finish(&verdict.report), verdict.is_complete))
}
