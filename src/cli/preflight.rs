//! `olmkit preflight`.

use std::io::{self, Write};
use std::path::PathBuf;

use olmkit::internal::preflight::{ClusterChoice, PreflightOptions, preflight};

use super::output::{Outcome, ReportArgs};

/// Check a bundle against a live cluster, changing nothing
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit preflight bundles/flux/0.37.0 --namespace flux-system --context staging")]
pub struct Args {
    /// A bundle, a bundle image, or a package for its newest release
    path: PathBuf,
    /// The install namespace [default: the context's, else where the package is installed, else the bundle's own]
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    /// The OLM that is to install it: olm-v0 or olm-v1
    #[arg(long, default_value = "olm-v0")]
    platform: String,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    config: super::generate::ConfigArgs,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
pub struct ClusterArgs {
    /// The kubeconfig [default: the files of KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use [default: its current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl ClusterArgs {
    pub fn target(self, namespace: Option<String>) -> ClusterChoice {
        ClusterChoice { kubeconfig: self.kubeconfig, context: self.context, namespace }
    }
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let verdict = preflight(&PreflightOptions {
        path: args.path,
        target: args.cluster.target(args.namespace),
        platform: args.platform,
        config: args.config.file,
    })?;
    Ok(unless_incomplete(args.report.finish(&verdict.report), verdict.is_complete))
}

/// A run that could not read all that matters is never green.
pub fn unless_incomplete(outcome: Outcome, is_complete: bool) -> Outcome {
    if is_complete || outcome != Outcome::Clean {
        return outcome;
    }
    // If standard error is closed, the exit code still tells.
    let _ = writeln!(io::stderr(), "error: something that matters was not checked");
    Outcome::CouldNotRun
}
