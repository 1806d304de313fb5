//! `olmkit init`.

use std::path::PathBuf;

use olmkit::internal::init::{InitOptions, init};

use super::generate::ConfigArgs;
use super::output::{Outcome, ReportArgs};

/// Write a package's olmkit.yaml, and list what stands between it and a bundle
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  olmkit init bundles/flux --from install.yaml --package flux\n  olmkit init .   # in an operator-sdk project"
)]
pub struct Args {
    /// The package's folder. It may hold releases already, or be an operator-sdk or kubebuilder project
    dir: PathBuf,
    /// The upstream manifests: a file, a folder, a kustomization, a chart, a URL or -
    #[arg(long, value_name = "SRC")]
    from: Vec<PathBuf>,
    /// A file of values for the chart. May be repeated
    #[arg(long, value_name = "FILE")]
    values: Vec<PathBuf>,
    /// A published bundle, or an image of one, whose metadata to adopt
    #[arg(long, value_name = "BUNDLE")]
    from_bundle: Option<PathBuf>,
    /// The package's name [default: that of the adopted bundle, the releases in DIR, the chart or the project]
    #[arg(long, value_name = "NAME")]
    package: Option<String>,
    /// The namespace to suggest [default: the manifests' own]
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    /// Write an entry, with its reason, for each loss that would stop `generate`
    #[arg(long)]
    accept_losses: bool,
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let Args { dir, from, values, from_bundle, package, namespace, accept_losses, config, report } = args;
    let config = config.file;
    Ok(report.finish(&init(&InitOptions {
        dir,
        config,
        from,
        values,
        from_bundle,
        package,
        namespace,
        accept_losses,
    })?))
}
