//! Checking, fixing and checking again, as one fix may bring the next fault to light.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::workspace::{FixOutcome, Workspace};
use crate::error::Result;
use crate::finding::Finding;
use crate::finding::fix::Fix;
use crate::finding::rule::Severity;
use crate::report::Report;
use crate::yaml::Location;

/// No chain of fixes is this long, unless two undo each other.
const MOST_ROUNDS: usize = 40;

/// What is being fixed.
pub trait FixTarget {
    /// Checks it with these files in place of those on disk.
    fn check(&mut self, files: &Workspace) -> Result<Round>;
    fn may_edit(&self, file: &Path) -> bool;
    /// The path of its `olmkit.yaml`.
    fn config(&self) -> PathBuf;
}

pub struct Round {
    pub report: Report,
    /// Findings of suites that were not asked for. They are not reported, but their safe fixes are applied.
    pub unasked: Vec<Finding>,
}

/// A fix, and the rule whose finding it mends.
#[derive(Clone)]
pub struct OfferedFix {
    pub rule: &'static str,
    pub fix: Fix,
    evidence: Vec<Location>,
}

pub struct Mended {
    pub files: Workspace,
    pub applied: Vec<OfferedFix>,
    /// Each with the reason.
    pub skipped: Vec<(OfferedFix, String)>,
    /// What is left.
    pub checked: Round,
}

/// The first fix of each finding that may be applied.
pub fn offers(findings: &[Finding], subject: &dyn FixTarget, with_unsafe: bool) -> Vec<OfferedFix> {
    let is_allowed =
        |fix: &&Fix| (fix.safe || with_unsafe) && fix.edits.iter().all(|edit| subject.may_edit(edit.file()));
    let offer = |finding: &Finding| {
        let fix = finding.fixes.iter().find(is_allowed)?.clone();
        Some(OfferedFix {
            rule: finding.rule.id,
            fix,
            evidence: finding.related.iter().map(|(at, _)| at.clone()).collect(),
        })
    };
    findings.iter().filter_map(offer).collect()
}

impl Round {
    /// Each fix once, and how many of them can go first: the others rest on evidence that those may change.
    fn offers(&self, subject: &dyn FixTarget, with_unsafe: bool) -> (Vec<OfferedFix>, usize) {
        let all = [offers(&self.report.findings, subject, with_unsafe), offers(&self.unasked, subject, false)].concat();
        let edits = |offer: &OfferedFix, file: &Path| offer.fix.edits.iter().any(|edit| edit.file() == file);
        let (mut first, mut later): (Vec<OfferedFix>, Vec<OfferedFix>) = Default::default();
        for offer in &all {
            let mut elsewhere = offer.evidence.iter().map(Location::path).filter(|file| !edits(offer, file));
            let list = if elsewhere.any(|file| all.iter().any(|it| edits(it, file))) { &mut later } else { &mut first };
            list.extend(list.iter().all(|known| known.fix != offer.fix).then(|| offer.clone()));
        }
        let ready = first.len();
        ([first, later].concat(), ready)
    }

    fn errors(&self) -> Errors {
        let mut counts = Errors::new();
        for finding in self.report.findings.iter().filter(|finding| finding.severity == Severity::Error) {
            *counts.entry(finding.rule.id).or_default() += 1;
        }
        counts
    }

    /// A rule of which it has more errors than these.
    fn error_beyond(&self, earlier: &Errors) -> Option<&'static str> {
        self.errors().into_iter().find(|(rule, n)| earlier.get(rule) < Some(n)).map(|(rule, _)| rule)
    }
}

/// How many errors each rule has.
type Errors = BTreeMap<&'static str, usize>;

/// Applies fixes until none is left. Without `with_unsafe`, one that would add an error is skipped.
pub fn mend(subject: &mut dyn FixTarget, with_unsafe: bool) -> Result<Mended> {
    let first = subject.check(&Workspace::new(&subject.config()))?;
    let errors = first.errors();
    // An error may appear in one round and be mended in the next, so each step is watched only if one remains.
    let mended = run(subject, first, with_unsafe, false)?;
    if with_unsafe || mended.checked.error_beyond(&errors).is_none() {
        return Ok(mended);
    }
    let first = subject.check(&Workspace::new(&subject.config()))?;
    run(subject, first, false, true)
}

fn run(subject: &mut dyn FixTarget, mut checked: Round, with_unsafe: bool, is_watched: bool) -> Result<Mended> {
    let mut files = Workspace::new(&subject.config());
    let (mut applied, mut skipped) = (Vec::new(), Vec::new());
    for _ in 0..MOST_ROUNDS {
        let (offers, ready) = checked.offers(subject, with_unsafe);
        skipped.clear();
        // All at once, and if that does harm, one at a time until one does good.
        let mut batches = Some(&offers[..ready]).filter(|_| ready > 1).into_iter().chain(offers.chunks(1));
        let progress = batches.find_map(|batch| {
            let mut trial = files.clone();
            let attempts = trial.apply(&batch.iter().map(|offer| &offer.fix).collect::<Vec<_>>());
            let outcome = (trial != files).then(|| match subject.check(&trial) {
                Ok(now) => match now.error_beyond(&checked.errors()).filter(|_| is_watched) {
                    Some(rule) => Err(format!("it brings the error `{rule}` to light, so it needs `--unsafe`")),
                    None => Ok(now),
                },
                Err(error) => Err(error.message().to_owned()),
            });
            match (outcome, batch, &attempts[..]) {
                (Some(Ok(now)), ..) => return Some((trial, now, batch.iter().zip(attempts))),
                (Some(Err(why)), [offer], _) => skipped.push((offer.clone(), why)),
                (None, [offer], [FixOutcome::Refused(why)]) => skipped.push((offer.clone(), why.clone())),
                _ => {}
            }
            None
        });
        let Some((trial, now, attempts)) = progress else {
            return Ok(Mended { files, applied, skipped, checked });
        };
        applied.extend(attempts.filter(|(_, attempt)| *attempt == FixOutcome::Applied).map(|(offer, _)| offer.clone()));
        (files, checked) = (trial, now);
    }
    let last = applied.last().map_or("", |offer| offer.rule);
    Err(crate::Error::new(format!("the fixes of `{last}` do not come to an end, so nothing was written"))
        .with_help("mend that finding by hand, and run `olmkit fix` again"))
}
