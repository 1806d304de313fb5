//! How the bundle on disk differs from the one that the source gives.

use super::Build;
use crate::config::Config;
use crate::finding::Findings;
use crate::finding::rule::Rule;
use crate::load::{Store, discover, folder};
use crate::olm::{Bundle, File};
use crate::report::Report;
use crate::rules::generation::input::DRIFT;
use crate::yaml::{Location, Span};
use crate::{diff, publish};

impl Build {
    /// Reports each file that has drifted, and what generating again would change in meaning.
    pub fn report_drift(&self, bundle: &Bundle, report: &mut Report) {
        let (on_disk, mut drift) = (folder::bundle(&bundle.dir, &Store::default()), Findings::default());
        differences(&on_disk, bundle, &DRIFT, &mut drift);
        if !drift.list.is_empty() && discover::is_bundle(&bundle.dir) {
            // Drift is drift, whatever the configuration hides from `diff`.
            let comparison = diff::compare(&on_disk, bundle, &Config::default());
            // An annotation shows a finding alone, so it names the changes that matter most in its file.
            for finding in &mut drift.list {
                let here = comparison.changes.iter().filter(|change| change.location.path == finding.location.path);
                finding.notes.extend(here.take(3).map(|change| format!("generated again: {}", change.message)));
            }
            report.changes.get_or_insert_default().push(comparison);
        }
        if let Some((path, _)) = &self.dockerfile {
            let message = format!("{} does not have the bundle's labels and folders", path.display());
            drift.add(&DRIFT, path.as_path(), message).bundle(bundle);
        }
        if drift.list.is_empty() {
            report.actions.push(format!("{} is what the source gives.", bundle.dir.display()));
        }
        let help = format!("run `{}` and commit the result, or release a new version", self.command());
        drift.list.iter_mut().for_each(|finding| finding.help.clone_from(&help));
        // The drift is in the files on disk, so those are the ones to quote.
        report.sources.retain(|path, _| drift.list.iter().all(|finding| finding.location.path != *path));
        report.add(drift);
    }
}

/// Reports under `rule` each file in which `on_disk` differs from `bundle`. Line ends and `createdAt` do not count.
pub fn differences(on_disk: &Bundle, bundle: &Bundle, rule: &'static Rule, findings: &mut Findings) {
    for file in bundle.files.iter().filter(|file| file.content().is_some()) {
        let Some(found) = on_disk.file(&file.relative).filter(|file| file.content().is_some()) else {
            findings.add(rule, bundle, format!("`{}` is missing", file.relative)).bundle(bundle);
            continue;
        };
        let (wanted, found) = (lines(file), lines(found));
        let same = wanted.iter().zip(&found).take_while(|(wanted, found)| wanted.1 == found.1).count();
        if same < wanted.len().max(found.len()) {
            let line = found.get(same).map_or(found.len() as u32 + 1, |(number, _)| *number);
            let at = Location::new(&file.path, Span { line, column: 1, length: 0 });
            let instead = wanted.get(same).map_or("the file should end before this".to_owned(), |(_, line)| {
                format!("this line would be: {}", line.trim().chars().take(200).collect::<String>())
            });
            findings
                .add(rule, at, format!("`{}` differs from what the source gives", file.relative))
                .note(instead)
                .bundle(bundle);
        }
    }
    for stale in
        on_disk.files.iter().filter(|file| publish::bundle::is_generated(file) && bundle.file(&file.relative).is_none())
    {
        findings.add(rule, stale, format!("`{}` is not made from the source", stale.relative)).bundle(bundle);
    }
}

/// The lines with their numbers, but for that of a CSV's `createdAt`.
fn lines(file: &File) -> Vec<(u32, String)> {
    let csv = file.root().filter(|root| root.get("kind").str() == "ClusterServiceVersion");
    let time = csv.map(|csv| csv.at("metadata.annotations.createdAt")).filter(|time| time.exists());
    let skipped = time.and_then(|time| time.key_location().line());
    let text = String::from_utf8_lossy(file.bytes().unwrap_or_default());
    (1..).zip(text.lines().map(str::to_owned)).filter(|(number, _)| Some(*number) != skipped).collect()
}
