//! Shortening a report for a person.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;

use crate::finding::Finding;
use crate::finding::rule::Severity;
use crate::text::list;

/// A finding, and those like it in other releases of its package.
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

pub fn fold(findings: &[Finding]) -> Vec<Folded<'_>> {
    let mut groups: Vec<Folded<'_>> = Vec::new();
    let mut places: HashMap<_, usize> = HashMap::default();
    let mut repeats: HashMap<_, usize> = HashMap::default();
    for finding in findings {
        let package = finding.bundle.as_deref().and_then(Path::parent);
        let fault = (finding.rule.id, finding.severity, &finding.message);
        // The second such finding of a bundle goes with the second of the other releases.
        let nth = *repeats.entry((finding.bundle.as_deref(), fault)).and_modify(|seen| *seen += 1).or_default();
        let place = *places.entry((package, fault, nth)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.others.push(std::mem::replace(&mut group.newest, finding)),
            None => groups.push(Folded { newest: finding, others: Vec::new() }),
        }
    }
    groups
}

/// How many findings each rule has, by severity and id.
pub fn tally(findings: &[Finding]) -> BTreeMap<(Severity, &'static str), usize> {
    let mut counts = BTreeMap::new();
    for finding in findings {
        *counts.entry((finding.severity, finding.rule.id)).or_default() += 1;
    }
    counts
}
