//! Telling what a release brings from what the one before it had too.

use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::config::Config;
use crate::diff::{Change, Class};
use crate::error::Result;
use crate::finding::Finding;
use crate::finding::rule::{Severity, Suite};
use crate::k8s::image::ImageRef;
use crate::olm::graph::Graph;
use crate::olm::{Bundle, Package};
use crate::ops::validate;
use crate::report::{Past, Report};
use crate::rules::Options;

/// Marks the findings of a release that its predecessor has too, so that a person is shown only their count. Errors
/// are always shown.
///
/// `release` is an index into `package`, and `shown` is the `bundle` of its findings. `config` and `options` are those
/// that it was checked with. Call this once `report` has its findings and its changes.
pub fn fold(
    report: &mut Report,
    package: &Package,
    release: usize,
    shown: &Path,
    config: &Config,
    options: &Options,
) -> Result<()> {
    let Some(previous) = Graph::new(package).predecessor(release) else { return Ok(()) };
    let asked: Vec<bool> = (0..package.bundles.len()).map(|index| index == previous).collect();
    let options = Options { suites: offline(&options.suites), ..options.clone() };
    let theirs = validate::check(package, &asked, config, &options, &|| {})?.findings;
    mark(report, (&package.bundles[previous], &theirs), &package.bundles[release], shown);
    Ok(())
}

/// The suites for a release that is checked only to be compared with, which is not worth a registry's time.
pub fn offline(suites: &[Suite]) -> Vec<Suite> {
    suites.iter().copied().filter(|suite| ![Suite::Multiarch, Suite::Images].contains(suite)).collect()
}

/// Like [`fold`], for a caller that has the findings of `old` already.
pub fn mark(report: &mut Report, (old, theirs): (&Bundle, &[Finding]), new: &Bundle, shown: &Path) {
    let ours = || report.findings.iter().filter(|finding| finding.bundle.as_deref() == Some(shown));
    let (before, after) = (Wording::of(old), Wording::of(new));
    // A fault that now occurs more often is new somewhere, and which of them is cannot be told.
    let mut surplus: HashMap<_, isize> = HashMap::default();
    ours().for_each(|finding| *surplus.entry(after.fault(finding)).or_default() += 1);
    for finding in theirs.iter().filter(|finding| finding.bundle.as_ref() == Some(&old.dir)) {
        *surplus.entry(before.fault(finding)).or_default() -= 1;
    }
    let comparison = report.changes.iter().flatten().find(|comparison| *comparison.bundle == *shown);
    let changes: Option<Vec<&Change>> = comparison.map(|it| it.changes.iter().filter(|it| matters(it)).collect());
    let release: Arc<str> = old.label().into();
    for finding in ours() {
        if surplus[&after.fault(finding)] <= 0 {
            report.history.record(finding, Past::Shared(Arc::clone(&release)));
        } else if finding.rule.suite == Suite::Generate
            && changes.as_ref().is_some_and(|it| seems_old(finding, old, it))
        {
            report.history.record(finding, Past::Likely);
        }
    }
}

/// The words that every release changes: its version and its containers' images, each with what stands for it.
struct Wording(Vec<(String, String)>);

impl Wording {
    fn of(bundle: &Bundle) -> Self {
        let deployments = bundle.csv().into_iter().flat_map(|csv| csv.deployments());
        let images = deployments.flat_map(|it| it.containers()).map(|container| container.get("image").str());
        let repository = |image: &str| ImageRef::parse(image).ok().map(|it| it.path.to_owned());
        let images = images.filter_map(|image| Some((format!("`{image}`"), repository(image)?)));
        Self(images.chain(bundle.version().map(|version| (version.to_string(), "VERSION".to_owned()))).collect())
    }

    fn fault(&self, finding: &Finding) -> (&'static str, Severity, String) {
        let message =
            self.0.iter().fold(finding.message.clone(), |text, (word, stand_in)| text.replace(word, stand_in));
        (finding.rule.id, finding.severity, message)
    }
}

fn matters(change: &Change) -> bool {
    let follows_version = change.is_routine || change.path.ends_with("/image") || change.path.ends_with("~1version");
    change.class > Class::Cosmetic && !follows_version
}

/// The manifests that `old` was generated from are not at hand, so what they were found to have is not known. Such a
/// finding is therefore never hidden; it only loses its detail if nothing that it names has changed.
fn seems_old(finding: &Finding, old: &Bundle, changes: &[&Change]) -> bool {
    let names: Vec<&str> = quoted(&finding.message).collect();
    let is_in_old = |name: &&str| {
        old.files
            .iter()
            .filter_map(|file| file.bytes())
            .any(|text| memchr::memmem::find(text, name.as_bytes()).is_some())
    };
    let concerns = |change: &&Change| names.is_empty() || names.iter().any(|name| change.message.contains(name));
    (names.is_empty() || names.iter().any(is_in_old)) && !changes.iter().any(concerns)
}

/// Adds to `report` what is in `after` and neither in `before` nor in `report` already.
pub fn add_new(report: &mut Report, after: Report, before: &Report) {
    let told: HashSet<_> = report.findings.iter().map(|it| (it.rule.id, it.severity, &it.message)).collect();
    let mut new = after.findings;
    new.retain(|it| !told.contains(&(it.rule.id, it.severity, &it.message)));
    // An edit can move a fault or reword it, but seldom both. Each old finding excuses one that is no graver.
    let mut old: Vec<&Finding> = before.findings.iter().collect();
    cancel(&mut new, &mut old, |it| (it.rule.id, it.bundle.clone(), it.location.path.clone(), it.message.clone()));
    cancel(&mut new, &mut old, |it| (it.rule.id, it.bundle.clone(), it.message.clone()));
    // Messages list the releases that a fault bears on, which a new release adds to.
    cancel(&mut new, &mut old, |it| (it.rule.id, it.location.clone(), quoted(&it.message).next().map(str::to_owned)));
    report.findings.extend(new);
    report.not_checked.extend(after.not_checked.into_iter().filter(|it| !before.not_checked.contains(it)));
    report.sources.extend(after.sources);
}

/// Takes out of both lists the pairs that have one key.
fn cancel<K: Eq + Hash>(new: &mut Vec<Finding>, old: &mut Vec<&Finding>, key: impl Fn(&Finding) -> K) {
    let mut open: HashMap<K, Vec<&Finding>> = HashMap::default();
    old.drain(..).for_each(|finding| open.entry(key(finding)).or_default().push(finding));
    new.retain(|finding| {
        let Some(same) = open.get_mut(&key(finding)) else { return true };
        same.iter().rposition(|old| old.severity >= finding.severity).map(|at| same.swap_remove(at)).is_none()
    });
    old.extend(open.into_values().flatten());
    old.sort_by_key(|finding| finding.severity);
}

/// The names that a message has in backticks.
pub fn quoted(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}
