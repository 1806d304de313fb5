//! `submit`.

mod proposal;

use std::path::PathBuf;

use serde::Serialize;

use super::subscription::find_release;
use crate::error::{Error, Result};
use crate::finding::rule::Severity;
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
    /// A clone of the hub's repository.
    pub repo: PathBuf,
    /// The default is told from the clone.
    pub hub: Option<Hub>,
    /// What the branch starts from. The default is the hub's main branch.
    pub base: Option<String>,
    /// The default is `PACKAGE-VERSION`.
    pub branch: Option<String>,
    /// The remote to push to, which is the user's fork.
    pub remote: String,
    /// The last step to take.
    pub until: Step,
}

/// The steps of a submission, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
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
    let release = find_release(&options.dir, Some(&options.version))?;
    let checkout = Checkout::open(&options.repo, options.base.as_deref())?;
    let known_hub = options.hub.map_or_else(|| checkout.hub(), |hub| Ok(Some(hub)))?;
    if known_hub.is_none() && options.until == Step::Open {
        return Err(Error::new(format!("cannot tell which hub {} is a clone of", options.repo.display()))
            .with_help("pass `--hub operatorhub` or `--hub openshift`"));
    }
    let hub = known_hub.unwrap_or(Hub::OpenShift);
    let proposal = Proposal::new(&release, &checkout)?;
    let mut report = proposal.check(hub)?;
    let guessed = if known_hub.is_none() { " That is a guess, which `--hub` overrides." } else { "" };
    report.actions.push(format!("Checked against `{}` for {}.{guessed}", checkout.base, hub.title()));
    if report.fails(Severity::Error) || proposal.is_published() {
        let why = if report.fails(Severity::Error) { "The release has errors" } else { "The hub has this release" };
        report.actions.push(format!("{why}, so nothing was changed."));
        return Ok((report, None));
    }
    let (title, body) = pull_request::text(&release.package_dir, &proposal.facts(hub, &report))?;
    let branch = Branch::new(&checkout, options.branch.clone().unwrap_or_else(|| proposal.branch_name()))?;
    if options.until >= Step::Push {
        branch.check_remote(&options.remote)?;
    }
    let (name, added) = (&branch.name, count(proposal.files.len(), "file"));
    report.actions.push(match options.until {
        Step::Check => format!("Would add {added} on the branch `{name}`."),
        _ if branch.commit(&proposal.files, &title)? => format!("Added {added} on the branch `{name}`."),
        _ => format!("The branch `{name}` is up to date."),
    });
    if options.until >= Step::Push {
        branch.push(&options.remote)?;
        report.actions.push(format!("Pushed it to `{}`.", options.remote));
    }
    let mut url = None;
    if options.until == Step::Open {
        let head = checkout.owner(&options.remote)?.map_or_else(|| name.clone(), |owner| format!("{owner}:{name}"));
        let address = url.insert(pull_request::open(checkout.git.root(), hub, &head, &title, &body)?);
        report.actions.push(format!("The pull request is {address}"));
    }
    let files = proposal.files.into_keys().collect();
    Ok((report, Some(Submission { hub, base: checkout.base.clone(), branch: name.clone(), files, title, body, url })))
}
