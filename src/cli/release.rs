//! `olmkit release`.

use std::path::PathBuf;

use olmkit::ReleaseOptions;

use super::generate::{ConfigArgs, SourceArgs};
use super::output::{Outcome, ReportArgs};
use super::validate::SuiteArgs;

/// Generate a version, check the upgrade to it, and add it only if it has no error
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit release bundles/flux 2.8.8")]
pub struct Args {
    /// The package's folder, which holds olmkit.yaml and the earlier releases
    dir: PathBuf,
    /// The new version
    version: String,
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    suites: SuiteArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let mut options = ReleaseOptions::default();
    options.dir = args.dir;
    options.config = args.config.file;
    options.version = args.version;
    options.from = args.source.from;
    options.namespace = args.source.namespace;
    options.targets = args.source.targets;
    options.suites = args.suites.chosen();
    options.fail_on = Some(args.report.threshold());
    Ok(args.report.finish(&olmkit::release(&options)?))
}
