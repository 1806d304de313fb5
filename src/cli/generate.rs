//! `olmkit generate`.

use std::path::PathBuf;

use olmkit::GenerateOptions;

use super::output::{Outcome, ReportArgs};

/// Render one bundle from upstream's manifests
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  flux install --export | olmkit generate bundles/flux 2.8.8 --from - --target openshift"
)]
pub struct Args {
    /// The package's folder, which holds olmkit.yaml
    dir: PathBuf,
    /// The version to render [default with --check: the newest]
    #[arg(required_unless_present = "check")]
    version: Option<String>,
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    source: SourceArgs,
    /// Where to write the bundle [default: DIR/VERSION]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if the existing bundle differs
    #[arg(long)]
    check: bool,
    /// With --check, run the configuration's source command
    #[arg(long)]
    allow_command: bool,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
pub struct ConfigArgs {
    /// The configuration to use [default: the package's olmkit.yaml]
    #[arg(id = "config", long = "config", value_name = "FILE")]
    pub file: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct SourceArgs {
    /// The manifests, in place of the configured source: a file, a folder, a URL or -
    #[arg(long, value_name = "SRC")]
    pub from: Vec<PathBuf>,
    /// The namespace to suggest, in place of the configured one
    #[arg(long, short, value_name = "NS")]
    pub namespace: Option<String>,
    /// Targets of the configuration to turn on
    #[arg(long = "target", value_name = "NAME", value_delimiter = ',')]
    pub targets: Vec<String>,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let mut options = GenerateOptions::default();
    options.dir = args.dir;
    options.config = args.config.file;
    options.version = args.version;
    options.from = args.source.from;
    options.namespace = args.source.namespace;
    options.targets = args.source.targets;
    options.out = args.out;
    options.check = args.check;
    options.allow_command = args.allow_command;
    Ok(args.report.finish(&olmkit::generate(&options)?))
}
