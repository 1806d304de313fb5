//! `olmkit diff`.

use std::path::PathBuf;

use clap::ArgGroup;
use olmkit::internal::diff::{self, Class, Options, PathPattern};
use olmkit::{Report, Severity};

use super::output::{FormatArgs, Outcome};
use super::preflight::{ClusterArgs, unless_incomplete};
use super::validate::SuiteArgs;

/// Show what changes in meaning, and check what is new
#[derive(clap::Args)]
#[command(group = ArgGroup::new("other").required(true).args(["new", "base", "live"]))]
#[command(
    override_usage = "olmkit diff [OPTIONS] <OLD> <NEW>\n       olmkit diff [OPTIONS] <PATH> --base <REF>\n       \
                            olmkit diff [OPTIONS] <PATH> --live"
)]
#[command(after_help = "Examples:\n  olmkit diff bundles/flux/2.2.2 bundles/flux/2.3.0\n  \
                        olmkit diff bundles --base origin/main --fail-on privilege --format markdown")]
pub struct Args {
    /// The old bundle or its image. With --base: a bundle, a package or a catalog repository. With --live: the
    /// new bundle
    #[arg(value_name = "OLD|PATH")]
    path: PathBuf,
    /// The new bundle or its image
    #[arg(conflicts_with_all = ["kubeconfig", "context"])]
    new: Option<PathBuf>,
    /// Compare with the merge base of this git ref and HEAD
    #[arg(long, value_name = "REF", conflicts_with_all = ["kubeconfig", "context"])]
    base: Option<String>,
    /// Compare with what a cluster has installed. Nothing is written to it
    #[arg(long, conflicts_with = "previous")]
    live: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// The install namespace [default: the configuration's, else the CSV's suggested one]
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    #[command(flatten)]
    suites: SuiteArgs,
    /// An earlier release or a package of them, beside the bundle's siblings
    #[arg(long, value_name = "PATH")]
    previous: Vec<PathBuf>,
    /// A JSON pointer to ignore in every object; `*` and `**` are wildcards
    #[arg(long, value_name = "POINTER")]
    ignore: Vec<PathPattern>,
    /// List the changes that are ignored, which are otherwise only counted
    #[arg(long)]
    show_ignored: bool,
    /// The lowest class of change, or severity of finding, that makes the exit code 1. An error always does
    #[arg(long, value_enum, value_delimiter = ',', default_value = "breaking", value_name = "LEVEL")]
    fail_on: Vec<Level>,
    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    Breaking,
    Privilege,
    Notable,
    Cosmetic,
    Error,
    Warning,
    Note,
}

impl Level {
    fn is_reached(self, report: &Report) -> bool {
        let (class, severity) = match self {
            Self::Error => (None, Severity::Error),
            Self::Warning => (Some(Class::Breaking), Severity::Warning),
            Self::Note => (Some(Class::Breaking), Severity::Note),
            Self::Breaking => (Some(Class::Breaking), Severity::Error),
            Self::Privilege => (Some(Class::Privilege), Severity::Error),
            Self::Notable => (Some(Class::Notable), Severity::Error),
            Self::Cosmetic => (Some(Class::Cosmetic), Severity::Error),
        };
        report.fails(severity) || class.is_some_and(|class| report.has_change(class))
    }
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let options = Options {
        suites: args.suites.chosen(),
        namespace: args.namespace.clone(),
        previous: args.previous,
        ignore: args.ignore,
        show_ignored: args.show_ignored,
    };
    let (report, is_complete) = match (&args.new, &args.base) {
        (Some(new), _) => (diff::between(&args.path, new, &options)?, true),
        (None, Some(reference)) => (diff::since(&args.path, reference, &options)?, true),
        (None, None) => {
            let verdict = diff::live(&args.path, &args.cluster.target(args.namespace), &options)?;
            (verdict.report, verdict.is_complete)
        }
    };
    let fails = args.fail_on.iter().any(|level| level.is_reached(&report));
    Ok(unless_incomplete(args.format.finish(&report, fails), is_complete))
}
