//! `olmkit validate`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use olmkit::{Suite, ValidateOptions};

use super::output::{self, Outcome, ReportArgs};

/// Check that OLM installs bundles and upgrades to them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit validate bundles/flux --suite operatorhub --namespace operators")]
pub struct Args {
    /// A bundle, a package, a catalog repository or a bundle image
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    suites: SuiteArgs,
    #[command(flatten)]
    platforms: PlatformArgs,
    #[command(flatten)]
    config: super::generate::ConfigArgs,
    /// The install namespace [default: the configuration's, else the CSV's suggested one]
    #[arg(long, short, value_name = "NS")]
    namespace: Option<String>,
    /// An earlier release or a package of them, beside the bundle's siblings
    #[arg(long, value_name = "PATH")]
    previous: Vec<PathBuf>,
    /// A file-based catalog or a folder of packages that may meet dependencies
    #[arg(long = "catalog", value_name = "PATH")]
    catalogs: Vec<PathBuf>,
    /// The Kubernetes release to install on, such as 1.31
    #[arg(long, value_name = "VERSION", visible_alias = "k8s-version")]
    kubernetes_version: Option<String>,
    /// The OpenShift release to install on, such as 4.18
    #[arg(long, value_name = "VERSION")]
    openshift_version: Option<String>,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(clap::Args)]
pub struct SuiteArgs {
    /// Suites to run beside the default one; `all` is every one that needs no network
    #[arg(long = "suite", value_name = "SUITE", value_delimiter = ',', value_parser = suite_names())]
    names: Vec<String>,
}

#[derive(clap::Args)]
pub struct PlatformArgs {
    /// Where it must work: olm-v0, olm-v1, kubernetes-1.34, openshift-4.20, openshift-4.20-olm-v1 or all
    /// [default: the configuration's, else olm-v0]
    #[arg(long = "platform", value_name = "PLATFORM", value_delimiter = ',')]
    pub platforms: Vec<String>,
}

fn selectable() -> impl Iterator<Item = Suite> {
    Suite::OFFLINE.iter().copied().chain([Suite::Certified, Suite::Multiarch, Suite::Images])
}

fn suite_names() -> PossibleValuesParser {
    PossibleValuesParser::new(selectable().map(Suite::name).chain(["all"]))
}

impl SuiteArgs {
    pub fn chosen(&self) -> Vec<Suite> {
        let named = |name: &str| self.names.iter().any(|given| given == name);
        selectable().filter(|suite| named(suite.name()) || (named("all") && Suite::OFFLINE.contains(suite))).collect()
    }
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let mut options = ValidateOptions::default();
    options.paths = args.paths;
    options.suites = args.suites.chosen();
    options.platforms = args.platforms.platforms;
    options.config = args.config.file;
    options.namespace = args.namespace;
    options.catalogs = args.catalogs;
    options.graphs = args.report.wants_graphs();
    options.previous = args.previous;
    options.kubernetes = args.kubernetes_version;
    options.openshift = args.openshift_version;
    options.progress = output::progress("bundles");
    let report = olmkit::validate(&options)?;
    drop(options);
    Ok(args.report.finish(&report))
}
