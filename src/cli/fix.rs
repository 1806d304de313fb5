//! `olmkit fix`.

use std::path::PathBuf;

use olmkit::internal::fix::{FixOptions, fix};

use super::generate::ConfigArgs;
use super::output::{Outcome, ReportArgs};
use super::validate::{PlatformArgs, SuiteArgs};

/// Mend findings: in olmkit.yaml for a generated bundle, else in the bundle's own files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit fix bundles/flux --unsafe --dry-run")]
pub struct Args {
    /// A package, a bundle, or a folder of packages
    dir: PathBuf,
    /// The release to fix [default: the newest]
    version: Option<String>,
    /// Also apply the fixes that make a choice for you
    #[arg(long = "unsafe")]
    with_unsafe: bool,
    /// Show the changes as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    suites: SuiteArgs,
    #[command(flatten)]
    platforms: PlatformArgs,
    #[command(flatten)]
    config: ConfigArgs,
    /// The manifests, in place of the configured source: a file, a folder, a URL or -
    #[arg(long, value_name = "SRC")]
    from: Vec<PathBuf>,
    /// Targets of the configuration to turn on
    #[arg(long = "target", value_name = "NAME", value_delimiter = ',')]
    targets: Vec<String>,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let options = FixOptions {
        dir: args.dir,
        version: args.version,
        config: args.config.file,
        from: args.from,
        targets: args.targets,
        suites: args.suites.chosen(),
        platforms: args.platforms.platforms,
        with_unsafe: args.with_unsafe,
        dry_run: args.dry_run,
    };
    Ok(args.report.finish(&fix(&options)?))
}
