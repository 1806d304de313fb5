//! `gate`: validation, the changes against a base, and drift, in one report.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::DiffOptions;
use crate::error::{Error, Result};
use crate::finding::NotChecked;
use crate::finding::rule::{Severity, Suite};
use crate::load::{assets, discover};
use crate::ops::generate::{GenerateOptions, generate};
use crate::ops::validate::{ValidateOptions, validate};
use crate::report::{Past, Report};

/// One part of the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum GateCheck {
    /// Each generated bundle is what its source gives.
    Drift,
    /// Every bundle is valid, old faults included.
    Validate,
    /// What changes against the base is safe.
    Diff,
}

/// What [`gate`] runs.
#[derive(Clone, Debug)]
pub struct GateOptions {
    /// A bundle, a package, or a folder of packages and catalogs.
    pub path: PathBuf,
    /// In any order.
    pub checks: Vec<GateCheck>,
    /// The git ref to compare with.
    pub base: Option<String>,
    /// Whether the drift check may run a source command.
    pub allow_command: bool,
    /// What the checks share with `diff`.
    pub judging: DiffOptions,
}

/// Runs each check whatever the others find, and tells each fault once. The errors are of those that could not run.
pub fn gate(options: &GateOptions) -> (Report, Vec<Error>) {
    let GateOptions { path, checks, base, judging, .. } = options;
    let mut run = CheckResults::default();
    match base.as_deref().filter(|_| checks.contains(&GateCheck::Diff)) {
        Some(base) => run.add("the changes", super::since(path, base, judging)),
        None if checks.contains(&GateCheck::Diff) => run.skip("the changes", "no base was given to compare with"),
        None => {}
    }
    if checks.contains(&GateCheck::Validate) {
        let validated = validate(&ValidateOptions {
            paths: vec![path.clone()],
            suites: judging.suites.clone(),
            platforms: judging.platforms.clone(),
            config: judging.config.clone(),
            namespace: judging.namespace.clone(),
            graphs: judging.graphs,
            ..ValidateOptions::default()
        });
        let rest = validated.map(|all| run.beyond_the_changes(all, base.as_deref().unwrap_or_default()));
        run.add("validation", rest);
    }
    // Drift comes last, because a source command may change the files that the others read.
    if checks.contains(&GateCheck::Drift) {
        match generated(path, judging.config.as_deref()) {
            Ok(dirs) => {
                dirs.iter().for_each(|dir| run.add(&format!("the drift of {}", dir.display()), drift(dir, options)))
            }
            Err(error) => run.add("drift", Err(error)),
        }
    }
    if !run.has_checked && run.errors.is_empty() {
        let help = "`diff` needs `--base`, and `drift` a package whose olmkit.yaml has a `source`";
        run.errors.push(Error::new(format!("nothing in {} was checked", path.display())).with_help(help));
    }
    let report = Report { shows_ignored: judging.show_ignored, alerts_on_findings_only: true, ..run.report };
    (report.finish(), run.errors)
}

#[derive(Default)]
struct CheckResults {
    report: Report,
    errors: Vec<Error>,
    has_checked: bool,
}

impl CheckResults {
    fn skip(&mut self, what: &str, why: &str) {
        self.report.not_checked.push(NotChecked { what: what.to_owned(), why: why.to_owned() });
    }

    fn add(&mut self, what: &str, result: Result<Report>) {
        match result {
            Ok(report) => {
                self.has_checked = true;
                self.report.merge(report);
            }
            Err(error) => {
                self.skip(what, &format!("it could not run: {error}"));
                if self.errors.iter().all(|known| known.to_string() != error.to_string()) {
                    self.errors.push(error);
                }
            }
        }
    }

    /// What a full validation adds to the report on the changes, if there is one. None of it is the branch's doing.
    fn beyond_the_changes(&mut self, mut all: Report, base: &str) -> Report {
        let own = &mut self.report;
        if own.changes.is_none() {
            return all;
        }
        let told: HashSet<_> = own.findings.iter().map(|it| (it.rule.id, &it.location, &it.message)).collect();
        all.findings.retain(|it| !told.contains(&(it.rule.id, &it.location, &it.message)));
        for finding in &all.findings {
            all.history.record(finding, Past::Shared(base.into()));
        }
        all.verdicts.retain(|_| own.verdicts.is_empty());
        (own.bundles, own.allowed, own.graphs) = Default::default();
        all
    }
}

/// The packages at or below `path` that have a source, or the bundle that it is.
fn generated(path: &Path, named: Option<&Path>) -> Result<Vec<PathBuf>> {
    let mut dirs = Vec::new();
    for found in discover::packages(&[path.to_owned()])? {
        // For one that is broken, `generate` gives the error.
        if assets::written_config_of(&found, named).ok().is_none_or(|config| config.is_some_and(|it| it.generates())) {
            let is_whole = found.asked.len() == found.bundles.len()
                && found.asked.iter().all(|it| discover::is_named_for_a_version(it));
            dirs.extend(if is_whole { vec![found.dir] } else { Vec::from_iter(found.asked) });
        }
    }
    Ok(dirs)
}

/// Only what stops the bundle from being made again, or differs. The rest is for validation to say.
fn drift(dir: &Path, options: &GateOptions) -> Result<Report> {
    let (config, allow_command) = (options.judging.config.clone(), options.allow_command);
    let mut made = generate(&GenerateOptions {
        dir: dir.into(),
        config,
        check: true,
        allow_command,
        ..GenerateOptions::default()
    })?;
    made.findings.retain(|finding| finding.severity == Severity::Error && finding.rule.suite == Suite::Generate);
    Ok(Report { findings: made.findings, actions: made.actions, quotes: made.quotes, ..Report::default() })
}
