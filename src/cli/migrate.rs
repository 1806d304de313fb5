//! `olmkit migrate`.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use olmkit::Severity;
use olmkit::internal::migrate::{MigrateOptions, Plan};

use super::output::{self, FormatArgs, Outcome};
use super::preflight::ClusterArgs;

/// Rewrite a CRD's objects in its storage version, then prune status.storedVersions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit migrate imagepolicies.image.toolkit.fluxcd.io --dry-run")]
pub struct Args {
    /// The CRD's name, as PLURAL.GROUP
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    crd: String,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Do not ask before writing
    #[arg(long, short)]
    yes: bool,
    /// Show the plan and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Where to back the objects up; a name that is taken gets a number [default: CRD.backup.json]
    #[arg(long, value_name = "FILE")]
    backup: Option<PathBuf>,
    #[command(flatten)]
    pace: PaceArgs,
    /// Go on even if the rewrite drops fields
    #[arg(long)]
    allow_field_loss: bool,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(clap::Args)]
pub struct PaceArgs {
    /// The most objects to rewrite in a second
    #[arg(long, value_name = "N", default_value = "50")]
    pub rate: NonZeroU32,
    /// How long to give every API server to learn of the storage version
    #[arg(long, value_name = "SECONDS", default_value = "2")]
    pub settle: u32,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let plan = Plan::new(MigrateOptions {
        crd: args.crd,
        target: args.cluster.target(None),
        backup: args.backup,
        rate: args.pace.rate,
        settle: Duration::from_secs(args.pace.settle.into()),
        allow_field_loss: args.allow_field_loss,
    })?;
    let report = if args.dry_run || !plan.can_run() {
        plan.into_report()
    } else if is_confirmed(&plan.describe(), args.yes) {
        plan.run(&output::progress("objects"))?
    } else {
        return Ok(Outcome::CouldNotRun);
    };
    Ok(args.format.print(&report).max(if report.fails(Severity::Error) { Outcome::Findings } else { Outcome::Clean }))
}

/// Shows the plan and asks. Whatever goes wrong with the terminal, only a typed yes or the flag counts.
pub fn is_confirmed(plan: &str, yes: bool) -> bool {
    let say = |text: &str| drop(io::stderr().write_all(text.as_bytes()));
    say(plan);
    if yes {
        return true;
    }
    if !io::stdin().is_terminal() {
        say("error: there is no terminal to ask on, so nothing was changed; pass `--yes` to go on\n");
        return false;
    }
    say("Go on? [y/N] ");
    let mut answer = String::new();
    let agreed = io::stdin().read_line(&mut answer).is_ok() && matches!(&*answer.trim().to_lowercase(), "y" | "yes");
    if !agreed {
        say("Nothing was changed.\n");
    }
    agreed
}
