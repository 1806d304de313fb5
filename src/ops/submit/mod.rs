//! `submit`.

mod edges;
mod proposal;

use std::path::PathBuf;

use serde::Serialize;

use super::subscription::find_release;
use crate::error::{Error, Result};
use crate::finding::rule::Severity;
use crate::load::assets;
use crate::publish::submit::branch::Branch;
use crate::publish::submit::checkout::Checkout;
use crate::publish::submit::pull_request;
use crate::report::Report;
use crate::text::count;
use proposal::Proposal;

pub use crate::publish::submit::hub::Hub;

/// What to submit, where, and how far to go.
#[derive(Clone, Debug, Default)]
pub struct SubmitOptions {
    /// The package's folder.
    pub dir: PathBuf,
    /// The release.
    pub version: String,
    /// In the place of the package's `olmkit.yaml`.
    pub config: Option<PathBuf>,
    /// A clone of the hub's repository.
    pub repo: PathBuf,
    /// The default is told from the clone.
    pub hub: Option<Hub>,
    /// What the branch starts from. The default is the hub's main branch.
    pub base: Option<String>,
    /// The default is `PACKAGE-VERSION`.
    pub branch: Option<String>,
    /// The remote to push to, which is the user's fork. The default is told from the clone.
    pub remote: Option<String>,
    /// Whether to ask the registries if each image exists.
    pub checks_images: bool,
    /// The last step to take.
    pub until: SubmitStep,
}

/// The steps of a submission, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SubmitStep {
    /// Run the checks, and change nothing.
    Check,
    /// Make the branch.
    #[default]
    Commit,
    /// Push it.
    Push,
    /// Open the pull request.
    Open,
}

/// A pull request that the hub's checks pass.
#[derive(Debug, Serialize)]
pub struct Submission {
    /// The repository that it is for.
    pub hub: Hub,
    /// What the branch starts from.
    pub base: String,
    /// The branch's name.
    pub branch: String,
    /// What the commit adds, from the repository's root.
    pub files: Vec<String>,
    /// The title, and the commit's subject.
    pub title: String,
    /// In Markdown.
    pub body: String,
    /// Its address, once it is open.
    pub url: Option<String>,
}

/// Checks a release against the hub's history and, if it has no error, takes the steps asked for. There is no
/// submission if it has an error, or if the hub has it already.
pub fn submit(options: &SubmitOptions) -> Result<(Report, Option<Submission>)> {
    let mut release = find_release(&options.dir, Some(&options.version))?;
    if let Some(file) = &options.config {
        release.config = assets::config(&release.package_dir, Some(file))?.unwrap_or_default();
    }
    let checkout = Checkout::open(&options.repo, options.base.as_deref())?;
    let known_hub = options.hub.map_or_else(|| checkout.hub(), |hub| Ok(Some(hub)))?;
    if known_hub.is_none() && options.until == SubmitStep::Open {
        return Err(Error::new(format!("cannot tell which hub {} is a clone of", options.repo.display()))
            .with_help("pass `--hub operatorhub` or `--hub openshift`"));
    }
    let hub = known_hub.unwrap_or(Hub::OpenShift);
    let proposal = Proposal::new(&release, &checkout, hub)?;
    let mut report = proposal.check(options.checks_images)?;
    let guessed = if known_hub.is_none() { " That is a guess, which `--hub` overrides." } else { "" };
    report.actions.push(format!("Checked against `{}` for {}.{guessed}", checkout.base, hub.title()));
    if report.fails(Severity::Error) {
        report.actions.push("The release has errors, so nothing was changed.".to_owned());
        report.actions.push("Next: correct them, and run this again.".to_owned());
        return Ok((report, None));
    }
    if proposal.is_published() {
        report.actions.push("The hub has this release, so nothing was changed.".to_owned());
        return Ok((report, None));
    }
    report.actions.extend(proposal.fitting.clone());
    let (title, body) = pull_request::text(&release.package_dir, &proposal.facts(&report))?;
    let branch = Branch::new(&checkout, options.branch.clone().unwrap_or_else(|| proposal.branch_name()))?;
    let fork = (options.until >= SubmitStep::Push).then(|| checkout.fork(options.remote.as_deref())).transpose()?;
    let (name, added) = (&branch.name, count(proposal.files.len(), "file"));
    report.actions.push(match options.until {
        SubmitStep::Check => format!("Would add {added} on the branch `{name}`."),
        _ if branch.commit(&proposal.files, &title)? => format!("Added {added} on the branch `{name}`."),
        _ => format!("The branch `{name}` is up to date."),
    });
    if let Some(fork) = fork {
        branch.push(&fork.name)?;
        report.actions.push(format!("Pushed it to `{}`.", fork.name));
    }
    let head = fork.and_then(|fork| fork.owner()).map_or_else(|| name.clone(), |owner| format!("{owner}:{name}"));
    let open = || pull_request::open(checkout.git.root(), hub, &head, &title, &body);
    let url = (options.until == SubmitStep::Open).then(open).transpose()?;
    report.actions.extend(url.iter().map(|url| format!("The pull request is {url}")));
    report.actions.push(match options.until {
        SubmitStep::Check => "Next: run this again without `--dry-run`, and with `--pr` to open the pull request.".to_owned(),
        SubmitStep::Commit => "Next: run this again with `--pr` to push the branch and open the pull request.".to_owned(),
        SubmitStep::Push => format!(
            "Next: run this again with `--pr`, or open the pull request at https://github.com/{}/compare/{head}?expand=1",
            hub.repository()
        ),
        SubmitStep::Open => "Next: go through the open boxes of its checklist, and wait for the hub's tests.".to_owned(),
    });
    let files = proposal.files.into_keys().collect();
    Ok((report, Some(Submission { hub, base: checkout.base.clone(), branch: name.clone(), files, title, body, url })))
}
