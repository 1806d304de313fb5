//! `migrate`: back up, rewrite, and only then prune `status.storedVersions`.

mod backup;

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::rc::Rc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::Progress;
use crate::cluster::storage::{self, Names, Storage};
use crate::cluster::{Client, ClusterChoice, RequestFailure};
use crate::error::{Error, Result};
use crate::finding::Findings;
use crate::finding::rule::Severity;
use crate::report::Report;
use crate::rules::preflight::migration::{CRD_CHANGED, WRITE_FAILED};
use crate::rules::preflight::tally::qualified;
use crate::text::{count, one_line, quoted_list};
use crate::yaml::Document;

/// After this many failed writes the cause is taken to be general, and the rest are not tried.
const MOST_FAILURES: usize = 10;

/// What to migrate, and how.
#[derive(Clone, Debug)]
pub struct MigrateOptions {
    /// The CRD's name.
    pub crd: String,
    /// The cluster.
    pub target: ClusterChoice,
    /// The default is `CRD.backup.json` in the current folder.
    pub backup: Option<PathBuf>,
    /// The most writes in a second.
    pub rate: NonZeroU32,
    /// How long every API server is given to learn of the storage version.
    pub settle: Duration,
    /// Go on although fields would be lost.
    pub allow_field_loss: bool,
}

/// A migration that has changed nothing yet.
pub struct Plan {
    options: MigrateOptions,
    client: Rc<Client>,
    definition: Document,
    read_at: Instant,
    findings: Findings,
    /// Empty when there is nothing to migrate.
    steps: Vec<String>,
    summary: Option<String>,
}

impl Plan {
    /// Reads the CRD and its objects.
    pub fn new(options: MigrateOptions) -> Result<Self> {
        if options.backup.as_ref().is_some_and(|path| path.is_dir() || path.file_name().is_none()) {
            return Err(Error::new("`--backup` names a folder").with_help("name the file to write"));
        }
        Self::on(Rc::new(Client::connect(&options.target)?), options)
    }

    /// Like [`Self::new`], on a connection that is open.
    pub(crate) fn on(client: Rc<Client>, options: MigrateOptions) -> Result<Self> {
        let definition = storage::read_crd(&client, &options.crd)?;
        let read_at = Instant::now();
        let storage = Storage::new(&client, &definition)?;
        let (mut findings, mut steps, mut summary) = (Findings::default(), Vec::new(), None);
        if !storage.old_versions().is_empty() {
            let loss = if options.allow_field_loss { Severity::Warning } else { Severity::Error };
            let objects = count(storage.survey(loss, &mut findings)?, "object");
            summary = Some(format!(
                "Migrate {}: back up {objects} to {}, rewrite each as `{}`, and retire {}.",
                *storage.crd,
                options.backup_path().display(),
                storage.version.name.str(),
                quoted_list(storage.old_versions())
            ));
            steps = vec![
                format!("Plan for {} on {}:", *storage.crd, client.server()),
                format!("  1. Back up {objects} to {}.", options.backup_path().display()),
                format!("  2. Rewrite each as `{}`, at most {} a second.", storage.version.name.str(), options.rate),
                format!("  3. Remove {} from `status.storedVersions`.", quoted_list(storage.old_versions())),
            ];
        }
        Ok(Self { options, client, definition, read_at, findings, steps, summary })
    }

    /// Whether it would lose fields, and may not.
    pub(crate) fn is_refused(&self) -> bool {
        self.findings.has_errors()
    }

    /// The steps as one sentence, for a plan that has several migrations.
    pub(crate) fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    /// Whether there is something to migrate, and nothing forbids it.
    pub fn can_run(&self) -> bool {
        !self.steps.is_empty() && !self.findings.has_errors()
    }

    /// The steps, and the losses that were allowed, as lines for a terminal.
    pub fn describe(&self) -> String {
        let losses = self.findings.list.iter().map(|finding| format!("  Allowed: {}.", finding.message));
        self.steps.iter().cloned().chain(losses).map(|line| one_line(&line) + "\n").collect()
    }

    /// The result of stopping here.
    pub fn into_report(self) -> Report {
        let last = if self.steps.is_empty() {
            format!("Nothing to migrate: `{}` is stored in its storage version only.", self.options.crd)
        } else {
            "Nothing was changed.".to_owned()
        };
        report(self.findings, self.steps.into_iter().chain([last]).collect())
    }

    /// Migrates, counting objects in `progress`. It may be killed at any point and planned again.
    pub fn run(self, progress: &Progress) -> Result<Report> {
        if !self.can_run() {
            return Ok(self.into_report());
        }
        let storage = Storage::new(&self.client, &self.definition)?;
        let (crd, mut findings) = (storage.crd, self.findings);
        let changed = |findings: &mut Findings| {
            findings.add(&CRD_CHANGED, crd.node(), format!("{} changed after the migration was planned", *crd));
        };
        // A server that still writes the old version could otherwise add an object behind the list.
        sleep(self.options.settle.saturating_sub(self.read_at.elapsed()));
        // What the plan said of losses holds for the CRD as it was then, and the prompt may have waited for hours.
        if !storage.is_current().map_err(|failure| Error::new(format!("cannot get {}: {failure}", *crd)))? {
            changed(&mut findings);
            return Ok(report(findings, vec!["Nothing was changed.".to_owned()]));
        }
        let (file, names) = backup::write(&storage, &self.options.backup_path())?;
        let mut actions = vec![format!("Backed up {} to {}.", count(names.len(), "object"), file.display())];
        let rewritten = rewrite(&storage, &names, self.options.rate, progress, &mut findings);
        let version = storage.version.name.str();
        actions.push(format!("Rewrote {rewritten} of {} as `{version}`.", count(names.len(), "object")));
        if rewritten < names.len() {
            actions.push("Left `status.storedVersions` as it was.".to_owned());
        } else if storage.prune().map_err(|failure| not_pruned(&failure, &actions))? {
            actions.push(format!("Removed {} from `status.storedVersions`.", quoted_list(storage.old_versions())));
        } else {
            changed(&mut findings);
        }
        Ok(report(findings, actions))
    }
}

impl MigrateOptions {
    fn backup_path(&self) -> PathBuf {
        self.backup.clone().unwrap_or_else(|| format!("{}.backup.json", self.crd).into())
    }
}

/// Gives the number of objects that are now certain not to be stored in an old version.
fn rewrite(storage: &Storage<'_>, names: &Names, rate: NonZeroU32, progress: &Progress, found: &mut Findings) -> usize {
    let interval = Duration::from_secs(1) / rate.get();
    let (mut done, mut failed) = (0, 0);
    for name in names {
        let started = Instant::now();
        match storage.rewrite(name) {
            Ok(()) => done += 1,
            Err(failure) => {
                failed += 1;
                let message = format!("cannot rewrite `{}`: {failure}", qualified(&name.0, &name.1));
                found.add(&WRITE_FAILED, storage.crd.node(), message);
            }
        }
        progress.report(done + failed, names.len());
        if failed == MOST_FAILURES {
            break;
        }
        sleep(interval.saturating_sub(started.elapsed()));
    }
    done
}

fn not_pruned(failure: &RequestFailure, actions: &[String]) -> Error {
    Error::new(format!("cannot update `status.storedVersions`: {failure}\n{}", actions.join(" ")))
        .with_help("this needs `patch` on `customresourcedefinitions/status`; it is safe to run the command again")
}

fn report(findings: Findings, actions: Vec<String>) -> Report {
    let mut report = Report { actions, ..Report::default() };
    report.add(findings);
    report.finish()
}
