//! `olmkit release`.

use std::path::PathBuf;

use olmkit::ReleaseOptions;

use super::generate::{ConfigArgs, SourceArgs};
use super::output::{Outcome, ReportArgs};
use super::validate::{PlatformArgs, SuiteArgs};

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
    /// A project's single bundle folder [default: the configuration's `out`, else DIR/VERSION]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Earlier releases elsewhere: a bundle, a package, an image or a hub's checkout. May be repeated
    #[arg(long, value_name = "PATH")]
    previous: Vec<PathBuf>,
    #[command(flatten)]
    suites: SuiteArgs,
    #[command(flatten)]
    platforms: PlatformArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let mut options = ReleaseOptions::default();
    options.dir = args.dir;
    options.config = args.config.file;
    options.version = args.version;
    options.overrides = args.source.overrides();
    options.from = args.source.from;
    options.namespace = args.source.namespace;
    options.targets = args.source.targets;
    options.out = args.out;
    options.previous = args.previous;
    options.platforms = args.platforms.platforms;
    options.suites = args.suites.chosen();
    options.fail_on = Some(args.report.threshold());
    Ok(args.report.finish(&olmkit::release(&options)?))
}
