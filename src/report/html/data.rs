//! A report as the page reads it. `page/data.js` describes the same shapes.
//!
//! A catalog has tens of thousands of findings, so they are tuples, and each text is an index into one list.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;

use crate::diff::{Class, Comparison};
use crate::finding::Finding;
use crate::finding::rule::Severity;
use crate::finding::verdict::{Outlook, Verdict};
use crate::olm::platform::{Distribution, Platform};
use crate::report::Report;
use crate::report::fold::{Folded, fold};
use crate::report::graph::{Blocker, Route, UpgradeGraph};
use crate::text::printable;
use crate::yaml::Location;

/// How much of a source line is kept before its span, in it, and after it.
const QUOTED_CHARS: [usize; 3] = [80, 100, 60];

/// An index into [`Page::texts`]. The first is empty.
type TextIndex = usize;

/// The folder, the file, the line or 0, and that line before, in and after the span.
type PagePlace = (TextIndex, TextIndex, u32, [TextIndex; 3]);

/// A rule's id and a message.
type Cause = (TextIndex, TextIndex);

/// The first of some neighbouring platforms and their number, then the install and the upgrade, each with its cause.
type VerdictRun = (usize, usize, (Outlook, Option<Cause>), (Outlook, Option<Cause>));

/// The first and last release that it leads from, the one that it leads to, what makes it, and what blocks it.
type PageEdge = (usize, usize, usize, TextIndex, Vec<Cause>);

/// The rule, severity, releases, message, help, place, notes, evidence, and the earlier release that had it too.
type FindingRow = (
    TextIndex,
    Severity,
    Vec<usize>,
    TextIndex,
    TextIndex,
    PagePlace,
    Vec<TextIndex>,
    Vec<(TextIndex, PagePlace)>,
    TextIndex,
);

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    texts: Vec<String>,
    /// `None` for a graph alone.
    totals: Option<String>,
    outcome: Option<String>,
    platforms: Vec<Column>,
    /// The summary of each rule that has a finding, and why it matters.
    rules: Vec<(TextIndex, TextIndex, TextIndex)>,
    /// The findings that come before all else.
    leading: Vec<FindingRow>,
    packages: Vec<PackageData>,
    not_checked: Vec<(TextIndex, TextIndex)>,
    /// Each finding that an entry took out, with its place and the reason.
    allowed: Vec<(Cause, PagePlace, TextIndex)>,
    actions: Vec<String>,
    #[serde(skip)]
    known: HashMap<String, TextIndex>,
    /// The package and release of each bundle's folder.
    #[serde(skip)]
    releases: HashMap<Box<Path>, (usize, usize)>,
}

#[derive(Serialize)]
struct Column {
    name: Platform,
    /// The heading that it shares with its neighbours, and its own below that.
    group: String,
    label: String,
}

#[derive(Default, Serialize)]
struct PackageData {
    name: String,
    dir: Box<str>,
    /// Oldest first.
    releases: Vec<ReleaseData>,
    graphs: Vec<GraphData>,
    findings: Vec<FindingRow>,
    comparisons: Vec<ComparisonData>,
}

#[derive(Serialize)]
struct ReleaseData {
    label: String,
    verdicts: Vec<VerdictRun>,
}

#[derive(Serialize)]
struct GraphData {
    olm: String,
    mode: &'static str,
    /// Each with its heads and its entries.
    channels: Vec<(TextIndex, Vec<usize>, Vec<usize>)>,
    edges: Vec<PageEdge>,
    faults: Vec<Cause>,
    route: Option<String>,
}

#[derive(Serialize)]
struct ComparisonData {
    bundle: TextIndex,
    against: TextIndex,
    changes: Vec<(Class, TextIndex, PagePlace)>,
}

impl Page {
    pub fn of(report: &Report) -> Self {
        let mut page = Self { totals: Some(report.totals().unwrap_or_default()), ..Self::new() };
        (page.outcome, page.actions) = (report.outcome.clone(), report.actions.clone());
        report.graphs.iter().for_each(|graph| page.add_graph(graph));
        page.add_verdicts(&report.verdicts);
        for group in fold(&report.findings) {
            page.add_finding(report, &group);
        }
        report.comparisons().iter().for_each(|comparison| page.add_comparison(report, comparison));
        let rules: BTreeSet<_> = report.findings.iter().map(|it| (it.rule.id, it.rule.summary, it.rule.why)).collect();
        page.rules =
            rules.into_iter().map(|(id, summary, why)| (page.text(id), page.text(summary), page.text(why))).collect();
        page.not_checked = report.not_checked.iter().map(|it| (page.text(&it.what), page.text(&it.why))).collect();
        for (finding, reason) in &report.allowed {
            let row = (page.cause(finding), page.place(report, &finding.location), page.text(reason));
            page.allowed.push(row);
        }
        page
    }

    pub fn of_graph(graph: &UpgradeGraph) -> Self {
        let mut page = Self::new();
        page.add_graph(graph);
        page.not_checked = graph.not_checked.iter().map(|it| (page.text(&it.what), page.text(&it.why))).collect();
        page
    }

    fn new() -> Self {
        let mut page = Self::default();
        page.text("");
        page
    }

    fn text(&mut self, text: &str) -> TextIndex {
        if let Some(&known) = self.known.get(text) {
            return known;
        }
        self.known.insert(text.to_owned(), self.texts.len());
        self.texts.push(printable(text).into_owned());
        self.texts.len() - 1
    }

    fn cause(&mut self, finding: &Finding) -> Cause {
        (self.text(finding.rule.id), self.text(&finding.message))
    }

    fn reasons(&mut self, reasons: &[Blocker]) -> Vec<Cause> {
        reasons.iter().map(|reason| (self.text(reason.rule), self.text(&reason.message))).collect()
    }

    fn place(&mut self, report: &Report, at: &Location) -> PagePlace {
        let path = at.path().to_string_lossy();
        let (dir, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let line = report.quotes.get(at).map(|quote| {
            let [before, marked, after] = QUOTED_CHARS;
            let start = quote.text[..quote.marked.start].trim_start();
            let start = &start[start.char_indices().nth_back(before).map_or(0, |(at, _)| at)..];
            let inside = clipped(&quote.text[quote.marked.clone()], marked);
            let end =
                if inside.ends_with('…') { String::new() } else { clipped(&quote.text[quote.marked.end..], after) };
            [self.text(start), self.text(&inside), self.text(&end)]
        });
        (self.text(dir), self.text(file), at.span.line, line.unwrap_or_default())
    }

    /// The package of this name in `dir`. With no name, any that is there or above, else one that is named for `dir`.
    fn package(&mut self, dir: &Path, name: &str) -> usize {
        let find = |dir: &Path| {
            self.packages.iter().rposition(|it| Path::new(&*it.dir) == dir && (name.is_empty() || it.name == name))
        };
        let above = dir.ancestors().skip(1).filter(|above| name.is_empty() && above.file_name().is_some());
        std::iter::once(dir).chain(above).find_map(find).unwrap_or_else(|| {
            let folder = dir.file_name().map_or("(no name)".into(), |name| name.to_string_lossy());
            let name = printable(if name.is_empty() { &folder } else { name }).into_owned();
            self.packages.push(PackageData { name, dir: dir.to_string_lossy().into(), ..PackageData::default() });
            self.packages.len() - 1
        })
    }

    fn add_release(&mut self, package: usize, bundle: &Path, label: &str) -> (usize, usize) {
        let releases = &mut self.packages[package].releases;
        releases.push(ReleaseData { label: printable(label).into_owned(), verdicts: Vec::new() });
        *self.releases.entry(bundle.into()).or_insert((package, releases.len() - 1))
    }

    /// The package that a bundle, or a file beside the bundles, belongs to.
    fn owner(&mut self, path: &Path) -> usize {
        let known = path.ancestors().find_map(|dir| self.releases.get(dir)).map(|&(package, _)| package);
        let own = self.packages.iter().position(|it| Path::new(&*it.dir) == path);
        known.or(own).unwrap_or_else(|| self.package(path.parent().unwrap_or(path), ""))
    }

    fn add_graph(&mut self, graph: &UpgradeGraph) {
        let Some(newest) = graph.releases.last().map(|release| Path::new(&release.bundle)) else { return };
        let package = self.package(newest.parent().unwrap_or(newest), &graph.package);
        // A package's graphs, one for each OLM, have the same releases.
        if self.packages[package].releases.is_empty() {
            graph.releases.iter().for_each(|it| _ = self.add_release(package, Path::new(&it.bundle), &it.version));
        }
        let index: HashMap<&str, usize> =
            graph.releases.iter().enumerate().map(|(at, it)| (it.version.as_str(), at)).collect();
        let indexes =
            |labels: &[String]| labels.iter().filter_map(|label| index.get(label.as_str()).copied()).collect();
        let channels = graph.channels.iter().map(|it| (self.text(&it.name), indexes(&it.heads), indexes(&it.entries)));
        let channels: BTreeSet<_> = channels.collect();
        let edges = graph.edges.iter().map(|edge| {
            let (last, to) = edge.ends;
            let first = edge.through.as_ref().and_then(|_| index.get(edge.from.as_str())).copied().unwrap_or(last);
            (first, last, to, self.text(edge.via), self.reasons(&edge.reasons))
        });
        let data = GraphData {
            olm: graph.platform.olm.to_string(),
            mode: graph.mode,
            channels: Vec::from_iter(channels),
            edges: edges.collect(),
            faults: self.reasons(&graph.faults),
            route: graph.route.as_ref().map(describe_route),
        };
        self.packages[package].graphs.push(data);
    }

    fn add_verdicts(&mut self, verdicts: &[Verdict]) {
        let order = |verdict: &Verdict| (verdict.platform.olm, verdict.platform.on);
        let platforms = Vec::from_iter(verdicts.iter().map(order).collect::<BTreeSet<_>>());
        self.platforms = platforms.iter().map(|&(olm, on)| column(Platform { olm, on })).collect();
        for of_bundle in verdicts.chunk_by(|a, b| a.bundle == b.bundle) {
            let Verdict { bundle, release: subject, .. } = &of_bundle[0];
            let (package, release) = self.releases.get(&**bundle).copied().unwrap_or_else(|| {
                let package = self.package(bundle.parent().unwrap_or(bundle), &subject.package);
                self.add_release(package, bundle, &subject.label)
            });
            let mut sorted = Vec::from_iter(of_bundle);
            sorted.sort_by_key(|verdict| order(verdict));
            let mut runs: Vec<VerdictRun> = Vec::new();
            for verdict in sorted {
                let column = platforms.partition_point(|platform| *platform < order(verdict));
                let install = (verdict.install, verdict.install_cause.as_ref().map(|it| self.cause(it)));
                let upgrade = (verdict.upgrade, verdict.upgrade_cause.as_ref().map(|it| self.cause(it)));
                match runs.last_mut() {
                    Some(run) if (run.0 + run.1, run.2, run.3) == (column, install, upgrade) => run.1 += 1,
                    _ => runs.push((column, 1, install, upgrade)),
                }
            }
            self.packages[package].releases[release].verdicts = runs;
        }
    }

    fn add_finding(&mut self, report: &Report, group: &Folded<'_>) {
        let finding = group.newest;
        let bundles = group.others.iter().chain([&finding]).filter_map(|it| it.bundle.as_deref());
        let row = (
            self.text(finding.rule.id),
            finding.severity,
            bundles.filter_map(|bundle| Some(self.releases.get(bundle)?.1)).collect(),
            self.text(&finding.message),
            self.text(&finding.help),
            self.place(report, &finding.location),
            finding.notes.iter().map(|note| self.text(note)).collect(),
            finding.related.iter().map(|(at, shows)| (self.text(shows), self.place(report, at))).collect(),
            self.text(report.history.shared_with(group.others.first().unwrap_or(&finding)).unwrap_or_default()),
        );
        if report.leads_with(finding) {
            return self.leading.push(row);
        }
        let known = finding.bundle.as_deref().and_then(|bundle| self.releases.get(bundle)).map(|&(package, _)| package);
        let package = known.unwrap_or_else(|| self.owner(finding.bundle.as_deref().unwrap_or(finding.location.path())));
        self.packages[package].findings.push(row);
    }

    fn add_comparison(&mut self, report: &Report, comparison: &Comparison) {
        let digest = comparison.digest();
        let data = ComparisonData {
            bundle: self.text(&comparison.bundle.to_string_lossy()),
            against: self.text(&comparison.against.as_ref().map(|old| old.to_string_lossy()).unwrap_or_default()),
            changes: digest
                .iter()
                .map(|it| (it.class, self.text(&it.message), self.place(report, &it.location)))
                .collect(),
        };
        let package = self.owner(&comparison.bundle);
        self.packages[package].comparisons.push(data);
    }
}

fn clipped(text: &str, chars: usize) -> String {
    text.char_indices().nth(chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn column(name: Platform) -> Column {
    let (group, label) = match name.on {
        Distribution::Any => (name.olm.to_string(), "any".to_owned()),
        Distribution::Kubernetes(minor) => (format!("Kubernetes, {}", name.olm), format!("1.{minor}")),
        Distribution::OpenShift(release) => (format!("OpenShift, {}", name.olm), release.to_string()),
    };
    Column { name, group, label }
}

fn describe_route(route: &Route) -> String {
    let taken = route.steps.iter().filter(|hop| !hop.edge.blocked).map(|hop| format!(" → {}", hop.edge.to));
    let end = route.stuck.as_ref().map_or("which is the head".to_owned(), |why| format!("and gets no further: {why}"));
    printable(&format!("A cluster goes {}{}, {end}.", route.from, taken.collect::<String>())).into_owned()
}
