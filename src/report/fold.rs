//! Shortening a report for a person.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use crate::finding::rule::Severity;
use crate::finding::{Finding, NotChecked};
use crate::text::{count, list};

/// How a finding stands to the release before its own.
#[derive(Clone, Debug, PartialEq)]
pub enum Past {
    /// This release had it too.
    Shared(Arc<str>),
    /// It is about input that the earlier release cannot be checked for, and nothing that it names has changed.
    Likely,
}

/// The findings that are not new, by bundle and rule, and then by message. An error is always new.
#[derive(Debug, Default)]
pub struct EarlierFindings(HashMap<BundleAndRule, HashMap<String, Past>>);

type BundleAndRule = (Option<Arc<Path>>, &'static str);

impl EarlierFindings {
    pub fn record(&mut self, finding: &Finding, past: Past) {
        self.0.entry((finding.bundle.clone(), finding.rule.id)).or_default().insert(finding.message.clone(), past);
    }

    pub fn append(&mut self, other: Self) {
        for (key, messages) in other.0 {
            self.0.entry(key).or_default().extend(messages);
        }
    }

    pub fn of(&self, finding: &Finding) -> Option<&Past> {
        let messages = self.0.get(&(finding.bundle.clone(), finding.rule.id));
        messages.filter(|_| finding.severity < Severity::Error)?.get(&finding.message)
    }

    /// The earlier release that had `finding` too.
    pub fn shared_with(&self, finding: &Finding) -> Option<&str> {
        if let Some(Past::Shared(release)) = self.of(finding) { Some(release) } else { None }
    }

    /// "20 warnings and 1 note are as in 2.8.3", if any of `findings` are.
    pub fn summary(&self, findings: &[Finding]) -> Option<String> {
        let shared: Vec<_> = findings.iter().filter_map(|it| Some((it.severity, self.shared_with(it)?))).collect();
        let releases: BTreeSet<&str> = shared.iter().map(|&(_, release)| release).collect();
        let when = match Vec::from_iter(releases)[..] {
            [] => return None,
            [release] => format!("in {release}"),
            _ => "before".to_owned(),
        };
        let counts = [Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
            let total = shared.iter().filter(|(it, _)| *it == severity).count();
            (total > 0).then(|| count(total, &severity.to_string()))
        });
        Some(format!("{} {} as {when}", list(counts), if shared.len() == 1 { "is" } else { "are" }))
    }
}

/// A finding, and the same one in other releases of its package.
pub struct Folded<'a> {
    pub newest: &'a Finding,
    pub others: Vec<&'a Finding>,
}

impl Folded<'_> {
    /// "also in 1.0.0 and 1.1.0".
    pub fn also(&self) -> Option<String> {
        let releases: Vec<_> =
            self.others.iter().filter_map(|other| Some(other.bundle.as_ref()?.file_name()?.display())).collect();
        match releases.as_slice() {
            [] => None,
            [first, _, _, .., last] => {
                Some(format!("also in {} other releases, from {first} to {last}", releases.len()))
            }
            few => Some(format!("also in {}", list(few))),
        }
    }
}

fn package_of(finding: &Finding) -> Option<&Path> {
    finding.bundle.as_deref().and_then(Path::parent)
}

pub fn fold<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Folded<'a>> {
    let mut groups: Vec<Folded<'_>> = Vec::new();
    let mut places: HashMap<_, usize> = HashMap::default();
    let mut repeats: HashMap<_, usize> = HashMap::default();
    for finding in findings {
        let fault = (finding.rule.id, finding.severity, &finding.message);
        // The second such finding of a bundle goes with the second of the other releases.
        let nth = *repeats.entry((finding.bundle.as_deref(), fault)).and_modify(|seen| *seen += 1).or_default();
        let place = *places.entry((package_of(finding), fault, nth)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.others.push(std::mem::replace(&mut group.newest, finding)),
            None => groups.push(Folded { newest: finding, others: Vec::new() }),
        }
    }
    groups
}

/// Gathers the findings of one rule and severity in one package. In each list, the newest release comes first.
pub fn alike<'f, 'a>(folded: impl IntoIterator<Item = &'f Folded<'a>>) -> Vec<Vec<&'f Folded<'a>>> {
    let mut lists: Vec<Vec<&Folded<'_>>> = Vec::new();
    let mut places: HashMap<_, usize> = HashMap::default();
    for group in folded {
        let finding = group.newest;
        let place = *places.entry((package_of(finding), finding.rule.id, finding.severity)).or_insert(lists.len());
        lists.resize_with(lists.len().max(place + 1), Vec::new);
        lists[place].push(group);
    }
    let version = |dir: &Path| crate::olm::version::tolerant(dir.file_name()?.to_str()?);
    for list in &mut lists {
        list.sort_by_cached_key(|group| std::cmp::Reverse(group.newest.bundle.as_deref().and_then(version)));
    }
    lists
}

/// One entry for each reason, which names the first few things that it applies to.
pub fn by_reason(skipped: &[NotChecked]) -> Vec<NotChecked> {
    const NAMED: usize = 3;
    let mut reasons: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    skipped.iter().for_each(|it| reasons.entry(&it.why).or_default().push(&it.what));
    let entry = |(why, all): (&str, Vec<&str>)| {
        let more = (all.len() > NAMED).then(|| format!("{} more", all.len() - NAMED));
        NotChecked { what: list(all.iter().take(NAMED).copied().chain(more.as_deref())), why: why.to_owned() }
    };
    reasons.into_iter().map(entry).collect()
}

/// How many findings each rule has, by severity and id.
pub fn tally<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> BTreeMap<(Severity, &'static str), usize> {
    let mut counts = BTreeMap::new();
    for finding in findings {
        *counts.entry((finding.severity, finding.rule.id)).or_default() += 1;
    }
    counts
}
