//! `olmkit submit`.

use std::io::{self, Write};
use std::path::PathBuf;

use olmkit::internal::submit::{self, Hub, Submission, SubmitOptions, SubmitStep};
use olmkit::{Format, Report, Severity};
use serde_json::Value;

use super::image::TextOrJson;
use super::output::{self, Outcome};

/// Make the signed-off branch and the pull request's text for a community catalog
#[derive(clap::Args)]
#[command(after_help = "Example:\n  olmkit submit bundles/flux 2.8.8 --repo ../community-operators --pr")]
pub struct Args {
    /// The package's folder
    dir: PathBuf,
    /// The release to submit
    version: String,
    #[command(flatten)]
    config: super::generate::ConfigArgs,
    /// Your clone of the hub's repository; its branch and uncommitted work stay as they are
    #[arg(long, value_name = "CHECKOUT")]
    repo: PathBuf,
    /// The hub that it is a clone of [default: told from its catalogs and remotes]
    #[arg(long, value_enum)]
    hub: Option<HubName>,
    /// What the branch starts from [default: the hub's main, else the newer of origin/main and main]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// The branch to make [default: PACKAGE-VERSION]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Run the checks and print the text, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Push the branch
    #[arg(long)]
    push: bool,
    /// Push the branch and open the pull request with gh
    #[arg(long, visible_alias = "open")]
    pr: bool,
    /// The remote of your fork [default: origin, unless that is the hub itself]
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,
    /// Ask the registries whether each image exists
    #[arg(long)]
    check_images: bool,
    /// Show every finding, also those that the release before had
    #[arg(long, short)]
    verbose: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum HubName {
    /// k8s-operatorhub/community-operators
    Operatorhub,
    /// redhat-openshift-ecosystem/community-operators-prod
    #[value(alias = "community")]
    Openshift,
}

pub fn run(args: Args) -> olmkit::Result<Outcome> {
    let steps = [(args.dry_run, SubmitStep::Check), (args.pr, SubmitStep::Open), (args.push, SubmitStep::Push)];
    let (report, submission) = submit::submit(&SubmitOptions {
        dir: args.dir,
        version: args.version,
        config: args.config.file,
        repo: args.repo,
        hub: args.hub.map(|name| match name {
            HubName::Operatorhub => Hub::OperatorHub,
            HubName::Openshift => Hub::OpenShift,
        }),
        base: args.base,
        branch: args.branch,
        remote: args.remote,
        checks_images: args.check_images,
        until: steps.into_iter().find_map(|(is_asked, step)| is_asked.then_some(step)).unwrap_or_default(),
    })?;
    let printed = output::print(|out| match args.format {
        TextOrJson::Text => write_text(&report, submission.as_ref(), args.verbose, out),
        TextOrJson::Json => write_json(&report, submission.as_ref(), out),
    });
    Ok(printed.max(if report.fails(Severity::Error) { Outcome::Findings } else { Outcome::Clean }))
}

/// The pull request's text comes first, so that the outcome is what stays on the screen.
fn write_text(report: &Report, submission: Option<&Submission>, verbose: bool, out: &mut dyn Write) -> io::Result<()> {
    if let Some(Submission { title, body, url: None, .. }) = submission {
        writeln!(out, "{title}\n\n{body}")?;
    }
    report.write(if verbose { Format::Verbose } else { Format::Terminal }, out)
}

fn write_json(report: &Report, submission: Option<&Submission>, out: &mut dyn Write) -> io::Result<()> {
    let mut text = Vec::new();
    report.write(Format::Json, &mut text)?;
    let mut result: Value = serde_json::from_slice(&text)?;
    result["submission"] = serde_json::to_value(submission)?;
    writeln!(out, "{result:#}")
}
