//! `doctor --repair`: migrate the CRDs, then have the failed plan run again. It deletes nothing.
//!
//! No step records that it was done. A later run reads that from the cluster, so any run may be killed.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::rc::Rc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::Checkup;
use crate::cluster::{Client, plans};
use crate::error::{Error, Result};
use crate::finding::{Finding, Findings};
use crate::ops::preflight::PreflightResult;
use crate::ops::{Progress, migrate};
use crate::rules::doctor::PLAN_FAILED;
use crate::rules::doctor::cause::{Diagnosis, PlanName, SafeSteps, quote};
use crate::text::one_line;

const POLL: Duration = Duration::from_secs(1);

/// How to repair.
#[derive(Clone, Debug)]
pub struct RepairOptions {
    /// Where each CRD's objects are backed up, as `CRD.backup.json`.
    pub backup_dir: PathBuf,
    /// The most writes in a second.
    pub rate: NonZeroU32,
    /// How long every API server is given to learn of a storage version.
    pub settle: Duration,
    /// How long to watch the plans that run again.
    pub wait: Duration,
}

/// The steps for one stuck release.
struct ReleaseRepair {
    remedy: SafeSteps,
    migrations: Vec<migrate::Plan>,
    /// What is reported if the steps are not taken, or do not help.
    diagnosis: Diagnosis,
}

/// A repair that has changed nothing yet.
pub struct RepairPlan {
    checkup: Checkup,
    jobs: Vec<ReleaseRepair>,
    options: RepairOptions,
}

impl Checkup {
    /// Plans what is safe. A release with a migration that would lose fields is left as it is.
    pub fn plan_repair(mut self, options: RepairOptions) -> RepairPlan {
        let mut jobs = Vec::new();
        for mut diagnosis in std::mem::take(&mut self.diagnoses) {
            let Some(remedy) = diagnosis.remedy.take() else {
                self.diagnoses.push(diagnosis);
                continue;
            };
            let (mut migrations, mut is_safe) = (Vec::new(), true);
            for crd in &remedy.crds {
                match self.plan_migration(crd, &options) {
                    Ok(plan) if !plan.is_refused() => migrations.push(plan),
                    Ok(plan) => {
                        is_safe = false;
                        let help =
                            format!("move the values, or accept that with `olmkit migrate {crd} --allow-field-loss`");
                        let losses = plan.into_report().findings.into_iter();
                        self.findings.list.extend(losses.map(|loss| Finding { help: help.clone(), ..loss }));
                    }
                    Err(error) => {
                        is_safe = false;
                        self.findings.not_checked(format!("the migration of CRD `{crd}`"), error.message());
                    }
                }
            }
            if is_safe {
                jobs.push(ReleaseRepair { remedy, migrations, diagnosis });
            } else {
                self.diagnoses.push(diagnosis);
            }
        }
        RepairPlan { checkup: self, jobs, options }
    }

    fn plan_migration(&self, crd: &str, options: &RepairOptions) -> Result<migrate::Plan> {
        let options = migrate::MigrateOptions {
            crd: crd.to_owned(),
            target: self.target.clone(),
            backup: Some(options.backup_dir.join(format!("{crd}.backup.json"))),
            rate: options.rate,
            settle: options.settle,
            allow_field_loss: false,
        };
        migrate::Plan::on(Rc::clone(&self.client), options)
    }
}

impl RepairPlan {
    /// Whether there is anything safe to do.
    pub fn can_run(&self) -> bool {
        !self.jobs.is_empty()
    }

    /// The steps, as lines for a terminal.
    pub fn describe(&self) -> String {
        self.lines().into_iter().map(|line| line + "\n").collect()
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for ReleaseRepair { remedy, migrations, .. } in &self.jobs {
            lines.push(format!("Plan for {} on {}:", remedy.title, self.checkup.client.server()));
            let rerun = remedy.plan.iter().map(|plan| format!("Have InstallPlan `{}` run again.", plan.name));
            let steps = migrations.iter().filter_map(|it| it.summary().map(str::to_owned)).chain(rerun);
            lines.extend(steps.enumerate().map(|(index, step)| format!("  {}. {step}", index + 1)));
        }
        lines.iter().map(|line| one_line(line)).collect()
    }

    /// The result of stopping here.
    pub fn into_verdict(mut self) -> PreflightResult {
        let last = if self.can_run() { "Nothing was changed." } else { "There is nothing that is safe to repair." };
        let lines = self.lines();
        self.checkup.summary.extend(lines.into_iter().chain([last.to_owned()]));
        self.checkup.diagnoses.extend(self.jobs.into_iter().map(|job| job.diagnosis));
        self.checkup.into_verdict()
    }

    /// Takes the steps, counting each CRD's objects in `progress`. What it has mended is no longer reported.
    pub fn run(self, progress: &Progress) -> Result<PreflightResult> {
        let Self { mut checkup, jobs, options } = self;
        if jobs.iter().any(|job| !job.migrations.is_empty()) {
            std::fs::create_dir_all(&options.backup_dir).map_err(Error::io("create", &options.backup_dir))?;
        }
        let mut running = Vec::new();
        for ReleaseRepair { remedy, migrations, diagnosis } in jobs {
            match take_steps(&mut checkup, &remedy, migrations, progress) {
                Ok(true) => running.push((remedy, diagnosis)),
                Ok(false) => checkup.diagnoses.push(diagnosis),
                Err(error) => {
                    let help = error.help().map(|help| format!("; {help}")).unwrap_or_default();
                    checkup
                        .findings
                        .not_checked(format!("the repair of {}", remedy.title), error.message().to_owned() + &help);
                    checkup.is_complete = false;
                    checkup.diagnoses.push(diagnosis);
                }
            }
        }
        let deadline = Instant::now() + options.wait;
        for (remedy, diagnosis) in running {
            let outcome = match &remedy.plan {
                Some(plan) => watch(&checkup.client, plan, deadline, &diagnosis, &mut checkup.findings),
                None => "OLM v1 takes it up at its next attempt, which may be some minutes away".to_owned(),
            };
            checkup.summary.push(one_line(&format!("For {}, {outcome}.", remedy.title)));
        }
        Ok(checkup.into_verdict())
    }
}

/// False if a migration did not finish. Its findings then say why.
fn take_steps(
    checkup: &mut Checkup,
    remedy: &SafeSteps,
    migrations: Vec<migrate::Plan>,
    progress: &Progress,
) -> Result<bool> {
    for (crd, migration) in remedy.crds.iter().zip(migrations).filter(|(_, it)| it.can_run()) {
        let report = migration.run(progress)?;
        checkup.summary.push(one_line(&format!("CRD `{crd}`: {}", report.actions.join(" "))));
        let has_failed = report.fails(crate::Severity::Error);
        checkup.findings.append(Findings { list: report.findings, not_checked: report.not_checked });
        if has_failed {
            return Ok(false);
        }
    }
    if let Some(plan) = &remedy.plan {
        plans::rerun(&checkup.client, plan).map_err(|failure| {
            Error::new(format!("cannot have InstallPlan `{}` run again: {failure}", plan.name))
                .with_help("this needs `patch` on `installplans/status`; it is safe to run the command again")
        })?;
    }
    Ok(true)
}

/// What became of a plan by `deadline`, as a clause.
fn watch(
    client: &Client,
    plan: &PlanName,
    deadline: Instant,
    diagnosis: &Diagnosis,
    findings: &mut Findings,
) -> String {
    let name = format!("InstallPlan `{}`", plan.name);
    loop {
        let status = plans::read(client, plan).ok().flatten().map(|mut now| now["status"].take()).unwrap_or_default();
        let is_late = Instant::now() >= deadline;
        if status["phase"] == "Complete" {
            return format!("{name} ran again and is complete");
        }
        let message = status["message"].as_str().unwrap_or_default();
        if status["phase"] == "Failed" || (is_late && !message.is_empty()) {
            for first in diagnosis.findings.list.iter().take(1) {
                findings
                    .add(
                        &PLAN_FAILED,
                        &first.location,
                        format!("{name} in `{}` ran again, and fails again", plan.namespace),
                    )
                    .note(quote(message))
                    .help(format!("`olmkit doctor --namespace {}` gives the cause", plan.namespace));
            }
            return format!("{name} still fails");
        }
        if is_late {
            return format!("{name} is set to run again, and has not finished; `olmkit doctor` shows how it goes on");
        }
        sleep(POLL);
    }
}
