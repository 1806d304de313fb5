//! `olmkit diff`.

use std::path::PathBuf;

use clap::ArgGroup;
use olmkit::internal::diff::{self, Class, DiffOptions, PathPattern, PolicySource};
use olmkit::{Report, Severity};

use super::generate::ConfigArgs;
use super::output::{FormatArgs, Outcome};
use super::preflight::{ClusterArgs, unless_incomplete};
use super::validate::{PlatformArgs, SuiteArgs};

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
    #[command(flatten)]
    judging: JudgingArgs,
    /// An earlier release or a package of them, beside the bundle's siblings
    #[arg(long, value_name = "PATH")]
    previous: Vec<PathBuf>,
    #[command(flatten)]
    format: FormatArgs,
}

/// What `diff` and `gate` share.
#[derive(clap::Args)]
pub struct JudgingArgs {
    /// With --base, whose allow, ignore and severity entries count
    #[arg(long, value_enum, default_value = "branch", value_name = "WHOSE")]
    policy: PolicySource,
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    platforms: PlatformArgs,
    /// The install namespace [default: the configuration's, else the CSV's suggested one]
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    #[command(flatten)]
    suites: SuiteArgs,
    /// A JSON pointer to ignore in every object; `*` and `**` are wildcards
    #[arg(long, value_name = "POINTER")]
    ignore: Vec<PathPattern>,
    /// List the changes that are ignored, which are otherwise only counted
    #[arg(long)]
    show_ignored: bool,
    /// The lowest class of change, or severity of finding, that makes the exit code 1. An error always does
    #[arg(long, value_enum, value_delimiter = ',', default_value = "breaking", value_name = "LEVEL")]
    fail_on: Vec<Level>,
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
    /// The lowest class and severity that fail.
    fn thresholds(self) -> (Option<Class>, Severity) {
        match self {
            Self::Error => (None, Severity::Error),
            Self::Warning => (Some(Class::Breaking), Severity::Warning),
            Self::Note => (Some(Class::Breaking), Severity::Note),
            Self::Breaking => (Some(Class::Breaking), Severity::Error),
            Self::Privilege => (Some(Class::Privilege), Severity::Error),
            Self::Notable => (Some(Class::Notable), Severity::Error),
            Self::Cosmetic => (Some(Class::Cosmetic), Severity::Error),
        }
    }
}

impl JudgingArgs {
    pub fn options(&self) -> DiffOptions {
        DiffOptions {
            suites: self.suites.chosen(),
            platforms: self.platforms.platforms.clone(),
            config: self.config.file.clone(),
            policy: self.policy,
            namespace: self.namespace.clone(),
            ignore: self.ignore.clone(),
            show_ignored: self.show_ignored,
            ..DiffOptions::default()
        }
    }

    /// Whether the report fails, which it then says.
    pub fn conclude(&self, report: &mut Report, is_complete: bool) -> bool {
        let thresholds = self.fail_on.iter().map(|level| level.thresholds());
        let severity = thresholds.clone().map(|(_, severity)| severity).min().unwrap_or(Severity::Error);
        diff::conclude(report, thresholds.filter_map(|(class, _)| class).min(), severity, is_complete)
    }
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let options = DiffOptions { previous: args.previous, graphs: args.format.wants_graphs(), ..args.judging.options() };
    let (mut report, is_complete) = match (&args.new, &args.base) {
        (Some(new), _) => (diff::between(&args.path, new, &options)?, true),
        (None, Some(reference)) => (diff::since(&args.path, reference, &options)?, true),
        (None, None) => {
            let verdict = diff::live(&args.path, &args.cluster.target(options.namespace.clone()), &options)?;
            (verdict.report, verdict.is_complete)
        }
    };
    let fails = args.judging.conclude(&mut report, is_complete);
    Ok(unless_incomplete(args.format.finish(&report, fails), is_complete))
}
