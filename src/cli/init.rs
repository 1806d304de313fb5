//! `olmkit init`.

use std::path::PathBuf;

use olmkit::internal::init::{InitOptions, init};

use super::output::{Outcome, ReportArgs};

/// Write a package's olmkit.yaml, and list what stands between it and a bundle
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit init bundles/flux --from install.yaml --package flux")]
pub struct Args {
    /// The package's folder. It may hold releases already
    dir: PathBuf,
    /// The upstream manifests: a file, a folder, a URL or -
    #[arg(long, value_name = "SRC")]
    from: Vec<PathBuf>,
    /// A published bundle, or an image of one, whose metadata to adopt
    #[arg(long, value_name = "BUNDLE")]
    from_bundle: Option<PathBuf>,
    /// The package's name [default: that of the adopted bundle, or of the releases in DIR]
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// The namespace to suggest [default: the manifests' own]
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    /// Write an entry, with its reason, for each loss that would stop `generate`
    #[arg(long)]
    accept_losses: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let Args { dir, from, from_bundle, package, namespace, accept_losses, report } = args;
    Ok(report.finish(&init(&InitOptions { dir, from, from_bundle, package, namespace, accept_losses })?))
}
